"""What was looked up in a table, or worked out from the source's figures, outweighs a judge's reading."""

from localfact.checks.prose.case import Case
from localfact.checks.prose.judges.base import Opinion


def comes_out_otherwise(case: Case, opinion: Opinion) -> str | None:
    """Where the rules found no calculation and the judge gives one, the `derivation` guard checks that."""
    left = {one.span for one in case.workings if one.holds is None and opinion.derivations}
    return next((one.reason for one in case.workings if one.holds is False and one.span not in left), None)


def refutes_by_a_part(case: Case, opinion: Opinion) -> str | None:
    """A judge takes a total for wrong because each of its parts is another number. One shown them all can add up."""
    if any(one.holds is False for one in case.workings):
        return None
    open_ = next((one.reason for one in case.workings if one.holds is None and not opinion.shown), None)
    right = next((one.reason for one in case.workings if one.wording), None)
    return open_ or (right and f"The figures agree ({right.rstrip('.')}), but the rest is not borne out.")
