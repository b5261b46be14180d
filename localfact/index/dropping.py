"""Takes files out of an index. The parts that held them are written again, with no parsing and no embedding."""

from collections.abc import Set
from itertools import groupby

import numpy as np

from localfact.index.catalogue import stored_works, work_row
from localfact.index.folder import Folder, checksum
from localfact.index.manifest import CATALOGUE, VECTORS, Analysis, Manifest, Part, Shard, damaged
from localfact.index.parts import SMALL_PART, PartWriter
from localfact.index.store import stored_pages, stored_redirects
from localfact.index.vectors import copy_without
from localfact.sources.reader import Progress

_STAGE = "Dropping old passages"
_MOST_SMALL_PARTS = 8  # in a row; each addition leaves one


def without_sources(folder: Folder, manifest: Manifest, numbers: Set[int], progress: Progress) -> Manifest:
    holding = {source.number for source in manifest.sources if source.number in numbers and source.content_sha256}
    parts: list[Part] = []
    pages: list[range] = []
    for group in _groups(manifest.parts):
        first, last = min(part.first_source for part in group), max(part.last_source for part in group)
        if len(group) >= _MOST_SMALL_PARTS or any(first <= number <= last for number in holding):
            progress(_STAGE, manifest.parts.index(group[0]), len(manifest.parts))
            for part in group:
                _require_sound(folder, manifest, part.folder)
            parts += filter(None, [_rewrite(folder, group, holding, manifest.analysis, pages)])
        else:
            parts += group
    if tuple(parts) != manifest.parts:
        progress(_STAGE, 1, 1)
    vectors = manifest.vectors
    if vectors:
        shards = [_thinned(folder, manifest, shard, pages) for shard in vectors.shards]
        vectors = vectors.model_copy(update={"shards": tuple(shard for shard in shards if shard.vectors)})
    sources = tuple(source for source in manifest.sources if source.number not in numbers)
    return manifest.but(parts=tuple(parts), sources=sources, vectors=vectors)


def _groups(parts: tuple[Part, ...]) -> list[list[Part]]:
    """Neighbours that are small go together."""
    groups: list[list[Part]] = []
    for is_small, run in groupby(parts, lambda part: part.rows < SMALL_PART):
        neighbours = list(run)
        groups += [neighbours] if is_small else [[part] for part in neighbours]
    return groups


def _require_sound(folder: Folder, manifest: Manifest, member: str) -> None:
    """A copy gets a checksum of its own, which would hide the damage for good."""
    for name in manifest.files:
        if name.startswith(member) and checksum(folder.path / name) != manifest.checksums[name]:
            raise damaged(folder.path, f"{name} has the wrong checksum")


def _rewrite(folder: Folder, group: list[Part], files: Set[int], analysis: Analysis, pages: list[range]) -> Part | None:
    """The passage ids of the pages that are left out are added to `pages`."""
    with PartWriter(folder, group[-1].stop) as writer:
        for part in group:
            path = folder.path / part.folder
            for id, file, page in stored_pages(path):
                if file in files:
                    pages.append(range(id, id + len(page.passages)))
                else:
                    writer.add_page(id, file, page)
                    writer.add_terms(id, page.terms(analysis))
            for file, redirect in stored_redirects(path):
                if file not in files:
                    writer.add_redirect(file, redirect)
            for file, work in stored_works(path / CATALOGUE) if part.works else ():
                if file not in files:
                    writer.add_work(file, work_row(work))
        return writer.finish()


def _thinned(folder: Folder, manifest: Manifest, shard: Shard, pages: list[range]) -> Shard:
    near = (page for page in pages if page.start < shard.stop and page.stop > shard.start)
    ids = [id for page in near for id in (page[:1] if shard.leads else page[1:]) if shard.start <= id < shard.stop]
    if not ids:
        return shard
    _require_sound(folder, manifest, shard.file)
    file = folder.new_name(VECTORS, ".faiss")
    left = copy_without(folder.path, shard, np.array(ids, dtype=np.int64), folder.path / file)
    return shard.model_copy(update={"file": file, "vectors": left})
