"""The word pass: what the sources hold goes into parts. Each finished part is a point to resume from."""

import hashlib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import fields
from functools import partial

from localfact.errors import LocalfactError
from localfact.index.entries import Entry, Page, prepare
from localfact.index.folder import Draft, Folder
from localfact.index.manifest import NAMES, Analysis, Manifest, SourceEntry
from localfact.index.names import write_names
from localfact.index.parts import SMALL_PART, PartWriter
from localfact.index.terms import analysis_for, guess_language
from localfact.models import runtime
from localfact.sources.listing import Listing
from localfact.sources.reader import Bookmark, Progress, SourceReader, Tally, Warn, require_readable
from localfact.sources.workers import Workers

_FINISHING = "Writing the word index"
_SAMPLED_DOCUMENTS = 200
_LARGE_PART = 1 << 18
_SHARE_OF_A_HUGE_INDEX = 32


def take_in(folder: Folder, draft: Draft, listings: Sequence[Listing], progress: Progress, warn: Warn) -> Manifest:
    """Read on from where the draft stopped. The result has been neither saved nor published."""
    manifest = draft.manifest
    with closing(Workers(runtime.cores())) as workers, closing(_Intake(folder, manifest, workers)) as intake:
        for place in range(draft.listings, len(listings)):
            intake.read(listings[place], place, draft.bookmark if place == draft.listings else None, progress, warn)
        progress(_FINISHING, 0, None)
        manifest = intake.finish_part()
    if not (manifest.passages or manifest.works):
        if any(source.redirects for source in manifest.sources):
            raise LocalfactError(f"{manifest.roots[0].name} holds only redirects; name a dump that has articles too.")
        raise LocalfactError(f"Nothing would be left in {folder.path}; check its sources, or delete the index.")
    if (old := folder.published()) and old.parts == manifest.parts:  # only skipped files were tried again
        progress(_FINISHING, 1, 1)
        return manifest.but(names=old.names)
    if sum(part.rows for part in manifest.parts) > SMALL_PART:
        manifest = folder.save(manifest, len(listings))
    write_names(folder.path, names := folder.new_name(NAMES), manifest)
    progress(_FINISHING, 1, 1)
    return manifest.but(names=names)


def _part_size(rows_before: int) -> int:
    """Small at first, so that little is lost early on; never so small that there are thousands."""
    return max(SMALL_PART, min(rows_before, _LARGE_PART), rows_before // _SHARE_OF_A_HUGE_INDEX)


class _Sample:
    """The start of a source, to tell its language by."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self._declared: str | None = None

    def add(self, entry: Entry) -> None:
        self._declared = self._declared or entry.language
        self.texts.append(entry.sample)

    def language(self) -> str | None:
        # Tools that cut samples paste an English header over pages in any language.
        if self._declared not in (None, "en"):
            return self._declared
        return guess_language(" ".join(self.texts)) or self._declared


class _Intake:
    def __init__(self, folder: Folder, manifest: Manifest, workers: Workers) -> None:
        self._folder, self._manifest = folder, manifest
        self._reader = SourceReader(workers)
        self._part: PartWriter | None = None
        self._next_passage = manifest.next_passage
        # The stemmer goes by the language, so the first passages wait until that is known.
        self._analysis: Analysis | None = manifest.analysis if manifest.next_passage else None
        self._unindexed: list[tuple[int, Page]] = []
        self._sample: _Sample | None = None
        self._reader.prepare = partial(prepare, self._analysis)

    def read(self, listing: Listing, place: int, start: Bookmark | None, progress: Progress, warn: Warn) -> None:
        """The manifest has an entry for each of its files already."""
        by_name = {source.name: source for source in self._manifest.sources}
        sources = [by_name[name] for name, _ in listing.files]
        tallies = [Tally(**{field.name: getattr(one, field.name) for field in fields(Tally)}) for one in sources]
        digests = [bytes.fromhex(source.content_sha256) for source in sources]
        is_sampled = any(root.name == listing.name and root.is_sampled for root in self._manifest.roots)
        is_new = not (is_sampled or any(one.root == listing.name and one.sha256 for one in self._manifest.sources))
        self._sample = None if is_sampled else _Sample()
        size = self._next_size()
        for file, batch in self._reader.batches(listing, tallies, start or Bookmark(), progress, warn):
            for entry in batch.prepared:
                self._add(entry, sources[file].number, listing.name)
                digests[file] = hashlib.sha256(digests[file] + entry.digest).digest()
            if self._part and self._part.rows >= size:
                self._note(listing.name, sources, tallies, digests)
                self._manifest = self._folder.save(self.finish_part(), place, self._reader.bookmark)
                size = self._next_size()
        if is_new and tallies:
            require_readable(listing, tallies)
        self._note(listing.name, sources, tallies, digests)

    def _next_size(self) -> int:
        return _part_size(sum(part.rows for part in self._manifest.parts))

    def _add(self, entry: Entry, file: int, root: str) -> None:
        part = self._part = self._part or PartWriter(self._folder, self._next_passage)
        if entry.redirect:
            part.add_redirect(file, entry.redirect)
        if entry.work:
            part.add_work(file, entry.work)
        if page := entry.page:
            id, self._next_passage = self._next_passage, self._next_passage + len(page.passages)
            part.add_page(id, file, page)
            if self._analysis:
                part.add_terms(id, entry.terms or page.terms(self._analysis))
            else:
                self._unindexed.append((id, page))
            if self._sample:
                self._sample.add(entry)
                if len(self._sample.texts) >= _SAMPLED_DOCUMENTS:
                    self._settle_language(root)

    def _settle_language(self, name: str) -> None:
        if not (self._sample and self._sample.texts and self._part):
            return
        settled = {"language": (language := self._sample.language()), "is_sampled": True}
        roots = tuple(root.model_copy(update=settled) if root.name == name else root for root in self._manifest.roots)
        self._sample, self._analysis = None, self._analysis or analysis_for(language)
        self._manifest = self._manifest.but(roots=roots, analysis=self._analysis)
        self._reader.prepare = partial(prepare, self._analysis)
        for id, page in self._unindexed:
            self._part.add_terms(id, page.terms(self._analysis))
        self._unindexed.clear()

    def _note(self, root: str, sources: list[SourceEntry], tallies: list[Tally], digests: list[bytes]) -> None:
        self._settle_language(root)
        read = {
            source.number: source.model_copy(update={**vars(tally), "content_sha256": digest.hex()})
            for source, tally, digest in zip(sources, tallies, digests, strict=True)
        }
        self._manifest = self._manifest.but(sources=tuple(read.get(one.number, one) for one in self._manifest.sources))

    def finish_part(self) -> Manifest:
        finished = self._part.finish() if self._part else None
        self.close()
        return self._manifest.but(
            parts=(*self._manifest.parts, *filter(None, [finished])), next_passage=self._next_passage
        )

    def close(self) -> None:
        if self._part:
            self._part.close()
        self._part = None
