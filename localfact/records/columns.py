"""Which column of a row is which field of a record."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

from localfact.errors import LocalfactError
from localfact.records.cells import is_empty, structure_in
from localfact.records.chats import is_chat
from localfact.records.exports import EXPORTS, Export
from localfact.types import Record

_OTHER_NAMES = {
    "response": "answer output completion generation prediction reply actual_output generated_answer generated_text "
    "model_answer model_output model_response llm_answer llm_output llm_response assistant_response",
    "prompt": "question input query instruction user_input user_prompt user_query user_message",
    "context": "contexts retrieved_context retrieved_contexts retrieval_context retrieved_documents source_documents",
    "reference": "ground_truth reference_answer expected_answer expected_output",
    "model": "model_name",
    "messages": "conversation conversations contents turns",
}
FIELDS = ("id", *Record.model_fields, "messages", "gold", "gold.factual")
_HOLDING_A_RESPONSE = {"response", "messages"}
_MOST_NAMED = 12
_ABSENT = object()


class ColumnError(ValueError):
    """A fault of the columns' names, which the file's other rows are likely to share."""


@lru_cache(maxsize=1024)
def _bare(name: str) -> str:
    """Without letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name


_FIELD_OF = {_bare(name): field for field in FIELDS for name in (field, *_OTHER_NAMES.get(field, "").split())}


_NO_EXPORT = Export("")
_MARKS = [
    (export, set(map(_bare, export.marks.split())), set(map(_bare, export.unless.split())))
    for export in EXPORTS.values()
]


def field_named(name: str) -> str | None:
    return _FIELD_OF.get(_bare(name))


@dataclass(frozen=True)
class Layout:
    """How one row was read."""

    fields: dict[str, Any]  # the row with each field under its own name
    sources: Mapping[str, str]  # the fields' columns or paths
    mapped: frozenset[str]  # the fields that the user named
    export: Export
    failure: str | None  # why its request got no reply

    @property
    def is_json(self) -> bool:
        return self.export.is_json

    def column_of(self, field: str) -> str:
        return self.sources.get(field, field)


@dataclass(frozen=True)
class Columns:
    """`mapped` pairs fields with their columns, or with "" for none. The other fields go by their usual names."""

    mapped: tuple[tuple[str, str], ...] = ()

    @classmethod
    def parse(cls, pairs: Iterable[str]) -> Self:
        mapped: dict[str, str] = {}
        for pair in pairs:
            name, equals, column = pair.partition("=")
            field = name.strip().lower()
            if not equals or field not in FIELDS or (field == "response" and not column.strip()):
                raise LocalfactError(
                    f"--map cannot read '{pair}'; write FIELD=COLUMN, where FIELD is one of {', '.join(FIELDS)}."
                )
            if mapped.setdefault(field, column.strip()) != column.strip():
                raise LocalfactError(f"--map names two columns for `{field}`; keep one.")
        return cls(tuple(mapped.items()))

    def fields_among(self, names: Iterable[str]) -> set[str]:
        bare = {_bare(name) for name in names if len(name) < 200}
        named = {field for field, column in self.mapped if bare & {_bare(column), _bare(column.partition(".")[0])}}
        return named | {_FIELD_OF[name] for name in bare & _FIELD_OF.keys()}

    def has_response(self, names: Iterable[str]) -> bool:
        names = list(names)
        if "choices" in names or self.fields_among(names) & _HOLDING_A_RESPONSE:
            return True
        return any("response" in export.paths for export in _exports_among(names))

    def not_in(self, row: Mapping[str, Any]) -> set[str]:
        """The mapped columns that a row lacks."""
        return {column for _, column in self.mapped if column and _at_path(row, column) is _ABSENT}

    def read(self, row: Mapping[str, Any]) -> Layout:
        """No column is lost, and reading the fields again changes nothing."""
        mapped = dict(self.mapped)
        export = next((export for export in _exports_among(row) if _is_from(export, row)), _NO_EXPORT)
        paths = {field: path for field, listed in export.paths.items() if (path := _first_filled(row, listed))}
        failure = _first_filled(row, export.failure)
        if failure and "response" in paths and not failure.startswith(paths["response"]):
            failure = None  # such as an assertion that the reply failed
        fields, sources = _renamed(row, paths | mapped)
        if paths.get("id") in row:  # by which its user joins it to the requests
            fields[paths["id"]] = row[paths["id"]]
        return Layout(fields, sources, frozenset(mapped), export, failure and str(_at_path(row, failure)))


