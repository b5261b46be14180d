"""Source markers, such as [2] or (Document 3, page 7). They say where a claim is from, and are no part of it."""

import re
from typing import NamedTuple

from localfact.types import Span

_PASSAGE = r"(?:source|doc(?:ument)?|passage|excerpt|chunk|snippet|context|ref(?:erence)?|result)s?"
_NUMBERS = r"\d{1,3}(?!\d)(?:(?: ?[,&–-] ?|,? and )\d{1,3}(?!\d))*"
_NUMBERED = rf"{_PASSAGE}\.?[ :#_-]{{0,2}}\[?{_NUMBERS}\]?"
_FILE = r"[\w./-]{1,80}\.(?:pdf|docx?|md|txt|html?|xlsx?|csv|pptx?|json)\b"
_PLACE = r"(?:pages?|pp?\.|sections?|§|para(?:graph)?\.?|lines?|slide|chapter) ?\d[\d.–-]{0,12}"
_URL = r"https?://(?:[^()\s]|\([^()\s]*\))+"
_TARGET = r"\((?:[^()\s]|\([^()\s]*\))*\)"
_LINK = rf"\[[^\[\]\n]{{1,120}}\]{_TARGET}"
_ONE = rf"(?:{_NUMBERED}|{_FILE}|{_URL}|(?:pages?|pp?\.) ?\d[\d–-]{{0,12}})"
_INSIDE = rf"(?:(?:see|per|from|cf\.) )?{_ONE}(?:[,;:]? (?:and )?(?:{_ONE}|{_PLACE})){{0,8}}"
_FORMS = [
    rf"\[\[?\^?(?P<bare>{_NUMBERS})\^?\]\]?(?:{_TARGET})?",
    rf"\[(?:{_INSIDE}|(?:sources?|cite|citation): [^\[\]\n]{{1,120}})\](?:{_TARGET})?",
    rf"(?<!\])\((?:{_INSIDE}|sources?: [^()\n]{{1,120}}|(?:sources?: )?{_LINK}(?:[,;] {_LINK})*)\)",
    rf"\[(?:source|link|ref|(?:www\.)?[\w-]+\.(?:com|org|net|gov|edu|io))\]{_TARGET}(?=\W*$)",
    rf"(?<=[.!?] ){_LINK}(?=[ \t\r]*$)",
    rf"【(?P<wide>{_NUMBERS})】|【[\d:]+†[^【】\n]{{0,200}}】",
]
_MARKER = re.compile(rf" ?(?:{'|'.join(_FORMS)})", re.I | re.M)
_NAMED = re.compile(rf"(?i)(?<![\w./-]){_PASSAGE}\.?[ :#_-]{{0,2}}\[?({_NUMBERS})(?![\w.-]*\.[a-z])")
_TOLD = rf"(?:the )?(?:source|document|passage|excerpt)s? {_NUMBERS}(?:,? and (?:source|document|passage) \d+)?"
_POINTING = r"(?:according to|as (?:stated|mentioned|noted|described|explained|shown) in|based on|per)"
_SAYS = "states?|says?|mentions?|notes?|explains?|suggests?|indicates?|reports?|adds?|confirms?|clarifies|shows?"
_IN_WORDS = re.compile(
    rf"(?i)(?:^|(?<=: )|(?<=ly, )|(?<=ever, ))(?:(?:{_POINTING}|in|from) {_TOLD}, |{_TOLD}(?: also)? (?:{_SAYS}) that )"
    rf"|^{_TOLD}: (?=\S)|,? {_POINTING} {_TOLD}(?=[.!]?$)"
)
_AS_SUBJECT = re.compile(rf"(?i){_TOLD}(?: also)? (?:{_SAYS}|defines|describes|lists)\b(?! no)")
_NO_MARKER = re.compile(
    r"(?i)(?:\b(?:range|interval|list|array|vector|shape|in|is|are|of)|[=∈]) \Z|(?:`[^`\s]*|\b[a-z]|_\w+)\Z"
)
_LIST_HEADING = re.compile(
    r"(?im)^[ \t#*_]*(?:sources?(?: used| cited| consulted)?|references?|citations?)[*_]*(?::[*_]*|[ \t\r]*$)"
)
_ENTRY = re.compile(
    rf"(?i)^\W*\[\^?\d+\]|{_FILE}|https?://|www\.|\b{_NUMBERED}|(?<!\w){_PLACE}|\((?:19|20)\d\d\)"
    r"|\b(?:handbook|manual|policy|report|guide|contract|agreement|faq|documentation)\b"
)
_LONGEST_ENTRY = 300
_WIDEST_RANGE = 20
_UNSEEN = "\u200b"


