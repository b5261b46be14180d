"""Spanish words for values."""

from localfact.text.lexicons.base import Lexicon, counted

_DIGITS = "[uú]n[oa]? d[oó]s tr[eé]s cuatro cinco s[eé]is siete ocho nueve"
_HUNDREDS = "dosc tresc cuatroc quin seisc setec ochoc novec"
_ORDINAL_STEMS = "primer segund tercer cuart quint sext séptim octav noven décim undécim duodécim"
_ERA = r"(?P<era>\s(?:a\.\s?C|antes\sde\sCristo))"

SPANISH = Lexicon(
    cardinals={
        **counted(" ".join(f"{stem}ient[oa]s" for stem in _HUNDREDS.split()), 200, 100),
        "(?<!por.)cien(?:to)?": 100,
        **counted("veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa", 20, 10),
        **counted(" ".join(f"veinti{digit}" for digit in _DIGITS.split()), 21),
        **counted(f"cero {_DIGITS} diez once doce trece catorce quince", 0),
        **counted("diecis[eé]is diecisiete dieciocho diecinueve", 16),
    },
    ordinals={**counted(" ".join(f"{stem}[oa]" for stem in _ORDINAL_STEMS.split()), 1), "primer": 1, "tercer": 3},
    scales={
        "docenas?": 12,
        r"mil\smillones|millardos?": 1e9,
        "mill[oó]n(?:es)?": 1e6,
        "mil": 1e3,
        "bill[oó]n(?:es)?": 1e12,
    },
    joint=r"(?:(?<=nta)\sy)?\s",
    lone_scale="mil",
    ordinal_ending=r"\.?(?:[ºª]|er\b)",
    units={
        "milímetros?": "mm", "centímetros?": "cm", "kilómetros?": "km", "metros?": "m", "millas?": "mi",
        "pies?": "ft", "pulgadas?": "in", "hectáreas?": "ha", "mililitros?": "ml", "litros?": "l",
        "miligramos?": "mg", "kilo(?:gramo)?s?": "kg", "gramos?": "g", "toneladas?": "t", "segundos?": "sec",
        "minutos?": "min", "horas?": "h", r"días?\s(?:hábil(?:es)?|laborables?)": "working day", "días?": "day",
        "semanas?": "week", "mes(?:es)?": "month", "años?": "year", "décadas?": "decade",
        r"kilovatios?[\s-]hora": "kWh", "gigavatios?": "GW", "megavatios?": "MW", "kilovatios?": "kW",
        "vatios?": "W", r"puntos?\sporcentual(?:es)?": "percentage point", r"por\s?ciento": "%",
        r"dólar(?:es)?(?:\sestadounidenses?)?": "$", "euros?": "€", r"libras?\sesterlinas?": "£",
        "yen(?:es)?": "JPY", "yuan(?:es)?": "CNY", "rublos?": "₽",
        r"grados?\s(?:Celsius|centígrados?)": "°C", r"grados?\sFahrenheit": "°F",
    },
    compounds={"²": r"{}\scuadrad[oa]s?", "³": r"{}\scúbic[oa]s?", "/h": r"{}\spor\shora", "/s": r"{}\spor\ssegundo"},
    before_unit=r"\s?(?:(?:(?<=ll[oó]n.)|(?<=llones.))de\s)?",
    no_unit=r"\s(?:ha\s\w+(?:[aií]do|[cl]h[oa]|[bceilrs]to)\b|mi\s[a-z])",
    periods={r"diari\w+": "day", r"semanal\w*": "week", r"mensual\w*": "month", r"anual\w*": "year"},
    clock=r"(?:(?<=\b[aA]\slas\s)|(?<=\b[aA]\sla\s))(?P<own_hour>[012]?\d)(?:[.:](?P<own_minute>[0-5]\d))?"
    r"(?:\sde\sla\s(?:(?P<morning>mañana|madrugada)|(?P<afternoon>tarde)|(?P<night>noche))\b"
    r"|(?<=[.:]\d\d)(?:\s?(?:horas|h)\b|(?!\d|\s?[ap]\.?\s?m))|(?=[.,;]?(?:\s|$)(?<!\d\s)))",
    months=(
        "enero|ene", "febrero|feb", "marzo", "abril|abr", "mayo", "junio", "julio", "agosto|ago",
        "sep?tiembre|sept?", "octubre|oct", "noviembre|nov", "diciembre|dic",
    ),
    dates=(
        r"(?P<day>[0-3]?\d)[./](?P<month>1[0-2]|0?[1-9])[./]<year>",
        r"(?P<day>[0-3]?\d)(?:\.?º)?\s(?:de\s)?<month>(?:,?\s(?:del?\s)?<year>)?",
        r"<month>\s(?:del?\s)?<year>",
        r"(?:(?<=años\s)|(?<=década\sde\s)|(?<=década\sde\slos\s))(?P<decade>[12]\d\d0|[2-9]0)\b",
        rf"[Ss]iglo\s(?P<century>[IVX]{{1,5}}|[12]?\d)\b{_ERA}?",
        rf"(?P<year>\d{{1,4}})(?:{_ERA}|\sd\.\s?C)\b",
    ),
    before_year="en|desde|hasta|año|entre|y",
    pronoun="Él|Ella|Ell[oa]s|Sus?",
    phrases={
        "at most": "como máximo|hasta|no más de|un máximo de",
        "at least": "(?:al|por lo) menos|como mínimo|no menos de|un mínimo de",
        "above": "más de|superior(?:es)? a",
        "below": "menos de|inferior(?:es)? a",
        "about": "aproximadamente|alrededor de|cerca de|casi|un[oa]s|en torno a",
        "range": "a|y|o",
        "ceiling": "hasta|menos de|como máximo",
        "limit": r"máxim\w+|límite|pueden?|hasta",
        "after": "después de",
        "before": "antes de",
        "one": "un[oa]?|primer[oa]?",
        "half": "mitad",
        "per": "por|al|a la|cada",
        "negation": "nunca|jamás|ning[uú]n[oa]?|tampoco",
    },
)  # fmt: skip
