"""installation.json: what bundles have put into a target. localfact/installation.py reads it at run time."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from .manifest import CONFIG, MANIFEST, BundledIndex, BundleError, File, Manifest, entries, holds

RECORD_FORMAT = 1
RECORD = "installation.json"


@dataclass(frozen=True)
class Record:
    format: int = RECORD_FORMAT
    models: dict[str, str] = field(default_factory=dict)  # folders, by how profiles and indexes name them
    indexes: dict[str, str | None] = field(default_factory=dict)  # their embedders, in the order of searching
    written: dict[str, Any] = field(default_factory=dict)  # the files by which a local change shows

    @classmethod
    def read(cls, target: Path) -> Self | None:
        """None for a folder that is free to take an installation."""
        if not (target / RECORD).is_file():
            if any(
                path.name != "lost+found" and (not path.is_dir() or any(entries(path))) for path in target.iterdir()
            ):
                raise BundleError(f"{target} is not empty and is no installation, so it is left alone; name another.")
            return None
        try:
            content = json.loads((target / RECORD).read_bytes())
            if content["format"] > RECORD_FORMAT:
                raise BundleError(f"{target} was installed by a newer release; use that release's bundles.")
            return cls(**content)
        except (ValueError, LookupError, TypeError):
            raise BundleError(f"{target / RECORD} is damaged; install into a new folder.") from None

    def as_json(self) -> str:
        return json.dumps(asdict(self), indent=2) + "\n"

    def after(self, manifest: Manifest) -> "Record":
        """A whole bundle's indexes come first. An update keeps the order, and adds new ones at the end."""
        indexes = {index.name: index.embedder for index in manifest.indexes}
        telling = [CONFIG, *map(_manifest_of, manifest.indexes)]
        return Record(
            models=self.models | {name: model.folder for model in manifest.models for name in model.known_as},
            indexes=(indexes if manifest.machine else {}) | self.indexes | indexes,
            written=self.written | {name: asdict(manifest.files[name]) for name in telling if name in manifest.files},
        )

    def is_as_written(self, target: Path, name: str) -> bool:
        return name in self.written and holds(target / name, File(**self.written[name]))

    def require_no_loss(self, target: Path, manifest: Manifest) -> None:
        for index in manifest.indexes:
            if (target / index.folder).exists() and not self.is_as_written(target, _manifest_of(index)):
                raise BundleError(
                    f"The index {target / index.folder} was built or changed on this machine, so it is left alone; "
                    "move it away, and install again."
                )
        replaced, models = {index.name for index in manifest.indexes}, self.after(manifest).models
        for name, embedder in self.indexes.items():
            if embedder and name not in replaced and models[embedder] != self.models[embedder]:
                raise BundleError(
                    f"The installed index {name} needs other weights of {embedder} than this bundle brings; "
                    "rebuild that index with them, and put it in the bundle too."
                )


def _manifest_of(index: BundledIndex) -> str:
    return f"{index.folder}/{MANIFEST}"
