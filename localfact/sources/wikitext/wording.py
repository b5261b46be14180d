"""Templates that wrap words, and those that are safe to drop."""

import re

from localfact.sources.lines import GAP, raised
from localfact.sources.wikitext.call import Call, Renderer, each
from localfact.sources.wikitext.marks import BREAK, UNKNOWN, literal

# Citations, footnotes, pronunciations, remarks to editors, icons and layout.
_SILENT_STARTS = (
    r"cite|citation|sfn|harv(?!txt)|efn|refn|notetag|ipac|ipa-|respell|pronunciation|audio|use |pp-|r from"
    r"|wikisource|flagicon|flagdeco|increase|decrease|party shading|party color|col-|div col|s-|toc|defaultsort"
    r"|displaytitle|#tag|multiple image|location map|sidebar|navbox|campaignbox|cref|cnote|ref label|note label"
    r"|legend|better source|unreliable|update|clear|infobox mapframe"
)
_SILENT_ENDS = r" needed| inline|-inline|-stub| sidebar| icon|\?"
_SILENT_NAMES = (
    r"r|rp|ref|note|cn|fact|when|who|whom|by whom|where|which|why|how|clarify|dubious|vague|specify|verify source"
    r"|failed verification|dead link|webarchive|cbignore|according to whom|who says|weasel|or|original research"
    r"|anchor|anchors|main|main article|see also|see|further|details|about|for|redirect|other uses|distinguish"
    r"|reflist|short description|isbn|issn|oclc|doi|in lang|steady|gain|loss|profit|nochange|growth|-|listen|portal"
    r"|shy|wbr|zwj|zwsp|lrm|rlm|0|pad|hs|hidden sort key|ntsh|color box|colorbox|colour box|endplainlist|endflatlist"
    r"|nobreak end|inflation-fn|inflation/fn|efn-ua|open access|closed access|subscription required"
    r"|registration required|pn|dagger|image frame|wide image|post-nominals|postnominals|postnom|jstor|pmid|wayback"
    r"|bar box|地区用词|各地中文名|maplink|linkflag|clade|cladex|cladogram|chart|noteta|notefoot|reftag|rp\d"
    r"|main other|нет аи|нет источника|уточнить|переход|якорь|мфа|флаг|ref-.*|источник.*|来源请求|來源請求"
)
SILENT = re.compile(f"(?:{_SILENT_STARTS}).*|.*(?:{_SILENT_ENDS})|{_SILENT_NAMES}")
DISAMBIGUATION = re.compile(
    r"(?:[\w ]+ )?disambiguation(?: cleanup)?|disambig|disamb|dab|hndis|geodis|numberdis|неоднозначность|многозначность"
    r"|消歧义|消歧義|пояснение"
)
_LIST_MARKER = re.compile(r"\n[*#:; ]*")
_CONSTANTS = {
    "nbsp, nbs, space, spaces, sp, thinsp, thin space, hair space, hsp, figure space, fsp, emsp, ensp, nnbsp": " ",
    "snd, spnd, sndash, spaced ndash, spaced en dash, dash, snds": " – ",
    "ndash, en dash, endash, --": "–",
    "mdash, em dash, emdash, mdashb": "—",
    "·, dot, middot, •, bull, bullet, *, br, break, pb, parabr, paragraph break": BREAK,
    "nbhyph, nbh, hyphen": "-",
    "', `": "'",
    "'s": "'s",
    "' \", '\"": "'\"",
    "\" ', \"'": "\"'",
    '-"': '"',
    "!": "|",
    "!!": "||",
    "=": "=",
    "!(": "[",
    ")!": "]",
    "colon": ":",
    "\\": " / ",
    "eqm": "⇌",
    "kia": " (killed in action)",
    "pow": " (prisoner of war)",
    "okina": "ʻ",
    "ayin": "ʿ",
    "hamza": "ʾ",
    "pi": "π",
    "times": "×",
    "minus": "−",
    "plusminus": "±",
    "extinct": "†",
    "co2": "CO2",
    "h2o": "H2O",
    "..., …, ellipsis": "…",
}
_VERDICT_CELLS = {
    "yes, ya, y, tick, check mark, aye": "Yes",
    "no, na, n, cross, nay": "No",
    "won": "Won",
    "nom, nominated": "Nominated",
    "pending": "Pending",
    "partial": "Partial",
    "n/a": "N/A",
    "tba": "TBA",
    "unknown, dunno": "Unknown",
    "yes2, no2": "",
}
_LANGUAGES = {
    "ar": "Arabic", "de": "German", "el": "Greek", "en": "English", "es": "Spanish", "fa": "Persian", "fr": "French",
    "grc": "Ancient Greek", "he": "Hebrew", "hi": "Hindi", "it": "Italian", "ja": "Japanese", "ko": "Korean",
    "la": "Latin", "nl": "Dutch", "pl": "Polish", "pt": "Portuguese", "ru": "Russian", "rus": "Russian",
    "sa": "Sanskrit", "sv": "Swedish", "tr": "Turkish", "uk": "Ukrainian", "zh": "Chinese",
}  # fmt: skip
# The country templates that results tables use most, by their ISO or Olympic codes.
_COUNTRIES = {
    "arg": "Argentina", "aus": "Australia", "aut": "Austria", "bel": "Belgium", "bra": "Brazil", "can": "Canada",
    "che": "Switzerland", "sui": "Switzerland", "chn": "China", "prc": "China", "cze": "Czech Republic",
    "den": "Denmark", "dnk": "Denmark", "deu": "Germany", "ger": "Germany", "egy": "Egypt", "eng": "England",
    "esp": "Spain", "eu": "European Union", "fin": "Finland", "fra": "France", "gbr": "United Kingdom",
    "uk": "United Kingdom", "gre": "Greece", "grc": "Greece", "hun": "Hungary", "idn": "Indonesia", "ind": "India",
    "irl": "Ireland", "irn": "Iran", "isr": "Israel", "ita": "Italy", "jpn": "Japan", "kor": "South Korea",
    "mex": "Mexico", "ned": "Netherlands", "nld": "Netherlands", "nor": "Norway", "nzl": "New Zealand",
    "pak": "Pakistan", "pol": "Poland", "por": "Portugal", "prt": "Portugal", "rou": "Romania", "rsa": "South Africa",
    "zaf": "South Africa", "rus": "Russia", "sco": "Scotland", "swe": "Sweden", "tur": "Turkey", "ukr": "Ukraine",
    "urs": "Soviet Union", "ussr": "Soviet Union", "usa": "United States", "us": "United States",
}  # fmt: skip


