"""`localfact llm`."""

from typing import Annotated

import typer

from localfact.cli.options import ConfigOption, ProfileOption
from localfact.config import load_profile

app = typer.Typer(help="Run the local LLM.", no_args_is_help=True)


@app.command()
def serve(
    profile: ProfileOption = None,
    config: ConfigOption = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the command instead of running it.")] = False,
) -> None:
    """Start vLLM with a profile's LLM, on loopback, with usage reports off, and batch-invariant where it can be."""
    from localfact.models.llm import launch

    settings = load_profile(profile, config)
    if dry_run:
        print(launch.plan(settings))
    else:
        launch.start(settings)
