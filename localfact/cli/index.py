"""localfact index build | add | embed | verify | search | info"""

import json
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import Progress, TaskID
from rich.text import Text

from localfact.cli.options import ConfigOption, ProfileOption
from localfact.cli.terminal import err, out, plain, progress_bars, warn
from localfact.errors import LocalfactError
from localfact.report import wording

if TYPE_CHECKING:
    from localfact.index.build import Run
    from localfact.index.manifest import Manifest, SourceEntry

app = typer.Typer(help="Build, update, search and describe indexes of evidence.", no_args_is_help=True)

FolderArgument = Annotated[Path, typer.Argument(metavar="DIR", help="An index folder.")]
SpaceOption = Annotated[bool, typer.Option("--ignore-space", help="Start even if the disk looks too small.")]
PublicOption = Annotated[
    bool, typer.Option("--public", help="Do not close the index to those who cannot read its sources.")
]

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


@contextmanager
def _reporting(*, ignore_space: bool = False, public: bool = False) -> Iterator["Run"]:
    from localfact.index.build import Run

    bars = progress_bars()
    try:
        yield Run(_Bars(bars), warn, lambda message: err.print(plain(message)), not ignore_space, public)
    finally:
        if bars.live.is_started:
            bars.stop()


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
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an index of other sources.")] = False,
    public: PublicOption = False,
    ignore_space: SpaceOption = False,
    profile: ProfileOption = None,
    config: ConfigOption = None,
) -> None:
    """Build an index from dumps and documents. If it is stopped, the same command resumes it."""
    from localfact.config import load_profile
    from localfact.index import build_index
    from localfact.models.model_set import ModelSet

    folder = folder or Path("indexes") / (_EXTENSIONS.sub("", sources[0].name or Path.cwd().name).strip(".") or "index")
    models = ModelSet(load_profile(profile, config))
    with _reporting(ignore_space=ignore_space, public=public) as run:
        manifest = build_index(sources, folder, models, vectors=not no_vectors, overwrite=overwrite, **vars(run))
    out.print(plain(f"Built {folder}: {_contents(manifest)}."))


@app.command()
def add(
    folder: FolderArgument,
    sources: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[SOURCE...]", help="New or known files and folders; the default is all that are known."
        ),
    ] = None,
    no_vectors: Annotated[bool, typer.Option("--no-vectors", help="Leave the vectors to `index embed`.")] = False,
    public: PublicOption = False,
    ignore_space: SpaceOption = False,
    profile: ProfileOption = None,
    config: ConfigOption = None,
) -> None:
    """Take new and changed files into an index, and drop deleted ones."""
    from localfact.config import load_profile
    from localfact.index.build import add_to_index
    from localfact.index.manifest import Manifest
    from localfact.models.model_set import ModelSet

    models, before = ModelSet(load_profile(profile, config)), Manifest.read(folder)
    with _reporting(ignore_space=ignore_space, public=public) as run:
        after = add_to_index(folder, sources or [], models, run, vectors=not no_vectors)
    old, new = ({one.name: one.sha256 for one in manifest.sources if not one.unread} for manifest in (before, after))
    counts = {
        "added": len(new.keys() - old.keys()),
        "changed": sum(old.get(name, digest) != digest for name, digest in new.items()),
        "dropped": len(old.keys() - new.keys()),
    }
    changes = ", ".join(f"{wording.count(count, 'file')} {verb}" for verb, count in counts.items() if count)
    out.print(plain(f"{changes or 'No file has changed'}. {folder} holds {_contents(after)}."))


@app.command()
def embed(
    folder: FolderArgument,
    leads: Annotated[bool, typer.Option("--leads", help="Embed only each document's first passage.")] = False,
    ignore_space: SpaceOption = False,
    profile: ProfileOption = None,
    config: ConfigOption = None,
) -> None:
    """Give vectors to the passages that have none, leads first. The index can be searched meanwhile."""
    from localfact.config import load_profile
    from localfact.index.build import embed_index
    from localfact.models.model_set import ModelSet

    models = ModelSet(load_profile(profile, config))
    with _reporting(ignore_space=ignore_space) as run:
        manifest = embed_index(folder, models, run, only_leads=leads)
    out.print(plain(f"Embedded {folder}: {_contents(manifest)}."))


@app.command()
def verify(folder: FolderArgument) -> None:
    """Hold every file of an index against its checksum."""
    from localfact.index import Index
    from localfact.index.manifest import damaged
    from localfact.index.verify import find_damage

    with _reporting() as run:
        faults = find_damage(folder, run.progress)
    if faults:
        raise damaged(folder, ", ".join(faults))
    manifest = Index.open(folder, warn).manifest
    out.print(plain(f"{folder} is intact: {wording.count(len(manifest.files) + 1, 'file')} match their checksums."))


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
    from localfact.models.model_set import ModelSet

    if not query.strip():
        raise LocalfactError("The query is empty; give some words to search for.")
    index = Index.open(folder, warn)
    hits = index.search([query], ModelSet(load_profile(profile, config)), k)[0]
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
    from localfact.index.manifest import DRAFT

    manifest = Index.open(folder, lambda _: None).manifest
    vectors = manifest.vectors
    rows = [
        ("Index", f"{folder} (format {manifest.format}, {sum(manifest.files.values()) / 1e6:,.1f} MB)"),
        ("Fingerprint", manifest.fingerprint),
        ("Holds", _contents(manifest)),
        ("Language", manifest.language or "unknown"),
        ("Passages", f"whole sentences, about {manifest.chunking.words} words"),
        ("Embedder", f"{vectors.embedder} ({vectors.dimensions} dimensions)" if vectors else "none"),
        ("Vectors", _vectors(manifest)),
    ]
    if (folder / DRAFT).exists():
        rows.append(("Unfinished", "a build or an addition is running, or was stopped; its command resumes it"))
    for label, value in [*rows, *_source_rows(manifest.sources)]:
        out.print(f"{label:<12} {plain(value)}")


def _vectors(manifest: "Manifest") -> str:
    if not manifest.vectors:
        return "none; `localfact index embed` adds them" if manifest.passages else "none"
    kinds = Counter("exact" if "Flat" in shard.structure else "compressed" for shard in manifest.vectors.shards)
    shards = ", ".join(wording.count(count, f"{kind} shard") for kind, count in kinds.items())
    if manifest.is_partly_embedded:
        done = f"{manifest.embedded:,} of {manifest.passages:,} passages"
        return f"partly embedded, {done}; `localfact index embed` adds the rest"
    return shards or "none"


def _source_rows(sources: Sequence["SourceEntry"]) -> Iterator[tuple[str, str]]:
    """Among many files, those that were read whole are only counted. Every other one is named."""
    whole: Counter[str] = Counter()
    for source in sources:
        if source.unread:
            yield "Skipped", f"{source.name} ({source.unread})"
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
        yield "Sources", f"{wording.count(count, 'file')} ({name})"


def _contents(manifest: "Manifest") -> str:
    counts = {
        "document": manifest.documents,
        "redirect": sum(source.redirects for source in manifest.sources),
        "work": manifest.works,
        "passage": manifest.passages,
        "vector": manifest.embedded,
    }
    text = ", ".join(wording.count(count, noun) for noun, count in counts.items() if count)
    skips: Counter[str] = Counter()
    for source in manifest.sources:
        skips["file"] += bool(source.unread)
        skips[_SKIPPED_PARTS.get(source.format, "malformed record")] += source.skipped
    skipped = ", ".join(wording.count(count, noun) for noun, count in skips.items() if count)
    return f"{text}; {skipped} skipped" if skipped else text
