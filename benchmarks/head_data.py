"""What a head is fitted to: labelled answers, each word with the entailment model's states."""

import tempfile
import tomllib
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain, islice
from pathlib import Path

import numpy as np
from bench_quality import Options
from scipy.special import softmax
from tokenizers import Encoding

from localfact.checks.base import Resources
from localfact.checks.prose.case import Case, Statement
from localfact.checks.prose.check import context_cases
from localfact.checks.prose.claims.statements import read_statements
from localfact.checks.prose.evidence.search import search
from localfact.checks.prose.judges.head import words_of
from localfact.evaluation.labels import Example
from localfact.index import Index, build_index
from localfact.models.cache import CallCache
from localfact.models.model_set import ModelSet
from localfact.models.network import Digest, Floats, Network
from localfact.models.pairs import Entailment
from localfact.records import Row, parse_row
from localfact.text.words import WORD, stem
from localfact.types import Span

FOLDS = 5
# How many of each set's rows are read whole. The files are shuffled. Of the rest, only marked sentences are read.
WHOLE_ROWS = {"contrast": None, "plain": None, "summedits": 400, "ragtruth": 420, "wice": None, "fm2": 600}
SEARCHED = "fm2"  # the set whose evidence is found in an index
_CONTEXTS_AS_PADDING = 4


class KeptStates:
    """An entailment model with its states kept on disk, so that every head can probe them anew."""

    def __init__(self, network: Network, layers: Sequence[int], file: Path) -> None:
        self._network, self._layers, self._cache = network, list(layers), CallCache(file)
        self.traits, self.tokenizer = network.traits, network.tokenizer

    def kept(self, texts: Sequence[Encoding]) -> list[tuple[Floats, Floats]]:
        """For each pair its logits, and for each layer the states of its hypothesis."""

        def pack(text: Encoding, arrays: list[Floats]) -> bytes:
            states = np.stack([one[_read_out(text)] for one in arrays[1:]])
            return arrays[0].astype("<f4").tobytes() + states.astype("<f2").tobytes()

        by_ids, split = {tuple(text.ids): text for text in texts}, 4 * len(self.traits.labels)
        outputs = self._cache.recall(
            "states",
            [tuple(text.ids) for text in texts],
            lambda new: self._network.run([by_ids[ids] for ids in new], pack, self._layers),
        )
        return [
            (
                np.frombuffer(one[:split], "<f4"),
                np.frombuffer(one[split:], "<f2").reshape(len(self._layers), len(_read_out(text)), -1),
            )
            for text, one in zip(texts, outputs, strict=True)
        ]

    def run(
        self, texts: Sequence[Encoding], digest: Callable[[Encoding, list[Floats]], Digest], layers: Sequence[int] = ()
    ) -> list[Digest]:
        digests = []
        for text, (logits, states) in zip(texts, self.kept(texts), strict=True):
            whole = np.zeros((len(layers), len(text), states.shape[2]), np.float32)
            whole[:, _read_out(text)] = states[[self._layers.index(layer) for layer in layers]]
            digests.append(digest(text, [logits, *whole]))
        return digests


@dataclass(frozen=True)
class Reading:
    """One claim, with a row for each of its words."""

    probabilities: Entailment
    signals: list[dict[str, float]]
    states: Floats
    wrong: list[bool] | None  # None where the answer is wrong and nobody marked where


@dataclass(frozen=True)
class Labelled:
    source: str  # the set
    example: Example
    claims: list[Reading]
    is_whole: bool

    @property
    def fold(self) -> int:
        return fold_of(self.example)


def fold_of(example: Example) -> int:
    """Rows on one context are held out together."""
    record = example.row.record
    return zlib.crc32(str(record.prompt if record.claims else record.context).encode()) % FOLDS


def examples_of(options: Options, source: str) -> list[Example]:
    if source == SEARCHED:
        return options.examples(options.read(f"kbqa-{source}"))
    return options.examples(_plain_cases() if source == "plain" else options.read(f"grounded-{source}"))


