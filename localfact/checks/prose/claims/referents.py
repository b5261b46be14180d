"""Replacing a sentence's opening pronoun with what it stands for."""

import re

from localfact.text.pronouns import Antecedents
from localfact.text.scripts import main_script
from localfact.text.sentences import split_sentences
from localfact.text.verbs import AUXILIARIES, is_base_form, looks_finite
from localfact.text.words import FUNCTION_WORDS, find_names

PERSONAL_PRONOUNS = ("he", "she", "his", "her")

_OPENING_PHRASE = (
    r"(?:(?:In|On|At|By|From|After|Before|During|Since|As|With|For|When|While|Although|Despite|Following|Born|Between"
    r"|\w+ed|\w+ing)\b(?:[^,]|, \d{4}){0,80}, "
    r"|(?:In|By|Since|From) \d{4} |(?:\w+ly|Later|Today|Then|Now|There|However),? "
    r"|(?:First|Second|Third|Next|Last|Overall|Meanwhile|Moreover|Furthermore|Also|Besides|Thus|Therefore|Hence|So|Yet"
    r"|Instead|Still|Nevertheless|Nonetheless|Indeed|Afterwards?|Earlier|Yes|No|Sure|Well), )?"
)
_PRONOUN = re.compile(rf"{_OPENING_PHRASE}(?P<pronoun>(?i:he|she|it|they|his|her|its|their))(?P<is>'s)?\b(?!-)")
_OTHER_PRONOUN = re.compile(
    r"(?:(?:В|С) \d{4} год[ау] |\d{4}年[^，]{0,6}，?)?"
    r"(?P<pronoun>(?:This|These|That|(?i:он[аои]?|его|е[её]|их|это?т?|эт[аи]))\b|[它他她这该]|其(?!他|中|实))"
)
_EMPTY_IT = re.compile(
    r"(?i)it(?:'s| is| was| has been| (?:can|may|should) be| seems| appears| takes| took)(?: not| also| \w+ly| often)*"
    r"(?: (?!able|used|designed|built|expected|set|due|home|close|next|open)\w+)? (?:that|to|whether|if)\b"
    r"|it (?:rain|snow|depends)|it(?:'s| is| was) (?:\w+ for [\w ]+ to"
    r"|an? (?:\w+ )?(?:misconception|myth|fact|belief)) "
)
# After "When light enters the skin," an "it" means the light.
_OWN_CLAUSE = re.compile(r"(?:When|While|Although|As|After|Before|Since) (?!\d|an? )")
_NO_REFERENT = re.compile(r"(?:To|Though|Although|While|If|When|Both|Another|Some|One|No|What|This|That)\b|.* \w+ing ")
_COPULA = re.compile(r"(?:^| )(?:is|was) (?P<article>the )?$")
_SECTION_WORDS = frozenset(
    """life career overview summary history background introduction conclusion facts details information features legacy
    education awards achievements death family works references sources notes answer key main general other final
    specifications reviews hours location parking attributes benefits results geography economy design construction
    steps step passage example examples similarities differences pros cons years biography highlights
    биография история карьера обзор итог итоги вывод выводы факты сведения информация награды ответ нет""".split()
)
_SUBJECT_START = re.compile(_OPENING_PHRASE)
_TOKEN = re.compile(r"[^\s,(:;]+|[,(:;]")
_MAKER = re.compile(
    r"\b(?:written|directed|painted|composed|founded|invented|discovered|designed|created|built|developed)"
    r"(?: in \d+)? by (?:the )?(?:[\w-]+ ){0,3}?(?=[A-Z]\w+(?: [A-Z]|\W*$))"
)
_NOT_NOUNS = frozenset("tall long high old big large wide deep famous still first last really".split())
# A prompt's opening verb is no part of the name after it.
_ORDER = re.compile(
    r"\b(?:Describe|Explain|Summari[sz]e|Introduce|Discuss|Compare|Define|Review|Tell|Name|List"
    r"|(?:Опиши|Расскажи|Перескажи|Объясни|Сравни|Назови|Перечисли)(?:те)?|Кто|Чем|Почему|Сколько)\b"
)
_LONGEST_SUBJECT = 14
_LONGEST_ASIDE = 6


