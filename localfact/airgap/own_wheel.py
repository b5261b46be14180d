"""localfact's own wheel, made from the code that is running. A package of that name on an index is never ours."""

import base64
import csv
import hashlib
import io
import zipfile
from importlib import metadata, util
from pathlib import Path

from localfact.airgap.wheels import run_pip
from localfact.errors import LocalfactError

_PACKAGE = Path(__file__).parents[1]
_MADE_BY_INSTALLERS = {"INSTALLER", "REQUESTED", "RECORD", "direct_url.json", "uv_cache.json", "uv_build.json"}


def build(folder: Path) -> Path:
    """Write it into a folder that has none."""
    folder.mkdir(parents=True, exist_ok=True)
    if installed := next(iter(metadata.distributions(name="localfact", path=[str(_PACKAGE.parent)])), None):
        return repack(installed, folder)
    if not (_PACKAGE.parent / "pyproject.toml").is_file():
        raise LocalfactError(f"{_PACKAGE} is neither installed nor in a checkout; install localfact with pip first.")
    with_what_is_here = ["--no-build-isolation"] if util.find_spec("hatchling") else []
    run_pip(["wheel", "--no-deps", *with_what_is_here, "--wheel-dir", str(folder), str(_PACKAGE.parent)])
    return next(folder.glob("localfact-*.whl"))


def repack(installed: metadata.Distribution, folder: Path) -> Path:
    """The wheel that an installed copy came from, which pip does not keep."""
    stem = f"{installed.name}-{installed.version}"
    wheel, record, info = folder / f"{stem}-py3-none-any.whl", io.StringIO(), f"{stem}.dist-info"
    rows = csv.writer(record, lineterminator="\n")
    with zipfile.ZipFile(wheel, "x", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(installed.files or []):
            is_code = file.parts[0] == installed.name and "__pycache__" not in file.parts
            if is_code or (file.parts[0] == info and file.name not in _MADE_BY_INSTALLERS):
                content = file.read_binary()
                digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
                archive.writestr(_member(str(file)), content)
                rows.writerow([file, f"sha256={digest}", len(content)])
        rows.writerow([f"{info}/RECORD", "", ""])
        archive.writestr(_member(f"{info}/RECORD"), record.getvalue())
    return wheel


def _member(name: str) -> zipfile.ZipInfo:
    """With no date, so that the same code gives the same wheel."""
    member = zipfile.ZipInfo(name)
    member.external_attr, member.compress_type = 0o100644 << 16, zipfile.ZIP_DEFLATED
    return member
