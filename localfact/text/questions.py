"""A Russian or Chinese question with a bare answer put in the place of its question word."""

import re

from localfact.text.words import content_words

# Word order is free in Russian, so the answer can stand first, where the question word did.
_RUSSIAN = re.compile(
    r"(?i)(?:(?P<preposition>[всу]|на|из) )?"
    r"(?P<asks>каком году|каком веке|каком городе|какой стране|кто(?! так)|кого|кому|кем|когда|где|откуда|сколько) "
    r"(?P<rest>[^,?]+)\?"
)
_RUSSIAN_MEASURE = re.compile(
    r"(?i)(?:каков[аоы]?|чему рав(?:ен|н[аоы])|кто так(?:ой|ая)|что такое) (?P<rest>[^,?]+)\?"
)
_RUSSIAN_PREPOSITION = re.compile(r"(?i)(?:[всу]|во|на|из|около|до|после) ")
_RUSSIAN_YES_OR_NO = re.compile(r"(?P<asked>\w+) ли (?P<rest>[^,?]+)\?")
_RUSSIAN_DENIALS = {"можно": "нельзя", "есть": "нет"}
_CHINESE_YES_OR_NO = re.compile(r"(?:请问，?)?(?P<statement>[^，,？?]+)吗[？?]")
_CHINESE = re.compile(
    r"(?:请问，?)?(?P<before>[^，,？?]*?)"
    r"(?:(?P<time>什么时候|哪一?年|何时|何年)|谁|哪里|哪儿|何处|(?P<amount>多少|几(?!乎))|(?<!为)什么(?=[？?]))"
    r"(?P<after>[^，,？?]*?)呢?[？?]"
)


def fill_question(question: str, answer: str) -> str | None:
    """ "Кто построил мост?" and "Громов" give "Громов построил мост."; None for a question of another shape."""
    if found := _CHINESE_YES_OR_NO.fullmatch(question):
        return _echoed(found["statement"], answer)
    if (found := _RUSSIAN_YES_OR_NO.fullmatch(question)) and answer.lower() in ("да", "нет"):
        asked = found["asked"].lower()
        said = asked if answer.lower() == "да" else _RUSSIAN_DENIALS.get(asked, f"не {asked}")
        return _sentence(f"{said} {found['rest']}")
    if found := _CHINESE.fullmatch(question):
        after = found["after"]
        if found["amount"] and after and answer.endswith(after[0]):
            after = after[1:] if not answer.endswith(after) else ""
        elif found["amount"] and after[:1] in ("钱", "年", "米", "天") and not answer[-1:].isdigit():
            after = after[1:]
        return f"{found['before']}{answer}{'年' if found['time'] and answer.isdigit() else ''}{after}。"
    found = _RUSSIAN_MEASURE.fullmatch(question) or _RUSSIAN.fullmatch(question)
    if found is None:
        return None
    if content_words(found["rest"]).keys() <= content_words(answer).keys():  # it is short, but whole
        return _sentence(answer)
    if found.re is _RUSSIAN_MEASURE:
        return _sentence(f"{found['rest']} — {answer}")
    asks, preposition = found["asks"].lower(), found["preposition"] or ""
    if asks in ("когда", "каком году") and answer.isdigit():
        preposition, answer = "в", f"{answer} году"
    if asks == "сколько" and answer.split()[-1:] == found["rest"].split()[:1]:
        answer = answer.rpartition(" ")[0]
    return _sentence(f"{'' if _RUSSIAN_PREPOSITION.match(answer) else preposition} {answer} {found['rest']}")


def _echoed(statement: str, answer: str) -> str | None:
    """Chinese says yes by repeating the question's verb, and no by denying it."""
    verb = answer.lstrip("不没")
    if answer in ("是", "是的", "对", "对的") or (verb == answer and verb in statement):
        return f"{statement}。"
    return f"{statement.replace(verb, answer, 1)}。" if verb and statement.count(verb) == 1 else None


def _sentence(text: str) -> str:
    text = text.strip()
    return f"{text[:1].upper()}{text[1:]}."
