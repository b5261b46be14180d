"""gzip, bzip2, xz and zstd, each with one stream or many. A fault loses nothing that came before it."""

import bz2
import gzip
import io
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import IO, Any, Protocol

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_CHUNK = 1 << 16
_MOST_LAYERS = 3
_GZIP = b"\x1f\x8b"
_LARGEST_WINDOW = 31  # as `zstd --long=31` writes


class _Decoder(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def needs_input(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, max_length: int, /) -> bytes: ...


_DECODERS: dict[re.Pattern[bytes], Callable[[], _Decoder]] = {
    re.compile(rb"BZh[1-9]"): bz2.BZ2Decompressor,
    re.compile(rb"\xfd7zXZ\0"): lzma.LZMADecompressor,
    # A parallel compressor starts with a frame to be skipped.
    re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"): lambda: zstd.ZstdDecompressor(
        options={zstd.DecompressionParameter.window_log_max: _LARGEST_WINDOW}
    ),
}


def unpack(file: io.BufferedIOBase, size: int, stop: Callable[[str], None]) -> tuple[bytes, Iterator[bytes], bool]:
    """The content's first `size` bytes or more, the rest, and whether it was compressed. `stop` is told of a fault."""
    head, rest = with_head(_decompress(file, b"", stop), size)
    was_compressed = _is_compressed(head)
    for _ in range(_MOST_LAYERS):  # a web server may compress a compressed file again
        if _is_compressed(head):
            head, rest = with_head(_decompress(as_reader(chain([head], rest)), head, stop), size)
    return head, rest, was_compressed


def with_head(chunks: Iterator[bytes], size: int) -> tuple[bytes, Iterator[bytes]]:
    head = b""
    while len(head) < size and (chunk := next(chunks, None)) is not None:
        head += chunk
    return head, chunks


def chunks_of(file: IO[bytes] | io.BufferedIOBase) -> Iterator[bytes]:
    """As they arrive, so that a pipe is not waited for."""
    return iter(partial(getattr(file, "read1", file.read), _CHUNK), b"")


def as_reader(chunks: Iterator[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_Chunks(chunks), _CHUNK)


def _is_compressed(head: bytes) -> bool:
    return head.startswith(_GZIP) or any(magic.match(head) for magic in _DECODERS)


def _decompress(file: io.BufferedIOBase, head: bytes, stop: Callable[[str], None]) -> Iterator[bytes]:
    """The content of a file that starts with `head`. With no head, its bytes as they are."""
    decoder = next((decoder for magic, decoder in _DECODERS.items() if magic.match(head)), None)
    reader = gzip.GzipFile(fileobj=file) if head.startswith(_GZIP) else file
    try:
        yield from _streams(file, decoder) if decoder else chunks_of(reader)
    except EOFError:
        stop("is cut short inside its compressed stream")
    except tarfile.ReadError:
        stop("is cut short")
    except (OSError, lzma.LZMAError, zlib.error, zstd.ZstdError, zipfile.BadZipFile) as error:
        stop(f"is damaged ({error})")


def _streams(file: io.BufferedIOBase, new_decoder: Callable[[], _Decoder]) -> Iterator[bytes]:
    """xopen, BZ2File and LZMAFile silently stop at padding, or at a later stream that starts badly."""
    data = b""
    while data := data or file.read1(_CHUNK):
        if not (data := data.lstrip(b"\0")):  # padding between streams
            continue
        decoder = new_decoder()
        yield decoder.decompress(data, _CHUNK)
        while not decoder.eof:
            data = file.read1(_CHUNK) if decoder.needs_input else b""
            if decoder.needs_input and not data:
                raise EOFError
            yield decoder.decompress(data, _CHUNK)
        data = decoder.unused_data


class Counted(Iterator[bytes]):
    """Chunks that know how many bytes have gone by, even from a pipe, and show each to `watch`."""

    def __init__(self, chunks: Iterator[bytes], watch: Callable[[bytes], object] = id) -> None:
        self._chunks, self._watch = chunks, watch
        self.size = 0

    def __next__(self) -> bytes:
        self.size += len(chunk := next(self._chunks))
        self._watch(chunk)
        return chunk


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._waiting = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._waiting:
            self._waiting = memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._waiting))
        buffer[:size] = self._waiting[:size]
        self._waiting = self._waiting[size:]
        return size