class Referents:
    """Who and what a text has been talking about, as it is read from the top."""

    def __init__(self, prompt: str = "") -> None:
        # Any word has a capital at the start of a sentence, so alone it is no sign of a name there.
        openings = {0, *(span.start for span in split_sentences(prompt))}
        prompt = _ORDER.sub(lambda verb: verb[0].lower(), prompt)
        names = [span for span in find_names(prompt) if span.start not in openings or " " in span.of(prompt)]
        self.topic = " ".join(dict.fromkeys(span.of(prompt) for span in names)) if len(names) <= 3 else ""
        only = names[0].of(prompt) if len(names) == 1 else None
        self._person = None if f"the {only}" in prompt else only
        self._thing = _asked_about(prompt) or only
        self._russian_and_chinese = Antecedents(prompt)

    def resolve(self, sentence: str) -> str:
        """The sentence made self-contained. Call it for each sentence in turn.

        A pronoun stays where its referent is in doubt, since a wrong one would put words in the answer's mouth.
        """
        if main_script(sentence) in ("Cyrillic", "Han"):
            sentence = self._russian_and_chinese.resolve(sentence)
            self.topic = self._russian_and_chinese.topic or self.topic
            return sentence
        found = _PRONOUN.match(sentence)
        if found is None:
            self._remember(sentence)
            return sentence
        start, pronoun = found.start("pronoun"), found["pronoun"].lower()
        referent = self._person if pronoun in PERSONAL_PRONOUNS else self._thing
        if not referent or not _agrees(pronoun, referent) or _EMPTY_IT.match(sentence, start):
            return sentence
        if pronoun not in PERSONAL_PRONOUNS and _OWN_CLAUSE.match(sentence):
            return sentence
        referent = re.sub(r"^The ", "the ", referent) if start else referent[0].upper() + referent[1:]
        if pronoun in ("his", "her", "its", "their"):
            referent += "'" if _is_plural(referent) and referent.endswith("s") else "'s"
        return sentence[:start] + referent + (" is" if found["is"] else "") + sentence[found.end() :]

    def introduce(self, title: str) -> None:
        """A heading or a bare answer sets the subject of what follows, if it is a name."""
        title = title.rstrip(".:")
        is_name = [span.of(title) for span in find_names(title)] == [title.removeprefix("The ")]
        if is_name and not is_section_title(title):
            self.topic = self._person = self._thing = title

    def _remember(self, sentence: str) -> None:
        subject, rest = split_subject(sentence)
        subject = re.sub(r'["“”]', "", subject)
        if not subject or ":" in subject or subject.lower() in FUNCTION_WORDS:
            # Whatever this sentence is about, a later "they" may well mean it.
            if self._thing and _is_plural(self._thing) and len(sentence.split()) > _LONGEST_ASIDE:
                self._thing = None
            return
        self._thing = None if _NO_REFERENT.match(subject) else re.sub(r"^An? ", "The ", subject)
        names, later = [span.of(subject) for span in find_names(subject)], find_names(rest)
        if names and subject.endswith(names[-1]) and not re.search(r"^The | (?:of|in|at|to|on) ", subject):
            # A surname alone goes on meaning the full name.
            if not (self._person and self._person.endswith(" " + subject)):
                self._person = subject
        elif later and (copula := _COPULA.search(rest[: later[0].start])) and subject.startswith("The "):
            self._thing = (copula["article"] or "") + later[0].of(rest)
            self._person = self._person if copula["article"] else self._thing
            names = names or [later[0].of(rest)]
        elif names and f"{names[0]}'s" in subject:
            self._person = names[0]
        if maker := _MAKER.search(rest):
            self._person = next((span.of(rest) for span in later if span.start >= maker.end()), self._person)
        if names and (" " in names[0] or not subject.startswith(names[0]) or (subject == names[0] and not self.topic)):
            self.topic = names[0]


def split_subject(sentence: str) -> tuple[str, str]:
    """The words before the main verb, and the rest. The subject is empty when no verb is found."""
    opening = _SUBJECT_START.match(sentence)
    for start in dict.fromkeys((opening.end() if opening else 0, 0)):
        tokens = list(_TOKEN.finditer(sentence, start))[:_LONGEST_SUBJECT]
        words = [token[0].rstrip(".") for token in tokens] + [""]
        for position in range(1, len(tokens)):
            if _ends_subject(*words[position - 1 : position + 2]):
                return sentence[start : tokens[position].start()].strip(), sentence[tokens[position].start() :]
    return "", sentence


def is_section_title(text: str) -> bool:
    return not _SECTION_WORDS.isdisjoint(text.lower().rstrip(".:").split())


def has_verb(text: str) -> bool:
    words = re.findall(r"[\w']+", text)
    return any(looks_finite(word) or (is_base_form(word) and n) for n, word in enumerate(words))


def opening_pronoun(sentence: str) -> str | None:
    found = _PRONOUN.match(sentence) or _OTHER_PRONOUN.match(sentence)
    return found["pronoun"].lower() if found else None


def _ends_subject(before: str, word: str, after: str) -> bool:
    if word in AUXILIARIES or word in (",", "(", "also", "once", "still", "never"):
        return True
    if before.lower() in ("the", "a", "an", "of", "most", "to") or not word.islower():
        return False
    if word.endswith("ly"):
        return looks_finite(after) and before[0].isupper() and before.lower() not in FUNCTION_WORDS
    if before.endswith("ly") and before.islower() and after not in FUNCTION_WORDS:
        return False  # "the oldest continuously inhabited city"
    takes_object = word.endswith("s") and word not in FUNCTION_WORDS and after in ("the", "a", "an", "that", "to")
    return looks_finite(word) or takes_object or (is_base_form(word) and before.endswith("s"))


def _is_plural(phrase: str) -> bool:
    head = re.split(r" (?:of|in|on|at|for|from) ", phrase)[0]
    is_name = len(head.split()) > 1 and head.split()[-1][0].isupper()
    return " and " in head or (not is_name and bool(re.search(r"(?:[^siu]s|people|men|children)$", head)))


def _agrees(pronoun: str, referent: str) -> bool:
    """A name may be a team, a firm or a country, and so take either "it" or "they"."""
    if pronoun in PERSONAL_PRONOUNS or referent.split()[-1][0].isupper():
        return True
    return _is_plural(referent) == (pronoun in ("they", "their"))


def _asked_about(prompt: str) -> str | None:
    """The one "the ..." phrase with a name in it: "the Orla bridge" in "When did the Orla bridge open?"."""
    found = list(re.finditer(r"\bthe (?:[A-Z][\w'-]*\b ?)+(?P<noun>[a-z]+)?", prompt))
    if len(found) != 1:
        return None
    noun = found[0]["noun"]
    is_noun = noun and not (noun in FUNCTION_WORDS or looks_finite(noun) or is_base_form(noun) or noun in _NOT_NOUNS)
    return prompt[found[0].start() : found[0].end() if is_noun or not noun else found[0].start("noun")].strip()
