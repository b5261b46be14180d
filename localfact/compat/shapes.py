"""FacTool's inputs as records, and results as its items. docs/factool.md describes both."""

import ast
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from localfact.checks.citations.match.fields import join_names
from localfact.records import Row, parse_row
from localfact.types import Category, Cause, Claim, Result, Verdict

Item = dict[str, Any]

_NONE = "None"  # FacTool's word for no error, no correction and no result
_EXECUTED = {Verdict.SUPPORTED: "True", Verdict.REFUTED: "False"}
_WRONG_FIELDS = {"title": "wrong_paper_title", "authors": "wrong_paper_author(s)", "year": "wrong_paper_pub_year"}


def category_of(given: Mapping[str, Any]) -> str:
    return str(given.get("category")).strip().lower()


def to_row(given: object, number: int) -> Row:
    """Only FacTool's own fields reach a check: its data sets keep their labels in `claims`."""
    if not isinstance(given, Mapping):
        return parse_row(given, number)
    category = category_of(given)
    fields = {"prompt": given.get("prompt"), "response": given.get("response"), "category": category}
    problem = None
    if category not in _SHAPES:
        problem = f"The input needs a `category`; use one of {', '.join(_SHAPES)}."
    elif category == "med_doc_qa":
        fields |= {"category": Category.GROUNDED.value, "context": fields.pop("prompt")}
        problem = None if fields["context"] else "A `med_doc_qa` input needs the source document as its `prompt`."
    elif category == "code" and given.get("entry_point") != "null":
        fields["entry_point"] = given.get("entry_point")
    row = parse_row(fields, number)
    return replace(row, record=None, problem=problem) if problem else row


def to_item(given: object, result: Result) -> Item:
    own = dict(given) if isinstance(given, Mapping) else {}
    own.pop("other_claims", None)  # of an earlier run, whose item is being checked again
    shape = _SHAPES.get(category_of(own), _kbqa)
    return {
        **own,
        "response_level_factuality": result.verdict is Verdict.SUPPORTED,
        **shape(result),
        "verdict": result.verdict.value,
        **({"error": result.error.message} if result.error else {}),
    }


def summarise(items: Sequence[Item]) -> dict[str, Any]:
    return {
        "average_claim_level_factuality": _share([truth for item in items for truth in _truths(item)]),
        "average_response_level_factuality": _share([item["response_level_factuality"] for item in items]),
        "detailed_information": list(items),
    }


def _truths(item: Item) -> list[bool]:
    """One for each claim, also for what is said of a paper. Code is a single claim, as in FacTool."""
    level = item["claim_level_factuality"]
    if isinstance(level, bool):
        return [level]
    others = item.get("other_claims", ()) if category_of(item) == "scientific" else ()
    listed = [one if isinstance(one, bool) else one["factuality"] for one in level]
    return listed + [one["verdict"] == Verdict.SUPPORTED for one in others]


def is_open_answer(claim: Claim) -> bool:
    """FacTool never asks whether a final answer solves the problem, so not asking must not fail a response."""
    return claim.cause is Cause.NOT_CHECKED and "final_answer" in claim.details


def _share(truths: Sequence[bool]) -> float:
    return sum(truths) / len(truths) if truths else 0.0


def _holds(claim: Claim) -> bool:
    return claim.verdict is Verdict.SUPPORTED


def _others(claims: Sequence[Claim]) -> Item:
    """The claims for which FacTool's lists have no place."""
    listed = [{"claim": claim.text, "verdict": claim.verdict.value, "reasoning": claim.reason} for claim in claims]
    return {"other_claims": listed} if listed else {}


def _med_doc_qa(result: Result) -> Item:
    return {
        "claims": [{"claim": claim.text} for claim in result.claims],
        "evidences": [
            {"evidence": [one.text for one in claim.evidence], "source": [one.source for one in claim.evidence]}
            for claim in result.claims
        ],
        "claim_level_factuality": [
            {
                "reasoning": claim.reason,
                "error": _NONE if _holds(claim) else claim.reason,
                "correction": claim.correction or _NONE,
                "factuality": _holds(claim),
                "claim": claim.text,
                "verdict": claim.verdict.value,
            }
            for claim in result.claims
        ],
    }


