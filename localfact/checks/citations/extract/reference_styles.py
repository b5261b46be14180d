"""Reading an entry of a reference list: APA, MLA, Chicago, IEEE, Vancouver, DIN and the styles that resemble them."""

import html
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import accumulate, pairwise

import regex

from localfact.checks.citations.citation import Citation
from localfact.checks.citations.extract.list_entries import (
    LONGEST_ENTRY,
    SAME_AUTHORS,
    SCHOLARLY_VENUE,
    begins_with_authors,
    is_in_the_middle,
    last_line,
    split_lines,
)
from localfact.checks.citations.parts.bylines import (
    AND,
    EDITORS,
    ET_AL,
    INITIALS_FIRST,
    YEAR,
    Byline,
    has_initials,
    is_byline,
    is_organisation,
    split_byline,
    with_and,
)
from localfact.checks.citations.parts.given_names import SHORTENED
from localfact.checks.citations.parts.numbering import NUMBERING, Numbering, read_numbering
from localfact.index.catalogue.titles import title_key
from localfact.index.catalogue.venues import names_a_venue
from localfact.sources.papers.identifiers import find_identifiers, identifiers_in
from localfact.text import months
from localfact.text.sentences import trim
from localfact.text.tex import untex
from localfact.types import Span

_LINK = regex.compile(r"\[([^\[\]]*)\]\((?:[^()\s]|\([^()\s]*\)|\s*\n\s*)*+\)")
_URL = regex.compile(
    r"(?:(?:Retrieved|Available|URL|[Vv]erfügbar|Online|Disponible|Disponível|Repéré|Recuperado|En ligne)"
    r"\b(?:[^/.]|\.(?=\d)|(?<=\s\p{Lu}\p{Ll}{2})\.(?=\s\d)){0,40}?)?"
    r"<?https?://\S+(?:(?<=[/_=-])\s*\n\s*[\p{Ll}\d]\S*)*|\[(?:Online|Internet|[Ee]n ligne)\]"
    r"|[(\[]?\b(?i:(?:last\s)?accessed|cited|(?:zuletzt\s)?(?:abgerufen|geprüft)|zugriff|stand:|consulté|consultado"
    r"|acesso)[^()\[\]]{0,25}?(?:19|20)\d\d(?:[\w\s]{0,8}[)\]]|-\d\d-\d\d\)?)?"
)
_FOREIGN_QUOTES = regex.compile(r"(?|„([^„“”\"]+)[“”\"]|«\s([^«»]+?)\s?»|(?<!\S)»([^«»]+)«)")
_EMPHASIS = regex.compile(r"(?<![\w*])([*_]{1,3})(?=\S)(.+?)(?<=\S)\1(?![\w*])|</?(?:i|b|em)>")
_DAY = r"(?:\d\d?\.?\s)?\p{L}{3,9}\.?\s(?:\d\d?,\s)?"
_DATE = rf"(?:(?:{_DAY})?(?P<year>{YEAR})[a-z]?(?:,[^()]{{0,25}})?|n\.\s?d\.|in press)"
_AFTER_BYLINE = regex.compile(
    rf"[.,]?\s?\({_DATE}\)(?:\.?\s[–—-]|\s?[.,:])?\s+|[.,]\s(?P<year>{YEAR})[a-z]?(?:\.?\s[–—-]|\s?[.,:])\s+"
    rf"|\s(?P<year>{YEAR})[a-z]?(?::|(?<=\p{{Lu}}\s\w+)[.,])\s"
    r"|(?:[.,:]|(?<=\bal))\s(?=[\"“«]|[‘']\w)"
)
_FAMILY = r"(?:[\p{L}\p{M}'’-]{2,}\s){0,3}?[\p{L}\p{M}'’-]{2,}"
_SHORT = rf"(?:\p{{Lu}}|{'|'.join(sorted(SHORTENED))})\."
_DOTTED = rf"{_FAMILY},?\s{_SHORT}(?:\s?-?{_SHORT}|-\p{{L}}\.)*+"
_PLAIN = rf"{_FAMILY}\s\p{{Lu}}[\p{{Lu}}-]{{0,4}}\b(?:\s(?:Jr|Sr|2nd|3rd))?"
_INITIALS_LAST = regex.compile(
    rf"(?:{_DOTTED}(?:(?:;?{AND}|[,;]\s|\s?/\s?){_DOTTED})*+(?:{ET_AL})?(?:\s?[:,])?"
    rf"|{_PLAIN}(?:(?:{AND}|,\s){_PLAIN})*+(?:{ET_AL})?(?:[.:]|(?<=\.)))\s"
)
_MIDDLE_INITIAL = regex.compile(r"[\p{L}'’-]+(?:,|\sand\s|\.\s$)")
# Elsevier's style has no full stops: A. Lee, Title, Journal 30 (2017) 1-9.
_COMMAS_ONLY = regex.compile(
    rf"(?P<byline>{INITIALS_FIRST}),\s(?P<title>(?!\p{{Ll}}+\s)(?:[^.]|\.(?!\s)){{6,300}}?),\s"
    rf"(?P<tail>in:?\s[\p{{Lu}}«“].*|[^,]+\s\({YEAR}\).*|\p{{Lu}}[^,]+,\s{NUMBERING}.*)"
)
_STOP = regex.compile(r"[.:]\s|(?<=\p{Han})\.")
_QUOTED = regex.compile(r"[\"“«](.+?)[\"”»](?=[.,;]?(?:\s|$))|[‘'](.+?)(?:[’'](?=[.,;]|$|\s[(\[]\d)|(?<=[.,?!])[’'])")
_SERIAL = r"(?:[IVX]{1,4}[.:]\s|(?:Part|Paper|Teil|Partie)\s(?:\d\d?|[IVX]{1,4}|One|Two|Three)\b)"
_TITLE_END = regex.compile(
    r"(?<!\b(?:vs|Vs|etc|e\.g|i\.e|Dr|St|Mr|No|\p{Lu}\.\p{Lu}))\.(?:\s|$)"
    rf"(?!{_SERIAL})|(?<=[?!])\s|\s?\[[A-Z/]{{1,5}}\]\.?|\s//\s|,\s(?=(?:[Ii]n|[Ee]n):\s|(?:in|dans)\s\p{{Lu}}.*{EDITORS})"
)
_COMMENT = regex.compile(
    r"(?:(?<=[.)])|[:–—-])\s+(?=(?:This|It|They|In this|The (?:authors?|paper|study|article|work))\s\p{Ll})"
    r"|(?<=\d[.)]{1,2})\s+(?:[–—-]\s+)?(?=\p{Lu}\p{Ll}*(?:\s\p{Ll}+){3})"
    rf"(?!{_URL.pattern})"
)
_IN = regex.compile(
    r"[\s.,;:/”\"’»–—-]*(?:(?:[Ii]n|[Dd]ans)\s?:?\s|[EeW][nm]?\s?:\s|[Ee]n\s|In(?=Proc)"
    r"|(?:[Pp]aper )?[Pp]resented at:?\s|Published in\s)?"
)
_EDITORS = regex.compile(rf"^[^()]{{0,400}}\({EDITORS}\)\s?[,.:]?\s*|^.{{0,400}}?\b(?:editors?|eds?\.)[.,]\s+")
_VENUE_END = regex.compile(
    rf"[,.;]?\s*\(?{NUMBERING}|,?\s\d+(?:\s?[(,:;/]|\.\d|\.\s|\s\d)|(?<=\s[A-E]|\p{{Ll}}\.[A-E]?)\d+\s?[(,:]"
    rf"|(?<!Proc)[.,;]\s*\(?\d++(?!st|nd|rd|th)|\s\({YEAR}|\s\d+\.?$|,\sedited by"
    rf"|[.,]\s{months.STEM}\w*\.?\s\d|\.\s[—–]"
)
# As lawyers write it: (2008) 38 Law Review 268.
_VOLUME_FIRST = regex.compile(
    rf"^(?:\({YEAR}\)\s)?(?P<volume>\d{{1,3}}(?:\(\d+\))?)\s(?P<venue>\p{{Lu}}[^\d,]{{2,80}})"
    rf"\s(?P<page>(?!{YEAR}(?!\s\())\d+)"
)
# Physics journals give no title: Phys. Lett. B 651, 139 (2007).
_UNTITLED = (
    r"(?:(?:(?:Acta|New|Nature|Nuovo|of|and|&)\s|\p{Lu}\p{L}{0,9}\.\s?){1,8}(?:\p{Lu}\p{L}*)?"
    r"|\p{Lu}[\p{L}&]*(?:\s(?:\p{Lu}\p{L}*|of|and|the|&)){0,6})"
    r",?\s?(?:vol\.\s)?\d+(?:,\s|\s?[:(]\s?)(?=\p{L}{0,3}\.?\s?\d)"
)
_NO_TITLE = regex.compile(rf"(?P<byline>{INITIALS_FIRST}),\s(?P<tail>(?:{_UNTITLED}|arXiv\b|\.?$).*)")
_PAGES = regex.compile(r"\b(?:pp?\.|pages|[SС]\.|[Vv]ol(?:\.|ume)|Bd\.)\s?\d+(?:\s?[–-]+\s?\d+)?|\d+\s?[–-]+\s?\d+")
_PUNCTUATION = regex.compile(r"[.,:;?!]+[\"”’'»)]*(?:\s[\"“‘'«]?|$)|\s?[\"“”«»()\[\]/]+\s?|\s[–—-]\s|(?<=\p{Han})\.")
_DATE_AT_END = regex.compile(rf"[\s,.]*[(\[]?\b(?P<year>{YEAR})[a-z]?(?:,[^()]{{0,25}}(?=\)))?[)\]]?$")
_SAME_AUTHORS = regex.compile(rf"{SAME_AUTHORS}(?=[\s.,:(])")
_COURTESY = regex.compile(rf"^(?:[Vv]gl\.|[Cc]f\.|Siehe|Voir|Véase)\s|(?<=^|,\s|{AND})(?:(?:Dr|Prof)\.\s)+")
# In 7/2012, a 7 with no label may be the volume, the issue or the month.
_ISSUE_OF_YEAR = regex.compile(r"(?:(?<=(?:Nr\.|H\.|Heft|n°))(\s\d\d?)|\s\d\d?)/((?:19|20)\d\d)(?=[,.]|$)")
# As French journals count: 2012/3 (n° 45).
_YEAR_AND_ISSUE = regex.compile(r"(?<=,\s)((?:19|20)\d\d)/(\d\d?)\s\((?i:vol\.|n[°ºo]|t\.|tome)\s?(\d+)\)")
_MONTH_NUMBER = r"(?:1[0-2]|0?[1-9])"
_DATE_IN_DIGITS = regex.compile(
    rf"(?<=[\s(])(?|[0-3]?\d[./][0-3]?\d[./]((?:19|20)\d\d)|((?:19|20)\d\d)(?:-[01]\d-[0-3]\d|/{_MONTH_NUMBER}(?:/\d\d?)?))"
    r"(?=[.,;:)\]]|\s|$)"
)
_DAY_AND_YEAR = regex.compile(rf"\b(?:\d\d?(?:er|\.)?\s\p{{L}}{{3,9}}\.?|\p{{Lu}}\p{{Ll}}{{2,8}}\.?\s\d\d?,)\s{YEAR}")
_BRACKETED_INITIALS = regex.compile(r"(?<=\p{Lu}[\p{L}'’-]+)\s\(((?:\p{Lu}\p{Ll}?\.[\s-]?){1,4})\)")
_NOBODY = "Anon, A."
_YEAR = regex.compile(YEAR)
_REST_OF_A_NAME = regex.compile(r"\p{Lu}\S*(?:,|\s[(\"“]|\s(?:is|was|has|had|later|\p{Ll}+ed)\s)")
_SENTENCE_WORD = regex.compile(r"\b(?:said|says|was|were|has|had|would|which|who|[Hh]e|[Ss]he|[Hh]is|[Hh]er|They)\b")
_SENTENCE_START = regex.compile(r"(?:He|She|It|They|This|The \p{Ll}+) (?:was|were|had|\p{Ll}+ed)\b")
_VANCOUVER_YEAR = regex.compile(rf"{YEAR}[\w ]{{0,8}};|;\s{YEAR}")
_AUTHOR_DATE = regex.compile(rf".\.?\s?(?:\({YEAR}\w?\)(?:[.:]|\s\p{{Lu}})|(?<=\.\s){YEAR}\w?\.)")
# French and Spanish write most of an organisation's name in lower case.
_ROMANCE_BODY = regex.compile(rf"(?!The\b)\p{{Lu}}\p{{L}}+(?:\s[\p{{L}}'’-]+){{1,9}}\.?\s\({YEAR}\w?\)[.:]\s\p{{Lu}}")
_LONGEST_TAIL = 90  # words; DBLP names some conferences at great length
_MOST_READINGS = 4
_MOST_TITLE_PIECES = 10
_SHORTEST_TITLE_KEY = 8


