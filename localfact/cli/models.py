"""`localfact models`."""

import typer

from localfact.cli.options import ConfigOption, ProfileOption
from localfact.cli.terminal import err, out
from localfact.config import ModelSpec, Profile, load_profile
from localfact.models import store

app = typer.Typer(help="Download and list a profile's models.", no_args_is_help=True)


@app.command()
def pull(profile: ProfileOption = None, config: ConfigOption = None) -> None:
    """Download a profile's models, and on a CPU convert them to ONNX. No other command uses the internet."""
    from localfact.models.embedder import Embedder
    from localfact.models.pairs import Nli, Reranker

    kinds = {"embedder": Embedder, "reranker": Reranker, "nli": Nli}
    for role, spec in _roles(load_profile(profile, config)):
        store.pull(spec)
        if role in kinds:
            kinds[role](spec).prepare()
        err.print(f"{role}: {spec} is on this machine")


@app.command("list")
def list_models(profile: ProfileOption = None, config: ConfigOption = None) -> None:
    """Show a profile's models, and whether each is on this machine."""
    for role, spec in _roles(load_profile(profile, config)):
        out.print(f"{role:<9} {'present' if store.find(spec) else 'missing'}  {spec} {spec.revision or ''}".rstrip())


def _roles(profile: Profile) -> list[tuple[str, ModelSpec]]:
    roles = [("embedder", profile.embedder), ("reranker", profile.reranker), *(("nli", spec) for spec in profile.nli)]
    roles += [("bertscore", spec) for spec in profile.bertscore]
    roles.append(("llm", profile.llm.serve.model if profile.llm.serve else None))
    return [(role, spec) for role, spec in roles if spec]
