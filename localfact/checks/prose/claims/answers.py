"""A bare answer and its question, put together as one statement."""

import re
from collections.abc import Callable

from localfact.text.dates import find_dates
from localfact.text.quantities import find_quantities
from localfact.text.questions import fill_question
from localfact.text.sentences import split_sentences
from localfact.text.verbs import is_base_form, is_participle, past_tense, third_person
from localfact.text.words import FUNCTION_WORDS, find_names

_AUXILIARY = r"(?P<auxiliary>is|are|was|were|did|does|do|has|have|had|can|could|will|would)"
_YES_OR_NO = re.compile(rf"(?i){_AUXILIARY} (?!you\b)(?P<rest>.+)")
_OPEN = re.compile(
    r"(?i)(?:(?P<preposition>in|on|at|by|for|from|to|with|during|since) )?"
    r"(?P<asks>when|where|who|whom|what|which|how many|how much|how)(?P<contracted>'s)? (?P<rest>.+)"
)
_INVERTED = re.compile(rf"(?P<focus>(?:[\w-]+ ){{0,4}}?){_AUXILIARY} (?P<rest>.+)")
_STARTS_WITH_PREPOSITION = re.compile(r"(?i)(?:in|on|at|by|from|near|during|since|after|before|around|between|to|for) ")
_TIMES = ("year", "date", "day", "month", "century", "decade")
_DO: dict[str, Callable[[str], str]] = {"did": past_tense, "does": third_person, "do": str}


def last_question(prompt: str) -> str | None:
    """The question that a bare answer answers. An order such as "Name the capital." is one too."""
    sentences = [span.of(prompt).replace("’", "'") for span in split_sentences(prompt)]
    questions = [sentence for sentence in sentences if sentence.endswith(("?", "？")) or _OPEN.match(sentence)]
    return re.sub(r"(?i)^(?:question|q): ", "", (questions or sentences)[-1]) if sentences else None


def affirm(question: str, *, yes: bool) -> str | None:
    """What "yes" or "no" asserts, or None when the question takes neither."""
    found = _YES_OR_NO.fullmatch(question.rstrip("?. "))
    if found is None:
        return None
    return _sentence(_straighten(found["auxiliary"].lower(), found["rest"], negated=not yes))


def combine(question: str, answer: str) -> str:
    """ "When did the mill close?" and "1931" give "The mill closed in 1931."."""
    answer = answer.rstrip(".!。")
    if filled := fill_question(question, answer):
        return filled
    if any(value.span.start == 0 for value in find_quantities(answer)) and answer[1:].islower():
        answer = answer[0].lower() + answer[1:]
    found = _OPEN.fullmatch(question.rstrip("?. "))
    if found is None:
        order = re.fullmatch(r"(?i)(?:name|give|state|tell me) (the .+?)[.?]?", question)
        return _sentence(f"{order[1]} is {answer}") if order else f"{question} {answer}."
    asks, preposition = found["asks"].lower(), (found["preposition"] or "").lower()
    rest = f"is {found['rest']}" if found["contracted"] else found["rest"]
    inverted = _INVERTED.fullmatch(rest)
    focus = inverted["focus"].strip() if inverted else ""
    if asks == "how many" and focus and not re.search(r"[a-z]s$", answer):
        answer = f"{answer} {focus}"
    if inverted is None or _asks_for_subject(asks, inverted):
        predicate = rest if inverted is None else f"{inverted['auxiliary']} {inverted['rest']}"
        return _sentence(f"{answer} {_without_focus(asks, predicate) if inverted is None else predicate}")
    if asks in ("when", "where") or focus in _TIMES:
        preposition = preposition or ("on" if any(date.day for date in find_dates(answer)) else "in")
    if _STARTS_WITH_PREPOSITION.match(answer):
        preposition, answer = "", answer[0].lower() + answer[1:]
    answer = re.sub(r"^(?:The|An?|About|Over) ", lambda word: word[0].lower(), answer)
    auxiliary, rest = inverted["auxiliary"], inverted["rest"]
    if auxiliary in ("is", "are", "was", "were") and _participle_position(rest.split()) is None:
        measure = focus if asks == "how" and focus in ("long", "tall", "high", "wide", "deep", "old") else ""
        there = rest.startswith("there")
        return _sentence(
            f"there {auxiliary} {answer}{rest[5:]}" if there else f"{rest} {auxiliary} {preposition} {answer} {measure}"
        )
    return _sentence(f"{_straighten(auxiliary, rest)} {preposition} {answer}")


def _asks_for_subject(asks: str, inverted: re.Match[str]) -> bool:
    if asks in ("when", "where", "how") or inverted["auxiliary"] in _DO:
        return False
    first_word = inverted["rest"].split()[0]
    is_having = inverted["auxiliary"] in ("has", "have", "had")
    return is_having or is_participle(first_word) or (asks != "how many" and first_word in ("in", "on", "at"))


def _without_focus(asks: str, rest: str) -> str:
    """In "Which river crosses Paris?" the answer takes the place of "river"."""
    words = rest.split()
    if asks not in ("which", "what") or is_participle(words[0]):
        return rest
    verb = next((n for n, word in enumerate(words[1:4], 1) if is_participle(word) or word.endswith("s")), 0)
    return " ".join(words[verb:])


def _straighten(auxiliary: str, rest: str, *, negated: bool = False) -> str:
    """Undo a question's word order: "did" and "the mill close" give "the mill closed"."""
    words = rest.split()
    if auxiliary in _DO or auxiliary in ("can", "could", "will", "would"):
        known = (n for n in range(1, len(words)) if is_base_form(words[n]) and words[n - 1] not in ("the", "a", "an"))
        verb = next(known, None) or _after_subject(rest)
        if auxiliary in _DO and not negated:
            return " ".join([*words[:verb], _DO[auxiliary](words[verb]), *words[verb + 1 :]])
    else:
        verb = _participle_position(words) or _after_subject(rest)
    return " ".join([*words[:verb], auxiliary + (" not" if negated else ""), *words[verb:]])


def _participle_position(words: list[str]) -> int | None:
    return next((n for n in range(1, len(words)) if is_participle(words[n]) and words[n - 1] != "the"), None)


def _after_subject(rest: str) -> int:
    """A guess at the first word after the subject."""
    words, names = rest.split(), find_names(rest)
    if names and names[0].start == 0:
        return min(len(names[0].of(rest).split()), len(words) - 1)
    later = (n for n in range(1, len(words)) if words[n][0].isdigit() or words[n] in FUNCTION_WORDS - {"of"})
    end = next(later, len(words))
    # "Is the dam open to visitors?": the word before the preposition is the predicate's.
    return end - 1 if end == len(words) or (end > 2 and is_base_form(words[end - 1])) else end


def _sentence(text: str) -> str:
    text = " ".join(text.split())
    return f"{text[0].upper()}{text[1:]}."
