"""Entries of a reference list: APA, MLA, Chicago, IEEE, Vancouver and the styles that resemble them."""

import html
from collections.abc import Iterator
from dataclasses import replace

import regex

from localfact.checks.citations.bylines import ET_AL, INITIALS_FIRST, YEAR, has_initials, is_byline, split_byline
from localfact.checks.citations.citation import Citation
from localfact.sources.papers.identifiers import find_identifiers, identifiers_in
from localfact.text.sentences import trim
from localfact.text.tex import untex
from localfact.types import Span

_MARKER = regex.compile(
    r"[ \t>]*(?:[-*•+–][ \t]+)?(?:(?|\[\^?(\w{1,20})\]:?|\\bibitem(?:\[[^\]\n]*\])?\{([^\s{}]+)\})"
    r"|\((\d{1,3})\)|(\d{1,3})[.)](?!\d))?[ \t]*"
)
_HEADING = regex.compile(
    r"[\s#*_]*(?:references?|bibliography|works cited|sources?|citations?|参考文献|(?:список )?литератур[аы]|источники)"
    r"[*_]*(?:[:：][*_]*[ \t]*|[ \t\r]*$)",
    regex.IGNORECASE,
)
_LINE = regex.compile(r"[^\n]*?(?:(?<=[.:\d])(?=[ \t]\[\d{1,3}\][ \t]\p{Lu})|\n|\Z)")
_LINK = regex.compile(r"\[([^\[\]]*)\]\([^()\s]*\)")
_URL = regex.compile(r"(?:(?:Retrieved|Available|URL)\b[^/]{0,40}?)?<?https?://\S+|\[(?:Online|Internet)\]\.?")
_EMPHASIS = regex.compile(r"(?<![\w*])([*_]{1,3})(?=\S)(.+?)(?<=\S)\1(?![\w*])|</?(?:i|b|em)>")
_DATE = rf"(?:(?P<year>{YEAR})[a-z]?(?:,[^()]{{0,25}})?|n\.\s?d\.|in press)"
_AFTER_BYLINE = regex.compile(
    rf"[.,]?\s?\({_DATE}\)(?:[.,:]|\s[–—-])?\s+|[.,]\s(?P<year>{YEAR})[a-z]?(?:[.,]|\s[–—-])\s+"
    r"|(?:[.,:]|(?<=\bal))\s(?=[\"“«]|[‘']\w)"
)
_FAMILY = r"(?:[\p{L}\p{M}'’-]{2,}\s){0,3}?[\p{L}\p{M}'’-]{2,}"
_DOTTED = rf"{_FAMILY},?\s\p{{Lu}}\.(?:\s?-?\p{{Lu}}\.|-\p{{L}}\.)*+"
_PLAIN = rf"{_FAMILY}\s\p{{Lu}}[\p{{Lu}}-]{{0,4}}\b(?:\s(?:Jr|Sr|2nd|3rd))?"
_INITIALS_LAST = regex.compile(
    rf"(?:{_DOTTED}(?:(?:[,;]?\s(?:and|&)\s|[,;]\s){_DOTTED})*+(?:{ET_AL})?[:,]?"
    rf"|{_PLAIN}(?:,\s{_PLAIN})*+(?:{ET_AL})?(?:[.:]|(?<=\.)))\s"
)
_MIDDLE_INITIAL = regex.compile(r"[\p{L}'’-]+(?:,|\sand\s|\.\s$)")
# Elsevier's style has no full stops: A. Lee, Title, Journal 30 (2017) 1-9.
_COMMAS_ONLY = regex.compile(
    rf"(?P<byline>{INITIALS_FIRST}),\s(?P<title>\p{{Lu}}[^.]{{8,300}}?),\s(?P<tail>in:\s.*|[^,]+\s\({YEAR}\).*)"
)
_STOP = regex.compile(r"[.:]\s|(?<=\p{Han})\.")
_QUOTED = regex.compile(r"[\"“«](.+?)[\"”»](?=[.,;]?(?:\s|$))|[‘'](.+?)(?:[’'](?=[.,;]|$)|(?<=[.,?!])[’'])")
_TITLE_END = regex.compile(
    r"(?<!\b(?:vs|Vs|etc|e\.g|i\.e|Dr|St|Mr|No|\p{Lu}\.\p{Lu}))\.(?:\s|$)|(?<=[?!])\s|\s?\[[A-Z/]{1,5}\]\.?|\s//\s"
)
_COMMENT = regex.compile(
    r"(?:(?<=[.)])|[:–—-])\s+(?=(?:This|It|They|In this|The (?:authors?|paper|study|article|work))\s\p{Ll})"
    r"|(?<=\d[.)]{1,2})\s+(?:[–—-]\s+)?(?=\p{Lu}\p{Ll}*(?:\s\p{Ll}+){3})"
)
_EDITORS = regex.compile(r"^[^()]{0,400}\((?:Eds?|eds?)\.?\)[,.:]?\s*|^.{0,400}?\b(?:editors?|eds?\.)[.,]\s+")
_VENUE_END = regex.compile(
    rf"[,.;]?\s*\(?\b(?:[Vv]ol(?:ume)?|[Nn]o|[Pp]p?|[Pp]ages|[Tt]om|Т|С)(?:\.\s?|\s)\w?\d|,?\s\d+(?:\s?[(,:;]|\.\d)"
    rf"|(?<!Proc)[.,;]\s*\(?\d++(?!st|nd|rd|th)|\s\({YEAR}|\s\d+\.?$|,\sedited by"
    r"|[.,]\s(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\w*\.?\s\d|\.\s[—–]"
)
_PAGES = regex.compile(r"\b(?:pp?\.|pages)\s?\d+(?:\s?[–-]+\s?\d+)?|\d+\s?[–-]+\s?\d+")
_VOLUME = regex.compile(r"\b[Vv]ol(?:\.|ume)\s?\d+|\b\d{1,4}\s?\(\d{1,3}\)")
_YEAR = regex.compile(YEAR)
_SCHOLARLY_VENUE = regex.compile(
    r"(?i)journal|proc\b|proceedings|conference|symposium|transactions|arxiv|\bvol\b|\bpp\b"
)
_REST_OF_A_NAME = regex.compile(r"\p{Lu}\S*(?:,|\s[(\"“]|\s(?:is|was|has|had|later|\p{Ll}+ed)\s)")
_SENTENCE_WORD = regex.compile(r"\b(?:said|says|was|were|has|had|would|which|who|[Hh]e|[Ss]he|[Hh]is|[Hh]er|They)\b")
_SENTENCE_START = regex.compile(r"(?:He|She|It|They|This|The \p{Ll}+) (?:was|were|had|\p{Ll}+ed)\b")
_VANCOUVER_YEAR = regex.compile(rf"{YEAR}[\w ]{{0,8}};|;\s{YEAR}")
_LONGEST_TAIL = 90  # words; DBLP names some conferences at great length
_LONGEST_ENTRY = 6000
_MOST_WRAPPED_LINES = 12
_MOST_READINGS = 4


