"""BM25 over the passages, in Tantivy. Queries are built from terms, so no text is ever query syntax."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import tantivy
from tantivy import Occur, Query

from localfact.index import terms
from localfact.index.manifest import WORDS, Analysis, damaged

_ANALYZER = "localfact"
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
    # Its watcher thread may write that lock again while the folder is being deleted.
    with tempfile.TemporaryDirectory(prefix="localfact-", ignore_cleanup_errors=True) as mirror:
        for file in folder.resolve().iterdir():
            if not file.name.endswith(".lock"):
                (Path(mirror) / file.name).symlink_to(file)
        yield Path(mirror)


class WordsWriter:
    """Tantivy indexes in a thread of its own, while the sources are being read."""

    def __init__(self, folder: Path, analysis: Analysis) -> None:
        self.analysis = analysis
        schema = tantivy.SchemaBuilder()
        schema.add_unsigned_field("id", fast=True)
        schema.add_text_field("page", tokenizer_name="raw", index_option="basic")
        schema.add_text_field("text", tokenizer_name=_ANALYZER, index_option="freq")
        (folder / WORDS).mkdir()
        with write_errors():
            index = tantivy.Index(schema.build(), str(folder / WORDS))
            index.register_tokenizer(_ANALYZER, terms.analyzer(analysis))
            # One thread keeps the passages in order, so that equal scores rank alike in every build.
            self._writer = index.writer(_WRITER_MEMORY, num_threads=1)

    def add(self, passage: int, page: int, text: str) -> None:
        """Make a passage findable by this text. A passage may have several texts."""
        document = tantivy.Document()
        document.add_unsigned("id", passage)
        document.add_text("page", str(page))
        document.add_text("text", terms.searchable(text))
        try:
            self._writer.add_document(document)
        except ValueError as error:
            raise OSError(str(error)) from error

    def finish(self) -> None:
        with write_errors():
            self._writer.commit()
            self._writer.wait_merging_threads()

    def abandon(self) -> None:
        with suppress(ValueError, RuntimeError):  # it has finished, or its failure is being reported already
            self._writer.rollback()
            self._writer.wait_merging_threads()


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
        words = terms.query_terms(text, self._analysis)
        query = Query.boolean_query([(Occur.Should, Query.term_query(self._schema, "text", w, "freq")) for w in words])
        if page is not None:
            on_page = Query.const_score_query(Query.term_query(self._schema, "page", str(page), "basic"), 0)
            query = Query.boolean_query([(Occur.Must, on_page), (Occur.Must, query)])
        try:
            hits = self._searcher.search(query, max(min(limit, self._searcher.num_docs), 1), count=False).hits
            ids = self._searcher.fast_field_values("id", [address for _, address in hits])
        except ValueError as error:
            raise damaged(self._folder, error) from None
        scores: dict[int, float] = {}
        for id, (score, _) in zip(ids, hits, strict=True):
            scores.setdefault(int(id or 0), score)
        return scores
