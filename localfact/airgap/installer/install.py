"""Installing a bundle: verify it, check the machine, then change the target all at once."""

import argparse
import os
import subprocess
import sys
import venv
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from . import access, machine
from .changes import Changes, changing
from .manifest import CALIBRATION, CONFIG, BundleError, Manifest, copy, describe, holds, require_inside, verified
from .record import RECORD, Record

PROGRAM = "bin/localfact"
_VENV, _CONVERTED = "venv", "onnx"
_MARK = "localfact-installation"  # in the virtual environment: its parent is an installation
_CONVERTED_ROLES = {"embedder", "reranker", "nli"}
_ROOM_TO_CONVERT = 4  # times the weights: half precision doubles, and for a moment there are two copies
_ROOM_FOR_BYTECODE = 1.3

Tell = Callable[[str], None]


def main(bundle: str) -> None:
    parser = argparse.ArgumentParser(description="Verify this bundle, check the machine and install localfact.")
    parser.add_argument("target", type=Path, help="a new folder, or an installation to update")
    target = parser.parse_args().target
    try:
        install(Path(bundle), target, lambda message: print(message, file=sys.stderr))
    except BundleError as error:
        parser.exit(2, f"{error}\n")
    except KeyboardInterrupt:
        parser.exit(130, "Stopped; the target is as it was.\n")


@contextmanager
def explaining_os_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        raise BundleError(f"{error.strerror or error}{place}; check the path, its permissions and the space.") from None


def install(bundle: Path, target: Path, tell: Tell) -> None:
    with explaining_os_errors():
        bundle, target = bundle.resolve(), target.expanduser().resolve()
        if target.is_relative_to(bundle) or bundle.is_relative_to(target) or target.is_file():
            raise BundleError(f"Cannot install into {target}; name a folder that is apart from the bundle.")
        tell(f"Verifying {bundle}...")
        manifest = verified(bundle)
        tell(f"It is intact. Its SHA-256 is {manifest.sha256}.")
        _require_fit(bundle, manifest, target)
        with changing(target) as changes:
            _apply(bundle, manifest, changes, tell)
    tell(f"Installed. Try `{target / PROGRAM} doctor`.")


def _require_fit(bundle: Path, manifest: Manifest, target: Path) -> None:
    problems = list(machine.platform_problems(manifest.machine)) if manifest.machine else []
    if manifest.machine and any(package.name == "vllm" for package in manifest.packages):
        problems += machine.vllm_problems(manifest.machine.cuda)
    problems += machine.disk_problems(target, _bytes_needed(bundle, manifest))
    if problems:
        raise BundleError(f"This machine cannot take the bundle: {'; '.join(problems)}.")


def _bytes_needed(bundle: Path, manifest: Manifest) -> int:
    def size(folder: str) -> int:
        return sum(file.size for file in manifest.under(folder).values())

    software = sum(_unpacked_size(bundle / package.file) for package in manifest.packages)
    data = sum(map(size, _folders(manifest)))
    converted = sum(size(model.folder) for model in manifest.models if _CONVERTED_ROLES & set(model.roles))
    return int(software * _ROOM_FOR_BYTECODE) + data + converted * _ROOM_TO_CONVERT


def _unpacked_size(wheel: Path) -> int:
    try:
        with zipfile.ZipFile(wheel) as archive:
            members = archive.infolist()
    except zipfile.BadZipFile:
        raise BundleError(f"{wheel} is not a wheel; create the bundle again.") from None
    for member in members:
        require_inside(member.filename.removesuffix("/"))
    return sum(member.file_size for member in members)


def _folders(manifest: Manifest) -> list[str]:
    return [*(model.folder for model in manifest.models), *(index.folder for index in manifest.indexes)]


