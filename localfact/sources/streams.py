"""A file as a stream of bytes, whatever its compression. UTF-16 and UTF-32 come out as UTF-8."""

import codecs
import hashlib
import io
import re
import shutil
import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO

from localfact.errors import LocalfactError
from localfact.files.compression import Counted, as_reader, chunks_of, unpack, with_head
from localfact.files.encodings import wide_encoding
from localfact.sources.base import Problems, Unreadable

_HEAD = 1 << 18
_LARGEST_DOCUMENT = 128 << 20
_COMPRESSION_SUFFIX = re.compile(r"(?:\.(?:gz|bz2|xz|zstd?))+$", re.I)
TAR = re.compile(rb".{257}ustar[\0 ]", re.S)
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

    def as_text(self, encoding: str = "utf-8", errors: str = "surrogateescape") -> io.TextIOWrapper:
        """A bad byte is left as `UNDECODED`, so that only the record which holds one is lost."""
        # The stream keeps it, since a wrapper that is collected closes the content.
        self._text = io.TextIOWrapper(self.content, encoding=encoding, errors=errors)
        return self._text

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
        file = path.open("rb", buffering=0)
    except OSError as error:
        raise Unreadable(f"cannot be opened ({error.strerror})", "check the path and its permissions") from None
    with file:
        packed, plain = Counted(chunks_of(file)), path if path.is_file() else None
        stream = as_stream(as_reader(packed), name or path.name, problems, is_named=is_named, path=plain)
        stream.position = lambda: packed.size
        yield stream


def as_stream(
    file: io.BufferedIOBase, name: str, problems: Problems, *, is_named: bool = False, path: Path | None = None
) -> Stream:
    head, rest, was_compressed = unpack(file, _HEAD, problems.stop_early)
    path = None if was_compressed else path
    if not TAR.match(head):
        head, rest = with_head(_as_utf8(head, rest), _HEAD)
    hashed = hashlib.sha256()
    content = Counted(chain([head], rest), hashed.update)

    def digest() -> str:
        deque(content, maxlen=0)
        return hashed.hexdigest()

    return Stream(name, head, as_reader(content), digest, is_named, path, unpacked=lambda: content.size)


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
