"""A verdict rests on a quote, and on a whole one."""

from localfact.checks.prose.case import Case
from localfact.checks.prose.judges.base import Opinion
from localfact.sources.lines import GAP


def cites_nothing(_: Case, opinion: Opinion) -> str | None:
    return None if opinion.cited else "The judge cited no evidence."


def cites_a_gap(_: Case, opinion: Opinion) -> str | None:
    """A sentence that lost a value on its way into a dump proves nothing against another."""
    has_gap = any(GAP in quote.reading for quote in opinion.cited)
    return "The nearest evidence has a gap where the dump lost some of its text." if has_gap else None
