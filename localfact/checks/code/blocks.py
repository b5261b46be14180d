"""Finds the code in a text, however it is set off."""

import ast
import html
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise

from localfact.checks.code.python.parse.syntax import logical_line_end, parse
from localfact.types import Record, Span


class Kind(Enum):
    PYTHON = auto()
    SESSION = auto()  # >>> lines
    FOREIGN = auto()  # another programming language
    TEXT = auto()  # output, data or shell commands
    PROSE = auto()  # formulas, references and the like, which other checks read


@dataclass(frozen=True)
class Block:
    span: Span  # of the content
    outer: Span  # with its fences
    text: str  # with plain line ends
    kind: Kind
    language: str = ""


_REACH = 40_000  # characters in one statement
_OPENING = re.compile(
    r"(?P<fence>`{3,}|~{3,})[ \t]*(?P<info>[^\n`]*)(?:\n|\Z)|```(?P<inline>[^\n`]+)```"
    r"|^[ \t]*(?P<tag>\[PYTHON\]|\[CODE\]|\\begin\{code\}|<pre[^>\n]*>(?:<code[^>\n]*>)?|<code[^>\n]*>)",
    re.MULTILINE,
)
_CLOSING_TAG = re.compile(r"\[/PYTHON\]|\[/CODE\]|\\end\{code\}|</code>(?:</pre>)?|</pre>")
_PYTHON_TAGS = re.compile(r"i?py(?:thon|con)?[\d.]*(?:-repl)?")
_TEXT_TAGS = re.compile(
    r"|(?:plain)?(?:te?xt)?|output|out|stdout|result|console|terminal|log|none|code|(?:ba|z)?sh|shell\S*|cmd|powershell"
    r"|json\w*|ya?ml|toml|ini|csv|xml|diff|mermaid|makefile"
)
_PROSE_TAGS = ("markdown", "md", "math", "tex", "latex", "bib", "bibtex", "ris")
_STARTS_PYTHON = re.compile(
    r"(?:async +)?def +\w+ *[(\[]|class +\w+ *(?:\(.*\))? *: *(?:$|#|pass)|@[\w.]+(?:\(.*)? *$"
    r"|import +[\w.]+(?: +as +\w+)?(?: *, *[\w.]+(?: +as +\w+)?)* *(?:$|#|; *\w)|from +[\w.]+ +import +[\w*(]"
)
_GOES_ON = re.compile(r"(?:if|elif|else|for|while|try|except|finally|with|match)\b.*: *(?:#.*)?$|#|return\b|print\b")
_LOOKS_FOREIGN = re.compile(
    r"^[ \t]*(?:#include *[<\"]|(?:public|private|static) +[\w<>\[\] ]+[({]|(?:export +)?function +\w+ *\("
    r"|func +[\w(].*\{"
    r"|(?:pub +)?fn +\w+.*\{|(?:const|let|var) +\w+ *=|package +[\w.]+;?\r?$|(?:int|void|double|bool) +\w+ *\(.*\) *\{"
    r"|SELECT\b[^;]{1,500}?\bFROM\b|console\.log\(|<\?php|end\r?$)",
    re.MULTILINE,
)
SPEAKS_OF_FAILURE = re.compile(r"(?i)\b(?:raises?|throws?|fails?|errors?|exceptions?|crash\w*|bugs?)\b|\wError\b")
_OUTPUT_LABEL = re.compile(
    r"(?i)[\W_]*(?:(?:(?:the|expected|example|console) )*(?:output|result)(?: is| will be)?"
    r"|(?:this|it|which) (?:will |would )?(?:print|output|log|return|give|produce)s?)[\W_]*"
)
_WARNS = re.compile(
    r"(?:\b(?:Python ?2|wrong|incorrect|invalid|bad|broken|buggy|mistakes?|(?:this|that|which|will|would) fails?"
    r"|fails? with|instead of|you wrote|your (?:code|query|file|script|version|original)|original"
    r"|the (?:problem|error|issue|bug) is|(?:do|does|will|wo|ca)(?: ?n['o]t) (?:work|do|write|use|exist)|avoid"
    r"|before(?=\W*$)|неправильно|неверно)\b|SyntaxError|错误|❌)",
    re.IGNORECASE,
)
_MENDS = re.compile(
    r"\b(?:fix\w*|correct(?:ed)?|updated?|rewrit\w+|revised|should be|change it|use|try|here(?: is|'s) (?:a|the))\b"
    r"(?<!n't use)(?<!not use)|✅",
    re.IGNORECASE,
)


