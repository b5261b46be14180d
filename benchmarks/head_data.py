"""What the head is fitted to: labelled claims, each with the entailment model's answer and states."""

import tomllib
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from bench_quality import Options
from tokenizers import Encoding

from localfact.checks.base import Resources
from localfact.checks.prose.case import Case, premise
from localfact.checks.prose.check import context_cases
from localfact.checks.prose.claims.reading import read_statements
from localfact.checks.prose.evidence.search import search
from localfact.checks.prose.evidence.selection import worth_reading
from localfact.checks.prose.judges.signals import Signals, claim_signals, word_signals
from localfact.checks.prose.repairs import respelled
from localfact.evaluation.labels import Example, with_gold_claims
from localfact.index import Index
from localfact.models.cache import CallCache
from localfact.models.network import Digest, Floats, Network
from localfact.models.pairs import Entailment
from localfact.records import Row, parse_row
from localfact.text.words import content_words, stem
from localfact.types import Span

LAYER = 12  # the last: earlier ones do no better, and know more of a data set's vocabulary
FOLDS = 5
WHOLE_RAGTRUTH_ROWS = 420  # of the later rows only the wrong sentences are read, since they are the scarce ones
FM2_ROWS = 600
FM2_ROWS_AS_CONTEXTS = 300
_ROWS_AT_ONCE = 20
_CONTEXTS_AS_PADDING = 4


class KeptStates:
    """The entailment model with its states kept on disk, so that every fold can probe them anew."""

    def __init__(self, network: Network, file: Path) -> None:
        self._network, self._cache = network, CallCache(file)
        self.traits, self.tokenizer = network.traits, network.tokenizer

    def kept(self, texts: Sequence[Encoding]) -> list[tuple[Floats, Floats]]:
        """For each pair its logits, and the states of its hypothesis."""

        def pack(text: Encoding, arrays: list[Floats]) -> bytes:
            return arrays[0].astype("<f4").tobytes() + arrays[1][_of_hypothesis(text)].astype("<f2").tobytes()

        by_ids, split = {tuple(text.ids): text for text in texts}, 4 * len(self.traits.labels)
        outputs = self._cache.recall(
            "states",
            [tuple(text.ids) for text in texts],
            lambda new: self._network.run([by_ids[ids] for ids in new], pack, [LAYER]),
        )
        return [
            (
                np.frombuffer(one[:split], "<f4"),
                np.frombuffer(one[split:], "<f2").reshape(len(_of_hypothesis(text)), -1),
            )
            for text, one in zip(texts, outputs, strict=True)
        ]

    def run(
        self, texts: Sequence[Encoding], digest: Callable[[Encoding, list[Floats]], Digest], layers: Sequence[int] = ()
    ) -> list[Digest]:
        digests = []
        for text, (logits, states) in zip(texts, self.kept(texts), strict=True):
            whole = np.zeros((len(text), states.shape[1]), np.float32)
            whole[_of_hypothesis(text)] = states
            digests.append(digest(text, [logits, whole]))
        return digests


@dataclass(frozen=True)
class Labelled:
    kind: str  # "response", "wrong sentence", "short context", "plain" or "index"
    row: str
    fold: int
    holds: bool
    signals: Signals
    words: list[Signals]
    word_states: Floats
    wrong_words: list[bool]


def fold_of(example: Example) -> int:
    """Rows on one context or page are held out together."""
    record = example.row.record
    return zlib.crc32(str(record.prompt if record.claims else record.context or record.prompt).encode()) % FOLDS


def gather(options: Options, resources: Resources, network: KeptStates) -> list[Labelled]:
    fm2 = options.examples(options.read("kbqa-fm2"))
    factcheck = with_gold_claims(options.examples(options.read("kbqa-factcheck")))
    ragtruth = options.examples(options.read("grounded-ragtruth"))
    sets = [
        ("response", ragtruth[:WHOLE_RAGTRUTH_ROWS], None),
        ("wrong sentence", [one for one in ragtruth[WHOLE_RAGTRUTH_ROWS:] if one.gold.spans], None),
        ("short context", options.examples(_as_contexts(fm2)), None),
        ("plain", options.examples(_plain_cases()), None),
        ("index", fm2[:FM2_ROWS], options.fm2_index()),
        ("index", factcheck, options.index("eval/kbqa-factcheck.corpus.jsonl")),
    ]
    return [
        labelled
        for kind, examples, folder in sets
        for index in [folder and Index.open(folder)]
        for start in range(0, len(examples), _ROWS_AT_ONCE)
        for labelled in _read(kind, examples[start : start + _ROWS_AT_ONCE], resources, index, network)
    ]


