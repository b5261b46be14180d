"""manifest.json: what an index was built from and with. docs/indexes.md describes it."""

import hashlib
import json
from pathlib import Path
from typing import Self

from pydantic import ValidationError

from localfact.config import ModelSpec
from localfact.errors import LocalfactError, describe_invalid
from localfact.types import Frozen

INDEX_FORMAT = 1
MANIFEST = "manifest.json"
PASSAGES = "passages.sqlite"
WORDS = "words"
VECTORS = "vectors"
CATALOGUE = "catalogue"
PARTS = frozenset({MANIFEST, PASSAGES, WORDS, VECTORS, CATALOGUE})


class SourceEntry(Frozen):
    name: str
    format: str
    sha256: str  # of the uncompressed content
    documents: int
    redirects: int
    works: int = 0
    skipped: int
    incomplete: bool


class Chunking(Frozen):
    words: int


class Analysis(Frozen):
    """How text becomes search terms. A query must be analysed as the index was."""

    version: int
    stemmers: tuple[str, ...]


class Shard(Frozen):
    file: str
    structure: str  # a FAISS factory string
    vectors: int


class VectorsEntry(Frozen):
    embedder: ModelSpec
    dimensions: int
    shards: tuple[Shard, ...]


class CatalogueEntry(Frozen):
    format: int
    works: int
    sha256: str  # of the digests of its sources


class Manifest(Frozen):
    localfact_index: bool = True
    format: int = INDEX_FORMAT
    language: str | None
    passages: int
    sources: tuple[SourceEntry, ...]
    chunking: Chunking
    analysis: Analysis
    vectors: VectorsEntry | None
    catalogue: CatalogueEntry | None = None
    content_sha256: str  # of every passage and redirect, as stored
    files: dict[str, int]  # sizes in bytes, which show up a copy that was cut short

    @property
    def fingerprint(self) -> str:
        deciding = self.model_dump(mode="json", exclude={"sources", "files"})
        return hashlib.sha256(json.dumps(deciding, sort_keys=True).encode()).hexdigest()[:16]

    def write(self, folder: Path) -> None:
        (folder / MANIFEST).write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            if not folder.exists():
                raise LocalfactError(f"There is no index at {folder}; build one with `localfact index build`.")
            if not is_index(folder):
                raise LocalfactError(f"{folder} is not an index; name a folder made by `localfact index build`.")
            content = json.loads((folder / MANIFEST).read_bytes())
            version = content.get("format") if isinstance(content, dict) else None
            if isinstance(version, int) and version > INDEX_FORMAT:
                raise LocalfactError(
                    f"The index {folder} has format {version}, newer than this release reads; upgrade localfact."
                )
            manifest = cls.model_validate(content)
            for name, size in manifest.files.items():
                if (folder / name).stat().st_size != size:
                    raise damaged(folder, f"{name} has the wrong size")
        except FileNotFoundError as error:
            raise damaged(folder, f"{Path(error.filename).name} is missing") from None
        except OSError as error:
            raise LocalfactError(f"Cannot read the index {folder} ({error.strerror}); check its permissions.") from None
        except ValidationError as error:
            raise damaged(folder, f"{MANIFEST}: {describe_invalid(error).partition(';')[0]}") from None
        except ValueError:
            raise damaged(folder, f"{MANIFEST} is not valid JSON") from None
        return manifest


def is_index(folder: Path) -> bool:
    """Whether this is one of our folders, whole or damaged."""
    if (folder / PASSAGES).is_file() and (folder / WORDS / "meta.json").is_file():
        return True
    return (folder / MANIFEST).is_file() and b'"localfact_index"' in (folder / MANIFEST).read_bytes()


def file_sizes(folder: Path) -> dict[str, int]:
    # Hidden files are Tantivy's locks and bookkeeping, which copying tools may leave out.
    files = (path for path in sorted(folder.rglob("*")) if path.is_file() and not path.name.startswith("."))
    return {path.relative_to(folder).as_posix(): path.stat().st_size for path in files}


def damaged(folder: Path, cause: object) -> LocalfactError:
    cause = str(cause).strip().partition("\n")[0].rstrip(".")
    return LocalfactError(f"The index {folder} is damaged ({cause}); copy it again or rebuild it.")
