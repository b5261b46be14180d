"""`localfact llm`."""

from typing import Annotated

import typer

from localfact.cli.options import ConfigOption, ProfileOption
from localfact.config import load_profile
from localfact.errors import LocalfactError

app = typer.Typer(help="Run the local LLM.", no_args_is_help=True)


@app.command()
def serve(
    profile: ProfileOption = None,
    config: ConfigOption = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the command instead of running it.")] = False,
) -> None:
    """Start vLLM with a profile's LLM, on loopback, with usage reports off, and batch-invariant where it can be."""
    from localfact.airgap.installer.machine import vllm_problems
    from localfact.models.llm import launch

    settings, vllm = load_profile(profile, config), launch.find_vllm()
    command = launch.plan(settings, vllm)
    if dry_run:
        print(command)
    elif vllm is None:
        raise LocalfactError(f"{launch.NOT_INSTALLED}.")
    elif vllm.cuda and (problems := list(vllm_problems(vllm.cuda))):
        raise LocalfactError(f"This machine cannot start vLLM: {'; '.join(problems)}.")
    else:
        launch.start(settings, vllm)
