"""From a file or standard input to rows: unpack it, tell its form by its content, and hand it to that reader."""

import io
import re
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import IO

from localfact.errors import LocalfactError
from localfact.files import parquet
from localfact.files.compression import Counted, as_reader, chunks_of, unpack, with_head
from localfact.files.encodings import UNDECODED, decode_stream
from localfact.files.json_scanner import FILLER
from localfact.records.columns import Columns, listing
from localfact.records.delimited import Layout, layout_of, read_delimited
from localfact.records.documents import read_docx, read_html, read_pdf
from localfact.records.json_text import NOT_TEXT, read_json
from localfact.records.parquet import read_parquet
from localfact.records.reading import Item, Reading
from localfact.records.rows import Row, parse_row
from localfact.records.tables import no_header
from localfact.records.workbooks import read_workbook
from localfact.sources.documents import docx, pages, pdf
from localfact.sources.lines import LINE_END
from localfact.types import Category

_FORMS = "JSON Lines, JSON, CSV, TSV, XLSX, Parquet, DOCX, PDF, HTML, text or Markdown"
_TEXT_SUFFIXES = {".txt", ".text", ".md", ".markdown", ".bib"}
_COMPRESSION_SUFFIXES = {".gz", ".bz2", ".xz", ".zst", ".zstd"}
_HTML_SUFFIXES = {".html", ".htm", ".xhtml"}
_ZIP = b"PK\x03\x04"
_HTML_OPENING = 1000
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_MAGIC_LENGTH = 8
_HEAD = 1 << 16
_MOST_HELD = 1000
_MOST_LINES = 200_000  # that a response can have
_STARTS_AS_JSON = re.compile(r'\{\s*["\'}]|\[\s*(?:\{|\[\s*\{|\]\s*$)')
_A_RECORD_LINE = re.compile(r'^[ \t]*\{\s*"', re.M)
_KEY = re.compile(r'["\']([^"\'\\\n]{1,80})["\']\s*:|(?<=[\[,])\s*"(\w{1,80})"')
_COLUMN_NAME = re.compile(r"[^\s.!?:]*(?:[ .][^\s.!?:]+){0,3}")
_USUAL_NAMES = Columns()


def read_rows(
    path: Path | None, columns: Columns = _USUAL_NAMES, warn: Callable[[str], None] = lambda warning: None
) -> Iterator[Row]:
    """The rows of a file, or of standard input. A file with none to read is refused before any is returned."""
    reading = Reading(str(path or "Standard input"), columns, warn)
    try:
        with path.open("rb") if path else nullcontext(sys.stdin.buffer) as file:
            yield from _refusing_other_files(_items(file, path, reading), reading)
    except OSError as error:
        raise LocalfactError(f"Cannot read {reading.name} ({error.strerror}); check the path.") from None


def _items(file: IO[bytes], path: Path | None, reading: Reading) -> Iterator[Item]:
    packed, faults = Counted(chunks_of(file)), list[str]()
    head, rest, was_compressed = unpack(as_reader(packed), _MAGIC_LENGTH, faults.append)
    unpacked: Counted = Counted(rest, lambda _: reading.limit_unpacking(packed.size, unpacked.size))
    rest = unpacked
    if head.startswith(_OLD_OFFICE):
        raise reading.refusal(
            "is an old or password-protected Office file; save it as .xlsx or .docx, with no password"
        )
    name = Path(path.stem) if path and path.suffix.lower() in _COMPRESSION_SUFFIXES else path
    if head.lstrip().startswith(b"<"):
        head, rest = with_head(chain([head], rest), _HTML_OPENING)
    reader = _seeking_reader(head, name.suffix.lower() if name else "")
    if reader and file.seekable() and not was_compressed:
        file.seek(0)
        yield from reader(file, reading)
    elif reader:
        with tempfile.TemporaryFile() as copy:
            copy.writelines(chain([head], rest))
            if faults:
                raise reading.refusal(f"{faults[0]}; copy it again")
            copy.seek(0)
            yield from reader(copy, reading)
    else:
        line = 0
        for item in _text_items(_whole_line_ends(decode_stream(head, rest, reading.remark)), name, reading, faults):
            line = item.line
            yield item
        if faults:
            yield Item(line + 1, "", f"The file {faults[0]}, so rows are missing from here on; copy it again.")


