"""Small differences that change a fact, and that an entailment model reads past."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from localfact.text.dates import read_roman
from localfact.text.implied import ROMAN
from localfact.text.quantities import ORDINAL_WORDS, search_before
from localfact.text.sentences import split_sentences
from localfact.text.values import compare, with_hedge
from localfact.text.words import FUNCTION_WORDS, content_words, stem
from localfact.types import Span

_NUMBERED = "version|release|build|section|clause|article|paragraph|rule|верси[ияю]|пункт[ае]?|раздел[ае]?"
_MEASURED = "magnitude|rated|rating|scored?|average|mean|median|total|price|ratio|index"
_LABEL = re.compile(
    rf"\b(?P<word>[^\W\d]{{2,}}) (?=(?P<label>{ROMAN}|[A-Z](?![\w&'’-]|\.\w)))"
    # Capitals throughout make a currency or a statistic, and those may be rounded.
    rf"|(?:\b(?P<name>(?!(?i:{_MEASURED}) )[A-Z][a-z]{{2}}[\w+#]{{0,20}}(?! 0\.)|(?i:{_NUMBERED})) v?"
    r"|(?P<prefix>\bv|版本 ?))(?=(?P<number>\d+(?:\.\d+)+)(?![\d%]| ?\w+illion))"
)
_INITIAL = re.compile(r"[A-Z]\. [A-Z]")
_CHANGE = re.compile(r"(?i)\b(?P<verb>[^\W\d]+) (?P<preposition>by|to|на|до) \Z")
_EXACTLY = re.compile(r"(?i)\b(?:exactly|precisely|ровно) \Z|(?:正好|恰好)\Z")
# "Symptoms may include" and "the hall could hold" doubt nothing.
_POSSIBLE = re.compile(
    r"\b(?:may|might|could(?= have| be\b))(?: (?:also|well|\w+ly))?(?: (?:have been|have|be))? "
    r"(?!(?:not|include|vary|differ|range|depend|have|be)\b)(?P<verb>[a-z]+)\b"
    r"|(?i:\b(?:allegedly|supposedly|purportedly|(?:alleged|rumou?red)(?= that| to)|alleges?|suspected of)\b)"
    r"(?P<clause>[^,;.]+)"
)
# Anything that keeps a claim from being a bare assertion: a modal, a reporting verb, a condition.
_GUARDED = re.compile(
    r"(?i)\b(?:may|might|could|can|cannot|would|will|should|if|when|whether|possib\w+|potential\w*|likel\w+|perhaps"
    r"|alleg\w+|suppos\w+|purport\w+|rumou?r\w*|suspect\w*|accus\w+|charge[ds]?|arrest\w*|claim\w*|report\w*"
    r"|sa(?:ys?|id)|suggest\w*|believ\w+|thought|according|concerns?|fears?|warn\w*|sue[ds]?|suing|lawsuit)\b"
)
_NEARBY_CHARACTERS = 30


def find_slip(claim: str, source: str) -> str | None:
    """A sentence that says why the source does not bear the claim out, however alike they read."""
    slips = chain(_other_labels(claim, source), _other_senses(claim, source), _lost_doubts(claim, source))
    return next(slips, None)


def _other_labels(claim: str, source: str) -> Iterator[str]:
    """Henry VIII is not Henry VII, and Python 3.1 is not 3.11 rounded."""
    stated = _labels(source)
    for word, labels in _labels(claim).items():
        for label, written in labels.items():
            if stated[word] and not _has_label(source, word, label):
                yield f"The claim says {written}; the source speaks of {next(iter(stated[word].values()))}."


def _has_label(source: str, word: str, label: str) -> bool:
    """Also as "phase 3" for "phase III", or "First World War" for "World War I"."""
    forms = [rf"(?<![\w.])v?{re.escape(label)}(?!\w)"]
    if set(label) <= set("IVX"):
        number = read_roman(label)
        ordinals = [ordinal for ordinal, value in ORDINAL_WORDS.items() if value == number]
        forms += [rf"(?i:{re.escape(word)} {number}\b)", *(rf"(?i:\b{ordinal}\b)" for ordinal in ordinals)]
    return re.search("|".join(forms), source) is not None


def _labels(text: str) -> defaultdict[str, dict[str, str]]:
    """For each word, the labels that follow it, each with the phrase as written."""
    labels: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for match in _LABEL.finditer(text):
        word, label = match["word"] or match["name"] or match["prefix"], match["label"] or match["number"]
        is_initial = word.istitle() and _INITIAL.match(text, match.end())
        if word.casefold() not in FUNCTION_WORDS and not is_initial:
            labels[word.casefold()][label] = match[0] + label
    return labels


def _other_senses(claim: str, source: str) -> Iterator[str]:
    """The same value, but "rose to" for "rose by", or "exactly" for "about"."""
    for one in compare(claim, source):
        if not one.match or source.count(one.match.span.of(source)) > 1:
            continue
        claimed, stated = with_hedge(one.value, claim), with_hedge(one.match, source)
        mine, theirs = _before(_CHANGE, claimed, claim), _before(_CHANGE, stated, source)
        if mine and theirs and stem(mine["verb"]) == stem(theirs["verb"]):
            if mine["preposition"].lower() != theirs["preposition"].lower():
                said, found = mine[0] + claimed.of(claim), theirs[0] + stated.of(source)
                yield f"The claim says “{said}”; the source says “{found}”."
        elif stated != one.match.span and _before(_EXACTLY, claimed, claim):
            yield f"The claim gives an exact value; the source says {stated.of(source)}."


def _lost_doubts(claim: str, source: str) -> Iterator[str]:
    """The claim asserts, nearly word for word, what the source has only as possible or alleged."""
    words = content_words(claim).keys()
    if _GUARDED.search(claim) or not _POSSIBLE.search(source):
        return
    sentences = [span.of(source) for span in split_sentences(source)]
    plain = content_words(_POSSIBLE.sub(" ", source)).keys()
    for sentence in sentences:
        for match in _POSSIBLE.finditer(sentence) if words <= content_words(sentence).keys() else ():
            # A clause may run on past the doubt, so the claim must hold its start.
            doubted = content_words(match["verb"] or match["clause"]).keys()
            if next(iter(doubted), None) in words and words & doubted - plain:
                yield f"The claim states as fact what the source leaves open: “{match[0].strip()}”."


def _before(pattern: re.Pattern[str], span: Span, text: str) -> re.Match[str] | None:
    return search_before(pattern, text, span.start, _NEARBY_CHARACTERS)
