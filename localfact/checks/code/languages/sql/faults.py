"""Which of SQLite's complaints every dialect would make."""

import re
from collections.abc import Mapping, Sequence

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA
from sqlglot import exp

from localfact.checks.code.languages.base import Answer
from localfact.checks.code.languages.parsing import filled_in, has_omission
from localfact.checks.code.languages.sql.database import is_of_syntax
from localfact.checks.code.languages.sql.statements import Statement

_CLAUSES = ("SELECT", "FROM", "WHERE", "GROUP", "ORDER", "HAVING", "INSERT", "UPDATE", "DELETE", "VALUES")
_COMMON_WORDS = frozenset(
    "all and as asc between by case create cross default desc distinct else end exists false foreign full in inner int "
    "integer into is join key left like limit not null offset on or outer over partition primary real references right "
    "set table text then true union unique when with".upper().split()
).union(_CLAUSES)
# Words that some dialect takes where a column may stand.
_NOT_COLUMNS = re.compile(
    r"(?i)rownum|level|sys(?:date|timestamp)|user|current_\w+|local\w+|session_user|ctid|xm(?:in|ax)|_\w+|(?:next|curr)val|default|all"
    r"|(?:year|quarter|month|week|day|hour|minute|second)s?|epoch|yy|yyyy|mm|dd|connect_by\w+"
)
_SAME_EVERYWHERE = re.compile(r"do not have the same number of result columns|\d+ values for \d+ columns")


def is_fault(error: str, statement: Statement, tables: Mapping[str, Sequence[str]], answer: Answer) -> bool:
    if not statement.is_readable or has_omission(statement.text) or filled_in(statement.bare) != statement.bare:
        return False
    if is_of_syntax(error):
        return _is_bad_syntax(error, statement, answer)
    trees, name = list(statement.trees.values()), re.split(r"[ .]", error)[-1].lower()
    if not trees or re.search(r"(?i)\b(?:lateral|apply|unnest|pivot|unpivot|json_table)\b", statement.bare):
        return False
    if error.startswith("no such column") or " has no column named " in error:
        return _is_unknown_column(error, name, trees) and not _is_assumed(name, answer)
    if error.startswith("no such table"):
        return "." not in error and _is_unknown_table(name, trees[0], tables, answer)
    if error.startswith("ambiguous column name"):  # others look among the selected names first, when they sort or group
        columns = (one for one in trees[0].find_all(exp.Column) if one.name.lower() == name and not one.table)
        return any(not one.find_ancestor(exp.Order, exp.Group, exp.Having) for one in columns)
    if error.startswith("misuse of"):
        return any(map(_filters_on_aggregate, trees[0].find_all(exp.Where)))
    return bool(_SAME_EVERYWHERE.search(error))


def _is_bad_syntax(error: str, statement: Statement, answer: Answer) -> bool:
    """Only in a whole statement that has no word or sign of one vendor's."""
    bare = statement.bare
    near = "".join(re.findall(r'near "(\w+)"', error)).upper()
    is_upper = bare[:2].isupper()
    names = set(re.findall(r"\w+", answer.record.prompt.upper())) | set(re.findall(r"\bAS (\w+)", bare.upper()))
    words = {
        word.upper()
        for word in re.findall(r"(?<![\w.])[A-Za-z]\w{2,}\b(?![(.])", bare)
        if word.isupper() or not is_upper
    }
    own = {word for word in words - _COMMON_WORDS - names if all(OSA.distance(word, one) > 1 for one in _CLAUSES)}
    is_known = statement.verb in ("WITH", "CREATE") or any(
        OSA.distance(statement.verb, verb) <= 1 for verb in ("SELECT", *_CLAUSES[6:9])
    )
    is_part = near in ("SELECT", "WITH", "INSERT", "UPDATE", "DELETE", "CREATE") or (
        error == "incomplete input" and not statement.is_closed and bare.count("(") == bare.count(")")
    )
    return is_known and not (own or is_part or statement.trees or re.search(r"[][{}%$@:\\]", bare))


def _is_unknown_column(error: str, name: str, trees: Sequence[exp.Expr]) -> bool:
    """Not an alias, which some dialects let one use early, nor a word that any of them reads as something else."""
    tree = trees[0]
    owner = error.rpartition(" ")[2].rpartition(".")[0].lower()
    aliases = {
        one.alias.lower()
        for one in tree.find_all(exp.Alias)
        if not any(c.name.lower() == name for c in one.find_all(exp.Column))
    }
    sources = {word.lower() for one in tree.find_all(exp.Table, exp.Subquery) for word in (one.name, one.alias)}
    fields = {one.name.lower() for one in tree.find_all(exp.Column)}
    if not sources or owner in {"inserted", "deleted", "new", "old"} or (owner in fields and owner not in sources):
        return False
    if not owner and (name in aliases | sources or _NOT_COLUMNS.fullmatch(name)):
        return False
    kind = exp.Identifier if " has no column named " in error else exp.Column
    return all(any(one.name.lower() == name for one in tree.find_all(kind)) for tree in trees)


def _is_unknown_table(name: str, tree: exp.Expr, tables: Mapping[str, Sequence[str]], answer: Answer) -> bool:
    """Beside a table that is given, or with nearly its name or with its columns. Else it is a general example."""
    record = answer.record
    is_made = re.search(
        rf"(?i)\b(?:table|view|exists|into|to) +\W?{re.escape(name)}\b|\b{re.escape(name)} +AS +\(", record.response
    )
    is_given = re.search(
        rf"(?i)`{re.escape(name)}`|\b{re.escape(name)}\W? *(?:\(|table)"
        rf"|\b(?:tables?|view|from|join)\b[^.\n]{{0,40}}\b{re.escape(name)}\b",
        record.prompt,
    )
    if is_made or is_given or _is_assumed(name, answer) or re.match(r"dual$|pg_|sys|all_|user_|dba_|generate_", name):
        return False
    is_joined = any(one.name.lower() in tables for one in tree.find_all(exp.Table))
    used = {one.name.lower() for one in tree.find_all(exp.Column)} - {"id"}
    if len(used) > 1 and any(used <= {column.partition(" ")[0] for column in columns} for columns in tables.values()):
        return True
    return is_joined or process.extractOne(name, list(tables), scorer=fuzz.partial_ratio, score_cutoff=80) is not None


def _is_assumed(name: str, answer: Answer) -> bool:
    """The response says that it takes the name for granted, or that the reader must add it."""
    supposes = (
        r"(?i)\b(?:assum\w+|suppos\w+|if (?:you|your|there|the table)|add(?:ing)? (?:an?|the)|alter table|replace"
        r"|e\.g|hypothetical)\b"
    )
    response = answer.record.response
    rests = (response[found.end() : found.end() + 300].lower() for found in re.finditer(supposes, response))
    return any(name in re.split(r"\.\s|\n\n", rest)[0] for rest in rests)


def _filters_on_aggregate(where: exp.Where) -> bool:
    select = where.parent
    if not isinstance(select, exp.Select):
        return False
    totals = {
        one.alias.lower()
        for one in select.expressions
        if one.alias and one.find(exp.AggFunc) and not one.find(exp.Window)
    }
    return any(
        node.parent_select is select and (not isinstance(node, exp.Column) or node.name.lower() in totals)
        for node in where.find_all(exp.AggFunc, exp.Window, exp.Column)
    )