def find_references(text: str) -> Iterator[Citation]:
    lines = [Span(*line.span()) for line in _LINE.finditer(text) if line[0]]
    position = 0
    while position < len(lines):
        line = lines[position]
        heading = _HEADING.match(text, line.start, line.end)
        start, label = _after_marker(text, Span(heading.end() if heading else line.start, line.end))
        last = position
        while last + 1 < min(len(lines), position + _MOST_WRAPPED_LINES) and _wraps(
            text, Span(start, lines[last].end), lines[last + 1]
        ):
            last += 1
        citation = _read_entry(text, trim(text, Span(start, lines[last].end)))
        if citation:
            yield replace(citation, label=label)
        position = (last if citation else position) + 1


def list_headings(text: str) -> list[Span]:
    return [Span(*heading.span()) for line in _LINE.finditer(text) if (heading := _HEADING.match(text, *line.span()))]


def listed_entries(text: str) -> Iterator[Span]:
    """What stands in a reference list, whether or not it can be read."""
    in_list = False
    for line in _LINE.finditer(text):
        heading = _HEADING.match(text, *line.span())
        start, label = _after_marker(text, Span(heading.end() if heading else line.start(), line.end()))
        span = trim(text, Span(start, line.end()))
        marked = label is not None or bool(text[line.start() : start].strip())
        in_list = bool(heading) or (in_list and (marked or span.start == span.end or line[0][0].isspace()))
        numbered = line[0].lstrip().startswith("[") and label is not None
        if ((in_list and marked) or numbered) and len(span.of(text).split()) > 2:
            yield span


def _after_marker(text: str, line: Span) -> tuple[int, str | None]:
    marker = _MARKER.match(text, *line)
    return (marker.end(), marker[1] or marker[2] or marker[3]) if marker else (line.start, None)


