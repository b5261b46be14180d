"""What passes between the stages of a prose check."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import groupby, pairwise

from localfact.checks.prose.evidence.tables import Row
from localfact.text.dates import Date
from localfact.text.languages import ENGLISH, identify
from localfact.text.scripts import main_script
from localfact.text.values import find_values, respelled
from localfact.text.words import content_words, find_names, length_in_words
from localfact.types import NOT_IN_CONTEXT_SCORE, UNDECIDED_SCORE, Evidence, Span

_LONGEST_TITLE = 7  # in words
_TELLING_QUOTES, _TELLING_CHARACTERS = 30, 2000  # enough to tell a language by


@dataclass(frozen=True)
class Statement:
    """A claim before it is judged, in the response's own words."""

    text: str
    span: Span | None
    lead: str = ""  # the question, heading or sentence that it cannot be understood without
    antecedent: "Statement | None" = None  # the earlier statement that is its lead
    topics: tuple[str, ...] = ()  # the names that the question and the text before it are about
    extractor: str = "rule"
    question: str = ""  # that the response answers
    cites: tuple[int, ...] = ()  # the numbers of the passages that its source markers name
    is_cited_in_part: bool = False  # words follow its last marker
    setting: tuple[str, str] = field(default=("", ""), compare=False, repr=False)  # the prompt and the response

    @property
    def with_lead(self) -> str:
        return f"{self.lead} {self.text}" if self.lead else self.text

    @cached_property
    def wording(self) -> str:
        """What its language is told by. A short answer may be a foreign title, so there the question tells."""
        if main_script(self.text) != "Latin":
            return self.text
        if length_in_words(self.text) <= _LONGEST_TITLE and not self.antecedent and main_script(self.lead) == "Latin":
            return self.lead
        own, response = identify(self.text), self.setting[1][:_TELLING_CHARACTERS]
        is_telling = (own and (own.is_sure or own.code == ENGLISH)) or main_script(response) != "Latin"
        return self.text if is_telling else response

    @property
    def alone(self) -> "Statement":
        """Without the sentence before it. A question or a heading claims nothing, so that stays."""
        return replace(self, lead="", antecedent=None) if self.antecedent else self

    @property
    def details(self) -> dict[str, object]:
        return {"extracted_by": self.extractor} | ({"read_as": self.with_lead} if self.lead else {})


@dataclass(frozen=True)
class Quote:
    """One sentence, table row or field of a source."""

    evidence: Evidence
    reading: str  # how a judge reads it: a row comes with its headers, and a JSON field is put into words
    position: tuple[int, int] = (0, 0)  # of its passage among the others, and its own in that passage
    title: str = ""  # what the source is about
    sections: tuple[str, ...] = ()  # the JSON key, the heading, the line before a list or the speaker that it is under
    aliases: tuple[str, ...] = ()
    is_prose: bool = True  # so it may lean on its neighbours
    is_summary: bool = False  # from a page's lead or infobox, which hold its main facts
    flag: tuple[str, bool] | None = None  # a JSON field that is true or false, by its keys in words
    row: Row | None = field(default=None, compare=False)
    list_label: str = ""  # the line that introduces the list, if it opens an item

    @cached_property
    def in_context(self) -> str:
        return premise([self])

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(map(as_label, (self.title, *self.sections)))

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems_in(self.in_context) | stems_of_label(self.flag[0] if self.flag else "")


@dataclass(frozen=True, eq=False)
class Source:
    """All that a case's quotes were chosen from."""

    quotes: Sequence[Quote] = ()
    is_closed: bool = False  # it is all that the answer may draw on, so its silence counts against a claim
    answer: tuple[str, Sequence[Statement]] | None = None  # the question and the response that rest on a context
    is_searched: bool = field(default=False, kw_only=True)  # so it resembles the claim, whether that is true or not
    is_encyclopedia: bool = field(default=False, kw_only=True)  # so each page is about its title
    subjects: tuple[str, ...] = field(default=(), kw_only=True)  # the titles of the pages that the answer is about

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems_of(self.quotes)

    @cached_property
    def lists(self) -> list[tuple[Quote, ...]]:
        """The items under each line that introduces some."""
        items = (quote for quote in self.quotes if quote.list_label)
        return [tuple(own) for _, own in groupby(items, lambda one: (one.position[0], one.title, one.list_label))]

    @cached_property
    def opening(self) -> str:
        """Enough to tell its language by."""
        return " ".join(quote.reading for quote in self.quotes[:_TELLING_QUOTES])

    @property
    def is_complete(self) -> bool:
        """An index is silent on much that is true, but the subject's own page on far less."""
        return self.is_closed or bool(self.subjects)

    @property
    def score_of_silence(self) -> float:
        return NOT_IN_CONTEXT_SCORE if self.is_complete else UNDECIDED_SCORE


@dataclass(frozen=True)
class Working:
    """A value or a word of a statement, against a table's cell or what the source's figures come to."""

    span: Span
    holds: bool | None  # None: it has to be worked out, and could not be
    reason: str
    quotes: tuple[Quote, ...]
    replacement: str | None = None  # what should stand in the span
    wording: str = ""  # the result, as a judge reads it; a cell needs none