def one_line(text: str) -> str:
    """A wiki list as items with breaks between them."""
    return _LIST_MARKER.sub(BREAK, "\n" + text) if "\n" in text or text.startswith("*") else text


def in_language(call: Call) -> str:
    """{{lang-de|Berlin}} and {{langx|de|Berlin}}."""
    code, *words = (call.values or [""]) if call.name == "langx" else [call.name.removeprefix("lang-"), *call.values]
    language = _LANGUAGES.get(code)
    text = ", ".join(filter(None, [*words[:2], call.get("translit")]))
    if meaning := call.get("lit", "translation") or "".join(words[2:3]):
        text += f", literally '{meaning}'"
    return f"{language}: {text}" if language and text else text


def _constant(text: str) -> Renderer:
    return lambda _: literal(text)


def _cell(default: str) -> Renderer:
    return lambda call: call.at(0) or default


def _items(call: Call) -> str:
    return BREAK.join(map(one_line, call.filled))


def _last(call: Call) -> str:
    return call.filled[-1] if call.filled else call.get("text", "content")


def _quotation(call: Call) -> str:
    text, author = call.get("text", "quote", "quotetext") or call.at(0), call.get("author", "sign") or call.at(1)
    # Quotation marks keep someone's words from reading as the page's own statement.
    return f"“{' '.join(text.split())}”" + (f" — {author}" if author else "") if text else ""


def _japanese(call: Call) -> str:
    first, *others = call.filled[:4] or [""]
    return f"{first} ({', '.join(others)})" if others else first


def _ship(call: Call) -> str:
    prefix, name = (call.at(0), call.at(1)) if call.name == "ship" else (call.name.upper(), call.at(0))
    return f"{prefix} {name}"


def _isotope(call: Call) -> str:
    return f"{call.at(0)}-{call.at(1)}" if call.at(1) else call.at(0)


def _sound(call: Call) -> str:
    """A pronunciation with a language code is an aside; a bare sound is the subject of its sentence."""
    return "" if len(call.filled) > 1 else call.at(0)