def _wraps(text: str, entry: Span, line: Span) -> bool:
    """Whether the line goes on with the entry."""
    start, _ = _after_marker(text, line)
    following, so_far = line.of(text).strip(), entry.of(text).strip()
    if not following or not so_far or text[line.start : start].strip() or len(so_far) > _LONGEST_ENTRY:
        return False
    if regex.match(r"(?i:doi|https?:|arxiv)|\\newblock|In:?\s+[*_]?\p{Lu}|pp?\.|vol\.", following):
        return True
    if _read_entry(text, trim(text, line)) and (_YEAR.search(so_far) or so_far[-1] not in ",&d"):
        return False
    whole = _read_entry(text, trim(text, entry))
    if whole is None:
        return is_byline(regex.split(r"[(\"“]|\p{Ll}{2}\.", so_far)[0][:60].rpartition(" ")[0])
    is_sentence = regex.match(r"\p{Lu}\p{Ll}*(?:\s\p{Ll}+){2}|\w+:", following)
    return (
        not is_sentence and (so_far[-1] != "." or not whole.venue) and (text[line.start].isspace() or len(so_far) > 55)
    )


def _read_entry(text: str, span: Span) -> Citation | None:
    written = span.of(text)
    if not written or len(written) > _LONGEST_ENTRY:
        return None
    dois, arxiv = identifiers_in(written)
    if not (dois or arxiv or _YEAR.search(written)):
        return None
    parts = _split_off_byline(_bare(written))
    if parts is None:
        return None
    byline, year, rest = parts
    readings = [
        Citation(
            span,
            "reference",
            title,
            year=year or _year_in(tail),
            venue=_venue_in(tail),
            other_fields=_numbering_in(tail),
            dois=dois,
            arxiv=arxiv,
        )
        for title, tail in _title_readings(rest)
        if year or dois or arxiv or _year_in(tail)
    ]
    bylines = list(dict.fromkeys(split_byline(byline, first_inverted=inverted) for inverted in (None, True, False)))
    formal = has_initials(byline) or bylines[0].more or bool(dois or arxiv or _SCHOLARLY_VENUE.search(rest))
    if not readings or not (formal or "," in byline or readings[0].venue):
        return None
    if comment := _COMMENT.search(written, max(0, written.find((readings[0].title or "")[-12:]))):
        before_comment = _read_entry(text, trim(text, Span(span.start, span.start + comment.start())))
        if before_comment:
            return replace(before_comment, dois=dois, arxiv=arxiv)
    if not (year and (formal or "," in byline)) and _is_running_prose(byline, rest, readings[0]):
        return None
    scholarly = formal or bool(readings[0].venue and ("," in byline or " and " in byline or readings[0].other_fields))
    first, *others = (
        replace(reading, authors=names, more_authors=more, scholarly=scholarly)
        for reading in readings
        for names, more in bylines
    )
    return replace(first, alternatives=tuple(others))


def _is_running_prose(byline: str, rest: str, reading: Citation) -> bool:
    """A sentence may begin with names, too."""
    after_title = rest.partition(reading.title or " ")[2]
    if _SENTENCE_WORD.search(after_title) or _SENTENCE_START.match(rest) or len(after_title.split()) > _LONGEST_TAIL:
        return True
    cut_in_a_name = "," not in byline and regex.search(r"\b\p{Lu}\.$", byline) and _REST_OF_A_NAME.match(rest)
    return bool(cut_in_a_name) and not (reading.identifiers or _VANCOUVER_YEAR.search(rest))


def _bare(written: str) -> str:
    """Without identifiers, links and Markdown."""
    text = _LINK.sub(r"\1", html.unescape(written))
    for identifier in reversed(list(find_identifiers(text))):
        names_venue = regex.match(r"(?i)arxiv(?!\.org)", identifier.span.of(text)) and "preprint" in text
        text = text[: identifier.span.start] + ("arXiv" if names_venue else "") + text[identifier.span.end :]
    text = " ".join(_URL.sub("", text).split())
    if "\\" in text:
        text = untex(text).replace("``", "“").replace("''", "”")
    return _EMPHASIS.sub(lambda match: match[2] or "", text)


