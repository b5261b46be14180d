"""Reads what the user named, a file or a folder, and keeps a tally for each file."""

import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from localfact.errors import LocalfactError
from localfact.sources.base import Problems, Revision, Unreadable
from localfact.sources.batches import Batch, Prepare, Records, Spreader
from localfact.sources.folders import Found
from localfact.sources.formats import some_items, start_reading
from localfact.sources.listing import Listing
from localfact.sources.revisions import Latest, unpack
from localfact.sources.streams import open_stream
from localfact.sources.workers import Workers

# Told a stage's name, how much of it is done, and its total (None when unknown).
Progress = Callable[[str, int, int | None], None]
Warn = Callable[[str], None]

# In a folder, a small file or a document goes to a worker whole. A dump is cut here, and its batches go to them all.
_SMALL_FILE = 1 << 21
_DOCUMENTS = (".pdf", ".docx")
_MOST_UNPACKED = 1 << 24


@dataclass
class Tally:
    """One file on disk. Its documents' sources start with its name unless they have ids."""

    name: str
    format: str = ""
    sha256: str = ""  # of the uncompressed content
    documents: int = 0
    redirects: int = 0
    works: int = 0
    skipped: int = 0
    incomplete: bool = False
    unread: str | None = None  # why it was skipped
    has_revisions: bool = False  # so other files of its folder decide which of its pages count

    def count(self, batch: Batch) -> None:
        self.documents += batch.documents
        self.redirects += batch.redirects
        self.works += batch.works


class Bookmark(NamedTuple):
    """How much of a listing has been read. After its last file come the latest revisions, as if they were one."""

    files: int = 0
    batches: int = 0


class _Whole(NamedTuple):
    tally: Tally
    batch: Batch
    warnings: list[str]


class SourceReader:
    def __init__(self, workers: Workers | None = None) -> None:
        self.prepare: Prepare = list
        self.bookmark = Bookmark()  # just after the batch that came last
        self._workers = workers or Workers()

    def batches(
        self, listing: Listing, tallies: list[Tally], start: Bookmark, progress: Progress, warn: Warn
    ) -> Iterator[tuple[int, Batch]]:
        """Each with its file's place in the listing. To resume, give a bookmark and the tallies as they were then."""
        files = [found for _, found in listing.files]
        stage, total, done = f"Indexing {listing.name}", sum(file.size for file in files) or None, 0
        is_small = [listing.is_folder and _is_small(file) for file in files]
        wholes = self._workers.map(
            (tallies[place].name, partial(_read_whole, files[place], tallies[place].name, self.prepare))
            for place in range(start.files + bool(start.batches), len(files))
            if is_small[place]
        )

        def report(position: int) -> None:
            progress(stage, done + position, total)

        with closing(Latest()) as latest:
            for place, (file, tally) in enumerate(zip(files, tallies, strict=True)):
                past = sys.maxsize if place < start.files else start.batches if place == start.files else 0
                batches: Iterator[tuple[Bookmark, Batch]] = iter(())
                if not past and is_small[place] and (whole := next(wholes)):
                    vars(tally).update(vars(whole.tally))
                    for warning in whole.warnings:
                        warn(warning)
                    batches = iter([(Bookmark(place + 1), whole.batch)])
                    if not tally.unread:
                        report(file.size)
                elif place >= start.files or tally.has_revisions:
                    read = _File(file, tally, listing.is_folder, self._workers, lambda: self.prepare)
                    batches = ((Bookmark(place, made), batch) for made, batch in read.batches(past, report, warn))
                for self.bookmark, batch in batches:
                    for revision in batch.revisions:
                        latest.add(revision, place)
                    if batch.prepared:
                        yield place, batch
                done += file.size
            if not all(tally.unread for tally in tallies):
                progress(stage, done, done)
            past = start.batches if start.files == len(files) else 0
            yield from self._latest(latest, listing.name, tallies, past, progress)

    def _latest(
        self, latest: Latest, name: str, tallies: list[Tally], past: int, progress: Progress
    ) -> Iterator[tuple[int, Batch]]:
        spreader = Spreader(self._workers, lambda: self.prepare, name, past)
        pages = len(latest)

        def counted() -> Iterator[tuple[int, bytes]]:
            for number, row in enumerate(latest, 1):
                yield row
                progress(f"Latest revisions of {name}", number, pages)

        for place, rows in groupby(counted(), itemgetter(0)):
            for batch in spreader(Records(unpack, ((len(items), items) for _, items in rows)), Problems(name)):
                self.bookmark = Bookmark(len(tallies), spreader.made)
                tallies[place].count(batch)
                if batch.prepared:
                    yield place, batch