def find_references(text: str) -> Iterator[Citation]:
    lines = split_lines(text)
    position, before = 0, _NOBODY
    while position < len(lines):
        if is_in_the_middle(text, lines, position):
            position += 1
            continue
        line, last = lines[position], last_line(text, lines, position)
        read = _read_entry(text, Span(line.span.start, lines[last].span.end), before)
        if read is None and last > position:
            read, last = _read_entry(text, line.span, before), position
        if read:
            yield replace(read[0], label=line.label)
            before = read[1]
        elif begins_with_authors(line.span.of(text)):
            before = _NOBODY
        position = (last if read else position) + 1


def _read_entry(text: str, span: Span, before: str) -> tuple[Citation, str] | None:
    """With its authors as they are written. `before` are those of the entry above."""
    written = span.of(text)
    if not written or len(written) > LONGEST_ENTRY:
        return None
    dois, arxiv = identifiers_in(written)
    if not (dois or arxiv or regex.search(r"\d{4}", written)):
        return None
    entry = _bare(written)
    if dash := _SAME_AUTHORS.match(entry):
        rest = entry[dash.end() :]
        if regex.match(r"\s[\p{Lu}\d]", rest) and not dash[0].endswith("."):
            return None  # a bullet
        entry = before.removesuffix(".") + "." * (before.endswith(".") and rest[0] != ".") + rest
    parts = _split_off_byline(entry)
    if parts is None:
        return None
    byline, year, rest = parts
    blank = Citation(span, "reference", year=year, dois=dois, arxiv=arxiv)
    is_untitled = not rest.strip(".") or rest.startswith("arXiv") or regex.match(_UNTITLED, rest)
    readings = [_placed(replace(blank, title=title), tail) for title, tail in _title_readings(rest)]
    readings = [_placed(blank, rest)] if is_untitled and has_initials(byline) else readings
    readings = [reading for reading in readings if reading.year or dois or arxiv]
    bylines = _bylines(byline)
    formal = has_initials(byline) or bylines[0].more or bool(dois or arxiv or SCHOLARLY_VENUE.search(rest))
    is_dated = _AUTHOR_DATE.match(entry, len(byline) - 1) or _VANCOUVER_YEAR.search(rest)
    formal = formal or bool(
        is_dated and (any(map(is_organisation, bylines[0].names)) or regex.fullmatch(r"\p{Lu}{3,6}\.?", byline))
    )
    if not readings or not (formal or "," in byline or readings[0].venue):
        return None
    if not readings[0].title and not (dois or arxiv or readings[0].numbering.pages):
        return None
    title_end = "\\s+".join(map(regex.escape, (readings[0].title or "").split()[-2:]))
    after_title = regex.search(title_end, written)
    if comment := _COMMENT.search(written, after_title.start() if after_title else 0):
        head = _read_entry(text, trim(text, Span(span.start, span.start + comment.start())), before)
        if head and not regex.match(rf"[^.]*(?:\.[^.]*)?{NUMBERING}", written[comment.end() :]):
            return replace(head[0], dois=dois, arxiv=arxiv), head[1]
    if not (year and (formal or "," in byline)) and _is_running_prose(byline, rest, readings[0]):
        return None
    several = "," in byline or len(bylines[0].names) > 1
    scholarly = formal or bool(readings[0].venue and (several or is_dated or any(readings[0].numbering)))
    if dash and before == _NOBODY:
        bylines, readings = [Byline((), False)], [replace(one, other_fields=("authors",)) for one in readings]
    elif dash and (added := bylines[0].names[len(split_byline(before, first_inverted=None).names) :]):
        bylines.append(Byline((bylines[0].names[0], *added), False))  # "———, and Lee" may repeat one author only
    first, *others = (
        replace(reading, authors=names, more_authors=more, scholarly=scholarly)
        for reading in readings
        for names, more in bylines
    )
    return replace(first, alternatives=tuple(others)), byline


