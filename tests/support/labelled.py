"""Results made to order, for what is done with them after a check."""

from localfact.evaluation.labels import read_examples
from localfact.evaluation.runs import Run
from localfact.records import parse_row
from localfact.types import Claim, Evidence, Result, overall_verdict

SETUP = {"models": {"nli": "a@1"}, "llm": None, "settings": {"judge": "nli"}}
SENTENCE = "The Orla bridge opened in 1974."
_STANCES = {"supported": "supports", "refuted": "refutes"}


def claim(verdict, score, span=(0, 5), category="kbqa", quote=SENTENCE, **fields):
    evidence = [Evidence(text=quote, stance=_STANCES.get(verdict, "neutral"), source="page")] if quote else []
    defaults = {"text": SENTENCE, "method": "nli", "reason": "Because.", "evidence": evidence}
    defaults["cause"] = "no_evidence" if verdict == "unverified" else None
    start, end = span or (None, None)
    return Claim(start=start, end=end, category=category, verdict=verdict, score=score, **(defaults | fields))


def result(*claims, fields=None):
    verdict = overall_verdict(claims)
    scores = [one.score for one in claims if one.score is not None]
    return Result(
        id="1",
        category=claims[0].category if claims else None,
        verdict=verdict,
        score=None if verdict == "error" else min(scores, default=None),
        error={"message": "It failed."} if verdict == "error" else None,
        claims=claims,
        signature="0",
        input=fields or {},
    )


def labelled(*rows):
    """Each row is its fields and then its claims; gives the examples and a run."""
    fields = [{"response": "x" * 100, **row[0]} for row in rows]
    examples = read_examples([parse_row(one, number) for number, one in enumerate(fields, 1)], "set")
    return examples, Run("run", [result(*row[1:], fields=one) for row, one in zip(rows, fields, strict=True)], SETUP)