def require_readable(listing: Listing, tallies: list[Tally]) -> None:
    if all(tally.unread for tally in tallies):
        raise LocalfactError(f"{listing.path} holds no file that can be read; check that it is the right folder.")


class _File:
    def __init__(
        self, found: Found, tally: Tally, is_in_folder: bool, workers: Workers, prepare: Callable[[], Prepare]
    ) -> None:
        self._found, self._tally, self._is_in_folder = found, tally, is_in_folder
        self._workers, self._prepare = workers, prepare
        self.unpacked: Callable[[], int] = int

    def batches(self, past: int, report: Callable[[int], None], warn: Warn) -> Iterator[tuple[int, Batch]]:
        """Each with its number. Of the first `past`, only the revisions come, since they are kept nowhere else."""
        try:
            yield from self._read(past, report, warn)
        except Unreadable as error:
            if not self._is_in_folder:
                raise Unreadable(error.why, error.fix, self._found.path) from None
            self._tally.unread = f"it {error.why}"
            warn(f"Skipped {self._tally.name}: {error}")

    def _read(self, past: int, report: Callable[[int], None], warn: Warn) -> Iterator[tuple[int, Batch]]:
        file, tally = self._found, self._tally
        if file.fault:
            raise file.fault
        problems, reported = Problems(tally.name), -1
        spreader = Spreader(self._workers, self._prepare, tally.name, 0 if tally.has_revisions else past)
        with open_stream(file.path, problems, tally.name, is_named=not self._is_in_folder) as stream:
            self.unpacked = stream.unpacked
            reading = start_reading(stream, problems, spreader)
            tally.format = reading.format
            for item in some_items(reading, problems):
                if reported < 0:
                    problems.speak_up(warn)
                batch = item if isinstance(item, Batch) else spreader.single(item)
                if spreader.made == past:
                    problems.skipped, problems.incomplete = tally.skipped, tally.incomplete
                if spreader.made > past:
                    tally.count(batch)
                    tally.has_revisions |= bool(batch.revisions)
                    tally.skipped, tally.incomplete = problems.skipped, problems.incomplete
                yield spreader.made, batch if spreader.made > past else Batch(revisions=batch.revisions)
                position = stream.position() if stream.share_read is None else int(stream.share_read * file.size)
                if position > reported:
                    report(reported := position)
            tally.sha256 = stream.digest()
        tally.skipped, tally.incomplete = problems.skipped, problems.incomplete


def _is_small(file: Found) -> bool:
    return not file.fault and (file.size <= _SMALL_FILE or file.path.suffix.lower() in _DOCUMENTS)


def _read_whole(found: Found, name: str, prepare: Prepare) -> _Whole | None:
    """None if it unpacks to more than should be held at once."""
    tally, warnings, prepared = Tally(name), list[str](), []
    revisions: list[Revision] = []
    file = _File(found, tally, True, Workers(), lambda: prepare)
    for _, batch in file.batches(0, lambda _: None, warnings.append):
        prepared += batch.prepared
        revisions += batch.revisions
        if tally.format not in ("pdf", "docx") and (file.unpacked() > _MOST_UNPACKED or tally.format == "zip"):
            return None
    return _Whole(tally, Batch(prepared, revisions), warnings)
