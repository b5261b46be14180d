"""Parquet: a record a row."""

from collections.abc import Iterator
from typing import IO

from localfact.files.parquet import open_table
from localfact.records.reading import Item, Reading

_ROWS_AT_ONCE = 32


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
