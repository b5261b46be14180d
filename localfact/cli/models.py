"""`localfact models`."""

from pathlib import Path

import typer

from localfact.cli.options import ConfigOption, IndexOption, ProfileOption
from localfact.cli.terminal import err, out
from localfact.config import load_profile
from localfact.models import store

app = typer.Typer(help="Download and list a profile's models.", no_args_is_help=True)


@app.command()
def pull(profile: ProfileOption = None, config: ConfigOption = None, index: IndexOption = None) -> None:
    """Download a profile's models and its indexes' embedders, and on a CPU convert them. It uses the internet."""
    from localfact.index.manifest import MANIFEST, Manifest
    from localfact.models.model_set import SMALL_MODELS

    settings = load_profile(profile, config)
    # A profile's own indexes may be still to build, with the very models that are pulled here.
    folders = index or [folder for folder in map(Path, settings.indexes) if (folder / MANIFEST).is_file()]
    embedders = [("embedder", vectors.embedder) for folder in folders if (vectors := Manifest.read(folder).vectors)]
    for role, spec in dict.fromkeys([*settings.models(), *embedders]):
        store.pull(spec)
        if role in SMALL_MODELS:
            SMALL_MODELS[role](spec).prepare()
        err.print(f"{role}: {spec} is on this machine")


@app.command("list")
def list_models(profile: ProfileOption = None, config: ConfigOption = None) -> None:
    """Show a profile's models, and whether each is on this machine."""
    for role, spec in load_profile(profile, config).models():
        out.print(f"{role:<9} {'present' if store.find(spec) else 'missing'}  {spec} {spec.revision or ''}".rstrip())
