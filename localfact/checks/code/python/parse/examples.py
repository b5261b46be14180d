"""Finds what a text says that a call gives: doctests, `f(x) => y`, "Input: ... Output: ..." and their kin."""

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from localfact.checks.code.python.parse.literals import Literal, literal_at, literal_of, spell, whole_literal
from localfact.checks.code.python.parse.program import Entry
from localfact.checks.code.python.parse.syntax import bracket_end, logical_line_end, names_in, parse, parse_expression


@dataclass(frozen=True)
class Example:
    """Code to run, and at most one expectation. With none it only sets the stage for the examples after it."""

    code: str
    quote: str
    origin: str  # prompt, response or claim
    value: Literal | None = None
    text: str | None = None  # as the interpreter would show or print it
    raises: str | None = None
    approximate: bool = False
    loose: bool = False  # the wording leaves open whether the value is returned, printed or left in an argument
    equation: bool = False  # written with a single "=", so perhaps mathematics and not a call
    in_session: bool = False
    near: int = 0  # the quote is at or after this offset of the response

    @property
    def expects(self) -> bool:
        return self.value is not None or self.text is not None or self.raises is not None


_MARKUP = r"[`* \t]*+"
_MODAL = (
    r"(?:(?:it|this|which|that|the (?:function|code|method|result|output|answer)) +)?"
    r"(?:(?:should|must|will|would|shall|to) +)?"
)
_VERB = (
    r"(?:returns?|gives?|yields?|produces?|equals?(?: to)?|evaluates? to|results? in"
    r"|outputs?|prints?|is(?: equal to)?|be"
    r"|expected(?: output| result| value)?|result|возвращает|верн[её]т|должна? (?:вернуть|возвращать)|应该?返回|返回)"
)
_ARROW = r"={1,3}>|-{1,2}>|[➞→⇒⟶➔➜↦⟹]"
_ABOUT = r"(?P<about>(?:approximately|about|roughly|around|approx\.?|[≈~]) *)?"
_LINK = re.compile(
    rf"\)?{_MARKUP}(?:\r?\n[ \t]*(?=#|{_ARROW}|Output|Returns|Expected))?(?P<comment>(?:#|//) *)?"
    rf"(?P<link>{_ARROW}|===?|=|\||,? *{_MODAL}{_VERB}(?![a-z])"
    rf"(?: the (?:value|string|list|number|tuple))?:?|:|(?=≈)|(?(comment)|(?!)))"
    rf"{_MARKUP}{_ABOUT}`?",
    re.IGNORECASE,
)
_RAISES = re.compile(
    rf"{_MARKUP}(?:# *|(?:{_ARROW}) *)?{_MODAL}(?:raises?|throws?):? +(?:an? +)?`?([A-Z]\w*(?:Error|Exception))\b"
)
_ENDS_VALUE = re.compile(
    r"""[`*]*(?:[ \t]*(?:\r?$|\#|//|"{3}|'{3}|\||[;。，；])|[.,:!)](?![\w.])(?! *[-+\d'"\[])|\.\.\.|\. """
    r"""|,? +(?:\(|[-–—] +[A-Za-z]{2}"""
    r"""|(?:because|since|as|and|which|while|whereas|so|when|where|e\.g|i\.e|и|а|так)\b))""",
    re.MULTILINE,
)
_CORRECTED = re.compile(
    rf"[`*]*,? +(?:instead of|rather than|(?:but|when|whereas) +{_MODAL}(?:return|be|give|I expect(?:ed)?)) +`?"
)
_OF_OTHER_CODE = re.compile(
    r"\b(?:currently|original(?:ly)?|previous(?:ly)?|buggy|incorrect(?:ly)?|wrong(?:ly)?"
    r"|before the|without|your (?:code|version))\b",
    re.IGNORECASE,
)
_ARITHMETIC = re.compile(r"-?[\d.() ]*+[-+*/^%][-+*/^%\d.() ]*+={1,2} *")
_PROMPT = re.compile(r"[ \t]*>>> ?")
_INPUT = re.compile(
    r"\b(?:Inputs?\b[*: \t]*:[*`\s]*|(?:For example|e\.g\.),? +`?(?=.{1,80}? should )"
    r"|(?:For|Given|If|When|With) +(?:(?:the |an )?input +(?:is +|of +)?)?`?)",
    re.IGNORECASE,
)
_OUTPUT = re.compile(
    rf"[`,;.*\s]*+(?:[-*] +\**)?(?:(?:Expected +)?(?:Output|Result|Returns?)\b[* \t]*:[*`\s]*"
    rf"|(?:then +)?(?:{_ARROW}|{_MODAL}{_VERB}(?![a-z]):?){_MARKUP}){_ABOUT}",
    re.IGNORECASE,
)
_ARGUMENT_NAME = re.compile(r"(\w+)`? *[=:]\s*`?")
_NEXT_ARGUMENT = re.compile(r"`?(?:,? +and +|[,;]\s*|[ \t]*\r?\n\s*| +)`?")
_FOR = re.compile(r"`? +(?:for|when given) +(?:(?:the )?input +)?`?")
_TABLE = re.compile(
    r"^[ \t]*\|[* ]*Inputs?[* ]*\|[* ]*(?:Expected|Output|Result).*\n((?:[ \t]*\|.*\n?)+)", re.MULTILINE | re.IGNORECASE
)
_ROW = re.compile(r"^[ \t]*\|[ `]*", re.MULTILINE)
_LINE_START = re.compile(r"^[ \t]*(?:[-*•] +|\d+[.)] +)?`?", re.MULTILINE)


