"""Scores as one HTML page that needs no other file, no script and no network."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from localfact.errors import LocalfactError
from localfact.report.distribution import Entry, distributions, worst
from localfact.report.files import read_scores


@dataclass(frozen=True)
class _Run:
    name: str
    signatures: Sequence[str]
    entries: Sequence[Entry]


def scores_page(paths: Sequence[Path]) -> str:
    """Each file gets a section of its own, since files may come from different models and settings."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    runs = [_read(path) for path in paths]
    return environment.get_template("scores.html").render(runs=runs, distributions=distributions, worst=worst)


def _read(path: Path) -> _Run:
    lines = [(scores.signature, Entry.of(scores)) for scores in read_scores(path)]
    if not lines:
        raise LocalfactError(f"{path} is empty; give a file that `localfact score -o` wrote.")
    return _Run(path.name, sorted({signature for signature, _ in lines}), [entry for _, entry in lines])
