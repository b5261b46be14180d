"""BM25 over the passages, in Tantivy. Queries are built from terms, so no text is ever query syntax."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import tantivy
from tantivy import Occur, Query

from localfact.index import terms
from localfact.index.manifest import WORDS, Analysis, damaged
from localfact.index.passages import in_context
from localfact.index.store import Store

_ANALYZER = "localfact"
_BETWEEN_REPORTS = 500
_WRITER_MEMORY = 256_000_000


@contextmanager
def write_errors() -> Iterator[None]:
    """Tantivy reports a full disk as a ValueError."""
    try:
        yield
    except ValueError as error:
        raise OSError(str(error)) from error


@contextmanager
def writable_mirror(folder: Path) -> Iterator[Path]:
    """Links to a Tantivy folder's files, to open it by. Even a reader writes a lock, and the disk may be read-only."""
    with tempfile.TemporaryDirectory(prefix="localfact-") as mirror:
        for file in folder.resolve().iterdir():
            if not file.name.endswith(".lock"):
                (Path(mirror) / file.name).symlink_to(file)
        yield Path(mirror)


def write_words(folder: Path, store: Store, analysis: Analysis, advance: Callable[[int], None]) -> None:
    schema = tantivy.SchemaBuilder()
    schema.add_unsigned_field("id", fast=True)
    schema.add_text_field("page", tokenizer_name="raw", index_option="basic")
    schema.add_text_field("text", tokenizer_name=_ANALYZER, index_option="freq")
    (folder / WORDS).mkdir()
    index = tantivy.Index(schema.build(), str(folder / WORDS))
    index.register_tokenizer(_ANALYZER, terms.analyzer(analysis))
    aliased = store.pages_with_aliases()
    with write_errors():
        # One thread keeps the passages in order, so that equal scores rank alike in every build.
        with index.writer(_WRITER_MEMORY, num_threads=1) as writer:
            for stored in store:
                text = terms.searchable(in_context(stored.passage))
                if stored.opens_page and stored.page in aliased:
                    words = dict.fromkeys(terms.searchable(" ".join(store.aliases(stored.page))).split())
                    text += " " + " ".join(word for word in words if word not in text)
                document = tantivy.Document()
                document.add_unsigned("id", stored.id)
                document.add_text("page", str(stored.page))
                document.add_text("text", text)
                writer.add_document(document)
                if stored.id % _BETWEEN_REPORTS == 0:
                    advance(stored.id)


class Words:
    def __init__(self, folder: Path, analysis: Analysis) -> None:
        self._folder = folder
        self._analysis = analysis
        try:
            with writable_mirror(folder / WORDS) as mirror:
                index = tantivy.Index.open(str(mirror))
                index.config_reader(reload_policy="manual")
                self._schema, self._searcher = index.schema, index.searcher()
        except (ValueError, OSError) as error:
            raise damaged(folder, error) from None

    def search(self, text: str, limit: int, page: int | None = None) -> dict[int, float]:
        """Scores by passage id, best first."""
        # An analyzer keeps state, so threads cannot share one.
        words = dict.fromkeys(terms.analyzer(self._analysis).analyze(terms.searchable(text)))
        query = Query.boolean_query([(Occur.Should, Query.term_query(self._schema, "text", w, "freq")) for w in words])
        if page is not None:
            on_page = Query.const_score_query(Query.term_query(self._schema, "page", str(page), "basic"), 0)
            query = Query.boolean_query([(Occur.Must, on_page), (Occur.Must, query)])
        try:
            hits = self._searcher.search(query, max(min(limit, self._searcher.num_docs), 1), count=False).hits
            ids = self._searcher.fast_field_values("id", [address for _, address in hits])
        except ValueError as error:
            raise damaged(self._folder, error) from None
        return {int(id or 0): score for id, (score, _) in zip(ids, hits, strict=True)}
