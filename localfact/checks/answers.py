"""What checks and metrics are shown of a row: its texts without their thinking, if they are not too long."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

from localfact.records import Row
from localfact.text.thinking import Answer, without_thinking
from localfact.types import Claim, Evidence, Note

MOST_CHARACTERS = 200_000
_MOST_WITH_THINKING = 2_000_000
NO_ANSWER = "The response ends in the model's thinking, with no answer after it; let the model write more tokens."

_Located = TypeVar("_Located", Claim, Evidence)


@dataclass(frozen=True)
class Answers:
    row: Row  # its record holds the answers alone, and its fields all that was given
    response: Answer
    others: Mapping[str, Answer] = field(default_factory=dict)  # by the `source` that evidence from them has

    @classmethod
    def of(cls, row: Row) -> Self:
        if (record := row.record) is None:
            return cls(row, Answer("", ""))
        given = {"response": record.response} | {f"samples[{n}]": text for n, text in enumerate(record.samples or ())}
        others = {}
        for name, text in given.items():
            others[name] = without_thinking(text) if len(text) <= _MOST_WITH_THINKING else Answer(text, text)
            if (size := len(others[name].text)) > MOST_CHARACTERS:
                limit = f"{MOST_CHARACTERS:,} ({_MOST_WITH_THINKING:,} with thinking)"
                problem = f"The row's `{name}` has {size:,} characters, over the limit of {limit}; split it up."
                return cls(replace(row, record=None, problem=problem), Answer("", ""))
        response = others.pop("response")
        samples = tuple(one.text for one in others.values())
        others["reference"] = without_thinking(record.reference or "")
        texts = {
            "response": response.text,
            "reference": record.reference and others["reference"].text,
            "samples": record.samples and samples,
        }
        notes = (*row.notes, *_notes(response, others))
        return cls(replace(row, record=record.model_copy(update=texts), notes=notes), response, others)

    @property
    def is_unanswered(self) -> bool:
        return self.response.is_cut_off or (bool(self.response.thinking) and not self.response.text)

    def placed(self, claim: Claim) -> Claim:
        """With offsets into the texts as they were given."""
        evidence = tuple(
            _placed(one, self.others[one.source]) if one.source in self.others else one for one in claim.evidence
        )
        return _placed(claim, self.response).model_copy(update={"evidence": evidence})


def _placed(located: _Located, answer: Answer) -> _Located:
    if located.start is None or located.end is None or not answer.thinking:
        return located
    return located.model_copy(update=answer.original(located.start, located.end)._asdict())


def _notes(response: Answer, others: Mapping[str, Answer]) -> list[Note]:
    messages = []
    if blocks := response.thinking:
        size = sum(end - start for start, end in blocks)
        where = f"from offset {blocks[0].start} to {blocks[-1].end}"
        where = where if len(blocks) == 1 else f"in {len(blocks):,} blocks {where}"
        messages.append(f"The model's thinking was set aside, and not checked: {size:,} characters, {where}.")
    if names := [name for name, answer in others.items() if answer.thinking]:
        messages.append(f"The model's thinking was set aside in {', '.join(names)}.")
    return [Note(code="thinking", message=message) for message in messages]
