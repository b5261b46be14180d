"""People's names as bibliographies write them, and whether two of them mean one person."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from localfact.text.accents import without_accents

PARTICLES = frozenset(
    {"van", "von", "de", "der", "den", "del", "della", "delle", "degli", "di", "da", "du", "des", "la", "le", "el"}
    | {"al", "bin", "ibn", "ben", "dos", "das", "do", "ten", "ter", "op", "zu", "zur", "vom", "af", "y", "e", "i", "'t"}
)
_SUFFIX = re.compile(r",?\s+(?:Jr|Sr|II|III|IV|2nd|3rd)\b\.?|\s+\d{4}$|\s*\([^()]*\)|^(?:Dr|Prof|Professor)\.?\s+")
_UNDECOMPOSED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i", "ħ": "h", "’": "'", "ʼ": "'"}
)
_INVISIBLE = re.compile("[\u00ad\u200b-\u200d]")
_LETTERS = re.compile(r"[^\W\d_]+")
_GROUP = re.compile(
    r"\b(?:collaborations?|consortium|team|group|network|committee|organi[sz]ation|institute|association|society|"
    r"council|project|university|laboratory|investigators|initiative|openai|deepmind)\b",
    re.IGNORECASE,
)
_CYRILLIC = dict(
    zip(
        map(ord, "абвгдежзиклмнопрстуфхцчшщъыьэюя"),
        "a b v g d e zh z i k l m n o p r s t u f kh ts ch sh shch  y  e yu ya".split(" "),
        strict=True,
    )
)
_RUSSIAN_ENDING = re.compile(r"(?:(?<=[ое]в|[иы]н)(?:а|у|ым|е)|(?<=[сц]к)(ого|ому|им))\b")
_NICKNAMES = [
    set(names.split())
    for names in (
        "robert bob", "william bill", "richard dick rick", "michael mike", "james jim jimmy", "joseph joe",
        "thomas tom", "anthony tony", "andrew andy drew", "edward ted ed", "david dave", "stephen steve steven",
        "nicholas nick", "charles charlie chuck", "john jack", "elizabeth liz beth", "margaret maggie peggy",
        "katherine kate kathy katie", "alexander sasha aleksandr", "lawrence larry", "jacob jake", "daniel danny",
        "mikhail misha michael", "dmitry dima dmitri", "evgeny zhenya eugene", "maria masha", "ekaterina katya",
        "konstantinos kostas costas", "ioannis yannis giannis john", "georgios george yorgos", "nikolaos nikos",
        "dimitrios dimitris", "vasileios vassilis", "panagiotis panos", "francisco paco", "jennifer jenny",
        "rebecca becky", "susan sue", "frederick freddie", "kenneth kenny", "ronald ronnie", "zachary zack zak",
        "geoffrey jeff", "henry harry hank", "abigail abby", "deborah debbie", "victoria vicky", "timothy timmy",
    )
]  # fmt: skip


class Name(NamedTuple):
    """Folded words. Where nothing marks the family name, it is taken to be the last word."""

    family: tuple[str, ...]
    given: tuple[str, ...]


class Likeness(IntEnum):
    DIFFERENT = 0
    DOUBTFUL = 1  # one slip apart, or another given name with the same initial
    SAME = 2


def fold(text: str) -> str:
    """Without case and accents."""
    if text.isascii():
        return text.lower()
    return _INVISIBLE.sub("", without_accents(text)).casefold().translate(_UNDECOMPOSED)


def is_group(name: str) -> bool:
    return bool(_GROUP.search(name))


def is_initials(word: str) -> bool:
    """Such as `J.`, `J.-P.`, `H.-y.` or Vancouver's `JP`."""
    return word[:1].isupper() and bool(
        re.fullmatch(r"(?:[^\W\d_]\.?-[^\W\d_]\.?|-?[^\W\d_]\.)+[^\W\d_]?", word)
        or (word.isupper() and len(word.replace("-", "").rstrip(".")) <= 4 and "." not in word[:-1])
    )


@lru_cache(maxsize=1 << 14)
def parse_name(written: str) -> Name:
    family, comma, given = _SUFFIX.sub("", written).partition(",")
    if not comma:
        words = family.split()
        cut = len(words)
        while cut > 1 and is_initials(words[cut - 1]) and not is_initials(words[0]):
            cut -= 1
        if cut == len(words) == 2 and words[0].isupper() and len(words[1]) == 1:  # LI Y
            cut = 1
        if cut < len(words):
            family, given = " ".join(words[:cut]), " ".join(words[cut:])
        else:
            family, given = " ".join(words[-1:]), " ".join(words[:-1])
            if glued := re.match(r"(?:[^\W\d_]\.-?)+(?=\w\w)", family):  # J.Smith
                family, given = family[glued.end() :], f"{given} {glued[0]}"
    spelled = (" ".join(word) if word.isupper() and len(word) <= 3 else word for word in given.split())
    return Name(_name_words(family), _name_words(" ".join(spelled)))


