"""Making a bundle on a connected machine."""

import json
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml

from localfact.airgap import own_wheel, wheels
from localfact.airgap.installer import manifest as layout
from localfact.airgap.installer.install import Tell, explaining_os_errors
from localfact.airgap.installer.manifest import BundledIndex, File, Machine, Manifest, Model, Package
from localfact.airgap.platforms import Platform
from localfact.config import CONFIG_FORMAT, ModelSpec, Profile
from localfact.errors import LocalfactError
from localfact.index import Index, access
from localfact.index.manifest import MANIFEST, damaged
from localfact.models import store

_HERE = Path(__file__).parent
_ARCHIVES = {".tar", ".gz", ".tgz", ".zip", ".zst", ".xz", ".bz2"}


def create(
    out: Path,
    profile: Profile | None,
    folders: Sequence[Path],
    platform: Platform | None,
    *,
    with_vllm: bool = False,
    public: bool = False,
    tell: Tell,
    warn: Tell,
) -> Manifest:
    """With no profile and platform, a bundle of indexes alone. `out` appears only when it is whole."""
    indexes = [Index.open(folder, warn) for folder in folders]
    names = [index.name for index in indexes]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise LocalfactError(f"Two indexes are called {twice}; rename the folder of one.")
    if out.suffix in _ARCHIVES:
        raise LocalfactError(f"A bundle is a folder; name one without {out.suffix}, and pack it afterwards.")
    with explaining_os_errors():
        out = out.resolve()
        if out.exists() and not (out.is_dir() and not any(out.iterdir())):
            raise LocalfactError(f"{out} exists already, so it is left alone; name a new folder.")
        draft = out.with_name(f"{out.name}.unfinished")
        if draft.exists():
            raise LocalfactError(f"{draft} is left from another run; delete it, unless that run is still going.")
        draft.mkdir(parents=True)
        try:
            contents = _Contents(draft, tell, warn, public=public)
            if platform:
                contents.add_software(platform, with_vllm=with_vllm)
            if profile:
                contents.add_profile(profile)
            for index in indexes:
                contents.add_index(index)
            manifest = contents.finish()
            draft.replace(out)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return manifest


