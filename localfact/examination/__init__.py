"""An LLM earns each of its roles by a short, fixed examination. Without a role, that work is done as with no LLM."""

import json
import logging
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from localfact.checks.base import Resources
from localfact.config import CodeSettings, MathSettings, Thresholds
from localfact.errors import LocalfactError, SetupError
from localfact.examination.marking import MARKERS, Marker
from localfact.models.cache import CallCache, key_of
from localfact.models.llm import Failure
from localfact.models.llm.ledger import Ledger
from localfact.models.llm.messages import prompts_digest, read_outcome
from localfact.sandbox import Sandbox
from localfact.signature import code_digest
from localfact.types import Role

MOST_MISSES = 1

_QUESTIONS = Path(__file__).with_name("questions.toml")
_AT_ONCE = 4  # questions, so that a weak model is not asked them all
_FIXED = {"math": MathSettings(programs=3), "code": CodeSettings(solutions=3), "thresholds": Thresholds()}
_IN_THE_SANDBOX = (Role.MATH, Role.CODE)
_log = logging.getLogger(__name__)


class Mark(NamedTuple):
    right: int
    asked: int

    @property
    def is_pass(self) -> bool:
        return self.asked - self.right <= MOST_MISSES


def examine(resources: Resources, cache: CallCache) -> dict[Role, Mark]:
    """Each role that the profile leaves open. A fault of the server is a SetupError, and no miss."""
    llm, profile, text = resources.llm, resources.profile, _QUESTIONS.read_text(encoding="utf-8")
    assert llm
    examinee = replace(resources, profile=profile.model_copy(update=_FIXED), roles=frozenset(Role))
    deciding = [llm.served.model_dump(), profile.llm.seed, prompts_digest(), code_digest(), text]
    marks = {}
    for role, marker in MARKERS.items():
        if role in profile.llm.roles:
            continue
        if kept := cache.get(key := key_of(llm.root, [role, *deciding])):
            marks[role] = Mark(*json.loads(kept))
        elif role not in _IN_THE_SANDBOX or _has_sandbox(resources):
            marks[role] = _mark(examinee, marker, tomllib.loads(text)[role])
            cache.put({key: json.dumps(marks[role]).encode()})
    return marks


def roles_of(resources: Resources, cache: CallCache, recorded: Mapping[str, bool] | None = None) -> dict[Role, bool]:
    """Whether the LLM has each role: as the profile says, else as in a recorded run, else as it earns."""
    assert resources.llm
    found = {role: mark.is_pass for role, mark in examine(resources, cache).items()} if recorded is None else recorded
    chosen = resources.profile.llm.roles
    roles = {role: chosen.get(role, found.get(role, True)) for role in Role}
    if failed := [role for role in Role if not roles[role] and role not in chosen]:
        _log.warning(
            "The LLM %s failed its examination in %s, so that is done without it; serve a stronger model.",
            resources.llm.model,
            ", ".join(failed),
        )
    return roles


def _mark(resources: Resources, marker: Marker, questions: list[dict[str, Any]]) -> Mark:
    mark = Mark(0, 0)
    while mark.is_pass and (some := questions[mark.asked : mark.asked + _AT_ONCE]):
        with Ledger() as ledger:
            answers = marker(resources, some)
        for outcome in map(read_outcome, ledger.outcomes.values()):
            if isinstance(outcome, Failure) and outcome.by_server:
                raise SetupError(
                    f"{outcome.message.rstrip('.')}, in the model's examination; mend that, and try again."
                )
        mark = Mark(mark.right + sum(answers), mark.asked + len(some))
    return mark


def _has_sandbox(resources: Resources) -> bool:
    """With none, no program runs, so the LLM has no vote to earn."""
    try:
        return bool(Sandbox(resources.profile.sandbox).backend)
    except LocalfactError:
        return False
