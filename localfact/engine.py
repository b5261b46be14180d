"""FactChecker: route records to checks, batch them, keep their order, and keep one failure from spreading."""

import copy
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from localfact.checks.answers import NO_ANSWER, Answers
from localfact.checks.base import Findings, Resources, failed_claim, failed_step, unchecked_claim
from localfact.checks.parts import joined, parts_of
from localfact.checks.prose.judges import JUDGES
from localfact.checks.routing import CHECKS, category_by_fields, merge, route
from localfact.config import Profile, load_profile
from localfact.errors import LocalfactError, SetupError
from localfact.examination import roles_of
from localfact.flow import Flow
from localfact.index import Index
from localfact.metrics import ScoreRun
from localfact.models.cache import CallCache, calls_file
from localfact.models.calibration import Calibration, differences
from localfact.models.llm import LlmClient
from localfact.models.llm.journal import Run, run_to_replay
from localfact.models.llm.served import LlmIdentity
from localfact.models.model_set import ModelSet
from localfact.records import Row, parse_row
from localfact.signature import describe_checking, describe_settings, sign
from localfact.types import Category, Claim, Note, Record, RecordError, Result, Role, Span, Verdict, overall_verdict

_Path = str | PathLike[str]

_log = logging.getLogger(__name__)


class FactChecker:
    """Checks responses. One checker can serve many threads, and works inside a running event loop.

    Args:
        index: The folder of an index, or several; the first decides where they disagree. The default is the profile's.
        profile: The name of a profile.
        config: A models.yaml of your own. The default is the one that LOCALFACT_CONFIG names.
        llm: The address of an OpenAI-compatible server on this machine.
        llm_model: Which model to use, when the server has several.
        judge: "nli", "llm", "cascade" or "auto". The default is "auto" with an LLM, else "nli".
        samples: How many samples to draw from the LLM for a record that has none.
        cache: Whether model calls are kept on disk, for later runs to reuse.
        replay: Answer the LLM's calls from the cache, with no server. A call that is not there is a LocalfactError.
        calibrated: Whether the profile's `calibration`, if it names one, is applied.

    Raises:
        LocalfactError: An index, the profile, its calibration or the LLM server cannot be used.
    """

    def __init__(
        self,
        index: _Path | Sequence[_Path] | None = None,
        *,
        profile: str | None = None,
        config: _Path | None = None,
        llm: str | None = None,
        llm_model: str | None = None,
        judge: str | None = None,
        samples: int | None = None,
        cache: bool = True,
        replay: bool = False,
        calibrated: bool = True,
    ) -> None:
        if replay and not cache:
            raise LocalfactError("--replay reads the LLM's calls from the cache; leave out --no-cache.")
        settings = _with_llm(load_profile(profile, config), llm, llm_model, judge, replay=replay)
        settings = _with_samples(settings, samples, replay=replay)
        folders = [index] if isinstance(index, str | PathLike) else settings.indexes if index is None else index
        indexes = [Index.open(Path(folder)) for folder in folders]
        calls = CallCache(calls_file() if cache else None, is_needed=replay)
        earlier = run_to_replay(calls, settings, describe_settings(settings)) if replay else None
        client: LlmClient | None
        if earlier:
            client, year = LlmClient(settings.llm, calls, LlmIdentity.in_setup(earlier.setup)), earlier.setup["year"]
        else:
            client, year = LlmClient(settings.llm, calls) if settings.llm.url else None, date.today().year
        self._resources = Resources(settings, ModelSet(settings, calls), settings.year or year, client, indexes)
        if client:
            roles = roles_of(self._resources, calls, earlier.setup["llm"].get("roles", {}) if earlier else None)
            self._resources = replace(self._resources, roles=frozenset(role for role in roles if roles[role]))
        self._checks = {category: make(self._resources) for category, make in CHECKS.items()}
        self._setup, self._calibration = describe_checking(self._resources), None
        if calibrated and settings.calibration:
            self._calibration = Calibration.load(Path(settings.calibration), self._setup)
            self._setup["calibration"] = self._calibration.model_dump(mode="json", exclude={"fitted_for"})
        self._signature = sign(self._setup)
        run = Run(self._signature, self._setup, earlier.address if earlier else str(client.url)) if client else None
        self._flow = Flow(calls, run, settings.llm.concurrency, replay)
        if earlier and (changes := list(differences(earlier.setup, self._setup))):
            _log.warning("The replay's signature is not the recorded run's: %s.", "; ".join(changes[:3]))

    @property
    def signature(self) -> str:
        """A digest of everything that decides results."""
        return self._signature

    def describe(self) -> dict[str, Any]:
        """What the signature is a digest of."""
        return copy.deepcopy(self._setup)

    def check(self, response: str, **fields: Any) -> Result:
        """Check one response. `fields` are a record's others, such as `prompt`, `context` and `category`."""
        return next(self.check_many([{**fields, "response": response}]))

    def check_many(self, records: Iterable[Mapping[str, Any] | Row]) -> Iterator[Result]:
        """One result a record, in order, as they are ready. A bad record gives a result with an `error`."""
        rows = _rows(records, "check_many takes a list of records; use check for a single response.")
        return self._flow.lines(rows, self._signature, self._check_batch)

    def score_many(
        self,
        records: Iterable[Mapping[str, Any] | Row],
        metrics: str | Iterable[str] | None = None,
        *,
        idf: bool = False,
        rescale: bool = False,
    ) -> ScoreRun:
        """An iterator of one `Scores` a record, in order.

        Args:
            metrics: Their names; the default is all. One that cannot be computed is None, with its reason in `notes`.
            idf: Weigh BERTScore's tokens by their rarity among all these records' targets.
            rescale: Rescale BERTScore so that unrelated text gives 0.
        """
        rows = _rows(records, "score_many takes a list of records; put a single record in a list.")
        return ScoreRun(self._resources, self._flow, self.describe(), rows, metrics, idf=idf, rescale=rescale)

    def _check_batch(self, rows: Sequence[Row]) -> Iterator[Result]:
        parts = list(map(parts_of, rows))
        results = self._check_parts([part for own in parts for part in own])
        return (joined(row, list(islice(results, len(own)))) for row, own in zip(rows, parts, strict=True))

    def _check_parts(self, rows: Sequence[Row]) -> Iterator[Result]:
        shown = [Answers.of(row) for row in rows]
        problems = [answers.row.problem for answers in shown]
        work: dict[Category, dict[int, Record]] = defaultdict(dict)
        for number, answers in enumerate(shown):
            try:
                for category, part in self._route(answers).items():
                    work[category][number] = part
            except Exception as error:
                problems[number] = _explain(error)
        findings: list[dict[Category, Findings]] = [{} for _ in rows]
        for category, parts in sorted(work.items()):
            for number, found in zip(parts, self._run(category, list(parts.values())), strict=True):
                findings[number][category] = found
        results = map(self._result, shown, findings, problems)
        return map(self._calibration.apply, results) if self._calibration else results

    def _route(self, answers: Answers) -> dict[Category, Record]:
        record = answers.row.record
        if record is None or (answers.is_unanswered and not record.response and record.claims is None):
            return {}
        # A record whose samples are still to be drawn goes where one with samples would.
        will_draw = self._resources.profile.sampling.count and record.samples is None and record.prompt.strip()
        return route(record.model_copy(update={"samples": ("",)}) if will_draw else record, self._checks)

    def _run(self, category: Category, records: Sequence[Record]) -> list[Findings]:
        try:
            return self._checks[category].check(records)
        except SetupError:
            raise
        except Exception as error:
            if len(records) > 1:
                return [found for record in records for found in self._run(category, [record])]
            response, supplied = records[0].response, records[0].claims
            parts = [(text, None) for text in supplied] if supplied else [(response, Span(0, len(response)))]
            return [Findings([failed_claim(text, span, category, _explain(error)) for text, span in parts])]

    def _result(self, answers: Answers, findings: Mapping[Category, Findings], problem: str | None) -> Result:
        row = answers.row
        claims = [claim for found in findings.values() for claim in found.claims]
        if row.record and len(findings) > 1:
            claims = merge(row.record, claims)
        claims = [*map(answers.placed, claims), *_unanswered(answers, findings)]
        categories = {*findings, *(claim.category for claim in claims if not findings)}
        notes = (*row.notes, *(note for found in findings.values() for note in found.notes))
        # Asked of all that was found: a claim that the merge dropped may be undecided only for the failure.
        problem = problem or _failure(notes, [claim for found in findings.values() for claim in found.claims])
        verdict = overall_verdict(claims)
        verdict = Verdict.ERROR if problem and verdict is not Verdict.REFUTED else verdict
        scores = [claim.score for claim in claims if claim.score is not None]
        return Result(
            id=row.id,
            category=Category.MIXED if len(categories) > 1 else next(iter(categories), None),
            verdict=verdict,
            score=None if verdict is Verdict.ERROR else min(scores, default=None),
            error=RecordError(message=problem, line=row.line) if problem else None,
            claims=tuple(claims),
            notes=notes,
            signature=self._signature,
            input=row.fields,
        )