class Marker(NamedTuple):
    span: Span
    numbers: tuple[int, ...]  # of the passages that it cites


class Marked(NamedTuple):
    text: str  # as long as the response, with the markers and the list of sources blanked
    markers: list[Marker]
    sources: list[Span]  # the lines of that list


def read_markers(response: str) -> Marked:
    sources, parts, markers, position = _list_of_sources(response), [], [], 0
    # Where the response numbers its own sources, [2] is the second of those.
    is_own = any(re.match(r"\W*\d+[\].)]", line.of(response)) for line in sources[1:])
    if sources:
        start, end = sources[0].start, sources[-1].end
        response = response[:start] + re.sub(r"[^\r\n]", " ", response[start:end]) + response[end:]
    follows_a_stop = False
    for found in _MARKER.finditer(response):
        start, end = found.span()
        before = response[max(0, start - 12) : start + found[0].startswith(" ")]
        is_index = found["bare"] == "0" and before[-1:].isalpha()
        if found["bare"] and (is_index or _NO_MARKER.search(before)):
            continue
        # Spaces let a sentence end before its marker; inside one they would part a word from its comma.
        follows_a_stop = (follows_a_stop and start == position) or bool(re.search(r"[.!?。][\"”*]* ?\Z", before))
        parts += [response[position:start], (" " if follows_a_stop else _UNSEEN) * (end - start)]
        bare = found["bare"] or found["wide"]
        markers.append(Marker(Span(start, end), _numbers([] if is_own else [bare]) if bare else _named(found[0])))
        position = end
    return Marked("".join([*parts, response[position:]]), markers, sources)


def without_pointers(sentence: str) -> tuple[str, tuple[int, ...]]:
    """Less "According to passage 2," and its like, and the numbers of those passages."""
    is_cited = _IN_WORDS.search(sentence) or _AS_SUBJECT.match(sentence)
    return (_IN_WORDS.sub("", sentence), _named(sentence)) if is_cited else (sentence, ())


def _named(text: str) -> tuple[int, ...]:
    return _numbers(_NAMED.findall(text))


def _numbers(lists: list[str]) -> tuple[int, ...]:
    ranges = (one for text in lists for one in re.findall(r"(\d+)(?: ?[–-] ?(\d+))?", text))
    return tuple(
        number for first, last in ranges for number in range(int(first), int(last or first) + 1)[:_WIDEST_RANGE]
    )


def _list_of_sources(response: str) -> list[Span]:
    """Its heading and its entries. "Sources:" over "- Oily fish" is a list of claims."""
    heading = next(iter(list(_LIST_HEADING.finditer(response))[::-1]), None)
    if heading is None or not response[: heading.start()].strip():
        return []
    lines = [Span(*line.span()) for line in re.compile(r"\S(?:[^\r\n]*\S)?").finditer(response, heading.start())]
    entries = lines[:1]
    for line in lines[1:]:
        if not (_ENTRY.search(line.of(response)) and line.end - line.start <= _LONGEST_ENTRY):
            break
        is_listed = re.match(r"[-*•\[]|\d+[.)]|https?:", line.of(response))
        if not is_listed and line.of(response).endswith("."):
            break
        entries.append(line)
    return entries if len(entries) > 1 or _ENTRY.search(response[heading.end() : lines[0].end]) else []
