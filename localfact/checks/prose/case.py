"""What passes between the stages of a prose check."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from localfact.text.words import content_words
from localfact.types import NOT_IN_CONTEXT_SCORE, UNDECIDED_SCORE, Cause, Evidence, Method, Span, Verdict

UNREAD_SCRIPT = "This profile's models do not read this script; use --profile multilingual."


@dataclass(frozen=True)
class Statement:
    """A claim before it is judged."""

    text: str  # self-contained
    span: Span | None
    topic: str = ""  # what the answer is about here, for a sentence that does not name its subject
    extractor: str = "rule"


@dataclass(frozen=True)
class Quote:
    """One sentence of a source."""

    evidence: Evidence
    reading: str  # how a judge reads it: a JSON field or an infobox line is put into words
    position: tuple[int, ...]  # its order among the other quotes
    heading: str = ""  # what the source is about
    aliases: tuple[str, ...] = ()
    is_summary: bool = False  # from a page's lead or infobox, which hold its main facts
    antecedent: "Quote | None" = None  # the earlier sentence that its pronoun refers to
    label: str = ""  # a JSON field's keys, in words
    flag: bool | None = None  # the value of a field that is true or false
    lag: float = field(default=0.0, compare=False)  # how much less it bears on the statement than the best quote

    @cached_property
    def in_context(self) -> str:
        return premise([self])

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(content_words(self.in_context)) | stems_of_label(self.label)


@dataclass(frozen=True, eq=False)
class Background:
    """What surrounds the quotes of a case."""

    quotes: Sequence[Quote] = ()  # all that they were chosen from
    prompt: str = ""
    blank_fields: Sequence[str] = ()

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset().union(*(quote.stems for quote in self.quotes))


@dataclass(frozen=True)
class Case:
    """A statement with the best quotes from one source, the best first."""

    statement: Statement
    quotes: Sequence[Quote]
    is_closed: bool  # the source is all that the answer may draw on, so its silence counts against a claim
    background: Background = field(default_factory=Background)

    @property
    def score_of_silence(self) -> float:
        return NOT_IN_CONTEXT_SCORE if self.is_closed else UNDECIDED_SCORE


@dataclass(frozen=True)
class Ruling:
    """What a judge makes of a case."""

    verdict: Verdict
    score: float | None
    method: Method
    reason: str
    quotes: tuple[Quote, ...] = ()
    cause: Cause | None = None
    correction: str | None = None
    details: dict[str, object] = field(default_factory=dict)
    certainty: float = 0.0  # the judge's own probability for a decided verdict
    also_read: tuple[Quote, ...] = ()
    is_calibrated: bool = False


def undecided(case: Case, method: Method, reason: str, lean: float = 0.0) -> Ruling:
    """`lean` is the judge's probability for the claim less that against it; it only orders the undecided claims."""
    return Ruling(
        Verdict.UNVERIFIED,
        case.score_of_silence + 0.2 * lean,
        method,
        reason,
        tuple(case.quotes[:2]),
        Cause.NOT_IN_CONTEXT if case.is_closed else Cause.NO_EVIDENCE,
    )


def unread() -> Ruling:
    return Ruling(Verdict.UNVERIFIED, UNDECIDED_SCORE, Method.NONE, UNREAD_SCRIPT, (), Cause.NOT_CHECKED)


def stems_of_label(label: str) -> frozenset[str]:
    """With each two words also as one, since the key "TakeOut" may be written "takeout"."""
    return frozenset(content_words(" ".join([label, *map("".join, pairwise(label.split()))])))


def with_antecedents(quotes: Sequence[Quote]) -> list[Quote]:
    """The quotes and the sentences that they lean on, in the source's order."""
    needed = {one.position: one for quote in quotes for one in (quote.antecedent, quote) if one}
    return [needed[position] for position in sorted(needed)]


def premise(quotes: Sequence[Quote]) -> str:
    """Join quotes into one text, each run of them under its heading, and a field's long text under its label."""
    parts, heading, source = [], "", ""
    for quote in with_antecedents(quotes):
        if quote.heading not in ("", heading) and not quote.reading.startswith(quote.heading):
            parts.append(f"{quote.heading}:")
        if quote.label and quote.evidence.start is not None and quote.evidence.source != source:
            parts.append(f"{quote.label.capitalize()}:")
        heading, source = quote.heading, quote.evidence.source
        parts.append(quote.reading + ("." if quote.reading[-1:].isalnum() else ""))
    return " ".join(parts)