def _split_off_byline(entry: str) -> tuple[str, int | None, str] | None:
    """The authors, the year if it comes next, and the rest."""
    if (boundary := _AFTER_BYLINE.search(entry)) and is_byline(byline := entry[: boundary.start() + 1].rstrip(" ,:(")):
        rest = entry[boundary.end() :]
        if not rest[:1].islower() or boundary[0].rstrip().endswith("."):  # else a sentence goes on
            return byline, int(boundary["year"]) if boundary["year"] else None, rest
        return None
    if (commas := _COMMAS_ONLY.fullmatch(entry)) is not None:
        return commas["byline"], None, f'"{commas["title"]}," {commas["tail"]}'
    by_initials = [match.end()] if (match := _INITIALS_LAST.match(entry)) else []
    stops = [stop.end() for stop in _STOP.finditer(entry)][:100]
    after_initial = [stop for stop in stops if regex.search(r"\b\p{L}\.\s$", entry[max(0, stop - 4) : stop])]
    by_stop = [stop for stop in stops if stop not in after_initial][:1]
    # "Ann B." may be a whole name, or the start of "Ann B. Lee and Cho Kim".
    goes_on = match and "," not in match[0] and by_stop and _MIDDLE_INITIAL.match(entry, match.end(), by_stop[0])
    preferred = by_stop if goes_on and not _VANCOUVER_YEAR.search(entry) else []
    for cut in [*preferred, *by_initials, *by_stop, *after_initial[:1]]:
        byline = entry[:cut].rstrip(" ,:")
        plausible = has_initials(byline) or not entry[:cut].endswith(": ")
        if plausible and is_byline(byline) and not regex.match(r"\p{Ll}+\s", entry[cut:]):
            return byline, None, entry[cut:]
    return None


def _title_readings(rest: str) -> list[tuple[str, str]]:
    """Each title that may be meant, with what follows it; the likeliest first."""
    if quoted := _QUOTED.match(rest):
        outer = regex.match(r"[\"“](.+)[\"”]", rest)  # a title may hold a quotation
        found = [(quoted[1] or quoted[2], rest[quoted.end() :]), *([(outer[1], rest[outer.end() :])] if outer else [])]
        if regex.match(r"[\s,]*(?!in\s|vol|pp|no\.|edited)\p{Ll}+\s", found[-1][1]) and not _TITLE_END.search(
            found[-1][1].rstrip(".")
        ):
            return []  # a sentence goes on
    else:
        found = []
    if not found or (regex.match(r":?\s*[\w:]", found[0][1]) and not regex.search(r"[.,?!]$", found[0][0])):
        ends = list(_TITLE_END.finditer(rest))[:_MOST_READINGS]
        found += [(rest[: end.start()], rest[end.end() :]) for end in ends] or [(rest, "")]
    if not quoted and (comma := regex.search(r",\s(?=in:?\s\p{Lu}|arXiv|Proc)", rest)):
        found.append((rest[: comma.start()], rest[comma.end() :]))
    cleaned = ((regex.sub(r"\s\(\d+\w\w ed\.\)$", "", title.strip(" .,")), tail) for title, tail in found)
    return list(dict.fromkeys((title, tail) for title, tail in cleaned if regex.search(r"\p{L}{2}", title)))


def _year_in(tail: str) -> int | None:
    text = _VOLUME.sub(lambda match: "" if "ol" in match[0] else match[0], _PAGES.sub("", tail))
    marked = regex.search(rf"\((?:\w+\.?\s)?({YEAR})\)|({YEAR})[\s\w]{{0,8}};", text)
    years = [marked[1] or marked[2]] if marked else _YEAR.findall(text)
    return int(years[-1]) if years else None


def _venue_in(tail: str) -> str | None:
    text = _EDITORS.sub(
        "",
        regex.sub(r"^[\s.,;:/]*(?:[Ii]n:?\s|In(?=Proc)|(?:[Pp]aper )?[Pp]resented at:?\s|Published in\s)?", "", tail),
    )
    text = regex.sub(rf"^{YEAR}\s(?=\p{{Lu}})", "", text)
    end = _VENUE_END.search(text)
    venue = (text[: end.start()] if end else text).strip(" .,;:")
    is_publisher = regex.fullmatch(r"[\p{L} ,.]{3,30}: [\p{L} &.]+", venue) and not _SCHOLARLY_VENUE.search(venue)
    return venue if regex.search(r"\p{L}{2}", venue) and not is_publisher else None


def _numbering_in(tail: str) -> tuple[str, ...]:
    return tuple(name for name, pattern in (("volume", _VOLUME), ("pages", _PAGES)) if pattern.search(tail))
