"""Records in, results out. docs/input-output.md describes their JSON forms."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, JsonValue, model_validator

RESULT_FORMAT = 1
SCORES_FORMAT = 1

UNDECIDED_SCORE = 0.5
# A context is all that the answer may draw on, so its silence counts against a claim.
NOT_IN_CONTEXT_SCORE = UNDECIDED_SCORE / 2


class Category(StrEnum):
    KBQA = "kbqa"
    GROUNDED = "grounded"
    CODE = "code"
    MATH = "math"
    SCIENTIFIC = "scientific"
    CONSISTENCY = "consistency"
    MIXED = "mixed"


class Verdict(StrEnum):
    """In order of precedence: a record takes the first that one of its claims has."""

    REFUTED = "refuted"
    ERROR = "error"
    UNVERIFIED = "unverified"
    SUPPORTED = "supported"
    NO_CLAIMS = "no_claims"


class Cause(StrEnum):
    """Why a claim is unverified."""

    NOT_IN_CONTEXT = "not_in_context"
    NOT_IN_CATALOGUE = "not_in_catalogue"
    NO_EVIDENCE = "no_evidence"
    CONFLICTING = "conflicting"
    NOT_CHECKED = "not_checked"


class Role(StrEnum):
    """What an LLM does for a check."""

    JUDGING = "judging"
    EXTRACTING = "extracting"
    MATH = "math"
    CODE = "code"


class Method(StrEnum):
    """Who decided a claim."""

    NONE = "none"
    RETRIEVAL = "retrieval"
    NLI = "nli"
    COMPARISON = "comparison"
    LLM = "llm"
    ARITHMETIC = "arithmetic"
    ALGEBRA = "algebra"
    PROGRAMS = "programs"
    TESTS = "tests"
    EXAMPLES = "examples"
    SOLUTIONS = "solutions"
    STATIC = "static"
    CATALOGUE = "catalogue"
    SAMPLES = "samples"


class Stance(StrEnum):
    SUPPORTS = "supports"
    REFUTES = "refutes"
    NEUTRAL = "neutral"


class Metric(StrEnum):
    """The most telling first. Higher is better in all."""

    CONSISTENCY = "consistency"
    SELF_EVALUATION = "self_evaluation"
    SELF_SIMILARITY = "self_similarity"
    BERTSCORE_F1 = "bertscore_f1"
    BERTSCORE_PRECISION = "bertscore_precision"
    BERTSCORE_RECALL = "bertscore_recall"
    CHRF = "chrf"
    BLEU = "bleu"


class Span(NamedTuple):
    """Python string offsets."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Record(Frozen):
    """All that a checker may see of one row: labels and unknown fields never get here."""

    response: str
    prompt: str = ""
    model: str | None = None
    category: Category | None = None
    context: JsonValue = None
    entry_point: str | None = None
    tests: str | None = None
    samples: tuple[str, ...] | None = None
    reference: str | None = None
    claims: tuple[str, ...] | None = None


class Evidence(Frozen):
    """A verbatim quotation. `start` and `end` are set when it comes from the record's `context`."""

    text: str
    stance: Stance
    title: str | None = None
    section: str | None = None
    source: str
    index: str | None = None
    date: str | None = None
    start: int | None = None
    end: int | None = None
    passage: str | None = Field(default=None, exclude_if=lambda text: text is None)  # around a sentence of an index


class Claim(Frozen):
    text: str
    start: int | None
    end: int | None
    category: Category
    verdict: Verdict
    cause: Cause | None = None
    score: float | None = Field(ge=0, le=1)
    calibrated: bool = False
    method: Method
    reason: str
    correction: str | None = None
    evidence: tuple[Evidence, ...] = ()
    details: dict[str, Any] = Field(default_factory=dict)

    @property
    def place(self) -> str | None:
        """Where it stands in a document or a chat, such as "page 2, Methods, paragraph 3"."""
        place = self.details.get("place", {})
        steps = [name for name in ("turn", "page", "section", "paragraph", "line") if name in place]
        return ", ".join(place[name] if name == "section" else f"{name} {place[name]}" for name in steps) or None

    @model_validator(mode="after")
    def _fields_fit_the_verdict(self) -> Self:
        if (self.cause is not None) != (self.verdict is Verdict.UNVERIFIED):
            raise ValueError("a claim has a cause exactly when it is unverified")
        if (self.score is None) != (self.verdict is Verdict.ERROR):
            raise ValueError("a claim lacks a score exactly when it is an error")
        return self


class Note(Frozen):
    """A remark that changes no verdict."""

    code: str
    message: str


class RecordError(Frozen):
    message: str
    line: int | None = None


class Result(Frozen):
    """The outcome for one record: one line of `localfact check -o`."""

    format: int = RESULT_FORMAT
    id: str
    category: Category | None
    verdict: Verdict
    score: float | None
    error: RecordError | None = None
    claims: tuple[Claim, ...] = ()
    notes: tuple[Note, ...] = ()
    signature: str
    input: dict[str, Any]


class Scores(Frozen):
    """The metrics of one record: one line of `localfact score -o`. A null metric has its reason in `notes`."""

    format: int = SCORES_FORMAT
    id: str
    metrics: dict[str, FiniteFloat | None]
    error: RecordError | None = None
    details: dict[str, Any] = Field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    signature: str
    input: dict[str, Any]


def stance_of(verdict: Verdict) -> Stance:
    """That of the evidence which decided the verdict."""
    return {Verdict.SUPPORTED: Stance.SUPPORTS, Verdict.REFUTED: Stance.REFUTES}.get(verdict, Stance.NEUTRAL)


def overall_verdict(claims: Iterable[Claim]) -> Verdict:
    present = {claim.verdict for claim in claims}
    return next((verdict for verdict in Verdict if verdict in present), Verdict.NO_CLAIMS)
