"""The `grounded` and `kbqa` checks: claims, evidence, verdicts. They differ only in where the evidence comes from."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from localfact.checks.base import Findings, Resources, unchecked_claim
from localfact.checks.prose.attribution import check_markers, false_denials
from localfact.checks.prose.case import Case, Source, Statement
from localfact.checks.prose.claims.llm import refine
from localfact.checks.prose.claims.statements import Extraction, extract, read_statements
from localfact.checks.prose.decide import Decider, Ruling, abstained
from localfact.checks.prose.evidence import quotes
from localfact.checks.prose.evidence.search import Search, search
from localfact.checks.prose.evidence.selection import choose
from localfact.checks.prose.judges import JUDGES
from localfact.checks.prose.judges.base import UNREAD_SCRIPT, Abstention
from localfact.models.shelf import Shelf
from localfact.types import Category, Cause, Claim, Evidence, Method, Note, Record, Span, Verdict

_DECIDED = (Verdict.SUPPORTED, Verdict.REFUTED)


class _ProseCheck:
    category: Category

    def __init__(self, resources: Resources) -> None:
        self._resources = resources

    def detect(self, record: Record) -> list[Span]:
        return [one.span for one in extract(record.response, record.prompt).statements if one.span]

    def check(self, records: Sequence[Record]) -> list[Findings]:
        extractions = [read_statements(record) for record in records]
        if self._resources.llm:
            extractions = refine(self._resources.llm, records, extractions)
        judged = iter(self._judge(records, [one.statements for one in extractions]))
        return [
            write_up(record, extraction, list(islice(judged, len(extraction.statements))), self.category)
            for record, extraction in zip(records, extractions, strict=True)
        ]

    def _judge(self, records: Sequence[Record], statements: Sequence[Sequence[Statement]]) -> list[Claim]:
        """The claims of all the records, in order."""
        raise NotImplementedError


class GroundedCheck(_ProseCheck):
    category = Category.GROUNDED

    def _judge(self, records: Sequence[Record], statements: Sequence[Sequence[Statement]]) -> list[Claim]:
        cases = context_cases(records, statements, self._resources.models)
        ruled = iter(_rule(self._resources, cases))
        by_record = [list(islice(ruled, len(own))) for own in statements]
        checked = check_markers(by_record, [record.context for record in records], self._rule_on)
        return [ruling.on(case.statement, self.category) for case, ruling in checked]

    def _rule_on(self, candidates: Sequence[tuple[Statement, Source]]) -> list[Ruling]:
        return [ruling for _, ruling in _rule(self._resources, choose(candidates, self._resources.models))]


class KbqaCheck(_ProseCheck):
    category = Category.KBQA

    def _judge(self, records: Sequence[Record], statements: Sequence[Sequence[Statement]]) -> list[Claim]:
        flat = [statement for own in statements for statement in own]
        indexes = [index for index in self._resources.indexes if index.has_passages]
        if not indexes:
            reason = "There is no index of passages to look this up in; name one with --index, or give a `context`."
            return [unchecked_claim(one.text, one.span, self.category, reason) for one in flat]
        searches = [search(self._resources, index, flat) for index in indexes]
        ruled = [_rule(self._resources, [one.case for one in own]) for own in searches]
        return list(map(self._settle, zip(*searches, strict=True), zip(*ruled, strict=True)))

    def _settle(self, searches: Sequence[Search], ruled: Sequence[tuple[Case, Ruling]]) -> Claim:
        """The first index that has an answer decides; those that disagree are shown after it."""
        answering = [
            one for one in ruled if one[1].verdict is not Verdict.UNVERIFIED or one[1].cause is Cause.CONFLICTING
        ]
        case, deciding = next(iter([*answering, *(one for one in ruled if one[1].evidence), *ruled]))
        dissent = [one for _, one in ruled if one.verdict in _DECIDED and one.verdict is not deciding.verdict]
        details: dict[str, object] = {"queries": list(dict.fromkeys(q for one in searches for q in one.queries))}
        if failure := next((one.failure for one in searches if one.failure), None):
            details["queries_failed"] = failure.message
        reason = deciding.reason + "".join(
            f" The index {one.evidence[0].index} would make it {one.verdict}." for one in dissent
        )
        claim = replace(deciding, reason=reason, details=details | deciding.details).on(case.statement, self.category)
        return claim.model_copy(update={"evidence": sum((one.evidence for one in dissent), claim.evidence)})


def context_cases(records: Sequence[Record], statements: Sequence[Sequence[Statement]], models: Shelf) -> list[Case]:
    sources = [Source(quotes.from_context(record.context), is_closed=True) for record in records]
    return choose([(one, source) for source, own in zip(sources, statements, strict=True) for one in own], models)


def judge_against(
    resources: Resources, items: Sequence[tuple[str, Span | None, Evidence]], category: Category
) -> list[Claim]:
    """Judge each statement, given with its span, against one text that may well not cover it."""
    sources = [(Statement(text, span), Source(quotes.from_evidence(evidence))) for text, span, evidence in items]
    return [ruling.on(case.statement, category) for case, ruling in _rule(resources, choose(sources, resources.models))]


def write_up(record: Record, extraction: Extraction, claims: Sequence[Claim], category: Category) -> Findings:
    """Account for what the extraction passed over."""
    reason = "A block of code is not prose; check it under the category `code`."
    code = [unchecked_claim(span.of(record.response), span, category, reason) for span in extraction.code]
    denied = false_denials(record, extraction.denials) if category is Category.GROUNDED else {}
    skipped = [
        Note(code="not_a_claim", message=one.of(record.response)) for one in extraction.skipped if one not in denied
    ]
    return Findings([*claims, *denied.values(), *code], [*extraction.notes, *skipped])


def _rule(resources: Resources, cases: Sequence[Case]) -> list[tuple[Case, Ruling]]:
    """A sentence that fails beside a sentence that failed is judged again alone, or one error would count as two."""
    decider = Decider(JUDGES[resources.profile.judge or "nli"](resources), resources.profile.thresholds)
    ruled = list(zip(cases, decider.rule(cases), strict=True))
    failed = {id(case.statement) for case, ruling in ruled if ruling.verdict is not Verdict.SUPPORTED}
    alone = {
        number: replace(case, statement=case.statement.alone)
        for number, case in enumerate(cases)
        if {id(case.statement), id(case.statement.antecedent)} <= failed
    }
    for (number, case), ruling in zip(alone.items(), decider.rule(list(alone.values())), strict=True):
        ruled[number] = case, ruling
    unread = abstained(Abstention(Method.NONE, UNREAD_SCRIPT))
    return [
        (case, ruling if case.quotes or resources.llm or resources.models.reads(case.statement.text) else unread)
        for case, ruling in ruled
    ]