def find_examples(text: str, origin: str, names: Collection[str], entry: Entry | None) -> list[Example]:
    """`names` are the callables that the code defines. Examples with no call in them are taken to be of `entry`."""
    sessions, rest = _doctests(text, origin, names)
    assertions, rest = _assertions(rest, origin, names)
    found = [*sessions, *assertions, *_calls(rest, origin, names)]
    # Puzzle sites write linked lists and trees as plain lists.
    if entry and entry.node and not re.search(r"\b(?:List|Tree)Node\b|\b(?:head|root)\b", ast.unparse(entry.node)):
        found += _inputs_and_outputs(rest, origin, entry)
        found += _outputs_for_inputs(rest, origin, entry) if origin == "prompt" and entry.accepts(1) else []
    return found


def literal_call(source: str) -> str | None:
    """A call whose arguments are all literals, in standard spelling."""
    node = parse_expression(source)
    if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Name):
        return None
    slots = [(None, argument) for argument in node.args] + [(named.arg or "*", named.value) for named in node.keywords]
    parts = []
    for name, argument in slots:
        if (found := literal_of(argument)) is None or name == "*":
            return None
        parts.append(f"{name}={spell(found.value)}" if name else spell(found.value))
    return f"{node.func.id}({', '.join(parts)})"


def _assertions(text: str, origin: str, names: Collection[str]) -> tuple[list[Example], str]:
    """The examples that are `assert` statements, and the text without them."""
    examples, rest, position, reach = [], [], 0, 5000
    for match in re.finditer(r"^[ \t]*assert\b", text, re.MULTILINE):
        end = logical_line_end(text, match.start(), reach) or match.end()
        reach = max(reach * 3 // 4, 400) if end == match.end() else reach
        quote = text[match.start() : end].strip()
        tree = parse(quote) if match.start() >= position else None
        if not (tree and isinstance(node := tree.body[0], ast.Assert) and names_in(node.test) & set(names)):
            continue
        test = ast.unparse(node.test)
        plain = [example for example in _calls(test, origin, names) if example.quote == test]
        code = test if isinstance(node.test, ast.Compare) else f"bool({test})"
        examples.append(replace(plain[0], quote=quote) if plain else Example(code, quote, origin, Literal(True)))
        rest.append(text[position : match.start()])
        position = end
    return examples, "".join([*rest, text[position:]])


def _calls(text: str, origin: str, names: Collection[str]) -> Iterator[Example]:
    for match in re.finditer(r"(?<![\w.])(\w+) ?\(", text, re.ASCII):
        end = bracket_end(text, match.end() - 1) if match[1] in names else None
        if end is None or (call := literal_call(text[match.start() : end])) is None:
            continue
        before = text[max(0, match.start() - 200) : match.start()].rpartition("\n")[2]
        printed = before.endswith("print(")
        is_operand = re.search(r"(?:\w\(|\bnot |[\w)\]] *[+*/%^] *|[\d)] *- *)$", before) and not printed
        if is_operand or (text[end : end + 1] == ")" and not printed):
            continue
        if raises := _RAISES.match(text, end):
            yield Example(call, text[match.start() : raises.end()], origin, raises=raises[1])
        elif (link := _LINK.match(text, end)) and (example := _expectation(text, link, call, match.start(), origin)):
            if _OF_OTHER_CODE.search(before.rpartition(". ")[2]) and "should" not in example.quote:
                continue
            loose = printed or bool(re.search("print|output", link["link"], re.IGNORECASE))
            yield replace(example, loose=loose, equation=link["link"] == "=")


def _expectation(text: str, link: re.Match[str], call: str, start: int, origin: str) -> Example | None:
    position = link.end()
    while working := _ARITHMETIC.match(text, position):  # 19 - 5 - 6 = 8
        position = working.end()
    found = literal_at(text, position)
    if found and (corrected := _CORRECTED.match(text, found.end)):
        found = literal_at(text, corrected.end())
    if found is None or not _ENDS_VALUE.match(text, found.end):
        return None
    approximate = bool(link["about"]) or text.startswith("...", found.end)
    return Example(call, text[start : found.end], origin, value=found, approximate=approximate)


def _inputs_and_outputs(text: str, origin: str, entry: Entry) -> Iterator[Example]:
    openings = [(match, _OUTPUT) for match in _INPUT.finditer(text)]
    arrow = re.compile(rf"{_MARKUP}(?:{_ARROW}){_MARKUP}{_ABOUT}")
    openings += [(match, arrow) for match in _LINE_START.finditer(text)]
    cell_border = re.compile(rf"{_MARKUP}\|{_MARKUP}{_ABOUT}")
    openings += [(row, cell_border) for table in _TABLE.finditer(text) for row in _ROW.finditer(text, *table.span(1))]
    for opening, closing in openings:
        arguments, end = _arguments(text, opening.end())
        names = [name for name, _ in arguments]
        values = [value for _, value in arguments]
        if len(values) == 1 and type(values[0]) is tuple and not entry.accepts(1):
            values = list(values[0])
        if not values or not entry.accepts(len(values)) or not (link := closing.match(text, end)):
            continue
        if link[0].strip("`* ").lower() in ("is", "equals", "is equal to"):  # "if 'x' is false, ..."
            continue
        if sorted(map(str, names)) == sorted(entry.parameters[: len(names)]):
            values = [dict(arguments)[name] for name in entry.parameters[: len(names)]]
        call = f"{entry.name}({', '.join(map(spell, values))})"
        if example := _expectation(text, link, call, opening.start(), origin):
            yield replace(example, quote=example.quote.strip(), loose=True)


def _outputs_for_inputs(text: str, origin: str, entry: Entry) -> Iterator[Example]:
    """As in "it should return True for 'level' and False for 'abc'"."""
    subject = rf"\b(?:[Ii]t|[Tt]he function|{re.escape(entry.name)})`? +(?:should +|must +)?returns? +`?"
    for opening in re.finditer(subject, text):
        position = opening.end()
        while (value := literal_at(text, position)) and (link := _FOR.match(text, value.end)):
            argument = literal_at(text, link.end())
            if argument is None or not _ENDS_VALUE.match(text, argument.end):
                break
            following = _NEXT_ARGUMENT.match(text, argument.end)
            quote = text[opening.start() : argument.end]
            yield Example(f"{entry.name}({spell(argument.value)})", quote, origin, value=value, loose=True)
            position = following.end() if following else len(text)


def _arguments(text: str, position: int) -> tuple[list[tuple[str | None, Any]], int]:
    arguments: list[tuple[str | None, Any]] = []
    end = position
    while True:
        name = _ARGUMENT_NAME.match(text, position)
        if name and re.fullmatch("output|result|returns?|expected", name[1], re.IGNORECASE):
            break
        if (found := literal_at(text, name.end() if name else position)) is None:
            break
        arguments.append((name[1] if name else None, found.value))
        end = found.end
        if (separator := _NEXT_ARGUMENT.match(text, end)) is None:
            break
        position = separator.end()
    return arguments, end


def _doctests(text: str, origin: str, names: Collection[str]) -> tuple[list[Example], str]:
    """The examples, and the text without them. Lenient, since prompts rarely keep to doctest's rules."""
    lines = text.split("\n")
    examples, rest, at = [], [], 0
    while at < len(lines):
        first, at = at, at + 1
        if (prompt := _PROMPT.match(lines[first])) is None:
            rest.append(lines[first])
            continue
        code = [lines[first][prompt.end() :].rstrip()]
        while at < len(lines) and (more := re.match(r"[ \t]*\.\.\.(?: |\r?$)(.*)", lines[at])):
            code.append(more[1].rstrip())
            at += 1
        shown = []
        while at < len(lines) and lines[at].strip() and not re.match(r"""\s*(?:>>>|"{3}|'{3}|```)""", lines[at]):
            shown.append(re.sub(r"""(?:"{3}|'{3})$""", "", lines[at].strip()))
            at += 1
            if shown[-1] != lines[at - 1].strip():
                break
        source, quote = "\n".join(code), "\n".join(lines[first:at]).strip()
        inline = list(_calls(source, origin, names)) if len(code) == 1 else []
        if inline and shown in ([], ["True"]):
            examples.append(replace(inline[0], quote=quote, equation=False))
        elif (tree := parse(source)) and "+SKIP" not in source:
            examples.append(_doctest(Example(source, quote, origin, in_session=True), tree, shown))
        else:
            rest += [source, *shown]
    return examples, "\n".join(rest)


def _doctest(example: Example, tree: ast.Module, shown: list[str]) -> Example:
    if shown and shown[0].startswith("Traceback"):
        kinds = re.findall(r"^(?:\w+\.)*([A-Z]\w+)(?::|$)", "\n".join(shown[1:]), re.MULTILINE)
        return replace(example, raises=kinds[-1] if kinds else "Exception")
    if shown and (bare := re.match(r"([A-Z]\w*Error)(?::|$)", shown[0])):
        return replace(example, raises=bare[1])
    text = "\n".join(shown).replace("<BLANKLINE>", "")
    if not shown or " at 0x" in text:
        return example
    if parse_expression(example.code) and "print" not in names_in(tree):
        found = whole_literal(text) or whole_literal(shown[0]) or literal_at(text, 0)
        if found and (not found.end or _ENDS_VALUE.match(text, found.end)):
            return replace(example, value=found, approximate=text.endswith("..."))
    return example if "..." in text else replace(example, text=text)
