"""What the host may ask. Each answer says whether it `holds`, and if not, gives a `witness` in words."""

import signal
from collections.abc import Callable
from typing import Any

import sympy as sp

from .calculus import differentiate
from .expressions import Builder, Tree, is_matrix
from .solving import WINDOW, Condition, Solutions, critical_points, is_real, roots, same, solve
from .values import (
    Expr,
    Guard,
    Point,
    Undecided,
    allows,
    close,
    difference,
    is_unbounded,
    numeric,
    rounds_to,
    show,
    show_point,
)

Reply = dict[str, Any]

_ESTIMATE = 0.01
_INTEGRATION_CONSTANTS = ("C", "c", "K", "C_1", "C_2", "C_3")


class _Late(BaseException):
    """No `except Exception` inside SymPy may swallow it."""


def ask(seconds: float, name: str, arguments: list[Any]) -> Reply:
    """The limit is on CPU time, so a busy machine changes no verdict."""

    def interrupt(*_: object) -> None:
        raise _Late

    signal.signal(signal.SIGPROF, interrupt)
    try:
        signal.setitimer(signal.ITIMER_PROF, seconds, 0.1)
        try:
            reply = _QUESTIONS[name](*arguments)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except (_Late, MemoryError):
        reply = {"why_undecided": "SymPy did not finish in time.", "is_late": True}
    except Undecided as error:
        reply = {"why_undecided": str(error)}
    except Exception:  # SymPy tells what it cannot do in a dozen ways
        reply = {"why_undecided": "SymPy cannot work this out."}
    return reply


def _step(tree: Tree, is_rough: bool) -> Expr:
    """What the last digit of a lone number is worth, if it may be a rounded one."""
    if tree[0] == "negate":
        return _step(tree[1][0], is_rough)
    return sp.Rational(*map(int, (tree[3] or str(int(is_rough))).split("/"))) if tree[0] == "number" else sp.S.Zero


def _has_decimals(tree: Tree) -> bool:
    """Two or more, as a rounded number has."""
    return (tree[0] == "number" and len(tree[3]) > len("1/10")) or any(map(_has_decimals, tree[1]))


def _entries(tree: Tree) -> list[Tree]:
    return [entry for part in tree[1] for entry in _entries(part)] if tree[0] in ("matrix", "list", "tuple") else [tree]


def _unknowns(trees: list[Tree], build: Builder) -> list[Expr]:
    return [build.symbol(name) for name in trees]


def _value(tree: Tree, build: Builder) -> Expr:
    """`given` and `roots` are values that take solving for."""
    op, args, text, _ = tree
    if op not in ("given", "roots"):
        return build(tree)
    solver = Builder(solving=True)
    condition = Condition.of(args[1], solver)
    unknowns = sorted(set().union(*(one.gap.free_symbols for one in condition.relations())), key=str)
    found = solve(condition, unknowns, solver)
    real = list(filter(is_real, found.points))
    if not found.is_complete or not found.points or (op == "roots" and found.is_periodic):
        raise Undecided("SymPy cannot find all the solutions.")
    target = Builder()(args[0])
    values = [target.xreplace(point) for point in real or found.points]
    if op == "given":
        values = [value if is_matrix(value) or value.is_number else sp.cancel(value) for value in values]
        if any(value.free_symbols & set(unknowns) for value in values) or any(
            difference(values[0], one) is not None for one in values[1:]
        ):
            raise Undecided("The conditions do not fix one value.")
        return values[0]
    gap = next(one.gap for one in condition.relations() if one.op == "=")
    is_multiple = gap.is_polynomial() and not sp.Poly(gap).is_sqf
    is_unclear = (len(real) < len(found.points) and "real" not in text) or (is_multiple and text[:3] in ("sum", "pro"))
    if is_unclear or not real or any(value.free_symbols for value in values):
        raise Undecided("It is not said whether complex or repeated roots count.")
    return _OF_ROOTS[text.split()[0]](*values)


_OF_ROOTS: dict[str, Callable[..., Expr]] = {
    "sum": sp.Add,
    "product": sp.Mul,
    "largest": sp.Max,
    "smallest": sp.Min,
    "count": lambda *values: sp.Integer(len(values)),
}


def _bounds(conditions: list[Tree], build: Builder) -> list[Guard]:
    relations = [one for tree in conditions for one in Condition.of(tree, build).relations()]
    return [("positive", one.gap if one.op in ">≥" else -one.gap) for one in relations if one.op in "<≤>≥"]


