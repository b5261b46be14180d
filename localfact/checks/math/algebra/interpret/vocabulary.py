"""The words of problems and of solutions. In the patterns for a prompt, # stands for a formula."""

import re


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


# In a prompt

MAY_SET_A_PROBLEM = _cue(
    r"[=^<>≤≥\\√∫∑²³ˣ!|]|\*\*|\d[a-zх](?![a-z])|\b[a-z] ?[-+*/] ?[\d(]|\[ ?[-\d[]|\.\.\.|…"
    r"|\b(?:(?:arc)?(?:sin|cos|tan|sec|csc|cot)|log|ln|sqrt|exp|gcd|lcm)[hknxy]?(?![a-z])"
    r"|deriv|differenti|integra|limit|sum of|add up|squared|matrix|sequence|series|logarithm|sine\b|tangent"
    r"|factori[sz]"
)
# The answer to these is an approximation, or holds in another algebra.
OTHER_MATHEMATICS = _cue(
    r"\b(?:trapez|simpson|newton'|newton-|euler's method|riemann|midpoint|bisect|taylor|maclaurin|iterat|field\b"
    r"|ring\b|boolean|binary|octal|hexadec)"
)
_TENDS = r"(\bas \W{0,2}[a-z] ?(?:→|->|\\to|approaches) ?-?\d+)"
_SIDE_END = r"\}?(\$|\\\))?(?= ?[.,?]|\s*$| of )"
# Before its formulas are found
SPOKEN = {
    _cue(said): meant
    for said, meant in {
        r"^\W*(?:problem|question|exercise|q) ?\d+[.:)](?!\d)": "",
        r"(?:is )?(?:less|smaller) than or equal to|is at most": "≤",
        r"(?:is )?(?:greater|larger) than or equal to|is at least": "≥",
        r"(?:is )?(?:less|smaller) than": "<",
        r"(?:is )?(?:greater|larger) than": ">",
        r"(?<=limit )(of .{1,200}) at (\W{0,2}[a-z]) ?=": r"\1 as \2 →",
        rf"{_TENDS}\^?\{{?[+⁺]{_SIDE_END}": r"\1\2 from the right",
        rf"{_TENDS}\^?\{{?[-−⁻]{_SIDE_END}": r"\1\2 from the left",
        r" squared\b": "^2",
        r" cubed\b": "^3",
        r"in the form \W*a?\(x ?[-+−] ?[a-z]\)(?:\^2|²) ?[-+−] ?[a-z]\b(?:\$|\\\))?": "in vertex form",
    }.items()
}
PARAPHRASES = {
    r"(?:matri\w+|polynomials?|expressions?|binomials|vectors) #": r"\1",
    r"(?:instantaneous )?rate of change|(?:slope|gradient) of (?:tangent(?: line)?|curve|graph)": "derivative",
    r"area (?:between|bounded by|enclosed by) (?:curve |graph of )?# (?:, )?and x axis": r"area under \1",
    r"(?:pull|take|factor) out (?:(?:greatest |highest )?common factor|gcf)(?: from)?": "factor",
    r"(?:range|set) of values": "values",
    r"over (?:reals|real numbers)": "real",
    r"(?:cross|cut|meet|intersect|hit)(?:e?s)? x axis|x intercepts?": "zeros",
    r"(?:points? of )?intersect(?:ion)?s?(?: points?)?|meet|cross": "solve",
    r"(?:make|rearrange to make) # subject(?: of)?": r"solve for \1",
    r"what happens to": "limit",
    r"(left|right) (?:hand|sided) limit (.*#)": r"limit \2 from \1",
    r"add up|closed form for sum|closed form for": "sum",
    r"over complex numbers": "complex",
    r"converges?(?: or diverges?)?(?! to)(?=.* (?:what|find|value|sum|evaluate) )": "",
    r"whether(?= (?:series |integral |limit )?#)": "",
    r"(?:wrong|correct|right)(?= answer)|(?:is )?not (?:needed|required)": "",
}
ARTICLES = frozenset("the a an this these that following given below exact exactly its".split())
FILLERS = frozenset(
    """, what what's whats is are was be does do did equal equals to how much calculate compute evaluate solve find
    determine work figure out value values of result expression expressions equation equations inequality inequalities
    please pls plz can could would will you tell me my your show it if answer answers question problem and let let's
    suppose assume assuming consider hey hi hello ok okay so now then quick quickly thanks thank help give only just
    final put in within as with get when where for at i i'm i've need want like know am stuck on trying have has having
    trouble homework we us all every any real complex numbers number solution solutions set system linear quadratic
    cubic polynomial polynomials rational radical exponential logarithmic trigonometric trig absolute compound
    simultaneous simultaneously function functions defined by such satisfy satisfies satisfying which true hold holds
    make makes there enter separated commas list state write express obtain matrix matrices 2x2 3x3 4x4 2×2 3×3
    arithmetic geometric sequence series progression infinite finite interval lies lie angle curve graph line point
    possible here here's about go lines parabola formula rearrange leave up converges ordered pair pairs trinomial
    binomial product fraction both exists exist whose terms angles take should from into yes equation's привет спасибо
    скажи подскажи чему равно равна равен вычисли вычислите реши решите найди найдите пожалуйста значение выражение
    выражения уравнение уравнения неравенство систему уравнений корень корни
    解方程 解不等式 解方程组 计算 求 求解 的值""".split()
)
# A sentence with no formula is passed over, unless it has one of these.
MATTERS = _cue(
    r"\b(?:positive|negative|nonnegative|integers?|whole|natural|real|complex|sum|product|difference|ratio|add"
    r"|multiply|divide|subtract|large\w*|small\w*|great\w*|least|most|max\w*|min\w*|many|numbers? of|remainder"
    r"|quotient|coefficient|degrees?|radians|domain|range|deriv\w+|differenti\w+|integra\w+|anti\w+|limit|determinant"
    r"|inverse|invert|transpose|trace|rank|eigen\w+|factor\w*|expand\w*|simpl\w+|round\w*|nearest|prove|verify|whether"
    r"|correct|wrong|mistake|not|also|then|next|vertex|intercepts?|slope|area|volume|roots?|zeroe?s|digits?|mod\w*"
    r"|base|terms?|exclu\w+|form|quadrant|acute|obtuse|twice|half|what|which|find|calculate|compute|determine|square\w*"
    r"|rationali\w+|partial|value|why|critical|tangent|reciprocal|double|triple|times|plus|minus|over|cube\w*|power"
    r"|percent\w*|average|mean|even|odd|prime|rational|except|without|between|each|nonzero|hal[fv]e|opposite|negat\w+"
    r"|distance|vanish\w*|increas\w+|decreas\w+|more|less|other|last|after|before|plug\w*|substitut\w+|normal"
    r"|implicit\w*|converge\w*|approximat\w+|estimat\w+)\b|[^\W\da-z]"
)
ASKS_TO_SOLVE = _cue(r" (?:solv\w+|solutions?|roots|zeroe?s|satisf\w+|(?:what|which|find|values?) (?:\S+ )?#) ")
ROUNDING = (
    r"(?:round\w* )?(?:your answers? |answers? |it |result )?(?:correct |accurate )?to "
    r"(?:nearest \w+(?: number)?|(?:#|\w+) (?:decimal places?|decimals|significant \w+))"
)
_METHODS = (
    r"quadratic formula|elimination|substitution|# substitution|u substitution|factoring|factori[sz]ation|parts"
    r"|integration by parts|completing square"
    r"|(?:[\w']+ ){1,3}(?:rules?|formulas?|identit\w+|method|theorem|expansion|laws|properties)"
    r"|partial fractions|first principles|(?:limit )?definition(?: of derivative)?|gaussian elimination"
    r"|row reduction|logarithms|logs|foil|grouping|hand|calculator"
    r"|properties of \w+|unit circle|difference of \w+"
)
MANNER = (
    rf"(?:by using|using|use|by|with|via|from|apply\w*) (?:{_METHODS})(?: method)?|step by step|(?:show\w*|explain\w*"
    r"|include|with)(?: me)?(?: all)?(?: of)?(?: your| each| every)? (?:work\w*|steps?|reasoning|how)|(?:walk"
    r"|take) me through|explain|reason|think|briefly|carefully|completely|fully|if possible|as (?:far"
    r"|much) as possible|(?:in|using|as) (?:interval|set(?: builder)?) notation|as (?:common |single )?fraction"
    r"|as decimal|in radians|in degrees|(?:and )?(?:check|verify) (?:your |for )?(?:answers?|solutions?|work|result"
    r"|extraneous \w+)|in terms of #(?:(?: , #)*(?: ,)? and #)?|in (?:standard |simplest radical |surd |radical )?form"
    r"(?: #)?(?= ,| $)|over (?:integers|rationals)(?= ,| $)|(?:without|do not use|don't use) (?:using )?(?!brackets"
    r"|parentheses)[\w']+(?: rule)?|no calculator|general|non ?zero(?= ,| $)|(?:and )?(?:(?:combine"
    r"|collect) like terms|tidy(?: it)? up)|(?:using |with )(?:only )?positive exponents(?: only)?"
)
FORMS = {
    "factored": (
        r"factor(?:i[sz]ed?|ed(?: form)?|i[sz]ation)?|as product(?: of (?:\w+ )?factors)?|into (?:\w+ )?factors"
        r"|разложи(?:те)? на множители|因式分解|分解因式"
    ),
    "a completed square": r"complete square|(?:in |to )?vertex form",
    "partial fractions": r"(?:decompose )?(?:into )?(?<!using )(?<!by )partial fractions?(?: decomposition)?|decompose",
    "one logarithm": r"(?:as |into )?(?:single|one) log(?:arithm)?|condense",
    "rationalised": r"rationali[sz]e(?: denominator)?",
    "expanded": (
        r"expand(?:ed)?|expansion|multiply out|(?:without|remove) (?:brackets|parentheses)|distribute|(?:as"
        r"|into) polynomial|раскрой(?:те)? скобки|展开"
    ),
    "simplified": r"simplif(?:y|ied)(?: form)?|simplest form|reduce|lowest terms|combine|упрости(?:те)?|化简",
}
FUNCTIONS = {
    "square root": "sqrt",
    "cube root": "cbrt",
    "ln|natural log(?:arithm)?": "ln",
    "det": "det",
    "sine?": "sin",
    "cos(?:ine)?": "cos",
    "tan|(?<!of )tangent|(?<=value of )tangent": "tan",
}

