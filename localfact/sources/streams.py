"""A file as a stream of bytes, whatever its compression. UTF-16 and UTF-32 come out as UTF-8."""

import bz2
import codecs
import gzip
import hashlib
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from localfact.errors import LocalfactError
from localfact.sources.documents import Problems

_CHUNK = 1 << 16
_HEAD = 1 << 18
_DECOMPRESSORS: dict[bytes, Callable[[Any], io.BufferedIOBase]] = {
    b"\x1f\x8b": lambda file: gzip.GzipFile(fileobj=file),
    b"BZh": bz2.BZ2File,
    b"\xfd7zXZ\x00": lzma.LZMAFile,
}
_ARCHIVES = re.compile(
    rb"(?P<zip>PK\x03\x04)|(?P<zstd>\x28\xb5\x2f\xfd)|(?P<sevenzip>7z\xbc\xaf)|(?P<tar>.{257}ustar[\0 ])", re.S
)
_WIDE_ENCODINGS = (
    (re.compile(rb"\xff\xfe\0\0|\0\0\xfe\xff"), "utf-32"),
    (re.compile(rb"\xff\xfe|\xfe\xff"), "utf-16"),
    (re.compile(rb"(?:[^\0]\0){2}"), "utf-16-le"),
    (re.compile(rb"(?:\0[^\0]){2}"), "utf-16-be"),
)
XML_ENCODING = re.compile(rb"""\A(\s*<\?xml[^>]{0,80}?encoding\s*=\s*["'])([\w.-]+)""")


class Stream(NamedTuple):
    path: Path
    head: bytes  # the start of `content`, for recognising the format
    content: io.BufferedReader
    position: Callable[[], int]  # bytes of the file read so far
    digest: Callable[[], str]  # of the content read so far


@contextmanager
def open_stream(path: Path, problems: Problems) -> Iterator[Stream]:
    if path.is_dir():
        raise LocalfactError(f"{path} is a folder; name the dump files inside it.")
    try:
        file = io.BufferedReader(_Counted(path))
    except OSError as error:
        raise LocalfactError(f"Cannot read {path} ({error.strerror}); check the path.") from None
    with file:
        head, rest = _peek(_decompress(file, problems))
        if archive := _ARCHIVES.match(head):
            kind = str(archive.lastgroup).replace("seven", "7-")
            raise LocalfactError(
                f"{path} is a {kind} archive; unpack it first (gzip, bzip2 and xz are read as they are)."
            )
        head, rest = _peek(_as_utf8(head, rest))
        content = _Chunks(chain([head], rest))
        yield Stream(path, head, io.BufferedReader(content, _CHUNK), file.raw.tell, content.hash.hexdigest)


def _decompress(file: "io.BufferedReader[_Counted]", problems: Problems) -> Iterator[bytes]:
    try:
        start = file.peek(8)
        opener = next((opener for magic, opener in _DECOMPRESSORS.items() if start.startswith(magic)), None)
        reader = opener(file) if opener else file
        # read1 hands over each piece as it is decoded, so a fault loses nothing that came before it.
        while chunk := reader.read1(_CHUNK):
            yield chunk
    except EOFError:
        problems.stop_early("is cut short inside its compressed stream")
    except (OSError, lzma.LZMAError, zlib.error) as error:
        problems.stop_early(f"is damaged ({error})")


def _peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    head = b""
    while len(head) < _HEAD and (chunk := next(chunks, None)) is not None:
        head += chunk
    return head, chunks


def _as_utf8(head: bytes, rest: Iterator[bytes]) -> Iterator[bytes]:
    encoding = next((name for pattern, name in _WIDE_ENCODINGS if pattern.match(head)), None)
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


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._waiting = memoryview(b"")
        self.hash = hashlib.sha256()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._waiting:
            self._waiting = memoryview(next(self._chunks, b""))
            self.hash.update(self._waiting)
        size = min(len(buffer), len(self._waiting))
        buffer[:size] = self._waiting[:size]
        self._waiting = self._waiting[size:]
        return size
