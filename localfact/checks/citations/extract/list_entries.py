"""Where the entries of a reference list begin and end, however their lines are wrapped."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from localfact.checks.citations.extract.line_wrapping import is_quoting
from localfact.checks.citations.parts.bylines import AND, ET_AL, YEAR, has_initials, is_byline
from localfact.checks.citations.parts.numbering import NUMBERING
from localfact.sources.papers.identifiers import find_identifiers
from localfact.text.sentences import trim
from localfact.types import Span

# What stands for the authors of the entry before.
SAME_AUTHORS = r"(?:[—⸺⸻―](?:\s?[—⸺⸻―–-])*|(?:\\?[–_-]){2,}|(?:[Dd]ers|[Dd]ies|I[dD]|Ead)\.|[IE]a?dem\b|Он же)"

SCHOLARLY_VENUE = regex.compile(
    r"(?i)journal|proc\b|proceedings|conference|symposium|transactions|arxiv|\bvol\b|\bpp\b|zeitschrift|\brevue\b"
    r"|revista|\bin:\s|\(eds?\.?\)|\btech(?:\.|nical)\srep"
)

_MARKER = regex.compile(
    # A wrapped sentence may have its mark at the start of a line.
    r"(?:(?<=[\p{L},]\r?\n)(?=\[\d+\](?:[.,;)]|(?:[ ]\p{Ll}+){2}\b)))|"
    r"[ \t>]*(?:[-*•+–][ \t]+)?(?:(?|\[\^?([\w+]{1,20})\]:?|\\bibitem(?:\[[^\]\n]*\])?\{([^\s{}]+)\})"
    r"|\((\d{1,3})\)|(\d{1,3})[.)](?!\d))?[ \t]*"
)
_HEADING = regex.compile(
    r"[ \t#*_]{0,20}(?:\d{1,2}\.?[ ])?(?:r[eé]f[eé]ren(?:ces?|cias|zen)(?:[ ]bibliogr\w+|[ ]list)?|referências"
    r"|bibliogra(?:phy|phie|fie|f[ií]a)|(?:works|literature)[ ]cited|literatu?ur(?:verzeichnis|lijst)?|riferimenti"
    r"|sources?|citations?|quellen(?:verzeichnis)?|fuentes|参考文献|(?:список[ ])?литератур[аы]|источники)"
    r"[*_]*(?:\s?[:：][*_]*[ \t]*|[ \t\r]*$)",
    regex.IGNORECASE,
)
_YEAR = regex.compile(rf"{YEAR}|(?<=,\s)(?:19|20)\d\d(?=/\d\b)|\bn\.\s?d\.")
_NUMBERING = regex.compile(NUMBERING)
_FAMILY = r"(?:\p{Ll}{2,5}\s){0,2}(?:\p{Ll}{1,2}['’-])?\p{Lu}[\p{L}\p{M}'’-]+(?:\s\p{Lu}[\p{L}\p{M}'’-]+)?"
_INITIALS = r"(?:\p{Lu}\p{Ll}?\.[\s-]?){1,4}"
# Beginnings that only authors have, and no journal.
_AUTHORS_BEGIN = regex.compile(
    rf"[*_]*(?:{SAME_AUTHORS}[\s.,:]|{_FAMILY},\s\p{{Lu}}\p{{Ll}}?\.(?!\s?\d)|{_FAMILY}{ET_AL}"
    rf"|{_FAMILY}\s\p{{Lu}}{{1,3}}(?:,\s{_FAMILY}\s\p{{Lu}}{{1,3}}\b|\.\s\p{{Lu}}\p{{L}}*\s\p{{L}})"
    rf"|{_FAMILY}\s\({_INITIALS}\)(?:(?:,\s|{AND}){_FAMILY}\s\(|,?\s{YEAR})"
    rf"|{_INITIALS}{_FAMILY}(?:(?:,\s|{AND}){_INITIALS}{_FAMILY}|{ET_AL})"
    rf"|{_FAMILY},\s{_FAMILY}(?:\s{_INITIALS})?(?:;|\s?/|,\sand)\s?\p{{Lu}})"
)
_NOT_AFTER_A_DATE = rf"(?<![\p{{L}}.]\s\({YEAR}\)\.|\.\s{YEAR}\.)"  # a title comes next, and may look like names
# Several entries may share a line.
_LINE = regex.compile(
    r"[^\n]+?(?:(?=\n)|\Z|(?<=[.:\d])(?=[ \t])(?:(?=[ \t]\[\d{1,3}\][ \t]\p{Lu})"
    rf"|(?<=\d\)?\.|[/.]\w{{0,20}}\d)(?<!(?:^|\n)[ \t*#]*\d+\.){_NOT_AFTER_A_DATE}"
    rf"(?=[ \t](?:\d{{1,3}}\.[ ])?(?![—⸺⸻―_–\\-]){_AUTHORS_BEGIN.pattern})"
    rf"|(?<=\p{{Ll}}{{4}}\.)(?=[ \t](?:\d{{1,3}}\.[ ])?{_FAMILY},[ ]\p{{Lu}}\.[^()\n]{{0,200}}\({YEAR})))"
)
_DATE_OR_TITLE = (
    rf"\s?\({YEAR}[a-z]?[),]|[.,]\s{YEAR}[a-z]?[.,:](?=\s\p{{L}}\S*\s\w)|(?:[.,]\s{YEAR}[a-z]?)?[.,:]\s(?=[\"“«„‘'])"
)
_AFTER_AUTHORS = regex.compile(
    rf"(?P<sure>{_DATE_OR_TITLE})|(?<=^\p{{Lu}}\.[^,]{{2,40}}),\s|(?P<names>(?:,\s[^,.]+){{2}}),"
    r"|(?<=\p{L}{2}|\s\p{Lu}\.?)\s?[.:]\s(?=\S+(?:\s\p{L}\S*){2})|(?<=\p{Han})\."
)
_NEVER_BEGINS = regex.compile(r"(?i:doi|https?:|arxiv)|\\newblock|In:?\s+[*_]?\p{Lu}|pp?\.|vol\.")
_URL_AT_END = regex.compile(r"https?://\S+$")
_NEVER_ENDS = regex.compile(
    r"(?:[,;:&(/–—-][\"”’»*_]*|\b(?:and|und|et|of|the|[Ii]n)|\b(?:pp?|[Vv]ol|no|Nr|Bd|Jg|[vnSHТС])\.|[№°])$"
)
_STOP_AT_END = regex.compile(r"[.?!。][\"”’»)*_]*$")
_NUMBER_AT_END = regex.compile(r"(?:(?<!\p{L}{2}-?\d*)\d[.)][.)\]*_]{0,2}|\d(?:[-–:]|,\s)\d+|\s(?:19|20)\d\d)$")
_SENTENCE = regex.compile(r"[*_(]*(?:\p{Lu}\p{Ll}*,?(?:\s\p{Ll}+,?){2}|(?:This|These|It|They|Here)\s)")
_LABEL = regex.compile(r"[*_]*\p{Lu}\p{L}+(?:\s\p{L}+)?[*_]*[:：]|Published\s|Presented\s")
_LABELLED_FIGURE = regex.compile(r"[^:]+:\D{0,12}\d{1,3},\d{3}\b")  # "Population: 736,081 (2020)"
_SENTENCE_WORD = regex.compile(
    r"\b(?:is|are|was|were|has|have|had|said|says|see|See|which|who|[Hh]e|[Ss]he|[Ww]e|[Ii]t|ist|sind|wurde|est|sont)\b"
)
# A range of pages, or a volume with its issue, comes last: a page alone ends many a sentence.
_ENDS_PLACED = regex.compile(
    rf"(?=.{{0,30}}\d(?:\s?\(\d|[-–]\d)){NUMBERING}(?:\sff?|,?\s\(?{YEAR}\)?)?\.?(?:\s\S*[/:]\S+)?$"
)
# In any style: names, some more fields, and a number last.
_NAMES_FIRST = rf"[*_]*(?:{_INITIALS}|\p{{Lu}}{{1,2}}\s)?{_FAMILY}(?:[,/]\s?|\s)\(?\p{{Lu}}"
_LIKE_AN_ENTRY = regex.compile(
    rf"{_NAMES_FIRST}(?=(?>.*?\s\p{{L}}+\b){{4}})(?=(?>.*?[,.:;–]\s){{2}})"
    r".*\d\p{Ll}?(?:\s(?:ff?|pp?|[Ssс]))?[).*_]{0,3}$"
)
# A sentence ties its year in with a small word.
_TIE = r"\b(?:in|im|en|em|nel|de|of|and|to|by|from|since|until|the|в)\s"
_DATE_AS_A_FIELD = regex.compile(rf"(?<!{_TIE})(?:{_YEAR.pattern})")
_ENDS_AS_A_SENTENCE = regex.compile(rf"{_TIE}(?:\p{{L}}{{3,9}}\s)?{YEAR}\.$")
_OF_A_PUBLICATION = regex.compile(
    rf"{SCHOLARLY_VENUE.pattern}|(?-i:{NUMBERING}|\d\s(?:ff?|pp?|S)\.|(?:\b\p{{Lu}}\p{{Ll}}{{0,7}}\.\s){{2}}.{{0,30}}\d"
    rf"|\b\p{{Lu}}{{2,5}}\s{YEAR},\s\d+\.|\p{{L}}\s?:\s[^,:]{{3,40}},\s{YEAR}\.$|\d\s\({YEAR}\)\.?$)"
    r"|\b(?:th[eè]se|thesis|diss|verlag|press)\b"
)
_LONGEST_UNSIGNED = 400
_SHORTEST_WRAPPED_LINE = 28
_MOST_LINES = 60
LONGEST_ENTRY = 6000


class Line(NamedTuple):
    span: Span  # without its marker
    marker: str  # a bullet, a number or a key
    label: str | None
    is_indented: bool
    is_heading: bool  # it starts with one, which is no part of the span
    follows: bool  # no empty line stands before it


def split_lines(text: str) -> list[Line]:
    lines: list[Line] = []
    end = 0
    for line in _LINE.finditer(text):
        if line[0].isspace():
            continue
        heading = _HEADING.match(text, *line.span())
        follows = line.start() - end <= 1
        if heading and follows and lines and _is_unfinished(lines[-1].span.of(text)) and _is_running(line, heading):
            heading = None  # a wrapped title's word, as in "X-ray\nSources: a review"
        marker = _MARKER.match(text, heading.end() if heading else line.start(), line.end())
        assert marker  # it matches the empty string
        span, label = trim(text, Span(marker.end(), line.end())), marker[1] or marker[2] or marker[3]
        is_indented = line[0][0].isspace() and (not lines or line.start() > end)
        lines.append(Line(span, marker[0].strip(" \t>"), label, is_indented, bool(heading), follows))
        end = line.end()
    return lines


def _is_unfinished(line: str) -> bool:
    return len(line) >= _SHORTEST_WRAPPED_LINE and line[-1].isalpha()


def _is_running(line: regex.Match[str], heading: regex.Match[str]) -> bool:
    return heading.end() < line.end() or heading[0].islower() or heading[0].rstrip().endswith(":")


def list_headings(text: str) -> list[Span]:
    return [Span(*heading.span()) for line in _LINE.finditer(text) if (heading := _HEADING.match(text, *line.span()))]


def last_line(text: str, lines: Sequence[Line], first: int) -> int:
    """That of an entry which begins in this one."""
    last, line = first, lines[first]
    opening = _opening(text, lines, first)
    is_signed = is_byline(line.span.of(text)[:400]) or begins_with_authors(opening, surely=False)
    is_published = regex.match(rf"[\"“]|{_NAMES_FIRST}", opening) and _OF_A_PUBLICATION.search(opening)
    if not (line.marker or is_signed or (is_published and not _SENTENCE_WORD.search(opening))):
        return last
    while last + 1 < min(len(lines), first + _MOST_LINES) and _goes_on(text, lines, first, last):
        last += 1
    return last


def _goes_on(text: str, lines: Sequence[Line], first: int, last: int) -> bool:
    line, following = lines[last + 1], lines[last + 1].span.of(text)
    so_far = text[lines[first].span.start : lines[last].span.end]
    if not so_far or line.is_heading or len(so_far) > LONGEST_ENTRY:
        return False
    if not line.follows:  # a page may break inside an entry
        return not line.marker and line.span.start - lines[last].span.end < 12 and _is_its_source(following, so_far)
    ending = (lines[last].span.of(text) or lines[last].marker)[-200:]  # a last page alone looks like a marker
    is_open, has_link = bool(_NEVER_ENDS.search(ending)), _ends_with_a_link(so_far[-300:])
    if _is_inside_a_link(text, lines[last].span.end):
        return True
    if line.marker:
        return _is_no_marker(line, following, lines[first], is_open)
    if _NEVER_BEGINS.match(following):
        return not (has_link and len(so_far.split()) == 1)
    ahead = _opening(text, lines, last + 1)
    is_stopped = bool(_STOP_AT_END.search(ending))
    if not _YEAR.search(so_far):
        if not (regex.search("[,;，]", so_far) or has_initials(so_far)):  # a heading, or one author
            return (len(ending) >= _SHORTEST_WRAPPED_LINE or is_stopped) and not begins_with_authors(ahead)
        return not (has_link or regex.search(r"\p{Ll}{3}\.$", ending)) or not _AUTHORS_BEGIN.match(ahead)
    if is_open and not has_link:
        return True
    if _ends_with_its_date(so_far):
        return not _AUTHORS_BEGIN.match(ahead)
    is_closed = has_link or bool(_NUMBER_AT_END.search(ending))
    is_outdented = lines[last].is_indented and not (lines[first].is_indented or line.is_indented)
    if (has_link or (is_outdented and (is_closed or is_stopped))) and following.lstrip("*_")[:1].isupper():
        return not has_link and not begins_with_authors(ahead, surely=False) and not is_closed
    is_hanging = line.is_indented and not lines[first].is_indented
    if is_closed or is_stopped:
        if not is_hanging and begins_with_authors(ahead, surely=not is_closed or lines[first].label is not None):
            return False
        if _SENTENCE.match(following) or _LABEL.match(following):
            return not (is_closed and is_stopped) and bool(_NUMBERING.search(ahead))
    elif not is_hanging and _AUTHORS_BEGIN.match(ahead) and _has_date_or_title(ahead):
        return False
    return line.is_indented or last > first or len(ending) + len(following.split()[0]) >= _SHORTEST_WRAPPED_LINE


def _is_its_source(line: str, entry: str) -> bool:
    """Whether the line gives the journal and pages that the entry lacks, and is no entry itself."""
    is_placed = len(line) < _LONGEST_UNSIGNED and _ENDS_PLACED.search(line) and not _NUMBERING.search(entry)
    is_apart = _SENTENCE_WORD.search(line) or (_YEAR.search(line) and _YEAR.search(entry))
    return bool(is_placed) and not is_apart and not begins_with_authors(line, surely=False)


def is_in_the_middle(text: str, lines: Sequence[Line], position: int) -> bool:
    """Whether the line goes on with a quotation, a list of names or a sentence, so that no entry begins there."""
    line = lines[position]
    if line.marker or not line.follows or not position:
        return False
    above = lines[position - 1].span.of(text)[-200:]
    if is_quoting(text, line.span.start) or (has_initials(above) and above.endswith((",", "&", " and", "-"))):
        return True
    if _is_unfinished(above) and regex.search(r"\s(?:by|of|from|von|par|de)$", above):
        return True
    is_running = _is_unfinished(above.rstrip(",-")) and not lines[position - 1].is_heading and "/" not in above
    return is_running and not begins_with_authors(_opening(text, lines, position), surely=False)


def _opening(text: str, lines: Sequence[Line], first: int) -> str:
    return " ".join(one.span.of(text)[:400] for one in _while_wrapped(lines, first))


def _is_no_marker(line: Line, rest: str, first: Line, is_open: bool) -> bool:
    """A wrapped line may begin with a page and its full stop, an issue in brackets, or a dash between fields."""
    if line.label is None:
        return line.marker == "–" and first.marker != "–" and bool(regex.match(rf"\d|{NUMBERING}", rest))
    if not regex.fullmatch(r"\(?\d+[.)]", line.marker):
        return not line.label.isdigit() and not first.label  # as in [Internet]
    steps = (0, 1) if (first.label or "").isdigit() else ()  # Markdown may give every item the number 1
    is_next = any(line.marker == first.marker.replace(str(first.label), str(int(first.label or 0) + n)) for n in steps)
    return not rest or (not is_next and (is_open or not regex.match(r"[*_\"“]*\p{Lu}(?!OI)", rest)))


def _while_wrapped(lines: Sequence[Line], start: int) -> Iterator[Line]:
    for line in lines[start : start + 4]:
        if line is not lines[start] and (line.marker or not line.follows):
            break
        yield line
        if line.span.end - line.span.start < _SHORTEST_WRAPPED_LINE:
            break


def _is_inside_a_link(text: str, position: int) -> bool:
    start = max(0, position - 200)
    around = text[start : position + 200]
    return "10." in around and any(
        one.span.start < position - start < one.span.end - 1 for one in find_identifiers(around)
    )


def _ends_with_a_link(text: str) -> bool:
    is_cut = text.endswith(("-", "//", "org/"))
    ends = [found.span.end for found in find_identifiers(text)] if "10." in text or "iv" in text else []
    return not is_cut and (bool(_URL_AT_END.search(text)) or max(ends, default=-2) >= len(text) - 1)


def _ends_with_its_date(entry: str) -> bool:
    """The title is yet to come."""
    date = regex.search(rf"\(?{YEAR}[a-z]?\)?[.,:*]*$", entry[-16:])
    return date is not None and is_byline(entry[: -len(date[0])].strip("* \r\n,"))


def begins_with_authors(text: str, *, surely: bool = True) -> bool:
    """Unless `surely`, names that a title follows are enough, though a venue's may look the same."""
    if _AUTHORS_BEGIN.match(text):
        return True
    ends = [end for end in _AFTER_AUTHORS.finditer(text[:400], overlapped=True) if end["sure"] or not surely]
    return any(is_byline(text[: end.end() if end["names"] else end.start()].strip("*_ ")) for end in ends[:8])


