"""The report as one HTML page: the summary is drawn here, and the responses by the page's script."""

import hashlib
import json
from typing import Any

from localfact.report import leaderboard, wording
from localfact.report.audit import Audit, Response
from localfact.report.distribution import distributions, score_bins, worst
from localfact.report.factuality import counted_claims
from localfact.report.page import build_page
from localfact.types import Cause, Claim

_ASSETS = ["review.css", "labels.js", "review.js"]


def as_html(audit: Audit) -> str:
    claims = (claim for result in audit.results for claim in counted_claims(result))
    scores = [claim.score for claim in claims if claim.score is not None and claim.cause is not Cause.NOT_CHECKED]
    values = {
        "audit": audit,
        "responses": [{**_response(audit.responses[number]), "position": number} for number in audit.worst_first()],
        "score_bins": score_bins(scores) if scores else [],
        "standings": leaderboard.leaderboard(audit),
        "leaderboard": leaderboard,
        "wording": wording,
        "distributions": distributions,
        "worst": worst,
    }
    return build_page("review.html", _ASSETS, values).html


def _response(response: Response) -> dict[str, Any]:
    line, result, record = response.line, response.result, response.row.record
    if record:
        known = {"id": line.id, **record.model_dump(mode="json", exclude_defaults=True)}
        others = {name: value for name, value in response.row.fields.items() if value not in known.values()}
    else:
        known, others = {name: value for name, value in response.row.fields.items() if name != "gold"}, {}
    fields = {
        **line.model_dump(mode="json", include={"id", "verdict", "category", "score", "error"}),
        "key": response.key,
        "file": response.file,
        "model": response.model,
        "claims": result and list(map(_claim, result.claims)),
        "notes": [dict(note) for note in response.notes],
        "metrics": {name: value for name, value in response.metrics.items() if value is not None},
        # These two stay text, because JavaScript would round long numbers and reorder keys.
        "record" if record else "unread": _json(known) if line.signature else None,
        "others": {name: _json(value) for name, value in others.items() if name != "id" and value is not None},
    }
    return {name: value for name, value in fields.items() if value not in (None, "", [], {})}


def _claim(claim: Claim) -> dict[str, Any]:
    # A label is kept under this key, so it outlives the report and stores none of the text.
    key = hashlib.sha256(json.dumps([claim.text, claim.start, claim.end]).encode()).hexdigest()[:12]
    return {**claim.model_dump(mode="json", exclude_defaults=True), "key": key}


def _json(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
