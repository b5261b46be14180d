"""`localfact bundle`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from localfact import installation
from localfact.airgap.installer import install as installer
from localfact.airgap.installer.manifest import BundleError, Manifest, verified
from localfact.cli.options import ConfigOption, ProfileOption
from localfact.cli.terminal import err, out, plain, warn
from localfact.config import load_profile
from localfact.errors import LocalfactError

app = typer.Typer(help="Carry localfact, its models and indexes to a machine with no network.", no_args_is_help=True)

BundleArgument = Annotated[Path, Argument(metavar="BUNDLE", help="A folder made by `bundle create`.")]


@app.command()
def create(
    folder: Annotated[Path, Argument(metavar="OUT", help="A new folder.")],
    profile: ProfileOption = None,
    config: ConfigOption = None,
    index: Annotated[list[Path] | None, Option(metavar="DIR", help="An index to take along; may be repeated.")] = None,
    indexes_only: Annotated[
        bool, Option("--indexes-only", help="Take only the indexes and their embedders, to update an installation.")
    ] = False,
    with_vllm: Annotated[bool, Option("--with-vllm", help="Add vLLM and its CUDA libraries.")] = False,
    public: Annotated[
        bool, Option("--public", help="Let everyone read it and its installation, even if its indexes are private.")
    ] = False,
    python_version: Annotated[str | None, Option(metavar="3.X", help="The target's Python, if not this one.")] = None,
    platform: Annotated[
        str | None, Option(metavar="NAME", help="The target's platform: x86_64, aarch64 or like manylinux_2_35_x86_64.")
    ] = None,
) -> None:
    """Gather the wheels, models, profile and indexes, with an install script and a manifest. It uses the internet."""
    from localfact.airgap.create import create
    from localfact.airgap.platforms import Platform

    settings = load_profile(profile, config)
    folders = index or [*map(Path, settings.indexes)]
    if indexes_only and (with_vllm or python_version or platform):
        raise LocalfactError(
            "--indexes-only takes no software; leave out --with-vllm, --python-version and --platform."
        )
    if indexes_only and not folders:
        raise LocalfactError("--indexes-only needs an index; name one with --index.")
    if with_vllm and not settings.llm.serve:
        warn(f"The profile '{settings.name}' names no LLM to serve, so vLLM goes without one.")
    whole, target = (None, None) if indexes_only else (settings, Platform.named(python_version, platform))
    with _explained():
        manifest = create(folder, whole, folders, target, with_vllm=with_vllm, public=public, tell=_tell, warn=warn)
    _show(f"Created {folder}", manifest)
    _tell(f"Carry the folder over, and there run `python3 {folder.resolve().name}/install.py TARGET`.")


@app.command()
def verify(bundle: BundleArgument) -> None:
    """Hold a bundle against its manifest, and name each changed, missing or extra file."""
    with _explained():
        _show(f"{bundle} is intact", verified(bundle))


@app.command()
def install(
    bundle: BundleArgument,
    target: Annotated[
        Path | None, Argument(metavar="[TARGET]", help="A new folder or an installation; the default is this one.")
    ] = None,
) -> None:
    """Verify a bundle, check this machine and install it, as the bundle's own install.py does."""
    if not (target := target or installation.folder()):
        raise LocalfactError("This localfact was not installed from a bundle; name the folder to install into.")
    with _explained():
        installer.install(bundle, target, _tell)


@contextmanager
def _explained() -> Iterator[None]:
    """The installer stands alone, so it has an exception of its own."""
    try:
        with installer.explaining_os_errors():
            yield
    except BundleError as error:
        raise LocalfactError(str(error)) from None


def _tell(message: str) -> None:
    err.print(plain(message))


def _show(heading: str, manifest: Manifest) -> None:
    size, machine = sum(file.size for file in manifest.files.values()), manifest.machine
    rows = {
        "For": machine and f"Python {machine.python}, Linux on {machine.architecture}, glibc {machine.glibc} or later",
        "Software": machine and f"localfact {manifest.localfact} in {len(manifest.packages)} wheels",
        "Profile": manifest.profile,
        "Models": ", ".join(f"{model.name} ({model.licence})" for model in manifest.models),
        "Indexes": ", ".join(index.name for index in manifest.indexes),
        "Private": ", ".join(manifest.private),
        "SHA-256": manifest.sha256,
    }
    out.print(plain(f"{heading}: {len(manifest.files)} files, {size / 1e6:,.0f} MB."))
    for label, value in rows.items():
        if value:
            out.print(f"{label:<9} {plain(str(value))}")
