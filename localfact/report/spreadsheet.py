"""The report as CSV: a row a claim, in the order of the input."""

import csv
import io
import re
from collections.abc import Iterator

from localfact.report.audit import Audit, Response
from localfact.report.labels import WHOLE, key_of, labels_on, marked_texts, outcome_of
from localfact.report.visible import visible
from localfact.report.wording import origin
from localfact.types import Claim

_COLUMNS = (
    "file id model response_verdict response_score claim_number claim verdict cause score calibrated category method "
    "reason correction evidence sources start end error notes prompt response signature"
).split()
_REVIEW_COLUMNS = ["label", "labels", "response_label", "response_labels"]
_SIGN = "[=+\\-@＝＋－＠]"
_FORMULA = re.compile(rf'[\t\r\n]|[\s"]*{_SIGN}')
# Split at other places than ours, a row loses its quoting, so what follows any separator may start a cell.
_BEFORE_A_SIGN = re.compile(rf'(?<![\s";,])[\s";,]++(?={_SIGN})')
_SEPARATOR = re.compile(r'[;\t\r\n\u2028\u2029]|,"*\Z')
_LONGEST_CELL = 32_767  # Excel's limit, in UTF-16 units; it spills a longer cell into rows of its own
_CUT = " [cut to fit a cell; the results file has all of it]"


def as_csv(audit: Audit) -> str:
    text = io.StringIO()
    text.write("\ufeff")  # without it Excel takes the file for the local code page
    writer = csv.writer(text)
    reviewed = _REVIEW_COLUMNS if any(response.labels for response in audit.responses) else []
    writer.writerow(map(_cell, _COLUMNS + audit.metric_names + reviewed))
    for response in audit.responses:
        metrics = [response.metrics.get(name) for name in audit.metric_names]
        for row in _rows(response):
            writer.writerow(map(_cell, [*map(row.get, _COLUMNS), *metrics, *map(row.get, reviewed)]))
    return text.getvalue()


def _rows(response: Response) -> Iterator[dict[str, object]]:
    line, result, record = response.line, response.result, response.row.record
    shared: dict[str, object] = {
        "file": response.file,
        "id": line.id,
        "model": response.model,
        "response_verdict": result and result.verdict,
        "response_score": result and result.score,
        "category": result and result.category,
        "error": line.error and f"Line {line.error.line}: " * bool(line.error.line) + line.error.message,
        "notes": "\n".join(f"{note.code}: {note.message}" for note in response.notes),
        "prompt": record and record.prompt,
        "response": record and record.response,
        "signature": line.signature,
        **_label_cells(response, WHOLE, "response_"),
    }
    if not (result and result.claims):
        yield shared
    for number, claim in enumerate(result.claims if result else (), 1):
        yield {**shared, "claim_number": number, **_claim_cells(claim), **_label_cells(response, key_of(claim))}
    for key, marked in marked_texts(response.labels).items():
        place = {} if marked.turn else {"start": marked.start, "end": marked.end}
        yield {**shared, "claim": marked.text, **place, **_label_cells(response, key)}


def _label_cells(response: Response, key: str, prefix: str = "") -> dict[str, object]:
    labels = labels_on(key, response.labels)
    return {f"{prefix}label": outcome_of(labels), f"{prefix}labels": "\n".join(map(str, labels))}


def _claim_cells(claim: Claim) -> dict[str, object]:
    return {
        **dict(claim),
        "claim": claim.text,
        "evidence": "\n".join(f"{one.stance}: {one.text}" for one in claim.evidence),
        "sources": "\n".join(map(origin, claim.evidence)),
    }


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = _BEFORE_A_SIGN.sub(lambda gap: gap[0] + "'" * bool(_SEPARATOR.search(gap[0])), visible(value))
    if _FORMULA.match(text):
        text = f"'{text}"
    if len(units := text.encode("utf-16-le")) > 2 * _LONGEST_CELL:
        return units[: 2 * (_LONGEST_CELL - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
    return text
