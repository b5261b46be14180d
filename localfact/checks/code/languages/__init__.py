"""The languages beside Python. A new one is a file that makes a `Language`, and a line here."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from localfact.checks.code.blocks import Block, Kind
from localfact.checks.code.decision import FAILURES, failed, not_run
from localfact.checks.code.languages.base import Answer, Finding, Language
from localfact.checks.code.languages.javascript import JAVASCRIPT
from localfact.checks.code.languages.json import JSON
from localfact.checks.code.languages.shell import SHELL
from localfact.checks.code.languages.sql import SQL
from localfact.checks.code.languages.toml import TOML
from localfact.checks.code.languages.typescript import TYPESCRIPT
from localfact.checks.code.languages.yaml import YAML
from localfact.types import Verdict

LANGUAGES = (
    SQL,
    JAVASCRIPT,
    TYPESCRIPT,
    SHELL,
    JSON,
    YAML,
    TOML,
)
MOST_BLOCKS = 50  # of one language in one response: each may cost a process


def language_of(block: Block) -> Language | None:
    if block.kind not in (Kind.FOREIGN, Kind.TEXT):
        return None
    if block.language:
        return next((one for one in LANGUAGES if block.language.rpartition(".")[2] in one.tags), None)
    return next((one for one in LANGUAGES if one.untagged and one.untagged.search(block.text)), None)


def judge_blocks(blocks: Sequence[Block], answer: Answer, has_python: bool) -> list[Finding]:
    """Each decision names its language, by the tag of its fence."""
    groups: dict[Language | None, list[Block]] = defaultdict(list)
    for block in blocks:
        if (language := language_of(block)) or block.kind is Kind.FOREIGN:
            groups[language].append(block)
    has_program = has_python or any(not (language and language.is_incidental) for language in groups)
    findings = [_unknown(block) for block in groups.pop(None, ())]
    for language, own in groups.items():
        assert language
        tags = {block.span: block.language for block in own}
        for span, decision in _judge(language, own, answer):
            if not (language.is_incidental and has_program and decision.verdict is Verdict.UNVERIFIED):
                details = {"language": tags.get(span) or language.tags[0], **decision.details}
                findings.append((span, replace(decision, details=details)))
    return findings


def _judge(language: Language, blocks: Sequence[Block], answer: Answer) -> list[Finding]:
    beyond = not_run(f"Only the first {MOST_BLOCKS} blocks of {language.name} in a response are checked.")
    try:
        return [
            *language.judge(blocks[:MOST_BLOCKS], answer),
            *((block.span, beyond) for block in blocks[MOST_BLOCKS:]),
        ]
    except FAILURES as error:
        return [(block.span, failed(error)) for block in blocks]


def _unknown(block: Block) -> Finding:
    language = f"in `{block.language}`" if block.language else "not Python, and its fence names no language"
    decision = not_run(f"The code is {language}, so it is not checked.")
    return block.span, replace(decision, details={"language": block.language or None})
