"""Results as a person reads them in a terminal."""

from rich.text import Text

from localfact.cli.terminal import out, plain
from localfact.report.wording import origin
from localfact.types import Claim, Result, Verdict

_COLOURS = {
    Verdict.SUPPORTED: "green",
    Verdict.REFUTED: "red",
    Verdict.UNVERIFIED: "yellow",
    Verdict.ERROR: "magenta",
    Verdict.NO_CLAIMS: "dim",
}
_INDENT = " " * 6


def show(result: Result) -> None:
    category = f" ({result.category})" if result.category else ""
    out.print(Text.assemble((f"Record {plain(result.id)}{category}: ", "bold"), _verdict(result.verdict, result.score)))
    if result.error and not result.claims:
        line = f"Line {result.error.line}: " if result.error.line else ""
        out.print(f"  {line}{plain(result.error.message)}")
    for claim in result.claims:
        _show_claim(claim)
    for note in result.notes:
        out.print(f"  note, {plain(note.code)}: {plain(note.message)}", style="dim")
    out.print()


def _show_claim(claim: Claim) -> None:
    first, *more = claim.text.strip().splitlines() or [""]
    out.print(Text.assemble("  ", _verdict(claim.verdict, claim.score), "  ", plain(first)))
    for line in more:
        out.print(f"{_INDENT}| {' ' * (len(line) - len(line.lstrip()))}{plain(line)}")
    if claim.place:
        out.print(f"{_INDENT}At {plain(claim.place)}", style="dim")
    out.print(f"{_INDENT}{plain(claim.reason)} [{claim.method}{f', {claim.cause}' if claim.cause else ''}]")
    if "doubtful_at" in claim.details and not claim.correction:
        out.print(f"{_INDENT}Most in doubt: “{plain(claim.details['doubtful'])}”")
    if claim.correction:
        out.print(f"{_INDENT}Correction: {plain(claim.correction)}")
    for evidence in claim.evidence:
        out.print(Text.assemble(f"{_INDENT}“{plain(evidence.text)}” ", (f"({plain(origin(evidence))})", "dim")))


def _verdict(verdict: Verdict, score: float | None) -> Text:
    return Text(verdict.value + ("" if score is None else f" {score:.2f}"), style=_COLOURS[verdict])
