"""A response against one text: BERTScore, BLEU and chrF."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from pydantic import JsonValue

from localfact.metrics.outcome import UNREAD_SCRIPT, Measured, Missing, Outcome
from localfact.models.bertscore import BertScore, BertScorer, TokenWeight
from localfact.models.model_set import ModelSet
from localfact.text.scripts import main_script
from localfact.types import Metric, Record

BERTSCORE_METRICS = (Metric.BERTSCORE_PRECISION, Metric.BERTSCORE_RECALL, Metric.BERTSCORE_F1)

# sacrebleu's tokenizers for Japanese and Korean need dictionaries that are not installed.
_TOKENIZERS = {"Han": "zh", "Hiragana": "char", "Katakana": "char", "Hangul": "char"}


class Target(NamedTuple):
    field: str
    text: str


class Pair(NamedTuple):
    response: str
    target: str


def find_target(record: Record) -> Target | None:
    texts = {"reference": record.reference or "", "context": _as_text(record.context), "prompt": record.prompt}
    return next((Target(name, text) for name, text in texts.items() if text.strip()), None)


def _as_text(context: JsonValue) -> str:
    if isinstance(context, list):
        return "\n".join(map(_as_text, context))
    if context is None or context == {}:
        return ""
    return context if isinstance(context, str) else json.dumps(context, ensure_ascii=False)


def bleu(pairs: Sequence[Pair]) -> list[Outcome]:
    from sacrebleu.metrics.bleu import BLEU

    return [_sacrebleu(Metric.BLEU, BLEU(tokenize=_tokenizer(pair), effective_order=True), pair) for pair in pairs]


def chrf(pairs: Sequence[Pair]) -> list[Outcome]:
    from sacrebleu.metrics.chrf import CHRF

    return [_sacrebleu(Metric.CHRF, CHRF(), pair) for pair in pairs]


def _tokenizer(pair: Pair) -> str:
    scripts = [main_script(pair.target), main_script(pair.response)]
    return next((_TOKENIZERS[script] for script in scripts if script in _TOKENIZERS), "13a")


def _sacrebleu(name: Metric, metric: Any, pair: Pair) -> Measured:
    score = metric.sentence_score(pair.response, [pair.target]).score
    return Measured({name: score / 100}, {f"{name}_signature": str(metric.get_signature())})


class BertScoreMeasure:
    """`idf_documents` are the texts that token weights are counted on; None weighs all tokens alike."""

    def __init__(self, models: ModelSet, idf_documents: Sequence[str] | None, *, rescale: bool) -> None:
        self._models = models
        self._idf_documents = idf_documents
        self._rescale = rescale
        self._weights: dict[BertScorer, TokenWeight] = {}

    def __call__(self, pairs: Sequence[Pair]) -> list[Outcome]:
        if not self._models.profile.bertscore:
            return [Missing("The profile names no `bertscore` model; add one.")] * len(pairs)
        outcomes: list[Outcome] = [UNREAD_SCRIPT] * len(pairs)
        by_model: dict[BertScorer, list[int]] = defaultdict(list)
        for number, pair in enumerate(pairs):
            if model := self._models.bertscorer(*pair):
                by_model[model].append(number)
        for model, numbers in by_model.items():
            if self._idf_documents is not None and model not in self._weights:
                self._weights[model] = model.idf(self._idf_documents)
            scores = model.score([pairs[number] for number in numbers], self._weights.get(model))
            for number, score in zip(numbers, scores, strict=True):
                outcomes[number] = self._outcome(model, pairs[number], score)
        return outcomes

    def _outcome(self, model: BertScorer, pair: Pair, score: BertScore | None) -> Outcome:
        if score is None and self._idf_documents is not None:
            return Missing("With IDF no token of one text has any weight; score more records together, or drop --idf.")
        if score is None:
            return Missing("One of the texts has no token that the model reads.")
        if self._rescale:
            script = main_script(pair.target)
            if (baseline := model.baseline(script)) is None:
                return Missing(f"{model.spec} has no baseline for {script} text; drop --rescale.")
            score = score.rescaled(baseline)
        setting = {
            "model": str(model.spec),
            "layer": model.spec.layer,
            "idf": self._idf_documents is not None,
            "rescaled": self._rescale,
        }
        return Measured(dict(zip(BERTSCORE_METRICS, score, strict=True)), {"bertscore": setting})
