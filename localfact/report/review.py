"""The report as one HTML page: the summary is drawn here, and the responses by the page's script."""

import json
from typing import Any

from localfact.report import leaderboard, wording
from localfact.report.audit import Audit, Response
from localfact.report.distribution import distributions, score_bins, worst
from localfact.report.factuality import counted_claims
from localfact.report.labels import key_of, place_of
from localfact.report.page import build_page
from localfact.types import Cause, Claim

_SCRIPTS = "labels decisions responses exchange labelling filters signoff review keys toolbar".split()
_ASSETS = ["review.css", *(f"{name}.js" for name in _SCRIPTS)]


def as_html(audit: Audit) -> str:
    claims = (claim for result in audit.results for claim in counted_claims(result))
    scores = [claim.score for claim in claims if claim.score is not None and claim.cause is not Cause.NOT_CHECKED]
    values = {
        "audit": audit,
        "data": _data(audit),
        "score_bins": score_bins(scores) if scores else [],
        "standings": leaderboard.leaderboard(audit),
        "leaderboard": leaderboard,
        "wording": wording,
        "distributions": distributions,
        "worst": worst,
    }
    return build_page("review.html", _ASSETS, values).html


def _data(audit: Audit) -> dict[str, Any]:
    passages: dict[str, int] = {}  # each once, as many quotations share one
    responses = [{**_response(audit.responses[number], passages), "position": number} for number in audit.worst_first()]
    return {"responses": responses, "passages": list(passages), "has_several_files": len(audit.files) > 1}


def _response(response: Response, passages: dict[str, int]) -> dict[str, Any]:
    line, result, record = response.line, response.result, response.row.record
    row = {name: value for name, value in response.row.fields.items() if name != "gold"}
    if record:
        row = (
            {"id": line.id} | row | record.model_dump(include={"response", "prompt", "context"}, exclude_defaults=True)
        )
        row["id"] = line.id if row["id"] in (None, "") else row["id"]
    fields = {
        **line.model_dump(mode="json", include={"id", "verdict", "category", "score", "error"}),
        "key": response.key,
        "record_key": response.record_key,
        "file": response.file,
        "model": response.model,
        "claims": result and [_claim(claim, passages) for claim in result.claims],
        "earlier": [{"prompt": turn.prompt, "response": turn.response} for turn in response.row.earlier],
        "labels": [label.model_dump(exclude={"text"}, exclude_defaults=True) for label in response.labels],
        "notes": [dict(note) for note in response.notes],
        "metrics": {name: value for name, value in response.metrics.items() if value is not None},
        # It stays text for the export, because JavaScript would round long numbers and reorder keys.
        "row" if record else "unread": json.dumps(row, ensure_ascii=False) if line.signature else None,
    }
    return {name: value for name, value in fields.items() if value not in (None, "", [], {})}


def _claim(claim: Claim, passages: dict[str, int]) -> dict[str, Any]:
    fields = claim.model_dump(mode="json", exclude_defaults=True)
    for quote in fields.get("evidence", ()):
        if "passage" in quote:
            quote["passage"] = passages.setdefault(quote["passage"], len(passages))
    place = {name: value for name, value in place_of(claim)._asdict().items() if value is not None}
    return {**fields, **place, "key": key_of(claim)}
