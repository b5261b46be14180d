"""Parquet with the columns of JSON Lines, as Hugging Face publishes Wikipedia."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from localfact.files.parquet import MAGIC, open_table
from localfact.sources.base import Document, Problems, Unreadable
from localfact.sources.batches import Records
from localfact.sources.jsonl import row_document
from localfact.sources.streams import Stream
from localfact.sources.wiki.extracted import WIKIPEDIA_ADDRESS

_COLUMNS = {"id", "url", "title", "text", "date"}
_ROWS_AT_ONCE = 200


def recognises(head: bytes) -> bool:
    return head.startswith(MAGIC)


def read(stream: Stream, problems: Problems) -> Records:
    return Records(partial(_parse, stream.name), _rows(stream, problems))


def _parse(file: str, record: tuple[int, dict[str, Any]], problems: Problems) -> Iterator[Document]:
    number, row = record
    try:
        if document := row_document(row, file, number, problems, WIKIPEDIA_ADDRESS):
            yield document
    except ValueError as error:
        problems.skip(None, f"row {number}: {error}")


def _rows(stream: Stream, problems: Problems) -> Iterator[tuple[int, tuple[int, dict[str, Any]]]]:
    from pyarrow import ArrowException

    with stream.as_file() as path, path.open("rb") as file:
        try:
            table = open_table(file)
        except (ArrowException, OSError):
            raise Unreadable("is a Parquet file that is cut short or damaged", "download it again") from None
        columns = [name for name in table.schema_arrow.names if name.strip().lower() in _COLUMNS]
        if "text" not in (name.strip().lower() for name in columns):
            raise Unreadable("is a Parquet file with no `text` column", "give that name to the column to index")
        number = 0
        try:
            for batch in table.iter_batches(_ROWS_AT_ONCE, columns=columns, use_threads=False):
                for row in batch.to_pylist():
                    number += 1
                    stream.share_read = number / table.metadata.num_rows
                    yield sum(len(value) for value in row.values() if isinstance(value, str)), (number, row)
        except (ArrowException, OSError, UnicodeDecodeError):
            problems.stop_early(f"is damaged after row {number:,}")