def _apply(bundle: Path, manifest: Manifest, changes: Changes, tell: Tell) -> None:
    target = changes.target
    before = Record.read(target)
    if before is None and manifest.machine is None:
        raise BundleError(
            f"This bundle holds indexes alone and {target} is no installation; install a whole one first."
        )
    before = before or Record()
    before.require_no_loss(target, manifest)

    tell("Copying the models and indexes...")
    staged = [name for name in [*_folders(manifest), CALIBRATION, CONFIG] if _stage(bundle, manifest, name, changes)]
    if manifest.machine:
        tell(f"Installing {len(manifest.packages)} packages...")
        _install_packages(bundle, manifest, changes)
    for index in manifest.indexes:
        if index.folder in staged:
            _localfact(target, "index", "info", str(changes.staging / index.folder))
    if CONFIG in staged and (target / CONFIG).exists() and not before.is_as_written(target, CONFIG):
        if before.written.get(CONFIG) == asdict(manifest.files[CONFIG]):
            staged.remove(CONFIG)  # the bundle has nothing new to set against the edits
        else:
            kept = changes.set_aside(f"models-edited-{describe(target / CONFIG).sha256[:8]}.yaml")
            copy(target / CONFIG, kept)
            tell(f"The bundle's {CONFIG} replaces one that was edited here, which is kept as {kept}.")
    private = access.private_folders(bundle, manifest, target)
    for name in private:
        access.close((changes.staging if name in staged else target) / name, target / name)
    for name in staged:
        changes.put(name)
    changes.set_aside(RECORD).write_text(before.after(manifest).as_json(), encoding="utf-8")
    changes.set_aside(f"manifests/{manifest.sha256[:16]}.json").write_text(manifest.as_json(), encoding="utf-8")
    if not (target / _CONVERTED).exists():
        changes.set_aside(_CONVERTED).mkdir()
    if any(model.folder in private for model in manifest.models):
        access.close(target / _CONVERTED, target / _CONVERTED)
        private.append(_CONVERTED)
    if private:
        tell(f"These are private, so other users cannot read them: {', '.join(private)}.")
    tell("Preparing the models, which takes a few minutes the first time...")
    _localfact(target, "models", "pull")


def _stage(bundle: Path, manifest: Manifest, name: str, changes: Changes) -> bool:
    """Copy a file or folder next to its place, unless the target has it already."""
    files = manifest.under(name)
    if all(holds(changes.target / path, file) for path, file in files.items()):
        return False
    for path, file in files.items():
        if copy(bundle / path, changes.staging / path) != file:
            raise BundleError(f"{bundle / path} changed while it was read; copy the bundle again.")
    return True


def _install_packages(bundle: Path, manifest: Manifest, changes: Changes) -> None:
    wheels = {package.name: str(bundle / package.file) for package in manifest.packages}
    if "pip" not in wheels:
        raise BundleError("The bundle has no wheel of pip; create it again.")
    # Debian's Python lacks ensurepip, so pip runs from its own wheel.
    venv.create(folder := changes.set_aside(_VENV), symlinks=True)
    (folder / _MARK).touch()
    pip = [str(folder / "bin/python"), "-I", f"{wheels['pip']}/pip", "--isolated", "--disable-pip-version-check"]
    for step in (["install", "--no-index", "--no-deps", "--no-cache-dir", "--quiet", *wheels.values()], ["check"]):
        # pip asks any rustc on PATH for its version, and rustup's would try to download a compiler.
        _run("pip", [*pip, *step], PATH=str(folder / "bin"))
    changes.set_aside(PROGRAM).symlink_to(f"../{_VENV}/{PROGRAM}")


def _localfact(target: Path, *arguments: str) -> None:
    _run("The installed localfact", [str(target / PROGRAM), *arguments])


def _run(who: str, command: Sequence[str], **variables: str) -> None:
    # The machine's own settings must not bring in other packages, another profile or a download.
    ours = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "PIP_", "LOCALFACT_"))}
    ours |= {"PIP_CONFIG_FILE": os.devnull, "HF_HUB_OFFLINE": "1", **variables}
    done = subprocess.run(command, env=ours, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if done.returncode:
        cause = (done.stderr.strip() or done.stdout.strip()).rpartition("\n")[2].rstrip(".")
        raise BundleError(f"{who} failed ({cause or done.returncode}), so nothing is changed; mend that and run again.")