def _seeking_reader(head: bytes, suffix: str) -> Callable[[IO[bytes], Reading], Iterator[Item]] | None:
    if head.startswith(_ZIP):
        return _read_office
    if head.startswith(parquet.MAGIC):
        return read_parquet
    if pdf.recognises(head):
        return read_pdf
    # In a text file, HTML is the answer's own. A file that is named as a page may be a mere fragment.
    is_page = not head.lstrip().startswith((b"{", b"[")) if suffix in _HTML_SUFFIXES else pages.is_html(head)
    return read_html if is_page and suffix in ("", *_HTML_SUFFIXES) else None


def _read_office(file: IO[bytes], reading: Reading) -> Iterator[Item]:
    is_word = reading.name.lower().endswith(".docx")
    try:
        with zipfile.ZipFile(file) as archive:
            is_word = docx.recognises(archive)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise reading.refusal(f"is a damaged {'DOCX' if is_word else 'workbook'}; copy or save it again") from None
    file.seek(0)
    return read_docx(file, reading) if is_word else read_workbook(file, reading)


def _whole_line_ends(chunks: Iterator[str]) -> Iterator[str]:
    """No chunk ends between CR and LF."""
    decoder = io.IncrementalNewlineDecoder(None, translate=False)
    yield from map(decoder.decode, chunks)
    yield decoder.decode("", final=True)


def _text_items(chunks: Iterator[str], name: Path | None, reading: Reading, faults: list[str]) -> Iterator[Item]:
    suffix = name.suffix.lower() if name else ""
    head = ""
    for chunk in chunks:
        head += chunk
        if len(head) >= _HEAD or (head.startswith('{"') and "}\n" in head):  # a pipe of records must not be waited for
            break
    head = head.lstrip("\ufeff")
    chunks = chain([head], chunks)
    may_be_prose = not reading.columns.mapped and (suffix in _TEXT_SUFFIXES or not suffix)
    if not head.strip() and len(head) < _HEAD:
        raise reading.refusal(f"{faults[0]}; copy it again" if faults else f"is empty; give it {_FORMS}")
    if _is_json(head, reading.columns, suffix, may_be_prose=may_be_prose):
        return read_json(chunks, reading)
    layout = layout_of(head, reading.columns)
    if layout.header is not None and (not may_be_prose or _is_plainly_a_table(layout, reading.columns, suffix)):
        return read_delimited(chunks, layout, reading)
    if "\0" in head or head.startswith("{\\rtf"):
        raise reading.refusal(f"is in no form that can be checked; give {_FORMS}")
    if may_be_prose and (suffix or not _is_plainly_a_table(layout, reading.columns, suffix)):
        return _whole_text(chunks, name, reading)
    if _A_RECORD_LINE.search(head) or head.lstrip().startswith(("{", "[")):
        return read_json(chunks, reading)
    if suffix in (".csv", ".tsv") or _is_plainly_a_table(layout, reading.columns, suffix):
        raise no_header(layout.rows, reading)
    raise reading.refusal(f"holds no records; give {_FORMS}, and end a text's name in .txt")