def _kbqa(result: Result) -> Item:
    return {**_med_doc_qa(result), "queries": [list(claim.details.get("queries", ())) for claim in result.claims]}


def _code(result: Result) -> Item:
    python = next((claim for claim in result.claims if "language" not in claim.details), None)
    code, details = (python.text, python.details) if python else (result.input.get("response") or "", {})
    calls, outputs = details.get("inputs", []), details.get("outputs", [])
    if not calls and details.get("input") and "actual" in details:  # an example that failed
        calls, outputs = [details["input"]], [[details["actual"]]]
    return {
        "claim": code,
        "testcases_queries": calls,
        "potential_solutions_queries": [*details.get("solutions", ()), code],
        "exec_results": [[_value(shown) for shown in row] for row in outputs],
        "claim_level_factuality": result.verdict is Verdict.SUPPORTED,
        **_others([claim for claim in result.claims if claim is not python]),
    }


def _value(shown: str) -> object:
    """FacTool gives what a call returned. An exception, or what could not be saved as JSON, stays as text."""
    try:
        value = ast.literal_eval(shown)
        json.dumps(value, allow_nan=False)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return shown
    return value


def _math(result: Result) -> Item:
    checked = [claim for claim in result.claims if not is_open_answer(claim)]
    return {
        "claims": [
            {
                "math_calculation": claim.details.get("expression", claim.text),
                "calculated_answer": claim.details.get("stated", claim.text.rpartition("=")[2].strip()),
            }
            for claim in checked
        ],
        "queries": [{"python_snippet": _snippet(claim)} for claim in checked],
        "execution_results": [_EXECUTED.get(claim.verdict, _NONE) for claim in checked],
        "claim_level_factuality": [_holds(claim) for claim in checked],
        "response_level_factuality": bool(checked) and all(map(_holds, checked)),
        **_others([claim for claim in result.claims if is_open_answer(claim)]),
    }


def _snippet(claim: Claim) -> str:
    """The program that gave the value. Arithmetic runs none, and a comment cannot turn checked text into code."""
    value = claim.details.get("value")
    agreeing = (run["source"] for run in claim.details.get("programs", ()) if value and run.get("value") == value)
    return next(agreeing, f"# {' '.join(claim.reason.split())}")


def _scientific(result: Result) -> Item:
    citations = [claim for claim in result.claims if "form" in claim.details]
    cited, found = [_cited(claim) for claim in citations], [_found(claim) for claim in citations]
    return {
        "claims": cited,
        "queries": [paper["paper_title"] for paper in cited],
        "evidences": found,
        "claim_level_factuality": [
            {
                **{f"generated_{key}": value for key, value in paper.items()},
                "actual_paper_title": actual["title"],
                "actual_paper_author(s)": list(actual["author"]),
                "actual_paper_pub_year": actual["pub_year"],
                "error": _wrong_fields(claim),
                "factuality": _holds(claim),
                "verdict": claim.verdict.value,
                "reasoning": claim.reason,
            }
            for claim, paper, actual in zip(citations, cited, found, strict=True)
        ],
        **_others([claim for claim in result.claims if claim not in citations]),
    }


def _cited(claim: Claim) -> Item:
    details = claim.details
    return {
        "paper_title": details["title"] or "",
        "paper_author(s)": join_names(details["authors"]) + " et al." * details["et_al"],
        "paper_pub_year": str(details["year"] or ""),
    }


def _found(claim: Claim) -> Item:
    work = claim.details["found"] or {}
    return {
        "title": work.get("title", ""),
        "author": [join_names([name]) for name in work.get("authors", ())],
        "pub_year": str(work.get("year") or ""),
    }


def _wrong_fields(claim: Claim) -> list[str]:
    wrong = set(claim.details["differs"])
    if claim.cause is Cause.NOT_IN_CATALOGUE and not claim.details["found"]:
        wrong.add("title")
    return [word for field, word in _WRONG_FIELDS.items() if field in wrong]


_SHAPES: Mapping[str, Callable[[Result], Item]] = {
    "kbqa": _kbqa,
    "med_doc_qa": _med_doc_qa,
    "code": _code,
    "math": _math,
    "scientific": _scientific,
}
