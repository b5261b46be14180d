"""Parquet, for records and for the documents of an index."""

from collections.abc import Iterator
from typing import IO, Any

from localfact.records.reading import Item, Reading

MAGIC = b"PAR1"
_ROWS_AT_ONCE = 32
_BUFFER = 1 << 20


def open_table(file: IO[bytes]) -> Any:
    """Takes an open file, because pyarrow would take some names for addresses."""
    from pyarrow import parquet

    # With a buffer, it reads a page at a time and not a whole row group.
    return parquet.ParquetFile(file, buffer_size=_BUFFER, pre_buffer=False)


def read_parquet(file: IO[bytes], reading: Reading) -> Iterator[Item]:
    from pyarrow import ArrowException

    number = 0
    try:
        table = open_table(file)
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        reading.limit_unpacking(file.seek(0, 2), sum(group.total_byte_size for group in groups))
        for batch in table.iter_batches(_ROWS_AT_ONCE, use_threads=False):
            for row in batch.to_pylist():
                number += 1
                reading.limit_row(sum(len(value) for value in row.values() if isinstance(value, str | bytes)), number)
                yield Item(number, row)
    except (ArrowException, OSError, ValueError, OverflowError):
        place = f" after row {number:,}" if number else ""
        raise reading.refusal(f"is a Parquet file that is cut short or damaged{place}; export it again") from None
