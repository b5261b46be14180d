"""A catalogue on disk: a Tantivy index of title words and exact keys, with each work stored as JSON."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import tantivy
from pydantic_core import to_json

from localfact.errors import SetupError
from localfact.index.catalogue.titles import FUNCTION_WORDS, main_titles, title_key, title_similarity, title_words
from localfact.index.catalogue.venues import venue_key
from localfact.index.segments import joined, segment_sizes
from localfact.sources.lines import storable
from localfact.sources.papers import Kind, Work

CATALOGUE_FORMAT = 2  # the records of 1 end before `volume`

_MARKER = "catalogue.json"
_WRITER_MEMORY = 256_000_000
_BATCH = 500
_MOST_NAMESAKES = 200
_CANDIDATES = 30
_QUERY_WORDS = 8
_POSTINGS_BUDGET = 150_000  # a query takes its rarest words until their lists add up to this
_INDEXED_AUTHORS = 3
_LONGEST_KEY = 400
_STORED = (
    "source",
    "title",
    "authors",
    "more_authors",
    "years",
    "venues",
    "kind",
    "dois",
    "arxiv",
    "date",
    "retracted",
    "volume",
    "issue",
    "pages",
    "versions",
)
_stored_values = attrgetter(*_STORED)


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("words", tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("keys", tokenizer_name="whitespace", index_option="basic")
    builder.add_bytes_field("work", stored=True, indexed=False)
    builder.add_bytes_field("abstract", stored=True, indexed=False)
    builder.add_unsigned_field("file", stored=True)
    return builder.build()


def _key(kind: str, value: str, detail: object = "") -> str:
    return storable(f"{kind}|{value[:_LONGEST_KEY]}|{detail}".replace(" ", "_"))


@lru_cache(maxsize=1 << 15)
def _counting_keys(venues: tuple[str, ...], doi_prefixes: tuple[str, ...], year: int | None) -> str:
    prefixes = ("", *doi_prefixes) if doi_prefixes else ()
    keys = [_key("prefix", "", prefix) for prefix in prefixes]
    for venue in filter(None, dict.fromkeys(venues)):
        keys += [_key("venue", venue), *(_key("prefix", venue, prefix) for prefix in prefixes)]
        keys += [_key("year", venue, year)] if year else []
    return " ".join(keys)


def _as_json(values: tuple[object, ...]) -> bytes:
    try:
        return to_json(values)
    except ValueError:  # half a surrogate pair
        return json.dumps(values, ensure_ascii=False).encode(errors="replace")


def _author_words(authors: Sequence[str]) -> list[str]:
    """Given names too: telling them from family names would halve the speed of a build."""
    return [f"@{word}" for word in title_words(" ".join(authors[:_INDEXED_AUTHORS])) if len(word) > 1]


def _check_format(folder: Path) -> None:
    try:
        version = json.loads((folder / _MARKER).read_bytes())["format"]
    except (OSError, ValueError, LookupError, TypeError):
        raise SetupError(f"{folder} holds no finished catalogue; run `localfact index build` again.") from None
    if version not in (1, CATALOGUE_FORMAT):
        raise SetupError(
            f"The catalogue in {folder} has format {version}, but this release reads up to {CATALOGUE_FORMAT}; "
            "upgrade localfact or build the index again."
        )


class WorkRow(NamedTuple):
    words: str
    keys: str
    stored: bytes
    abstract: bytes


def work_row(work: Work) -> WorkRow:
    words = title_words(work.title)
    searchable = [word for word in words if word not in FUNCTION_WORDS]
    keys = [_key("title", "".join(words))]
    for main in main_titles(work.title):
        keys.append(_key("main", title_key(main)))
    for doi in work.dois:
        keys.append(_key("doi", doi))
    if work.arxiv:
        keys.append(_key("arxiv", work.arxiv))
    is_preprint = work.kind is Kind.PREPRINT
    year = work.years[0] if work.years else None
    if is_preprint and work.arxiv and year:
        keys.append(_key("year", "arxiv", year))
    if work.dois or work.venues:
        venues = tuple(map(venue_key, work.venues))
        prefixes = tuple([doi.partition("/")[0] for doi in work.dois])
        keys.append(_counting_keys(venues, prefixes, None if is_preprint else year))
    searchable += _author_words(work.authors)
    abstract = work.abstract.encode(errors="replace")
    return WorkRow(" ".join(searchable), " ".join(keys), _as_json(_stored_values(work)), abstract)


def stored_works(folder: Path) -> Iterator[tuple[int, Work]]:
    """Each work of a finished catalogue, after the number of its file."""
    with joined([folder]) as mirror:
        searcher = tantivy.Index.open(str(mirror)).searcher()
        for segment, size in enumerate(segment_sizes(folder)):
            for number in range(size):
                document = searcher.doc(tantivy.DocAddress(segment, number))
                yield document["file"][0], _restore(document)


class CatalogueWriter:
    """Writes one part's catalogue into a new folder. It cannot be opened before `close`."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._writer = tantivy.Index(_schema(), str(folder)).writer(_WRITER_MEMORY, 1)
        self._waiting: list[tantivy.Document] = []

    def add_row(self, row: WorkRow, file: int) -> None:
        document = tantivy.Document()
        document.add_text("words", row.words)
        document.add_text("keys", row.keys)
        document.add_bytes("work", row.stored)
        document.add_bytes("abstract", row.abstract)
        document.add_unsigned("file", file)
        self._waiting.append(document)
        if len(self._waiting) >= _BATCH:
            self._flush()

    def _flush(self) -> None:
        """In bursts, since waking Tantivy's thread for each work costs more than indexing it."""
        for document in self._waiting:
            self._writer.add_document(document)
        self._waiting.clear()

    def close(self) -> None:
        self._flush()
        self._writer.commit()
        self._writer.wait_merging_threads()
        (self._folder / _MARKER).write_text(json.dumps({"format": CATALOGUE_FORMAT}), encoding="utf-8")

    def abandon(self) -> None:
        """Drop what was added, and release the folder."""
        with suppress(ValueError, RuntimeError):  # it is closed, or its failure is being reported already
            self._writer.rollback()
            self._writer.wait_merging_threads()


