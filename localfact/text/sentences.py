"""Sentence boundaries, as offsets into the text.

sentencex does as well on plain prose, but splits off a list item's number, and runs on after "в 1837 г.".
"""

import re
from collections.abc import Iterator

from localfact.types import Span

# A full stop after one of these never ends a sentence.
_TITLES = frozenset(
    """mr mrs ms dr prof rev hon gen col lt sgt capt cmdr adm maj gov sen rep pres st mt ft fr messrs mme
    vs v cf e.g i.e viz approx ca c b d r lit syn
    z.b d.h bzw vgl ggf inkl zzgl evtl sog nr av mlle sra srta dra núm aprox pág
    ул просп пер пл пос дер оз им проф акад св см ср т.е т.н т.к напр ок англ фр лат греч рис табл кв куб""".split()
)
# After one of these, or an initial, it ends a sentence only when a typical first word follows.
_ABBREVIATIONS = frozenset(
    """jr sr inc ltd co corp bros dept univ ave blvd rd etc al no nos vol vols pp p fig figs eq ch sec op art ed eds est
    jan feb mar apr jun jul aug sep sept oct nov dec ph.d oz lb lbs tbsp tsp sq min mio mrd tsd chr usw
    г гг в вв тыс млн млрд трлн руб коп долл чел обл стр экз др""".split()
)
# These close a phrase, so a capital after them opens a sentence, provided that there has been one.
_RUSSIAN_CLOSING = re.compile(
    r"(?:\d\s?(?:гг?|вв?|[млтч]|см)|[IVX]\sвв?|\b(?:тыс|млн|млрд|трлн|руб|коп|долл|чел|экз|др|кв\.\s?м|т\.\s?[дп]|н\.\s?э))\Z"
)
RUSSIAN_PREDICATE = re.compile(
    r"\b[а-яё]{2,}(?:л[аои]?|лся|л[аои]сь|[еёиюуая]т(?:ся)?|(?:[аеё]н|ыт)[аоы]?)\b|\bбыл|\s[—–]\s"
)
_OPENERS = frozenset(
    """the a an he she it they we i you his her its their our this that these those there in on at by for from as after
    before during since however but and although while when if today then also later some many most both each
    according despite following under with
    der die das sie elle ella
    он она оно они его её их это этот эта эти в на по с после однако но""".split()
)

_BOUNDARY = re.compile(
    r"""(?<![.!?…])(?P<stop>[.!?…]+)["'”’»)\]*_]*(?:\[\d{1,3}\])*(?=\s)
      | (?<=[a-z]{2})(?P<glued>[.!?])(?=\*?[A-Z][a-z]+\ [a-zA-Z]|\d\d?\ +[A-Z][a-z])
      | (?:[。｡！？]|(?<=[\u3400-\u9fff])[.!?](?=[”’」』）]?[\u3400-\u9fff]))[。！？!?]{0,40}+[”’」』）]*+
        (?:\[\d{1,3}\])*(?![^《》\n]{0,30}》)
      | (?P<line>\n)""",
    re.VERBOSE,
)
_MARK = re.compile(r"[.!?…。｡！？\n]")
_DOTTED_WORD = re.compile(r"[\w.]*")
_NEXT_WORD = re.compile(r"""\s{0,200}["'“‘«(\[*_]{0,5}(\w{0,30})(\.?)""")
_SPEAKER = re.compile(r"\s[—–-]\s[а-яё]")
_INITIALS = re.compile(r"(?:[^\W\d_]\.)*[^\W\d_]")
# A German ordinal ends in a full stop: "am 3. Tag", "1. Oktober 1949".
_BEFORE_AN_ORDINAL = re.compile(
    r"\b(?:(?<!I )[Aa]m|[Ii]m|[Vv]om|[Zz]u[mr]|[Bb]eim|[Dd]e[mnrs]|[Dd]as|[Dd]ie|(?:sein|ihr)e?[mnrs]?) \d{1,3}\Z"
)
_AFTER_AN_ORDINAL = re.compile(
    r" (?:(?:Januar|Februar|März|Mai|Ju[nl]i|Oktober|Dezember|Jahrhunderts?)\b"
    r"|(?:April|August|September|November)(?: \d|[,.)\n]|\Z))"
)
_LIST_NUMBER = re.compile(r"[\s#*_>-]*(?:\d{1,3}|[A-Za-z])")
_WRAPPED_LINE = re.compile(r"[ \t]{0,20}([^\W\d_]\w*)(?![\w ]{0,30}:|\w*[.)]\s)")
_OPEN_ENDED = re.compile(r"(?:,|\b(?:the|a|an|of|in|on|at|by|to|for|from|with|and|or|is|was|were|are))[ \r]*\Z")
_SHORTEST_WRAPPED_LINE = 40
_LOOK_BACK = 24
_LONGEST_CLAUSE = 200


