"""An index opened for searching."""

import logging
import math
import re
from collections.abc import Callable, Iterable, Sequence, Set
from os import PathLike
from pathlib import Path
from typing import Self

from localfact.errors import LocalfactError, SetupError
from localfact.index.catalogue import Catalogue
from localfact.index.manifest import CATALOGUE, MANIFEST, Manifest, damaged
from localfact.index.names import NamedPage, Names
from localfact.index.passages import Hit, Passage, in_context
from localfact.index.segments import joined
from localfact.index.store import Store, Stored
from localfact.index.terms import STOP_WORDS, UNSPACED, name_tokens
from localfact.index.vectors import VectorShards
from localfact.index.words import Words
from localfact.models.model_set import ModelSet
from localfact.sources.lines import SURROGATE
from localfact.sources.papers import Work

VECTOR_WEIGHT = 0.5
_CANDIDATES = 100  # from each of BM25 and the vectors
_RERANKED = 20
_NAMED_PAGES = 2
_NAMESAKES = 12
_LONGEST_NAME = 12  # in words
# On the fused scale of 0 to 1: enough to lift a page that the query names over passing mentions of it.
_NAMED_PAGE_BONUS = 0.2
_ENCYCLOPEDIC = {"mediawiki-xml", "wikiextractor", "cirrussearch", "enterprise", "dpr-tsv", "zim"}
_CASELESS = re.compile(f"[{UNSPACED}]")
_log = logging.getLogger(__name__)


