"""French words for values."""

from localfact.text.lexicons.base import Lexicon, counted

_ORDINAL_STEMS = "deux trois quatr cinqu six sept huit neuv dix onz douz treiz quatorz quinz seiz".split()

FRENCH = Lexicon(
    cardinals={
        "quatre[- ]vingts?|huitante": 80,
        **counted("zéro une? deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize", 0),
        **counted("vingt trente quarante cinquante soixante septante", 20, 10),
        "nonante": 90,
    },
    ordinals={"premi(?:er|ère)s?": 1, **counted(" ".join(f"{stem}ièmes?" for stem in _ORDINAL_STEMS), 2)},
    scales={
        "douzaines?": 12,
        "cents?": 100,
        r"mille\smilliards|billions?": 1e12,
        "mille|milliers?": 1e3,
        "millions?": 1e6,
        "milliards?|mds?|mrds?": 1e9,
    },
    joint=r"(?:[\s-]et(?=[\s-](?:un|onze))(?:(?<=te.et)|(?<=gt.et)))?[\s-]",
    lone_scale="(?<!pour.)cent|mille",
    ordinal_ending=r"(?:er|re|ère|[èe]me|e|nde?)\b",
    units={
        "millimètres?": "mm", "centimètres?": "cm", "kilomètres?": "km", "mètres?": "m", "miles?": "mi",
        "pieds?": "ft", "pouces?": "in", "hectares?": "ha", "millilitres?": "ml", "litres?": "l",
        "milligrammes?": "mg", "kilo(?:gramme)?s?": "kg", "grammes?": "g", "tonnes?": "t", "secondes?": "sec",
        "minutes?": "min", "heures?": "h", r"jours?\souvr(?:é|able)s?": "working day", "jours?": "day",
        "semaines?": "week", "mois": "month", "ans?|années?": "year", "décennies?": "decade",
        "kilowattheures?": "kWh", "mégawatts?": "MW", "Mo": "MB", "Go": "GB", "To": "TB",
        r"points?\sde\spourcentage": "percentage point", r"pour\s?cents?": "%",
        r"dollars?(?:\s(?:américains?|US))?": "$", "euros?": "€", r"livres?\ssterling": "£", "yens?": "JPY",
        "yuans?": "CNY", "roubles?": "₽", r"degrés?\sCelsius": "°C", r"degrés?\sFahrenheit": "°F",
    },
    compounds={
        "²": r"{}\scarrés?", "³": r"{}\scubes?", "/h": r"{}\s(?:par\s|à\sl['’])heure", "/s": r"{}\spar\sseconde",
    },
    before_unit=r"\s?(?:(?:(?<=ion.)|(?<=ions.)|(?<=ard.)|(?<=ards.))(?:de\s|d['’]))?",
    no_unit=r"\s[lmt]['’]",
    periods={
        r"quotidien\w*": "day", r"hebdomadaire\w*": "week", r"mensuel\w*": "month", r"annuel\w*": "year",
    },
    clock=r"(?:(?<=[àÀ]\s)|(?=\d\d?\s?h\s?[0-5]\d\b)|(?=\d\d?\sheures?\sd(?:u\s(?:matin|soir)|e\sl.après)))"
    r"(?P<own_hour>[012]?\d)\s?(?:heures?|h)(?:\s?(?P<own_minute>[0-5]\d))?\b(?!\s(?:par|de\s(?!l.après))|/)"
    r"(?:\s(?:(?P<morning>du\smatin)|(?P<afternoon>du\ssoir|de\sl['’]après-midi)))?",
    months=(
        "janvier|janv", "février|févr", "mars", "avril|avr", "mai", "juin", "juillet|juil", "août",
        r"septembre|sept(?=\.)", "octobre|oct", "novembre|nov", "décembre|déc",
    ),
    dates=(
        r"(?P<day>[0-3]?\d)[./](?P<month>1[0-2]|0?[1-9])[./]<year>",
        r"(?P<day>[0-3]?\d)(?:er)?\s<month>(?:\s<year>)?",
        r"<month>\s<year>",
        r"(?<=années\s)(?P<decade>[12]\d\d0|[2-9]0)\b",
        r"(?P<century>[IVX]{1,5}|[12]?\d)(?:er|[èe]me|e|ᵉ)\ssiècle(?P<era>\sav(?:ant|\.)\sJ)?",
        r"(?P<year>\d{1,4})\s(?:(?P<era>av(?:ant|\.))|apr(?:ès|\.))\sJ(?:\.?-?C|ésus-Christ)\b",
    ),
    before_year="en|depuis|dès|année|avant|après|entre|et",
    pronoun="Ils?|Elles?|Son|Sa|Ses|Leurs?",
    phrases={
        "at most": "au plus|au maximum|jusqu['’]à|pas plus de",
        "at least": "au moins|au minimum|pas moins de",
        "above": "plus d(?:e|['’])|supérieure?s? à",
        "below": "moins d(?:e|['’])|inférieure?s? à",
        "about": "environ|près de|presque|à peu près|quelque",
        "range": "à|et|ou",
        "ceiling": "jusqu['’]à|moins de|au plus",
        "limit": "peut|peuvent|plafond|jusqu",
        "after": "après",
        "before": "avant",
        "one": "une?|premi(?:er|ère)s?",
        "half": "moitié",
        "per": "par|chaque",
        "negation": "(?-i:[Pp]as)(?! (?:seulement|plus de|moins de|de deux))|jamais|aucune?",
    },
)  # fmt: skip