WORDING: dict[str, Renderer] = {
    **{name: render for names, text in _CONSTANTS.items() for name, render in each(names, _constant(text)).items()},
    **{name: render for names, text in _VERDICT_CELLS.items() for name, render in each(names, _cell(text)).items()},
    **{code: _constant(country) for code, country in _COUNTRIES.items()},
    **each(
        "nowrap, nobr, nobreak, small, smaller, big, larger, large, huge, midsize, center, centre, left, right, em,"
        "strong, nobold, noitalic, italic, bold, tt, mono, code, kbd, samp, var, mvar, math, sc, smallcaps,"
        "small caps, sub, u, underline, abbr, abbrlink, tooltip, vanchor, visible anchor, not a typo, notatypo, typo,"
        "dp, lcons, nihongo foot, proper name, as written, text, nq, iast, annotated link, flag, flagcountry,"
        "flagu, flag country, coat of arms, url, ipablink, ipa link, ipalink, ipaslink, music, overline, longitem,"
        "nowraplinks, keypress, key press, vr, unichar, linktext, wikt, hebrew, polytonic, nastaliq, ill,"
        "interlanguage link, interlanguage link multi, illm, link-en, le, флагификация, s, lc, uc, lcfirst, ucfirst,"
        "nihongo2, date-, rtl-para, avoid wrap, clarify span, citation needed span, cn span, cns, no wrap, gli,"
        "plain text, stn, sname, dfn, taxon italics",
        lambda call: call.get("lt", "name", "text") or call.at(0),
    ),
    **each(
        "lang, transl, transliteration, tlit, rtl-lang, script, color, colour, font color, fontcolor, font, resize,"
        "align, sort, wikt-lang, tsl, w, wp, linkcolor, colored link",
        _last,
    ),
    **each("native name, native phrase", lambda call: call.at(1)),
    **each(
        "plainlist, plain list, flatlist, flat list, ubl, ubil, ublist, unbulleted list, unbulleted indent list, hlist,"
        "bulleted list, blist, olist, ordered list, collapsible list, vunblist, grid list, tree list, cslist,"
        "comma separated entries, br separated entries, indented plainlist",
        _items,
    ),
    **each("columns-list, columns list, collist, stack", lambda call: "\n" + _last(call)),
    **each(
        "blockquote, quote, quotation, bquote, cquote, quote box, rquote, poem quote, poemquote, цитата", _quotation
    ),
    **each("nihongo, nihongo3, nihongo krt", _japanese),
    **each("uss, hms, ss, rms, mv, hmas, hmcs, hmnzs, sms, usns, ship", _ship),
    **each("nuclide, nuclide2, simplenuclide, simplenuclide2", _isotope),
    **each("chem, chem2", lambda call: "".join(call.values)),
    **each("angbr, angle bracket, angbr ipa", lambda call: f"⟨{call.at(0)}⟩"),
    **each("née, nee, né", lambda call: f"née {call.at(0)}"),
    **each("lit, lit., literal translation, literally", lambda call: f"literally '{call.at(0)}'"),
    **each(
        "нп1, нп2, нп3, нп4, нп5, iw, не переведено, не переведено 5",
        lambda call: call.get("текст") or call.at(1) or call.at(0),
    ),
    **each("bible verse, bibleverse, bibleref, bibleref2", lambda call: " ".join(call.filled[:2])),
    **each(
        "zh, lang-zh, chinese",
        lambda call: ", ".join(filter(None, [call.get("c", "s", "t") or call.at(0), call.get("p")])),
    ),
    **each("section link, slink", lambda call: " § ".join(call.filled)),
    **each(
        "vgrelease, video game release",
        lambda call: BREAK.join(
            f"{place}: {day}" for place, day in zip(call.values[::2], call.values[1::2], strict=False)
        ),
    ),
    **each("mp, mpl", lambda call: "".join(call.filled[:2]) if not call.at(0).isdigit() else " ".join(call.filled[:3])),
    **each("l1, l2, l3, l4, l5", lambda call: call.name.upper()),
    **each(
        "medalgold, medalsilver, medalbronze", lambda call: f"{BREAK}{call.name[5:]} medal, {', '.join(call.filled)}"
    ),
    **each("medalsport, medalcountry, medalcompetition", lambda call: BREAK + call.at(0)),
    **each("taxon list, species list", lambda call: BREAK.join(call.values[::2])),
    "tennis record": lambda call: f"{call.get('won')}–{call.get('lost')}",
    "ietf rfc": lambda call: f"RFC {call.at(0)}",
    "official website": lambda call: call.at(0),
    "sic": lambda call: "".join(call.values),
    "gloss": lambda call: f"'{call.at(0)}'",
    "langx": in_language,
    "ipa": _sound,
    "sup": lambda call: raised(call.at(0), after="0" if call.at(0).lstrip("-−").isdigit() else ""),
    "su": lambda call: call.get("b") + call.get("p"),
    "sortname": lambda call: f"{call.at(0)} {call.at(1)}",
    "sclass": lambda call: f"{call.at(0)}-class {call.at(1)}",
    "harvtxt": lambda call: f"{' and '.join(call.filled[:-1])} ({_last(call)})",
    "etymology": lambda call: (
        f"from {call.at(1)}" + (f" '{call.at(2)}'" if call.at(2) else "") if call.at(1) else UNKNOWN
    ),
    "un population": lambda call: "" if call.at(0) == "ref" else literal(GAP),
    # Their values are computed or looked up elsewhere, so even at a sentence's end they are gaps.
    **each(
        "inflation, inflation/year, inflation-year, #expr, #invoke, #property, #statements, wikidata,"
        "currentyear, numberof, to usd",
        _constant(GAP),
    ),
}
