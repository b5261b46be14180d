"""What a language tells the grammar of values: its words, as patterns that cover their inflections."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeVar

from localfact.text.units import UNITS, Unit

Hedge = Literal["about", "above", "at least", "below", "at most"]
# Phrases that are looked for in every text, so none may be an English one with another meaning.
Phrase = Hedge | Literal["range", "ceiling", "limit", "after", "before", "one", "half", "per", "negation"]

_Value = TypeVar("_Value")

LETTER = "A-Za-zÀ-ÖØ-öø-ÿœА-яЁё"
END = f"(?![{LETTER}0-9])"
NEVER = "(?!)"


@dataclass(frozen=True, eq=False)
class Lexicon:
    units: Mapping[str, str]  # each with its name in `UNITS`
    compounds: Mapping[str, str]  # what makes a length, {}, into a square, a cube or a speed
    scales: Mapping[str, float]
    cardinals: Mapping[str, float] = field(default_factory=dict)
    ordinals: Mapping[str, float] = field(default_factory=dict)
    joint: str = r"\s"  # between the words of a number
    lone_scale: str = NEVER  # "a thousand" is a number, and "thousands" is not
    ordinal_ending: str = NEVER  # after digits
    before_unit: str = r"\s?"
    after_unit: str = END
    no_unit: str = NEVER  # what looks like a symbol after a number, and is a word
    shorthand: Mapping[str, str | int] = field(default_factory=dict)  # units and counts that only a calculation means
    periods: Mapping[str, str] = field(default_factory=dict)  # such as "monthly"
    clock: str = NEVER  # with the groups own_hour, own_minute, and any of morning, afternoon and night
    months: tuple[str, ...] = ()
    dates: tuple[str, ...] = ()  # with the groups of `dates.py`, whose <month> and <year> they may use
    before_year: str = NEVER
    pronoun: str = NEVER  # one that opens a sentence
    phrases: Mapping[Phrase, str] = field(default_factory=dict)

    @cached_property
    def scale(self) -> str:
        return f"(?i:{either(self.scales)}){END}"

    @cached_property
    def cardinal(self) -> str:
        first, later = either([*self.cardinals, self.lone_scale]), either([*self.cardinals, *self.scales])
        return f"(?i:{first}(?:{self.joint}{later}){{0,12}}){END}"

    @cached_property
    def ordinal(self) -> str:
        tens = either(forms for forms, value in self.cardinals.items() if value in (20, 30, 40))
        return rf"(?<!-)(?i:(?:{tens}\s)?{either(self.ordinals)}){END}"

    @cached_property
    def all_units(self) -> dict[str, str]:
        lengths = {forms: name for forms, name in self.units.items() if UNITS[name].dimension == "length"}
        return {
            template.replace("{}", f"(?:{forms})"): name + suffix
            for suffix, template in self.compounds.items()
            for forms, name in lengths.items()
        } | dict(self.units)

    def unit_at(self, text: str, position: int) -> tuple[Unit, int] | None:
        """The unit that follows a number, and where it ends."""
        found = self._unit.match(text, position)
        return (UNITS[self._unit_names[found.lastindex - 1]], found.end()) if found and found.lastindex else None

    def scale_of(self, word: str) -> float | None:
        return look_up(self.scales, word.rstrip("."))

    def read_number(self, written: str) -> tuple[float, float]:
        """The value of a `cardinal` or an `ordinal`, and what its last word is worth."""
        words = {**self.ordinals, **self.cardinals, **self.scales}
        parts = ((word, words[forms]) for word, forms in self._split(written, list(words)))
        return add_up((value, self.scale_of(word) is not None) for word, value in parts)

    @staticmethod
    def _split(written: str, patterns: list[str]) -> Iterable[tuple[str, str]]:
        """The longest word each time, since German joins them."""
        position = 0
        while position < len(written):
            found = [(one[0], forms) for forms in patterns if (one := re.compile(forms, re.I).match(written, position))]
            longest = max(found, key=lambda one: len(one[0]), default=None)
            position += len(longest[0]) if longest else 1
            if longest:
                yield longest

    @cached_property
    def _unit(self) -> re.Pattern[str]:
        forms = "|".join(f"({forms})" for forms in self.all_units)
        return re.compile(rf"{self.before_unit}(?![\s\d])(?:{forms}){self.after_unit}")

    @cached_property
    def _unit_names(self) -> list[str]:
        return list(self.all_units.values())


def either(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(patterns) or NEVER})"


def look_up(table: Mapping[str, _Value], word: str) -> _Value | None:
    return next((value for forms, value in table.items() if re.fullmatch(forms, word, re.I)), None)


def counted(words: str, start: int, step: int = 1) -> dict[str, float]:
    return {word: start + step * place for place, word in enumerate(words.split())}


def add_up(words: Iterable[tuple[float, bool]]) -> tuple[float, float]:
    """A number from its words' values, each with whether it multiplies; and what its last word is worth."""
    total, group, step = 0.0, 0.0, 1.0
    for value, is_scale in words:
        if not is_scale:
            group += value
            step = 0.1 if group % 1 else 1.0
        elif value < 1000:
            group = (group or 1) * value
        else:
            step = value * (0.1 if group % 1 else 1)
            # "Two thousand million" multiplies all that came before.
            total, group = (total + group or 1) * value if total < value else total + (group or 1) * value, 0
    return total + group, step
