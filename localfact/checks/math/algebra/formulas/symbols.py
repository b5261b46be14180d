"""The tokens of a formula, and every spelling of each. A kind is a terminal of the grammar, or parts formulas."""

from dataclasses import dataclass


@dataclass(slots=True)
class Token:
    kind: str
    text: str  # in one spelling, where a symbol has several
    start: int
    end: int
    spaced: bool = False
    in_formula: bool = False  # between LaTeX's delimiters


TRIGONOMETRIC = ("sin", "cos", "tan", "cot", "sec", "csc")
_FUNCTIONS = (*TRIGONOMETRIC, *"sinh cosh tanh ln log exp abs det gcd lcm max min floor rank adj".split())
_GREEK = dict(
    zip(
        "alpha beta gamma delta epsilon theta lambda mu rho sigma tau phi omega Delta ell".split(),
        "αβγδεθλμρστφωΔl",
        strict=True,
    )
)
_SPELLINGS = {
    "PLUS": {"+": "+ ＋"},
    "MINUS": {"-": "- − – － ‐ ‑"},
    "PM": {"±": r"± \pm +/-", "∓": r"∓ \mp"},
    "TIMES": {"*": r"* ∗ \* \ast", "·": r"· ⋅ ∙ \cdot", "×": r"× ✕ \times"},
    "DIV": {"/": r"/ ⁄ ∕", "÷": r"÷ \div"},
    "POW": {"^": "^"},
    "SUB": {"_": "_"},
    "PRIME": {"'": r"' ′ ’ \prime"},
    "BANG": {"!": "!"},
    "PERCENT": {"%": r"% ％ \%"},
    "DEGREE": {"°": r"° \circ \degree degrees"},
    "OPEN": {"(": r"( （ \langle ⟨", "[": "[", "set": r"\{", "floor": r"\lfloor ⌊", "ceiling": r"\lceil ⌈"},
    "CLOSE": {")": r") ） \rangle ⟩", "]": "]", "set": r"\}", "floor": r"\rfloor ⌋", "ceiling": r"\rceil ⌉"},
    "BEGIN": {"{": "{"},
    "END": {"}": "}"},
    "BAR": {"|": r"| \lvert \rvert \vert \mid"},
    "COMMA": {",": ", ， 、"},
    "RELATION": {
        "=": "= ＝ ==",
        "≈": r"≈ ≃ \approx \simeq",
        "<": r"< \lt",
        ">": r"> \gt",
        "≤": r"≤ ⩽ <= \le \leq \leqslant",
        "≥": r"≥ ⩾ >= \ge \geq \geqslant",
        "≠": r"≠ != \ne \neq",
        "∈": r"∈ \in",
        "≡": r"≡ \equiv",
    },
    "ARROW": {"→": r"→ -> \to \rightarrow ⟶ \longrightarrow"},
    "CUP": {"∪": r"∪ \cup"},
    "CONSTANT": {
        "pi": r"π \pi pi",
        "infinity": r"∞ \infty infinity inf oo",
        "dots": r"... … ⋯ \dots \ldots \cdots",
        "nothing": r"∅ \emptyset \varnothing",
        "reals": "ℝ",
        "integers": "ℤ",
    },
    "FUNCTION": {
        **{name: rf"{name} \{name}" for name in _FUNCTIONS},
        **{f"a{name}": rf"a{name} arc{name} \arc{name}" for name in TRIGONOMETRIC},
        "csc": r"csc \csc cosec",
        "lg": r"lg \lg",
        "trace": "tr",
        "sqrt": "sqrt",
        "cbrt": "cbrt",
    },
    "RADICAL": {"sqrt": "√", "cbrt": "∛"},
    "INTEGRAL": {"integral": r"∫ \int"},
    "BIG": {"sum": r"∑ Σ \sum", "product": r"∏ \prod", "limit": r"lim \lim"},
    "MODULO": {"mod": r"mod \mod \bmod \pmod"},
    "VARIABLE": {letter: rf"{letter} \{name} \var{name} {name}" for name, letter in _GREEK.items()},
    "BREAK": {"\n": r"\\ \[ \] \( \) $$ \quad \qquad \newline"},
    "STOP": {
        ".": r""". 。 ？ ！ ? ; ； ： " “ ” « » # • — ✓ ✔ ✅ ✗ ✘ ❌ \checkmark \item \hline => <=> ⇒ ⟹ ⇔ ⟺ ∴ \therefore
            \Rightarrow \implies \iff \Longrightarrow \Leftrightarrow \Longleftrightarrow""",
    },
    "WORD": {"or": r"\lor \vee ∨", "and": r"\land \wedge ∧"},
    "BLANK": {
        "": r"""\left \right \big \Big \bigg \Bigg \bigl \bigr \Bigl \Bigr \biggl \biggr \displaystyle \textstyle
            \limits \nonumber \, \; \: \! \$ $ € £ ¥ ₽ ₹ & ~ `""",
    },
}
SYMBOLS = {
    spelling: (kind, text)
    for kind, texts in _SPELLINGS.items()
    for text, spellings in texts.items()
    for spelling in spellings.split()
}
OPENERS = ("OPEN", "BEGIN", "BAR_OPEN")
CLOSERS = ("CLOSE", "END", "BAR_CLOSE")
SIGNS = ("PLUS", "MINUS", "PM")
OPERATORS = (*SIGNS, "TIMES", "DIV", "POW", "SUB", "CUP")
OPERAND_ENDS = ("NUMBER", "VARIABLE", "CONSTANT", "DIFFERENTIAL", "PRIME", "BANG", "PERCENT", "DEGREE", *CLOSERS)