def around_known_titles(citation: Citation, is_known: Callable[[str], bool]) -> Iterator[Citation]:
    """Readings that punctuation alone did not give: a title that is held shows where the other fields lie."""
    entry = _bare(citation.written[:LONGEST_ENTRY])
    marks = [(0, 0), *(mark.span() for mark in _PUNCTUATION.finditer(entry)), (len(entry), len(entry))]
    pieces = [Span(before[1], after[0]) for before, after in pairwise(marks) if before[1] < after[0]]
    keys = [title_key(piece.of(entry)) for piece in pieces]
    for first, piece in enumerate(pieces):
        for last, key in enumerate(accumulate(keys[first : first + _MOST_TITLE_PIECES]), first):
            if len(key) >= _SHORTEST_TITLE_KEY and keys[first] and keys[last] and is_known(key):
                yield from _around(citation, entry, Span(piece.start, pieces[last].end))


def _around(citation: Citation, entry: str, title: Span) -> Iterator[Citation]:
    head, tail = entry[: title.start].rstrip(" ,:;\"“‘'«–—-"), entry[title.end :].lstrip(")")
    if regex.match(rf"\s?:|[\s.,(–—-]*{_SERIAL}|,\s(?!in\b|dans\b|en\b|arXiv)\p{{Ll}}", tail) or _is_subtitle(tail[2:]):
        return  # the cited title goes on
    date = _DATE_AT_END.search(head.removesuffix("."))
    byline, year = (head[: date.start() + 1].rstrip(" ,(["), int(date["year"])) if date else (head, None)
    if named_again := regex.match(r"\s/\s(.+?)\s//\s", tail):  # GOST names only the first author before the title
        byline, tail = named_again[1], tail[named_again.end() :]
    elif not head and (parts := _split_off_byline(tail.lstrip(' .,"”’»–—-'))):
        byline, year, tail = parts
    if is_byline(byline) and not _SAME_AUTHORS.match(entry):
        blank = replace(citation, title=title.of(entry), year=year, unread=False, alternatives=())
        for names, more in _bylines(byline):
            yield _placed(replace(blank, authors=names, more_authors=more), tail)