def _failure(notes: Sequence[Note], claims: Sequence[Claim]) -> str | None:
    return next((claim.reason for claim in claims if claim.verdict is Verdict.ERROR), failed_step(notes, claims))


def _unanswered(answers: Answers, findings: Mapping[Category, Findings]) -> list[Claim]:
    """Thinking that leads to no answer must not pass as a response with nothing wrong in it."""
    record = answers.row.record
    if record is None or record.claims is not None or not answers.is_unanswered:
        return []
    span, category = answers.response.thinking[-1], next(iter(findings), category_by_fields(record) or Category.KBQA)
    return [unchecked_claim(span.of(answers.response.whole), span, category, NO_ANSWER)]


def _rows(records: Iterable[Mapping[str, Any] | Row], misuse: str) -> Iterator[Row]:
    if isinstance(records, str | Mapping):
        raise LocalfactError(misuse)
    return (one if isinstance(one, Row) else parse_row(one, number) for number, one in enumerate(records, 1))


def _with_samples(profile: Profile, count: int | None, *, replay: bool) -> Profile:
    count = profile.sampling.count if count is None else count
    if not isinstance(count, int) or count < 0:
        raise LocalfactError("`samples` is how many to draw; give a whole number, and put texts in the records.")
    if count and not (profile.llm.url or replay):
        raise LocalfactError("Drawing samples needs an LLM; name one with --llm.")
    return profile.model_copy(update={"sampling": profile.sampling.model_copy(update={"count": count})})


def _with_llm(profile: Profile, url: str | None, model: str | None, judge: str | None, *, replay: bool) -> Profile:
    profile = profile.with_llm(url, model)
    judge = judge or profile.judge or ("auto" if profile.llm.url or replay else "nli")
    if judge not in JUDGES:
        raise LocalfactError(f"There is no judge '{judge}'; choose one of {', '.join(JUDGES)}.")
    if not (profile.llm.url or replay) and (JUDGES[judge].needs_llm or model):
        raise LocalfactError(f"{'--llm-model' if model else f'The judge {judge}'} needs an LLM; name one with --llm.")
    named = {} if judge == "auto" else {Role.JUDGING: JUDGES[judge].needs_llm}  # a judge that was asked for is obeyed
    llm = profile.llm.model_copy(update={"roles": profile.llm.roles | named})
    return profile.model_copy(update={"judge": judge, "llm": llm})


def _explain(error: Exception) -> str:
    return str(error) if isinstance(error, LocalfactError) else f"The check failed: {type(error).__name__}: {error}"
