"""Asks the libraries that are installed here what they have, in the sandbox: importing a module runs its code."""

import ast
import re
import sys
from collections.abc import Iterable

from pydantic import BaseModel, ValidationError

from localfact.checks.code.python.parse.literals import literal_of
from localfact.errors import LocalfactError
from localfact.sandbox import Sandbox, Stopped

PYTHON = "Python {}.{}".format(*sys.version_info)
_PROBE = """
import importlib, sys

def walk(path):
    "What the path names, or the last thing on it that exists; and the first part that does not."
    root, *names = path.split(".")
    try:
        owner = importlib.import_module(root)
    except ModuleNotFoundError:
        return None, root
    for depth, name in enumerate(names):
        if not isinstance(owner, (type, type(sys))):
            return None, None
        if hasattr(owner, name):
            owner = getattr(owner, name)
            continue
        here = ".".join([root, *names[: depth + 1]])
        try:
            owner = importlib.import_module(here)
        except ModuleNotFoundError as error:
            is_namespace = hasattr(owner, "__path__") and not getattr(owner, "__file__", None)
            return (owner, here) if here.startswith(error.name) and not is_namespace else (None, None)
    return owner, None

def heirs(kind):
    for heir in type.__subclasses__(kind):
        yield heir
        yield from heirs(heir)

def describe(path):
    try:
        found, missing = walk(path)
        root, name = path.partition(".")[0], (missing or "").rpartition(".")[2]
        facts = {"missing": missing, "version": str(getattr(sys.modules.get(root), "__version__", ""))}
        if missing and isinstance(found, type):
            kin = [heir for heir in heirs(found) if root != "builtins" and heir.__module__.startswith(root)]
            facts["has_fields"] = bool(found.__dictoffset__)
            facts["is_vague"] = bool(
                found is object or issubclass(found, BaseException) or getattr(found, "__abstractmethods__", None)
                or root in ("typing", "types") or any(hasattr(heir, name) for heir in kin)
            )
        elif callable(found) and not missing:
            import inspect
            facts["keywords"] = []
            slots = inspect.signature(found).parameters.values()
            facts["keywords"] = [slot.name for slot in slots if slot.kind in (1, 3)]
            facts["takes_any"] = any(slot.kind == 4 for slot in slots)
    except BaseException:
        return locals().get("facts", {})
    return facts

def bound(path):
    kind = walk(path.rpartition(".")[0])[0]
    for make in (kind, lambda: kind(1), lambda: kind.min + (kind.min - kind.min), lambda: kind.__new__(kind)):
        try:
            return getattr(make(), path.rpartition(".")[2])
        except Exception:
            pass
    return lambda *arguments, **keywords: walk(path)[0](None, *arguments, **keywords)
"""
_REFUSAL = re.compile(r"(?im)^.*(?:(?:unexpected|invalid|passed as) keyword|unrecogni[sz]ed (?:keyword|argument)).*")
_CHOOSES_TAKER = re.compile(r"cls|class|factory|engine|backend|method|kind|mode", re.IGNORECASE)


class Member(BaseModel):
    """What a dotted path names."""

    missing: str | None = None  # the first part of the path that does not exist
    version: str = ""
    keywords: list[str] | None = None  # None for what cannot be called
    takes_any: bool = False
    has_fields: bool = False  # of the class that lacks it: its objects may have attributes of their own
    is_vague: bool = False  # of that class: a subclass may well have it


class Libraries:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._known: dict[str, Member] = {}

    def describe(self, paths: Iterable[str]) -> dict[str, Member]:
        wanted = set(paths)
        if new := sorted(wanted - self._known.keys()):
            outcome = self._sandbox.run_program(_PROBE, f"list(map(describe, {new!r}))")
            try:
                self._known.update(zip(new, map(Member.model_validate, outcome.value), strict=True))
            except (TypeError, ValueError, ValidationError):
                problem = (outcome.error or "no answer").rstrip(".")
                raise LocalfactError(f"The code's imports could not be loaded here ({problem}).") from None
        return {path: self._known[path] for path in wanted}

    def refused_keyword(self, path: str, call: ast.Call, member: Member, on_object: bool) -> str | None:
        """Makes the call, with blanks for all but literals: a function may hand its keywords on to another."""
        unknown = [one.arg for one in call.keywords if one.arg and one.arg not in (member.keywords or ())]
        is_open = any(_CHOOSES_TAKER.search(one.arg or "cls") and not literal_of(one.value) for one in call.keywords)
        if member.keywords is None or not unknown or (member.takes_any and is_open):
            return None
        function = f"bound({path!r})" if on_object else f"walk({path!r})[0]"
        try:
            with self._sandbox.open() as session:
                session.execute(_PROBE)
                faults = [session.execute(f"{function}({_arguments(call, blank)})").fault for blank in ("None", "()")]
        except Stopped:  # so the call was accepted, and went to work
            return None
        message = "\n".join(fault.message for fault in faults if fault)
        # A function in C tells first of the argument that the keyword was meant for.
        is_whole = all(one.arg for one in call.keywords) and not any(isinstance(one, ast.Starred) for one in call.args)
        lacks_one = is_whole and member.keywords and re.search(r"missing required argument '\w+' \(pos", message)
        if (lacks_one or "takes no keyword arguments" in message) and not member.takes_any:
            return unknown[0]
        refusals = " ".join(_REFUSAL.findall(message))
        return next((name for name in unknown if re.search(rf"'{name}'|: {name}\b", refusals)), None)


def _arguments(call: ast.Call, blank: str) -> str:
    def stand_in(node: ast.expr) -> str:
        try:
            return repr(ast.literal_eval(node))
        except (ValueError, TypeError, SyntaxError, OverflowError):
            return blank

    keywords = [f"{one.arg}={stand_in(one.value)}" for one in call.keywords if one.arg]
    return ", ".join([*map(stand_in, call.args), *keywords])


def version_of(path: str, member: Member) -> str:
    root = path.partition(".")[0]
    return PYTHON if root in sys.stdlib_module_names else f"{root} {member.version or 'as installed here'}"