def _bylines(byline: str) -> list[Byline]:
    texts = dict.fromkeys([with_and(byline), byline])
    found = (split_byline(text, first_inverted=inverted) for text in texts for inverted in (None, True, False))
    return list(dict.fromkeys(found))


def _placed(citation: Citation, tail: str) -> Citation:
    """With what follows the title."""
    year = citation.year or _year_in(tail)
    tail = _DAY_AND_YEAR.sub(lambda day: day[0] if day[0].endswith(str(year)) else "", tail)
    venue, numbering = split_venue(tail, year)
    return replace(citation, year=year, venue=venue, numbering=numbering)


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
        link = "http://-" * text.startswith("http", identifier.span.start)  # it goes with its "Available from"
        text = text[: identifier.span.start] + ("arXiv" if names_venue else link) + text[identifier.span.end :]
    text = regex.sub(r"(?<=\p{L})[-\u00ad][ \t\r]*\n[ \t>]*(?=\p{Ll})", "", _URL.sub("", text))
    text = regex.sub(r"(?<=\S[-–]|\p{Han})[ \t\r]*\n[ \t>]*|(?<=\n)[ \t]*>", "", text)
    text = _FOREIGN_QUOTES.sub(r"“\1”", " ".join(text.split()))
    if "\\" in text:
        text = untex(text).replace("``", "“").replace("''", "”")
    text = _DATE_IN_DIGITS.sub(r"\1", _YEAR_AND_ISSUE.sub(r"vol. \3, no. \2, \1", text))
    text = _ISSUE_OF_YEAR.sub(r"\1 (\2)", _COURTESY.sub("", text))
    if regex.match(r"[\p{L}\s'’-]{2,40}\s\(\p{Lu}\.", text):  # ROUX (J.-P.)
        text = _BRACKETED_INITIALS.sub(r", \1", text)
    dash = _SAME_AUTHORS.match(text)  # underscores are no emphasis there
    start = dash.end() if dash else 0
    return text[:start] + _EMPHASIS.sub(lambda match: match[2] or "", text[start:])


