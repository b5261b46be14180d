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
from typing import Protocol

from localfact.sources.documents import Problems

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_CHUNK = 1 << 16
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


def is_compressed(head: bytes) -> bool:
    return head.startswith(_GZIP) or any(magic.match(head) for magic in _DECODERS)


def decompress(file: io.BufferedIOBase, head: bytes, problems: Problems) -> Iterator[bytes]:
    """The content of a file that starts with `head`. With no head, its bytes as they are."""
    decoder = next((decoder for magic, decoder in _DECODERS.items() if magic.match(head)), None)
    reader = gzip.GzipFile(fileobj=file) if head.startswith(_GZIP) else file
    try:
        yield from _streams(file, decoder) if decoder else iter(lambda: reader.read1(_CHUNK), b"")
    except EOFError:
        problems.stop_early("is cut short inside its compressed stream")
    except tarfile.ReadError:
        problems.stop_early("is cut short")
    except (OSError, lzma.LZMAError, zlib.error, zstd.ZstdError, zipfile.BadZipFile) as error:
        problems.stop_early(f"is damaged ({error})")


def _streams(file: io.BufferedIOBase, new_decoder: Callable[[], _Decoder]) -> Iterator[bytes]:
    """BZ2File and LZMAFile would take a later stream that starts badly for the end of the file, and say nothing."""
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
