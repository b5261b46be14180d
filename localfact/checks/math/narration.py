"""The sentences of a solution that speak of the problem or the method, and so hold no fact to look up."""

import re

from localfact.text.sentences import split_sentences
from localfact.text.words import content_words, find_names
from localfact.types import Span

_WORD = re.compile(r"[^\W\d_]{2,}(?:['’][^\W\d_]+)?")
# A name before one of these is that of a method: "L'Hôpital's rule", "the Pythagorean identity".
_METHOD = re.compile(
    r"(?:[A-Z][\w'’-]*[ -]){1,3}(?:[Rr]ule|[Tt]heorem|[Ff]ormula|[Ii]dentit|[Mm]ethod|[Ss]eries|[Ee]limination|[Tt]est"
    r"|[Ll]aw|triangle|expansion|sum|lemma|algorithm|number|constant)(?: of [A-Z]\w+)?"
)
_HISTORY = re.compile(
    r"\b(?:(?:discover|invent|publish|introduc|develop|nam|coin|us|prov|solv|studi|pos|deriv|creat|formulat)ed|known"
    r"|first) (?:by|in|after|since)\b|\b(?:century|born|died|ancient|BCE?|AD)\b|\b(?:in|since|around) (?:1\d|20)\d\d\b"
)
_SPEAKS_TO_THE_READER = re.compile(
    r"\b(?:[Ww]e|[Yy]ou|I|[Ll]et|us|me|our|your)\b|^\W*(?:Sure|Of course|Certainly|Great|Hope|Happy|Here|Okay"
    r"|Absolutely|Feel free)"
)
_MATHEMATICS = re.compile(
    r"(?:step|answer|result|solution|solv|equa|inequalit|express|term|side|factor|expan|simplif|simple|distribut"
    r"|combin|collect|cancel|substitut|eliminat|isolat|rearrang|rewrit|writ|add|subtract|multipl|divi|squar|cub|root"
    r"|power|expon|base|log|deriv|differen|integr|antideriv|limit|bound|sum|series|sequence|product|quotient|chain"
    r"|rule|formula|identit|theorem|method|constant|coefficient|variable|unknown|value|function|polynomial|quadratic"
    r"|linear|binomial|trinomial|numerator|denominator|fraction|ratio|sign|positive|negat|zero|nonzero|real|complex"
    r"|imaginary|interval|endpoint|domain|extraneous|candidate|valid|check|verif|confirm|evaluat|comput|calculat|plug"
    r"|appl|use|using|find|determin|matri|row|column|entr|diagonal|minor|cofactor|adjug|adjoint|inver|transpos|eigen"
    r"|angle|sine|cosine|tangent|quadrant|radian|degree|period|parabola|graph|slope|curve|axis|converg|diverg|infinit"
    r"|indeterminate|form|notation|case|test|point|number|integer|common|like|absolute|radical|argument|inner|outer"
    r"|inside|outside|left|right|top|bottom|final|total|conclu|approach|tend|satisf|true|false|correct|original|system"
    r"|pair|group|discriminant|defin|undefin|exist|flip|revers|swap|move|set|split|leading|geometric|arithmetic"
    r"|conjugate|continu|part|trig|reference|unit|circle|work|hold|match|order|dimension|direction|critical|region"
    r"|problem|given|get|giv|take|start|first|second|third|next|both|each|pattern|middle|triangle|notic|remember"
    r"|recall|think|key|idea|trick|mistake|perfect|times|becom|leav|remain|appear|mean|choos|pick|follow|standard"
    r"|exact|approximat|round|decimal|area|odd|even|larg|small|repeat|twice|further|rais|reciproc|symmetr|axes|cross"
    r"|intersect|asymptot|dominat|grow|vanish|telescop|restrict|exclu|reject|discard|includ|strict|open|clos|bracket"
    r"|parenthes|foil|scalar|vector|singular|invertible)"
)
_GRAMMAR = frozenset(
    """the an of to in on at by for from with and or but so is are was be been it its it's this that these those there
    then now as if since because when where which what not no has have do does can will must only also just all into
    than them they their here one two three out up down between more same other any every again still therefore thus
    hence""".split()
)
_OPENS_A_STEP = re.compile(r"(?:First|Second|Third|Next|Finally|Step|Total|Answer|Let|\w+ing|\w+ly)\b")
_SHARE = 0.4


def talk(text: str, prose: str, prompt: str) -> list[Span]:
    """`prose` is the text with § for its formulas. A sentence with a name or a date of its own is never talk."""
    known = set(_WORD.findall(prompt.lower()))
    return [sentence for sentence in split_sentences(prose) if _is_talk(sentence.of(prose), sentence.of(text), known)]


def story(text: str, prompt: str) -> list[Span]:
    """The sentences of a word problem's solution that bring in no name of their own."""
    known = content_words(prompt).keys()
    return [
        sentence
        for sentence in split_sentences(text)
        if all(
            content_words(name.of(sentence.of(text))).keys() <= known
            for name in find_names(sentence.of(text))
            if not _OPENS_A_STEP.match(sentence.of(text), name.start)
        )
    ]


def _is_talk(prose: str, text: str, known: set[str]) -> bool:
    plain = _METHOD.sub("rule", prose)
    words = [word for word in _WORD.finditer(plain) if word[0].lower() not in _GRAMMAR]
    foreign = [word for word in words if word[0].lower() not in known and not _MATHEMATICS.match(word[0].lower())]
    is_heading = (
        len(words) <= 6
        and (text.lstrip().startswith(("#", "**")) or plain.rstrip().endswith(":"))
        and not re.search(r" (?:is|was|are|were|has) ", plain)
    )
    names = [
        word
        for word in foreign
        if word[0].istitle() and re.search(r"[^\W\d_],? +\Z", plain[max(0, word.start() - 4) : word.start()])
    ]
    if _HISTORY.search(text) or (names and not is_heading):
        return False
    is_mathematical = len(foreign) <= (1 - _SHARE) * len(words) or (
        "§" in plain and re.search(r"[=<>^\\≤≥]", text) is not None and len(foreign) <= 4
    )
    return is_heading or is_mathematical or len(words) <= 1 or _SPEAKS_TO_THE_READER.search(plain) is not None
