"""The options that make a `FactChecker`, declared once for `check`, `eval` and `serve`."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

from localfact.cli import options

if TYPE_CHECKING:
    from localfact.engine import FactChecker


@dataclass(frozen=True)
class CheckerOptions:
    index: options.IndexOption = None
    profile: options.ProfileOption = None
    config: options.ConfigOption = None
    llm: options.LlmOption = None
    llm_model: options.LlmModelOption = None
    judge: options.JudgeOption = None
    samples: options.SamplesOption = None
    no_cache: options.NoCacheOption = False

    def checker(
        self, index: list[Path] | Path | None, *, replay: bool = False, calibrated: bool = True
    ) -> "FactChecker":
        from localfact.engine import FactChecker

        return FactChecker(
            index,
            profile=self.profile,
            config=self.config,
            llm=self.llm,
            llm_model=self.llm_model,
            judge=self.judge,
            samples=self.samples,
            cache=not self.no_cache,
            replay=replay,
            calibrated=calibrated,
        )


def with_checker_options(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer the fields of `CheckerOptions` in the place of the command's keyword `chosen`."""
    shared = inspect.signature(CheckerOptions).parameters
    parameters = [
        parameter.replace(kind=parameter.KEYWORD_ONLY)
        for own in inspect.signature(command).parameters.values()
        for parameter in (shared.values() if own.name == "chosen" else [own])
    ]

    @wraps(command)
    def run(**given: Any) -> None:
        command(chosen=CheckerOptions(**{name: given.pop(name) for name in shared}), **given)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
