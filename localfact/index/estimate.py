"""The time and disk that a build will take, from the rates that docs/indexes.md gives."""

import shutil
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from localfact.errors import LocalfactError
from localfact.index.embedding import SPAN
from localfact.index.vectors import FLAT, structure_for
from localfact.models import runtime
from localfact.sources.base import Problems, Unreadable
from localfact.sources.folders import Found
from localfact.sources.formats import start_reading
from localfact.sources.listing import Listing
from localfact.sources.streams import open_stream


class _Rates(NamedTuple):
    """For a megabyte of unpacked source."""

    seconds: float  # of CPU
    passages: float
    disk: float  # megabytes


_XML, _TEXT, _PAPERS = _Rates(0.28, 800, 0.63), _Rates(0.45, 1550, 1.25), _Rates(0.23, 700, 1.65)
# The rest are guesses, for want of a large sample. Most bytes are markup, pictures or fields that are not kept.
_MOSTLY_MARKUP = _Rates(0.15, 100, 0.1)
_RATES = {
    "mediawiki-xml": _XML,
    "cirrussearch": _Rates(0.15, 350, 0.3),
    **dict.fromkeys(["wikiextractor", "dpr-tsv", "json-lines", "parquet", "text", "markdown", "zim"], _TEXT),
    **dict.fromkeys(["arxiv-snapshot", "arxiv-oai"], _PAPERS),
    **dict.fromkeys(["dblp", "bibtex"], _Rates(0.3, 0, 0.7)),
}
_SERIAL_SHARE = 0.15  # of the word pass, which one process does
_PASSAGES_A_CORE_SECOND = 18
_PASSAGES_A_GPU_SECOND = 2000  # projected
_MEASURED_DIMENSIONS = 384
_ID_AND_CENTROID_BYTES = 16
_PROBED_BYTES = 1 << 22
_LONG_SECONDS = 30


class Estimate(NamedTuple):
    word_seconds: float = 0
    vector_seconds: float = 0
    disk: float = 0  # bytes
    passages: int = 0

    def with_vectors(self, passages: int, dimensions: int) -> "Estimate":
        rate = _PASSAGES_A_CORE_SECOND * runtime.cores() if runtime.device() == "cpu" else _PASSAGES_A_GPU_SECOND
        seconds = passages / rate * (dimensions / _MEASURED_DIMENSIONS) ** 2
        # One span at a time lies uncompressed.
        disk = min(passages, SPAN) * 4 * dimensions
        if structure_for(passages) != FLAT:
            disk += passages * (dimensions + _ID_AND_CENTROID_BYTES)
        return self._replace(vector_seconds=seconds, disk=self.disk + disk)

    @property
    def is_long(self) -> bool:
        return self.word_seconds + self.vector_seconds >= _LONG_SECONDS

    def __str__(self) -> str:
        device = "the GPU" if runtime.device() != "cpu" else "the CPU"
        times = [
            f"{_duration(self.word_seconds)} for the words" * bool(self.word_seconds),
            f"{_duration(self.vector_seconds)} for the vectors on {device}" * bool(self.vector_seconds),
        ]
        return f"Expect about {', '.join(filter(None, times))}, and {_size(self.disk)} of disk."

    def require_space(self, folder: Path) -> None:
        if (free := shutil.disk_usage(folder).free) < self.disk:
            raise LocalfactError(
                f"The index needs about {_size(self.disk)}, but the disk of {folder} has {_size(free)} free; "
                "make room, choose another disk, or add --ignore-space to try anyway."
            )


def for_words(listings: Sequence[Listing], bytes_done: int = 0) -> Estimate:
    """The largest file of each kind stands for the others. What is done already is taken off."""
    kinds: dict[tuple[str, str], list[Found]] = defaultdict(list)
    for listing in listings:
        for _, file in listing.files:
            if file.stamp:  # a look at a pipe would use it up
                kinds[listing.name, file.path.suffix.lower()].append(file)
    seconds = passages = disk = 0.0
    for files in kinds.values():
        with suppress(Unreadable):
            rates, expansion = _probe(max(files, key=lambda file: file.size))
            megabytes = sum(file.size for file in files) * expansion / 1e6
            seconds += megabytes * rates.seconds
            passages += megabytes * rates.passages
            disk += megabytes * rates.disk * 1e6
    left = max(1 - bytes_done / disk, 0) if disk else 0
    return Estimate(seconds * left * max(1 / runtime.cores(), _SERIAL_SHARE), 0, disk * left, int(passages))


def _probe(file: Found) -> tuple[_Rates, float]:
    """Its rates, and how many times larger it is when unpacked."""
    with open_stream(file.path, problems := Problems(""), is_named=False) as stream:
        rates = _RATES.get(start_reading(stream, problems).format, _MOSTLY_MARKUP)
        return rates, 1 if stream.path else len(stream.content.read(_PROBED_BYTES)) / max(stream.position(), 1)


def _duration(seconds: float) -> str:
    units = (("days", 86400), ("hours", 3600), ("minutes", 60))
    unit, length = next(((unit, length) for unit, length in units if seconds >= 2 * length), ("seconds", 1))
    return f"{max(seconds / length, 2):.0f} {unit}"


def _size(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"