class Catalogue:
    """Safe among threads."""

    def __init__(self, folder: Path) -> None:
        _check_format(folder)
        try:
            index = tantivy.Index.open(str(folder))
            index.config_reader(reload_policy="manual")
            self._searcher = index.searcher()
        except (OSError, ValueError) as error:
            raise SetupError(f"Cannot open the catalogue in {folder} ({error}); build the index again.") from None
        self._schema = index.schema

    def __len__(self) -> int:
        return self._searcher.num_docs

    def with_identifier(self, kind: str, value: str) -> list[Work]:
        """`kind` is doi or arxiv."""
        return self._with_key(_key(kind, value.lower()))

    def with_title(self, title: str, authors: Sequence[str] = ()) -> list[Work]:
        """Works with this title, with or without a subtitle. Among very many, these authors' come first."""
        key = title_key(title)
        return [work for kind in ("title", "main") if key for work in self._with_key(_key(kind, key), authors)]

    def has_title(self, key: str) -> bool:
        """Whether a whole title has this `title_key`. Far quicker than fetching the works."""
        return self._searcher.doc_freq("keys", _key("title", key)) > 0

    def surplus_as_name(self, word: str) -> int:
        """How many more works have it among their first authors' names than in their title."""
        return self._searcher.doc_freq("words", f"@{word}") - self._searcher.doc_freq("words", word)

    def search(self, title: str, limit: int = 10, authors: Sequence[str] = ()) -> list[tuple[Work, float]]:
        """The nearest titles with their similarity from 0 to 1, best first. Authors help to find candidates."""
        words = {*title_words(title), *_author_words(authors)}
        counted = sorted((count, word) for word in words if (count := self._searcher.doc_freq("words", word)))
        chosen: list[str] = []
        postings = 0
        for count, word in counted[:_QUERY_WORDS]:
            postings += count
            if len(chosen) < 2 or postings <= _POSTINGS_BUDGET:
                chosen.append(word)
        works = self._works(tantivy.Query.boolean_query(self._any_of(chosen)), max(limit, _CANDIDATES))
        scored = [(work, title_similarity(title, work.title)) for work in works]
        return sorted(scored, key=lambda pair: (-pair[1], pair[0].source))[:limit]

    def count(self, venue: str, year: int | None = None) -> int:
        """How many works it holds from a venue, or from one year of it."""
        key = venue_key(venue)
        return self._searcher.doc_freq("keys", _key("year", key, year) if year else _key("venue", key))

    def count_dois(self, venue: str = "", prefix: str = "") -> int:
        """How many works have a DOI: of a venue or of all, with a prefix or with any."""
        return self._searcher.doc_freq("keys", _key("prefix", venue_key(venue), prefix))

    def _any_of(self, words: Iterable[str]) -> list[tuple[tantivy.Occur, tantivy.Query]]:
        return [(tantivy.Occur.Should, tantivy.Query.term_query(self._schema, "words", word, "freq")) for word in words]

    def _with_key(self, key: str, authors: Sequence[str] = ()) -> list[Work]:
        exact = (tantivy.Occur.Must, tantivy.Query.term_query(self._schema, "keys", key, "basic"))
        crowded = self._searcher.doc_freq("keys", key) > _MOST_NAMESAKES
        preferred = self._any_of(_author_words(authors)) if crowded else []
        works = self._works(tantivy.Query.boolean_query([exact, *preferred]), _MOST_NAMESAKES)
        return sorted(works, key=lambda work: work.source)

    def _works(self, query: tantivy.Query, limit: int) -> list[Work]:
        hits = self._searcher.search(query, limit, count=False).hits
        return [_restore(self._searcher.doc(address)) for _, address in hits]


def _restore(document: tantivy.Document) -> Work:
    stored = (tuple(value) if isinstance(value, list) else value for value in json.loads(document["work"][0]))
    values: dict[str, Any] = dict(zip(_STORED, stored, strict=False))
    values.update(kind=Kind(values["kind"]), abstract=document["abstract"][0].decode())
    return Work(**values)
