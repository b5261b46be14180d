"""German words for values."""

from localfact.text.lexicons.base import Lexicon, counted

_ENDING = "e[mnrs]?"
_SHORT = r"(?:\.(?=\s(?:[€$£a-z]|Euro|Dollar|US|EUR)))?"  # its full stop may be the sentence's too

GERMAN = Lexicon(
    cardinals={
        **counted("dreizehn vierzehn fünfzehn sechzehn siebzehn achtzehn neunzehn", 13),
        **counted("zwanzig drei(?:ß|ss)ig vierzig fünfzig sechzig siebzig achtzig neunzig", 20, 10),
        "anderthalb|eineinhalb": 1.5,
        "(?<=[a-z])einhalb": 0.5,
        **counted(f"null ein(?:s|{_ENDING})? zwei drei vier fünf sechs sieben acht neun zehn elf zwölf", 0),
    },
    ordinals=counted(
        " ".join(
            f"{stem}t{_ENDING}"
            for stem in "ers zwei drit vier fünf sechs sieb ach neun zehn elf zwölf dreizehn vierzehn fünfzehn".split()
        ),
        1,
    ),
    scales={
        "dutzend": 12,
        "hundert": 100,
        f"tausend|tsd{_SHORT}": 1e3,
        f"million(?:en)?|mio{_SHORT}|mill{_SHORT}": 1e6,
        f"milliarden?|mrd{_SHORT}|mia{_SHORT}": 1e9,
        "billion(?:en)?": 1e12,
    },
    joint=r"(?:und|\s(?=[mb]illi|dutzend|tausend|hundert)|(?:(?<=ion)|(?<=ionen)|(?<=arde)|(?<=arden))\s)?",
    lone_scale="hundert|tausend",
    units={
        "[Mm]illimetern?": "mm", "[Zz]entimetern?": "cm", "[Kk]ilometern?": "km", "[Mm]etern?": "m",
        "[Mm]eilen?": "mi", "[Ff]u(?:ß|ss)": "ft", "[Zz]oll": "in", "[Ss]eemeilen?": "nmi", "Hektar": "ha",
        "qm": "m²", "Millilitern?": "ml", "Litern?": "l", "Milligramm": "mg", "Kilo(?:gramm)?": "kg", "Gramm": "g",
        "Tonnen?": "t", "Sekunden?|Sek": "sec", "Minuten?|Min": "min", "Stunden?|Std": "h",
        "(?:Kalendert|T)ag(?:e[ns]?)?": "day", "(?:Werk|Arbeits)tag(?:en?)?": "working day", "Wochen?": "week",
        "Monat(?:e[ns]?|s)?": "month", "Jahr(?:e[ns]?)?": "year", "Jahrzehnt(?:en?)?": "decade",
        "Stundenkilometern?": "km/h", "Kilowattstunden?": "kWh", "Gigawatt": "GW", "Megawatt": "MW",
        "Kilowatt": "kW", "Watt": "W", "Megabyte": "MB", "Gigabyte": "GB", "Terabyte": "TB",
        "Prozentpunkt(?:en?)?": "percentage point", "Prozent": "%", r"(?:US[-\s])?Dollar": "$", "Euro": "€",
        r"Pfund\sSterling|[Bb]ritischen?\sPfund": "£", "Yen": "JPY", "Yuan": "CNY", "Rubel": "₽",
        r"Grad\sCelsius": "°C", r"Grad\sFahrenheit": "°F",
    },
    compounds={"²": "Quadrat{}", "³": "Kubik{}", "/h": r"{}\s(?:pro|je|in\sder)\sStunde", "/s": r"{}\spro\sSekunde"},
    no_unit=r"\sin\s",
    periods={
        r"stündlich\w*": "hour", r"täglich\w*": "day", r"wöchentlich\w*": "week", r"monatlich\w*": "month",
        r"jährlich\w*": "year",
    },
    clock=r"(?P<own_hour>[012]?\d)(?:[.:](?P<own_minute>[0-5]\d))?\sUhr\b"
    r"(?:\s(?:(?P<morning>morgens|früh)|(?P<afternoon>nachmittags|abends)|(?P<night>nachts))\b)?",
    months=(
        "januar|jänner|jan", "februar|feb", "märz|mär", "april|apr", "mai", "juni", "juli", "august|aug",
        "september|sept?", "oktober|okt", "november|nov", "dezember|dez",
    ),
    dates=(
        r"(?P<day>[0-3]?\d)\.\s?(?P<month>1[0-2]|0?[1-9])\.\s?<year>",
        r"(?P<day>[0-3]?\d)\.?\s?<month>(?:\s<year>)?",
        r"<month>\s<year>",
        r"(?P<decade>[12]\d\d0|[2-9]0)er\b",
        r"(?P<century>[12]?\d)\.\s?(?:Jahrhunderts?\b|Jh\.)(?P<era>\sv\.\s?Chr)?",
        r"(?P<year>\d{1,4})\s(?:(?P<era>v\.|vor\s)|n\.|nach\s)\s?Chr(?:istus)?\b",
    ),
    before_year="jahre?s?|seit|ab|bis|von|und|vor|nach",
    pronoun="Er|Sie|Es|Sein(?:e[mnrs]?)?|Ihr(?:e[mnrs]?)?",
    phrases={
        "at most": "höchstens|bis zu|nicht mehr als|maximal",
        "at least": "mindestens|wenigstens|nicht weniger als",
        "above": "mehr als|über",
        "below": "weniger als|unter",
        "about": r"etwa|rund|ungefähr|zirka|ca\.|knapp|nahezu|beinahe|(?<!\ba )(?<!the )fast",
        "range": "bis|und|oder",
        "ceiling": "höchstens|bis zu|weniger als",
        "limit": r"höchst\w+|kann|können|darf|dürfen|bis",
        "after": "nach",
        "before": "vor",
        "one": f"ein(?:s|{_ENDING})?|erst{_ENDING}",
        "half": "Hälfte",
        "per": "pro|je|im|am",
        "negation": f"nicht(?! (?:nur|mehr als|weniger als))|kein(?:{_ENDING})?|nie(?:mals)?|ohne|weder",
    },
)  # fmt: skip
