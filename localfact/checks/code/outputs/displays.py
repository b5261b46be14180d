"""Outputs that are shown after the code: in a block, or in a sentence."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from localfact.checks.code.blocks import Block, Kind
from localfact.checks.code.outputs.comparison import Script, Telling, compare
from localfact.types import Span

_ANNOUNCES = re.compile(
    r"\b(?:outputs?|print(?:s|ed)?|results?|displays?|produces?|gives?|yields?|logs?|shows?|see|get|returns?"
    r"|вывод|выведет|результат)(?:\W+(?:of|for|from|in|on|to|the|this|above|code|program|script|snippet|examples?|will"
    r"|would|should|be|is|as|follows|following|out|console|terminal|it|you|us|exactly|order|lines|below|here|running"
    r"|when (?:you )?run\w*|будет|так\w+|следующ\w+|программы|кода|выполнения|работы))*\W*\Z"
    r"|(?:输出|结果)[为是如下将]{0,3}\W*\Z",
    re.IGNORECASE,
)
_HEDGE = re.compile(
    r"\b(?:like|similar|may|might|could|vary|sample|if(?! you run (?:it|this|the))|for (?!this|the above)|with|instead"
    r"|without|otherwise|first|last|partial|truncated|excerpt|possible|expect(?!ed (?:out|res))\w*|file|not"
    r"|примерн\w+|например|если|может)\b|类似|可能|如果|部分",
    re.IGNORECASE,
)
_LABELLED = re.compile(r"[*#\s]*+(?:Output|Result)\**+:\**+\s*(\S.*?)[ \t]*(?:\r?\n\s*\n|\s*\Z)", re.DOTALL)
_IN_A_SENTENCE = re.compile(
    r"(?:^|(?<=[.!] ))(?:So,? )?(?:(?:When (?:you )?run\w*(?: it| this)?, )?(?:Running )?"
    r"(?:this(?: code| program| script| snippet)?|it|the (?:above )?(?:code|program|script|snippet)(?: above)?)"
    r" (?:will |would )?(?:prints?|outputs?|displays?|logs?)(?: out)?|the output (?:is|will be)):? +"
    r"(?:\*\*`?|`)([^`*\n]+)(?:`?\*\*|`)(?=\.|[ \t\r]*$|,? +(?:because|since|as|which|to the console)\b|, the\b)",
    re.IGNORECASE | re.MULTILINE,
)
_COMMAND = re.compile(r"(?:[$>%] )?(?:python3?|node) +\S+\.\w+[ \t\r]*(?:\n|\Z)")
_OUTPUT_TAGS = ("output", "out", "stdout", "result")
_TRACEBACK = re.compile(r"^(?:Traceback|(?:Uncaught )?\w*Error\b)", re.MULTILINE)


@dataclass(frozen=True)
class Display:
    span: Span
    text: str
    telling: Telling = Telling.BLOCK
    is_hedged: bool = False  # so it can be borne out, but not refuted

    def agrees(self, printed: str, script: Script, error: str | None = None) -> bool | None:
        """`error` is the name of the exception that ended the run."""
        text = self.text
        if error or ((told := _TRACEBACK.search(text)) and told[0] not in printed):
            told = _TRACEBACK.search(text)
            if not (error and told and error in text):
                return None
            text = text[: told.start()]
            if not (text + printed).strip():
                return True
        agreed = compare(printed, text, self.telling, script)
        return agreed or None if self.is_hedged else agreed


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
        return Display(Span(end + said[0].start(), end + said[0].end()), said[0][1], Telling.ANNOUNCED)
    return None


def _block_after(gap: str, block: Block) -> Display | None:
    command = _COMMAND.match(block.text)
    text = block.text[command.end() if command else 0 :]
    lead = re.split(r"(?<=[.!?])\s+|\n\s*\n", gap.strip()[-300:])[-1]
    is_announced = bool(command or block.language in _OUTPUT_TAGS or _ANNOUNCES.search(lead))
    follows_at_once = not gap.strip() and block.language in ("", "text", "txt", "plaintext", "console")
    if not (is_announced or follows_at_once) or not text.strip() or text.lstrip().startswith(("$ ", "pip ", "npm ")):
        return None
    is_far = len(gap) > 300 and not re.fullmatch(r"\W*(?:Expected )?Output\W*", lead, re.IGNORECASE)
    return Display(block.span, text, is_hedged=is_far or bool(_HEDGE.search(lead) or _supposes(gap)))


def _supposes(gap: str) -> bool:
    """The prose between has turned to some other code or input."""
    return bool(
        re.search(r"(?i)\b(?:if you (?!run)|suppose|chang(?:e|ing)|replac(?:e|ing)|remov(?:e|ing)|try)\b", gap[-300:])
    )
