"""Lists of authors: finding them in text, and splitting them into names."""

from typing import NamedTuple

import regex

from localfact.text.names import PARTICLES, is_group, is_initials

YEAR = r"(?<![\d./–-])(?:1[6-9]|2[01])\d\d(?!\d|[–-]\d{3}|[./]\d)"
ET_AL = (
    r"(?:,?\s?\*?\bet\.?\s?al\b\.?\*?|,?\s(?:and|&|with|among)\s(?:(?:his|her|their)\s)?(?:\p{L}+\s)??"
    r"(?:colleagues|others|other\s(?:authors|researchers)|co-?workers|co-?authors|collaborators|team)\b"
    r"|,?\setc\b\.?|['’]s\s(?:team|group|lab)\b"
    r"|\s?等人?|,?\s(?:и\s(?:др\.?|соавт\w*\.?|коллег\w*)|с\s(?:соавт\w*\.?|коллегами)))"
)

# The verb after an author's name.
REPORTS = (
    r",?\s(?:\w+ly\s|also\s)?(?:show|f[io]u?nd|demonstrat|argu|propos|report|conclud|introduc|suggest|observ|prov|"
    r"stud|describ|not|examin|investigat|develop|present|discuss)(?:e?[sd]|ied|ies|y|e)?\b"
)

_LETTER = r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{M}]"
_NEVER_NAMES = (
    "The|This|That|These|Those|There|It|Its|In|On|At|As|By|For|From|With|Of|And|But|Or|If|When|While|Although|See|Also|"
    "Both|Another|According|However|Moreover|Furthermore|Thus|Hence|Here|Later|Then|First|Second|Third|Next|Finally|"
    "Recently|Similarly|Additionally|Notably|Specifically|Previously|Following|Since|Unlike|After|Before|Their|His|Her|"
    "We|They|Our|One|Two|Three|Title|Authors?|Year|Published|Journal|Proceedings|Sources?|References?|DOI|"
    "January|February|September|October|November|December|Согласно|Статья|Работа|Например|По|Как|Так"
)
_PARTICLE = rf"(?:(?:{'|'.join(sorted(word for word in PARTICLES if len(word) > 1))})\s)"
_INITIAL = r"(?:\p{Lu}\p{M}?(?:\.?\s?-\p{L})?\.)"
_WORD = rf"(?!(?:{_NEVER_NAMES})\b)(?:\p{{Ll}}{{1,3}}['’-])?\p{{Lu}}{_LETTER}*+(?:(?!['’]s\b)['’‐-]{_LETTER}++)*+"
_TOKEN = rf"(?:{_INITIAL}|[JS]r\.|(?:St|Md|Mohd)\.|{_WORD})"
_NAME = rf"(?>{_PARTICLE}{{0,2}}{_TOKEN}(?:(?:[ \u00a0]|(?<=\.)){_PARTICLE}{{0,2}}{_TOKEN}){{0,5}})"
_AND = r"(?:,?\s(?:and|&|и)\s|\s?[和与及]\s?)"
_COMMA = r"(?:,\s|\s?、\s?)"
_HAN_NAMES = r"\p{Han}{2,3}?(?:[、和与]\p{Han}{2,3}?){0,9}(?:等人?|(?=[在于的（(，,）)]|发表|\s?\d))"
_INITIALS_FIRST = rf"(?:{_INITIAL}\s?)+{_PARTICLE}{{0,2}}{_WORD}(?:\s{_WORD})?"
INITIALS_FIRST = rf"{_INITIALS_FIRST}(?:(?:{_AND}|,\s){_INITIALS_FIRST})*+(?:{ET_AL})?"
# A comma continues a list only towards an "and", an "et al.", an initial or a year: else a clause may follow it.
BYLINE = (
    rf"(?:{_NAME}(?:(?:{_COMMA}{_NAME}){{0,60}}+(?:{_AND}{_NAME}(?:,\s{_INITIAL}(?:\s?{_INITIAL}){{0,3}})?(?:{ET_AL})?|{ET_AL}"
    rf"|(?<=\b\p{{Lu}}\.|\s\p{{Lu}}{{1,2}})|(?=\s?[(（]{YEAR}|,?\s(?:published|in\s{YEAR})|,\s{YEAR})))?)"
)
HAN_BYLINE = (
    rf"(?<=^|[\s，。：；（(由据是如见])(?!根据|例如|参见|其中|他们|作者|论文|该文|此外|已经|[在这该由如见]){_HAN_NAMES}"
)

