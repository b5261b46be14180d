"""Reads what the user named, a file or a folder, and keeps a tally for each file."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from localfact.errors import LocalfactError
from localfact.sources.documents import UNREAD, Document, Problems, Redirect, Revision, Unreadable
from localfact.sources.folders import Found, PassedOver, files_in, identity
from localfact.sources.formats import Item, some_items, start_reading
from localfact.sources.revisions import Latest
from localfact.sources.streams import open_stream

# Told a stage's name, how much of it is done, and its total (None when unknown).
Progress = Callable[[str, int, int | None], None]


@dataclass
class Tally:
    """One file on disk. Its documents come in one run, and their sources start with its name unless they have ids."""

    name: str
    format: str = ""
    sha256: str = ""  # of the uncompressed content
    documents: int = 0
    redirects: int = 0
    works: int = 0
    skipped: int = 0
    incomplete: bool = False

    def count(self, item: Item) -> Item:
        if isinstance(item, Document):
            self.documents += 1
        elif isinstance(item, Redirect):
            self.redirects += 1
        else:
            self.works += 1
        return item


class SourceReader:
    """Serves one build: no file is read twice, and no two files have the same name."""

    def __init__(self) -> None:
        self.files: list[Tally] = []
        self._seen: set[object] = set()
        self._names: set[str] = set()
        self._folders: set[str] = set()  # that those names start with

    def read(self, path: Path, progress: Progress, warn: Callable[[str], None]) -> Iterator[Item]:
        if identity(path.stat(), path) in self._seen:
            return
        name, is_folder, first = self._name(path), path.is_dir(), len(self.files)
        found = self._list(path, name, warn) if is_folder else [Found(path, path.stat().st_size)]
        self._seen.add(identity(path.stat(), path))
        stage, total, done = f"Indexing {name}", sum(file.size for file in found) or None, 0

        def report(position: int) -> None:
            progress(stage, done + position, total)

        with closing(Latest()) as latest:
            for file in found:
                tally = Tally("/".join([name, *map(_printable, file.path.relative_to(path).parts)]))
                self.files.append(tally)
                try:
                    for item in _read_file(file, tally, report, warn, is_named=not is_folder):
                        if isinstance(item, Revision):
                            latest.add(item, len(self.files) - 1)
                        else:
                            yield tally.count(item)
                except Unreadable as error:
                    if not is_folder:
                        raise Unreadable(error.why, error.fix, path) from None
                    tally.format = f"{UNREAD}it {error.why}"
                    warn(f"Skipped {tally.name}: {error}")
                done += file.size
            if all(tally.format.startswith(UNREAD) for tally in self.files[first:]) and (found or not self.files):
                raise LocalfactError(f"{path} holds no file that can be read; check that it is the right folder.")
            progress(stage, done, done)
            pages = len(latest)
            for number, (place, items) in enumerate(latest, 1):
                yield from map(self.files[place].count, items)
                progress(f"Latest revisions of {name}", number, pages)

    def _list(self, folder: Path, name: str, warn: Callable[[str], None]) -> list[Found]:
        hidden = PassedOver()
        found = list(files_in(folder, self._seen, hidden))
        if hidden:
            warn(f"{name} holds {hidden}.")
        if not found and self.files:
            warn(f"{name} holds no files to read.")
        return found

    def _name(self, path: Path) -> str:
        """Its last part, or as many as it takes to tell it from the sources before it."""
        parts = [_printable(part) for part in Path(os.path.abspath(path)).parts]  # noqa: PTH100  # links keep their names
        endings = ("/".join(parts[start:]) for start in reversed(range(1, len(parts))))
        name = next((name for name in endings if not self._is_taken(name)), _printable(str(path.absolute())))
        self._names.add(name)
        self._folders.update(_above(name))
        return name

    def _is_taken(self, name: str) -> bool:
        return name in self._folders or not self._names.isdisjoint([name, *_above(name)])


def _above(name: str) -> list[str]:
    return [name[:place] for place, letter in enumerate(name) if letter == "/"]


def _printable(name: str) -> str:
    """A name that is not UTF-8 shows its bytes, and so stays unlike every other."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _read_file(
    file: Found, tally: Tally, report: Callable[[int], None], warn: Callable[[str], None], *, is_named: bool
) -> Iterator[Item | Revision]:
    if file.fault:
        raise file.fault
    problems, reported = Problems(tally.name), -1
    with open_stream(file.path, problems, tally.name, is_named=is_named) as stream:
        reading = start_reading(stream, problems)
        tally.format = reading.format
        for item in some_items(reading, problems):
            if reported < 0:
                problems.speak_up(warn)
            yield item
            position = stream.position() if stream.share_read is None else int(stream.share_read * file.size)
            if position > reported:
                report(reported := position)
        tally.sha256 = stream.digest()
    tally.skipped, tally.incomplete = problems.skipped, problems.incomplete
