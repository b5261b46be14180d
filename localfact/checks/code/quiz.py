"""A prompt that shows code and asks what it gives, and a response that only tells."""

import re
from dataclasses import dataclass

from localfact.checks.base import Findings
from localfact.checks.code.blocks import Kind, find_blocks
from localfact.checks.code.decision import not_run
from localfact.checks.code.languages import language_of
from localfact.checks.code.languages.sql.results import claimed_after
from localfact.checks.code.outputs.displays import display_after
from localfact.types import Record, Span, Verdict

_ASKS = re.compile(
    r"(?i)\bwhat(?:'s| is| will| does| do| would| gets)\b[^?]{0,300}?\b(?:print|output|log|return|result)"
    r"|\bpredict the output"
)
_SUPPOSES = re.compile(r"(?i)\b(?:if I|change|instead|replace|fix|python ?2)\b")
_INLINE_QUERY = re.compile(r"\bSELECT\b[^;`?]{1,500}?(?=[;`]| (?:return|give|output|produce)\b)")
_UNDECIDED = not_run("The prompt's code was not run, or its output may vary.")


@dataclass(frozen=True)
class Quiz:
    record: Record
    staged: Record  # as if the response began with the code
    told: Span  # what the response says that it gives

    def marked(self, findings: Findings) -> Findings:
        """Of the findings on the staged record, the one on what was told. The code's own faults are the asker's."""
        text, offset = self.told.of(self.record.response), len(self.staged.response) - len(self.record.response)
        for claim in findings.claims:
            is_on_it = (claim.start or 0) >= offset or any(one.text == text for one in claim.evidence)
            if is_on_it or claim.verdict is Verdict.ERROR:
                return Findings(
                    [claim.model_copy(update={"text": text, "start": self.told.start, "end": self.told.end})]
                )
        return Findings([_UNDECIDED.as_claim(text, self.told)])


def quiz_of(record: Record) -> Quiz | None:
    prompt = record.prompt
    if record.tests or record.entry_point or record.claims is not None or not _ASKS.search(prompt):
        return None
    shown = [block for block in find_blocks(record.response) if block.kind is not Kind.PROSE]
    if len(shown) > 1 or any(block.kind is not Kind.TEXT for block in shown):
        return None
    blocks = [one for one in find_blocks(prompt) if one.kind in (Kind.PYTHON, Kind.FOREIGN) or language_of(one)]
    if len(queries := _INLINE_QUERY.findall(prompt)) == 1 and "CREATE TABLE" in prompt.upper():
        code, told = f"```sql\n{queries[0]};\n```\n\n", getattr(claimed_after(0, shown, record.response), "span", None)
    elif len(blocks) == 1:
        prompt = prompt[: blocks[0].outer.start] + prompt[blocks[0].outer.end :]
        code = f"````{blocks[0].language}\n{blocks[0].text}\n````\n\n"
        told = getattr(display_after(0, shown, record.response), "span", None)
    else:
        return None
    if told is None or _SUPPOSES.search(prompt):
        return None
    return Quiz(record, record.model_copy(update={"prompt": prompt, "response": code + record.response}), told)
