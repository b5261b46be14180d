"""Tantivy folders. Each part has its own, and they are searched as one, with common statistics."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

_META = "meta.json"


def as_os_error(error: ValueError) -> OSError:
    """Tantivy reports a full disk as a ValueError, which says nothing of the cause if one of its threads met it."""
    return OSError("a file could not be written" if "writer was killed" in str(error) else str(error))


@contextmanager
def write_errors() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise as_os_error(error) from error


def seal(folder: Path) -> None:
    """Drop the writer's locks and lists. It leaves its description readable by its owner alone."""
    for file in folder.glob(".*"):
        file.unlink()
    meta = (folder / _META).read_bytes()
    (folder / _META).unlink()
    (folder / _META).write_bytes(meta)


def segment_sizes(folder: Path) -> list[int]:
    return [segment["max_doc"] for segment in json.loads((folder / _META).read_bytes())["segments"]]


@contextmanager
def joined(folders: Sequence[Path]) -> Iterator[Path]:
    """A folder of links to open them by. Even a reader writes a lock there, and the index may be read-only."""
    # Its watcher thread may write that lock again while the folder is being deleted.
    with tempfile.TemporaryDirectory(prefix="localfact-", ignore_cleanup_errors=True) as mirror:
        files = {file.name: file for folder in folders for file in folder.resolve().iterdir()}
        for name, file in files.items():
            if name != _META and not name.startswith("."):
                Path(mirror, name).symlink_to(file)
        metas = [json.loads((folder / _META).read_bytes()) for folder in folders]
        segments = [segment for meta in metas for segment in meta["segments"]]
        Path(mirror, _META).write_text(json.dumps(metas[-1] | {"segments": segments}), encoding="utf-8")
        yield Path(mirror)
