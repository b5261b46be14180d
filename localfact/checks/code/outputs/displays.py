"""Outputs that are shown after the code: in a block, or in a sentence."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz

from localfact.checks.code.blocks import Block, Kind
from localfact.checks.code.outputs.comparison import Marking, ScriptInfo, compare
from localfact.types import Span

_ANNOUNCES = re.compile(
    r"\b(?:outputs?|print(?:s|ed)?|results?|displays?|produces?|gives?|yields?|logs?|shows?|see|get|returns?"
    r"|вывод|выведет|результат)(?:\W+(?:of|for|from|in|on|to|the|this|above|code|program|script|snippet|examples?|will"
    r"|would|should|be|is|as|follows|following|out|console|terminal|it|you|us|exactly|order|lines|below|here|running"
    r"|when (?:you )?run\w*|будет|так\w+|следующ\w+|программы|кода|выполнения|работы))*\W*\Z"
    r"|(?:输出|结果)[为是如下将]{0,3}\W*\Z",
    re.IGNORECASE,
)
_LEADS_ON = re.compile(
    r"(?i)the output\b|(?:which|(?:running )?(?:this|it)|you)\b.{0,15}\b(?:print|output|produce|give|get|see)s?\b"
)
_HEDGE = re.compile(
    r"\b(?:like|similar|may|might|could|vary|sample|if(?! you run (?:it|this|the))|for (?!this|the above)|with|instead"
    r"|without|otherwise|first|last|partial|truncated|excerpt|possible|expect(?!ed (?:out|res))\w*|file|not"
    r"|примерн\w+|например|если|может)\b|类似|可能|如果|部分",
    re.IGNORECASE,
)
_LABELLED = re.compile(
    r"[*#>\s]*+(?:(?:Expected [Oo]|O)utput|Result)\**+:\**+\s*(\S.*?)[ \t]*(?:\r?\n\s*\n|\s*\Z)", re.DOTALL
)
# Within a sentence, "it" may be anything that was just named.
OPENS = r"(?:^ {0,8}|(?<=[.!] ))(?:So,? |When (?:you )?run\w*(?: it| this)?, |After [\w ]{0,20}(?:seconds?|delay),? )?"
_IN_A_SENTENCE = re.compile(
    rf"(?:(?:{OPENS}it|\bthis(?: code| program| script| snippet)?|\bthe (?:above )?(?:code|program|script|snippet)"
    r"(?: above)?) (?:will |would )?(?:prints?|outputs?|displays?|logs?)(?: out)?"
    r"|\bthe output (?:is|will be)):? +"
    r"(?:\*\*`?|`)([^`*\n]+)(?:`?\*\*|`)"
    r"(?=\.|[ \t\r]*$|,? +(?:because|since|as|which|to the console)\b|, (?:the|not)\b)",
    re.IGNORECASE | re.MULTILINE,
)
# What may stand before a claim in its sentence: a reason, a remark, or the code and data that were given.
_PLAIN_LEAD = re.compile(
    r"(?i)\W*(?:|.*\b(?:so|therefore|thus|hence|why)|(?:because|since|due to)\b.*|(?:\w+ )?\w+ly|here"
    r"|(?:(?:when|if) (?:you )?)?run\w*(?: it| this| the \w+)?"
    r"|(?:on|with|for|given|against|using) (?:your|the|this|these)(?: (?!empty|new|other)\w+)? (?:data|rows|tables?)"
    r"(?: above| you \w+| provided)?)\W*"
)
_CONDITION = re.compile(r"(?i)\b(?:(?:if|when)(?! (?:you )?run)|unless|without|otherwise|instead|would|Python ?2)\b")
_COMMAND = re.compile(r"(?:[$>%] )?(?:python3?|node) +\S+\.\w+[ \t\r]*(?:\n|\Z)")
_OUTPUT_TAGS = ("output", "out", "stdout", "result")
_TRACEBACK = re.compile(r"^(?:Traceback|(?:Uncaught )?\w*Error\b)", re.MULTILINE)


@dataclass(frozen=True)
class Display:
    span: Span
    text: str
    marking: Marking = Marking.BLOCK
    is_hedged: bool = False  # so it can be borne out, but not refuted
    is_guessed: bool = False  # it may be something else than output, unless it is much like it

    def agrees(self, printed: str, script: ScriptInfo, error: str | None = None) -> bool | None:
        """`error` is the name of the exception that ended the run."""
        text = self.text
        if error or ((told := _TRACEBACK.search(text)) and told[0] not in printed):
            told = _TRACEBACK.search(text)
            if not (error and told and error in text):
                return None
            text = text[: told.start()]
            if not (text + printed).strip():
                return True
        agreed = compare(printed, text, self.marking, script)
        is_unlike = self.is_guessed and fuzz.ratio(" ".join(printed.split()), " ".join(text.split())) < 70
        return agreed or None if self.is_hedged or is_unlike else agreed


def display_after(end: int, blocks: Sequence[Block], response: str) -> Display | None:
    """What the response says is printed by the code that ends at this offset."""
    at = bisect_left(blocks, end, key=lambda block: block.outer.start)
    if at + 1 < len(blocks) and _COMMAND.fullmatch(blocks[at].text):
        end, at = blocks[at].outer.end, at + 1
    following = blocks[at] if at < len(blocks) else None
    gap = response[end : following.outer.start if following else None]
    if following and following.kind is Kind.TEXT and (shown := _block_after(gap, following)):
        return shown
    if (labelled := _LABELLED.match(gap)) and not labelled[1].startswith(("The ", "This ", "It ", "A ")):
        return Display(Span(end + labelled.start(1), end + labelled.end(1)), labelled[1])
    if len(said := list(_IN_A_SENTENCE.finditer(gap[:1000]))) == 1:
        span = Span(end + said[0].end() - len(said[0][0].lstrip()), end + said[0].end())
        return Display(span, said[0][1], Marking.ANNOUNCED, is_of_something_else(response, end, span.start))
    return None


def is_of_something_else(response: str, end: int, at: int) -> bool:
    """Whether the words from the code's end up to a claim set a condition, or have turned to other code."""
    between, code = response[end:at], response[max(0, end - 5000) : end]
    lead = re.split(r"[.!?]\s|\n", between)[-1]
    named = re.findall(r"`([^`\n]+?)(?:\(\))?`", between.rpartition("\n\n")[2])
    is_plain = len(lead) < 300 and _PLAIN_LEAD.fullmatch(lead) and not _CONDITION.search(lead)
    return not is_plain or _supposes(between) or any(name not in code for name in named)


def _block_after(gap: str, block: Block) -> Display | None:
    command = _COMMAND.match(block.text)
    text = block.text[command.end() if command else 0 :]
    lead = re.split(r"(?<=[.!?])\s+|\n\s*\n", gap.strip()[-300:])[-1]
    is_announced = bool(command or block.language in _OUTPUT_TAGS or _ANNOUNCES.search(lead))
    follows_at_once = not gap.strip() and block.language in ("", "text", "txt", "plaintext", "console")
    is_guessed = not (is_announced or follows_at_once)
    if (is_guessed and not _LEADS_ON.match(lead)) or re.match(r"\s*(?:\$ |pip |npm |\Z)", text):
        return None
    is_far = len(gap) > 300 and not re.fullmatch(r"\W*(?:Expected )?Output\W*", lead, re.IGNORECASE)
    return Display(block.span, text, Marking.BLOCK, is_far or bool(_HEDGE.search(lead)) or _supposes(gap), is_guessed)


def _supposes(gap: str) -> bool:
    """The prose between has turned to some other code or input."""
    return bool(
        re.search(r"(?i)\b(?:if you (?!run)|suppose|chang(?:e|ing)|replac(?:e|ing)|remov(?:e|ing)|try)\b", gap[-300:])
    )
