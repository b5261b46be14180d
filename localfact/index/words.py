"""BM25 over the passages, in Tantivy. Queries are built from terms, so no text is ever query syntax."""

from contextlib import suppress
from pathlib import Path

import tantivy
from tantivy import Occur, Query

from localfact.index import terms
from localfact.index.manifest import WORDS, Manifest, damaged
from localfact.index.segments import joined, seal, write_errors

_WRITER_MEMORY = 256_000_000
_AT_ONCE = 500


class WordsWriter:
    """Tantivy indexes in a thread of its own, while the sources are being read."""

    def __init__(self, folder: Path) -> None:
        schema = tantivy.SchemaBuilder()
        schema.add_unsigned_field("id", fast=True)
        schema.add_text_field("page", tokenizer_name="raw", index_option="basic")
        schema.add_text_field("text", tokenizer_name="whitespace", index_option="freq")
        folder.mkdir()
        self._folder = folder
        self._waiting: list[tantivy.Document] = []
        with write_errors():
            # One thread keeps the passages in order, so that equal scores rank alike in every build.
            self._writer = tantivy.Index(schema.build(), str(folder)).writer(_WRITER_MEMORY, num_threads=1)

    def add(self, passage: int, page: int, terms: str) -> None:
        """Make a passage findable by what `indexed_terms` gave."""
        document = tantivy.Document()
        document.add_unsigned("id", passage)
        document.add_text("page", str(page))
        document.add_text("text", terms)
        self._waiting.append(document)
        if len(self._waiting) >= _AT_ONCE:
            self._flush()

    def _flush(self) -> None:
        """In bursts, since waking Tantivy's thread for each passage costs more than handing it over."""
        with write_errors():
            for document in self._waiting:
                self._writer.add_document(document)
        self._waiting.clear()

    def finish(self) -> None:
        self._flush()
        with write_errors():
            self._writer.commit()
            self._writer.wait_merging_threads()
        seal(self._folder)

    def close(self) -> None:
        with suppress(ValueError, RuntimeError):  # it has finished, or its failure is being reported already
            self._writer.rollback()
            self._writer.wait_merging_threads()


class Words:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._folder = folder
        self._analysis = manifest.analysis
        holders = [*(part.folder for part in manifest.parts if part.passages), manifest.names]
        try:
            with joined([folder / holder / WORDS for holder in holders]) as mirror:
                index = tantivy.Index.open(str(mirror))
                index.config_reader(reload_policy="manual")
                self._schema, self._searcher = index.schema, index.searcher()
        except (ValueError, OSError, LookupError, TypeError) as error:
            raise damaged(folder, error) from None

    def search(self, text: str, limit: int, page: int | None = None, naming: str = "") -> dict[int, float]:
        """Scores by passage id, best first: of all, or of one page's, or of those with every word of a name."""
        words = terms.query_terms(text, self._analysis)
        query = Query.boolean_query([(Occur.Should, Query.term_query(self._schema, "text", w, "freq")) for w in words])
        needed = [("text", word) for word in terms.indexed_terms(naming, self._analysis).split()]
        needed += [("page", str(page))] * (page is not None)
        if needed:
            filters = (Query.const_score_query(Query.term_query(self._schema, *one, "basic"), 0) for one in needed)
            query = Query.boolean_query([(Occur.Must, one) for one in (*filters, query)])
        try:
            hits = self._searcher.search(query, max(min(limit, self._searcher.num_docs), 1), count=False).hits
            ids = self._searcher.fast_field_values("id", [address for _, address in hits])
        except ValueError as error:
            raise damaged(self._folder, error) from None
        scores: dict[int, float] = {}
        for id, (score, _) in zip(ids, hits, strict=True):
            scores.setdefault(int(id or 0), score)
        return scores