def _has_date_or_title(text: str) -> bool:
    end = regex.search(_DATE_OR_TITLE, text)
    return bool(regex.match(SAME_AUTHORS, text) or (end and is_byline(text[: end.start()])))


def _is_like_a_reference(entry: str, may_be_sentence: bool) -> bool:
    if may_be_sentence:  # or its title is one
        return bool(
            _AUTHORS_BEGIN.match(entry) and not _SENTENCE_WORD.search(entry[-40:]) and _NUMBER_AT_END.search(entry)
        )
    return begins_with_authors(entry, surely=False) or (
        len(entry) < _LONGEST_UNSIGNED and bool(_ENDS_PLACED.search(entry)) and not _LABELLED_FIGURE.match(entry)
    )


def _is_linked(entry: str, may_be_sentence: bool) -> bool:
    """Else its identifier alone would be checked, and the rest would pass with it."""
    return not may_be_sentence and any(find_identifiers(entry))


def find_entries(text: str) -> Iterator[tuple[Span, bool]]:
    """What looks like a reference, read or not, and whether it is plainly one of a publication."""
    lines = split_lines(text)
    in_list, position = False, 0
    while position < len(lines):
        line, last = lines[position], last_line(text, lines, position)
        span = Span(line.span.start, lines[last].span.end)
        entry = span.of(text)[:LONGEST_ENTRY]
        is_dated, is_sentence = bool(_YEAR.search(entry)), bool(_SENTENCE_WORD.search(entry))
        is_sentence = is_sentence or (not in_list and bool(_ENDS_AS_A_SENTENCE.search(entry)))
        is_placed = is_dated and bool(_NUMBERING.search(entry))
        is_item = bool(line.marker) or line.is_heading or (is_dated and (is_placed or not is_sentence))
        in_list = line.is_heading or (in_list and (is_item or line.is_indented))
        is_listed = (in_list and is_item) or (line.marker.startswith(("[", "\\")) and line.label is not None)
        is_remark = "^" in line.marker and "/" not in entry and (is_sentence or not is_dated)  # in a footnote
        is_listed = is_listed and not is_remark
        words = " ".join(entry.split())
        is_sure = is_placed and (_is_like_a_reference(words, is_sentence) or _is_linked(words, is_sentence))
        may_be = is_dated and not is_sentence and len(words) < _LONGEST_UNSIGNED and _LIKE_AN_ENTRY.match(words)
        is_like = bool((is_sure or may_be) and _DATE_AS_A_FIELD.search(words))
        is_like = is_like and not is_in_the_middle(text, lines, position)
        if (is_listed or is_like) and len(entry.split()) + len(regex.findall(r"\p{Han}", entry)) // 3 > 2:
            is_plain = is_placed or (in_list and is_dated and not is_sentence)
            yield span, is_plain or bool(may_be and (_OF_A_PUBLICATION.search(words) or _AUTHORS_BEGIN.match(words)))
        position = (last if is_listed or is_like or last + 1 - position == _MOST_LINES else position) + 1
