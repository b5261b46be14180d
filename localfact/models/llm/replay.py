"""Noting a run's LLM calls batch by batch, and repeating a run from those notes."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

from localfact.config import Profile
from localfact.errors import SetupError
from localfact.models.cache import CallCache
from localfact.models.llm.address import server_root
from localfact.models.llm.journal import Batch, Journal, Run, line_digests
from localfact.types import Result, Scores

_Line = TypeVar("_Line", Result, Scores)
_log = logging.getLogger(__name__)


@dataclass
class Ledger:
    """The calls of the batch that is being checked. In it a request has one outcome, however often it is made."""

    outcomes: dict[str, str] = field(default_factory=dict)
    recorded: Callable[[str], str | None] = lambda call: None
    missed: str | None = None  # the prompt of a call that a replay lacks


class Miss(SetupError):
    pass


open_ledger: ContextVar[Ledger] = ContextVar("open_ledger")


class Recorder:
    """With no `run`, there is no LLM and nothing to note."""

    def __init__(self, cache: CallCache, run: Run | None, *, replay: bool) -> None:
        self._journal, self._run, self._replay = Journal(cache), run, replay

    def batch(
        self, records: Sequence[tuple[str, Mapping[str, Any]]], signature: str, work: Callable[[], Iterable[_Line]]
    ) -> list[_Line]:
        """The lines that `work` makes of these records, each given as its id and its fields."""
        if self._run is None:
            return list(work())
        ledger = Ledger()
        if self._replay:
            own = self._journal.calls_for([fields for _, fields in records], signature)
            ledger.recorded = lambda call: own.get(call) or self._journal.latest_outcome(call)
        token = open_ledger.set(ledger)
        try:
            lines = list(work())
        except Miss:
            lines = []
        finally:
            open_ledger.reset(token)
        # Asked of the ledger, since a check may have turned the exception into a claim.
        if ledger.missed:
            raise self._miss(ledger.missed, records, signature)
        digests = [line_digests(line.model_dump_json()) for line in lines]
        self._journal.note([self._run], [Batch(self._run.signature, signature, digests, ledger.outcomes)])
        return lines

    def _miss(self, prompt: str, records: Sequence[tuple[str, Mapping[str, Any]]], signature: str) -> Miss:
        ids = [id for id, fields in records if not self._journal.calls_for([fields], signature)]
        ids = ids or [id for id, _ in records]
        where = f"record {ids[0]}" if len(ids) == 1 else f"one of the records from {ids[0]} to {ids[-1]}"
        return Miss(
            f"The cache lacks the LLM's reply to a `{prompt}` call for {where}, so the replay stops; give the original "
            "input and options, `localfact cache import` that run's calls, or leave out --replay."
        )


def run_to_replay(cache: CallCache, profile: Profile, settings: Mapping[str, Any]) -> Run:
    """The latest of the model that was named; by preference one with these settings, at this address or imported."""
    runs = Journal(cache).runs()
    if not runs:
        raise SetupError(
            f"The cache {cache.path} holds no LLM run to replay; `localfact cache import` one, or leave out --replay."
        )
    models = list(dict.fromkeys(run.setup["llm"]["model"] for run in runs))
    if profile.llm.model not in (None, *models):
        raise SetupError(
            f"The cache holds no run of {profile.llm.model} to replay; give --llm-model one of {', '.join(models)}."
        )
    address = profile.llm.url and str(server_root(profile.llm.url, allow_remote=True))

    def distance(run: Run) -> tuple[bool, ...]:
        return (
            profile.llm.model not in (None, run.setup["llm"]["model"]),
            run.setup.get("settings") != settings,
            profile.year not in (None, run.setup["year"]),
            bool(address) and run.address not in (None, address),
        )

    run = min(runs, key=distance)
    if len(models) > 1 and not profile.llm.model:
        _log.warning("Replaying %r; to choose among %r, use --llm-model.", run.setup["llm"]["model"], models)
    return run
