"""Articles that another tool has made plain text: wikiextractor, Hugging Face's parser and DPR's.

These tools delete templates together with their values. Where a sentence shows the hole, it gets the gap mark.
"""

import re

from localfact.sources.base import Block, Document
from localfact.sources.lines import GAP, has_words, tidy, unescape, without_stray_punctuation
from localfact.sources.outline import APPARATUS, Outline
from localfact.text.verbs import looks_finite

WIKIPEDIA_ADDRESS = re.compile(r"https?://([\w-]+)\.(?:m\.)?wikipedia\.org/")
WIKIEXTRACTOR_ADDRESS = re.compile(r"[^?\s]*\?curid=\d+$")

_SIZE = "(?:long|tall|high|wide|deep|thick|away)"
_PLACE = "(?:(?:north|south)(?:-?(?:east|west))?|east|west) of|(?:above|below) sea"
_ROUGHLY = "approximately|roughly|nearly|about|around|up to|more than|less than|at least"
_EXTENT = r"in (?:length|height|diameter|width|area)\b"
_MEASURED = r"(?:long|tall|wide|deep|thick)(?:[.;]|, (?:about|and|with|which|but|has|\w+ing)\b)"
_STRANDED = "(?<!use )(?<!rid )(?<!ed )(?<!ought )(?<!ard )(?<!ken )(?<!care )(?<!ware )(?<!out )(?<!vour )(?<!vor )"
# What stands before a hole, and what after it.
_AROUND_HOLES = (
    (_ROUGHLY, rf"{_SIZE}(?:[,.;]|$| (?:and|in|at|by|with|from|on)\b)|{_PLACE}|of |{_EXTENT}"),
    ("covers|covering|spans|occupies", "of |and "),
    ("(?=[iawsm])(?<![Hh]e )(?:is|are|was|were|stands|measures)", rf"{_MEASURED}|{_SIZE} and {_SIZE}\b"),
    ("and(?<=(?:long|high|tall|wide) and)", "(?:wide|high|deep|thick)(?:[,.;]| (?:at|with) )"),
    ("is|are|was|were|at|lies|rises|located", f"{_EXTENT}|above sea|below sea"),
    (f"(?=of ){_STRANDED}of", "(?:and|in(?! vi| situ)|at(?! least| most)|of|from|with|on|per) "),
    ("between", "and "),
    ("from", "to "),
)
# The space in front makes them quick to search for.
_HOLES = re.compile(" (?:" + "|".join(f"(?:{before})(?= (?:{after}))" for before, after in _AROUND_HOLES) + ")")
_BEFORE_PUNCTUATION = re.compile(r" (?<=[\w,;] )(?=,(?: |$)|\.(?: (?!\.)|$))")
_AT_START = re.compile(r"^(?=, )|(?<=\.) (?=, )")
_EMPTY_BRACKETS = re.compile(r" ?\([ ,;]*+(?:or[ ,;]*+)?\)|(?<=\()[ ,;]+")
_PLACEHOLDER = re.compile(r"\b(?:formula|codice)_\d+")
_LEFT_MARKUP = re.compile(
    r"</?(?:br|nowiki|poem|ref|onlyinclude|includeonly|noinclude|templatestyles|section)\b[^<>]{0,200}>|__[A-Z]{3,30}__"
    r'|\[\[|\]\]|(?<=[( ])""(?=[,;) ])'
)
_SECTION = "Section::::"
_BULLET = re.compile(r"BULLET::::-?|[*•] ")
_SENTENCE_END = re.compile(r"""[.!?:;,。！？：]["”’')]*$""")
_LONGEST_HEADING = 6  # words
_LONGEST_UNSPACED_HEADING = 60
_SHORTEST_PARAGRAPH = 200


def extracted_article(id: str, url: str, title: str, text: str) -> Document | None:
    address, title = WIKIPEDIA_ADDRESS.match(url), tidy(unescape(title))
    code = address[1] if address else None
    site = f"{code.replace('-', '_')}wiki" if code else "wiki"
    language = "en" if code == "simple" else code if code and len(code) <= 3 else None
    blocks = _blocks(title, text, has_dotted_headings="curid=" in url)
    return Document(title, f"{site}:{id or title}", blocks, None, language, site) if blocks else None


def with_gaps(line: str) -> str:
    if any(sign in line for sign in ("<", "&", "__", '""', "[[", "]]")):
        line = _LEFT_MARKUP.sub(" ", unescape(line))
    line = tidy(line)
    if "_" in line:
        line = _PLACEHOLDER.sub(GAP, line)
    # A pronunciation in brackets is no loss, and leaves no hole.
    if has_stray_punctuation := any(sign in line for sign in ("()", "( ", "(,", "(;", "(or", " )", ",)", ";)")):
        line = _EMPTY_BRACKETS.sub("", line)
    line = _HOLES.sub(rf"\g<0> {GAP}", line)
    if " ," in line or " ." in line or line.startswith(","):
        line = _AT_START.sub(rf"\g<0>{GAP}", _BEFORE_PUNCTUATION.sub(f" {GAP}", line))
    return without_stray_punctuation(line) if has_stray_punctuation else line


def _blocks(title: str, text: str, *, has_dotted_headings: bool) -> list[Block]:
    """Headings are lines like any other: "History." from wikiextractor, "History" after an empty line from others."""
    lines = text.strip().splitlines()
    if lines and tidy(unescape(lines[0])) == title:
        lines = "\n".join(lines[1:]).strip().splitlines()
    if lines and re.search(r" (?:may|can) (?:also )?(?:refer to|mean|stand for)[:.]\s*$", lines[0]):
        return []  # a disambiguation page
    # The releases of wikiextractor that keep headings put no empty lines between paragraphs.
    keeps_headings = not has_dotted_headings or all(lines)
    outline, level = Outline(is_wiki=True), 0
    for number, written in enumerate(lines):
        bullet = _BULLET.match(written)
        if not has_words(line := with_gaps(written[bullet.end() if bullet else 0 :].removeprefix(_SECTION))):
            continue
        if has_dotted_headings:
            is_heading = keeps_headings and 0 < number < len(lines) - 1 and _is_dotted_heading(line)
        else:
            is_apart = number > 0 and not lines[number - 1].strip() and not written.startswith(" ")
            is_heading = is_apart and _is_short(line) and not _SENTENCE_END.search(line)
        if written.startswith(_SECTION) or (is_heading and not bullet):
            name = line.removesuffix(".")
            # Levels are lost, but a heading straight after another lies under it.
            level = 1 if APPARATUS.fullmatch(name) else level + 1
            # After the references come the categories, which look like headings but have no paragraph under them.
            has_paragraph = len("".join(lines[number + 1 : number + 3])) > _SHORTEST_PARAGRAPH
            if has_dotted_headings or has_paragraph or not outline.is_apparatus:
                outline.heading(1 if outline.is_apparatus else level, name)
        else:
            level = 0
            outline.add("list" if bullet or (written.startswith(" ") and not has_dotted_headings) else "prose", [line])
    return outline.finish()


def _is_short(line: str) -> bool:
    return line.count(" ") < _LONGEST_HEADING and len(line) <= _LONGEST_UNSPACED_HEADING


def _is_dotted_heading(line: str) -> bool:
    """A sentence taken for a heading would be no evidence, so anything with a verb stays a sentence."""
    if not (line.endswith(".") and _is_short(line) and not line[0].islower()) or GAP in line:
        return False
    return not any(word.islower() and looks_finite(word) for word in line[:-1].split()[1:])
