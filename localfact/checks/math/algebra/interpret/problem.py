"""The problem that a prompt sets. Each word is accounted for, since one more may ask for something else."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import partial, reduce
from itertools import chain

from localfact.checks.math.algebra.formulas.notation import Usage
from localfact.checks.math.algebra.formulas.parser import degrees, derivative, function, integral
from localfact.checks.math.algebra.formulas.statements import Statement, prose_around, read_statements
from localfact.checks.math.algebra.formulas.symbols import TRIGONOMETRIC
from localfact.checks.math.algebra.formulas.tree import (
    CALCULUS,
    Node,
    apply,
    free,
    has,
    is_literal,
    number,
    rewrite,
    settle,
    variable,
    walk,
)
from localfact.checks.math.algebra.interpret import vocabulary
from localfact.checks.math.algebra.interpret.conditions import condition, joined
from localfact.checks.math.algebra.interpret.definitions import Definitions, is_name

_FIRST_MARK = 0xE000  # a formula stands in the prompt's words as one character from here on
_F = "([\ue000-\ue0ff])"
_MOST_FORMULAS = 30
_MOST_CHAT = 6  # more unknown words than this tell a story
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "i": 1, "ii": 2, "iii": 3, "iv": 4}
_COUNTS = dict(zip("two three four five six seven eight nine ten".split(), range(2, 11), strict=True))


class Kind(Enum):
    VALUE = auto()  # an indefinite integral is one too
    ROOTS = auto()
    REGION = auto()


@dataclass(frozen=True, slots=True)
class Problem:
    kind: Kind
    target: Node  # the expression, or the condition to solve
    definitions: Definitions
    givens: tuple[Node, ...] = ()
    unknowns: tuple[str, ...] = ()
    form: str = ""  # that the answer must have
    domain: str = ""  # "real" or "complex", where the prompt says so
    is_rough: bool = False
    is_guessed: bool = False  # the prompt names the operation, but has other words too
    formulas: tuple[Node, ...] = ()  # as the prompt wrote them


class _Unread(Exception):
    pass


def read_problem(prompt: str, usage: Usage) -> Problem | None:
    if vocabulary.OTHER_MATHEMATICS.search(prompt):
        return None
    for said, meant in vocabulary.SPOKEN.items():
        prompt = said.sub(meant, prompt)
    # The log of "log base 2" is a word, and so is a hyphen.
    statements = [
        one for one in read_statements(prompt, usage) if one.nodes or not re.fullmatch("[a-z]+|-", one.span.of(prompt))
    ]
    try:
        return _Reader(prompt, statements).problem() if 0 < len(statements) <= _MOST_FORMULAS else None
    except _Unread:
        return None


@dataclass(slots=True)
class _Formula:
    nodes: list[Node]
    relations: list[str] = field(default_factory=list)


class _Reader:
    """It takes known phrases out of the prompt's words one by one, until only formulas and fillers are left."""

    def __init__(self, prompt: str, statements: list[Statement]) -> None:
        self._formulas = [_Formula(one.nodes, one.relations) for one in statements]
        self._written = tuple(node for one in statements for node in one.nodes)
        self._definitions = Definitions()
        self._givens: list[Node] = []
        prose = prose_around(prompt, statements)
        for place, one in reversed(list(enumerate(statements))):
            prose = f"{prose[: one.span.start]} {chr(_FIRST_MARK + place)} {prose[one.span.end :]}"
        sentences = re.split(r"(?<!w\.r\.t)[.!?](?:\s|$)|[\n。？]", prose.lower().replace("’", "'"))
        kept = " , ".join(one for one in sentences if re.search(_F, one) or vocabulary.MATTERS.search(one))
        words = re.findall(rf"{_F[1:-1]}|w\.r\.t|[^\W_]+(?:'[a-z]+)?|[,=]", kept)
        self._words = f" {' '.join(word for word in words if word not in vocabulary.ARTICLES)} "
        for said, meant in vocabulary.PARAPHRASES.items():
            self._words = re.sub(f" (?:{said.replace('#', _F)})(?= )", f" {meant}", self._words)
        self._original = self._words

    def _take(self, pattern: str) -> re.Match[str] | None:
        if match := re.search(f" (?:{pattern})(?= )", self._words):
            self._words = self._words[: match.start()] + self._words[match.end() :]
        return match

    def _formula(self, mark: str) -> _Formula:
        formula = self._formulas[ord(mark) - _FIRST_MARK]
        if not formula.nodes:
            raise _Unread
        return formula

    def _node(self, mark: str) -> Node:
        """Of `x = 1`, the 1."""
        return self._formula(mark).nodes[-1]

    def _operand(self, mark: str) -> Node:
        if self._formula(mark).relations:
            raise _Unread
        return self._node(mark)

    def _replace(self, pattern: str, make: Callable[..., Node]) -> None:
        while match := re.search(f" (?:{pattern})(?= )", self._words):
            self._formulas.append(_Formula([make(*map(self._operand, filter(None, match.groups())))]))
            mark = chr(_FIRST_MARK + len(self._formulas) - 1)
            self._words = f"{self._words[: match.start()]} {mark}{self._words[match.end() :]}"

    def problem(self) -> Problem:
        is_rough = self._take(vocabulary.ROUNDING.replace("#", _F)) is not None
        forms = [form for form, words in vocabulary.FORMS.items() if re.search(rf" (?:{words}) ", self._words)]
        is_complete = re.search(r" (?:completely|fully) ", self._words) is not None
        while self._take(vocabulary.MANNER.replace("#", _F)) or self._take("|".join(vocabulary.FORMS.values())):
            pass
        domain = next((word for word in ("complex", "real") if f" {word} " in self._words), "")
        self._compose()
        operation = self._operation()
        problem = operation or self._plain()
        strange = " ".join(word for word in re.sub(_F, "", self._words).split() if word not in vocabulary.FILLERS)
        is_named = (
            operation
            or forms
            or has(problem.target, *CALCULUS)
            or (problem.kind is not Kind.VALUE and vocabulary.ASKS_TO_SOLVE.search(re.sub(_F, "#", self._original)))
        )
        if strange and (not is_named or self._may_ask_for_more(strange)):
            raise _Unread
        form = forms[0] if forms and problem.kind is Kind.VALUE else ""
        if form in ("factored", "expanded") and (self._givens or has(problem.target, *CALCULUS)):
            form = ""  # it names the method
        form = "completely factored" if form == "factored" and is_complete else form
        return replace(
            problem, form=form, domain=domain, is_rough=is_rough, is_guessed=bool(strange), formulas=self._written
        )

    def _may_ask_for_more(self, strange: str) -> bool:
        """Words that we do not know are chat, unless they are mathematics or name a thing: "the reciprocal of"."""
        heads = re.findall(r"(\S+) of(?= )|(?:what(?:'s| is| are)|find|give|state|get) (\S+)", self._original)
        words = set(strange.split())
        return bool(len(words) > _MOST_CHAT or vocabulary.MATTERS.search(strange) or words.intersection(chain(*heads)))

    def _compose(self) -> None:
        """Formulas that are partly told in words."""
        self._replace(rf"log(?:arithm)? (?:to )?base {_F} of {_F}", lambda base, of: function("log", of, base))
        for words, name in vocabulary.FUNCTIONS.items():
            self._replace(rf"(?:{words}) of {_F}", partial(function, name))
        self._replace(
            rf"rows? (?:are )?{_F} (?:, )?(?:{_F} (?:, )?)?(?:and )?{_F}", lambda *rows: apply("matrix", *rows)
        )
        if " sum of " in self._words and re.search(f"{_F} , {_F} , ", self._words):
            return
        self._replace(
            rf"(?:multiply|product of) {_F} (?:by|and|with) {_F}|{_F} times {_F}", lambda *two: apply("*", *two)
        )
        self._replace(rf"dot product of (?:vectors )?{_F} and {_F}", lambda *two: apply("*", *two))
        self._replace(rf"(?:add|sum of) {_F} (?:and|to) {_F}", lambda *two: apply("+", *two))
        self._replace(rf"divide {_F} by {_F}|{_F} divided by {_F}", lambda *two: apply("/", *two))
        self._replace(rf"square (?:of )?(?:matrix )?{_F}", lambda base: apply("^", base, number(2)))
        self._replace(rf"subtract {_F} from {_F}", lambda less, whole: apply("-", whole, less))

    def _range(self) -> tuple[str | None, list[Node]]:
        """The variable, if it is named, and the ends: "from x = 1 to 3", "over [0, 1]", "for k from 1 to 9"."""
        if found := self._take(
            rf"(?:(?:for|as|with) {_F} (?:goes |runs |going )?)?(?:from|between|for) {_F} (?:up to|to|and|through) {_F}"
        ):
            named = self._formula(found[1] or found[2])
            return named.nodes[0].text if found[1] or named.relations else None, [
                self._node(found[2]),
                self._node(found[3]),
            ]
        if found := self._take(rf"(?:over|on) (?:interval )?{_F}"):
            if len(ends := self._node(found[1]).args) != 2:
                raise _Unread
            return None, list(ends)
        return None, []

    def _operation(self) -> Problem | None:
        by = self._take(rf"(?:with respect to|w\.r\.t|wrt) {_F}")
        name = self._operand(by[1]).text if by else None
        if found := self._take(
            r"(?:(first|second|third|fourth|2nd|3rd) )?(?:order )?(?:partial )?derivative|differentiate"
        ):
            order = _ORDINALS.get(found[1] or "first") or int(found[1][0])
            return self._derivative(name, order)
        if found := self._take(r"(?:(?:in)?definite |improper )?integral|integrate|anti ?derivative|area under"):
            (named, ends), body = self._range(), self._subject()
            name = name or named or self._variable(body)
            if "area" in found[0]:  # below the axis it may count either way
                body = apply("either", body, function("abs", body), text="reach")
            return self._value(body if has(body, "integral") and not ends else integral(body, ends, name))
        if (
            found := self._take(
                rf"(?:as|when|for) {_F} (?:(?:approaches|(?:goes|tends) (?:to|towards?)|to) )?(positive |negative "
                rf"|minus )?{_F}(?: from (left|right|above|below))?"
            )
            if re.search(r" (?:limit|approach|tend|converge)", self._words)
            else None
        ):
            self._take(r"(?:one sided )?limit|approach|tend to|converge to")
            point = (
                apply("negate", self._node(found[3])) if found[2] in ("negative ", "minus ") else self._node(found[3])
            )
            side = {"left": "-", "below": "-", "right": "+", "above": "+"}.get(found[4], "")
            return self._value(Node("limit", (self._subject(), point), self._operand(found[1]).text, side))
        if self._take(r"critical points"):
            slope = self._derivative(name, 1)
            equation = apply("=", slope.target, number(0))
            if slope.givens or has(slope.target, "/", "function", "negate"):
                raise _Unread  # also where it has no derivative
            return Problem(Kind.ROOTS, equation, self._definitions, (equation,), (slope.target.text,))
        if found := self._take(r"determinant|inverse|invert|transpose|trace|rank|eigenvalues"):
            return self._of_matrix(found[0].strip())
        return self._of_roots() or self._sequence() or self._sum()

    def _variable(self, body: Node) -> str:
        parameters = [parameter for parameter, _ in self._definitions.functions.values()]
        names = free(body)
        if self._definitions.parameters or not (parameters or len(names) <= 1 or "x" in names):
            raise _Unread
        return parameters[0] if parameters else min(names) if len(names) == 1 else "x"

    def _derivative(self, name: str | None, order: int) -> Problem:
        body = self._subject()
        if has(body, "derivative"):
            return self._value(body)
        name = name or self._variable(body)
        # A response calls the function f or y, whether the prompt did or not.
        self._definitions.functions.setdefault("f", (name, body))
        if "y" not in free(body):
            self._definitions.expressions.setdefault("y", body)
        return self._value(derivative(body, name, order))

    def _of_matrix(self, word: str) -> Problem:
        matrix = self._subject()
        if not has(matrix, "matrix"):
            raise _Unread
        self._definitions.expressions.setdefault("A", matrix)
        if word == "eigenvalues":
            shifted = apply("-", matrix, apply("*", variable("λ"), variable("I")))
            equation = apply("=", apply("function", shifted, text="det"), number(0))
            return Problem(Kind.ROOTS, equation, self._definitions, (equation,), ("λ",))
        if word in ("inverse", "invert"):
            return self._value(apply("^", matrix, number(-1)))
        return self._value(apply("function", matrix, text="det" if word == "determinant" else word))

    def _of_roots(self) -> Problem | None:
        pattern = (
            r"(sum|product|number|largest|greatest|larger|smallest|least|smaller|how many) (?:of )?(?:all )?(?:of )?"
            r"(?:distinct |possible )?(real )?(?:possible )?(?:solutions?|roots?|zeros?|values? of #)"
        )
        if not (found := self._take(pattern.replace("#", _F))):
            return None
        self._words += "roots "
        roots = self._plain()
        if roots.kind is not Kind.ROOTS or len(roots.unknowns) > 1:
            raise _Unread
        way = {"n": "count", "h": "count", "g": "largest"}.get(found[1][0]) or {
            "larger": "largest",
            "least": "smallest",
            "smaller": "smallest",
        }.get(found[1], found[1])
        target = apply("roots", variable(roots.unknowns[0]), roots.target, text=f"{way} {found[2] or ''}")
        return replace(roots, kind=Kind.VALUE, target=target)

    def _sequence(self) -> Problem | None:
        """Its first terms are listed, or given by the first and their difference or ratio."""
        asked = re.search(rf" (?:sum of first (\S+) terms|(\d+)(?:st|nd|rd|th) term|sum to {_F}|sum of) ", self._words)
        if not asked:
            return None
        if listed := self._take(rf"{_F}(?: , {_F}){{2,}}"):
            terms = [self._operand(mark) for mark in re.findall(_F, listed[0])]
        elif (step := self._take(rf"common (difference|ratio) (?:of |is )?{_F}")) and (
            first := self._take(rf"first term (?:of |is )?{_F}")
        ):
            terms = [self._node(first[1])]
            for _ in range(2):
                terms.append(apply("+" if step[1] == "difference" else "*", terms[-1], self._node(step[2])))
            terms.append(Node("dots"))
        elif asked[1] and (
            kind := self._take(r"(?:positive )?(?:(odd|even) )?(?:positive |natural )?(?:integers|numbers)")
        ):
            terms = [number({"odd": 2 * place - 1, "even": 2 * place}.get(kind[1], place)) for place in (1, 2, 3)]
        elif asked[1] and (series := self._take(_F + "(?= (?:, )?$)")) and has(self._node(series[1]), "dots"):
            terms = _summands(self._node(series[1]))
        else:
            return None
        self._take(re.escape(asked[0].strip()))
        if not (asked[1] or asked[2]):
            return self._value(reduce(lambda total, term: apply("+", total, term), terms))
        known = terms[: terms.index(Node("dots"))] if Node("dots") in terms else terms
        if asked[2]:
            return self._value(apply("term", number(int(asked[2][:9])), *known))
        count = (
            number(_COUNTS[asked[1]])
            if asked[1] in _COUNTS
            else self._node(asked[1])
            if re.fullmatch(_F, asked[1])
            else None
        )
        if count is None:
            raise _Unread
        return self._value(apply("sum", apply("term", variable("#"), *known), number(1), count, text="#"))

    def _sum(self) -> Problem | None:
        if not self._take(r"sum(?:mation)?"):
            return None
        (name, ends), is_all = self._range(), self._take(r"(?:all )?(?:integers|whole numbers)")
        if is_all and ends:
            return self._value(apply("sum", variable("#"), *ends, text="#"))
        body = self._subject()
        if not ends and not has(body, "sum", "dots", "matrix"):
            raise _Unread
        return self._value(apply("sum", body, *ends, text=name or self._variable(body)) if ends else body)

    def _sort(self) -> list[Node]:
        """Sorts the formulas that are left into definitions and givens, and returns the bare ones."""
        self._signs()
        bare = []
        formulas = [self._formula(mark) for mark in re.findall(_F, self._words)]
        is_alternative = self._take(rf"(?<={_F} )or(?= {_F})") is not None
        ranges = [
            self._formula(mark) for mark in re.findall(rf" (?:in|on|over) (?:interval |range )?{_F}", self._words)
        ]
        for formula in formulas:
            first = formula.nodes[0]
            if not formula.relations and formula in ranges and first.op in ("tuple", "list", "left-open", "right-open"):
                names = {name for one in formulas for node in one.nodes for name in free(node)}
                self._given(_Formula([variable(min(names, default="x")), first], ["∈"]))
            elif not formula.relations:
                bare.append(first)
            elif formula.relations == ["="] and self._defines(first, formula.nodes[1]):
                self._definitions.define(first, formula.nodes[1])
            else:
                self._given(formula)
        self._words = re.sub(_F, "", self._words)
        self._givens = [self._resolved(given) for given in self._givens]
        if is_alternative:
            if len(self._givens) != 2 or any(given.op == "=" for given in self._givens):
                raise _Unread
            self._givens = [apply("or", *self._givens)]
        return bare

    def _defines(self, name: Node, meaning: Node) -> bool:
        if not is_name(name) or name.text in self._definitions.functions or name.text in free(meaning):
            return False
        return bool(free(meaning)) if name.op == "call" else has(meaning, "matrix")

    def _given(self, formula: _Formula) -> None:
        if (given := condition(formula.nodes, formula.relations)) is None:
            raise _Unread
        if given.op == "and" and any(part.text in TRIGONOMETRIC for node in self._written for part in walk(node)):
            given = settle(given, {"degree": 0})
            if not has(given, "pi") and any(part.text in ("90", "180", "360") for part in walk(given)):
                given = rewrite(given, lambda part: degrees(part) if part.op == "number" else part)
        self._givens += given.args if given.op == "and" and set(formula.relations) == {"="} else [given]

    def _between(self, name: str | None, low: Node, high: Node) -> None:
        """Its ends may count or not."""
        if len(names := {name} if name else free(apply("list", *self._givens))) != 1:
            raise _Unread
        for sign in "≤<":
            self._given(_Formula([low, variable(min(names)), high], [sign, sign]))
        self._givens[-2:] = [apply("either", *self._givens[-2:], text="reach")]

    def _signs(self) -> None:
        """Conditions that are told in words: a quadrant, "positive"."""
        names = sorted({name for node in self._written for name in free(node)})
        if found := self._take(r"(?!in )(\w+) quadrant|quadrant (\S+)|(acute|obtuse)(?: angle)?"):
            word = found[2] or found[1] or {"acute": "i", "obtuse": "ii"}[found[3]]
            word = self._node(word).text.lower() if re.fullmatch(_F, word) else word
            quadrant = int(word[0]) if word[:1].isdigit() else _ORDINALS.get(word)
            if quadrant is None or len(names) != 1:
                raise _Unread
            low, high = (degrees(number(90 * turn)) for turn in (quadrant - 1, quadrant))
            self._givens += [apply("<", low, variable(names[0])), apply("<", variable(names[0]), high)]
        if found := self._take(
            r"(positive|negative)(?: real)? (?:solutions?|roots?|values?|numbers?)|(?:is|are|be) (positive|negative)"
        ):
            if len(names) > 1 and not self._take(r"all variables|variables|both|all"):
                raise _Unread
            sign = ">" if "positive" in found[0] else "<"
            self._givens += [apply(sign, variable(name), number(0)) for name in names]

    def _resolved(self, node: Node) -> Node:
        if (resolved := self._definitions.resolve(node)) is None:
            raise _Unread
        return resolved

    def _name_functions(self) -> None:
        """Beside a derivative or an integral, y = x^2 is a function and no equation."""
        for given in list(self._givens):
            if given.op == "=" and given.args[0].op == "variable" and free(given.args[1]) - {given.args[0].text}:
                self._definitions.define(*given.args)
                self._givens.remove(given)

    def _subject(self) -> Node:
        """The one expression that an operation applies to."""
        bare = self._sort()
        self._name_functions()
        known = [body for _, body in self._definitions.functions.values()] + list(
            self._definitions.expressions.values()
        )
        names = {*self._definitions.functions, *self._definitions.expressions}
        bare = [
            node for node in dict.fromkeys(bare) if node.op != "variable" or node.text not in names or len(known) > 1
        ]
        subjects = [self._definitions.expand(self._resolved(node)) for node in bare] or known
        if len(subjects) != 1:
            raise _Unread
        return subjects[0]

    def _value(self, target: Node) -> Problem:
        target = self._resolved(target)
        if re.search(_F, self._words) and self._sort():
            raise _Unread
        equations = [given for given in self._givens if given.op == "="]
        if equations:
            target = apply("given", target, joined("and", self._givens))
        unknowns = sorted({name for given in equations for name in free(given)})
        return Problem(Kind.VALUE, target, self._definitions, tuple(self._givens), tuple(unknowns))

    def _plain(self) -> Problem:
        """An expression to work out, or relations to solve."""
        wants_zeros = self._take(r"zeroe?s|roots") is not None
        if " limit " in self._words and any(has(node, "limit") for node in self._written):
            self._take("limit")
        name, ends = self._range() if re.search(f" (?:between|from) {_F} (?:and|to) ", self._words) else (None, [])
        bare = self._sort()
        if any(has(node, *CALCULUS, "prime") for node in self._written):
            self._name_functions()
        if ends:
            self._between(name, *ends)
        if wants_zeros and len(self._givens) == 1 and self._givens[0].args[0] == variable("y"):
            self._name_functions()
            bare += self._definitions.expressions.values()
        bare = list(dict.fromkeys(bare))
        if len(bare) == 1 and bare[0].op == "tuple" and all(part.op == "variable" for part in bare[0].args):
            bare = list(bare[0].args)
        asked = [node.text for node in bare if node.op == "variable"]
        expressions = [node for node in bare if node.op != "variable"]
        known = [body for _, body in self._definitions.functions.values()]
        if not any(given.op == "=" for given in self._givens) and len(expressions or known) == 1:
            if wants_zeros:
                self._givens.append(apply("=", self._resolved((expressions or known)[0]), number(0)))
                expressions = []
            elif not expressions and not self._givens:
                expressions = known
        if expressions:
            if len(expressions) > 1 or (is_literal(expressions[0]) and (self._givens or asked)):
                raise _Unread
            return self._value(expressions[0])
        names = sorted({name for given in self._givens for name in free(given)})
        equations = [given for given in self._givens if given.op == "="]
        if not names or not set(asked) <= set(names):
            raise _Unread
        target, givens = joined("and", self._givens), tuple(self._givens)
        if not equations:
            if len(names) > 1:
                raise _Unread
            return Problem(Kind.REGION, target, self._definitions, givens, tuple(names))
        if len(asked) == 1 and len(names) > 1 and len(equations) > 1:
            return self._value(variable(asked[0]))
        unknowns = asked if len(asked) == len(equations) else names
        if len(unknowns) > len(equations):
            raise _Unread
        return Problem(Kind.ROOTS, target, self._definitions, givens, tuple(unknowns))


def _summands(node: Node) -> list[Node]:
    return [*_summands(node.args[0]), node.args[1]] if node.op == "+" else [node]
