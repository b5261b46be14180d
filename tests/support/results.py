"""Results written out directly, for tests of what is done with them."""

import json

from localfact.types import Claim, Result, Scores, overall_verdict

SCORES = {"supported": 0.9, "refuted": 0.1, "unverified": 0.5, "error": None}
HOSTILE = '</script><script>alert(1)</script><!--<script><img src="http://127.0.0.1:9/x" onerror=alert(2)> {{ 7*7 }}'


def claim(verdict, text="A claim.", start=None, end=None, **fields):
    """`verdict` may be a cause, for an unverified claim."""
    cause, verdict = (None, verdict) if verdict in SCORES else (verdict, "unverified")
    usual = {"category": "kbqa", "method": "nli", "reason": f"It is {verdict}.", "score": SCORES[verdict]}
    return Claim(text=text, start=start, end=end, verdict=verdict, cause=cause, **{**usual, **fields})


def result(name, *claims, signature="sig", **given):
    """A claim may be just its verdict."""
    claims = [claim(one, f"Claim {n}.") if isinstance(one, str) else one for n, one in enumerate(claims)]
    failed = [one.reason for one in claims if one.verdict == "error"]
    return Result(
        id=str(name),
        category=claims[0].category if claims else None,
        verdict=overall_verdict(claims),
        score=min((one.score for one in claims if one.score is not None), default=None),
        error={"message": failed[0]} if failed else None,
        claims=claims,
        signature=signature,
        input={"response": f"Answer {name}.", **given},
    )


def scores(of, signature="metrics", **metrics):
    return Scores(id=of.id, metrics=metrics, signature=signature, input=of.input)


def save(path, lines, **run):
    """With a run file beside it, of which `run` replaces fields."""
    path.write_text("".join(json.dumps(line.model_dump()) + "\n" for line in lines))
    usual = {"format": 1, "signature": lines[0].signature, "setup": {"judge": "nli"}, "finished": "2026-01-01T00:00:00"}
    path.with_suffix(".run.json").write_text(json.dumps({**usual, "input": {"records": len(lines)}, **run}))
    return path
