"""The results' terms in plain words, for readers who do not know the tool."""

from localfact.types import Category, Cause, Evidence, Method, Stance, Verdict

VERDICTS = {
    Verdict.REFUTED: "Refuted",
    Verdict.ERROR: "Check failed",
    Verdict.UNVERIFIED: "Unverified",
    Verdict.SUPPORTED: "Supported",
    Verdict.NO_CLAIMS: "Nothing to check",
}
SIGNS = {
    Verdict.REFUTED: "✗",
    Verdict.ERROR: "!",
    Verdict.UNVERIFIED: "?",
    Verdict.SUPPORTED: "✓",
    Verdict.NO_CLAIMS: "–",
}
CAUSES = {
    Cause.NOT_IN_CONTEXT: "not in the source text, so it may be made up",
    Cause.NOT_IN_CATALOGUE: "not in the catalogue, so it may be made up",
    Cause.NO_EVIDENCE: "no evidence either way",
    Cause.CONFLICTING: "the evidence disagrees",
    Cause.NOT_CHECKED: "not checked",
}
CATEGORIES = {
    Category.KBQA: "General knowledge",
    Category.GROUNDED: "Against a source text",
    Category.CODE: "Code",
    Category.MATH: "Math",
    Category.SCIENTIFIC: "Citations",
    Category.CONSISTENCY: "Agreement with other answers",
    Category.MIXED: "Mixed",
}
METHODS = {
    Method.NONE: "Not judged",
    Method.RETRIEVAL: "Searched for, and nothing found to judge by",
    Method.NLI: "Judged by a model that read the evidence",
    Method.COMPARISON: "Judged by comparing numbers and dates exactly",
    Method.LLM: "Judged by an LLM that read the evidence",
    Method.ARITHMETIC: "Judged by doing the arithmetic",
    Method.ALGEBRA: "Judged by doing the algebra",
    Method.PROGRAMS: "Judged by running programs that solve the problem",
    Method.TESTS: "Judged by running the tests",
    Method.EXAMPLES: "Judged by running the examples",
    Method.SOLUTIONS: "Judged by running it beside other solutions",
    Method.STATIC: "Judged by reading the code",
    Method.CATALOGUE: "Judged by looking the work up",
    Method.SAMPLES: "Judged by agreement with other answers, which is not proof",
}
STANCES = {Stance.SUPPORTS: "Supports it", Stance.REFUTES: "Contradicts it", Stance.NEUTRAL: "Related"}

DEFINITION = (
    "Claim-level factuality is the share of the claims that the evidence supports. Response-level factuality is the "
    "share of responses in which it supports every claim. Undecided means neither supported nor refuted: it includes "
    "what was not checked or failed, and counts against both. The checker is sometimes wrong, so read the evidence "
    "before acting on a verdict."
)
METRICS_CAVEAT = (
    "Higher is better. These metrics measure likeness and agreement, not truth: use them to choose what to read first."
)


def percent(share: float | None) -> str:
    """Only all is 100%, and only none is 0%."""
    if share is None:
        return "n/a"
    return f"{share if share in (0, 1) else min(0.999, max(0.001, share)):.1%}"


def origin(evidence: Evidence) -> str:
    return ", ".join(filter(None, [evidence.title, evidence.section, evidence.source]))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
