"""Which formulas of a response are offered as its answer, and which are reasons, conditions or checks."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise

from localfact.checks.math import wording
from localfact.checks.math.algebra.formulas.statements import Side, Statement, prose_around
from localfact.checks.math.algebra.formulas.tree import CALCULUS, Node, free, has
from localfact.checks.math.algebra.interpret import vocabulary
from localfact.checks.math.algebra.interpret.conditions import SETS
from localfact.checks.math.algebra.interpret.problem import Kind, Problem
from localfact.types import Span

_ROOM = 160
_CLAUSE = re.compile(r"[^.,;:!?(\n]*\Z")


@dataclass(slots=True, eq=False)
class Candidate:
    """Formulas that stand together, as in "x = 2 or x = 3"."""

    statements: list[Statement]
    joints: list[str]  # the words between them

    @property
    def span(self) -> Span:
        return Span(self.statements[0].span.start, self.statements[-1].span.end)

    @property
    def is_boxed(self) -> bool:
        return any(statement.is_boxed for statement in self.statements)


class Candidates:
    def __init__(self, text: str, statements: list[Statement], problem: Problem) -> None:
        self._text, self._problem = text, problem
        self.prose = prose_around(text, statements)
        self._checks = [cue.start() for cue in vocabulary.CHECKING.finditer(self.prose)]
        self._resumptions = [cue.start() for cue in vocabulary.RESUMES.finditer(self.prose)]
        self.rejected = [one for one in statements if self._is_rejected(one)]
        rejected = set(self.rejected)
        possible = [one for one in statements if one not in rejected and self._may_answer(one)] + self._in_words()
        possible.sort(key=lambda statement: statement.span)
        self.all = [
            candidate for candidate in self._grouped(possible) if candidate.is_boxed or not self._is_aside(candidate)
        ]

    def final(self) -> tuple[Candidate, bool] | None:
        """The answer, and whether it is marked as such by a box or by the word."""
        if boxed := [candidate for candidate in self.all if candidate.is_boxed]:
            return self._with_neighbours(boxed), True
        if marker := next(reversed(list(vocabulary.ANSWER.finditer(self.prose))), None):
            after = [candidate for candidate in self.all if candidate.span.start >= marker.end()]
            gap = self.prose[marker.end() : after[0].span.start] if after else ""
            is_last = all(self.restates(one, other) for one, other in pairwise(after))
            if after and (is_last or ("§" not in gap and "\n" not in gap and not marker[0].endswith("\n"))):
                return after[0], True
        return (self.all[-1], False) if self.all else None

    def _with_neighbours(self, boxed: list[Candidate]) -> Candidate:
        """Each root may have a box of its own."""
        last = boxed[-1]
        for earlier in reversed(boxed[:-1] if self._problem.kind is Kind.ROOTS else []):
            gap = self.prose[earlier.span.end : last.span.start]
            if len(gap.split()) > 4 or "§" in gap or self.restates(earlier, last):
                break
            last = Candidate(earlier.statements + last.statements, [*earlier.joints, "or", *last.joints])
        return last

    def restates(self, one: Candidate, other: Candidate) -> bool:
        gap = self.prose[one.span.end : other.span.start]
        return len(gap.split()) < 12 and "§" not in gap and vocabulary.RESTATES.search(gap) is not None

    def is_emphatic(self, candidate: Candidate) -> bool:
        """It is in bold, or its sentence concludes."""
        is_bold = self._is_bold(candidate.statements[0].sides[-1].span.start)
        return is_bold or vocabulary.CONCLUSION.search(self.sentence(candidate)) is not None

    def sentence(self, candidate: Candidate) -> str:
        """With the line that leads up to a displayed formula."""
        start = candidate.span.start
        lead = self.prose[max(0, start - _ROOM) : start]
        start -= 0 if lead.rstrip().endswith(".") else len(lead) - len(lead.rstrip())
        return wording.sentence_around(self.prose, Span(start, candidate.span.end)).of(self.prose)

    def _lead(self, place: int) -> str:
        return self.prose[max(0, place - _ROOM) : place]

    def _is_rejected(self, statement: Statement) -> bool:
        start, end = statement.span
        is_denied = vocabulary.REJECTS_NEXT.search(self._lead(start)[-50:]) or vocabulary.REJECTS_LAST.match(
            self.prose, end
        )
        return bool(is_denied) and not statement.is_boxed

    def _may_answer(self, statement: Statement) -> bool:
        """What cannot be read may: it is then the answer that was not checked."""
        nodes, problem = statement.nodes, self._problem
        last = statement.sides[-1].node
        if last is None:
            return any(map(str.isdigit, statement.sides[-1].span.of(self._text)))
        if (
            not statement.is_boxed
            and not statement.relations
            and (
                (last in problem.formulas and free(last))
                or (last.op == "variable" and not self._is_whole_answer(statement))
            )
        ):
            return False
        first = statement.sides[0].node
        if problem.kind is Kind.REGION:
            is_solved = any(node.op == "variable" for node in nodes) and all(
                node.op == "variable" or not free(node) for node in nodes
            )
            return last.op in SETS or (is_solved and not statement.is_equality)
        if not statement.is_equality:
            return (
                problem.kind is Kind.ROOTS
                and statement.relations == ["∈"]
                and last.op in ("set", "nothing", "reals")
                and bool(first and first.text in problem.unknowns)
            )
        if problem.kind is Kind.ROOTS:
            names = {name.partition("_")[0] for name in free(first)} if first else set()
            is_named = (
                first is not None
                and first.op in ("variable", "tuple")
                and (bool(names & set(problem.unknowns)) or last.op == "set")
            )
            return (is_named or not statement.relations) and not free(last) & set(problem.unknowns)
        is_setting = first is not None and first.op == "variable" and statement.relations and not free(last)
        if is_setting and first and first.text in free(problem.target) | _bound(problem.target):
            return first == problem.target.args[0] and problem.target.op in ("given", "roots")
        return statement.is_boxed or not has(last, *CALCULUS, "prime", "differential") or bool(statement.relations)

    def _is_whole_answer(self, statement: Statement) -> bool:
        """A lone letter, as in "it simplifies to x."."""
        ends = self.prose[statement.span.end : statement.span.end + 20].lstrip(" ")[:1] in ("", ".", "\n")
        is_stated = re.search(r"(?:\bis|(?:fies|duces) to|:|^)\s*$", self._lead(statement.span.start)) is not None
        return ends and is_stated and self._problem.kind is Kind.VALUE

    def _in_words(self) -> list[Statement]:
        kinds = {Kind.VALUE: ["undefined"], Kind.ROOTS: ["nothing", "reals", "many"], Kind.REGION: ["nothing", "reals"]}
        found = [
            (op, match) for op in kinds[self._problem.kind] for match in vocabulary.IN_WORDS[op].finditer(self.prose)
        ]
        return [
            Statement(
                [Side(Node(op, text="words"), Span(*match.span()))],
                is_boxed="\\boxed" in self._text[max(0, match.start() - 20) : match.start()],
            )
            for op, match in found
        ]

    def _grouped(self, statements: list[Statement]) -> list[Candidate]:
        candidates: list[Candidate] = []
        for statement in statements:
            last = candidates[-1].statements[-1] if candidates else None
            gap = self.prose[last.span.end : statement.span.start] if last else ""
            is_listed = bool(
                last and self._problem.kind is not Kind.VALUE and len(gap) < _ROOM and vocabulary.LISTS.fullmatch(gap)
            )
            # On a line of its own it may be the next step, or the answer said again.
            if is_listed and last and "\n" in gap and not re.search(r"\w", gap):
                is_listed = (
                    last.is_boxed == statement.is_boxed
                    and self._problem.kind is Kind.ROOTS
                    and bool(statement.relations)
                )
            if is_listed:
                candidates[-1].statements.append(statement)
                candidates[-1].joints.append(gap.strip())
            else:
                candidates.append(Candidate([statement], []))
        return candidates

    def _is_aside(self, candidate: Candidate) -> bool:
        first, start = candidate.statements[0], candidate.span.start
        lead = self._lead(start)
        opens_bold = self._text[max(0, start - 4) : start].rstrip("$\\(").endswith("**") and self._is_bold(start)
        check, resumption = (bisect_left(places, start) for places in (self._checks, self._resumptions))
        is_named = vocabulary.NAMES_THE_ANSWER.search(self.sentence(candidate)) is not None
        is_checking = check and not (resumption and self._resumptions[resumption - 1] > self._checks[check - 1])
        sequel = self.prose[candidate.span.end : candidate.span.end + 50]
        if is_checking and not (opens_bold or re.match(r" *(?:is|are) the (?:\w+ )?(?:solution|answer)", sequel)):
            return True
        is_number = candidate.span.of(self._text).isdigit() and re.match(r"[.)] +\S", sequel)
        if is_number and "\n" in lead and not lead.rpartition("\n")[2].strip():
            return True  # of a step
        clause = next(_CLAUSE.finditer(lead))[0]
        if cue := vocabulary.SUBORDINATE.search(clause):
            # "holds for x < 2" and "the roots are at x = 1" do answer.
            is_main = clause[: cue.start()].strip() or self.prose[candidate.span.end :][:9].lstrip(" ")[:1] in ("", ".")
            answers = self._problem.kind is not Kind.VALUE and cue[0].lower() in ("at", "when", "for", "if", "as")
            if not (answers and is_main and (is_named or not first.relations or self._problem.kind is Kind.REGION)):
                return cue[0].lower() != "as" or not vocabulary.INTRODUCES.search(lead[-60:])
        is_bare = not first.relations and not first.is_labelled and not (first.nodes and first.nodes[0].text == "words")
        if is_bare and self._problem.kind is Kind.REGION:
            return False
        is_counted = re.match(
            r" +(?:[a-z]+s|solution|root|real|distinct)\b(?<! is)(?<! as)(?<!units)(?<!radians)", sequel
        )
        is_introduced = opens_bold or vocabulary.INTRODUCES.search(lead[-60:])
        return is_bare and (not is_introduced or is_counted is not None)

    def _is_bold(self, start: int) -> bool:
        return self._text[max(0, start - _ROOM) : start].rpartition("\n")[2].count("**") % 2 == 1


def _bound(node: Node) -> set[str]:
    return ({node.text} if node.op in (*CALCULUS, "at") else set()).union(*map(_bound, node.args))
