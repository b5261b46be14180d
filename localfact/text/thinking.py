"""A reasoning model's answer without its thinking, and the way back to offsets in all that it wrote."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from localfact.types import Span


class _Dialect(NamedTuple):
    opening: str
    closing: str  # also with no opening, which a chat template may have put in the prompt
    ending: str = "(?!)"  # closes only what was opened


_ELEMENTS = ("think", "thinking", "thought", "thoughts", "reasoning", "scratchpad", "seed:think")
_TURN = r"(?:<\|start\|>)?(?:assistant)?<\|channel\|>"
_DIALECTS = (
    *(_Dialect(f"(?i:<{name}>)", f"(?i:</{name}>)") for name in _ELEMENTS),
    _Dialect(r"\[THINK\]", r"\[/THINK\]"),  # Magistral
    _Dialect("◁think▷", "◁/think▷"),  # Kimi
    _Dialect(r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),  # OpenThoughts
    _Dialect(r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),  # Command A
    _Dialect(r"<\|channel>thought", r"<channel\|>"),  # Gemma
    _Dialect(r'<details type="reasoning"[^<>]{0,200}>', "(?!)", "</details>"),  # Open WebUI's exports
    _Dialect(r"\AThinking\.\.\.(?=\s.*\.\.\.done thinking\.)", "(?!)", r"\.\.\.done thinking\."),  # `ollama run`
    # gpt-oss: all up to the final channel, tool calls too. Then the same, decoded without its special tokens.
    _Dialect(
        rf"{_TURN}(?:analysis|commentary)\b",
        rf"(?:<\|end\|>\s?)?{_TURN}final\b(?: ?<\|constrain\|>\w{{1,20}})?\s?<\|message\|>",
        r"<\|end\|>(?!\s*(?:<\||assistant))",
    ),
    _Dialect(
        r"\A\s{0,9}(?:assistant)?analysis(?! )(?=.*assistantfinal|(?:We|The|User|Need|I|Let|Okay|First)[ ,:'’])",
        r"(?<=\S)assistantfinal(?=\S)",
        "assistantfinal",
    ),
)
# What the same templates put around the answer.
_WRAPPER_START = re.compile(r"\s*<(?:(answer|response|output)|\|begin_of_solution\||\|START_RESPONSE\|)>")
_WRAPPER_END = re.compile(r"<\|(?:end_of_solution|END_RESPONSE|return|end|im_end|endoftext)\|>|<｜end▁of▁sentence｜>")

_MARKS = {
    (kind, number): re.compile(pattern, re.DOTALL)
    for number, dialect in enumerate(_DIALECTS)
    for kind, pattern in dialect._asdict().items()
}
_FENCE = re.compile(r"(?:^|(?<=>))[ \t]*+(?P<fence>`{3,}+|~{3,}+)(?P<info>[^`<\n]{0,80}+)(?=<|$)", re.MULTILINE)
_MARK_OR_CODE = re.compile(
    # The look-ahead spares most characters the long list.
    rf"{_FENCE.pattern}|(?P<inline>`[^`\n]{{1,200}}+`)|(?:\A|(?=[<\[◁.a]))(?:"
    + "|".join(mark.pattern for mark in _MARKS.values())
    + ")",
    re.MULTILINE | re.DOTALL,
)
_NEAR = 40
_BETWEEN_SENTENCES = re.compile(r"(?:\n {0,3}|[.!?。！？] ?)\Z")
_LEAD_IN = re.compile(r"""(?:[:：]|["']{3})\s*\Z""")  # to an example, or to a program's string
_IN_A_SENTENCE = re.compile(r"(?:(?:[^\W\d]|[,:]) |[(\"'“‘«]|\n(?: {4}|\t)[ \t]*)\Z")
_NAMED = re.compile(r"""["'”’»](?!\w)|[,;)]|\.(?![\w.])|\*\*(?=[\s.,:]|\Z)|</code>| \|""")
_SENTENCE_GOES_ON = re.compile(r" [a-z]")
_HAN = re.compile(r"[\u3400-\u9fff]{2}")  # which has no spaces to tell a sentence by
_BLANK_START = re.compile(r"\s*\n|[ \t]*")  # the first line's indentation may be a program's
_PARAGRAPH_BREAK = "\n\n"


@dataclass(frozen=True)
class Answer:
    text: str
    whole: str  # with the thinking
    thinking: Sequence[Span] = ()
    is_cut_off: bool = False  # the last thinking never ends
    starts: Sequence[tuple[int, int]] = ((0, 0),)  # of each piece: in `text`, and in `whole`

    def original(self, start: int, end: int) -> Span:
        """Where this part of `text` stands in `whole`."""
        return Span(start + self._shift(start), end + self._shift(max(start, end - 1)))

    def _shift(self, position: int) -> int:
        here, there = self.starts[bisect_right(self.starts, position, key=lambda pair: pair[0]) - 1]
        return there - here


def without_thinking(text: str) -> Answer:
    """Cut out, not blanked: a run of spaces would make an indented block of the answer, and weigh in a metric."""
    blocks = list(_blocks(text))
    if not blocks:
        return Answer(text, text)
    thinking = [span for span, _ in blocks]
    gaps = zip([0, *(span.end for span in thinking)], [*(span.start for span in thinking), len(text)], strict=True)
    pieces = [piece for gap in gaps if (piece := _unwrapped(text, *gap)).start < piece.end]
    starts, length = [], 0
    for piece in pieces:
        starts.append((length, piece.start))
        length += piece.end - piece.start + len(_PARAGRAPH_BREAK)
    answer = _PARAGRAPH_BREAK.join(piece.of(text) for piece in pieces)
    return Answer(answer, text, thinking, not blocks[-1][1], starts or [(0, len(text))])


def _unwrapped(text: str, start: int, end: int) -> Span:
    start += text.startswith("\ufeff", start)
    wrapper = _WRAPPER_START.match(text, start, end)
    end = start + len(text[start:end].rstrip())
    if last := _WRAPPER_END.match(text, max(text.rfind("<", start, end), start), end):
        end = last.start() if last.end() == end else end
    if wrapper and not wrapper[1]:
        start = wrapper.end()
    elif wrapper and text.endswith(closing := f"</{wrapper[1]}>", start, end):
        start, end = wrapper.end(), end - len(closing)
    blank = _BLANK_START.match(text, start, end)
    assert blank  # the pattern matches the empty string
    return Span(blank.end(), blank.end() + len(text[blank.end() : end].rstrip()))


def _blocks(text: str) -> Iterator[tuple[Span, bool]]:
    """Each stretch of thinking with its marks, and whether it is closed."""
    position = 0
    while block := _next_block(text, position):
        yield block
        position = block[0].end


def _next_block(text: str, position: int) -> tuple[Span, bool] | None:
    named: set[int] = set()  # the dialects whose opening mark the text speaks of
    for kind, number, mark in _marks(text, position):
        if kind == "opening":
            before = text[max(position, mark.start - _NEAR) : mark.start]
            is_first = mark.start - position < _NEAR and not before.strip("\ufeff \t\r\n")
            if is_first or (_BETWEEN_SENTENCES.search(before) and not _LEAD_IN.search(before)):
                if (closing := _closing(text, mark.end, number)) is None:
                    # "<think> tags hold ..." is talk, as is an unclosed tag within a line of the answer.
                    is_open = not _goes_on(text, mark) and (is_first or text.startswith(("\n", "\r"), mark.end))
                    return (Span(mark.start, len(text)), False) if is_open else None
                if not (_goes_on(text, mark) and _goes_on(text, closing)):  # "<think> and </think> are ..."
                    return Span(mark.start, closing.end), True
            named.add(number)
        elif kind == "closing" and number not in named and not _is_spoken_of(text, mark):
            # Only the first can have been opened in the prompt. Before a later one stands text that the user saw.
            return Span(mark.start if position else 0, mark.end), True
    return None


def _closing(text: str, position: int, dialect: int) -> Span | None:
    """Thinking may speak of its own closing mark, so such a one counts only for want of a plain one."""
    doubtful = None
    for kind, number, mark in _marks(text, position, is_thinking=True):
        if number != dialect:
            continue
        if kind == "opening" and doubtful:
            break
        if kind != "opening":
            if not _goes_on(text, mark):
                return mark
            doubtful = doubtful or mark
    return doubtful


def _goes_on(text: str, mark: Span) -> bool:
    return bool(_NAMED.match(text, mark.end) or _SENTENCE_GOES_ON.match(text, mark.end))


def _is_spoken_of(text: str, mark: Span) -> bool:
    before = text[max(0, mark.start - _NEAR) : mark.start]
    if before.endswith(("\n", "- ", "* ")) and _goes_on(text, mark):
        return True
    around = before[-1:] + text[mark.end : mark.end + 1]
    return bool(_IN_A_SENTENCE.search(before) or _NAMED.match(text, mark.end) or _HAN.match(around))


def _marks(text: str, position: int, *, is_thinking: bool = False) -> Iterator[tuple[str, int, Span]]:
    """The kind, dialect and place of each mark that is not in code."""
    fence, held = "", list[tuple[str, int, Span]]()
    for found in _MARK_OR_CODE.finditer(text, position):
        if not (found["fence"] or found["inline"]):
            kind, number = next(key for key, mark in _MARKS.items() if mark.match(text, found.start()))
            held.append((kind, number, Span(*found.span())))
        elif found["fence"] and found["fence"].startswith(fence):
            # A draft's block is often left open. The next block's opening then shows that it was none.
            is_closing = bool(fence) and not found["info"].strip()
            if not is_closing:
                yield from held
            fence, held = "" if is_closing else found["fence"], []
        if not fence:
            yield from held
            held = []
    if is_thinking:
        yield from held
