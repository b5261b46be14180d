"""Holds every file of an index against its checksum."""

from collections.abc import Iterator
from pathlib import Path

from localfact.index.folder import checksum
from localfact.index.manifest import MANIFEST, Manifest, own_checksum, read_json
from localfact.sources.reader import Progress


def find_damage(folder: Path, progress: Progress) -> list[str]:
    """What is wrong with each file that is not as it was written."""
    sound: set[tuple[str, str | None]] = set()
    while True:
        written = read_json(folder)
        manifest = Manifest.read(folder, check_sizes=False)
        faults = list(_faults(folder, manifest, sound, progress))
        if read_json(folder) == written or not faults:  # or else a writer has replaced some of them meanwhile
            is_whole = "checksums" in written and written["checksums"].get(MANIFEST) == own_checksum(written)
            return faults if is_whole else [f"{MANIFEST} has the wrong checksum", *faults]


def _faults(folder: Path, manifest: Manifest, sound: set[tuple[str, str | None]], progress: Progress) -> Iterator[str]:
    done, total = 0, sum(manifest.files.values())
    for name, size in manifest.files.items():
        expected = manifest.checksums.get(name)
        try:
            if (folder / name).stat().st_size != size:
                yield f"{name} has the wrong size"
            elif (name, expected) in sound or checksum(folder / name) == expected:
                sound.add((name, expected))
            else:
                yield f"{name} has the wrong checksum"
        except FileNotFoundError:
            yield f"{name} is missing"
        except OSError as error:
            yield f"{name} cannot be read: {error.strerror}"
        progress("Verifying", done := done + size, total)
