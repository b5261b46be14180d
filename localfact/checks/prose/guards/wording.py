"""Small differences that change a fact, and that an entailment model reads past."""

import re
from collections import defaultdict

from localfact.checks.prose.case import Case, premise
from localfact.checks.prose.judges.base import Opinion
from localfact.text.dates import read_roman
from localfact.text.implied import ROMAN
from localfact.text.quantities import ORDINAL_WORDS, search_before
from localfact.text.sentences import split_sentences
from localfact.text.values import compare, with_hedge
from localfact.text.words import FUNCTION_WORDS, content_words, is_negated, stem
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
_CONNECTIVE = re.compile(
    r"(?i)(?<!/)\b(and|or)\b"
    r"(?!/| (?:not|more|less|fewer|over|under|above|below|older|younger|later|earlier|higher|lower)\b)"
)
_CONDITIONAL = re.compile(
    r"(?i)\b(?:if|unless|provided|as long as|both|either|must|requir\w+|needs?|eligible|qualif\w+)\b"
)
_BOUND = re.compile(r"(?i)\bnot? \w+ than\b")
_EXCEPTION = re.compile(
    r"(?i)\b(?:except|with the exception of|other than|excluding|unless|only (?:if|when)|provided that"
    r"|кроме(?! того)|за исключением)\b(?P<case>[^.;,()]+)"
)
_RESTRICTED = re.compile(
    r"(?i)\b(?:most(?:ly)?|some\w*|many|certain|eligible|generally|usually|normally|typically|almost|nearly|if|when"
    r"|only|provided|as long as|subject to|apart|aside|besides|exceptions?|otherwise)\b"
)
_WORDS_OF_THE_RULE = 0.7  # a claim with this share of its words from a sentence restates it
_WORDS_OF_A_CONDITION = 6
_NEARBY_CHARACTERS = 30


def other_label(case: Case, opinion: Opinion) -> str | None:
    """Henry VIII is not Henry VII, and Python 3.1 is not 3.11 rounded."""
    claim, source = case.statement.text, premise(opinion.read)
    stated = _labels(source)
    for word, labels in _labels(claim).items():
        for label, written in labels.items():
            if stated[word] and not _has_label(source, word, label):
                return f"The claim says {written}; the source speaks of {next(iter(stated[word].values()))}."
    return None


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
        if label and word.casefold() not in FUNCTION_WORDS and not is_initial:
            labels[word.casefold()][label] = match[0] + label
    return labels


def other_sense(case: Case, opinion: Opinion) -> str | None:
    """The same value, but "rose to" for "rose by", or "exactly" for "about"."""
    claim, source = case.statement.text, premise(opinion.read)
    for one in compare(claim, source):
        if not one.match or source.count(one.match.span.of(source)) > 1:
            continue
        claimed, stated = with_hedge(one.value, claim), with_hedge(one.match, source)
        mine, theirs = _before(_CHANGE, claimed, claim), _before(_CHANGE, stated, source)
        if mine and theirs and stem(mine["verb"]) == stem(theirs["verb"]):
            if mine["preposition"].lower() != theirs["preposition"].lower():
                said, found = mine[0] + claimed.of(claim), theirs[0] + stated.of(source)
                return f"The claim says “{said}”; the source says “{found}”."
        elif stated != one.match.span and _before(_EXACTLY, claimed, claim):
            return f"The claim gives an exact value; the source says {stated.of(source)}."
    return None


def lost_doubt(case: Case, opinion: Opinion) -> str | None:
    """The claim asserts, nearly word for word, what the source has only as possible or alleged."""
    claim, source = case.statement.text, premise(opinion.read)
    words = content_words(claim).keys()
    if _GUARDED.search(claim) or not _POSSIBLE.search(source):
        return None
    sentences = [span.of(source) for span in split_sentences(source)]
    plain = content_words(_POSSIBLE.sub(" ", source)).keys()
    for sentence in sentences:
        for match in _POSSIBLE.finditer(sentence) if words <= content_words(sentence).keys() else ():
            # A clause may run on past the doubt, so the claim must hold its start.
            doubted = content_words(match["verb"] or match["clause"]).keys()
            if next(iter(doubted), None) in words and words & doubted - plain:
                return f"The claim states as fact what the source leaves open: “{match[0].strip()}”."
    return None


def lost_exception(case: Case, opinion: Opinion) -> str | None:
    """The claim restates a rule, and has no trace of the exception or condition in the same sentence."""
    claim = case.statement.with_lead
    if _EXCEPTION.search(claim) or _RESTRICTED.search(case.statement.text):
        return None
    own, said = content_words(case.statement.text).keys(), content_words(claim).keys()
    for source in (quote.reading for quote in opinion.cited[:1]):
        for match in _EXCEPTION.finditer(source):
            rule = content_words(f"{source[: match.start()]} {source[match.end() :]}").keys()
            if (
                len(own & rule) >= _WORDS_OF_THE_RULE * len(own)
                and not said & content_words(match["case"]).keys() - rule
            ):
                return f"The claim leaves out “{match[0].strip()}”."
    return None


def other_connective(case: Case, opinion: Opinion) -> str | None:
    """Conditions joined by "or" in one and by "and" in the other. In a plain list the two mean the same."""
    claim = case.statement.text
    for source in (quote.reading for quote in opinion.cited):
        if not (_CONDITIONAL.search(source) and _CONDITIONAL.search(claim)) or _denies(source) != _denies(claim):
            continue
        claimed, stated = _joints(claim), _joints(source)
        for word, before, after in claimed:
            aligned = {
                other
                for other, *sides in stated
                for left, right in (sides, sides[::-1])
                if before & left - right and after & right - left
            }
            if aligned and word not in aligned:
                return f"The claim joins its conditions with “{word}”; the source does with “{aligned.pop()}”."
    return None


def _denies(text: str) -> bool:
    """Under a negation "and" and "or" change places. "No more than 4" denies nothing."""
    return is_negated(_BOUND.sub("", text))


def _joints(text: str) -> list[tuple[str, set[str], set[str]]]:
    """Each connective, with the words on either side as far as the next one."""
    parts = _CONNECTIVE.split(text)
    words = [list(content_words(part)) for part in parts[::2]]
    return [
        (word.lower(), set(before[-_WORDS_OF_A_CONDITION:]), set(after[:_WORDS_OF_A_CONDITION]))
        for word, before, after in zip(parts[1::2], words, words[1:], strict=False)
    ]


def _before(pattern: re.Pattern[str], span: Span, text: str) -> re.Match[str] | None:
    return search_before(pattern, text, span.start, _NEARBY_CHARACTERS)
