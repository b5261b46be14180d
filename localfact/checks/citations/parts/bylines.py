"""Lists of authors: finding them in text, and splitting them into names."""

from typing import NamedTuple

import regex

from localfact.checks.citations.parts.given_names import SHORTENED, with_initials
from localfact.text.names import PARTICLES, is_group, is_initials

YEAR = r"(?<![\d./–-])(?:1[6-9]|2[01])\d\d(?!\d|[–-]\d{3}|[./]\d)"
ET_AL = (
    r"(?:,?\s?[*_\[]?\bet\.?\s?(?:al(?:ii)?|coll|autres)(?![^\W_])\.?[*_\]]?|,?\s\[?(?:u\.\s?a|e\.a|m\.\s?fl|i\sin)\.\]?"
    r"|,?\s(?:und\s(?:andere|Kollegen)|y\s(?:otros|cols?\.|colaboradores)|e\s(?:outros|altri))"
    r"|,?\s(?:and|&|with|among)\s(?:(?:his|her|their)\s)?(?:\p{L}+\s)??"
    r"(?:colleagues|others|other\s(?:authors|researchers)|co-?workers|co-?authors|collaborators|team)\b"
    r"|,?\setc\b\.?|['’]s\s(?:team|group|lab)\b"
    r"|\s?等人?|,?\s(?:и\s(?:др\.?|соавт\w*\.?|коллег\w*)|с\s(?:соавт\w*\.?|коллегами)))"
)

EDITORS = r"(?:(?:[EeÉé]ds?|Hrsg|Hgg?|[Dd]ir|[Cc]oords?|[Oo]rgs?|[Rr]ed)(?:\.|(?=\)))|editors?|a cura di)"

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
_AMBIGUOUS = frozenset({"Yu", "Ma", "Ye", "Ju", "Most"})  # each may end a sentence, too
_SHORTENED = (
    rf"(?:(?:{'|'.join(sorted(SHORTENED - _AMBIGUOUS))})\.|(?:{'|'.join(sorted(_AMBIGUOUS))})\.(?=\s?\p{{Lu}}\.))"
)
_INITIAL = rf"(?:\p{{Lu}}\p{{M}}?(?:\.?\s?-\p{{L}})?\.|{_SHORTENED})"
_WORD = rf"(?!(?:{_NEVER_NAMES})\b)(?:\p{{Ll}}{{1,3}}['’-])?\p{{Lu}}{_LETTER}*+(?:(?!['’]s\b)['’‐-]{_LETTER}++)*+"
_TOKEN = rf"(?:{_INITIAL}|(?:[JSD]r|Prof)\.|{_WORD})"
_NAME = rf"(?>{_PARTICLE}{{0,2}}{_TOKEN}(?:(?:[ \u00a0]|(?<=\.)){_PARTICLE}{{0,2}}{_TOKEN}){{0,5}})"
_CONJUNCTION = r"(?:and|&|и|und|et(?!\.?\s?al\b)|u\.(?!\s?a\.)|och|og|ve|en)"
AND = rf"(?:,?\s{_CONJUNCTION}\s|(?<=\.),?\s[yei]\s|,?\s[yei]\s(?=\p{{Lu}}\.)|\s?[和与及]\s?)"
_COMMA = r"(?:,\s|\s?、\s?)"
_HAN_NAMES = r"\p{Han}{2,3}?(?:[、和与]\p{Han}{2,3}?){0,9}(?:等人?|(?=[在于的（(，,）)]|发表|\s?\d))"
_INITIALS_FIRST = rf"(?:{_INITIAL}\s?)+{_PARTICLE}{{0,2}}{_WORD}(?:\s{_WORD})?"
INITIALS_FIRST = rf"{_INITIALS_FIRST}(?:(?:{AND}|,\s){_INITIALS_FIRST})*+(?:{ET_AL})?"
# A comma continues a list only towards an "and", an "et al.", an initial or a year: else a clause may follow it.
BYLINE = (
    rf"(?:{_NAME}(?:(?:{_COMMA}{_NAME}){{0,60}}+(?:{AND}{_NAME}(?:,\s{_INITIAL}(?:\s?{_INITIAL}){{0,3}})?(?:{ET_AL})?|{ET_AL}"
    rf"|(?<=\b\p{{Lu}}\.|\s\p{{Lu}}{{1,2}})|(?=\s?[(（]{YEAR}|,?\s(?:published|in\s{YEAR})|,\s{YEAR})))?)"
)
HAN_BYLINE = (
    rf"(?<=^|[\s，。：；（(由据是如见])(?!根据|例如|参见|其中|他们|作者|论文|该文|此外|已经|[在这该由如见]){_HAN_NAMES}"
)

