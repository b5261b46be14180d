"""Whether what was printed is what is claimed. None means that the claim describes the output, or that it may vary."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from rapidfuzz import fuzz

from localfact.checks.code.python.parse.literals import same, whole_literal


class Marking(Enum):
    """How plainly a text is given as output."""

    BARE = auto()  # a comment, which may as well be a remark
    ANNOUNCED = auto()  # after "Output:"
    BLOCK = auto()


_WORD = re.compile(r"(?<![\d.])[^\W\d_]+|(?<=\d)(?!e[-+]?\d)[^\W\d_]+")
_TOKEN = re.compile(r"-?\d+(?:\.\d+|\.(?=[ \]]*\]| +[-\d]))?(?:e[-+]?\d+)?|[^\W\d]\w*|\S")
_VALUE_WORDS = frozenset(
    "True False None nan inf true false null undefined NaN Infinity class int float str bool list tuple dict".split()
)
_STRING = re.compile(r""""{3}[\s\S]*?"{3}|(?:#|//).*|"((?:\\.|[^"\\\n])*)"|'((?:\\.|[^'\\\n])*)'|`([^`]*)`""")
_EXPLANATION = re.compile(
    r"\s+(?:\(|[-–—]{1,2} +[^\W\d]|<-|←|→|[-=]>|#|//|[✅❌✓✔✗])|[,;:.!]? +(?:because|since|as|not|which|so|but|i\.e)\b"
    r"|(?<=[\])}'\"\de])[,;:.] +(?=[^\W\d_]+ )"
)
_VARIES = re.compile(
    r"\b(?:vary|varies|differs?|depend\w*|(?:any|some|arbitrary) order|not guaranteed|e\.g|for example|or similar"
    r"|something like|browsers?|Python ?2|on Windows)\b|\bor +\S",
    re.IGNORECASE,
)
_ABOUT = re.compile(r"^(?:[~≈]|(?:approx\w*\.?|about|roughly) )\s*|\s*\((?:approx\w*|rounded)[^)]*\)$", re.IGNORECASE)
_LIST = re.compile(r"\[\d+(?:, ?\d+)+\]")
_PADS = re.compile(r"\{[^{}]*:[^{}]*[<>^]\d|(?:just|center|strip|padStart|padEnd)\(")
# How NumPy and pandas name a type changes with their versions.
_TYPE_NOTE = re.compile(r",? ?dtype[:=] ?'?[\w<\[\]]+'?|\bnp\.\w+\(([^()]*)\)")


@dataclass(frozen=True)
class ScriptInfo:
    """What a comparison needs to know of the code that ran."""

    source: str
    is_repeatable: bool = True
    is_unordered: bool = False  # it has sets or threads
    is_exact: bool = False  # it only shows how the language behaves, so 5.0 is not 5
    reads_clock: bool = False
    respell: Callable[[str], str] = str  # evens out the ways of writing one value

    @cached_property
    def strings(self) -> str:
        return "\n".join(map("".join, _STRING.findall(self.source)))

    @cached_property
    def words(self) -> set[str]:
        return set(_WORD.findall(self.strings)) | _VALUE_WORDS

    @cached_property
    def catches(self) -> bool:
        return bool(re.search(r"\bexcept\b.* as |\bcatch ?\(", self.source))


def compare(printed: str, claimed: str, marking: Marking, script: ScriptInfo, statement: str = "") -> bool | None:
    printed, claimed = printed.strip(), claimed.strip()
    if not printed or not claimed:
        return None
    agreed = _agrees(printed, claimed, marking, script, statement)
    if agreed is not False:
        return agreed
    if not script.is_repeatable or _may_differ(printed, claimed, script):
        return None
    return False if _is_quotation(printed, claimed, marking, script, statement) else None


def _best(results: Iterable[bool | None]) -> bool | None:
    found = set(results)
    return True if True in found else None if None in found else False


def _worst(results: Iterable[bool | None]) -> bool | None:
    found = set(results)
    return False if False in found else None if None in found else True


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _agrees(printed: str, claimed: str, marking: Marking, script: ScriptInfo, statement: str) -> bool | None:
    ours, theirs = _lines(printed), _lines(claimed)
    if len(ours) == len(theirs) > 1:
        return _worst(_line_agrees(*pair, script) for pair in zip(ours, theirs, strict=True))
    if marking is Marking.BLOCK and not re.search(r"[\[{]|\.\.\.|…", printed + claimed):
        return _line_agrees(printed, claimed, script) if len(ours) == len(theirs) else False
    if _PADS.search(statement) and re.fullmatch(r"([|\[*']).*[|\]*']", printed):
        return _best(form.replace('"', "'") == printed for form in _forms(claimed))
    # "Sum: 6" is what `# 6` claims of print("Sum:", total), and "0, 1, 2" what a loop prints.
    endings = [printed, ", ".join(ours)]
    if len(ours) == 1 and marking is not Marking.BLOCK:
        endings += [printed[gap.end() :] for gap in re.finditer(r"(?:[:=>?]|\b(?:is|are)) +", printed[:300])]
        endings += re.findall(r"(?<=[^\W\d_] )[^\w\s]?\d[\d,.]*\S*?(?=\.?$)|(?<= )(?:[Tt]rue|[Ff]alse)$", printed[-60:])
    claimed = re.sub(r",? +(?:and )?then +| +followed by +", ", ", claimed) if len(ours) > 1 else claimed
    return _best(_line_agrees(ending, claimed, script) for ending in dict.fromkeys(endings))


def _forms(claimed: str) -> list[str]:
    """The claim as it stands, and without its markup, its label, its working and its explanation."""
    plain = re.sub(r"^[-*] +|`|\*\*", "", claimed)
    forms = [claimed, plain, *(plain[: cut.start()] for cut in _EXPLANATION.finditer(plain[:400]))]
    forms += [re.sub(r"^[^\W\d_][\w ]*(?::| is| =) +|^.*\S +(?:=|[-=]>|→) +", "", form) for form in forms]
    forms += [form.rstrip(".;,") for form in forms]
    quoted = (whole_literal(form) for form in forms if form[:1] in ("'", '"'))
    return list(dict.fromkeys([*forms, *(found.value for found in quoted if found and isinstance(found.value, str))]))


def _line_agrees(printed: str, claimed: str, script: ScriptInfo) -> bool | None:
    if printed == claimed:
        return True
    if (rough := _ABOUT.sub("", claimed)) != claimed:
        return _best(_same(printed, form, script, rough=True) for form in _forms(rough)) or None
    agreed = _best(_same(printed, form, script) for form in _forms(claimed))
    # The wording of the language's own messages changes between versions.
    is_message = script.catches and len(set(_WORD.findall(printed)) - script.words) > 2
    return None if agreed is False and (is_message or " at 0x" in printed) else agreed


def _tokens(text: str, script: ScriptInfo) -> list[str]:
    text = _TYPE_NOTE.sub(lambda note: note[1] or "", script.respell(text))
    return _TOKEN.findall(re.sub(r'["‘’“”]', "'", text.replace("\\n", " ").replace("−", "-")))


def _same(printed: str, claimed: str, script: ScriptInfo, rough: bool = False) -> bool | None:
    if re.search(r"\d(?:\.\.\.|…)", claimed):
        claimed, rough = re.sub(r"(?<=\d)(?:\.\.\.|…)", "", claimed), True
    is_exact = script.is_exact and not rough
    if printed.startswith(("[", "array(")) and not re.search(r"^\[[^\]]*,", printed):  # an array, written as a list
        printed, claimed = (re.sub(r"^array\((.*)\)$", r"\1", one, flags=re.DOTALL) for one in (printed, claimed))
        printed, claimed, is_exact = printed.replace(",", " "), claimed.replace(",", " "), False
    if not re.search(r"\d,\d", printed) and re.fullmatch(r"\d{1,3}(?:,\d{3})+", claimed):
        claimed = claimed.replace(",", "")
    ours, theirs = _tokens(printed, script), _tokens(claimed, script)
    if len(ours) == len(theirs):
        agreed = _worst(_same_token(*pair, is_exact, rough) for pair in zip(ours, theirs, strict=True))
        if agreed is not False:
            return agreed
    values = [whole_literal(script.respell(text)) for text in (printed, claimed) if "{" in text]  # in any order
    return (
        len(values) == 2 and values[0] is not None and values[1] is not None and same(values[0].value, values[1].value)
    )


def _same_token(printed: str, claimed: str, is_exact: bool, rough: bool) -> bool | None:
    if printed == claimed:
        return True
    if not all(re.match(r"-?\d", text) for text in (printed, claimed)) or not re.search("[.e]", printed + claimed):
        return False
    ours, theirs = float(printed), float(claimed)
    shown, given = (len(re.sub(r"^[^.]*\.?|e.*", "", text)) for text in (printed, claimed))
    if math.isclose(ours, theirs, rel_tol=1e-12, abs_tol=1e-14):
        return not is_exact or min(shown, given) >= 10
    step = 10.0 ** (int(claimed.partition("e")[2] or 0) - given) if abs(theirs) < 1e300 else 0
    is_cut = abs(ours - theirs) < step * (1 if abs(ours) > abs(theirs) else 0.5001)
    if is_cut and given < shown and (rough or (shown >= 5 and given)):  # long, and shortened for the reader
        return rough or given > 1 or None
    return min(shown, given) >= 7 and math.isclose(ours, theirs, rel_tol=1e-7)


def _may_differ(printed: str, claimed: str, script: ScriptInfo) -> bool:
    if re.search(r"\.\.\.|…", claimed) and not re.search(r"\.\.\.|…", printed):
        return True
    if {*_VARIES.findall(claimed)} - {*_VARIES.findall(printed)}:
        return True
    may_be_timings = script.reads_clock and (
        not _LIST.search(claimed) or _LIST.findall(printed.replace(" ", "")) == _LIST.findall(claimed.replace(" ", ""))
    )
    if may_be_timings and (not re.search(r"\d", claimed) or _without_figures(printed) == _without_figures(claimed)):
        return sorted(_WORD.findall(printed)) != sorted(_WORD.findall(claimed)) or bool(re.search(r"\d", claimed))
    ours = sorted(re.findall(r"\w+", printed))
    is_reordered = any(ours == sorted(re.findall(r"\w+", form)) for form in _forms(claimed))
    return is_reordered and (script.is_unordered or bool(re.search(r"\{[^{}:]*\}|Counter\(", printed)))


def _without_figures(text: str) -> str:
    return re.sub(r"[\d.]+(?:e-\d+)?|\s", "", text)


def _is_quotation(printed: str, claimed: str, marking: Marking, script: ScriptInfo, statement: str) -> bool:
    """Whether the claim gives the output itself. Words that the code has never seen only describe it."""
    shown = set(_WORD.findall(printed))
    if marking is Marking.BLOCK:
        new_words = set(_WORD.findall(claimed)) - shown - script.words
        is_described = len(new_words) > 1 and len(claimed.split()) > len(printed.split())
        has_stand_in = any(one not in printed for one in re.findall(r"<[a-z_ -]+>|^\(.*[a-z] .*\)$", claimed))
        return bool(whole_literal(claimed)) or not (is_described or has_stand_in)
    if len(_lines(printed)) > 1 and "\n" not in claimed:
        # One line on many may speak of any one of them.
        count = max(len(claimed.split(",")), len(claimed.split()))
        if count < len(_lines(printed)) or any(_line_agrees(line, claimed, script) for line in _lines(printed)[:50]):
            return False
    first = re.sub(r"`|\*\*", "", claimed)
    cut = _EXPLANATION.search(first)
    forms = [first, first[: cut.start()]] if cut else [first]
    return any(_resembles(printed, form.rstrip("."), marking, script, statement) for form in forms)


def _resembles(printed: str, claimed: str, marking: Marking, script: ScriptInfo, statement: str) -> bool:
    shown, words = set(_WORD.findall(printed)), set(_WORD.findall(claimed))
    ours, theirs = _tokens(printed, script), _tokens(claimed, script)
    is_bare = marking is Marking.BARE
    if not re.search(r"\w|\[\]|\{\}|''|\"\"", claimed) or (
        re.search(r"\d +[-+*/%^x×]+ +\d", claimed) and "=" not in printed
    ):
        return False
    if is_bare and claimed[:1].isdigit() and not re.search(r"\d", printed) and shown - _VALUE_WORDS:
        return False  # the place of this line in the output
    if is_bare and claimed[:1] in "[(" and claimed[-1:] in ")]" and not re.search(r"[\[({]", printed):
        return False  # a range, a shape or a footnote
    if whole_literal(script.respell(claimed)) or whole_literal(claimed):
        return True
    if claimed not in statement and ours[:2] == theirs[:2] and ours[-1] == theirs[-1] and ours[-1] in ")]}":
        return True
    if is_bare and (claimed in statement or not set(theirs) - set(ours)) and len(ours) != len(theirs):
        return False  # it names a part of the statement, or of the output
    if len(ours) == len(theirs) > 2 and 2 * sum(map(str.__eq__, ours, theirs)) >= len(ours):
        return True
    if not words - _VALUE_WORDS:
        return bool(words) or not is_bare or _without_figures(printed)[-1:] == _without_figures(claimed)[-1:]
    if not shown - _VALUE_WORDS or (is_bare and words <= set(_WORD.findall(statement)) and not words & shown):
        return not is_bare and words <= script.words
    if words <= shown | script.words and len(theirs) <= 2 * len(ours) + 2:
        return True
    if is_bare:
        is_slice = len(ours) == 1 and claimed in script.strings
        return is_slice or (
            fuzz.ratio(sorted(printed.lower()), sorted(claimed.lower())) >= 80 and len(ours) == len(theirs)
        )
    return len(claimed.split()) <= len(printed.split()) and not claimed.lower().startswith(("the ", "a ", "an "))
