"""Opening a Parquet file."""

from typing import IO, Any

MAGIC = b"PAR1"
_BUFFER = 1 << 20


def open_table(file: IO[bytes]) -> Any:
    """Takes an open file, because pyarrow would take some names for addresses."""
    from pyarrow import parquet

    # With a buffer, it reads a page at a time and not a whole row group.
    return parquet.ParquetFile(file, buffer_size=_BUFFER, pre_buffer=False)