_ET_AL = regex.compile(rf"{ET_AL}|,?\s?(?:\.\s?\.\s?\.|…)(?!\.)")
_ROLE = regex.compile(rf",?\s\(?\b{EDITORS}\)?\.?$|,\s(?:Jr|Sr|II|III)\b\.?")
_AND_SPLIT = regex.compile(rf"{AND}|^{_CONJUNCTION}\s")
_COMMA_SPLIT = regex.compile(r"\s*[,，、]\s*")
_NOT_A_NAME = regex.compile(rf"(?:{_NEVER_NAMES})\b(?<!The)(?!,?\s\p{{Lu}}{{1,3}}\b)|.*\b(?:Dr|Mrs?|Ms|Prof)\b")
_NEVER_IN_A_NAME = regex.compile(r"[\d\"“”:!?=@]")
_NUMBERED_GROUP = regex.compile(
    r"\d+(?=\S*(?:\s\p{Lu}[\p{L}-]+){0,5}\s(?:Collaborat|Consortium|Group|Team|Investigators))"
)
_RUNS_ON = regex.compile(rf"\p{{Ll}}{{3}}\.(?<!\b{_SHORTENED})\s|\p{{Han}}{{6}}(?!\p{{Han}}*(?<=[学院所会局部司])$)")
_EMPLOYER = regex.compile(
    r"^(?:Google|Microsoft|Meta|Facebook|FAIR|IBM|N(?:vidia|VIDIA)|Amazon|Apple|Anthropic|Baidu|Alibaba|Tencent|Huawei"
    r"|Yandex|Salesforce|Mistral|DeepSeek|Hugging ?Face|Stanford|MIT|Berkeley|Harvard|CMU|Carnegie Mellon|Princeton"
    r"|Oxford|Cambridge|NASA|CERN|WHO)(?: (?:Research|Brain|AI|Asia))*$|\b(?:Labs?|Laboratories|College|Inc)\b"
    r"|^(?:谷歌|微软|百度|阿里|腾讯|华为|Яндекс\w*)$|大学|团队|研究院"
)
_CORPORATE = regex.compile(
    r"\s(?:Ltd|LLC|LLP|GmbH|Corp|Co|plc|AI|Company|Research|Systems|Software|Solutions|Services|Industries|Foundation"
    r"|Cent(?:er|re)s?|Agency|Office|Bureau|Board|Ministry|Department|Commission|Academy|School|Hospital|Clinic|Museum"
    r"|Bank|Fund|Trust|Union|Forum|Panel|Alliance|Program(?:me)?|Survey|Service|Observatory|Partners|Associates|Ventures"
    r"|Consulting|Engineering|Computing|Imaging|Instruments|Devices|Machines|Motors|Energy|Health|Medical|Pharma\w*|Data"
    r"|Digital|Global|International|Intelligence|Vision|Studios?|Media|Works|Networks|Holdings|Enterprises|Insights"
    r"|Collaborators|Aerospace|Security|Cloud|Gardens?|Library|Authority|Force|Unit|Division|Facility)\.?(?:$|\s)"
    r"|\p{L}{3}(?:[tmnrsp]ics|olog(?:y|ies)|[ac]tions?|[st]ware|soft|tech|sciences?|systems)$|\bSciences?\b"
    r"|\s(?:of|for|on|für|pour)\s|\b(?:National|Federal|Nations|European|Royal|Global|World)\s"
    r"|(?i:institut|universi[dt]|minist[eè]r|gesellschaft|stiftung|bundes|zentrum|verband|agen[cz]|soci[eé][dt]"
    r"|fondation|fundaci|laborato|organi[sz]a|комитет|институт|университет|министерств)|公司|委员会|研究所"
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
        for part in regex.split("[;/·]| [-–] ", text)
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


def with_and(byline: str) -> str:
    """One of two readings: Spanish "y", like Italian "e", joins two authors or the halves of one name."""
    return regex.sub(r"\s[yei]\s(?=\p{Lu})", " and ", byline)


def is_byline(text: str) -> bool:
    """Whether the whole text reads as names. A few may be in lower case, as some people write theirs."""
    if _NEVER_IN_A_NAME.search(_NUMBERED_GROUP.sub("", text)) or not regex.search(
        r"\p{L}{2}|\p{Han}", with_initials(text)
    ):
        return False
    names = split_byline(text).names
    words = [word for name in names if not is_organisation(name) for word in name.replace(",", " ").split()]
    odd = [word for word in words if word.islower() and word not in PARTICLES]
    odd += [word for word in text.split() if word.islower() and len(word) > 4] if len(words) == 0 else []
    return (
        bool(names)
        and len(odd) <= max(len(names) // 3, bool(regex.match(r"\p{Ll}+,\s\p{Lu}\.", text)))
        and all(len(name.split()) <= _LONGEST_NAME and not _NOT_A_NAME.match(name) for name in names)
        and not any(map(_RUNS_ON.search, names))
    )


def is_organisation(name: str) -> bool:
    """Papers are credited to where their authors work, which no catalogue's byline shows."""
    if is_group(name) or is_well_known(name):
        return True
    # A person may be called Bank or Press, but then has initials or is written family name first.
    return "," not in name and not regex.search(r"(?<![.\w])\p{Lu}\.(?!\p{Lu})", name) and bool(_CORPORATE.search(name))


def is_well_known(name: str) -> bool:
    return bool(_EMPLOYER.search(name))


def has_initials(text: str) -> bool:
    return bool(regex.search(r"\b(?:\p{Lu}|Md|Mohd)\.|\p{Ll}\s\p{Lu}{1,3}(?:[,.]|\s+(?:et|and)\b|$)", text))


def _is_inverted(groups: list[list[str]]) -> bool:
    pieces = [piece for group in groups for piece in group]
    lengths = [
        sum(word.lower() not in PARTICLES and not is_initials(word) for word in with_initials(p).split())
        for p in pieces
    ]
    only_family_names = len(pieces) > 2 and max(lengths) <= 1 and not has_initials(", ".join(pieces))
    return not only_family_names and not has_initials(pieces[0]) and min(lengths[:2]) <= 1


def _only_initials(piece: str) -> bool:
    words = [word for word in with_initials(piece).split() if word not in PARTICLES]
    return all(is_initials(word.lstrip("-")) or regex.fullmatch(r"\p{Ll}\.", word) for word in words)


def _without_full_stop(name: str) -> str:
    return name[:-1] if regex.search(r"\w\w\.$", name) and name.split()[-1][:-1] not in SHORTENED else name
