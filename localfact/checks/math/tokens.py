"""The pieces of a text, and the symbols that stand for each kind."""

from dataclasses import dataclass
from enum import Enum, auto


class Kind(Enum):
    NUMBER = auto()
    VARIABLE = auto()
    CONSTANT = auto()
    OPERATOR = auto()
    POSTFIX = auto()
    FUNCTION = auto()
    OPEN = auto()
    CLOSE = auto()
    BAR = auto()
    CURRENCY = auto()
    WORDS = auto()
    UNIT = auto()  # words that follow an operand
    RELATION = auto()
    BREAK = auto()  # the end of a line or a formula, which a calculation may run across
    STOP = auto()
    UNKNOWN = auto()  # notation that we do not read, so nothing that touches it is judged


@dataclass(slots=True)
class Token:
    kind: Kind
    text: str  # in one spelling, where a symbol has several
    start: int
    end: int
    spaced: bool = False
    in_formula: bool = False


EQUALS, ABOUT, IS = "=", "≈", "is"

_SPELLINGS = {
    Kind.OPERATOR: {
        "+": r"+ ＋",
        "-": r"- − – － ‐ ‑",
        "*": r"* × · ⋅ ∙ ∗ ✕ ✖ ＊ \times \cdot \ast",
        "/": r"/ ／ ⁄ ∕",
        "÷": r"÷ \div",
        "//": "//",
        "^": "^",
        "mod": r"\bmod \mod",
    },
    Kind.RELATION: {EQUALS: "= ＝ &=", ABOUT: r"≈ ≃ ≅ ≒ ~= =~ \approx \simeq \thickapprox"},
    Kind.POSTFIX: {"%": r"% ％ \%", "!": "!", "‰": "‰"},
    Kind.FUNCTION: {
        "frac": r"\frac \dfrac \tfrac \cfrac",
        "binom": r"\binom \dbinom \tbinom",
        "sqrt": r"\sqrt √",
        "cbrt": "∛",
    },
    Kind.CONSTANT: {"pi": r"\pi π"},
    Kind.OPEN: {"(": "( （", "[": "[", "{": "{", "floor": r"\lfloor ⌊", "ceil": r"\lceil ⌈"},
    Kind.CLOSE: {")": ") ）", "]": "]", "}": "}", "floor": r"\rfloor ⌋", "ceil": r"\rceil ⌉"},
    Kind.BAR: {"|": r"| \lvert \rvert \vert"},
    Kind.CURRENCY: {"$": r"$ \$ € £ ¥ ￥ ₽ ₹"},
    Kind.WORDS: {"°": r"° \degree ℃", "¢": "¢"},
    Kind.BREAK: {"\n": r"\[ \] $$ \\"},
    Kind.STOP: {
        ",": ", ， 、",
        ".": ". 。 ？ ！ ?",
        ":": ": ：",
        ";": r"""; ； " “ ” « » < > ≤ ≥ ≠ != <= >= == => -> → ⇒ ⟹ ∴ # • — ✓ ✔ ✅ 【 】 \quad \qquad \neq \ne \le \leq \ge
            \geq \lt \gt \to \rightarrow \Rightarrow \implies \iff \Longrightarrow \Leftrightarrow \therefore \checkmark
            \item \hline""",
    },
}
SYMBOLS = {
    spelling: (kind, text)
    for kind, texts in _SPELLINGS.items()
    for text, spellings in texts.items()
    for spelling in spellings.split()
}
OPERAND_ENDS = (Kind.NUMBER, Kind.CLOSE, Kind.POSTFIX, Kind.VARIABLE, Kind.CONSTANT)
OPERAND_STARTS = (Kind.NUMBER, Kind.OPEN, Kind.CURRENCY, Kind.FUNCTION, Kind.CONSTANT, Kind.VARIABLE)
