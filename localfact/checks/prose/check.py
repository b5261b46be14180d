"""The `grounded` and `kbqa` checks: claims, evidence, verdicts. They differ only in where the evidence comes from."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from localfact.checks.base import Findings, Resources, unchecked_claim
from localfact.checks.prose.attribution import check_markers, false_denials
from localfact.checks.prose.case import Case, Source, Statement
from localfact.checks.prose.claims.llm import refine
from localfact.checks.prose.claims.statements import Extraction, extract, read_statements
from localfact.checks.prose.decide import Decider, Decision, abstained
from localfact.checks.prose.evidence import quotes
from localfact.checks.prose.evidence.search import Search, search, write_queries
from localfact.checks.prose.evidence.selection import choose, choose_roughly
from localfact.checks.prose.judges import JUDGES
from localfact.checks.prose.judges.base import UNREAD_SCRIPT, Abstention
from localfact.index import Index
from localfact.models.llm import Failure, LlmClient
from localfact.models.model_set import ModelSet
from localfact.types import Category, Cause, Claim, Evidence, Method, Note, Record, Role, Span, Verdict

_DECIDED = (Verdict.SUPPORTED, Verdict.REFUTED)


class _LookUp(NamedTuple):
    """A statement in one index."""

    search: Search
    case: Case  # as it was judged in the end
    decision: Decision
    failure: Failure | None = None  # why the LLM's queries are missing


class _ProseCheck:
    category: Category

    def __init__(self, resources: Resources) -> None:
        self._resources = resources

    def detect(self, record: Record) -> list[Span]:
        return [one.span for one in extract(record.response, record.prompt).statements if one.span]

    def check(self, records: Sequence[Record]) -> list[Findings]:
        extractions = self._extract(records)
        judged = iter(self._judge(records, [one.statements for one in extractions]))
        return [
            write_up(record, extraction, list(islice(judged, len(extraction.statements))), self.category)
            for record, extraction in zip(records, extractions, strict=True)
        ]

    def _extract(self, records: Sequence[Record]) -> list[Extraction]:
        return [read_statements(record) for record in records]

    def _judge(self, records: Sequence[Record], statements: Sequence[Sequence[Statement]]) -> list[Claim]:
        """The claims of all the records, in order."""
        raise NotImplementedError


class GroundedCheck(_ProseCheck):
    category = Category.GROUNDED

    def _judge(self, records: Sequence[Record], statements: Sequence[Sequence[Statement]]) -> list[Claim]:
        llm = self._resources.llm_for(Role.JUDGING) if self._resources.profile.judge in ("auto", "llm") else None
        cases = context_cases(records, statements, self._resources.models, llm.most_bytes // 2 if llm else 0)
        decided = iter(_decide(self._resources, cases))
        by_record = [list(islice(decided, len(own))) for own in statements]
        checked = check_markers(by_record, [record.context for record in records], self._decide_on)
        return [decision.on(case.statement, self.category) for case, decision in checked]

    def _decide_on(self, candidates: Sequence[tuple[Statement, Source]]) -> list[Decision]:
        return [decision for _, decision in _decide(self._resources, choose(candidates, self._resources.models))]


class KbqaCheck(_ProseCheck):
    category = Category.KBQA

    def _extract(self, records: Sequence[Record]) -> list[Extraction]:
        """Each fact of a sentence may stand on another page, so the LLM parts them."""
        by_rule, llm = super()._extract(records), self._resources.llm_for(Role.EXTRACTING)
        can_look_up = any(index.has_passages for index in self._resources.indexes)
        return refine(llm, records, by_rule) if llm and can_look_up else by_rule

    def _judge(self, records: Sequence[Record], statements: Sequence[Sequence[Statement]]) -> list[Claim]:
        flat = [statement for own in statements for statement in own]
        indexes = [index for index in self._resources.indexes if index.has_passages]
        if not indexes:
            reason = "There is no index of passages to look this up in; name one with --index, or give a `context`."
            return [unchecked_claim(one.text, one.span, self.category, reason) for one in flat]
        found = [self._look_up(index, flat) for index in indexes]
        if llm := self._resources.llm_for(Role.EXTRACTING):
            unsettled = [n for n, own in enumerate(zip(*found, strict=True)) if all(map(_settles_nothing, own))]
            for index, own in zip(indexes, found, strict=True):
                for number, again in zip(unsettled, self._retry(llm, index, [own[n] for n in unsettled]), strict=True):
                    own[number] = again
        return [self._settle(own) for own in zip(*found, strict=True)]

    def _look_up(
        self, index: Index, statements: Sequence[Statement], queries: Sequence[Sequence[str]] = ()
    ) -> list[_LookUp]:
        searches = search(self._resources, index, statements, queries) if statements else []
        decided = _decide(self._resources, [one.case for one in searches])
        return [_LookUp(one, *own) for one, own in zip(searches, decided, strict=True)]

    def _retry(self, llm: LlmClient, index: Index, first: Sequence[_LookUp]) -> list[_LookUp]:
        """With the LLM's queries too."""
        statements = [one.search.case.statement for one in first]
        written = write_queries(llm, index, statements)
        again = self._look_up(index, statements, [() if isinstance(one, Failure) else one for one in written])
        return [
            one._replace(failure=queries) if isinstance(queries, Failure) else one
            for one, queries in zip(again, written, strict=True)
        ]

    def _settle(self, found: Sequence[_LookUp]) -> Claim:
        """The first index that has an answer decides; those that disagree are shown after it."""
        searches, decided = [one.search for one in found], [(one.case, one.decision) for one in found]
        answering = [(one.case, one.decision) for one in found if not _settles_nothing(one)]
        case, deciding = next(iter([*answering, *(one for one in decided if one[1].evidence), *decided]))
        dissent = [one for _, one in decided if one.verdict in _DECIDED and one.verdict is not deciding.verdict]
        details: dict[str, object] = {"queries": list(dict.fromkeys(q for one in searches for q in one.queries))}
        if failure := next((one.failure for one in found if one.failure), None):
            details["queries_failed"] = failure.message
        reason = deciding.reason + "".join(
            f" The index {one.evidence[0].index} would make it {one.verdict}." for one in dissent
        )
        claim = replace(deciding, reason=reason, details=details | deciding.details).on(case.statement, self.category)
        return claim.model_copy(update={"evidence": sum((one.evidence for one in dissent), claim.evidence)})


