"""What a response says of its context: which passage a claim is from, and what the passages do not say."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from pydantic import JsonValue

from localfact.checks.prose.case import Case, Quote, Source, Statement, as_sentence, stems_of
from localfact.checks.prose.claims.denials import Denial
from localfact.checks.prose.claims.statements import question_in
from localfact.checks.prose.decide import Decision
from localfact.checks.prose.evidence.quotes import from_context
from localfact.checks.prose.working.terms import VAGUE, terms_of
from localfact.text.dates import Date
from localfact.text.quantities import CLOCK, Quantity
from localfact.text.units import CURRENCIES
from localfact.text.values import find_values
from localfact.text.words import content_words, proper_names
from localfact.types import NOT_IN_CONTEXT_SCORE, Category, Cause, Claim, Evidence, Method, Record, Span, Verdict

Judging = Callable[[Sequence[tuple[Statement, Source]]], Sequence[Decision]]
_Places = Mapping[str, Sequence[tuple[int, int]]]  # by a text's path: where each of its passages starts, and its number

_LABEL = re.compile(
    r"(?im)^[ \t#*-]*(?:\[(?:(?:source|doc(?:ument)?|passage) ?)?(\d{1,3})\]"
    r"|(?:source|doc(?:ument)?|passage|excerpt|chunk|context) ?#?\[?(\d{1,3})(?:[\]:.)*]| ?[(–-]|[ \t\r]*$)"
    r"|<(?:source|doc(?:ument)?|passage)\b[^<>\n]*?\b(?:id|index)=[\"']?(\d{1,3})\b)"
)
_LONGEST_PREAMBLE = 300  # before more text than that, "[1]" opens a bibliography
_ID_KEYS = ("id", "index", "number", "source_id", "doc_id")
_CLEARLY_NOT = 0.35  # one passage by itself gives a judge less to go on than all of them
_UNSPECIFIC = terms_of(
    "information details answer question request query topic matter subject whether enough please tell know explain"
    " need want allowed able possible long often old many"
)
# The documents may speak of a thing and still lack these.
_BEYOND_A_MENTION = re.compile(
    r"(?i)\b(?:specific\w*|detailed|exact\w*|precise\w*|additional|further|other|more|else|clear|direct\w*|complete"
    r"|comprehensive|full|definit\w+|explicit\w*|why|reasons?|causes?|differen\w+|compar\w+|steps?|instructions?|best"
    r"|how(?! (?:much|many|long|often|old)\b))\b"
)
_WANTS_AN_AMOUNT = re.compile(
    r"(?i)\bhow (?:much|many|long|often|old)\b|\b(?:price|cost|amount|number|size|fee|rate)s?\b"
)
_WANTS_A_TIME = re.compile(r"(?i)^when\b|\b(?:date|deadline|what (?:time|year))\b")
_WANTS_A_NAME = re.compile(r"(?i)^(?:who|where)\b|\b(?:name|location)\b")


def check_markers(
    decided: Sequence[Sequence[tuple[Case, Decision]]], contexts: Sequence[JsonValue], judge: Judging
) -> Iterator[tuple[Case, Decision]]:
    """A claim whose evidence lies outside the passages that it cites is judged again on those alone."""
    flat, doubted = list[tuple[Case, Decision]](), {}
    for own, context in zip(decided, contexts, strict=True):
        cited = {number for case, _ in own for number in case.statement.cites}
        places = _numbering(context, cited) if cited else {}
        known = {number for starts in places.values() for _, number in starts}
        for case, decision in own:
            cites = set(case.statement.cites) if known and decision.verdict is Verdict.SUPPORTED else set()
            bearing = {_number_of(quote.evidence, places) for quote in decision.deciding}
            is_complete = known == set(range(min(known, default=0), max(known, default=0) + 1)) and known & {0, 1}
            if missing := (cites - known) if is_complete or not cites & known else None:
                decision = _miscited(decision, f"The context has no {_passages(missing)}", bearing)
            elif cites and cites <= known and not case.statement.is_cited_in_part and not bearing <= cites:
                quotes = [one for one in case.source.quotes if _number_of(one.evidence, places) in cites]
                words, others = content_words(case.statement.text).keys(), set(decision.deciding) - set(quotes)
                # Passages with more of its words than the rest have are the right ones to cite, however it is judged.
                if len(words & stems_of(quotes)) <= len(words & stems_of(others)):
                    doubted[len(flat)] = (case.statement, Source(quotes, is_closed=True)), bearing - cites
            flat.append((case, decision))
    for (number, (_, bearing)), alone in zip(doubted.items(), judge([one for one, _ in doubted.values()]), strict=True):
        case, decision = flat[number]
        if alone.verdict is Verdict.ERROR or alone.verdict is Verdict.SUPPORTED:
            flat[number] = case, alone
        elif alone.verdict is Verdict.REFUTED or (alone.score or 0) < _CLEARLY_NOT or "objections" in alone.details:
            flat[number] = (
                case,
                _miscited(decision, f"It is not borne out by {_passages(set(case.statement.cites))}", bearing),
            )
    return iter(flat)


def _miscited(decision: Decision, fault: str, bearing: set[int | None]) -> Decision:
    numbers = {number for number in bearing if number is not None}
    reason = f"{fault}, which it cites. It rests on {_passages(numbers) if numbers else 'another part of the context'}."
    objection = {"guard": "marker", "to": Verdict.SUPPORTED.value, "reason": reason}
    return replace(
        decision,
        verdict=Verdict.UNVERIFIED,
        cause=Cause.NOT_IN_CONTEXT,
        score=NOT_IN_CONTEXT_SCORE,
        method=Method.COMPARISON,
        reason=reason,
        details=decision.details | {"objections": [objection], "borne_out_by": sorted(numbers)},
    )


def _passages(numbers: set[int]) -> str:
    return "passage" + "s" * (len(numbers) > 1) + " " + ", ".join(map(str, sorted(numbers)))


def _numbering(context: JsonValue, cited: set[int], path: str = "context") -> _Places:
    """The passages' own numbers, else their ids, else their places in a list: from 0 if the response counts so."""
    if isinstance(context, str):
        return {path: starts} if (starts := _labels(context)) else {}
    if isinstance(context, dict):
        lists = [key for key, value in context.items() if isinstance(value, list)]
        return _numbering(context[lists[0]], cited, f"{path}.{lists[0]}") if len(lists) == 1 else {}
    if not isinstance(context, list):
        return {}
    paths = {f"{path}[{place}]": item for place, item in enumerate(context)}
    if own := {at: starts for at, item in paths.items() if isinstance(item, str) and (starts := _labels(item))}:
        return own
    # A tool's result may hold many passages, numbered in a way that is not known.
    if any(isinstance(item, list) or (isinstance(item, str) and item.lstrip()[:1] in ("[", "{")) for item in context):
        return {}
    if len(context) == 1 and "\n\n" in str(context[0]):
        return {}
    ids = {at: [(0, number)] for at, item in paths.items() if (number := _id_of(item)) is not None}
    numbers = {starts[0][1] for starts in ids.values()}
    if len(ids) == len(paths) and (cited & numbers or max(numbers, default=0) <= len(ids)):
        return ids
    return {at: [(0, number)] for number, at in enumerate(paths, 0 if 0 in cited else 1)}