def _name_words(text: str) -> tuple[str, ...]:
    folded = fold(text).replace("'", "")
    return tuple(_LETTERS.findall(folded if folded.isascii() else folded.translate(_CYRILLIC)))


def likeness(one: str, other: str) -> Likeness:
    """Initials, accents, particles, double family names and the order of a name's parts make no difference."""
    if one == other:
        return Likeness.SAME
    uninflected = [_RUSSIAN_ENDING.sub(lambda end: "" if end[1] is None else "ий", name) for name in (one, other)]
    return max(_likeness(*pair) for pair in {(one, other), (uninflected[0], other), (one, uninflected[1])})


def _likeness(one: str, other: str) -> Likeness:
    first, second = parse_name(one), parse_name(other)
    if not first.family or not second.family:
        return Likeness.DIFFERENT
    if "".join(first.family + first.given) in (
        "".join(second.family + second.given),
        "".join(second.given + second.family),
    ):
        return Likeness.SAME
    best = Likeness.DIFFERENT
    pairs = [(first, reading) for reading in _readings(second, "," in other)]
    pairs += [(reading, second) for reading in _readings(first, "," in one)[1:]]
    for a, b in pairs:
        family = _family_likeness(a.family, b.family)
        if family is Likeness.DOUBTFUL and not (one.isascii() and other.isascii()) and _loose(a) == _loose(b):
            family = Likeness.SAME
        if family:
            best = max(best, min(family, _given_likeness(a.given, b.given)))
    return best


def _readings(name: Name, marked: bool) -> list[Name]:
    """The name as parsed, with more of its words as the family name, and the other way round."""
    readings = [name]
    readings += [
        Name(name.given[cut:] + name.family, name.given[:cut])
        for cut in range(1, len(name.given))
        if len(name.given[cut]) > 1 or name.given[cut] in PARTICLES
    ]
    if name.given and len(name.given[0]) > 1:
        readings.append(Name(name.given, name.family))
        if not marked:
            readings.append(Name(name.given[:1], name.given[1:] + name.family))
    if name.given and len(name.given[-1]) == 1 and not marked:  # the last initial stands for the family name
        readings.append(Name(name.given[-1:], name.family + name.given[:-1]))
    return readings


def _loose(name: Name) -> str:
    """Müller is also Mueller, and Ковальский also Kovalsky."""
    text = re.sub(r"(?<=[aou])e|(?<=a)a", "", "".join(name.family))
    return re.sub("[ijy]+", "i", text).replace("kh", "h").replace("ks", "x")


def _family_likeness(one: tuple[str, ...], other: tuple[str, ...]) -> Likeness:
    cores = [[word for word in words if word not in PARTICLES] or list(words) for words in (one, other)]
    short, long = sorted(cores, key=len)
    if "".join(one) == "".join(other) or "".join(short) in ("".join(long), long[0], long[-1]):
        return Likeness.SAME
    first, second = Name(one, ()), Name(other, ())
    if min(len(short[-1]), len(long[-1])) >= 5 and _loose(first) == _loose(second):
        return Likeness.SAME
    close = min(len(short[-1]), len(long[-1])) >= 5 and OSA.distance(short[-1], long[-1]) <= 1
    return Likeness.DOUBTFUL if close or _loose(first) == _loose(second) else Likeness.DIFFERENT


def _given_likeness(one: tuple[str, ...], other: tuple[str, ...]) -> Likeness:
    one, other = (tuple(word for word in words if len(word) == 1 or word not in PARTICLES) for words in (one, other))
    if not one or not other or sorted(one) == sorted(other) or "".join(one) == "".join(other):
        return Likeness.SAME
    # People go by a middle name, too.
    if any(_same_given(one[0], word) for word in other) or any(_same_given(other[0], word) for word in one):
        return Likeness.SAME
    return Likeness.DOUBTFUL if one[0][0] == other[0][0] else Likeness.DIFFERENT


def _same_given(one: str, other: str) -> bool:
    return (
        one.startswith(other)
        or other.startswith(one)
        or (min(len(one), len(other)) >= 5 and _loose(Name((one,), ())) == _loose(Name((other,), ())))
        or (min(len(one), len(other)) >= 6 and OSA.distance(one, other) <= 1)
        or any(one in names and other in names for names in _NICKNAMES)
    )