def _split_off_byline(entry: str) -> tuple[str, int | None, str] | None:
    """The authors, the year if it comes next, and the rest."""
    boundary = _AFTER_BYLINE.search(entry)
    byline = entry[: boundary.start() + 1].rstrip(" ,:(") if boundary else ""
    if boundary and (is_byline(byline) or (_ROMANCE_BODY.match(entry) and is_organisation(byline))):
        rest = entry[boundary.end() :]
        if not regex.match(r"\p{Ll}+\b(?!-)", rest) or boundary[0].rstrip().endswith("."):  # else a sentence goes on
            return byline, int(boundary["year"]) if boundary["year"] else None, rest
        return None
    if (untitled := _NO_TITLE.fullmatch(entry)) is not None:
        return untitled["byline"], None, untitled["tail"]
    if (commas := _COMMAS_ONLY.fullmatch(entry)) is not None:
        return commas["byline"], None, f'"{commas["title"]}," {commas["tail"]}'
    by_initials = [match.end()] if (match := _INITIALS_LAST.match(entry)) else []
    stops = [stop.end() for stop in _STOP.finditer(entry)][:100]
    after_initial = [stop for stop in stops if _ends_with_initial(entry, stop)]
    by_stop = [stop for stop in stops if stop not in after_initial][:1]
    # "Ann B." may be a whole name, or the start of "Ann B. Lee and Cho Kim".
    goes_on = match and "," not in match[0] and by_stop and _MIDDLE_INITIAL.match(entry, match.end(), by_stop[0])
    preferred = by_stop if goes_on and not _VANCOUVER_YEAR.search(entry) else []
    for cut in [*preferred, *by_initials, *by_stop, *after_initial[:1]]:
        byline = entry[:cut].rstrip(" ,:")
        # A colon follows a label or a speaker, too.
        plausible = has_initials(byline) or not entry[:cut].endswith(": ") or _is_published(byline, entry[cut:])
        if plausible and is_byline(byline) and not regex.match(r"\p{Ll}+\s", entry[cut:]):
            return byline, None, entry[cut:]
    return None


