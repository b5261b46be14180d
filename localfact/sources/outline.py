"""Gathers a document's paragraphs, items and rows into blocks under their headings."""

import re

from localfact.sources.base import Block, Kind
from localfact.sources.tables import is_caption

APPARATUS = re.compile(
    r"(?:see also|references|external links?|further reading|notes|footnotes|citations|sources|works cited|"
    r"(?:notes|references|citations|footnotes|sources) and (?:references|notes|sources|further reading)|"
    r"(?:general|cited|primary|secondary|explanatory|informational) (?:sources|references|notes|works)|"
    r"см\. также|примечания|ссылки|литература|источники|вижте също|източници|външни препратки|бележки|"
    r"[参參][见見]|[参參]考(?:文[献獻]|[资資]料)?|外部(?:[链鏈]接|[连連][结結])|[注註][释釋]|延伸[阅閱][读讀]|相[关關][条條]目)",
    re.I,
)
_LONGEST_HEADING = 200
_LONGEST_INTRODUCTION = 300


class Outline:
    """On a wiki, sections such as References are left out. Elsewhere nothing is, not even a heading over nothing."""

    def __init__(self, *, is_wiki: bool = False) -> None:
        self._is_wiki = is_wiki
        self._headings: list[tuple[int, str]] = []
        self._section: str | None = None
        self._is_heading_bare = False
        self._blocks: list[Block] = []
        self._infoboxes: list[Block] = []
        self.is_apparatus = False

    def heading(self, level: int, name: str) -> None:
        if len(name) > _LONGEST_HEADING and not self._is_wiki:
            self.add("prose", [name])
            return
        if self._headings and self._headings[-1][0] >= level:
            self._keep_bare_heading()
        self._headings = [*(above for above in self._headings if above[0] < level), (level, name[:_LONGEST_HEADING])]
        self._section = " / ".join(name for _, name in self._headings if name) or "Untitled"
        self._is_heading_bare = bool(name)
        self.is_apparatus = self._is_wiki and any(APPARATUS.fullmatch(name) for _, name in self._headings)

    def _keep_bare_heading(self) -> None:
        if self._is_heading_bare and not self._is_wiki:
            _, name = self._headings.pop()
            self._section = " / ".join(name for _, name in self._headings if name) or None
            self.add("prose", [name])

    def add(self, kind: Kind, lines: list[str]) -> None:
        if kind == "infobox" and lines:
            self._infoboxes.append(Block(kind, "Infobox", lines))
            return
        if self.is_apparatus or not lines:
            return
        self._is_heading_bare = False
        before = self._blocks[-1] if self._blocks and self._blocks[-1].section == self._section else None
        if before and before.kind == kind != "table":
            before.lines.extend(lines)
            return
        if before and kind == "table" and before.kind == "prose" and not self._is_wiki and is_caption(before.lines[-1]):
            # It may hold the unit or the period of every row.
            lines = [f"{before.lines[-1].rstrip('.:')} – {line}" for line in lines]
        if before and kind == "list" and before.kind == "prose" and before.lines[-1].endswith((":", "：")):
            # The items mean little without the sentence that introduces them.
            introduction = before.lines[-1].rpartition(". ")[2]
            if len(introduction) <= _LONGEST_INTRODUCTION:
                lines = [introduction, *lines]
                if introduction == before.lines[-1]:
                    before.lines.pop()
        self._blocks.append(Block(kind, self._section, list(lines)))

    def take(self) -> list[Block]:
        """The blocks since the last call, with the infoboxes after the lead. The headings stay in force."""
        blocks = [block for block in self._blocks if block.lines]
        lead = next((place for place, block in enumerate(blocks) if block.section is not None), len(blocks))
        blocks[lead:lead] = self._infoboxes
        self._blocks, self._infoboxes = [], []
        return blocks

    def finish(self) -> list[Block]:
        self._keep_bare_heading()
        return self.take()