def _settles_nothing(found: _LookUp) -> bool:
    return found.decision.verdict is Verdict.UNVERIFIED and found.decision.cause is not Cause.CONFLICTING


def context_cases(
    records: Sequence[Record], statements: Sequence[Sequence[Statement]], models: ModelSet, room: int = 0
) -> list[Case]:
    """No evidence is selected from a context that fits the judge's `room`, in bytes."""
    candidates, fitting = [], []
    for record, own in zip(records, statements, strict=True):
        source = Source(quotes.from_context(record.context), is_closed=True, answer=(record.prompt, own))
        candidates += [(one, source) for one in own]
        fitting += [room and len(str(record.context).encode(errors="replace")) <= room] * len(own)
    chosen = iter(choose([one for one, fits in zip(candidates, fitting, strict=True) if not fits], models))
    return [choose_roughly(*one) if fits else next(chosen) for one, fits in zip(candidates, fitting, strict=True)]


def judge_against(
    resources: Resources, items: Sequence[tuple[str, Span | None, Evidence]], category: Category
) -> list[Claim]:
    """Judge each statement, given with its span, against one text that may well not cover it."""
    sources = [(Statement(text, span), Source(quotes.from_evidence(evidence))) for text, span, evidence in items]
    return [
        decision.on(case.statement, category)
        for case, decision in _decide(resources, choose(sources, resources.models))
    ]


def write_up(record: Record, extraction: Extraction, claims: Sequence[Claim], category: Category) -> Findings:
    """Account for what the extraction passed over."""
    reason = "A block of code is not prose; check it under the category `code`."
    code = [unchecked_claim(span.of(record.response), span, category, reason) for span in extraction.code]
    denied = false_denials(record, extraction.denials) if category is Category.GROUNDED else {}
    skipped = [
        Note(code="not_a_claim", message=one.of(record.response)) for one in extraction.skipped if one not in denied
    ]
    return Findings([*claims, *denied.values(), *code], [*extraction.notes, *skipped])


def _decide(resources: Resources, cases: Sequence[Case]) -> list[tuple[Case, Decision]]:
    """A sentence that fails beside a sentence that failed is judged again alone, or one error would count as two."""
    decider = Decider(JUDGES[resources.profile.judge or "nli"](resources), resources.profile.thresholds)
    decided = list(zip(cases, decider.decide(cases), strict=True))
    failed = {id(case.statement) for case, decision in decided if decision.verdict is not Verdict.SUPPORTED}
    alone = {
        number: replace(case, statement=case.statement.alone)
        for number, case in enumerate(cases)
        if {id(case.statement), id(case.statement.antecedent)} <= failed
    }
    for (number, case), decision in zip(alone.items(), decider.decide(list(alone.values())), strict=True):
        decided[number] = case, decision
    unread = abstained(Abstention(Method.NONE, UNREAD_SCRIPT))
    can_translate = resources.llm_for(Role.EXTRACTING)
    return [
        (case, decision if case.quotes or can_translate or resources.models.reads(case.statement.wording) else unread)
        for case, decision in decided
    ]
