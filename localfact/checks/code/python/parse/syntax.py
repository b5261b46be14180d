"""Reading Python without running it."""

import ast
import re
import threading
import warnings
from collections.abc import Iterator

_NAME = "<checked code>"
_PARSING = threading.Lock()  # before 3.11.8, parsing in two threads at once can raise SystemError
_STRING_OR_BRACKET = re.compile(
    r'''"""[\s\S]*?(?:"""|\Z)|\'\'\'[\s\S]*?(?:\'\'\'|\Z)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\#.*|[][(){}\n]'''
)

warnings.filterwarnings("ignore", module=_NAME)

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef
Import = ast.Import | ast.ImportFrom


def parse_or_fail(source: str) -> ast.Module:
    """Raises SyntaxError, also for what only the compiler sees, such as `return` outside a function."""
    try:
        with _PARSING:
            tree = ast.parse(source, _NAME)
            compile(tree, _NAME, "exec", flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except (ValueError, RecursionError, MemoryError, OverflowError) as error:
        raise SyntaxError(str(error) or "too deeply nested") from None
    return tree


def parse(source: str) -> ast.Module | None:
    try:
        return parse_or_fail(source)
    except SyntaxError:
        return None


def parse_expression(source: str) -> ast.expr | None:
    try:
        with _PARSING:
            return ast.parse(source.strip(), _NAME, "eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def logical_line_end(text: str, start: int, reach: int) -> int | None:
    """The first line end that is outside brackets and strings."""
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text, start, start + reach):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == "\n" and depth <= 0 and not text.endswith(("\\", "\\\r"), 0, token.start()):
            return token.start()
    return len(text) if depth <= 0 and start + reach >= len(text) else None


def bracket_end(text: str, start: int, reach: int = 5000) -> int | None:
    """Just past the bracket that closes the one at `start`."""
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text, start, start + reach):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth == 0:
            return token.end()
    return None


def is_stub(function: Function) -> bool:
    def is_filler(node: ast.stmt) -> bool:
        if isinstance(node, ast.Raise):
            return "NotImplemented" in ast.unparse(node)
        return isinstance(node, ast.Pass | Import) or (
            isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        )

    return all(map(is_filler, function.body))


def is_main_guard(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and "__name__" in names_in(node.test)


def names_in(node: ast.AST) -> set[str]:
    return {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}


def dotted_name(node: ast.expr) -> str:
    """`a.b.c`, which begins with a dot if `a` is more than a name."""
    names = []
    while isinstance(node, ast.Attribute):
        names.append(node.attr)
        node = node.value
    return ".".join([getattr(node, "id", ""), *reversed(names)])


def bound_by(node: ast.stmt) -> Iterator[str]:
    """The global names that a top-level statement defines."""
    if isinstance(node, Definition):
        yield node.name
    elif isinstance(node, Import):
        yield from (alias.asname or alias.name.partition(".")[0] for alias in node.names)
    else:
        yield from (n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