def equal(left: Tree, right: Tree, conditions: list[Tree], is_rough: bool) -> Reply:
    """For every value of their variables; with an indefinite integral, up to a constant."""
    build = Builder()
    exact, stated = _value(left, build), build(right)
    guards, shown = build.guards + _bounds(conditions, build), show(_tidy(exact))
    if stated is sp.nan or exact is sp.nan:
        holds = is_unbounded(exact) and stated is sp.nan
        return {"holds": holds, "value": shown, "witness": f"it is {shown}"}
    if integrals := exact.atoms(sp.Integral) | stated.atoms(sp.Integral):
        return _antiderivatives(exact, stated, integrals, guards)
    if is_matrix(exact) != is_matrix(stated):
        raise Undecided("One side is a matrix, and the other is not.")
    if is_matrix(exact) and exact.shape != stated.shape and not (1 in exact.shape and exact.shape == stated.T.shape):
        return {"holds": False, "value": shown, "witness": f"it is {shown}"}
    pairs = list(zip(exact, stated, strict=True)) if is_matrix(exact) else [(exact, stated)]
    written = _entries(right) if len(_entries(right)) == len(pairs) else [right] * len(pairs)
    for (one, other), tree in zip(pairs, written, strict=True):
        point = difference(one, other, guards)
        if point is None or rounds_to(one, other, _step(tree, is_rough)) or rounds_to(other, one, _step(left, False)):
            continue
        values = [side.xreplace(point) for side in (one, other)]
        numbers = [numeric(value) for value in values]
        may_be_rounded = is_rough or _has_decimals(left) or (_has_decimals(tree) and not _step(tree, False))
        if may_be_rounded and None not in numbers and close(numbers[0], numbers[1], _ESTIMATE):
            raise Undecided("It is near, and its numbers may be rounded.")
        first, second = (
            show(value if value.is_Rational else number or value) for value, number in zip(values, numbers, strict=True)
        )
        witness = f"at {show_point(point)} it is {first}, not {second}" if point else f"it is {shown}"
        if not point and not is_matrix(exact) and not (one.is_Rational and right[0] == "number"):
            witness += f", so {first} and not {second}" if first != shown else f", not {second}"
        return {"holds": False, "value": shown, "witness": witness}
    return {"holds": True, "value": shown}


def _tidy(expr: Expr) -> Expr:
    is_small = not is_matrix(expr) and not expr.has(sp.Integral) and expr.count_ops() < 40
    if not (is_small and expr.free_symbols and expr.is_rational_function()):
        return expr
    return expr.expand() if expr.is_polynomial() else sp.factor(expr)


def _antiderivatives(exact: Expr, stated: Expr, integrals: set[Expr], guards: list[Guard]) -> Reply:
    names = {integral.variables[0] for integral in integrals}
    if len(names) > 1:
        raise Undecided("Its integrals are over different variables.")
    [name] = names
    constants = {one: 0 for one in (exact - stated).free_symbols if one.name in _INTEGRATION_CONSTANTS}
    slopes = [differentiate(side.xreplace(constants), name) for side in (exact, stated)]
    # What is left is an integral that multiplies a function, or a second one.
    slopes = [slope.doit() if slope.has(sp.Integral) else slope for slope in slopes]
    point = difference(slopes[0], slopes[1], guards)
    if point is None:
        return {"holds": True}
    first, second = (show(numeric(slope, point)) for slope in slopes)
    return {"holds": False, "witness": f"its derivative at {show_point(point) or 'any point'} is {first}, not {second}"}


def _solved(tree: Tree, names: list[str], is_complex: bool = False) -> tuple[Builder, Condition, Solutions]:
    build = Builder(is_complex=is_complex, solving=True)
    condition = Condition.of(tree, build)
    return build, condition, solve(condition, _unknowns(names, build), build)


def _listed(points: list[Point]) -> str:
    ordered = sorted(points, key=lambda point: [complex(numeric(one) or 0).real for one in point.values()])
    return " or ".join(map(show_point, ordered[:8])) or "no solution"


def _matches(solution: Point, stated: Point, steps: list[Expr]) -> bool:
    return all(
        same({name: solution[name]}, stated) or rounds_to(solution[name], value, step)
        for (name, value), step in zip(stated.items(), steps, strict=True)
    )