class _Contents:
    def __init__(self, folder: Path, tell: Tell, warn: Tell, *, public: bool) -> None:
        self._folder, self._tell, self._warn, self._is_public = folder, tell, warn, public
        self._private: list[str] = []
        self._files: dict[str, File] = {}
        self._profile: str | None = None
        self._machine: Machine | None = None
        self._packages: list[Package] = []
        self._models: dict[str, Model] = {}
        self._indexes: list[BundledIndex] = []

    def add_software(self, platform: Platform, *, with_vllm: bool) -> None:
        self._tell(f"Gathering wheels for Python {platform.python_version} on {platform.architecture}...")
        gathered = wheels.gather(own_wheel.build(self._folder / layout.WHEELS), platform, with_vllm=with_vllm)
        self._machine = wheels.machine_for(gathered, platform)
        for wheel in gathered:
            name = f"{layout.WHEELS}/{wheel.path.name}"
            self._files[name] = layout.describe(wheel.path)
            self._packages.append(Package(wheel.name, wheel.version, wheel.licence, name))

    def add_profile(self, profile: Profile) -> None:
        """It is written out whole, so that it means the same to any later release."""
        pinned = {spec: self._add_model(role, spec) for role, spec in profile.models()}
        # The installation's own list names the indexes, so that an update need not rewrite this file.
        settings = profile.model_dump(mode="json", exclude_unset=True, exclude={"name", "indexes"})
        settings = _repointed(settings, {store.key(spec): model for spec, model in pinned.items()})
        if profile.calibration:
            self._copy(Path(profile.calibration), layout.CALIBRATION)
            settings["calibration"] = layout.CALIBRATION
        config = {"format": CONFIG_FORMAT, "default": profile.name, "profiles": {profile.name: settings}}
        (path := self._folder / layout.CONFIG).write_bytes(yaml.safe_dump(config, sort_keys=False).encode())
        self._files[layout.CONFIG], self._profile = layout.describe(path), profile.name

    def add_index(self, index: Index) -> None:
        self._tell(f"Copying the index {index.name}...")
        manifest, embedder = index.manifest, None
        if manifest.vectors:
            self._add_model("embedder", manifest.vectors.embedder)
            embedder = store.key(manifest.vectors.embedder)
        bundled = BundledIndex(index.name, index.fingerprint, embedder)
        self._guard(bundled.folder, index.path, [index.path / name for name in [MANIFEST, *manifest.files]])
        self._copy(index.path / MANIFEST, f"{bundled.folder}/{MANIFEST}")
        if type(manifest).read(self._folder / bundled.folder, check_sizes=False) != manifest:
            raise LocalfactError(f"The index {index.path} is being written; create the bundle when that has ended.")
        for name in manifest.files:
            if self._copy(index.path / name, f"{bundled.folder}/{name}").sha256 != manifest.checksums.get(name):
                raise damaged(index.path, f"{name} has the wrong checksum")
        self._indexes.append(bundled)

    def finish(self) -> Manifest:
        self._copy(_HERE / "install_script.py", "install.py")
        for path in sorted((_HERE / "installer").glob("*.py")):
            self._copy(path, f"installer/{path.name}")
        manifest = Manifest(
            localfact=version("localfact"),
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            profile=self._profile,
            machine=self._machine,
            packages=self._packages,
            models=list(self._models.values()),
            indexes=self._indexes,
            files=dict(sorted(self._files.items())),
            private=self._private,
        )
        manifest.require_safe_paths()
        (self._folder / layout.MANIFEST).write_text(manifest.as_json(), encoding="utf-8")
        access.close_contents(self._folder)
        licensed: list[Package | Model] = [*manifest.packages, *manifest.models]
        if unknown := [one.name for one in licensed if one.licence == wheels.UNKNOWN_LICENCE]:
            self._warn(f"No licence was found for {', '.join(unknown)}; look it up before you pass the bundle on.")
        return manifest

    def _add_model(self, role: str, spec: ModelSpec) -> Model:
        source = store.pull(spec)
        origin, _, revision = store.identify(spec).rpartition("@")
        folder = f"{layout.MODELS}/{origin.replace('/', '--')}/{revision}"
        if folder not in self._models:
            self._tell(f"Copying the model {spec}...")
            _require_no_remote_code(spec, source)
            papers = store.papers(spec)
            files = papers | store.files(source)
            if spec.path:
                self._guard(folder, source, files.values())
            for name, path in files.items():
                self._copy(path, f"{folder}/{name}")
            licence = _licence(papers) or wheels.UNKNOWN_LICENCE
            self._models[folder] = Model(spec.name or source.name, revision, licence, folder, [], [])
        known = self._models[folder]
        names = {*known.known_as, store.key(spec), *([store.identify(spec)] if spec.name else [])}
        self._models[folder] = replace(known, roles=sorted({*known.roles, role}), known_as=sorted(names))
        return self._models[folder]

    def _guard(self, name: str, source: Path, files: Iterable[Path]) -> None:
        """Before they are copied. A bundle is made to leave, so every folder above them counts, and no group does."""
        if self._is_public or access.readers_of([source, *files]) == access.EVERYONE:
            return
        self._private.append(name)
        if not access.close(self._folder, access.NOBODY):
            raise LocalfactError(
                f"Not everyone may read {source}, and the bundle cannot be closed to others; "
                "create it on a disk that keeps permissions, or add --public."
            )
        self._tell(f"Not everyone may read {source}, so it stays private in the bundle and when installed.")

    def _copy(self, source: Path, name: str) -> File:
        layout.require_inside(name)
        self._files[name] = layout.copy(source, self._folder / name)
        return self._files[name]


def _repointed(node: Any, models: dict[str, Model]) -> Any:
    """Settings in which each model is a commit of the hub's, or a folder of the bundle's."""
    if isinstance(node, list):
        return [_repointed(item, models) for item in node]
    if not isinstance(node, dict):
        return node
    if node.get("path"):
        return node | {"path": models[node["path"]].folder}
    if node.get("revision"):
        return node | {"revision": models[store.key(ModelSpec(name=node["name"], revision=node["revision"]))].revision}
    return {key: _repointed(value, models) for key, value in node.items()}


def _require_no_remote_code(spec: ModelSpec, folder: Path) -> None:
    config = _parsed(json.loads, (folder / "config.json").read_text(encoding="utf-8", errors="replace"))
    if config.get("auto_map"):
        from transformers import CONFIG_MAPPING

        if config.get("model_type") not in CONFIG_MAPPING:
            raise LocalfactError(
                f"{spec} runs only with code of its own, which is never bundled; choose another model."
            )


def _licence(papers: dict[str, Path]) -> str | None:
    """From the front matter of the model's card, or else the file that spells it out."""
    card = papers["README.md"].read_text(encoding="utf-8-sig", errors="replace") if "README.md" in papers else ""
    stated = _parsed(yaml.safe_load, card.removeprefix("---").partition("\n---")[0]) if card.startswith("---") else {}
    licence = stated.get("license_name") or stated.get("license")
    if not licence:
        return next((f"see {name}" for name in papers if name.upper().startswith("LICEN")), None)
    return ", ".join(map(str, licence)) if isinstance(licence, list) else str(licence)


def _parsed(parse: Callable[[str], Any], text: str) -> dict[str, Any]:
    try:
        content = parse(text)
    except (ValueError, yaml.YAMLError):
        return {}
    return content if isinstance(content, dict) else {}
