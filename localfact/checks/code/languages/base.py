"""What a language is given, and what it gives back."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from localfact.checks.code.blocks import Block, is_shown_as_wrong
from localfact.checks.code.decision import Decision
from localfact.sandbox import Sandbox
from localfact.types import Record, Span

Finding = tuple[Span, Decision]


@dataclass(frozen=True)
class Answer:
    record: Record
    blocks: Sequence[Block]  # of every language
    sandbox: Sandbox

    @cached_property
    def prose(self) -> str:
        response = self.record.response
        edges = [0, *(edge for block in self.blocks for edge in block.outer), len(response)]
        return "\n".join(response[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))

    def disowns(self, block: Block) -> bool:
        """Whether the block is shown as a mistake, or is only quoted from the prompt or from a longer block."""
        words = " ".join(block.text.split())
        is_excerpt = any(len(words) < len(other) and words in other for other in self._words)
        is_discussed = words in " ".join(self.record.prompt.split()) and len(self.blocks) > 1
        return is_excerpt or is_discussed or is_shown_as_wrong(block, self.record)

    @cached_property
    def _words(self) -> set[str]:
        return {" ".join(block.text.split()) for block in self.blocks}


@dataclass(frozen=True)
class Language:
    name: str
    tags: tuple[str, ...]  # of its fences
    judge: Callable[
        [Sequence[Block], Answer], Iterable[Finding]
    ]  # a decision on each block, and on each claimed output
    is_incidental: bool = False  # as a command or a setting is: beside a program, only its faults are claims
    is_data: Callable[[Block, Record], bool] = lambda block, record: False  # and so left to the other checks
    untagged: re.Pattern[str] | None = None  # what gives it away where the fence does not name it