def gather(options: Options, source: str, models: ModelSet, network: KeptStates) -> list[Labelled]:
    everything = examples_of(options, source)
    whole = everything[: WHOLE_ROWS[source]]
    examples = whole + [one for one in everything[len(whole) :] if one.gold.spans]
    marks = _marks_by_edits(everything) if source == "summedits" else lambda example: example.gold.spans
    records = [example.row.record for example in examples]
    statements = [read_statements(record).statements for record in records]
    for number in range(len(whole), len(examples)):
        statements[number] = [one for one in statements[number] if any(map(one.span.overlaps, marks(examples[number])))]
    is_searched = source == SEARCHED
    cases = iter(_found(options, statements, models) if is_searched else context_cases(records, statements, models))
    labelled = [Labelled(source, example, [], number < len(whole)) for number, example in enumerate(examples)]
    wanted = [
        (answer, case, text)
        for answer, own in zip(labelled, statements, strict=True)
        for case in islice(cases, len(own))
        if case.quotes and words_of(case)
        if len(text := network.tokenizer.encode(*case.pair)) <= network.traits.window
    ]
    for (answer, case, text), (logits, states) in zip(wanted, network.kept([one[2] for one in wanted]), strict=True):
        read = Entailment(**dict(zip(network.traits.labels, softmax(logits.astype(float)), strict=True)))
        answer.claims.append(_reading(answer.example, marks(answer.example), case, text, read, states))
    return [answer for answer in labelled if answer.claims]


def _found(options: Options, statements: Sequence[Sequence[Statement]], models: ModelSet) -> list[Case]:
    with tempfile.TemporaryDirectory() as scratch:
        corpus, folder = options.data / f"eval/kbqa-{SEARCHED}.corpus.jsonl", Path(scratch, "index")
        build_index([corpus], folder, models, vectors=False, warn=str)
        resources = Resources(models.profile, models, date.today().year)
        return [one.case for one in search(resources, Index.open(folder), [*chain(*statements)])]


def _plain_cases() -> Iterator[Row]:
    """Each claim against its own context, and every other case's against that among some others."""
    cases = tomllib.loads(Path(__file__).with_name("head_cases.toml").read_text(encoding="utf-8"))["case"]
    for number, case in enumerate(cases):
        others = [cases[number - step]["context"] for step in range(1, _CONTEXTS_AS_PADDING + 1)]
        context = [case["context"], *others] if number % 2 else case["context"]
        for claim in case["right"] + case["wrong"]:
            fields = {"prompt": f"#{number}", "response": claim, "claims": [claim], "context": context}
            yield parse_row({**fields, "gold": {"factual": claim in case["right"]}}, number)


def _marks_by_edits(examples: Sequence[Example]) -> Callable[[Example], list[Span]]:
    """A document's summaries are edits of one. A word that no right edit has is taken for the error."""
    right = defaultdict(set)
    for example in examples:
        right[example.row.record.context].update(map(stem, WORD.findall(example.response * example.gold.factual)))
    return lambda example: [
        Span(*word.span())
        for word in WORD.finditer(example.response)
        if stem(word[0]) not in right[example.row.record.context]
    ]


def _reading(
    example: Example, marks: Sequence[Span] | None, case: Case, text: Encoding, read: Entailment, states: Floats
) -> Reading:
    hypothesis, words, own = case.pair[1], words_of(case), case.statement.span
    tokens = [Span(*offsets) for offsets in np.array(text.offsets)[_read_out(text)]]
    pooled = [states[:, [token.overlaps(word.span) for token in tokens]].astype(np.float32) for word in words]
    marked = [Span(max(one.start, own.start), min(one.end, own.end)) for one in marks or () if one.overlaps(own)]
    wrong = {stem(word) for span in marked for word in WORD.findall(span.of(example.response))}
    return Reading(
        read,
        [word.signals for word in words],
        np.array([one.sum(axis=1).ravel() / max(one.shape[1], 1) for one in pooled], np.float16),
        [stem(word.span.of(hypothesis)) in wrong for word in words] if marks or example.gold.factual else None,
    )


def _read_out(text: Encoding) -> list[int]:
    return [position for position, side in enumerate(text.sequence_ids) if side == 1]
