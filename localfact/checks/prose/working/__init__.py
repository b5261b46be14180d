"""What code can settle before a judge reads a claim: which cell it means, and what the source's figures come to.

The operands are chosen by the claim's words, never by its number. The judge then reads the result as one more
sentence of the evidence, and is left to say whether the claim speaks of that.
"""

from dataclasses import replace

from localfact.checks.prose.case import Case, as_sentence
from localfact.checks.prose.claims.statements import answers_directly
from localfact.checks.prose.working.directions import directions
from localfact.checks.prose.working.figures import Reading
from localfact.checks.prose.working.lookup import focused, look_up
from localfact.checks.prose.working.numbers import work_out
from localfact.checks.prose.working.ranks import ranks

_MOST_QUOTES = 4  # of one working, for the judge
_LONGEST_CLAIM = 600


def worked_out(case: Case) -> Case:
    if not case.quotes or len(case.statement.text) > _LONGEST_CLAIM:
        return case
    reading = Reading(case)
    cells = list(look_up(reading))
    numbers = list(work_out(reading, cells))
    cells = [one for one in cells if not any(one.span.overlaps(own.span) and own.holds is not None for own in numbers)]
    workings = (*numbers, *directions(reading), *ranks(_with_question(reading)), *cells)
    if not (workings or reading.tables):
        return case
    quotes = focused(reading, [quote for one in workings for quote in one.quotes[:_MOST_QUOTES]])
    for one in (one for one in workings if one.wording and (one.holds or one.replacement)):
        own = {quote.evidence for quote in one.quotes}
        last = max(
            (n for n, quote in enumerate(quotes) if quote.evidence in own), key=lambda n: (quotes[n].position, n)
        )
        quotes[last] = replace(quotes[last], reading=f"{as_sentence(quotes[last].reading)} {one.wording}")
    return replace(case, quotes=tuple(quotes), workings=workings)


def _with_question(reading: Reading) -> Reading:
    """A bare "Corby" claims what "Which is the largest?" asks."""
    statement = reading.case.statement
    if not (statement.lead.endswith("?") and answers_directly(statement.text)):
        return reading
    return Reading(replace(reading.case, statement=replace(statement, text=f"{statement.text} {statement.lead}")))
