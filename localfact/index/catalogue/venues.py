"""Whether two names mean one journal or conference."""

import re
from functools import lru_cache

from localfact.text.names import fold

# Venues known by an acronym. The first name of each is its key; the others are matched like abbreviations.
_KNOWN = """
neurips | nips | neural information processing systems | advances in neural information processing systems
icml | conference on machine learning
iclr | learning representations
aaai | aaai conference on artificial intelligence | association for the advancement of artificial intelligence
ijcai | joint conference on artificial intelligence
aistats | artificial intelligence and statistics
uai | uncertainty in artificial intelligence
colt | conference on learning theory | computational learning theory
cvpr | computer vision and pattern recognition | computer society conference on computer vision and pattern recognition
iccv | conference on computer vision
eccv | european conference on computer vision
acl | association for computational linguistics
emnlp | empirical methods in natural language processing
naacl | north american chapter of the association for computational linguistics
eacl | european chapter of the association for computational linguistics
coling | conference on computational linguistics
tacl | transactions of the association for computational linguistics
kdd | sigkdd | knowledge discovery and data mining
www | thewebconf | web conference | world wide web conference | conference on world wide web
sigir | research and development in information retrieval
sigmod | conference on management of data
vldb | pvldb | very large data bases | vldb endowment
chi | sigchi | human factors in computing systems
icra | conference on robotics and automation
iros | intelligent robots and systems
icassp | conference on acoustics speech and signal processing
miccai | medical image computing and computer assisted intervention
stoc | symposium on theory of computing
focs | symposium on foundations of computer science
soda | symposium on discrete algorithms
sosp | operating systems principles
osdi | operating systems design and implementation
icse | conference on software engineering
jmlr | journal of machine learning research
tmlr | transactions on machine learning research
tpami | pami | transactions on pattern analysis and machine intelligence
cacm | communications of the acm
pnas | national academy of sciences | national academy of sciences of the united states of america
jama | journal of the american medical association
nejm | new england journal of medicine
bmj | british medical journal
apj | astrophysical journal
apjl | astrophysical journal letters
aa | astronomy and astrophysics
epl | europhysics letters
"""
_FILLER = re.compile(
    r"des|du|la|le|les|et|di|del|della|da|do|voor|van|en|zur|"
    r"in|on|of|the|and|for|de|der|fur|und|proc|proceedings|annu|annual|int|intl|intern|internat|international|ieee|acm|"
    r"cvf|rsj|siam|usenix|usa|vol|volume|no|pp|pages?|issue|part|section|sect|series|ser|suppl|supplements?|poster|oral|"
    r"spotlight|track|main|long|short|papers|virtual|online|st|nd|rd|th|(?:twenty|thirty|forty|fifty|sixty)\w*|first|second|"
    r"third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|twelve|\w+teen|\w+tie)th"
)
_MEETING = re.compile(r"conf|conference|symp|symposium|meet|meeting|congress|colloquium")
_SERIES = re.compile(
    r"lecture notes|\blncs\b|\bpmlr\b|\bproc\w*\.? (?:of )?mach\w*\.? learn\w*\.? res|openreview|\bpress\b|springer|"
    r"elsevier|wiley|curran|\bpublish|^\W*(?:ieee|acm)\W*$",
    re.IGNORECASE,
)
# PubMed sets a subtitle right after a section's letter: Phys Rev B Condens Matter.
_SEGMENT_END = re.compile(r"(?<=[a-z.] [A-G]) (?=[A-Z][a-z])|[,:;()\[\]/]|\s[-–—]+\s|['’]?\d+(?:st|nd|rd|th)?")
_NUMBERS = re.compile(r"\d[\d\W]*")
_RUN_TOGETHER = re.compile(r"(?<=[A-Z][a-z]{3})(?=[A-Z][a-z]+\.)|\bU\.? ?S\.? ?A\b")  # ActaPhys., and U S A
_ELIDED = re.compile(r"\b[dlL]['’](?=[^\W\d_])")
_ACRONYM = re.compile(r"\b[A-Z][a-z]{0,3}[A-Z][A-Za-z]*")
_JOURNAL = re.compile(r"\b(?:j|journal|trans|transactions|letters|lett|review|rev)\b", re.IGNORECASE)
_ONE_WORD_VENUE = re.compile(r"(?:Nature|Science|Cell|Neuron|(?:The )?Lancet|IEEE|ACM|PL[Oo]S|\w*[rR][xX]iv)\b")

_KNOWN_BY_ONE_LETTER = ("journal", "new", "quarterly", "royal", "zeitschrift")

Words = tuple[str, ...]


def same_venue(cited: str, held: str) -> bool | None:
    """None when the names cannot tell, as with an unknown acronym beside a full name."""
    cited_key, held_key = _known_key(cited), _known_key(held)
    if cited_key and held_key:
        return cited_key == held_key or {cited_key, held_key} <= _acronyms(held)
    cited_names, held_names = _names(cited), _names(held)
    if not cited_names or not held_names:  # nothing but filler, as in "Proceedings of the IEEE"
        return True if _ACRONYM.findall(cited) == _ACRONYM.findall(held) else None
    lengths = [len(cited_names[0]), len(held_names[0])]
    if any(_same_name(one, other) for one in cited_names for other in held_names):
        # A journal may bear the name of a conference's subject.
        is_ambiguous = bool(cited_key or held_key) and min(lengths) > 1
        return not is_ambiguous or _looks_like_meeting(cited) == _looks_like_meeting(held)
    if _acronyms(cited) & _acronyms(held) or _spells(cited, held) or _spells(held, cited):
        return True
    short = cited if lengths[0] == 1 else held
    unknown_acronym = min(lengths) == 1 < max(lengths) and _ACRONYM.search(short) and not (cited_key or held_key)
    if unknown_acronym and not (_acronyms(cited) and _acronyms(held)):
        return None
    return False if _is_latin(cited) == _is_latin(held) else None