def _exports_among(names: Iterable[str]) -> Iterator[Export]:
    names = [name for name in names if len(name) < 200]
    bare = {_bare(part) for name in names for part in (name, name.partition(".")[0])}
    return (export for export, marks, unless in _MARKS if marks <= bare and not unless & bare)


def _is_from(export: Export, row: Mapping[str, Any]) -> bool:
    """A row that has a text as its `response` has been read before, or is the user's own."""
    if "response" not in export.paths:
        return True
    is_read = "logged_response" in row or isinstance(structure_in(row.get("response")), str)
    return not is_read and bool(_first_filled(row, f"{export.paths['response']} {export.failure}"))


def _first_filled(row: Mapping[str, Any], paths: str) -> str | None:
    return next((path for path in paths.split() if _at_path(row, path) not in (_ABSENT, None, "")), None)


def _renamed(row: Mapping[str, Any], mapped: Mapping[str, str]) -> tuple[dict[str, Any], dict[str, str]]:
    chosen = {field: _find(row, column) if column else None for field, column in mapped.items()}
    rivals: dict[str, list[str]] = {}
    for name in row:
        if (field := field_named(name)) and name not in chosen.values() and _fits(field, name, row[name]):
            rivals.setdefault(field, []).append(name)
    if "context" in rivals and not ("context" in mapped or "unmapped_context" in row):
        rivals["context"] = [name for name in rivals["context"] if not is_empty(row[name])] or rivals["context"][:1]
    names = {name: field for field, name in chosen.items() if name is not None}
    for field, found in rivals.items():
        if field in chosen:
            names |= {name: f"unmapped_{name}" for name in found if name == field}
        else:
            names[_choose(field, found)] = field
    sources = {field: name for name, field in names.items()} | dict(mapped)
    renamed = {names.get(name, name): value for name, value in row.items() if name in names or name not in sources}
    for field, column in mapped.items():
        value = _at_path(row, column) if column else None
        renamed[field] = None if value is _ABSENT else value
    if "context" in mapped and is_empty(renamed["context"]):
        renamed.setdefault("unmapped_context", None)  # so that nothing else takes its place
    if "prompt" not in chosen and (extra := _alpaca_input(rivals.get("prompt", []))) and row[extra]:
        renamed["prompt"] = f"{renamed['prompt'] or ''}\n\n{row[extra]}".lstrip()
    return renamed, sources


def listing(names: Iterable[str]) -> str:
    shown = [f"`{name[:40]}`" for name in names if name]
    return ", ".join(shown[:_MOST_NAMED]) + (", ..." if len(shown) > _MOST_NAMED else "") or "none"


def _choose(field: str, names: list[str]) -> str:
    names = [name for name in names if name == field] or [n for n in names if _bare(n) == _bare(field)] or names
    names = [name for name in names if name != _alpaca_input(names)]
    if len(names) > 1:
        raise ColumnError(
            f"The `{field}` could be any of {listing(names)}; keep one, or choose with --map {field}=COLUMN."
        )
    return names[0]


def _alpaca_input(names: list[str]) -> str | None:
    """Beside an `instruction`, `input` is the rest of the prompt."""
    by_bare = {_bare(name): name for name in names}
    return by_bare["input"] if by_bare.keys() == {"instruction", "input"} else None


def _fits(field: str, name: str, value: object) -> bool:
    """A `ground_truth` may be a label, and a `conversation` a title."""
    if _bare(name) == _bare(field):
        return True
    if field == "messages":
        return is_chat(structure_in(value))
    return field != "reference" or not isinstance(value, bool | list | dict)


def _find(row: Mapping[str, Any], column: str) -> str | None:
    return column if column in row else next((name for name in row if _bare(name) == _bare(column)), None)


def _at_path(value: Any, path: str) -> Any:
    """A column, or a part of one such as `choices.0.text`."""
    if isinstance(value, Mapping) and (name := _find(value, path)) is not None:
        return value[name]
    step, dot, rest = path.partition(".")
    if isinstance(value, list) and re.fullmatch(r"-?\d{1,9}", step) and -len(value) <= int(step) < len(value):
        return _at_path(structure_in(value[int(step)]), rest) if dot else value[int(step)]
    # A column's own name may have dots in it.
    for end in reversed([found.start() for found in re.finditer(r"\.", path)] if isinstance(value, Mapping) else ()):
        if (name := _find(value, path[:end])) is not None:
            return _at_path(structure_in(value[name]), path[end + 1 :])
    return _ABSENT
