"""localfact index build | search | info"""

import json
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import Progress, TaskID
from rich.text import Text

from localfact.cli.options import ConfigOption, ProfileOption
from localfact.cli.terminal import err, out, plain, progress_bars, warn
from localfact.errors import LocalfactError
from localfact.sources.documents import UNREAD

if TYPE_CHECKING:
    from localfact.index.manifest import Manifest, SourceEntry

app = typer.Typer(help="Build, search and describe indexes of evidence.", no_args_is_help=True)

FolderArgument = Annotated[Path, typer.Argument(metavar="DIR", help="An index folder.")]

_EXTENSIONS = re.compile(
    r"(?:\.(?:gz|bz2|xz|zst|tar|tgz|zip|xml|jsonl?|ndjson|parquet|tsv|zim|bib|txt|md|pdf|docx))+$", re.I
)
_WIDEST_LABEL = 36
_LISTED_SOURCES = 20
_SKIPPED_PARTS = {"pdf": "PDF page", "docx": "embedded document", "tar": "archived item", "zip": "archived item"}
_NAMES_A_WORK = 0.85
_SECONDS_BETWEEN_UPDATES = 0.1


class _Bars:
    """One bar a stage."""

    def __init__(self, bars: Progress) -> None:
        self._bars = bars
        self._tasks: dict[str, TaskID] = {}
        self._next_update = 0.0

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        if stage not in self._tasks:
            # Starting with the first record leaves nothing but the error on the screen when a source has none.
            self._bars.start()
            label = stage if len(stage) <= _WIDEST_LABEL else stage[:_WIDEST_LABEL] + "..."
            self._tasks[stage] = self._bars.add_task(plain(label), total=total)
        if done == total or time.monotonic() >= self._next_update:
            self._bars.update(self._tasks[stage], completed=done, total=total)
            self._next_update = time.monotonic() + _SECONDS_BETWEEN_UPDATES


@app.command()
def build(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="SOURCE...",
            help="Files or folders: Wikipedia dumps, paper catalogues, JSON Lines, text, Markdown, HTML, PDF, DOCX. "
            "They may be compressed or archived.",
        ),
    ],
    folder: Annotated[
        Path | None, typer.Option("--out", metavar="DIR", help="Where to put it; the default is indexes/<source name>.")
    ] = None,
    no_vectors: Annotated[bool, typer.Option("--no-vectors", help="Index words only: far faster to build.")] = False,
    profile: ProfileOption = None,
    config: ConfigOption = None,
) -> None:
    """Build an index from dumps and documents. An index already at DIR is replaced once the new one is complete."""
    from localfact.config import load_profile
    from localfact.index import build_index
    from localfact.models.shelf import Shelf

    folder = folder or Path("indexes") / (_EXTENSIONS.sub("", sources[0].name or Path.cwd().name).strip(".") or "index")
    models = Shelf(load_profile(profile, config))
    bars = progress_bars()
    try:
        manifest = build_index(sources, folder, models, vectors=not no_vectors, progress=_Bars(bars), warn=warn)
    finally:
        if bars.live.is_started:
            bars.stop()
    out.print(plain(f"Built {folder}: {_contents(manifest)}."))


@app.command()
def search(
    folder: FolderArgument,
    query: Annotated[str, typer.Argument(metavar="QUERY", help="Plain words; there is no query syntax.")],
    k: Annotated[int, typer.Option("-k", metavar="N", min=1, help="How many results.")] = 5,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False,
    profile: ProfileOption = None,
    config: ConfigOption = None,
) -> None:
    """Show the passages, and the works of a catalogue, that best match a query."""
    from localfact.config import load_profile
    from localfact.index import Index
    from localfact.models.shelf import Shelf

    if not query.strip():
        raise LocalfactError("The query is empty; give some words to search for.")
    index = Index.open(folder)
    hits = index.search([query], Shelf(load_profile(profile, config)), k)[0]
    # A work whose title the query spells out comes first; other works only fill the places left.
    works = index.search_works(query, k)
    named = [hit for hit in works if hit.score >= _NAMES_A_WORK]
    shown = {hit.passage.source for hit in [*named, *hits]}
    hits = [*named, *hits, *(hit for hit in works if hit.passage.source not in shown)][:k]
    if as_json:
        print(json.dumps([{**asdict(hit.passage), "score": hit.score} for hit in hits], indent=2))
        return
    if not hits:
        err.print("Nothing matches.")
    for rank, hit in enumerate(hits, 1):
        passage = hit.passage
        heading = " / ".join(filter(None, [passage.title, passage.section])) or passage.source
        out.print(
            Text.assemble((plain(f"{rank}. {heading}"), "bold"), (f"  {plain(passage.source)}  {hit.score:.2f}", "dim"))
        )
        for line in passage.text.split("\n"):
            out.print(f"   {plain(line)}")


@app.command()
def info(folder: FolderArgument) -> None:
    """Say what an index holds and how it was built."""
    from localfact.index import Index

    manifest = Index.open(folder).manifest
    vectors = manifest.vectors
    rows = [
        ("Index", f"{folder} (format {manifest.format}, {sum(manifest.files.values()) / 1e6:,.1f} MB)"),
        ("Fingerprint", manifest.fingerprint),
        ("Holds", _contents(manifest)),
        ("Language", manifest.language or "unknown"),
        ("Passages", f"whole sentences, about {manifest.chunking.words} words"),
        ("Embedder", f"{vectors.embedder} ({vectors.dimensions} dimensions)" if vectors else "none"),
    ]
    for label, value in [*rows, *_source_rows(manifest.sources)]:
        out.print(f"{label:<12} {plain(value)}")


def _source_rows(sources: Sequence["SourceEntry"]) -> Iterator[tuple[str, str]]:
    """Among many files, those that were read whole are only counted. Every other one is named."""
    whole: Counter[str] = Counter()
    for source in sources:
        if source.format.startswith(UNREAD):
            yield "Skipped", f"{source.name} ({source.format.removeprefix(UNREAD)})"
        elif len(sources) > _LISTED_SOURCES and not (source.skipped or source.incomplete):
            whole[source.format] += 1
        else:
            remarks = [
                source.format,
                f"{source.skipped:,} skipped" * bool(source.skipped),
                "cut short" * source.incomplete,
            ]
            yield "Source", f"{source.name} ({', '.join(filter(None, remarks))})"
    for name, count in whole.items():
        yield "Sources", f"{_counted(count, 'file')} ({name})"


def _contents(manifest: "Manifest") -> str:
    counts = {
        "document": sum(source.documents for source in manifest.sources),
        "redirect": sum(source.redirects for source in manifest.sources),
        "work": manifest.catalogue.works if manifest.catalogue else 0,
        "passage": manifest.passages,
        "vector": sum(shard.vectors for shard in manifest.vectors.shards) if manifest.vectors else 0,
    }
    text = ", ".join(_counted(count, noun) for noun, count in counts.items() if count)
    skips: Counter[str] = Counter()
    for source in manifest.sources:
        skips["file"] += source.format.startswith(UNREAD)
        skips[_SKIPPED_PARTS.get(source.format, "malformed record")] += source.skipped
    skipped = ", ".join(_counted(count, noun) for noun, count in skips.items() if count)
    return f"{text}; {skipped} skipped" if skipped else text


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