def _is_json(head: str, columns: Columns, suffix: str, *, may_be_prose: bool) -> bool:
    """An answer may itself be JSON, or hold some."""
    start = FILLER.match(head).end()  # type: ignore[union-attr]
    starts_so = bool(_STARTS_AS_JSON.match(head, start))
    if not may_be_prose:
        return starts_so
    has_response = columns.has_response(chain.from_iterable(_KEY.findall(head)))
    if suffix:
        return starts_so and has_response and not head[:start].strip()
    lines = [line for line in head.splitlines() if line.strip()]
    mostly_records = 2 * len(_A_RECORD_LINE.findall(head)) >= len(lines) and "```" not in head
    return (starts_so and (has_response or not head[:start].strip())) or (has_response and mostly_records)


def _is_plainly_a_table(layout: Layout, columns: Columns, suffix: str) -> bool:
    """Prose has commas too, and Markdown has tables of questions and answers."""
    above = layout.header or 0
    header, *body = [row for row in layout.rows[above:] if row] or [[]]
    if not body or (above and suffix in (".md", ".markdown")) or (layout.separator == "|" and not header[0].strip()):
        return False
    if len(columns.fields_among(header)) > 1 and layout.header is not None:
        is_in_prose = any(cell.startswith("```") for row in layout.rows[1:above] for cell in row)
        return not is_in_prose and 2 * sum(len(row) == len(header) for row in body) >= len(body) - 1
    if len(header) == 1:
        return not suffix and not above and header[0].lower() == "response"
    is_regular = all(len(row) == len(header) for row in body[:-1] or body)
    are_names = all(_COLUMN_NAME.fullmatch(name) for name in header)
    return is_regular and are_names and not layout.is_padded and (not above or layout.separator == "\t")


def _whole_text(chunks: Iterator[str], name: Path | None, reading: Reading) -> Iterator[Item]:
    parts, length = [], 0
    for chunk in chunks:
        parts.append(chunk)
        reading.limit_row(length := length + len(chunk), 1)
    text = "".join(parts)
    fields = {"id": name.name} if name and name.suffix else {}
    category = {"category": Category.SCIENTIFIC.value} if name and name.suffix.lower() == ".bib" else {}
    starts = [0, *(found.end() for found in islice(LINE_END.finditer(text), _MOST_LINES))] if fields else []
    places = tuple((start, {"line": number}) for number, start in enumerate(starts, 1))
    record = {**fields, "response": text, **category}
    yield Item(1, text, NOT_TEXT) if UNDECODED.search(text) else Item(1, record, places=places)


def _refusing_other_files(items: Iterator[Item], reading: Reading) -> Iterator[Row]:
    """Hold rows back until they show that this is a file of records, with the columns that --map names."""
    columns, held, numbered = reading.columns, list[Row](), enumerate(items, 1)
    lacking, names = columns.not_in({}), dict[str, None]()
    is_recognised = False
    for number, item in numbered:
        held.append(row := _row(item, number, columns))
        is_recognised |= not row.is_unrecognised
        if isinstance(item.value, dict) and lacking:
            lacking &= columns.not_in(item.value)
            names |= dict.fromkeys(item.value)
        if is_recognised and not lacking:
            yield from chain(held, (_row(item, number, columns) for number, item in numbered))
            return
        if number == _MOST_HELD:
            break
    if not held:
        raise reading.refusal("has no rows; give it at least one record")
    if lacking and names:
        raise reading.refusal(f"has no column {listing(sorted(lacking))} among {listing(names)}; correct --map")
    first = next((row for row in held if "raw" not in row.fields), held[0])
    raise LocalfactError(f"{reading.name}, line {first.line}: {first.problem}")


def _row(item: Item, number: int, columns: Columns) -> Row:
    if item.problem is None:
        row = parse_row(item.value, number, item.line, columns, in_cells=item.in_cells)
        return replace(row, places=item.places, unread=item.unread) if item.places else row
    raw = UNDECODED.sub(lambda run: ascii(run[0].encode(errors="surrogateescape"))[2:-1], str(item.value).strip())
    fields = {"raw": raw.encode(errors="replace").decode()}
    return Row(str(number), item.line, fields, problem=item.problem, is_unrecognised=True)
