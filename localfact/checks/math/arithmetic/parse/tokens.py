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


# Python 3.11 takes five times as long over `Kind.NUMBER` as over a plain name, and these are read for every token.
NUMBER, VARIABLE, CONSTANT, OPERATOR, POSTFIX, FUNCTION, OPEN, CLOSE = list(Kind)[:8]
BAR, CURRENCY, WORDS, UNIT, RELATION, BREAK, STOP, UNKNOWN = list(Kind)[8:]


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
    OPERATOR: {
        "+": r"+ ＋",
        "-": r"- − – － ‐ ‑",
        "*": r"* × · ⋅ ∙ ∗ ✕ ✖ ＊ \* \times \cdot \ast",
        "/": r"/ ／ ⁄ ∕",
        "÷": r"÷ \div",
        "//": "//",
        "^": "^",
        "mod": r"\bmod \mod",
    },
    RELATION: {EQUALS: "= ＝ &=", ABOUT: r"≈ ≃ ≅ ≒ ~= =~ \approx \simeq \thickapprox"},
    POSTFIX: {"%": r"% ％ \%", "!": "!", "‰": "‰"},
    FUNCTION: {
        "frac": r"\frac \dfrac \tfrac \cfrac",
        "binom": r"\binom \dbinom \tbinom",
        "sqrt": r"\sqrt √",
        "cbrt": "∛",
    },
    CONSTANT: {"pi": r"\pi π"},
    OPEN: {"(": "( （", "[": "[", "{": "{", "floor": r"\lfloor ⌊", "ceil": r"\lceil ⌈"},
    CLOSE: {")": ") ）", "]": "]", "}": "}", "floor": r"\rfloor ⌋", "ceil": r"\rceil ⌉"},
    BAR: {"|": r"| \lvert \rvert \vert"},
    CURRENCY: {"$": r"$ \$ € £ ¥ ￥ ₽ ₹"},
    WORDS: {"°": r"° \degree ℃", "¢": "¢"},
    BREAK: {"\n": r"\[ \] $$ \\"},
    STOP: {
        ",": ", ， 、",
        ".": ". 。 ？ ！ ?",
        ":": ": ：",
        ";": r"""; ； " “ ” « » < > ≤ ≥ ≠ != <= >= == => -> → ⇒ ⟹ ∴ # • — ✓ ✔ ✅ 【 】 \quad \qquad \neq \ne \le \leq
            \ge \geq \lt \gt \to \rightarrow \Rightarrow \implies \iff \Longrightarrow \Leftrightarrow
            \therefore \checkmark \item \hline""",
    },
}
SYMBOLS = {
    spelling: (kind, text)
    for kind, texts in _SPELLINGS.items()
    for text, spellings in texts.items()
    for spelling in spellings.split()
}
OPERAND_ENDS = (NUMBER, CLOSE, POSTFIX, VARIABLE, CONSTANT)
OPERAND_STARTS = (NUMBER, OPEN, CURRENCY, FUNCTION, CONSTANT, VARIABLE)
