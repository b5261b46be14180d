"""Citations in running prose: a title in quotation marks or italics, and what is said around it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace

import regex

from localfact.checks.citations.citation import Citation
from localfact.checks.citations.parts.bylines import (
    BYLINE,
    ET_AL,
    HAN_BYLINE,
    REPORTS,
    YEAR,
    Byline,
    has_initials,
    is_organisation,
    is_well_known,
    split_byline,
    with_and,
)
from localfact.checks.citations.parts.given_names import SHORTENED
from localfact.checks.citations.parts.numbering import NUMBERING, read_numbering
from localfact.index.catalogue.venues import names_a_venue
from localfact.sources.papers.identifiers import find_identifiers, identifiers_in, without_identifiers
from localfact.text import months
from localfact.text.names import is_group
from localfact.types import Span

_TITLE = regex.compile(
    r"""\*{0,3}(?:"(?=\S)(?P<title>(?:(?<=[\ (])"[^"\s][^"\n]{0,80}(?<=\S)"|[^"\n]){2,400})"
        |[“„](?P<title>(?:“[^“”\n]{1,80}”|[^“”\n]){2,400})[”“]
        |«(?P<title>(?:«[^«»\n]{1,80}»|[^«»\n]){2,400})»
        |``(?P<title>[^`\n]{2,400}?)''|\\(?:textit|emph)\{(?P<title>[^{}\n]{2,400})\}
        |《(?P<title>[^《》\n]{2,400})》
        |(?<![\p{Latin}\d'’])['‘](?=[^\s'])(?P<title>(?:[^\n'’]|['’](?=\w)
            |(?<=s)['’](?=\ (?!by\ |\()(?:[^\n'‘’]|(?<=\w)['’](?=\w)){1,200}['’](?:\ by\ |\ \(|[,.]))
            |(?<=\s)'[^'\n]{1,60}'){2,400}+)['’])\*{0,3}
      |(?<![\w*])(?P<emphasis>\*{1,3}|_{1,2})(?P<title>[^\s*_"“][^*_\n]{2,400})(?P=emphasis)(?![\w*])
      |\[(?P<title>\p{Lu}[^\[\]\n]{8,400})\](?=\(http)
      |(?<=\b(?:en)?titled:?\ |\b(?:paper|article)\ |^[\ \t]*(?:\d{1,3}[.)]|[-*•])\ )(?P<bare>)
        (?P<title>\p{Lu}[^\n"“*.()]{8,250}?)
        (?=,?\ by\ \p{Lu}|\ \([^()\n]{0,80}\d{4}\)|\ [-–—]\ \p{Lu}[^\n]{0,80}\d{4})""",
    regex.VERBOSE | regex.MULTILINE,
)
_VENUE_WORD = (
    r"(?:\p{Lu}\p{L}{0,6}\.(?=\s?\p{Lu}\p{L}*\.|\s?\p{Lu}\b)"  # an abbreviation that another follows
    r"|\p{Lu}\p{L}{7,10}\.(?=\s?\p{Lu}\p{L}{0,6}\.[,\s]{1,2}[\d\p{Lu}v(])"
    r"|\p{Lu}[\p{Latin}\p{Cyrillic}&/-]*+(?:\.(?=,|\s\(?\d|\sin\s))?"
    r"|[a-z]{1,4}\p{Lu}\p{L}+|\d+(?:st|nd|rd|th))"
)
_MONTHS = "|".join(months.NAMES)
_VENUE = (
    rf"(?!(?:The|This|It|DOI|NLP|AI|ML|Section|Chapter|{_MONTHS})\b(?!\s\p{{Lu}})){_VENUE_WORD}"
    rf"(?:(?:\s(?:(?:of|on|and|for|in|the|&|{YEAR})\s){{0,3}}|(?<=\.)){_VENUE_WORD}){{0,15}}+"
    r"(?:\s\(\p{Lu}\p{L}{1,9}\))?"
)
NAMED_VENUE = rf"(?:the\s)?(?:(?:journal|conference|журнале|конференции)\s)?[*_«]?(?P<venue>{_VENUE})[*_»]?"
_MONTH = rf"(?:{months.STEM}\w{{0,6}}\.?\s(?:of\s|\d\d?,\s)?)"
_WHEN = rf"{_MONTH}?(?P<year>{YEAR})[a-z]?(?:\s?年|\s?г(?:оду|ода|\.))?"
APPEARED = (
    r"(?:published|presented|appeared|appearing|released|posted|accepted|came\sout|erschien(?:en)?|veröffentlicht|"
    r"publiée?|parue?|publicad[oa]|pubblicat[oa]|"
    r"опубликован\w*|вышл[аи]|вышедш\w+|представлен\w*)"
)
_LINKING = r"(?:(?:(?:which|that|and)\s)?(?:was|were|is|fue|foi|a\sété|был[аи]?)\s)?(?:first\s|originally\s)?"
_HAN_VENUE = (
    r"(?:发表|刊登|刊载|载)[在于]\s?(?:《(?P<venue>[^《》]{1,80})》|(?P<venue>"
    + _VENUE
    + r"))|在\s?《(?P<venue>[^《》]{1,80})》(?:杂志|期刊)?上"
)
_VOLUME_AND_PAGE = rf"(?<=[\p{{L}}.][*_]?,?\s)(?!{YEAR})\d{{1,4}}[,:]\s?(?!{YEAR})\p{{L}}?\d+(?=[.;,)](?!\d)|$)"
_PLACE = rf"{NUMBERING}(?:[,\s]{{1,2}}{NUMBERING})*+|{_VOLUME_AND_PAGE}"
# What may follow a title, in any order.
_ATTRIBUTE = regex.compile(
    rf"""[\ ,，;*]{{0,4}}(?:
        {_LINKING}(?:(?:(?:co-?)?authored|written|published)\s)?(?:by|[-–—]|(?<=[“»«”"],?\s)(?:von|de|par|por|di)\b|(?i:authors?|автор(?:ы|а|ов)?|作者)\s?[:：是为—]?|由)\s?(?:[Tt]he\s)?(?P<byline>{BYLINE}(?:\s[ye]\s{BYLINE})?|{HAN_BYLINE})
      | {_LINKING}(?:{APPEARED}\s)?(?:(?:in|en|em|nel|в|于)\s?)?{_WHEN}(?=\s*(?:[^\w\s]|$)|\s\p{{Ll}}|\p{{Han}})
      | {_LINKING}{APPEARED}\s(?:in|at|on|to|в|на)\s(?:the\s{_WHEN}\s)?{NAMED_VENUE}
      | (?P<place>{_PLACE})
      | (?:\.\s|(?<=[,，.]["”'’]?\s?)|(?:in|at)\s)[*_]?(?P<venue>{_VENUE})[*_]?(?=,?\s\(?{NUMBERING})
      | (?:in|at)\s{NAMED_VENUE}(?=,?\s(?:in\s)?\(?{YEAR}|[.,;)]|$) | {_HAN_VENUE} | (?:发表)?于\s?{_WHEN}
      | (?P<byline>{BYLINE})(?<={ET_AL}|\p{{Lu}}\.\s?\w+|\s\p{{Lu}}\.(?:\s?\p{{Lu}}\.)?)
      | (?<=,\s)(?P<byline>{BYLINE})(?={REPORTS})
      | (?<=[,，]["”'’]?\s?)[*_]?(?P<venue>{_VENUE})[*_]?(?=[,，]?\s?\(?{YEAR})
    )""",
    regex.VERBOSE,
)
_BRACKET = regex.compile(r"[ ,*~]{0,3}[(（\[]((?:[^()（）\[\]\n]|\([^()\n]*\)){2,300})[)）\]]")
_BRACKETED = regex.compile(
    rf"(?:(?P<byline>{BYLINE}|{HAN_BYLINE})[,，;]?\s?)??(?:[*_]?(?P<venue>{_VENUE})[*_]?[,，]?\s?)??(?:{_WHEN})?"
    rf"(?:[,，;]\s?[*_]?(?P<venue>{_VENUE})[*_]?)?(?:,\spp?\.\s?\d+[\d–-]*|,?\s(?P<place>{_PLACE})(?:,\s{_WHEN})?)?[\s,;]*"
)
_WHOLE_SOURCE = regex.compile(
    rf"(?:(?P<byline>{BYLINE})(?:,?\s{_WHEN})?,\s)?[*_]?(?P<venue>{_VENUE})[*_]?,?\s"
    rf"(?P<place>(?!{YEAR})\d[\d\W]+\d\)?)"
)
_VENUE_NOT_NAME = regex.compile(
    r"^\p{Lu}\p{Ll}*\p{Lu}{2,}$|^IEEE|arXiv|^(?:Nature|Science|Cell|Lancet)\b|Journal|Review|Letters|Proc|Conference"
)
_LEAD_BYLINE = regex.compile(rf"(?<![\p{{Latin}}\p{{Cyrillic}}.'’-])(?:{BYLINE})|{HAN_BYLINE}")
_LEAD_VENUE = regex.compile(
    rf"{APPEARED}\s(?:in\s{YEAR}\s)?(?:in|at|в|на)\s{NAMED_VENUE}|{_HAN_VENUE}"
    rf"|(?<=\b(?:[Tt]he|their|his|her|an?|'s|{YEAR})\s)(?P<epithet>)(?P<venue>{_VENUE})"
    rf"(?=\s(?:{YEAR}\s)?(?:paper|article|review|study))"
)
# What stands before these words is of another work or another time.
OF_SOMETHING_ELSE = regex.compile(
    r"(?r)\b(?:(?:buil[dt]|rel[yi]|dr[ae]w|improv|expand)\w*\s(?:up)?on|based\son|inspired\sby|unlike|than"
    r"|(?:extend|follow|cit|critici[sz]|replicat)(?:e?[sd]|e|ing)?(?=\s(?:the|an?|their)\s)"
    rf"|(?i:by|as\sof|since|until|after|before)\s{YEAR})\b"
)
_DENIES = regex.compile(
    r"(?i)(?:\bthere\sis\sno|(?:not|n['’]t|unable\sto)\s(?:find|locate|verify|aware\sof))\s(?:[\w-]+\s){0,7}$"
)
_HAD_A_PART = r"(?:introduced|proposed|presented|described|developed)"
_ONE_OF_THEM = regex.compile(rf"\bco-?(?:authored|wrote)\b|\b{_HAD_A_PART}\b")
_AUTHORS_OF = regex.compile(r"\b[Aa]uthors?\sof\s(?:the\s(?:\w+\s){1,2})?$")
_ARE = regex.compile(rf",?\s(?:are|is|were|was)\s(?P<byline>{BYLINE})")
_IS_VENUE = regex.compile(
    r"(?:(?:published|appeared) in(?: the)?(?: journal)?|journal|журнале|(?:发表|刊登|刊载|载)[在于])\s?$"
)
_PAPER_WORDS = (
    r"\b(?:papers?|stud(?:y|ies)|articles?|preprints?|publications?|surveys?|thesis|dissertation|meta-analysis|journal|"
    r"proceedings|literature|Artikel|Aufsatz|Studie|étude|artículo|artigo|articolo|"
    r"стать\w+|работ[аеыу]|исследовани\w+|препринт\w*|публикаци\w+)\b|论文|文献|文章|研究|一文|期刊"
)
_PAPER_WORD = regex.compile(_PAPER_WORDS, regex.IGNORECASE)
_INTRODUCES_TITLE = regex.compile(
    rf"(?:{_PAPER_WORDS}|\b(?:en)?titled|\b(?:work|review|report|book|wrote|published|authored|in)\b|发表[了的]?|[在的]|题为|названием)"
    r"(?:\s(?:called|named|is|was))?[\s,:：]*$",
    regex.IGNORECASE,
)
_MAY_END_A_BYLINE = regex.compile(r"(?:\p{Lu}\S*|al|\d\w?|colleagues|др|等人?)\W*$")
_NAMES_A_PAPER = regex.compile(
    r"(?:\b(?:paper|preprint|стать[яеию]|препринте?)|论文|\b(?:paper|study|article|preprint|thesis)\b[^.\"]{0,80}\b(?:en)?titled)[\s,:：]*$",
    regex.IGNORECASE,
)
_OTHER_MEDIA = regex.compile(
    r"\b(?:films?|movies?|songs?|albums?|singles?|novels?|novellas?|poems?|plays|episodes?|band(?!\s\d)|singer|tv|sitcom|musical|"
    r"opera|paintings?|memoirs?|books?|stor(?:y|ies)|newspaper|magazine|directed|starring|recorded|sung|tracks?|hits?|"
    r"фильм\w*|роман\w*|песн\w+|альбом\w*|книг\w+|повест\w+|рассказ\w*)\b|电影|小说|歌曲|专辑|电视剧|名著|一书",
    regex.IGNORECASE,
)
_ABBREVIATION = r"al|\p{Lu}|e\.g|i\.e|др|г|Jr|Dr|Prof|vs|vol|no|pp?|" + "|".join(sorted(SHORTENED - {"Yu", "Ma", "Ye"}))
SENTENCE_END = regex.compile(rf"(?r)(?<!\b(?:{_ABBREVIATION}))[.!?][\"'”’)]?\s|[\n。！？；]")
CLAUSE_END = regex.compile(SENTENCE_END.pattern.removeprefix("(?r)"))
_LATER_FIELDS = regex.compile(
    rf"\s*(?:It|(?:The|This) (?:paper|study|article|work))"
    rf"(?=\s{_LINKING}(?:published|presented|appeared|written|authored))"
)
_SHARED_YEARS = regex.compile(
    rf",? (?:both|all) published in ({YEAR})|published in ({YEAR})(?:,? (?:and )?({YEAR}))+,? respectively"
)
_WORDS = regex.compile(r"(:? [\p{L}&-]+){1,8}")
_NAME_BEFORE = regex.compile(r"\p{Lu}\S* \p{Lu}\S*[,;] $")
_NAME_AFTER = regex.compile(r"(?:[,;.]? and|[,;])? \p{Lu}[\w.]* \p{Lu}|; \p{Lu}")
_LOOK_BACK = 400
_LONGEST_GAP = 90
_YEAR = regex.compile(YEAR)


@dataclass
class _Fields:
    byline: str = ""
    year: int | None = None
    venue: str | None = None
    place: str = ""
    dois: tuple[str, ...] = ()
    arxiv: str | None = None
    byline_may_be_venue: bool = False

    def take(self, match: regex.Match[str]) -> bool:
        """False when the match repeats a field, and so belongs to something else."""
        found = {name: value for name, value in match.groupdict().items() if value}
        if any(getattr(self, name) for name in found):
            return False
        for name, value in found.items():
            setattr(self, name, int(value) if name == "year" else value)
        return True

    def take_identifiers(self, text: str) -> str:
        """The text without them."""
        dois, arxiv = identifiers_in(text)
        self.dois, self.arxiv = (*self.dois, *dois), arxiv or self.arxiv
        return without_identifiers(text)


def find_in_prose(text: str) -> list[Citation]:
    citations: list[Citation] = []
    position = 0
    while title := _TITLE.search(text, position):
        citation = _read(text, title, citations[-1].span.end if citations else 0)
        citations += [citation] if citation else []
        # Emphasis that is no title may hold one.
        quoted = title["emphasis"] is None and title["bare"] is None and text[title.start()] not in "'‘"
        position = citation.span.end if citation else title.end() if quoted else title.start("title") + 1
    return list(_with_shared_years(text, citations))


def _read(text: str, title: regex.Match[str], earliest: int) -> Citation | None:
    stop = SENTENCE_END.search(text, max(0, title.start() - _LOOK_BACK), title.start())
    sentence_start = stop.end() if stop else max(0, title.start() - _LOOK_BACK)
    lead_start = max(earliest, sentence_start)
    if other := OF_SOMETHING_ELSE.search(text, lead_start, title.start()):
        lead_start = other.end()
    lead = text[lead_start : title.start()]
    words = title["title"].strip(" ,.;:，。")
    if (
        _IS_VENUE.search(lead)
        or _DENIES.search(lead)
        or text.startswith(("杂志", "期刊", "上发表"), title.end())
        or not regex.search(r"\p{L}{2}", words)
    ):
        return None
    fields = _Fields()
    end = _read_following(text, title.end(), fields)
    if _AUTHORS_OF.search(lead) and (authors := _ARE.match(text, end)) and fields.take(authors):
        end = _read_following(text, authors.end(), fields)
    if fields.byline_may_be_venue:
        in_lead = _Fields()
        _read_lead(lead, in_lead)
        if in_lead.byline and not in_lead.byline.endswith(fields.byline):
            fields.byline, fields.venue = "", fields.byline
    start = lead_start + _read_lead(lead, fields)
    stop = CLAUSE_END.search(text, max(title.end(), end - 1), end + _LOOK_BACK)
    sentence_end = stop.end() if stop else min(len(text), end + _LOOK_BACK)
    if later := _LATER_FIELDS.match(text, sentence_end):
        _read_following(text, later.end(), fields)
    if fields.venue and (is_group(fields.venue) or is_well_known(fields.venue)) and not names_a_venue(fields.venue):
        fields.venue = None  # "by Lee et al. at Google"
    if not (fields.byline or fields.year or fields.venue or fields.dois or fields.arxiv or _NAMES_A_PAPER.search(lead)):
        return None
    around = text[sentence_start : title.start()] + " " + text[title.end() : sentence_end]
    scholarly = _is_scholarly(
        words, fields, lead, around, text[max(0, title.start() - 1500) : title.start()] + " " + text[end : end + 300]
    )
    if scholarly is None or not _is_title(title, words, fields, lead):
        return None
    names, more = _names(text, Span(start, end), fields)
    dated = _YEAR.search(regex.sub(r"\d+\s?[-–]+\s?\d+|[pP]\.\s?\d+", "", fields.place))
    year = fields.year or (int(dated[0]) if dated else None)
    citation = Citation(Span(start, end), "prose", words, names, more, year, fields.venue, scholarly=scholarly)
    citation = replace(citation, numbering=read_numbering(fields.place, [year]))
    others = [replace(citation, venue=venue) for venue in _longer_venues(text, fields.venue, start)]
    if with_and(fields.byline) != fields.byline:
        others.append(replace(citation, authors=split_byline(fields.byline).names))
    return replace(citation, dois=fields.dois, arxiv=fields.arxiv, alternatives=tuple(others))


def _names(text: str, span: Span, fields: _Fields) -> Byline:
    names, more = split_byline(with_and(fields.byline))
    if len(names) > 1 and not fields.venue and _VENUE_NOT_NAME.search(names[-1]) and f", {names[-1]}" in fields.byline:
        names, fields.venue = names[:-1], names[-1]
    # Nobody is accused of leaving out authors who may stand right beside those that were read.
    cut_before = text.startswith(fields.byline, span.start) and _NAME_BEFORE.search(
        text[max(0, span.start - 60) : span.start]
    )
    cut_after = text.endswith(fields.byline, 0, span.end) and _NAME_AFTER.match(text, span.end)
    at = max(span.start, text.find(fields.byline, *span))
    beside = text[max(0, at - 20) : at] + " " + text[at + len(fields.byline) : at + len(fields.byline) + 15]
    is_partial = cut_before or cut_after or (len(names) == 1 and _ONE_OF_THEM.search(beside))
    return Byline(names, more or bool(names and is_partial and not is_organisation(names[0])))


def _longer_venues(text: str, venue: str | None, start: int) -> list[str]:
    """Capitals mark where a venue's name ends, but some write it in lower case."""
    at = text.find(venue, start, start + 10 * _LOOK_BACK) if venue else -1
    following = _WORDS.match(text, at + len(venue)) if venue and at >= 0 else None
    return [text[at:end] for end in following.ends(1)] if following else []


def _read_following(text: str, position: int, fields: _Fields) -> int:
    while True:
        identifier = next(find_identifiers(text[position : position + 200]), None)
        gap = text[position : position + identifier.span.start] if identifier else ""
        if identifier and regex.fullmatch(r"[\s,.;，]{0,4}(?:(?i:available (?:at|on|from)|with|link|url):?\s)?", gap):
            fields.take_identifiers(text[position : position + identifier.span.end])
            position += identifier.span.end
        elif (bracket := _BRACKET.match(text, position)) and _read_bracket(bracket[1], fields):
            position = bracket.end()
        elif (attribute := _ATTRIBUTE.match(text, position)) and fields.take(attribute):
            position = attribute.end()
        else:
            return position


def _read_bracket(inside: str, fields: _Fields) -> bool:
    rest = fields.take_identifiers(inside).strip(" ,;")
    if not rest or regex.fullmatch(r"https?://\S+", rest):
        return True
    if (match := _WHOLE_SOURCE.fullmatch(rest) or _BRACKETED.fullmatch(rest)) and (
        match["year"] or match["place"] or regex.search(ET_AL, rest) or rest != inside
    ):
        byline, venue = match["byline"], match["venue"]
        alone = (byline or venue) if not (byline and venue) else None
        if alone:  # one name before the year: an author, or a venue
            is_named = bool((venue and match["place"]) or _VENUE_NOT_NAME.search(alone))
            is_venue = bool(fields.byline) or (is_named and not regex.search(ET_AL, alone))
            byline, venue = (None, alone) if is_venue else (alone, None)
            fields.byline_may_be_venue = not is_venue and not regex.search(rf"{ET_AL}|&", alone)
        fields.byline = fields.byline or byline or ""
        fields.venue = fields.venue or venue
        fields.place = fields.place or match["place"] or ""
        fields.year = fields.year or (int(match["year"]) if match["year"] else None)
        return True
    return _read_following(rest, 0, fields) == len(rest)  # else it is left to the reader of far fields


def _read_lead(lead: str, fields: _Fields) -> int:
    """Take authors, year and venue from the words before a title. Returns where they start."""
    start = len(lead)
    introduced = bool(_INTRODUCES_TITLE.search(lead[-_LONGEST_GAP:]))
    if not introduced and not _MAY_END_A_BYLINE.search(lead[-_LONGEST_GAP:]):
        return start
    if introduced and (venue := _LEAD_VENUE.search(lead, max(0, len(lead) - 2 * _LONGEST_GAP))):
        if venue["epithet"] is None or names_a_venue(venue["venue"]):  # not "the ResNet paper"
            fields.venue, start = fields.venue or venue["venue"], venue.start()
        first, last = venue.span("venue")
        lead = lead[:first] + " " * (last - first) + lead[last:]
    bylines = [] if fields.byline else list(_LEAD_BYLINE.finditer(lead))
    for byline in sorted(bylines, key=lambda one: (not regex.search(ET_AL, one[0]), -one.start())):
        gap = " ".join(lead[byline.end() :].split())
        adjacent = regex.fullmatch(rf"(?:['’]s)?[\s,:]*(?:\(?{YEAR}[a-z]?\)?)?[\s,:.–—-]*", gap)
        is_note = gap == "," and bool(fields.place) and " " in byline[0]  # Lee and Cho, "Title," Journal 12(3)
        is_near = len(gap) <= _LONGEST_GAP and (introduced or adjacent)
        if is_note or (is_near and _is_author(lead[: byline.start()], byline[0], gap)):
            fields.byline, start = byline[0], min(start, byline.start())
            break
    years = list(_YEAR.finditer(lead, max(0, min(start, len(lead) - _LONGEST_GAP // 2) - 10)))
    if years and fields.year is None and (introduced or start < len(lead)):
        fields.year, start = int(years[-1][0]), min(start, years[-1].start())
    return start


def _is_author(before: str, name: str, after: str) -> bool:
    if len(name) < 2 or regex.search(r"\b(?:at|from|University of)\s(?:the\s)?$", before):
        return False
    if regex.search(r"\b(?:[Tt]he|[Aa]n?)\s$", before) and not is_group(name):
        return False
    if " and " in name and regex.match(REPORTS, f" {after}"):
        return True
    if regex.search(rf"{_HAD_A_PART}\sby\s$", before) and regex.match(r"in\s(?:the|an?|his|her|their)\s", after):
        return True
    return bool(
        regex.search(rf"{ET_AL}|\b\p{{Lu}}\.", name)
        or regex.search(
            r"(?:\b(?:paper|study|article|work|review|book|written|authored)\sby\s(?:the\s)?|\b(?:стать|работ)\w+\s|由)$",
            before,
        )
        or regex.match(
            rf"[(（]{YEAR}|['’]s\b|,?\s?in (?:his|her|their)\b"
            rf"|(?:wrote|published|(?:co-?)?authored)\b|[在于]\s?{YEAR}|发表|的论文",
            after,
        )
    )


def _is_title(match: regex.Match[str], title: str, fields: _Fields, lead: str) -> bool:
    """As opposed to a quotation, a term or a heading that stands next to a source."""
    words = title.split()
    introduced = bool(_NAMES_A_PAPER.search(lead))
    attributed = bool(regex.match(r",?\s(?:written |authored )?by\s", match.string[match.end() : match.end() + 16]))
    if regex.search(ET_AL + "$", title) or regex.search(
        r"\b(?:said|says|stat(?:es|ed|ing)|that|noted?|argued?)[,:]?\s$", lead
    ):
        return False
    if match["bare"] is not None:
        capitalised = sum(word[0].isupper() for word in words if len(word) > 3) >= 0.8 * sum(len(w) > 3 for w in words)
        return len(words) > 2 and bool(fields.byline) and (capitalised or lead.rstrip(": ").endswith("titled"))
    if introduced or attributed or regex.search(r"\p{Han}", title):
        return True
    return (len(words) > 2 or (match["emphasis"] is None and bool(fields.byline and fields.year))) and not words[
        0
    ].islower()


def _is_scholarly(title: str, fields: _Fields, lead: str, sentence: str, nearby: str) -> bool | None:
    """None when it is no citation at all."""
    if fields.dois or fields.arxiv or (fields.venue and fields.place) or regex.search(ET_AL, fields.byline):
        return True
    if _NAMES_A_PAPER.search(lead) and (len(title.split()) > 2 or fields.year or fields.byline or not title.isascii()):
        return True
    dated = bool(fields.year or fields.venue)
    paper, other = bool(_PAPER_WORD.search(sentence)), bool(_OTHER_MEDIA.search(sentence))
    if not (fields.byline or (dated and paper and not other)):
        return None
    if paper and not other:
        return True
    if other and not paper and not (dated and regex.search(r"(?i)\bbooks?\b|книг|一书", sentence)):
        return None
    if regex.search(r"['’]s\s$", lead) and not (paper or len(title.split()) > 4):
        return None  # a channel's programme, a band's song
    if other or (_OTHER_MEDIA.search(nearby) and not _PAPER_WORD.search(nearby)):
        return False
    return bool(
        _PAPER_WORD.search(nearby)
        or fields.venue
        or (dated and (has_initials(fields.byline) or len(title.split()) > 4))
    )


def _with_shared_years(text: str, citations: list[Citation]) -> Iterator[Citation]:
    """For "A and B, both published in 2010" and "published in 1994 and 2003 respectively"."""
    years: dict[int, int] = {}
    starts = [citation.span.start for citation in citations]
    for shared in _SHARED_YEARS.finditer(text):
        before = range(bisect_right(starts, shared.start() - _LOOK_BACK), bisect_left(starts, shared.start()))
        listed = [int(year) for year in _YEAR.findall(shared[0])]
        if shared[1]:
            years |= {place: listed[0] for place in before if citations[place].year is None}
        else:
            years |= dict(zip(reversed(before), reversed(listed), strict=False))
    for place, citation in enumerate(citations):
        year = years.get(place, citation.year)
        yield replace(citation, year=year, alternatives=tuple(replace(one, year=year) for one in citation.alternatives))
