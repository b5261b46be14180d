"""Small differences that change a fact, and that an entailment model reads past."""

import re
from collections import defaultdict
from collections.abc import Iterator

from localfact.text.implied import ROMAN
from localfact.text.sentences import split_sentences
from localfact.text.values import compare, with_hedge
from localfact.text.words import FUNCTION_WORDS, content_words, stem
from localfact.types import Span

_NUMBERED = "version|release|build|section|clause|article|paragraph|rule|верси[ияю]|пункт[ае]?|раздел[ае]?"
_LABEL = re.compile(
    rf"\b(?P<word>[^\W\d]{{2,}}) (?=(?P<label>{ROMAN}|[A-HJ-Z](?![\w.&-])|(?<=[a-z] )I(?= (?:was|is|of|and)\b)))"
    rf"|(?:\b(?P<name>[A-Z][\w+#]*|(?i:{_NUMBERED})) v?|(?P<prefix>\bv|版本 ?))(?=(?P<number>\d+(?:\.\d+)+)(?![\d%]))"
)
_CHANGE = re.compile(r"(?i)\b(?P<verb>[^\W\d]+) (?P<preposition>by|to|на|до) \Z")
_EXACTLY = re.compile(r"(?i)\b(?:exactly|precisely|ровно) \Z|(?:正好|恰好)\Z")
_POSSIBLE = re.compile(
    r"\b(?:may|might|could)(?: (?:also|well|\w+ly))?(?: (?:have been|have|be))? (?P<verb>[a-z]+)\b"
    r"|(?i:\b(?:allegedly|supposedly|purportedly|alleged(?= that)|alleges?|rumou?red|suspected of)\b)"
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
    slips = (*_other_labels(claim, source), *_other_senses(claim, source), *_lost_doubts(claim, source))
    return next(iter(slips), None)


def _other_labels(claim: str, source: str) -> Iterator[str]:
    """Henry VIII is not Henry VII, and Python 3.1 is not 3.11 rounded."""
    stated = _labels(source)
    for word, labels in _labels(claim).items():
        for label, written in labels.items():
            if stated[word] and not re.search(rf"(?<![\w.])v?{re.escape(label)}(?!\w)", source):
                yield f"The claim says {written}; the source speaks of {next(iter(stated[word].values()))}."


def _labels(text: str) -> defaultdict[str, dict[str, str]]:
    """For each word, the labels that follow it, each with the phrase as written."""
    labels: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for match in _LABEL.finditer(text):
        word, label = match["word"] or match["name"] or match["prefix"], match["label"] or match["number"]
        if word.casefold() not in FUNCTION_WORDS:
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
            if words & content_words(match["verb"] or match["clause"]).keys() - plain:
                yield f"The claim states as fact what the source leaves open: “{match[0].strip()}”."


def _before(pattern: re.Pattern[str], span: Span, text: str) -> re.Match[str] | None:
    return pattern.search(text, max(0, span.start - _NEARBY_CHARACTERS), span.start)