def is_series(venue: str) -> bool:
    """A publisher or a series of proceedings, which says nothing about the venue."""
    return bool(_SERIES.search(venue)) and not _known_key(venue)


def names_a_venue(name: str) -> bool:
    """Whether the name alone shows that it is one, as "ICML" does and "ResNet" does not."""
    return bool(_known_key(name) or _JOURNAL.search(name) or _looks_like_meeting(name) or _ONE_WORD_VENUE.match(name))


def looks_like_journal(venue: str) -> bool:
    return bool(_JOURNAL.search(venue)) or _known_key(venue) in ("jmlr", "tmlr", "tpami", "tacl", "cacm")


def venue_key(venue: str) -> str:
    """Much the same for a venue's editions and abbreviations. For counting, never for verdicts."""
    return _key_without_numbers(_NUMBERS.sub("0", venue))


@lru_cache(maxsize=1 << 16)
def _key_without_numbers(venue: str) -> str:
    names = _names(venue)
    if not names:
        return ""
    return _key_of_name(names[0]) or _acronym_key(venue) or _short(names[0])


def _short(name: Words) -> str:
    return " ".join("j" if word == "journal" else word[:3] for word in name) if len(name) > 1 else name[0]


def _is_latin(text: str) -> bool:
    return max(filter(str.isalpha, fold(text)), default="a") < "\u0250"


def _looks_like_meeting(venue: str) -> bool:
    return bool(re.search(r"conf|symp|meet|proc|workshop|advances", venue, re.IGNORECASE))


def _words(text: str) -> Words:
    spaced = fold(_RUN_TOGETHER.sub(" ", _ELIDED.sub("", text)))
    words = re.findall(r"[^\W\d_]+", spaced.replace("part.", "partic."))  # "Part." is "Particle", and no filler
    kept = ("conference" if _MEETING.fullmatch(word) else word for word in words if not _FILLER.fullmatch(word))
    return tuple(kept)


@lru_cache(maxsize=1 << 12)
def _names(venue: str) -> tuple[Words, ...]:
    """The readings of a venue's name: up to each comma or number, since places, dates and pages follow."""
    names: list[Words] = []
    for segment in filter(None, map(_words, _SEGMENT_END.split(venue))):
        names.append((*names[-1], *segment) if names else segment)
    return tuple(name for name in names[:5] if name != ("conference",))


def _acronyms(venue: str) -> set[str]:
    found = {_ALIASES.get(word.lower(), word.lower()) for word in _ACRONYM.findall(venue)}
    return {word for word in found if len(word) > 2 and not _FILLER.fullmatch(word)}


def _acronym_key(venue: str) -> str | None:
    return next((key for word in _ACRONYM.findall(venue) if (key := _ALIASES.get(word.lower()))), None)


def _known_key(venue: str) -> str | None:
    return next(filter(None, map(_key_of_name, _names(venue))), None) or _acronym_key(venue)


@lru_cache(maxsize=1 << 16)
def _key_of_name(name: Words) -> str | None:
    subject = _without_meeting(name)
    if len(subject) == 1 and subject[0] in _ALIASES:
        return _ALIASES[subject[0]]
    for known, key in _FULL_NAMES:
        # "Machine Learning" is a journal; only the conference on it is ICML.
        if ("conference" in name or "conference" not in known) and _abbreviates(subject, _without_meeting(known)):
            return key
    return None


def _without_meeting(name: Words) -> Words:
    return tuple(word for word in name if word != "conference")


def _same_name(one: Words, other: Words) -> bool:
    one, other = _without_meeting(one), _without_meeting(other)
    return "".join(one) == "".join(other) or _abbreviates(one, other)


def _abbreviates(one: Words, other: Words) -> bool:
    return len(one) == len(other) and all(map(_same_word, one, other))


def _same_word(one: str, other: str) -> bool:
    short, full = sorted((one, other), key=len)
    if len(short) == 1:
        return short == full or (short == full[0] and full in _KNOWN_BY_ONE_LETTER)
    # Some abbreviations are contractions: Natl., Jpn., Mgmt.
    return full.startswith(short) or (
        short[0] == full[0]
        and len(short) <= 4
        and _is_subsequence(short[1:], full)
        and not set(short[2:]) & set("aeiou")
    )


def _is_subsequence(letters: str, text: str) -> bool:
    rest = iter(text)
    return all(letter in rest for letter in letters)


def _spells(short: str, full: str) -> bool:
    """Whether `short` is an acronym made of the beginnings of `full`'s words, such as PRL or SIGIR."""
    name = _names(short)[0]
    acronym = "".join(_without_meeting(name))
    if len(acronym) > 10 or _known_key(short) or not (_acronyms(short) or re.match(r"[A-Z]\W?[A-Z]\b", short)):
        return False
    for subject in _names(full)[:2]:
        # Words such as "International", "Conference" and "of" may each lend a letter, or not.
        words = ("c?s?" if word == "conference" else f"{word[0]}(?:{word[1:2]}(?:{word[2:3]})?)?" for word in subject)
        if len(subject) > 1 and re.fullmatch(f"[aip]{{0,2}}{'[aoi]?'.join(words)}[cs]?", acronym):
            return True
    return False


_ROWS = [[name.strip() for name in row.split("|")] for row in _KNOWN.strip().splitlines()]
_ALIASES = {name: row[0] for row in _ROWS for name in row if " " not in name}
_FULL_NAMES = [(_words(name), row[0]) for row in _ROWS for name in row if " " in name]
