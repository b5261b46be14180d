"""Replacing a sentence's opening pronoun with what it stands for."""

import re

from localfact.text.verbs import AUXILIARIES, is_base_form, looks_finite
from localfact.text.words import FUNCTION_WORDS, find_names

_OPENING_PHRASE = (
    r"(?:(?:In|On|At|By|From|After|Before|During|Since|As|With|For|When|While|Although|Despite|Following|Born|Between"
    r"|\w+ed|\w+ing)\b(?:[^,]|, \d{4}){0,80}, |(?:In|By|Since|From) \d{4} |(?:\w+ly|Later|Today|Then|Now|There),? )?"
)
_PRONOUN = re.compile(rf"{_OPENING_PHRASE}(?P<pronoun>(?i:he|she|it|they|his|her|its|their))(?P<is>'s)?\b(?!-)")
_EMPTY_IT = re.compile(
    r"(?i)it(?:'s| is| was| has been| (?:can|may|should) be| seems| appears| takes| took)(?: not| also| \w+ly| often)*"
    r"(?: (?!able|used|designed|built|expected|set|due|home|close|next|open)\w+)? (?:that|to|whether|if)\b"
    r"|it (?:rain|snow|depends)"
)
_SUBJECT_START = re.compile(_OPENING_PHRASE)
_TOKEN = re.compile(r"[^\s,(:;]+|[,(:;]")
_MAKER = re.compile(
    r"\b(?:written|directed|painted|composed|founded|invented|discovered|designed|created|built|developed)"
    r"(?: in \d+)? by (?:the )?(?:[\w-]+ ){0,3}?(?=[A-Z]\w+(?: [A-Z]|\W*$))"
)
_NOT_NOUNS = frozenset("tall long high old big large wide deep famous still first last really".split())
_LONGEST_SUBJECT = 14


class Referents:
    """Who and what a text has been talking about, as it is read from the top."""

    def __init__(self, prompt: str = "") -> None:
        names = [span for span in find_names(prompt) if span.start > 0 or " " in span.of(prompt)]
        self.topic = " ".join(dict.fromkeys(span.of(prompt) for span in names)) if len(names) <= 3 else ""
        self._person = names[0].of(prompt) if len(names) == 1 else None
        self._thing = _asked_about(prompt) or self._person

    def resolve(self, sentence: str) -> str:
        """The sentence made self-contained. Call it for each sentence in turn."""
        found = _PRONOUN.match(sentence)
        if found is None or _EMPTY_IT.match(sentence, found.start("pronoun")):
            self._remember(sentence)
            return sentence
        pronoun = found["pronoun"].lower()
        referent = self._person if pronoun in ("he", "she", "his", "her") else self._thing
        if referent is None:
            return sentence
        if found.start("pronoun") == 0:
            referent = referent[0].upper() + referent[1:]
        else:
            referent = re.sub(r"^The ", "the ", referent)
        ending = " is" if found["is"] else "'s" if pronoun in ("his", "her", "its", "their") else ""
        return sentence[: found.start("pronoun")] + referent + ending + sentence[found.end() :]

    def introduce(self, title: str) -> None:
        """A heading or a bare answer sets the subject of what follows, if it is a name."""
        names = find_names(title)
        if names and len(names[0].of(title)) >= len(title.removeprefix("The ").rstrip(".:")) and " " in title:
            self.topic = self._person = self._thing = title.rstrip(".:")

    def _remember(self, sentence: str) -> None:
        subject, rest = split_subject(sentence)
        if not subject or subject.lower() in FUNCTION_WORDS:
            return
        self._thing = re.sub(r"^An? ", "The ", subject)
        names = [span.of(subject) for span in find_names(subject)]
        later = find_names(rest)
        is_name = bool(names) and subject.endswith(names[-1]) and not re.search(r" (?:of|in|at|to) ", subject)
        if is_name and not subject.startswith("The "):
            # A surname alone goes on meaning the full name.
            if not (self._person and self._person.endswith(" " + subject)):
                self._person = subject
        elif names and f"{names[0]}'s" in subject:
            self._person = self._thing = subject.partition("'s")[0]
        elif later and re.fullmatch(r"(?:is|was) ", rest[: later[0].start]):
            self._person = self._thing = later[0].of(rest)
        if maker := _MAKER.search(rest):
            self._person = next((span.of(rest) for span in later if span.start >= maker.end()), self._person)
        if names and (len(names[0].split()) > 1 or not subject.startswith(names[0]) or not self.topic):
            self.topic = names[0]


def split_subject(sentence: str) -> tuple[str, str]:
    """The words before the main verb, and the rest. The subject is empty when no verb is found."""
    opening = _SUBJECT_START.match(sentence)
    for start in dict.fromkeys((opening.end() if opening else 0, 0)):
        tokens = list(_TOKEN.finditer(sentence, start))[:_LONGEST_SUBJECT]
        for before, token in zip(tokens, tokens[1:], strict=False):
            word = token[0].rstrip(".")
            is_verb = looks_finite(word) or (is_base_form(word) and before[0].endswith("s"))
            if word in (",", "(", "also", "once", "still", "never") or (is_verb and _can_end_subject(before[0], word)):
                return sentence[start : token.start()].strip(), sentence[token.start() :]
    return "", sentence


def has_verb(text: str) -> bool:
    words = re.findall(r"[\w']+", text)
    return any(looks_finite(word) or (is_base_form(word) and n) for n, word in enumerate(words))


def leans_on_earlier_text(sentence: str) -> bool:
    return bool(_PRONOUN.match(sentence) or re.match(r"(?:This|These|That|Он|Она|Оно|Они)\b|[它他她]", sentence))


def _can_end_subject(word: str, verb: str) -> bool:
    return verb in AUXILIARIES or word.lower() not in ("the", "a", "an", "of", "most", "to")


def _asked_about(prompt: str) -> str | None:
    """The one "the ..." phrase with a name in it: "the Orla bridge" in "When did the Orla bridge open?"."""
    found = list(re.finditer(r"\bthe (?:[A-Z][\w'-]*\b ?)+(?P<noun>[a-z]+)?", prompt))
    if len(found) != 1:
        return None
    noun = found[0]["noun"]
    is_noun = noun and not (noun in FUNCTION_WORDS or looks_finite(noun) or is_base_form(noun) or noun in _NOT_NOUNS)
    return prompt[found[0].start() : found[0].end() if is_noun or not noun else found[0].start("noun")].strip()
