"""A file as a stream of bytes, whatever its compression. UTF-16 and UTF-32 come out as UTF-8."""

import codecs
import hashlib
import io
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Any

from localfact.errors import LocalfactError
from localfact.files.compression import as_reader, unpack, with_head
from localfact.files.encodings import wide_encoding
from localfact.sources.documents import Problems, Unreadable

_HEAD = 1 << 18
_LARGEST_DOCUMENT = 128 << 20
_COMPRESSION_SUFFIX = re.compile(r"(?:\.(?:gz|bz2|xz|zstd?))+$", re.I)
TAR = re.compile(rb".{257}ustar[\0 ]", re.S)
BAD_BYTE = re.compile("[\udc80-\udcff]")  # what `Stream.as_text` makes of a byte that it cannot decode
XML_ENCODING = re.compile(rb"""\A(\s*<\?xml[^>]{0,80}?encoding\s*=\s*["'])([\w.-]+)""")


@dataclass
class Stream:
    name: str  # as a passage's source gives it
    head: bytes  # the start of `content`, for recognising the format
    content: io.BufferedReader
    digest: Callable[[], str]  # of the whole content; call it last, as it reads what the reader left
    is_named: bool  # by the user, rather than found in a folder or an archive
    path: Path | None = None  # of a plain file with just this content
    position: Callable[[], int] = int  # bytes of the file read so far
    unpacked: Callable[[], int] = int  # bytes of the content read so far
    share_read: float | None = None  # set by the readers that do not go from start to end
    is_checked: bool = False  # rather than indexed, so lists keep their numbers, and citations their marks

    @property
    def suffix(self) -> str:
        return Path(_COMPRESSION_SUFFIX.sub("", self.name)).suffix.lower()

    @property
    def stem(self) -> str:
        return Path(_COMPRESSION_SUFFIX.sub("", self.name)).stem

    def whole(self) -> bytes:
        return read_whole(self.content)

    def as_text(self, encoding: str = "utf-8") -> io.TextIOWrapper:
        """It never fails on a bad byte, so that only the record which holds one is lost."""
        return io.TextIOWrapper(self.content, encoding=encoding, errors="surrogateescape")

    @contextmanager
    def as_file(self) -> Iterator[Path]:
        """For the formats that cannot be streamed. A copy gets a temporary name, never the one that an archive gave."""
        if self.path:
            yield self.path
            return
        with tempfile.TemporaryDirectory(prefix="localfact-") as folder:
            path = Path(folder, "copy")
            try:
                with path.open("wb") as copy:
                    shutil.copyfileobj(self.content, copy)
            except OSError as error:
                raise LocalfactError(
                    f"Cannot unpack {self.name} into {path.parents[1]} ({error.strerror}); unpack it yourself, or "
                    "point TMPDIR at a larger disk."
                ) from None
            yield path


def read_whole(file: IO[bytes]) -> bytes:
    content = bytearray()
    while chunk := file.read(_HEAD):
        content += chunk
        if len(content) > _LARGEST_DOCUMENT:
            raise Unreadable(f"holds over {_LARGEST_DOCUMENT >> 20} MB of markup in one document", "split it")
    return bytes(content)


@contextmanager
def open_stream(path: Path, problems: Problems, name: str | None = None, *, is_named: bool = True) -> Iterator[Stream]:
    try:
        file = io.BufferedReader(_Counted(path))
    except OSError as error:
        raise Unreadable(f"cannot be opened ({error.strerror})", "check the path and its permissions") from None
    with file:
        stream = as_stream(file, name or path.name, problems, is_named=is_named, path=path if path.is_file() else None)
        stream.position = file.raw.tell
        yield stream


def as_stream(
    file: io.BufferedIOBase, name: str, problems: Problems, *, is_named: bool = False, path: Path | None = None
) -> Stream:
    head, rest, was_compressed = unpack(file, _HEAD, problems.stop_early)
    path = None if was_compressed else path
    if not TAR.match(head):
        head, rest = with_head(_as_utf8(head, rest), _HEAD)
    content = _Digested(chain([head], rest))
    stream = Stream(name, head, as_reader(content), content.digest, is_named, path)
    stream.unpacked = lambda: content.size
    return stream


def _as_utf8(head: bytes, rest: Iterator[bytes]) -> Iterator[bytes]:
    encoding = wide_encoding(head)
    if encoding is None:
        yield head.removeprefix(codecs.BOM_UTF8)
        yield from rest
        return
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    yield XML_ENCODING.sub(rb"\1UTF-8", decoder.decode(head).encode())
    for chunk in rest:
        yield decoder.decode(chunk).encode()


class _Counted(io.FileIO):
    """A file that knows its position even when it is a pipe."""

    _read = 0

    def readinto(self, buffer: Any) -> int | None:
        size = super().readinto(buffer)
        self._read += size or 0
        return size

    def tell(self) -> int:
        return self._read


class _Digested(Iterator[bytes]):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._hash = hashlib.sha256()
        self.size = 0

    def __next__(self) -> bytes:
        self._hash.update(chunk := next(self._chunks))
        self.size += len(chunk)
        return chunk

    def digest(self) -> str:
        for _ in self:
            pass
        return self._hash.hexdigest()
