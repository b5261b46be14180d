"""From users' files and dictionaries to records."""

from localfact.records.columns import Columns
from localfact.records.files import read_rows
from localfact.records.rows import Row, parse_row

__all__ = ["Columns", "Row", "parse_row", "read_rows"]