# In a response, where § stands for a formula

ANSWER = _cue(r"\banswers?(?: (?:is|are)\b| *:| *\n)|ответ|答案|答[:：]")
CONCLUSION = _cue(
    r"\b(?:answers?|results?|solutions?|therefore|thus|hence|so|finally|final|conclu\w+|roots? (?:is|are)|ответ"
    r"|итак)\b|所以|答"
)
NAMES_THE_ANSWER = _cue(r"\b(?:answers?|solutions?|roots?|zeroe?s|eigenvalues?|only)\b|ответ|答")
RESUMES = _cue(
    r"\b(?:answers?|therefore|thus|hence|conclu\w+|final|so,? the|solutions? (?:is|are|set)|only \w* ?solution|ответ)\b"
)
CHECKING = _cue(r"\b(?:check\w*|verif\w+|confirm\w*|sanity|note|tip|remark|test\w*|провер\w+)\b|验")
# The formula that follows is a condition, a reason or an example.
SUBORDINATE = _cue(
    r"\b(?:since|because|where|whenever|provided|as long as|assuming|except|if|unless|for example|e\.g|such as|not|than"
    r"|(?:at|when|for|as|with|using|into)(?= +$)|при|если)\b"
)
INTRODUCES = _cue(
    r"(?:^|[\n:.!,(—=]|§{9} *(?:→|\\to)|\b(?:is|are|be|equals?|gets?|gives?|us|have|obtain|yields?|leaves|leaving"
    r"|giving|becomes|it's|that's|namely|(?:simplif|reduc|tend|converg|evaluat|expand|factor|com|equal|sum|add|work|go"
    r"|integrat|differentiat|round)\w*(?: \w+)? (?:to|as|into)|approaches|so|thus|therefore|hence|or|and|interval|set"
    r"|notation|form|equivalently|written as|at|just|simply|exactly|about|approximately|roughly|are at|равн\w+|равен"
    r"|это)|[是为])\s*$"
)
TELLS_A_RESULT = re.compile(r"\bThe (?:[a-z]+ ){1,2}is +(§)")
REJECTS_NEXT = _cue(r"\b(?:reject|discard|exclude|ignore|drop|rule out|eliminate|throw out)\w*(?: \w+){0,3}\s*$")
REJECTS_LAST = _cue(
    r"[\s(]*(?:which |must be |is |are |being |an? |gets )*(?:extraneous|rejected|discarded|excluded|invalid|impossible"
    r"|not (?:an? |valid|allowed|in |possible)|outside|fails|does ?n[o']t|cannot|can't|makes|would|не подходит|舍)"
)
REJECTION = _cue(
    r"extraneous|reject|discard|exclud|invalid|not valid|not a solution|outside|fails|n[o']t (?:work|satisf)|✗|❌"
)
RESTATES = _cue(
    r"\b(?:notation|equivalent\w*|that is|that's|i\.e|or|written|alternatively|decimal|form|same as|approximately)\b"
)
LISTS = _cue(r"(?:[\s,;•-]|\b(?:and|or|и|или)\b|或者?|和|\((?:\w+ ){1,2}[\w§]+\s*\))*")
IN_WORDS = {
    "nothing": _cue(
        r"\bno (?:real |valid )?(?:number )?(?:solutions?|roots?|zeroe?s)\b|empty set|inconsistent|нет (?:решений"
        r"|корней)|无解"
    ),
    "reals": _cue(r"\b(?:all|every|any) real (?:numbers?|values?|§)"),
    "many": _cue(r"infinitely many"),
    "undefined": _cue(
        r"does ?n[o']t exist|\bDNE\b|diverge(?:s|nt)|not invertible|no inverse|is (?:singular|undefined)"
    ),
}
SUPPOSES = _cue(
    r"\b(?:if|when|where|for|at|try\w*|test\w*|check\w*|case|suppose|assum\w+|let|set\w*|need|must|want|requir\w+"
    r"|domain|denominators?|undefined|exclud\w+|restrict\w+|critical|boundar\w+|pick|choos\w+|plug\w*|substituting"
    r"|reference)\b"
)
REWRITES = _cue(r"\b(?:expand|expansion|distribut|factor|simplif|combin|identity|rewrit|раскр|разлож)|展开|分解")