def _ends_with_initial(entry: str, stop: int) -> bool:
    word = regex.search(r"\b(\p{L}+)\.\s$", entry[max(0, stop - 8) : stop])
    if word is None or len(word[1]) == 1:
        return word is not None
    # "Wei Yu." ends a byline, but "and Yu." begins a name.
    begins_name = regex.search(rf"(?:^|[,;/.]\s?|{AND}){word[0]}$", entry[max(0, stop - 16) : stop])
    return word[1] in SHORTENED and bool(begins_name)


def _is_published(byline: str, rest: str) -> bool:
    has_place = regex.search(rf"{NUMBERING}|[.,]\s[Ii]n:\s", rest) and len(byline.split()) > 1
    has_source = regex.search(rf",|/|{AND}|{ET_AL}", byline) and regex.search(rf"\.\s\p{{Lu}}[^.]+{YEAR}\)?\.?$", rest)
    return bool(has_place or has_source)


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
        ends = [end for end in _TITLE_END.finditer(rest) if not _is_subtitle(rest[end.end() :])][:_MOST_READINGS]
        found += [(rest[: end.start()], rest[end.end() :]) for end in ends] or [(rest, "")]
    if not quoted and (comma := regex.search(r",\s(?=(?:in|dans)\s\p{Lu}|arXiv|Proc)", rest)):
        found.append((rest[: comma.start()], rest[comma.end() :]))
    cleaned = ((regex.sub(r"\s\(\d+\w\w ed\.\)$", "", title.strip(" .,")), tail) for title, tail in found)
    return list(dict.fromkeys((title, tail) for title, tail in cleaned if regex.search(r"\p{L}{2}", title)))


