"""What has to be read into an index, and what dropped from it, for it to match the files on disk."""

import hashlib
import json
import os
import secrets
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote_to_bytes

from localfact.errors import LocalfactError
from localfact.index.manifest import Manifest, Root, SourceEntry
from localfact.sources.base import Problems, Unreadable
from localfact.sources.folders import Found
from localfact.sources.listing import Lister, Listing, absolute
from localfact.sources.reader import Tally, Warn
from localfact.sources.streams import open_stream

_STREAM_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


@dataclass
class Changes:
    roots: list[Root] = field(default_factory=list)  # all of them, afterwards
    listings: list[Listing] = field(default_factory=list)  # with the files to read
    listed: list[Path] = field(default_factory=list)  # the sources that were looked at, and all their files
    dropped: set[int] = field(default_factory=set)  # sources that are gone, or will be read again
    stamps: dict[int, str] = field(default_factory=dict)  # of sources that were touched but not changed

    def plan(self, *settings: object) -> str:
        """The same for two runs only if one can go on from the other. A pipe cannot be read twice."""
        files = [
            (name, file.stamp or file.fault is not None or secrets.token_hex())
            for listing in self.listings
            for name, file in listing.files
        ]
        described = [[root.uri for root in self.roots], files, sorted(self.dropped), settings]
        return hashlib.sha256(json.dumps(described, default=str).encode()).hexdigest()

    def note(self, listing: Listing) -> None:
        self.listed += [listing.path, *(file.path for _, file in listing.files if not file.fault)]

    def entered_in(self, manifest: Manifest, plan: str) -> Manifest:
        """Gives each file to be read an empty entry. The dropped sources have been taken out."""
        kept = [one.model_copy(update={"stamp": self.stamps.get(one.number, one.stamp)}) for one in manifest.sources]
        files = [(listing.name, name, file) for listing in self.listings for name, file in listing.files]
        first = max([-1, *self.dropped, *(source.number for source in kept)]) + 1
        new = [
            SourceEntry(number=number, root=root, stamp=file.stamp, content_sha256="", **vars(Tally(name)))
            for number, (root, name, file) in enumerate(files, first)
        ]
        return manifest.but(plan=plan, roots=tuple(self.roots), sources=(*kept, *new), names="")


def find_changes(index: Path, manifest: Manifest, named: Sequence[Path], warn: Warn) -> Changes:
    """In the sources that are named, or else in all that the index has."""
    changes, lister = Changes(), Lister()
    lister.avoid(index)
    paths, known = set(map(absolute, named)), set(map(_path, manifest.roots))
    above = {parent for path in paths for parent in path.parents}
    # A source that is gone is taken to have moved to a new one of the same name.
    new_places = {path.name: path for path in sorted(paths - known) if path.exists()}
    of_root: dict[str, list[SourceEntry]] = {lister.reserve(root.name): [] for root in manifest.roots}
    for source in manifest.sources:
        of_root[source.root].append(source)
    # Those that are not named are listed too, so that none of their files comes in again under another name.
    for root in manifest.roots:
        path, sources = _path(root), of_root[root.name]
        path = path if path.exists() else new_places.pop(path.name, path)
        is_wanted = not named or path in above or not paths.isdisjoint([path, *path.parents])
        if not path.exists() and path in paths:
            changes.dropped |= {source.number for source in sources}
            continue
        changes.roots.append(root.model_copy(update={"uri": path.as_uri()}))
        if not (path.is_dir() or path.is_file()):
            if is_wanted:
                # It may be a dump that was deleted to save space, or a disk that is not mounted.
                warn(f"There is no {path} now, so its passages are kept; name it as a source to drop them.")
        elif (listing := lister.list(path, warn if is_wanted else lambda _: None, root.name)) and is_wanted:
            changes.note(listing)
            _compare(listing, sources, changes)
    for path in named:
        if path.exists():
            if listing := lister.list(path, warn):
                changes.roots.append(Root(name=listing.name, uri=absolute(path).as_uri()))
                changes.note(listing)
                changes.listings.append(listing)
        elif known.isdisjoint([absolute(path), *absolute(path).parents]):
            raise LocalfactError(f"There is no file {path}; check the path.")
    return changes


def left_out(manifest: Manifest, listings: Sequence[Listing]) -> list[Path]:
    """The sources of an index that one built from these listings would lose."""
    lasting = [one for one in listings if not _is_stream(one.path)]
    places = {one.path.resolve() for one in lasting}
    held: dict[str, list[SourceEntry]] = defaultdict(list)
    for source in manifest.sources:
        if not source.unread:
            held[source.root].append(source)
    return [
        path
        for root in manifest.roots
        if held[root.name]
        and (_is_stream(path := _path(root)) or path.resolve() not in places)
        and (path.exists() or not any(_has_all(listing, held[root.name]) for listing in lasting))
    ]


def _is_stream(path: Path) -> bool:
    """Its name says nothing of what came through it."""
    return absolute(path).parent in _STREAM_FOLDERS or path.is_fifo()


def _has_all(listing: Listing, sources: list[SourceEntry]) -> bool:
    """Whether a source that is gone has moved here. Sizes come first, so that another dump is not read for this."""
    files = {name.removeprefix(listing.name): file for name, file in listing.files}
    pairs = [(source, files.get(source.name.removeprefix(source.root))) for source in sources]
    return all(file and source.stamp.startswith(f"{file.size}-") for source, file in pairs) and all(
        file and _is_unchanged(source, file) for source, file in pairs
    )


def _path(root: Root) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(root.uri.removeprefix("file://"))))


def _compare(listing: Listing, sources: list[SourceEntry], changes: Changes) -> None:
    files = dict(listing.files)
    same = {one.name: one for one in sources if one.name in files and _is_unchanged(one, files[one.name])}
    if any(not one.unread and one.name not in same for one in sources) or files.keys() - {one.name for one in sources}:
        # Which revision of a page counts depends on all the files of a dump.
        same = {name: source for name, source in same.items() if not source.has_revisions}
    changes.stamps |= {source.number: files[name].stamp for name, source in same.items()}
    changes.dropped |= {source.number for source in sources if source.name not in same}
    if to_read := [(name, file) for name, file in listing.files if name not in same]:
        changes.listings.append(listing._replace(files=to_read))


def _is_unchanged(source: SourceEntry, file: Found) -> bool:
    """A file that was skipped is tried again, as what it needed may have been installed."""
    if source.unread or file.fault:
        return False
    if source.stamp == file.stamp:
        return True
    try:
        with open_stream(file.path, Problems(source.name)) as stream:
            return stream.digest() == source.sha256
    except Unreadable:
        return False
