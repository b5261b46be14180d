"""Infoboxes as lines of "Readable key: value"."""

import re

from localfact.sources.wikitext.call import Call
from localfact.sources.wikitext.marks import GAP, has_words, plain
from localfact.sources.wikitext.quantities import grouped
from localfact.sources.wikitext.wording import one_line

_NAME = re.compile(r"infobox.*|.*(?:taxobox|speciesbox| infobox)|chembox.*|drugbox|geobox|карточка.*|.*信息框|.*資訊框")
_FIELDS_OF_AN_UNNAMED_INFOBOX = 6
_PRESENTATION = re.compile(
    r"\b(?:image\w*|img|logo|photo|picture|caption|alt|map\w*|pushpin|signature|style|\w+style|upright|embed|child|"
    r"module|footnotes?|refs?|references?|notes?|link|align|border|bgcolor|colou?r code|fam(?:ily)?colou?r|"
    r"\w*flag (?:size|width|type)|(?:seal|symbol|coa|emblem|shield|cover|insignia) (?:size|width|type)|"
    r"display|show|collapsible|fetchwikidata|onlysourced|noicon|nocat|qid|wikisource|sortable|notice|"
    r"изображени\w+|подпись|ширина|файл|фото|карт[аы]|викисклад)\b"
)
_FILE = re.compile(
    r"\.(?:jpe?g|png|svg|gif|tiff?|webp|og[gav]|webm|pdf|mp3|wav)$|^\d+(?:x\d+)?\s?px$|^#[0-9a-f]{3,6}$", re.I
)
_WORD_BORDER = re.compile(r"[_\-\s]+|(?<=[a-z])(?=[A-Z])")
_NUMBERED = re.compile(r"(.*?[^\d\s])\s?(\d{1,2})")
_UNIT_SUFFIX = re.compile(r"(.+) (km2|sq mi|km|mi|m|ft|cm|kg|lb|ha|acre)")
_UNIT_NAMES = {"km2": "km²", "acre": "acres"}
_READABLE = {
    "birth date": "Born", "death date": "Died", "birth place": "Place of birth", "death place": "Place of death",
    "birthplace": "Place of birth", "alma mater": "Educated at", "term start": "In office from",
    "term end": "In office until", "predecessor": "Preceded by", "successor": "Succeeded by",
    "pub date": "Publication date", "turnedpro": "Turned professional", "careerprizemoney": "Career prize money",
    "num employees": "Number of employees", "hq location": "Headquarters", "conventional long name": "Official name",
    "cctld": "Internet domain", "restingplace": "Resting place", "vicepresident": "Vice president",
    "primeminister": "Prime minister", "runtime": "Running time", "singlestitles": "Singles titles",
    "doublestitles": "Doubles titles", "singlesrecord": "Singles record", "doublesrecord": "Doubles record",
    "highestsinglesranking": "Highest singles ranking", "highestdoublesranking": "Highest doubles ranking",
}  # fmt: skip
# Fields that come in pairs, where one names the other: leader_title1 = President, leader_name1 = ...
_NAMED_BY = {
    "leader name": "leader title", "established date": "established title|established event", "data": "label",
    "subdivision name": "subdivision type", "date event": "event", "blank info": "blank name",
}  # fmt: skip
_OF_AN_OFFICE = {"term start", "term end", "predecessor", "successor", "vicepresident", "president", "primeminister"}


def is_infobox(call: Call, language: str | None) -> bool:
    if _NAME.fullmatch(call.name):
        return True
    # Other wikis name each infobox for its subject, so only its shape gives it away.
    return language not in ("en", None) and len(call.named) >= _FIELDS_OF_AN_UNNAMED_INFOBOX and not call.filled


def infobox_lines(call: Call) -> list[str]:
    fields: dict[tuple[str, str], str] = {}
    for raw_key, raw_value in call.named.items():
        key = " ".join(word if word.isupper() else word.lower() for word in _WORD_BORDER.split(plain(raw_key)) if word)
        value = plain(one_line(raw_value), line_break="; ").strip(",; ")
        if has_words(key) and has_words(value) and not _PRESENTATION.search(key) and not _FILE.search(value):
            numbered = _NUMBERED.fullmatch(key) if not key.endswith("km2") else None
            fields[(numbered[1], numbered[2]) if numbered else (key, "")] = value
    labels = {
        (key, number): (namer, number)
        for key, number in fields
        for namer in _NAMED_BY.get(key, "").split("|")
        if (namer, number) in fields
    }
    used_as_labels = set(labels.values())
    return [
        f"{fields[labels[field]].rstrip(':')}: {value}" if field in labels else _line(*field, value, fields)
        for field, value in fields.items()
        if field not in used_as_labels and value != GAP
    ]


def _line(key: str, number: str, value: str, fields: dict[tuple[str, str], str]) -> str:
    office = fields.get(("office", number)) if key in _OF_AN_OFFICE else None
    if (measured := _UNIT_SUFFIX.fullmatch(key)) and value[-1].isdigit():
        key, unit = measured[1], _UNIT_NAMES.get(measured[2], measured[2])
        value = f"{grouped(value)} {'per ' if 'density' in key else ''}{unit}"
    name = _READABLE.get(key, key)
    # The number is all that ties years2 to clubs2.
    qualifier = f" ({office})" if office else f" {number}" if number and key != "office" else ""
    return f"{name[0].upper()}{name[1:]}{qualifier}: {value}"
