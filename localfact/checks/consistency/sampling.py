"""A record's samples: its own, or else fresh answers to its prompt from the LLM."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from pydantic import BaseModel

from localfact.checks.base import Resources
from localfact.models.llm import Failure, Reply, Request
from localfact.text.scripts import main_script
from localfact.text.thinking import without_thinking
from localfact.types import Note, Record

# In characters. A sample may run to twice the response's length.
_LIMITS = (400, 800, 1600, 3200, 6400)
_CHARACTERS_PER_TOKEN = 3
_TOKENS_OF_JSON = 16


class _Answer(BaseModel):
    answer: str


@dataclass(frozen=True)
class Samples:
    texts: tuple[str, ...] = ()  # a blank one keeps its place, so that the others keep their numbers
    notes: tuple[Note, ...] = ()
    lack: str | None = None  # why there are none
    failed: bool = False  # the lack is the LLM's fault

    @property
    def usable(self) -> dict[int, str]:
        return {number: text for number, text in enumerate(self.texts) if text.strip()}


def gather_samples(resources: Resources, records: Sequence[Record]) -> list[Samples]:
    llm, count = resources.llm, resources.profile.sampling.count
    if llm is None or not count:
        return [_own(record) for record in records]
    requests = [_requests(resources, record) for record in records]
    outcomes = iter(llm.ask([request for own in requests for request in own]))
    return [
        _drawn(record, list(islice(outcomes, len(own))), llm.model) if own else _own(record, could_draw=True)
        for record, own in zip(records, requests, strict=True)
    ]


def _own(record: Record, *, could_draw: bool = False) -> Samples:
    texts = record.samples or ()
    blank = sum(not text.strip() for text in texts)
    if blank < len(texts):
        note = Note(code="blank_samples", message=f"{blank} of the {len(texts)} samples are blank, and were left out.")
        return Samples(texts, (note,) if blank else ())
    if could_draw:
        return Samples(lack="The record has no samples; to draw them it needs both a `prompt` and a response.")
    return Samples(lack="The record has no samples; give it `samples`, or draw them with --llm and --samples.")


def _requests(resources: Resources, record: Record) -> list[Request[_Answer]]:
    if any(text.strip() for text in record.samples or ()) or not (record.prompt.strip() and record.response.strip()):
        return []
    settings, limit = resources.profile.sampling, _limit(record)
    data = {**({"context": record.context} if record.context else {}), "request": record.prompt}
    room = _TOKENS_OF_JSON + limit // (_CHARACTERS_PER_TOKEN if main_script(record.response) == "Latin" else 1)
    return [
        Request("sample", data, _Answer, room, settings.temperature, sample, may_be_cut=True)
        for sample in range(settings.count)
    ]


def _limit(record: Record) -> int:
    return next((limit for limit in _LIMITS if limit >= 2 * len(record.response)), _LIMITS[-1])


def _drawn(record: Record, outcomes: Sequence[Reply[_Answer] | Failure], model: str) -> Samples:
    replies = [one for one in outcomes if isinstance(one, Reply)]
    answers = [without_thinking(one.value.answer).text for one in replies]
    answers = [text[: _limit(record)] for text in answers if text.strip()]
    fault = next((one.message for one in outcomes if isinstance(one, Failure)), "The LLM's answers were blank.")
    shortfall = f"Only {len(answers)} of {len(outcomes)} samples could be drawn. {fault}"
    if 2 * len(answers) <= len(outcomes):
        return Samples(lack=shortfall, failed=True)
    notes = [Note(code="drawn_sample", message=f"samples[{number}]: {text}") for number, text in enumerate(answers)]
    if len(answers) < len(outcomes):
        notes.append(Note(code="samples_failed", message=shortfall))
    if cut := sum(one.is_cut or len(one.value.answer) > _limit(record) for one in replies):
        message = f"{cut} of the samples were ended early, at up to {_limit(record)} characters."
        notes.append(Note(code="samples_cut", message=message))
    if not record.model or _bare_name(record.model) != _bare_name(model):
        writer = f"{record.model} wrote the response" if record.model else "the record names no `model`"
        message = (
            f"The samples come from {model}, but {writer}: another model's answers do not show the writer's doubt."
        )
        notes.append(Note(code="other_model", message=message))
    return Samples(tuple(answers), tuple(notes))


def _bare_name(model: str) -> str:
    """Without its owner: "Qwen/Qwen3-8B" is "qwen3-8b"."""
    return model.strip().rstrip("/").rpartition("/")[2].casefold()
