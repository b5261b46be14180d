"""Calculations told with a verb: "multiplying 23 by 17 gives 391", "разделим 100 на 4 и получим 25"."""

import re
from dataclasses import replace

from localfact.checks.math.arithmetic.parse.tokens import (
    BREAK,
    CLOSE,
    CURRENCY,
    FUNCTION,
    IS,
    NUMBER,
    OPEN,
    RELATION,
    STOP,
    VARIABLE,
    WORDS,
    Token,
)

# Each operation's verbs, and the words between its two numbers.
_VERBS = {
    "add": (r"add(?:ing)?|(?:слож|прибав)(?:ить|им|ив|и|ь)", ("and", "to", "и", "к")),
    "subtract": (r"subtract(?:ing)?|выч(?:есть|тем|ти|итая|итаем)", ("from", "из")),
    "multiply": (r"multiply(?:ing)?|умнож(?:ить|им|ив|ь|ая|аем)", ("by", "and", "на")),
    "divide": (r"divid(?:e|ing)|(?:раз|по)?дел(?:ить|им|ив|и)", ("by", "на")),
}
_ENDS_IN_VERB = re.compile(r"\b(?:" + "|".join(f"({verbs})" for verbs, _ in _VERBS.values()) + ")$", re.IGNORECASE)
_RESULT = re.compile(
    r"(?:(?:and|which|to|you|we|you['’]ll|we['’]ll|will|и|то|мы) )*"
    r"(?:gives?(?: us| you)?|get|obtain|yields|makes|is|equals|results in|produces|(?P<rest>leaves)"
    r"|получ(?:им|аем|ится|ается|ишь)|будет|да[её]т)"
)
_VERB_ROOM = 16
_MOST_TOKENS = 12


def read_verbs(tokens: list[Token]) -> list[Token]:
    """Each such phrase becomes a function of two numbers, like \\frac."""
    read: list[Token] = []
    position = 0
    for place in range(1, len(tokens)):
        token = tokens[place - 1]
        if token.kind is not WORDS or tokens[place].kind not in (NUMBER, CURRENCY) or place <= position:
            continue
        verb = _ENDS_IN_VERB.search(token.text, max(0, len(token.text) - _VERB_ROOM))
        if verb and not token.in_formula and (call := _call(token, verb, tokens[place : place + _MOST_TOKENS])):
            read += tokens[position : place - 1] + call[0]
            position = place + call[1]
    return read + tokens[position:]


def _call(words: Token, verb: re.Match[str], ahead: list[Token]) -> tuple[list[Token], int] | None:
    """Its tokens, and how many of those ahead they replace."""
    name = list(_VERBS)[(verb.lastindex or 1) - 1]
    first = _amount(ahead)
    second = _amount(ahead[len(first) + 1 :])
    if not (first and second and ahead[len(first)].text in _VERBS[name][1]):
        return None
    start, used = words.start + verb.start(), len(first) + 1 + len(second)
    lead = words.text[: verb.start()].rstrip()
    call = [replace(words, text=lead, end=words.start + len(lead))] if lead else []
    call.append(Token(FUNCTION, name, start, words.end, spaced=True))
    for amount in (first, second):
        left, right = amount[0].start, amount[-1].end
        call += [Token(OPEN, "{", left, left), *amount, Token(CLOSE, "}", right, right)]
    rest = ahead[used:]
    if all(token.kind in (STOP, BREAK) for token in rest):
        return call, used  # a prompt: "Multiply 23 by 17."
    skipped = int(rest[0].text == ",")
    end = next((at for at in range(skipped, len(rest)) if rest[at].kind not in (WORDS, VARIABLE)), len(rest))
    result = _RESULT.fullmatch(" ".join(token.text for token in rest[skipped:end]))
    # What a division leaves is its remainder.
    has_result = end < len(rest) and (_amount(rest[end:]) or rest[end].text in ("-", "frac"))
    if not result or (result["rest"] and name != "subtract") or not has_result:
        return None
    after = rest[end + len(_amount(rest[end:])) :][:1]
    if rest[skipped].text.startswith("to ") and after and after[0].kind is WORDS and "remainder" not in after[0].text:
        return None  # a purpose: "divide 100 by 3 to get 3 equal parts"
    return [*call, Token(RELATION, IS, rest[skipped].start, rest[end - 1].end, spaced=True)], used + end


def _amount(tokens: list[Token]) -> list[Token]:
    """The number that the tokens begin with, and its currency."""
    kinds = [token.kind for token in tokens[:2]]
    return tokens[: 1 if kinds[:1] == [NUMBER] else 2 if kinds == [CURRENCY, NUMBER] else 0]
