"""manifest.json: what an index was built from and with, and which files make it up. docs/indexes.md describes it."""

import hashlib
import json
from collections import Counter
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationError

from localfact.config import ModelSpec
from localfact.errors import LocalfactError, describe_invalid, refuse_newer
from localfact.types import Frozen

INDEX_FORMAT = 1
MANIFEST = "manifest.json"
DRAFT = "unfinished.json"
LOCK = "localfact.lock"
# The folders of an index, and what a part holds.
PARTS, NAMES, VECTORS = "parts", "names", "vectors"
PASSAGES, WORDS, CATALOGUE = "passages.sqlite", "words", "catalogue"


class Root(Frozen):
    """A file or folder that the user named."""

    name: str
    uri: str  # where `index add` looks for it
    language: str | None = None
    is_sampled: bool = False  # so its language is settled


class SourceEntry(Frozen):
    """One file of a root."""

    number: int  # its rows carry it
    root: str
    name: str
    stamp: str  # its size and times
    format: str
    sha256: str  # of the uncompressed content
    content_sha256: str  # of what was made of it
    documents: int
    redirects: int
    works: int
    skipped: int
    incomplete: bool
    unread: str | None  # why it was skipped
    has_revisions: bool


class Part(Frozen):
    """A run of what the sources hold. Passage ids rise from part to part, and are never used again."""

    folder: str
    stop: int  # its passages' ids are below this
    passages: int
    redirects: int
    works: int
    first_source: int
    last_source: int

    @property
    def rows(self) -> int:
        return max(self.passages, self.works) + self.redirects


class Chunking(Frozen):
    words: int


class Analysis(Frozen):
    """How text becomes search terms. A query must be analysed as the index was."""

    version: int
    stemmers: tuple[str, ...]


class Shard(Frozen):
    """The vectors of all the leads, or all the other passages, with ids from `start` up to `stop`."""

    file: str
    leads: bool
    start: int
    stop: int
    structure: str  # a FAISS factory string
    vectors: int


class VectorsEntry(Frozen):
    embedder: ModelSpec
    dimensions: int
    shards: tuple[Shard, ...] = ()


class Manifest(Frozen):
    localfact_index: bool = True
    format: int = INDEX_FORMAT
    plan: str  # a digest of the command and the files that made it, by which that command resumes
    roots: tuple[Root, ...] = ()
    sources: tuple[SourceEntry, ...] = ()
    chunking: Chunking
    analysis: Analysis
    parts: tuple[Part, ...] = ()
    next_passage: int = 0
    names: str = ""  # a folder; the last thing that the word pass makes
    vectors: VectorsEntry | None = None
    files: dict[str, int] = Field(default_factory=dict)  # sizes in bytes, which show up a copy that was cut short
    checksums: dict[str, str] = Field(default_factory=dict)  # SHA-256, also of this manifest without its own

    @property
    def passages(self) -> int:
        return sum(part.passages for part in self.parts)

    @property
    def works(self) -> int:
        return sum(part.works for part in self.parts)

    @property
    def embedded(self) -> int:
        return sum(shard.vectors for shard in self.vectors.shards) if self.vectors else 0

    @property
    def documents(self) -> int:
        return sum(source.documents for source in self.sources)

    @property
    def has_only_leads_embedded(self) -> bool:
        shards = self.vectors.shards if self.vectors else ()
        return self.embedded == self.documents and all(shard.leads for shard in shards)

    @property
    def is_partly_embedded(self) -> bool:
        return self.vectors is not None and self.embedded < self.passages

    @property
    def language(self) -> str | None:
        of_root, counts = {root.name: root.language for root in self.roots}, Counter[str | None]()
        for source in self.sources:
            if language := of_root[source.root]:
                counts[language] += source.documents + source.works
            else:
                counts[None] += source.documents
        return max(counts, key=counts.__getitem__, default=None)

    @property
    def fingerprint(self) -> str:
        deciding = self.model_dump(mode="json", include={"format", "chunking", "analysis"})
        deciding["content"] = [source.content_sha256 for source in self.sources if source.content_sha256]
        if self.vectors:
            deciding["embedder"] = self.vectors.embedder.name  # a signature adds its weights, wherever they lie
            deciding["shards"] = [(shard.leads, shard.structure, shard.vectors) for shard in self.vectors.shards]
        return _digest(deciding)[:16]

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)

    def as_json(self) -> str:
        content = self.model_dump(mode="json")
        content["checksums"][MANIFEST] = own_checksum(content)
        return json.dumps(content, indent=2) + "\n"

    def missing_file(self, folder: Path) -> str | None:
        for name, size in self.files.items():
            if not (folder / name).is_file():
                return f"{name} is missing"
            if (folder / name).stat().st_size != size:
                return f"{name} has the wrong size"
        return None

    @classmethod
    def read(cls, folder: Path, *, check_sizes: bool = True) -> Self:
        try:
            manifest = cls.model_validate(read_json(folder))
            if check_sizes and (fault := manifest.missing_file(folder)):
                raise damaged(folder, fault)
        except OSError as error:
            raise _unreadable(folder, error) from None
        except ValidationError as error:
            raise damaged(folder, f"{MANIFEST}: {describe_invalid(error).partition(';')[0]}") from None
        return manifest


def read_json(folder: Path) -> Any:
    """The manifest as it is written."""
    try:
        if not folder.exists():
            raise LocalfactError(f"There is no index at {folder}; build one with `localfact index build`.")
        if not is_index(folder):
            raise LocalfactError(f"{folder} is not an index; name a folder made by `localfact index build`.")
        content = json.loads((folder / MANIFEST).read_bytes())
    except FileNotFoundError:
        if (folder / DRAFT).exists() or not any((folder / NAMES).glob("*/*")):
            raise LocalfactError(
                f"The index {folder} is not finished; wait for its build, or run that command again to resume it."
            ) from None
        raise damaged(folder, f"{MANIFEST} is missing") from None
    except OSError as error:
        raise _unreadable(folder, error) from None
    except ValueError:
        raise damaged(folder, f"{MANIFEST} is not valid JSON") from None
    refuse_newer(f"The index {folder}", content, INDEX_FORMAT)
    return content


def own_checksum(content: dict[str, Any]) -> str:
    others = {name: checksum for name, checksum in content["checksums"].items() if name != MANIFEST}
    return _digest(content | {"checksums": others})


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def is_index(folder: Path) -> bool:
    """Whether this is one of our folders: whole, unfinished or damaged."""
    if (folder / LOCK).is_file():
        return True
    return (folder / MANIFEST).is_file() and b'"localfact_index"' in (folder / MANIFEST).read_bytes()


def _unreadable(folder: Path, error: OSError) -> LocalfactError:
    return LocalfactError(f"Cannot read the index {folder} ({error.strerror}); check its permissions.")


def damaged(folder: Path, cause: object) -> LocalfactError:
    cause = str(cause).strip().partition("\n")[0].rstrip(".")
    return LocalfactError(f"The index {folder} is damaged ({cause}); copy it again or rebuild it.")
