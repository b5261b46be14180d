"""`localfact doctor`."""

from pathlib import Path

import typer
from rich.text import Text

from localfact.cli import options
from localfact.cli.terminal import out, plain
from localfact.config import load_profile

SOMETHING_FAILED = 1

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "bold red"}


def doctor(
    index: options.IndexOption = None,
    profile: options.ProfileOption = None,
    config: options.ConfigOption = None,
    llm: options.LlmOption = None,
    llm_model: options.LlmModelOption = None,
) -> None:
    """Test the models, the device, the indexes, the sandbox and the LLM server, and name a fix for each failure."""
    from localfact.airgap.doctor import Health, examine

    settings = load_profile(profile, config).with_llm(llm, llm_model)
    failed = False
    for subject, finding in examine(settings, index or [*map(Path, settings.indexes)]):
        health = (f"{finding.health:<8}", _COLOURS[finding.health])
        out.print(Text.assemble(health, f"{subject:<10}", plain(finding.detail)))
        failed |= finding.health is Health.FAILED
    if failed:
        raise typer.Exit(SOMETHING_FAILED)
