"""The report as Markdown: the summary, the leaderboard, and every finding."""

import re
from collections.abc import Iterable, Iterator, Sequence

from localfact.report import wording
from localfact.report.audit import Audit, Response
from localfact.report.distribution import distributions, worst
from localfact.report.files import ResultsFile
from localfact.report.labels import WHOLE, Label, key_of, labels_on, marked_texts, outcome_of
from localfact.report.leaderboard import EXPLANATION, interval, leaderboard
from localfact.report.visible import plain, visible
from localfact.report.wording import count, percent
from localfact.types import Claim, Verdict

_LOWEST_SHOWN = 5
_REVIEWED = {
    "true": "Right, on review",
    "false": "Wrong, on review",
    "unsure": "Unsure, on review",
    "disputed": "Reviewers disagree",
    None: "Comment",
}
# Renderers make links of bare addresses and mentions even when they are escaped, but never inside a code span.
_ADDRESS = re.compile(r"(?:://|//\w|@\w|\w@|\w\.[^\W\d_]{2}|www\.|:[a-z_]+:|\d\.\d+\.\d+\.\d)", re.IGNORECASE)
_WORD = re.compile(r"([\w@/:](?:[\w.@:/+%?=&#~-]*[\w/:])?)")
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", "`": "&#96;", "|": "&#124;", "{": "&#123;"}
    | {sign: f"\\{sign}" for sign in "\\*_[]#~$"}
)


def as_markdown(audit: Audit) -> str:
    blocks = ["# Fact-check report", *(f"**Warning:** {_text(warning)}" for warning in audit.warnings)]
    if audit.has_verdicts:
        blocks += ["## Summary", _list(audit.tally.lines()), wording.DEFINITION, *_leaderboard(audit)]
    for file in audit.files:
        blocks += _metrics(file)
    blocks += _findings(audit)
    blocks.append("## How these results were produced")
    for file in audit.files:
        blocks += [f"### File {_text(file.name)}", f"Signature: {_text(', '.join(file.signatures))}"]
        blocks.append(_table(["In the run file", "Value"], file.run_fields.items()) or "No run file can be shown.")
    return "\n\n".join(filter(None, blocks)) + "\n"


def _leaderboard(audit: Audit) -> list[str]:
    rows = [
        [
            one.name,
            f"{one.tally.records:,}",
            f"{percent(one.claims.value)} ({interval(one.claims)})",
            percent(one.tally.claims.facts.undecided),
            f"{percent(one.responses.value)} ({interval(one.responses)})",
            percent(one.tally.responses.facts.undecided),
            one.not_checked,
            one.left_out,
        ]
        for one in leaderboard(audit)
    ]
    header = ["Model", "Responses", "Claim-level", "Undecided", "Response-level", "Undecided"]
    header += ["Not checked (claims / responses)", "Responses left out"]
    return ["## Leaderboard", _table(header, rows), EXPLANATION] if rows else []


def _metrics(file: ResultsFile) -> Iterator[str]:
    if file.entries:
        yield from (f"## Metrics in {_text(file.name)}", wording.METRICS_CAVEAT)
    for one in distributions(file.entries):
        lowest = worst(file.entries, one.metric, _LOWEST_SHOWN)
        yield from (f"### Metric {_text(one.metric)}", _text(one.summary))
        rows = [[f"{entry.metrics[one.metric]:.3f}", entry.id, entry.opening] for entry in lowest]
        yield _table(["Lowest", "Record", "Response"], rows)


def _findings(audit: Audit) -> Iterator[str]:
    responses = (audit.responses[number] for number in audit.worst_first())
    found = [one for one in responses if one.line.error or _doubted(one) or _are_doubts(one.labels)]
    if found or audit.has_verdicts:
        yield "## Findings"
        yield (
            f"{len(found):,} of {count(len(audit.responses), 'response')} had an error or a claim that is not "
            f"supported{', or a doubt on review' * any(one.labels for one in found)}. All are listed, worst first."
        )
    for response in found:
        verdict = wording.VERDICTS[response.result.verdict if response.result else Verdict.ERROR]
        origin = filter(None, [response.model, response.file * (len(audit.files) > 1)])
        yield f"### {verdict}: {_text(', '.join([response.line.id, *origin]))}"
        if response.row.record and response.row.record.prompt.strip():
            yield f"Question: {_text(response.row.record.prompt)}"
        if error := response.line.error:
            yield f"Error{f' in line {error.line}' * bool(error.line)}: {_text(error.message)}"
        items = [_claim(claim, labels_on(key_of(claim), response.labels)) for claim in _doubted(response)]
        yield "\n".join([*items, *_own_findings(response)])
        yield from (f"Note ({_text(note.code)}): {_text(note.message)}" for note in response.notes)


def _doubted(response: Response) -> list[Claim]:
    """By the checker or by a reviewer."""
    claims = response.result.claims if response.result else ()
    return [
        claim
        for claim in claims
        if claim.verdict is not Verdict.SUPPORTED or _are_doubts(labels_on(key_of(claim), response.labels))
    ]


def _are_doubts(labels: Iterable[Label]) -> bool:
    return any(label.label in ("false", "unsure") or label.comment for label in labels)


def _own_findings(response: Response) -> Iterator[str]:
    texts = {key: _quoted(label.text or "", 2) for key, label in marked_texts(response.labels).items()}
    for key, text in {**texts, WHOLE: " the answer as a whole"}.items():
        if labels := labels_on(key, response.labels):
            yield f"- **{_REVIEWED[outcome_of(labels)]}**:{text}\n{_list(_said(labels), '  ')}"


def _said(labels: Iterable[Label]) -> list[str]:
    return [f"Label by {_text(str(label))}" for label in labels]


def _claim(claim: Claim, labels: Sequence[Label]) -> str:
    name, outcome = wording.VERDICTS[claim.verdict], outcome_of(labels)
    cause = f" ({wording.CAUSES[claim.cause]})" if claim.cause else ""
    if outcome:
        name, cause = _REVIEWED[outcome], f" (the checker said: {name.lower()})"
    parts = [*_said(labels), f"Why: {_text(claim.reason)}"]
    if claim.correction:
        parts.append(f"Suggested correction:{_quoted(claim.correction, 4)}")
    for one in claim.evidence:
        origin = ", ".join(filter(None, [wording.origin(one), one.date]))
        parts.append(f"{wording.STANCES[one.stance]}: “{_text(one.text)}” ({_text(origin)})")
    return f"- **{name}**{cause}:{_quoted(claim.text, 2)}\n{_list(parts, '  ')}"


def _quoted(text: str, indent: int) -> str:
    """Several lines, as of code, keep their layout in a fence that they cannot close."""
    lines = text.strip("\r\n").expandtabs(4).splitlines()
    if len(lines) < 2:
        return f" {_text(text)}"
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return "".join(f"\n{' ' * indent}{line}" for line in (f"{fence}text", *map(visible, lines), fence))


def _list(items: Iterable[str], indent: str = "") -> str:
    return "\n".join(f"{indent}- {item}" for item in items)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(map(_text, row))} |" for row in rows]
    return "\n".join([f"| {' | '.join(header)} |", "|---" * len(header) + "|", *lines]) if lines else ""


def _text(text: str) -> str:
    """For the middle of a line: at its start, a dash or a number would begin a list."""
    parts = _WORD.split(plain(text))
    return "".join(
        f"`{part}`" if number % 2 and _ADDRESS.search(part) else part.translate(_ESCAPES)
        for number, part in enumerate(parts)
    )