def _is_subtitle(tail: str) -> bool:
    """Whether it begins with more of the title, and the venue comes after that."""
    parts = regex.match(r"(?!In\b|Dans\b)(\p{Lu}[\p{L}'’-]*(?:,?\s[\p{L}'’-]+){1,20})\.\s(\p{Lu}\p{L}*\b.{0,40})", tail)
    if not parts or SCHOLARLY_VENUE.search(parts[1]) or names_a_venue(parts[1]) or regex.match(NUMBERING, parts[2]):
        return False
    return bool(
        regex.search(r"\s\p{Ll}{5}", parts[1]) or regex.match(r"In\b|[\w ]*(?:Journal|Letters|Review)", parts[2])
    )


def _year_in(tail: str) -> int | None:
    text = _PAGES.sub("", regex.sub(r"\[\p{Ll}[^\[\]]*\]", "", tail))  # such as [cited 5 May 2020], in any language
    marked = regex.search(rf"\((?:\w+\.?\s)?({YEAR})\)|({YEAR})[\s\w]{{0,8}};|({YEAR}),\s\d+\s?[(,]", text)
    # Beside another year, a day is that on which the work was put online, revised or read.
    unmarked = _YEAR.findall(_DAY_AND_YEAR.sub("", text)) or _YEAR.findall(text)
    years = [marked[1] or marked[2] or marked[3]] if marked else unmarked
    return int(years[-1]) if years else None


def split_venue(tail: str, year: int | None) -> tuple[str | None, Numbering]:
    """What follows a title, as the venue and the place in it."""
    text = regex.sub(rf"^{YEAR}\s(?=\p{{Lu}})", "", _EDITORS.sub("", _IN.sub("", tail, count=1)))
    text = _VOLUME_FIRST.sub(r"\g<venue>, vol. \g<volume>, p. \g<page>", text, count=1)
    end = _VENUE_END.search(text)
    cut = end.start() if end else len(text)
    venue = text[:cut].strip(' .,;:«»“”"')
    is_publisher = regex.fullmatch(r"[\p{L} ,.]{3,30}: [\p{L} &.]+", venue) and not SCHOLARLY_VENUE.search(venue)
    numbering = read_numbering(text[cut:], [year])
    is_venue = regex.search(r"\p{L}{2}|\p{Lu}&\p{Lu}", venue) and not (is_publisher and not numbering.volume)
    return venue if is_venue else None, numbering