def _as_contexts(fm2: Sequence[Example]) -> Iterator[Row]:
    """Claims beside their own evidence, and true ones beside another claim's: short contexts, which RAGTruth lacks."""
    pages = defaultdict(list)
    for example in fm2:
        pages[example.row.record.prompt].append(example.row.fields["gold"]["evidence"])
    made = []
    for example in fm2[FM2_ROWS : FM2_ROWS + FM2_ROWS_AS_CONTEXTS]:
        fields, prompt = example.row.fields, example.row.record.prompt
        title, own = prompt.removeprefix("Tell me about ")[:-1], fields["gold"]["evidence"]
        made.append({**fields, "context": f"{title}: {' '.join(own)}"})
        other = next((evidence for evidence in pages[prompt] if set(evidence).isdisjoint(own)), None)
        if example.gold.factual and other and len(made) % 2:
            made.append({**fields, "context": f"{title}: {' '.join(other)}", "gold": {"factual": False}})
    return (parse_row(fields, number) for number, fields in enumerate(made, 1))


def _plain_cases() -> Iterator[Row]:
    """Each claim against its own context, and against that among some others."""
    cases = tomllib.loads(Path(__file__).with_name("head_cases.toml").read_text(encoding="utf-8"))["case"]
    for number, case in enumerate(cases):
        others = [cases[number - step]["context"] for step in range(1, _CONTEXTS_AS_PADDING + 1)]
        for context in (case["context"], [case["context"], *others]):
            for claim in case["right"] + case["wrong"]:
                fields = {"prompt": f"#{number}", "response": claim, "claims": [claim], "context": context}
                yield parse_row({**fields, "gold": {"factual": claim in case["right"]}}, number)


def _read(
    kind: str, examples: Sequence[Example], resources: Resources, index: Index | None, network: KeptStates
) -> Iterator[Labelled]:
    records = [example.row.record for example in examples]
    statements = [read_statements(record).statements for record in records]
    if index:
        cases = (one.case for one in search(resources, index, [one for own in statements for one in own]))
    else:
        cases = iter(context_cases(records, statements, resources.models))
    wanted = [
        (example, case, *label)
        for example, own in zip(examples, statements, strict=True)
        for number, case in enumerate(islice(cases, len(own)))
        for label in [_label(example, number, case)]
        if case.quotes and not (kind == "wrong sentence" and label[0])
    ]
    sources = [premise(worth_reading(case)) for _, case, *_ in wanted]
    hypotheses = [respelled(case.statement.text, source) for (_, case, *_), source in zip(wanted, sources, strict=True)]
    texts = [network.tokenizer.encode(*pair) for pair in zip(sources, hypotheses, strict=True)]
    for (example, case, holds, wrong), hypothesis, text, (logits, states) in zip(
        wanted, hypotheses, texts, network.kept(texts), strict=True
    ):
        weights, quotes = np.exp(logits.astype(float) - logits.max()), worth_reading(case)
        odds = Entailment(**dict(zip(network.traits.labels, weights / weights.sum(), strict=True)))
        words = word_signals(hypothesis, quotes, case.background)
        tokens = [Span(*offsets) for offsets in np.array(text.offsets)[_of_hypothesis(text)]]
        pooled = [states[[token.overlaps(word.span) for token in tokens]].astype(np.float32) for word in words]
        yield Labelled(
            kind,
            example.row.id,
            fold_of(example),
            holds,
            claim_signals(case, quotes, odds, words),
            [word.signals for word in words],
            np.array([one.sum(axis=0) / max(len(one), 1) for one in pooled], np.float32).reshape(-1, states.shape[1]),
            [stem(word.span.of(hypothesis)) in wrong for word in words],
        )


def _label(example: Example, number: int, case: Case) -> tuple[bool, set[str]]:
    """Whether the claim holds, and the stems of its words that are marked as wrong."""
    gold, own = example.gold, case.statement.span
    if example.row.record.claims:
        return (gold.claims[number] if gold.claims else gold).factual, set()
    marked = [
        Span(max(span.start, own.start), min(span.end, own.end)) for span in gold.spans or () if span.overlaps(own)
    ]
    return not marked, {word for span in marked for word in content_words(span.of(example.response))}


def _of_hypothesis(text: Encoding) -> list[int]:
    return [position for position, side in enumerate(text.sequence_ids) if side == 1]