_ET_AL = regex.compile(rf"{ET_AL}|,?\s?(?:\.\s?\.\s?\.|…)(?!\.)")
_ROLE = regex.compile(r",?\s\(?\b(?:[Ee]ds?\.|editors?)\)?\.?$|,\s(?:Jr|Sr|II|III)\b\.?")
_AND_SPLIT = regex.compile(r"[,;]?\s(?:and|&|и)\s|^(?:and|&)\s|\s?[和与及]\s?")
_COMMA_SPLIT = regex.compile(r"\s*[,，、]\s*")
_NOT_A_NAME = regex.compile(
    rf"(?:{_NEVER_NAMES})\b(?<!The)(?!,?\s\p{{Lu}}{{1,3}}\b)|.*\b(?:Dr|Mrs?|Ms|Prof)\b|.*[\d\"“”:!?=@]"
)
_EMPLOYER = regex.compile(
    r"^(?:Google|Microsoft|Meta|Facebook|FAIR|IBM|N(?:vidia|VIDIA)|Amazon|Apple|Anthropic|Baidu|Alibaba|Tencent|Huawei"
    r"|Yandex|Salesforce|Mistral|DeepSeek|Hugging ?Face|Stanford|MIT|Berkeley|Harvard|CMU|Carnegie Mellon|Princeton"
    r"|Oxford|Cambridge|NASA|CERN|WHO)(?: (?:Research|Brain|AI|Asia))*$|\b(?:Labs?|Laboratories|College|Inc)\b"
    r"|^(?:谷歌|微软|百度|阿里|腾讯|华为|Яндекс\w*)$|大学|团队|研究院"
)
_CAPITALS_THEN_INITIAL = regex.compile(r"\p{Lu}{2,}\s\p{Lu}\b(?!\.)")  # ZHANG X
_LONGEST_NAME = 7


class Byline(NamedTuple):
    names: tuple[str, ...]
    more: bool  # it says that there are more


def split_byline(text: str, *, first_inverted: bool | None = False) -> Byline:
    """`first_inverted` reads "Smith, John, and Ann Lee" as two people, as MLA and Chicago write them; None guesses."""
    text, more = _ET_AL.subn(",", _ROLE.sub("", " ".join(text.split())))
    groups = [
        [piece for piece in _COMMA_SPLIT.split(group.strip(" ,")) if piece.strip(".")]
        for part in text.split(";")
        for group in _AND_SPLIT.split(part.strip())
    ]
    groups = [group for group in groups if group]
    # With a comma inside the last name, every name is "Family, Given".
    paired = len(groups) > 1 and len(groups[-1]) == 2 and not more and all(len(group) % 2 == 0 for group in groups)
    if first_inverted is None:
        first_inverted = bool(groups) and _is_inverted(groups)
    names: list[str] = []
    for group in groups:
        for position, piece in enumerate(group):
            follows_family = position > 0 and "," not in names[-1] and not _CAPITALS_THEN_INITIAL.match(names[-1])
            inverted = paired or (first_inverted and len(names) == 1 and not has_initials(names[0]))
            if follows_family and (inverted or _only_initials(piece)):
                names[-1] += f", {piece}"
            else:
                names.append(piece)
    return Byline(tuple(_without_full_stop(name) for name in names), bool(more))


def is_byline(text: str) -> bool:
    """Whether the whole text reads as names. A few may be in lower case, as some people write theirs."""
    names = split_byline(text).names
    words = [word for name in names for word in name.replace(",", " ").split()]
    odd = [word for word in words if word.islower() and word not in PARTICLES]
    return (
        bool(names)
        and len(odd) <= max(len(names) // 3, bool(regex.match(r"\p{Ll}+,\s\p{Lu}\.", text)))
        and all(len(name.split()) <= _LONGEST_NAME and not _NOT_A_NAME.match(name) for name in names)
        and not any(regex.search(r"(?<!\bM)\p{Ll}{3}\.\s|\p{Han}{6}", name) for name in names)
    )


def is_organisation(name: str) -> bool:
    """Papers are credited to where their authors work, which no catalogue's byline shows."""
    return is_group(name) or bool(_EMPLOYER.search(name))


def has_initials(text: str) -> bool:
    return bool(regex.search(r"\b\p{Lu}\.|\p{Ll}\s\p{Lu}{1,3}(?:[,.]|\s+(?:et|and)\b|$)", text))


def _is_inverted(groups: list[list[str]]) -> bool:
    pieces = [piece for group in groups for piece in group]
    lengths = [sum(word.lower() not in PARTICLES and not is_initials(word) for word in p.split()) for p in pieces]
    only_family_names = len(pieces) > 2 and max(lengths) <= 1 and not has_initials(", ".join(pieces))
    return not only_family_names and not has_initials(pieces[0]) and min(lengths[:2]) <= 1


def _only_initials(piece: str) -> bool:
    words = [word for word in piece.split() if word not in PARTICLES]
    return all(is_initials(word.lstrip("-")) or regex.fullmatch(r"\p{Ll}\.", word) for word in words)


def _without_full_stop(name: str) -> str:
    return name[:-1] if regex.search(r"\w\w\.$", name) else name
