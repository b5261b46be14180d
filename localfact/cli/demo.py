"""`localfact demo`."""

import tempfile
from pathlib import Path

import typer

from localfact.cli.display import show
from localfact.cli.summary import SOME_RECORDS_FAILED
from localfact.cli.terminal import err
from localfact.config import load_profile
from localfact.records import read_rows

_DATA = Path(__file__).parent / "demo_data"


def demo() -> None:
    """Index a small corpus and check a few answers against it, with the real models."""
    from localfact.engine import FactChecker
    from localfact.index import build_index
    from localfact.models.model_set import ModelSet

    failed = False
    with tempfile.TemporaryDirectory(prefix="localfact-") as folder:
        index = Path(folder) / "demo"
        err.print("Indexing the demo's corpus, then checking its answers...\n")
        build_index(sorted(_DATA.glob("corpus.*")), index, ModelSet(load_profile()))
        for result in FactChecker(index).check_many(read_rows(_DATA / "answers.jsonl")):
            show(result)
            failed |= result.error is not None
    if failed:
        raise typer.Exit(SOME_RECORDS_FAILED)