@dataclass(frozen=True)
class Case:
    """A statement with its evidence from one source."""

    statement: Statement
    quotes: tuple[Quote, ...]  # enough for a small model to judge by, the best first
    source: Source
    further: tuple[Quote, ...] = ()  # the next best, for a judge that can read more
    workings: tuple[Working, ...] = ()
    is_rough: bool = False  # its quotes were chosen by their words alone, since the judge reads all of the source
    is_trial: bool = False  # only its verdict is wanted, with no reason
    is_confined: bool = False  # the rest of the source must not count
    clauses: tuple["Case", ...] = field(default=(), kw_only=True)  # of a long sentence, each with its own best quotes

    @cached_property
    def pair(self) -> tuple[str, str]:
        """The premise and the hypothesis."""
        source = premise(self.quotes)
        return source, respelled(self.statement.with_lead, source)

    @property
    def bearing(self) -> tuple[Quote, ...]:
        """The best quote, and each that has words of the statement which those before it lack."""
        return self._covering(self.statement.text)

    @property
    def narrowed(self) -> "Case":
        return replace(self, quotes=self._covering(self.statement.with_lead))

    def clause_with(self, phrase: str | None) -> "Case | None":
        words = content_words(phrase or "").keys()
        shared = {len(words & content_words(one.statement.text).keys()): one for one in reversed(self.clauses)}
        return shared[max(shared)] if any(shared) else None

    def own_passage(self, doubtful: str | None) -> "Case | None":
        """With nothing but the passage of the best sentence that has the statement's date, or else these words."""
        text, prose = self.statement.text, [one for one in self.quotes if one.is_prose]
        dates = [one.span.of(text) for one in find_values(text) if isinstance(one, Date)]
        phrases = filter(None, map(stems_in, [*dates, doubtful or ""]))
        own = next((one for words in phrases for one in prose if words <= stems_in(one.reading)), None)
        if own is None:
            return None
        others = (one for one in self.source.quotes if one.position[0] == own.position[0] and one != own)
        return self.confined_to(own, *others)

    def confined_to(self, *quotes: Quote) -> "Case":
        """A trial on these quotes and nothing else."""
        return replace(self, quotes=quotes, further=(), clauses=(), is_rough=False, is_trial=True, is_confined=True)

    def _covering(self, text: str) -> tuple[Quote, ...]:
        words, covering = content_words(text).keys(), list(self.quotes[:1])
        for quote in self.quotes[1:]:
            covering += [quote] * bool(words & quote.stems - stems_of(covering))
        return tuple(covering)


@lru_cache(maxsize=4096)  # an answer's claims share their pages
def stems_in(text: str) -> frozenset[str]:
    return frozenset(content_words(text))


def stems_of_label(label: str) -> frozenset[str]:
    """With each two words also as one, since the key "TakeOut" may be written "takeout"."""
    return frozenset(content_words(" ".join([label, *map("".join, pairwise(label.split()))])))


def stems_of(quotes: Iterable[Quote]) -> frozenset[str]:
    return frozenset().union(*(quote.stems for quote in quotes))


def mentions(name: str, quotes: Sequence[Quote]) -> bool:
    words = content_words(name).keys()
    if words <= stems_of(quotes) or any(words == content_words(one).keys() for q in quotes for one in q.aliases):
        return True
    # "US", "U.S." and "United States" stand for each other.
    text, own = premise(quotes), name.replace(".", "").split()
    stated = [span.of(text).replace(".", "").split() for span in find_names(text)]
    written = {word for one in stated for word in one if word.isupper() and word[1:]}
    short = written.union(*map(_initials, stated))
    rests = [own[size:] for size, letters in enumerate(_initials(own), 2) if letters in written]
    rests += [own[1:]] if own and own[0] in short else []
    return any(content_words(" ".join(rest)).keys() <= stems_of(quotes) for rest in rests)


def _initials(words: Sequence[str]) -> list[str]:
    """Of the first two words, the first three, and so on."""
    return ["".join(word[0] for word in words[:size] if word[0].isupper()) for size in range(2, len(words) + 1)]


def premise(quotes: Iterable[Quote]) -> str:
    """Quotes as one text in the source's order, each run of them under its title and sections."""
    ordered = sorted(quotes, key=lambda quote: quote.position)
    labels = {label for quote in ordered for label in quote.labels}
    parts: list[str] = []
    above: tuple[str, ...] = ()
    for quote in ordered:
        own = (quote.title, *quote.sections)
        if as_label(quote.reading) in labels and len(ordered) > 1:
            continue
        if own != above:
            new = [label for depth, label in enumerate(own, 1) if label and own[:depth] != above[:depth]]
            parts += [as_label(label) for label in new if not quote.reading.startswith(label)]
        parts.append(as_sentence(quote.reading))
        above = own
    return " ".join(parts)


def as_label(text: str) -> str:
    return text if text.endswith(("?", "？", "：")) else f"{text.rstrip('.:')}:"


def as_sentence(text: str) -> str:
    return text + ("." if text[-1:].isalnum() else "")