class Index:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.path = folder
        self.name = folder.absolute().name if folder.name not in ("", "..") else folder.resolve().name
        self.manifest = manifest
        self.fingerprint = manifest.fingerprint
        self.language = manifest.language
        self.has_passages = manifest.passages > 0
        self.is_encyclopedia = all(one.format in _ENCYCLOPEDIC for one in manifest.sources if one.documents)
        self.catalogue = _open_catalogue(folder, manifest) if manifest.works else None
        self._store = Store(folder, manifest)
        self._names = Names(folder, manifest)
        self._words = Words(folder, manifest)
        self._vectors = VectorShards(folder, manifest.vectors) if manifest.vectors and manifest.embedded else None
        self._share_embedded = manifest.embedded / max(manifest.passages, 1)

    @classmethod
    def open(cls, path: str | PathLike[str], warn: Callable[[str], None] = _log.warning) -> Self:
        """It stays as it is now, whatever is written to its folder later."""
        folder = Path(path).expanduser()
        while True:
            version = _version(folder)
            try:
                index = cls(folder, manifest := Manifest.read(folder))
            except LocalfactError:
                if _version(folder) == version:
                    raise
                continue  # a writer took away some of the files as we opened them
            if manifest.is_partly_embedded and not manifest.has_only_leads_embedded:
                warn(
                    f"The index {folder} is partly embedded ({manifest.embedded:,} of {manifest.passages:,} passages), "
                    "so the rest are found by their words alone; finish it with `localfact index embed`."
                )
            return index

    def search(
        self,
        queries: Sequence[str],
        models: ModelSet,
        k: int,
        *,
        vector_weight: float = VECTOR_WEIGHT,
        rerank: bool = True,
    ) -> list[list[Hit]]:
        """The best `k` passages for each query, best first. Safe to call from several threads."""
        queries = [SURROGATE.sub("\ufffd", query) for query in queries]
        distinct = [query for query in dict.fromkeys(queries) if query.strip() and k > 0 and self.has_passages]
        depth = max(_CANDIDATES, k)
        named = [self._named_pages(query) for query in distinct]
        pools = [
            self._pool(query, nearest, pages, depth, max(_RERANKED, k), vector_weight)
            for query, nearest, pages in zip(distinct, self._nearest(distinct, models, depth), named, strict=True)
        ]
        scored = dict(zip(distinct, pools, strict=True))
        readable = {query: pages for query, pages in zip(distinct, named, strict=True) if models.reranks(query)}
        scored |= _reranked(readable, scored, models) if rerank else {}
        hits = {query: self._best(pool, k) for query, pool in scored.items()}
        return [list(hits.get(query, [])) for query in queries]

    def search_page(self, page: int, query: str, k: int) -> list[Hit]:
        """By words, among the passages of one page."""
        return self._hits(self._words.search(SURROGATE.sub("\ufffd", query), k, page))

    def search_mentions(self, name: str, query: str, k: int) -> list[Hit]:
        """By words, among the passages that have the name."""
        return self._hits(self._words.search(SURROGATE.sub("\ufffd", query), k, naming=name))

    def opening(self, page: int, k: int) -> list[Hit]:
        """The first passages of a page."""
        return self._hits(dict.fromkeys(self._store.page(page)[:k], 0.0))

    def infobox(self, page: int) -> list[Hit]:
        return self._hits(dict.fromkeys(self._store.infobox(self._store.page(page)), 0.0))

    def pages_named(self, text: str) -> list[list[int]]:
        """For each title or alias in the text, the pages that have it: proper names first, then the longest."""
        return [[one.page for one in namesakes] for namesakes in self._names_in(SURROGATE.sub("\ufffd", text))]

    def search_works(self, title: str, k: int) -> list[Hit]:
        """The catalogue's works with the nearest titles, each as a one-line citation scored from 0 to 1."""
        found = self.catalogue.search(SURROGATE.sub("\ufffd", title), k) if self.catalogue else []
        return [Hit(_citation(work), round(similarity, 4)) for work, similarity in found]

    def _nearest(self, queries: list[str], models: ModelSet, depth: int) -> list[dict[int, float]]:
        entry = self.manifest.vectors
        if not (self._vectors and entry and queries):
            return [{} for _ in queries]
        embedder = models.embedder(entry.embedder)
        if embedder.dimensions != entry.dimensions:
            raise SetupError(f"{entry.embedder} is not the model that {self.path} was built with; rebuild the index.")
        return self._vectors.search(embedder.embed(queries, as_queries=True), depth)

    def _pool(
        self, query: str, nearest: dict[int, float], pages: list[NamedPage], depth: int, size: int, weight: float
    ) -> dict[Stored, float]:
        """The candidates worth reranking, with their fused scores."""
        matching = self._words.search(query, depth)
        reserved: list[int] = []
        for page in pages:
            on_page = self._words.search(query, depth, page.page)
            infobox = self._store.infobox(page.passages)
            best_of_infobox = [id for id in on_page if id in infobox][:1]
            reserved += [page.passages[0], *infobox[:1], *best_of_infobox, *list(on_page)[:1]]
            matching |= on_page
        # The nearest of a few vectors may be far from the query, so they count for less while most are missing.
        weight = weight * math.sqrt(self._share_embedded) if nearest else 0
        fused = _fuse(matching, nearest, weight, depth, self._without_vectors(matching))
        for id in {*fused, *reserved}:
            is_named = any(id in page.passages for page in pages)
            # A query that is little more than a name is best answered by the lead.
            opens = any(id == page.passages[0] for page in pages)
            fused[id] = fused.get(id, 0) + _NAMED_PAGE_BONUS * (is_named + opens / 2)
        ranked = sorted(fused, key=lambda id: (-fused[id], id))
        return {self._store.get(id): fused[id] for id in list(dict.fromkeys([*reserved, *ranked]))[:size]}

    def _without_vectors(self, ids: Iterable[int]) -> set[int]:
        if not self._vectors or self._share_embedded == 1:
            return set()
        return {id for id in ids if not self._vectors.holds(id, is_lead=self._store.get(id).page == id)}

    def _named_pages(self, query: str) -> list[NamedPage]:
        pages: dict[int, NamedPage] = {}
        for first, *_ in self._names_in(query):
            pages.setdefault(first.page, first)
        return list(pages.values())[:_NAMED_PAGES]

    def _names_in(self, query: str) -> list[list[NamedPage]]:
        tokens = name_tokens(query)
        lowered = [token.lower() for token in tokens]
        found = []
        start = 0
        while start < len(tokens):
            for end in range(min(start + _LONGEST_NAME, len(tokens)), start, -1):
                words = lowered[start:end]
                is_slight = STOP_WORDS.issuperset(words) or len("".join(words)) < 2
                if is_slight and len(words) < len(tokens):
                    continue
                if pages := self._names.pages_named(" ".join(words), _NAMESAKES):
                    is_proper = any(token[0].isupper() or _CASELESS.match(token) for token in tokens[start:end])
                    found.append((not is_proper, start - end, start, pages))
                    start = end - 1
                    break
            start += 1
        return [pages for *_, pages in sorted(found, key=lambda match: match[:3])]

    def _best(self, pool: dict[Stored, float], k: int) -> list[Hit]:
        best = sorted(pool, key=lambda stored: (-round(pool[stored], 4), stored.id))[:k]
        return [self._hit(stored, pool[stored]) for stored in best]

    def _hits(self, scores: dict[int, float]) -> list[Hit]:
        return [self._hit(self._store.get(id), score) for id, score in scores.items()]

    def _hit(self, stored: Stored, score: float) -> Hit:
        return Hit(
            stored.passage,
            round(score, 4),
            self._names.aliases(stored.page),
            self._store.table(stored),
            stored.page,
            stored.id,
        )