def _labels(text: str) -> list[tuple[int, int]]:
    starts = [(one.start(), int(one[one.lastindex or 0])) for one in _LABEL.finditer(text)]
    return starts if starts and starts[0][0] <= _LONGEST_PREAMBLE else []


def _id_of(item: JsonValue) -> int | None:
    written = next((str(item[key]) for key in _ID_KEYS if key in item), "") if isinstance(item, dict) else ""
    return int(found[1]) if (found := re.fullmatch(r"(?i)(?:doc|source)?[ _-]?(\d{1,3})", written)) else None


def _number_of(evidence: Evidence, places: _Places) -> int | None:
    item = re.match(r".*?\[\d+\]", evidence.source)
    starts = places.get(evidence.source) or places.get(item[0] if item else "") or ()
    # A label may be cut from its sentence, so a quote counts where it ends.
    place = bisect_right([start for start, _ in starts], max((evidence.end or 0) - 1, 0))
    return starts[place - 1][1] if place else None


def false_denials(record: Record, denials: Mapping[Span, Denial]) -> dict[Span, Claim]:
    source, question = Source(from_context(record.context) if denials else ()), question_in(record.prompt)
    decisions = {span: _against(denial, question, source) for span, denial in denials.items()}
    return {
        span: one.on(Statement(denials[span].text, span), Category.GROUNDED) for span, one in decisions.items() if one
    }


def _against(denial: Denial, question: str, source: Source) -> Decision | None:
    """The decision against a denial, if one sentence of the context plainly gives what it is said to lack."""
    topic = denial.topic if terms_of(denial.topic) - _UNSPECIFIC else question
    wanted = terms_of(topic) - _UNSPECIFIC - VAGUE
    if not wanted or _BEYOND_A_MENTION.search(f"{denial.text} {topic}"):
        return None
    quote = next((one for one in source.quotes if _answers(one, topic, wanted)), None)
    if quote is None:
        return None
    reason = f"The context does say: “{as_sentence(quote.reading)}”"
    return Decision(Verdict.REFUTED, NOT_IN_CONTEXT_SCORE, Method.COMPARISON, reason, deciding=(quote,))


def _answers(quote: Quote, topic: str, wanted: frozenset[str]) -> bool:
    own, text = terms_of(quote.reading), quote.reading
    says_more = len(own - wanted) > 1 or not quote.is_prose
    if not (wanted <= terms_of(quote.in_context) and wanted & own and says_more) or text.endswith(("?", ":")):
        return False
    values = [one for one in find_values(text) if one.span.of(text) not in topic]
    if _WANTS_A_TIME.search(topic):
        return any(isinstance(one, Date) or one.unit == CLOCK for one in values)
    if _WANTS_AN_AMOUNT.search(topic):
        is_money = terms_of(topic) & terms_of("price cost fee pay")
        amounts = [one for one in values if isinstance(one, Quantity)]
        return any(not is_money or one.unit.dimension in CURRENCIES for one in amounts)
    if _WANTS_A_NAME.search(topic):
        return any(not terms_of(name.of(text)) <= wanted for name in proper_names(text))
    return bool(own - wanted) or quote.flag is not None
