"""Infoboxes as lines of "Readable key: value"."""

import re
from functools import lru_cache
from typing import NamedTuple

from localfact.sources.lines import has_words
from localfact.sources.wikitext.call import Call
from localfact.sources.wikitext.marks import plain
from localfact.sources.wikitext.quantities import grouped
from localfact.sources.wikitext.wording import one_line

_NAME = re.compile(r"infobox.*|.*(?:taxobox|speciesbox| infobox)|chembox.*|drugbox|geobox|карточка.*|.*信息框|.*資訊框")
_FIELDS_OF_AN_UNNAMED_INFOBOX = 6
_PRESENTATION = re.compile(
    r"\b(?:image\w*|img|logo|photo|picture|caption|alt|map\w*|pushpin|signature|style|\w+style|upright|embed|child|"
    r"module|footnotes?|refs?|references?|notes?|link|align|border|bgcolor|colou?r code|fam(?:ily)?colou?r|"
    r"\w*flag (?:size|width|type)|(?:seal|symbol|coa|emblem|shield|cover|insignia) (?:size|width|type)|"
    r"display|show|collapsible|fetchwikidata|onlysourced|noicon|nocat|qid|wikisource|sortable|id|\w+hofid|expand|pronounce|notice|"
    r"изображени\w+|описание|подпись|ширина|файл|фото|карт[аы]|викисклад)\b"
)
_FILE = re.compile(
    r"\.(?:jpe?g|png|svg|gif|tiff?|webp|og[gav]|opus|flac|mid|webm|pdf|mp3|wav)$|^\d+(?:x\d+)?\s?px$|^#[0-9a-f]{3,6}$",
    re.I,
)
_WORD_BORDER = re.compile(r"[_\-\s]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_NUMBER = re.compile(r"(?<=[^\d\s])(?<!km) ?\d{1,2}\b")
_UNIT_SUFFIX = re.compile(r"(.+?) (km2|sq mi|km|mi|m|ft|cm|kg|lb|ha|acre)")
_UNIT_NAMES = {"km2": "km²", "acre": "acres"}
_READABLE = {
    "birth date": "Born", "death date": "Died", "birth place": "Place of birth", "death place": "Place of death",
    "birthplace": "Place of birth", "alma mater": "Educated at", "term start": "In office from",
    "term end": "In office until", "predecessor": "Preceded by", "successor": "Succeeded by",
    "pub date": "Publication date", "turnedpro": "Turned professional", "careerprizemoney": "Career prize money",
    "num employees": "Number of employees", "hq location": "Headquarters", "conventional long name": "Official name",
    "fullname": "Full name", "subsid": "Subsidiaries", "foundation": "Founded",
    "medaltemplates": "Medals", "tennishofyear": "Year of entry to the Tennis Hall of Fame",
    "cctld": "Internet domain", "restingplace": "Resting place", "vicepresident": "Vice president",
    "primeminister": "Prime minister", "runtime": "Running time", "singlestitles": "Singles titles",
    "doublestitles": "Doubles titles", "singlesrecord": "Singles record", "doublesrecord": "Doubles record",
    "highestsinglesranking": "Highest singles ranking", "highestdoublesranking": "Highest doubles ranking",
}  # fmt: skip
# Fields that come in pairs, where one names the other: leader_title1 = President, leader_name1 = ...
_NAMED_BY = {
    "leader name": ("leader title",), "established date": ("established title", "established event"),
    "data": ("label",), "subdivision name": ("subdivision type",), "date event": ("event",),
    "blank info": ("blank name",), "blank info sec": ("blank name sec",), "postal code": ("postal code type",),
    "area code": ("area code type",), "seat": ("seat type",), "viceroy": ("viceroy type",), "free": ("free label",),
    "leader": ("title leader",), "subdivision": ("subdivision ranks",),
}  # fmt: skip
_OF_AN_OFFICE = {
    "term start", "term end", "predecessor", "successor", "vicepresident", "president", "primeminister", "reign",
}  # fmt: skip
_GLUED_START = re.compile(r"^(?:number|career|highest|brightest|nearest)(?=[a-z]{4})", re.I)
_GLUED_END = re.compile(
    r"(?<=[a-z]{4})(?<!nick)(?:name|total|rank|ranking|years?|after|record|titles|stars|distance)$|\Bresult$"
)
_ROUNDS = {"W": "won", "F": "lost in the final", "SF": "lost in the semi-final", "QF": "lost in the quarter-final"}
_ROUND = re.compile(r"^(?:W|F|SF|QF)(?= \()")
_LONGEST_LABEL = 100


class _Key(NamedTuple):
    words: str  # in lower case
    number: str  # which ties years2 to clubs2


def is_infobox(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def looks_like_infobox(call: Call) -> bool:
    """Wikis other than the English one name each infobox for its subject, so only its shape gives it away."""
    return len(call.named) >= _FIELDS_OF_AN_UNNAMED_INFOBOX and not call.filled


def infobox_lines(call: Call, *, unless_about: str | None = None) -> list[str]:
    """Given a title, an infobox about something else has its own subject put before each line."""
    fields: dict[_Key, str] = {}
    written: dict[_Key, str] = {}
    for raw_key, raw_value in call.named.items():
        if not raw_value:
            continue
        words, number = (_known_key if len(raw_key) < _LONGEST_LABEL else _split_key)(raw_key)
        value = plain(one_line(raw_value), line_break="; ").strip(",; ")
        if value.count("|") == 1:  # a link's target and label, for the template to put brackets around
            value = value.partition("|")[2].strip()
        is_readable = has_words(words[1:]) or not words.isascii()
        if is_readable and has_words(value) and not _PRESENTATION.search(words.lower()) and not _FILE.search(value):
            fields[key := _Key(words.lower(), number)] = value
            written[key] = words
    namers = {
        key: namer
        for key in fields
        for words in (*_NAMED_BY.get(key.words, ()), f"{key.words} title")
        if (namer := _Key(words, key.number)) in fields
    }
    hidden = set(namers.values())
    lines = [_line(key, written[key], fields, namers.get(key)) for key in fields if key not in hidden]
    subject = (fields.get(_Key("name", "")) or fields.get(_Key("title", "")) or "")[:_LONGEST_LABEL]
    if unless_about is not None and subject and subject.lower() not in unless_about.lower():
        return [f"{subject} – {line}" for line in lines]
    return lines


def _split_key(raw: str) -> tuple[str, str]:
    key = " ".join(filter(None, _WORD_BORDER.split(plain(raw)[:_LONGEST_LABEL])))
    number = _NUMBER.search(key)
    if number:
        key = key[: number.start()] + key[number.end() :]
    if key.lower() not in _READABLE:
        key = _GLUED_END.sub(r" \g<0>", _GLUED_START.sub(r"\g<0> ", key))
    return key.strip(), number[0].strip() if number else ""


_known_key = lru_cache(maxsize=1 << 14)(_split_key)


def _line(key: _Key, written: str, fields: dict[_Key, str], namer: _Key | None) -> str:
    value = fields[key]
    if namer and key.words in _NAMED_BY:
        return f"{fields[namer].rstrip(':')}: {value}"
    qualifier = fields[namer] if namer else None
    if key.words in _OF_AN_OFFICE:
        qualifier = fields.get(_Key("office", key.number)) or fields.get(_Key("succession", key.number))
    if key.words == "largest city" and value == "capital":
        value = fields.get(_Key("capital", ""), value)
    if key.words.endswith(" result"):
        value = _ROUND.sub(lambda match: _ROUNDS[match[0]], value)
    if (measured := _UNIT_SUFFIX.fullmatch(written)) and value[-1].isdigit():
        written, unit = measured[1], _UNIT_NAMES.get(measured[2], measured[2])
        value = f"{grouped(value)} {'per ' if 'density' in written else ''}{unit}"
    elif key.words.startswith(("population", "pop ")) and len(value) > 4:
        value = grouped(value)
    name = _READABLE.get(written.lower(), written).removesuffix(" blank")
    suffix = f" ({qualifier})" if qualifier else f" {key.number}" if key.number and key.words != "office" else ""
    return f"{name[0].upper()}{name[1:]}{suffix}: {value}"