def find_blocks(text: str) -> list[Block]:
    """In order: what is fenced, and what is plainly code between the fences."""
    blocks: list[Block] = []
    position = 0
    for block in fenced_blocks(text):
        blocks += [*_bare(text, position, block.outer.start), block]
        position = block.outer.end
    blocks = [block for block in blocks + _bare(text, position, len(text)) if block.text.strip()]
    return blocks[:1] + [_unless_output(block, before, text) for before, block in pairwise(blocks)]


def _unless_output(block: Block, before: Block, text: str) -> Block:
    """An output is often fenced as the language that printed it."""
    gap = text[before.outer.end : block.outer.start]
    is_run = before.kind in (Kind.PYTHON, Kind.FOREIGN) or before.language in ("bash", "sh", "shell")
    if (
        is_run
        and len(gap) < 100
        and _OUTPUT_LABEL.fullmatch(gap)
        and block.kind in (Kind.PYTHON, Kind.FOREIGN, Kind.TEXT)
    ):
        is_code = block.kind is not Kind.TEXT and re.search(
            r"(?m)\b(?:print|log)\(|;$|^\w+ = |^(?:def|class|import|#|//) ", block.text
        )
        return block if is_code else replace(block, kind=Kind.TEXT, language="output")
    return block


def is_warning(text: str) -> bool:
    return bool(_WARNS.search(text)) and not _MENDS.search(text)


def is_shown_as_wrong(block: Block, record: Record, by_comments: bool = True) -> bool:
    """Whether the response gives this block as a mistake, by the words around it or in its comments."""
    before = record.response[max(0, block.outer.start - 300) : block.outer.start].rstrip()
    lead = re.split(r"\n|(?<=[.!?]) ", before)[-1]
    sequel = re.match(r"\s*((?:This|That|The above|It)\b[^.\n]*)", record.response[block.outer.end :][:300])
    comments = re.findall(r"(?:#|//|--) .*", block.text) if by_comments else []
    return bool(
        is_warning(lead)
        or (sequel and re.search(r"\b(?:is (?:wrong|invalid|not valid)|fails|won't (?:work|parse|run))", sequel[1]))
        or any(re.match(r"\W*(?:this is |will )?" + _WARNS.pattern, comment, re.IGNORECASE) for comment in comments)
        or any(re.search(r"❌|<-|←|[Ss]yntax ?[Ee]rror", comment) for comment in comments)
    )


def whole_block(text: str, end: int | None = None) -> Block:
    span = Span(0, len(text[:end].rstrip()))
    return Block(span, span, _plain(span.of(text)), Kind.PYTHON)


def _plain(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text).replace("\xa0", " ").lstrip("\ufeff")


def fenced_blocks(text: str) -> list[Block]:
    """Not by markdown-it: LLMs open a fence in the middle of a line, and close one on the code's last line."""
    blocks, position, tag_end = [], 0, _CLOSING_TAG.search(text)
    while opening := _OPENING.search(text, position):
        start, info = opening.end(), (opening["info"] or "").strip()
        position, quoted = opening.end(), False
        if opening["inline"]:
            tag = re.match(r"(?:py(?:thon)?3? +)?", opening["inline"])
            blocks.append(
                _block(text, Span(opening.start() + 3 + len(tag[0] if tag else ""), start - 3), opening.span())
            )
            continue
        if fence := opening["fence"]:
            before = text[text.rfind("\n", 0, opening.start()) + 1 : opening.start()]
            if fence[0] == "~" and before.strip():
                continue
            if _STARTS_PYTHON.match(info):
                start, info = opening.start("info"), ""
            quoted = before.strip().startswith(">")
            closing = _closing_fence(text, start, fence, len(before.expandtabs()))
            if closing is None and not info and (not text[start:].strip() or _ends_code(text, opening.start())):
                continue  # a completion that closes a fence which the prompt opened
        else:
            if tag_end is not None and tag_end.start() < start:
                tag_end = _CLOSING_TAG.search(text, start)
            closing = tag_end
            if closing is None or (opening["tag"].startswith("<code") and text.find("\n", start, closing.start()) < 0):
                continue
            if text.find("```", start, closing.start()) >= 0:
                continue
        end, position = closing.span() if closing else (len(text), len(text))
        language = re.match(r"[{. ]*(?:language-)?([\w+#.-]*)", info.lower())
        decode = html.unescape if (opening["tag"] or "").startswith("<") else _unquote if quoted else str
        blocks.append(
            _block(text, Span(start, end), (opening.start(), position), language[1] if language else "", decode)
        )
    return blocks


def _unquote(text: str) -> str:
    return re.sub(r"^[ \t]*> ?", "", text, flags=re.MULTILINE)


def _ends_code(text: str, position: int) -> bool:
    last = text[max(0, position - 1000) : position].rstrip().rpartition("\n")[2]
    return last.startswith((" ", "\t")) and not last.endswith(":")


