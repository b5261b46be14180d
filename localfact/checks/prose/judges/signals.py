"""What a fitted head weighs: numbers that describe a claim, and each of its words, against the evidence."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise

from localfact.checks.prose import repairs
from localfact.checks.prose.case import Background, Case, Quote, premise, stems_of_label
from localfact.checks.prose.guards.subject import is_own_page, speaks_of_subject
from localfact.models.calibration import logit
from localfact.models.pairs import Entailment
from localfact.text.values import compare
from localfact.text.words import FUNCTION_WORDS, NEGATION, WORD, content_words, is_negated, stem
from localfact.types import Span

Signals = dict[str, float]

_CLAUSE_END = re.compile(r"[.;]|\b(?:but|however|although|while|though)\b", re.IGNORECASE)
_LACK = re.compile(r"(?i)\b(?:lack\w*|unavailable|absence|false)\b")
# A negation after a word reaches back only as its predicate: "Parking is not available", "WiFi: no".
_DENYING_PREDICATE = re.compile(
    r"(?i)(?:(?! and (?:do|is|are|has|there|it|they))[^:])*?(?: is| are|:)\s?(?:no|n't|unavailable|false)"
)
_COMMON_IN_LABELS = 3
_FEW_WORDS = 5
_LONG_SOURCE = 20  # in sentences
_SMALLEST_PROBABILITY = 1e-4


@dataclass(frozen=True)
class Word:
    span: Span
    signals: Signals


@dataclass(frozen=True)
class _Flags:
    """The words that tell a context's true, false and null fields apart."""

    true: frozenset[str]
    false: frozenset[str]
    blank: frozenset[str]


def word_signals(hypothesis: str, quotes: Sequence[Quote], background: Background) -> list[Word]:
    """For each word that carries meaning. The signals' names, here and below, are the keys of a head's weights."""
    read = frozenset().union(*(quote.stems for quote in quotes))
    known, asked, flags = read | background.stems, content_words(background.prompt).keys(), _flags(background)
    found = [one for one in WORD.finditer(hypothesis) if one[0].casefold() not in FUNCTION_WORDS or one[0].isupper()]
    forms = [{stem(one[0]), stem(_compound(hypothesis, Span(*one.span())))} for one in found]
    values = compare(hypothesis, premise(quotes))
    absent = [not form & known for form in forms]
    words = []
    for number, (match, form) in enumerate(zip(found, forms, strict=True)):
        span = Span(*match.span())
        value = next((one for one in values if one.value.span.overlaps(span)), None)
        is_new, is_denied = absent[number] and not value, _is_denied(hypothesis, span)
        around = absent[max(0, number - 2) : number] + absent[number + 1 : number + 3]
        signals = {
            "unread": not form & read and not value,
            "new": is_new,
            "new_name": is_new and match[0][0].isupper() and number > 0,
            "new_but_asked": is_new and bool(form & asked),
            "new_nearby": sum(around),
            "new_among_new": is_new * sum(around),
            "value": bool(value),
            "unmatched_value": bool(value and not value.match),
            "value_among_others": bool(value and value.rivals),
            "against_a_flag": bool(form & (flags.true if is_denied else flags.false)),
            "with_a_flag": bool(form & (flags.false if is_denied else flags.true)),
            "blank_field": bool(form & flags.blank),
            "new_blank_field": is_new and bool(form & flags.blank),
        }
        words.append(Word(span, {name: float(signal) for name, signal in signals.items()}))
    return words


def claim_signals(case: Case, quotes: Sequence[Quote], odds: Entailment, words: Sequence[Word]) -> Signals:
    claim, source = case.statement.text, premise(quotes)
    own = list(content_words(claim))
    size = max(len(own), 1)
    brevity = min(1.0, _FEW_WORDS / size)
    pairs = set(pairwise(stem(word) for word in WORD.findall(claim)))
    read_pairs = set(pairwise(stem(word) for word in WORD.findall(source)))
    new = [word.signals["new"] for word in words]
    unconfirmed = repairs.unconfirmed_values(claim, premise(case.quotes))
    entailment, neutral, contradiction = (math.log(max(one, _SMALLEST_PROBABILITY)) for one in odds)
    signals = {
        "entailment": odds.entailment,
        "contradiction": odds.contradiction,
        "entailment_over_neutral": entailment - neutral,
        "entailment_over_contradiction": entailment - contradiction,
        "sure_contradiction": _sureness(odds.contradiction),
        "sure_contradiction_of_few_words": _sureness(odds.contradiction) * brevity,
        "sure_neutral": _sureness(odds.neutral),
        "sure_neutral_on_few_words": _sureness(odds.neutral) * brevity,
        "length": math.log(size),
        "short_source": max(0.0, 1 - math.log1p(len(case.background.quotes)) / math.log1p(_LONG_SOURCE)),
        "new_share": sum(new) / size,
        "new_run": math.log1p(max((len(list(run)) for is_new, run in groupby(new) if is_new), default=0)),
        "unread_share": sum(word.signals["unread"] for word in words) / size,
        "best_quote_share": len(quotes[0].stems.intersection(own)) / size,
        "word_order": len(pairs & read_pairs) / max(len(pairs), 1),
        "absent_names": min(len(repairs.absent_names(claim, case.quotes)), 2),
        "unconfirmed_value": bool(unconfirmed),
        "rival_value": any(one.rivals for one in unconfirmed),
        "confirmed_value": not unconfirmed and any(word.signals["value"] for word in words),
        "negated": is_negated(claim),
        "negation_differs": is_negated(claim) != is_negated(quotes[0].reading),
        "on_subject": speaks_of_subject(case, quotes),
        "silence_of_own_page": odds.neutral * is_own_page(case.statement, quotes[0]),
    }
    return {name: float(signal) for name, signal in signals.items()}


def _sureness(probability: float) -> float:
    """From 0 at 95% to about 4 at 99.9%. The model is often fairly sure and wrong, but seldom that sure."""
    return max(0.0, logit(min(probability, 0.999)) - 3)


def _compound(text: str, word: Span) -> str:
    """ "Wi-Fi" as "WiFi", from either half."""
    start, end = word
    while start and (text[start - 1].isalnum() or text[start - 1] == "-"):
        start -= 1
    while end < len(text) and (text[end].isalnum() or text[end] == "-"):
        end += 1
    return text[start:end].replace("-", "")


def _is_denied(text: str, word: Span) -> bool:
    before, after = _CLAUSE_END.split(text[: word.start])[-1], _CLAUSE_END.split(text[word.end :])[0]
    return bool(NEGATION.search(before) or _LACK.search(before) or _DENYING_PREDICATE.match(after))


@lru_cache(maxsize=64)
def _flags(background: Background) -> _Flags:
    flags = [quote for quote in background.quotes if quote.flag is not None]
    labels = [*(quote.label for quote in flags), *background.blank_fields]
    counts = Counter(word for label in set(labels) for word in stems_of_label(label))
    common = {word for word, count in counts.items() if count >= _COMMON_IN_LABELS}
    true, false = (
        frozenset(word for quote in flags if quote.flag is value for word in stems_of_label(quote.label)) - common
        for value in (True, False)
    )
    blank = frozenset(word for label in background.blank_fields for word in stems_of_label(label))
    return _Flags(true - false, false - true, blank - common - true - false)
