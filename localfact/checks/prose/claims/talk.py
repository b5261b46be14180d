"""Telling what a sentence asserts from the talk around it, by the weights that benchmarks/fit_talk.py fits."""

import json
import re
from collections.abc import Container
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from localfact.types import Span

WEIGHTS = Path(__file__).with_name("talk.json")
LONGEST = 400  # characters: anything longer is taken to say something
_TOKEN = re.compile(r"[\u3400-\u9fff]|\d+(?:[.,]\d+)*|[^\W\d\u3400-\u9fff]+|\S")
_BUT = "but|although|though|но|хотя|aber|mais|pero"
_LINK = rf"(?:{_BUT}|that|and|so|because|since|which|что|dass|que)\s"
_JOINT = re.compile(rf"(?:[,;:!]\s|\s[-–]\s|\s?—\s?|[，；：！])(?:{_LINK}|但是?|不过)?|\s{_LINK}|\s?[(（]")
_TURN = re.compile(rf"\b(?:{_BUT})\b|[;；但]|不过|[-–—]")  # the joints that leave each side standing alone
_PLAIN = str.maketrans("’，；：！？。（）—–ё", "',;:!?.()--е")


def asserted(sentence: str) -> Span | None:
    """The sentence less the talk at its ends, or None when all of it is talk."""
    if not any(character.isalnum() for character in sentence):
        return None
    cuts = joints(sentence)
    start, end = 0, len(sentence)
    for cut in cuts:
        if cut.end <= LONGEST and (
            _is("opener", sentence[start : cut.end]) or _is_aside(sentence[start : cut.start], cut.of(sentence))
        ):
            start = cut.end
    for cut in reversed(cuts):
        if cut.start > max(start, len(sentence) - LONGEST) and (
            _is("closer", sentence[cut.start : end]) or _is_aside(sentence[cut.end : end], cut.of(sentence))
        ):
            end = cut.start
    return None if _is_talk(sentence[start:end]) else Span(start, end)


def joints(text: str) -> list[Span]:
    """The punctuation and linking words between clauses."""
    return [Span(*joint.span()) for joint in _JOINT.finditer(text) if joint.start() and joint.end() < len(text)]


def first_words(text: str) -> str:
    return " ".join(_TOKEN.findall(text)[:6])


def later_clauses(text: str) -> list[str]:
    """Each clause after the first, with the joint before it."""
    return [text[start:end] for start, end in pairwise([*(cut.start for cut in joints(text)), len(text)])]


def stems(text: str) -> list[tuple[str, str]]:
    """Each token's stem, and the shape that stands for it where the stem is unknown."""
    found = []
    for token in _TOKEN.findall(text.translate(_PLAIN)):
        if token[0].isdigit():
            found.append(("", "#" * min(len(token), 4)))
        else:
            ending = next((ending for ending in ("ed", "ing", "s") if token.endswith(ending)), "")
            shape = "X" if token[0].isupper() else "W" + ending if token.isalpha() else "SIGN"
            found.append((token.lower()[: 7 if token.isascii() else 5], shape))
    return found


def features(text: str, known: Container[str]) -> set[str]:
    words = [stem if stem in known else shape for stem, shape in stems(text.rstrip(" .!。！"))]
    unknown = sum(word not in known for word in words)
    found = {*words, f"LENGTH {len(words).bit_length()}", f"UNKNOWN {unknown.bit_length()}"}
    found.update(f"{words[0]} ... {word}" for word in words[1:])
    marked = ["<", *words, ">"]
    return found | {" ".join(marked[at : at + size]) for size in (2, 3) for at in range(len(marked) - size + 1)}


def _is_aside(text: str, joint: str) -> bool:
    # A word or two beside a dash are a label or its value.
    return bool(_TURN.search(joint)) and len(stems(text)) > 3 and _is_talk(text)


def _is_talk(text: str) -> bool:
    # The first words and each later clause are asked by themselves, so that no amount of courtesy outweighs a fact.
    return (
        len(text) <= LONGEST
        and _is("start", first_words(text))
        and _is("talk", text)
        and all(_is("sequel", clause) for clause in later_clauses(text))
    )


def _is(kind: str, text: str) -> bool:
    known, models = _fitted()
    weights = models[kind]["weights"]
    return bool(sum(weights.get(feature, 0) for feature in features(text, known)) > models[kind]["threshold"])


@cache
def _fitted() -> tuple[frozenset[str], dict[str, Any]]:
    stored = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    return frozenset(stored["known"].split()), stored["models"]