def split_sentences(text: str) -> list[Span]:
    """Every sentence, without the space around it. A line break ends one, unless the line was merely wrapped."""
    spans: list[Span] = []
    start = 0
    for boundary in _boundaries(text):
        if boundary["stop"] and not _stop_ends_sentence(text, start, boundary):
            continue
        if boundary["line"] and _is_wrapped(text, start, boundary.start()):
            continue
        spans.append(trim(text, Span(start, boundary.end())))
        start = boundary.end()
    spans.append(trim(text, Span(start, len(text))))
    return [span for span in spans if span.start < span.end]


def trim(text: str, span: Span, characters: str | None = None) -> Span:
    part = span.of(text)
    start = span.end - len(part.lstrip(characters))
    return Span(start, start + len(part.strip(characters)))


def _boundaries(text: str) -> Iterator[re.Match[str]]:
    """Tried only at the marks, which is several times quicker than at every character."""
    position = 0
    while mark := _MARK.search(text, position):
        if boundary := _BOUNDARY.match(text, mark.start()):
            yield boundary
        position = (boundary or mark).end()


def _stop_ends_sentence(text: str, start: int, boundary: re.Match[str]) -> bool:
    following = _NEXT_WORD.match(text, boundary.end())
    near = max(start, boundary.start() - _LOOK_BACK)
    before = _DOTTED_WORD.match(text[near : boundary.start()][::-1])
    assert following and before  # both patterns match the empty string
    word, next_word = before[0][::-1], following[1]
    is_plain_stop = boundary[0] == "."
    if (
        is_plain_stop
        and boundary.start() - start < _LOOK_BACK
        and _LIST_NUMBER.fullmatch(text, start, boundary.start())
    ):
        return False
    if is_plain_stop and not word.isascii() and _RUSSIAN_CLOSING.search(text, near, boundary.start()):
        # Not after "В 1837 г." in "В 1837 г. Пушкин умер".
        clause = text[max(start, boundary.start() - _LONGEST_CLAUSE) : boundary.start()].rpartition(", ")[2]
        is_complete = not word.endswith(("г", "в", "э")) or RUSSIAN_PREDICATE.search(clause)
        return next_word[:1].isupper() and bool(is_complete or next_word.lower() in _OPENERS)
    if (
        is_plain_stop
        and word.isdigit()
        and len(word) <= 3
        and (_AFTER_AN_ORDINAL.match(text, boundary.end()) or _BEFORE_AN_ORDINAL.search(text, near, boundary.start()))
    ):
        return False
    if _SPEAKER.match(text, boundary.end()):  # «Готово!» — сказал он.
        return False
    if is_plain_stop and word.lower() in _TITLES and not (len(word) == 1 and word.isupper()):
        return False
    if is_plain_stop and (word.lower() in _ABBREVIATIONS or _INITIALS.fullmatch(word)):
        is_initial = len(next_word) == 1 and bool(following[2])
        return next_word[:1].isupper() and next_word.lower() in _OPENERS and not is_initial
    if next_word.islower():
        # Text typed without capitals still has sentences.
        return is_plain_stop and len(word) > 3 and next_word in _OPENERS - {"and", "in", "on", "at", "by", "for", "as"}
    return True


def _is_wrapped(text: str, start: int, line_break: int) -> bool:
    if line_break - start < _SHORTEST_WRAPPED_LINE or text[line_break - 2 : line_break].rstrip("\r").endswith("\n"):
        return False
    if (
        _OPEN_ENDED.search(text, line_break - _LOOK_BACK, line_break)
        and text[line_break + 1 : line_break + 2].isalnum()
    ):
        return not re.match(r"\d{1,3}[.)]\s", text[line_break + 1 : line_break + 7])
    following = _WRAPPED_LINE.match(text, line_break + 1)
    return following is not None and following[1].islower()