def _closing_fence(text: str, start: int, fence: str, indent: int) -> re.Match[str] | None:
    # A fence that is indented further belongs to the code: to a docstring, say.
    mark = f"{fence}{fence[0]}*"
    pattern = rf"^[ \t>]{{0,{indent + 3}}}{mark}(?!\w)|(?<=[^\s{fence[0]}]){mark}[ \t]*\r?$"
    loose = re.compile(rf"^[ \t]*{mark}[ \t]*\r?$", re.MULTILINE)
    return re.compile(pattern, re.MULTILINE).search(text, start) or loose.search(text, start)


def _block(
    text: str, span: Span, outer: tuple[int, int], language: str = "", decode: Callable[[str], str] = str
) -> Block:
    content = span.of(text)
    blank = re.match(r"(?:[ \t\r]*\n)*", content)
    span = Span(span.start + (blank.end() if blank else 0), span.start + len(content.rstrip()))
    content = _plain(decode(span.of(text)))
    return Block(span, Span(*outer), content, _kind(content, language), language)


def _kind(content: str, language: str) -> Kind:
    is_python = bool(_PYTHON_TAGS.fullmatch(language)) or language.endswith(".py")
    if language in _PROSE_TAGS:
        return Kind.PROSE
    if not is_python and not _TEXT_TAGS.fullmatch(language):
        return Kind.FOREIGN
    lines = [line.strip() for line in content.split("\n")]
    if next((line for line in lines if line and not line.startswith("#")), "").startswith(">>>"):
        return Kind.SESSION
    if is_python:
        return Kind.PYTHON
    if (
        language in ("", "code")
        and _LOOKS_FOREIGN.search(content)
        and ("console.log(" in content or not parse(content))
    ):
        return Kind.FOREIGN
    if any(_STARTS_PYTHON.match(line) for line in lines) and language in ("", "code", "text", "plaintext"):
        return Kind.PYTHON
    in_function = parse("def _():\n" + "".join(f" {line}\n" for line in content.split("\n")))
    statements = in_function.body[0].body if in_function and not language else []  # type: ignore[attr-defined]
    return Kind.PYTHON if any(map(_does_something, statements)) else Kind.TEXT


def _does_something(node: ast.stmt) -> bool:
    """Output and prose often parse: as a value, or as `label: value`."""
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Call | ast.Yield | ast.Await)
    return not isinstance(node, ast.AnnAssign) or node.value is not None


def _is_statement(line: str) -> bool:
    tree = parse(line) if len(line) < 20_000 else None
    return tree is not None and any(map(_does_something, tree.body))


def _bare(text: str, start: int, end: int) -> list[Block]:
    """Runs of statements that hold a definition, an import or a call of print; or a >>> session."""
    part = text[start:end]
    runs: list[tuple[int, int]] = []
    first: int | None = None
    position = last = indent = 0
    certain, reach = False, _REACH
    while position <= len(part):
        line_end = part.find("\n", position) % (len(part) + 1)
        line = part[position:line_end]
        content, depth = line.strip().lstrip("\ufeff"), len(line) - len(line.lstrip())
        within = first is not None and depth > indent
        starts = bool(_STARTS_PYTHON.match(content))
        if within or starts or re.match(r"[\w.]+ *(?:=|\()|assert |\"\"\"|'''", content):
            statement_end = logical_line_end(part, position, reach if within or starts else min(reach, _REACH // 20))
            if statement_end is None:  # or each of many lines that never close would be read to the end
                statement_end, reach = line_end, max(reach * 3 // 4, _REACH // 100)
            statement = part[position:statement_end].strip()
            if within or starts or _is_statement(statement) or (first is not None and content[0] in "\"'"):
                line_end, within = statement_end, True
        opens = _GOES_ON.match(content) and (first is not None or re.match(r"(?:for|while|with|if) .*:$", content))
        if content and (within or opens or (first is not None and _is_statement(content))):
            if first is None:
                first, indent = position, depth
            certain = certain or (starts and content[0] != "@") or content.startswith("print(")
            last = last if content.startswith("#") and depth <= indent and "utput" not in content else line_end
        elif content and first is not None:
            runs += [(first, last)] * certain
            first, certain = None, False
        position = line_end + 1
    if first is not None and certain:
        runs.append((first, last))
    if not runs and len(_LOOKS_FOREIGN.findall(part)) + len(re.findall(r"[{};]\s*$", part, re.MULTILINE)) >= 3:
        opening, closing = _LOOKS_FOREIGN.search(part), max(part.rfind("}"), part.rfind(";"))
        runs = [(opening.start(), closing + 1)] if opening and closing > opening.start() else []
    return [_block(text, Span(start + a, start + b), (start + a, start + b)) for a, b in runs]