def solutions(problem: Tree, names: list[str], answer: list[list[Tree]] | None, domain: str, is_rough: bool) -> Reply:
    """Whether these are all the solutions and nothing else. None stands for "infinitely many"."""
    stated_values = [[Builder()(tree) for tree in row] for row in answer or ()]
    is_complex = domain == "complex" or (
        domain != "real" and not all(is_real(dict(enumerate(row))) for row in stated_values)
    )
    build, condition, found = _solved(problem, names, is_complex)
    unknowns = _unknowns(names, build)
    wanted = [point for point in found.points if is_complex or is_real(point)]
    is_family = any(value.free_symbols & set(unknowns) for point in wanted for value in point.values())
    value = (
        "infinitely many solutions"
        if is_family
        else _listed([one for one in wanted if not found.is_periodic or 0 <= one[unknowns[0]] < 2 * sp.pi])
    )
    if answer is None:
        if not found.is_complete or found.is_periodic:
            raise Undecided("SymPy cannot find all the solutions.")
        return {"holds": is_family, "value": value, "witness": f"it has {'only ' if wanted else ''}{value}"}
    stated = [
        (dict(zip(unknowns, map(build, row), strict=True)), [_step(tree, is_rough) for tree in row]) for row in answer
    ]
    letters = set().union(*(one.gap.free_symbols for one in condition.relations()))
    turns = set().union(*(one.free_symbols for point, _ in stated for one in point.values())) - letters
    if turns and not (len(turns) == 1 and found.is_periodic):
        raise Undecided("The answer has a parameter of its own.")
    if turns:
        stated = [
            ({name: one.subs(min(turns), turn) for name, one in point.items()}, steps)
            for point, steps in stated
            for turn in sorted(range(-60, 61), key=abs)
        ]
        stated = [(point, steps) for point, steps in stated if abs(point[unknowns[0]]) < WINDOW - 1]
        wanted = [point for point in wanted if abs(point[unknowns[0]]) < WINDOW - 1]
    for point, steps in stated:
        if not any(_matches(one, point, steps) for one in wanted) and not (
            allows(build.guards, point) and condition.holds(point)
        ):
            if is_rough and not any(steps):
                raise Undecided("Its numbers may be rounded.")
            return {
                "holds": False,
                "value": value,
                "witness": f"{show_point(point)} {_failure(condition, point, build)}",
            }
    if found.is_periodic and not turns and stated:
        raise Undecided("These are solutions, but the prompt does not say which of the infinitely many it wants.")
    is_bounded = any(one.op != "=" for one in condition.relations())
    for one in sorted(wanted, key=lambda point: found.is_periodic and abs(point[unknowns[0]] - 3)):
        if not any(_matches(one, point, steps) for point, steps in stated):
            if is_bounded and any(part.free_symbols - set(unknowns) for part in one.values()):
                raise Undecided("Whether another solution meets the conditions depends on its parameters.")
            witness = f"it has {value}" if is_family else f"{show_point(one)} is a solution that it lacks"
            return {"holds": False, "value": value, "witness": witness, "is_missing": True}
    if not found.is_complete:
        raise Undecided("These are solutions, but SymPy cannot tell whether there are more.")
    return {"holds": True, "value": value}


def _failure(condition: Condition, point: Point, build: Builder) -> str:
    broken = next((one for one in condition.relations() if not one.holds(point)), None)
    if broken is None or broken.op != "=" or not allows(build.guards, point):
        return "is outside the domain"
    left, right = (side.xreplace(point) for side in broken.parts)
    return f"makes one side {show(left)} and the other {show(right)}"


def region(problem: Tree, answer: Tree, name: str) -> Reply:
    """Whether two conditions hold for the same real numbers."""
    build, other = Builder(solving=True), Builder(solving=True)
    asked, stated, unknown = Condition.of(problem, build), Condition.of(answer, other), build.symbol(name)
    own = list(build.guards)
    build.guards += other.guards
    for value in critical_points([asked, stated], unknown, build):
        point = {unknown: value}
        is_solution = allows(own, point) and asked.holds(point)
        if is_solution != (allows(other.guards, point) and stated.holds(point)):
            if _has_decimals(answer) and not (
                value.is_Integer
                and not any(abs(numeric(one.gap, point) or 1) < _ESTIMATE for one in stated.relations())
            ):
                raise Undecided("Its ends may be rounded.")
            fault = "is a solution that it leaves out" if is_solution else "is in it, and is no solution"
            return {"holds": False, "witness": f"{show_point(point)} {fault}"}
    return {"holds": True}