def _reranked(
    named: dict[str, list[NamedPage]], pools: dict[str, dict[Stored, float]], models: ModelSet
) -> dict[str, dict[Stored, float]]:
    """The pools of these queries, scored by the profile's reranker if it has one."""
    pairs = []
    for query, pages in named.items():
        # The reranker cannot know that the query's "Abe" is the passage's "Lincoln" unless it is told.
        aliases = {page.page: page.alias for page in pages}
        pairs += [(query, in_context(stored.passage, aliases.get(stored.page))) for stored in pools[query]]
    if not pairs or not (reranker := models.reranker()):
        return {}
    logits = iter(reranker.score(pairs))
    return {query: {stored: next(logits) for stored in pools[query]} for query in named}


def _citation(work: Work) -> Passage:
    authors = "; ".join(work.authors) + (" et al" if work.more_authors else "")
    parts = [authors, *map(str, work.years[:1]), work.title, *work.venues[:1]]
    return Passage(". ".join(part.rstrip(".") for part in parts if part) + ".", work.title, "Catalogue", work.source)


def _version(folder: Path) -> object:
    try:
        status = (folder / MANIFEST).stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


def _open_catalogue(folder: Path, manifest: Manifest) -> Catalogue:
    try:
        with joined([folder / part.folder / CATALOGUE for part in manifest.parts if part.works]) as mirror:
            return Catalogue(mirror)
    except (SetupError, OSError, ValueError, LookupError, TypeError):
        raise damaged(folder, "its catalogue is unreadable") from None


def _fuse(
    matching: dict[int, float], nearest: dict[int, float], weight: float, depth: int, unembedded: Set[int]
) -> dict[int, float]:
    """A weighted sum of scores, each scaled to 0..1. Unlike ranks, scores show when one side is sure.

    A passage that has no vector yet is not far from the query, so its words have all the weight.
    """
    fused: dict[int, float] = {}
    for scores, share in ((matching, 1 - weight), (nearest, weight)):
        ordered = sorted(scores.values(), reverse=True)
        # What a full list leaves out scores about as its last entry; what a short list leaves out matched nothing.
        floor = ordered[depth - 1] if len(ordered) >= depth and ordered[depth - 1] < ordered[0] else 0
        for id, score in scores.items():
            own = 1 if id in unembedded else share
            fused[id] = fused.get(id, 0) + (own * (score - floor) / (ordered[0] - floor) if score > floor else 0)
    return fused