def follows(step: Tree, earlier: Tree, names: list[str], own: list[str]) -> Reply:
    """Whether an equation in `own` keeps the solutions of earlier ones in `names`, or is a case of them."""
    build = Builder(solving=True)
    new, old = Condition.of(step, build), Condition.of(earlier, build)
    sources = [one for one in old.relations() if one.op == "="]
    if len(names) > 1 and len(sources) == 1:
        return _rearranged(new, sources[0], _unknowns(names, build))
    build, old, found = _solved(earlier, names)
    unknowns = _unknowns(own, build)
    if not found.points and len(names) == 1:  # the steps lead to an extraneous root
        found = roots(sources[0].gap, unknowns[0])
    known = [{name: point[name] for name in unknowns} for point in found.points]
    value, kept = _listed(list(filter(is_real, found.points)) or found.points), list(map(new.holds, found.points))
    reply = {"value": "" if found.is_periodic else value, "witness": f"that gives {value}"}
    if kept and (all(kept) or (any(kept) and len(own) > 1)):
        return {**reply, "holds": True}
    if len(own) > 1:
        if not found.is_complete or not kept or _has_decimals(step):
            raise Undecided("SymPy cannot find all the solutions.")
        return {**reply, "holds": False}
    mine = _solved(step, own)[2].points
    mine = (list(filter(is_real, mine)) if any(map(is_real, known)) else []) or mine
    is_rough = step[0] == "≈"
    digit = _step(step[1][1], is_rough) if step[1][0][0] == "variable" else 0
    shared = [
        any(_matches(one, point, [digit]) for one in known) or (own == names and old.holds(point)) for point in mine
    ]
    if all(shared) and (mine or (found.is_complete and not known)):
        return {**reply, "holds": True}
    if not (found.is_complete and known and mine) or any(
        one.free_symbols for point in known + mine for one in point.values()
    ):
        raise Undecided("SymPy cannot compare their solutions.")
    is_near = any(
        close(numeric(one[unknowns[0]]), numeric(point[unknowns[0]]), 2 * _ESTIMATE) for one in known for point in mine
    )
    if (is_near and (is_rough or _has_decimals(step) or _has_decimals(earlier)) and not digit) or (
        any(shared) and len(mine) != len(known)
    ):
        raise Undecided("They share a solution, at least roughly.")
    return {**reply, "holds": False}


def _rearranged(new: Condition, old: Condition, unknowns: list[Expr]) -> Reply:
    """One equation in several unknowns is the other multiplied through, or else it may come from elsewhere."""
    if not (new.gap.is_rational_function(*unknowns) and old.gap.is_rational_function(*unknowns)):
        if any(difference(new.gap, sign * old.gap) is None for sign in (1, -1)):
            return {"holds": True}
        raise Undecided("SymPy cannot compare their solutions.")
    tops = [sp.Poly(sp.together(one.gap).as_numer_denom()[0], *unknowns) for one in (new, old)]
    if any(top.is_ground for top in tops):
        raise Undecided("One of them holds always or never.")
    if tops[0].gcd(tops[1]).total_degree() == min(top.total_degree() for top in tops):
        return {"holds": True}
    rest = tops[0].monic() - tops[1].monic()
    is_slip = set(tops[0].monoms()) - {(0,) * len(unknowns)} == set(tops[1].monoms()) - {(0,) * len(unknowns)}
    if rest.is_ground and is_slip:
        return {"holds": False, "witness": "no values satisfy both"}
    raise Undecided("It is not that equation rearranged.")


def alike(left: Tree, right: Tree) -> Reply:
    """Whether two polynomials begin with the same term, as one does with a miswritten form of itself."""
    sides = [Builder()(tree) for tree in (left, right)]
    one, other = (sp.Poly(side, *sorted(sides[0].free_symbols, key=str)) for side in sides)
    are_multiples = one.is_monomial and one.monoms() == other.monoms()
    return {"holds": one.LT() == other.LT() and one.total_degree() > 1, "value": "multiples" * are_multiples}


def true(relation: Tree) -> Reply:
    return {"holds": bool(Condition.of(relation, Builder()).holds({}))}


def irreducible(factors: list[Tree]) -> Reply:
    """Whether none of these polynomials, or whole numbers, factors further over the rationals."""
    for factor in map(Builder(), factors):
        if factor.is_number:
            parts = (
                sp.factorint(factor, visual=True)
                if factor.is_Integer and factor > 3 and not sp.isprime(factor)
                else None
            )
        else:
            parts = sp.factor(factor) if sum(power for _, power in sp.factor_list(factor)[1]) > 1 else None
        if parts is not None:
            return {"holds": False, "witness": f"{show(factor)} is {show(parts)}"}
    return {"holds": True}


def coprime(top: Tree, bottom: Tree) -> Reply:
    common = sp.gcd(*(sp.together(Builder()(tree)).as_numer_denom()[0] for tree in (top, bottom)))
    return {"holds": not common.free_symbols, "witness": f"{show(common)} still cancels"}


_QUESTIONS: dict[str, Callable[..., Reply]] = {
    question.__name__: question for question in (equal, solutions, region, follows, alike, true, irreducible, coprime)
}
