"""Templates that hold numbers: measurements, fractions, money and coordinates."""

import math
import re

from localfact.sources.wikitext.call import Call, Renderer, each
from localfact.sources.wikitext.marks import UNKNOWN
from localfact.sources.wikitext.units import Unit, is_unit, unit
from localfact.text.numerals import read_numeral

_NUMBER = re.compile(r"([-−+]?)([0-9][0-9,]{0,24})?(?:\.([0-9]{1,12}))?")
_STARTS_AS_NUMBER = re.compile(r"[-−+]?\.?\d")
_MIXED_FRACTION = re.compile(r"(?<=\d)\+(?=\d+/\d)")
_RANGE_WORDS = {
    "-": "–", "–": "–", "to": " to ", "to(-)": " to ", "and": " and ", "and(-)": " and ", "or": " or ", "by": " by ",
    "x": " by ", "×": " by ", "*": " by ", "+/-": " ± ", "±": " ± ", "+": " + ", ",": ", ", ", and": ", and ",
    ", or": ", or ", "to about": " to about ",
}  # fmt: skip
_CURRENCIES = {
    "us$": "US$", "usd": "US$", "cad": "CA$", "ca$": "CA$", "aud": "A$", "a$": "A$", "au$": "A$", "nz$": "NZ$",
    "hk$": "HK$", "jpy": "¥", "¥": "¥", "yen": "¥", "cny": "CN¥", "gbp": "£", "£": "£", "eur": "€", "euro": "€",
    "€": "€", "inr": "₹", "inrconvert": "₹", "chf": "CHF ", "sek": "SEK ", "nok": "NOK ", "dkk": "DKK ",
}  # fmt: skip
_MULTIPLES = {"k": " thousand", "m": " million", "b": " billion", "t": " trillion", "l": " lakh", "c": " crore"}


def grouped(number: str) -> str:
    """200733 as 200,733; anything but a bare number is left as it is."""
    match = _NUMBER.fullmatch(number)
    if not match or not match[2] or "," in number:
        return number
    return f"{match[1]}{int(match[2]):,}" + (f".{match[3]}" if match[3] else "")


def _value(number: str) -> tuple[float, int] | None:
    """A number and its decimal places, which are negative for trailing zeros."""
    match = _NUMBER.fullmatch(number)
    readings = read_numeral(number.lstrip("-−+"), decimal_comma=False) if match else ()
    if not (match and readings):
        return None
    value, step = readings[0]
    whole = str(int(value))
    places = round(-math.log10(step)) or len(whole.rstrip("0") or whole) - len(whole)
    return float(value) * (-1 if match[1] in ("-", "−") else 1), places


def _converted(value: float, places: int, source: Unit, target: Unit, precision: str, figures: str) -> str:
    """Round as the wiki does: about as precise as the input, and to at least two significant figures."""
    result = (value + source.zero) * source.size / target.size - target.zero
    magnitude = math.floor(math.log10(abs(result))) if result else 0
    if re.fullmatch(r"-?[0-9]", precision):
        places = int(precision)
    elif re.fullmatch(r"[1-9]", figures):
        places = int(figures) - 1 - magnitude
    elif source.measures == "temperature":
        places = max(places, 0)
    else:
        # Whole metres and kilograms give whole feet and pounds.
        is_finer = target.symbol in ("ft", "lb") and value.is_integer()
        ratio = 1 / source.size if is_finer else 2 * target.size / source.size
        places = max(places + math.floor(math.log10(ratio)), 1 - magnitude)
    rounded = round(result * (1 + 1e-12), places) + 0.0  # halves go up, and there is no minus zero
    return f"{rounded:,.{max(places, 0)}f}".replace("-", "−")


def _unit_name(call: Call, measure: Unit, amount: str) -> str:
    short = call.get("abbr") in ("on", "in", "values") or (call.name == "cvt" and call.get("abbr") != "off")
    name = measure.symbol if short else measure.singular if amount == "1" or _is_adjective(call) else measure.plural
    return name.replace("metre", "meter").replace("litre", "liter") if call.get("sp") == "us" else name


def _is_adjective(call: Call) -> bool:
    return call.get("adj", "sing") in ("on", "mid")


def _convert(call: Call) -> str:
    rest = [value.replace("&minus;", "−").replace("&ndash;", "–") for value in call.values]
    if len(rest) < 2 or not rest[0]:
        return rest[0] if rest and rest[0] else UNKNOWN
    numbers, joints, position = [rest[0]], [], 1
    while position + 2 < len(rest) and rest[position] in _RANGE_WORDS:
        joints.append(_RANGE_WORDS[rest[position]])
        numbers.append(rest[position + 1])
        position += 2
    code, *rest = rest[position:]
    source, values = unit(code), [_value(number) for number in numbers]
    amount = _interleave([_MIXED_FRACTION.sub(" ", grouped(number)) for number in numbers], joints)
    given = f"{amount} {_unit_name(call, source, amount)}"
    if len(rest) >= 2 and _STARTS_AS_NUMBER.match(rest[0]) and is_unit(rest[1]):  # 5 feet 11 inches
        minor, part, whole = unit(rest[1]), _value(rest[0]), values[0]
        given += f" {_MIXED_FRACTION.sub(' ', rest[0])} {_unit_name(call, minor, rest[0])}"
        if part and whole and len(values) == 1 and minor.measures == source.measures:
            # The extra place makes it 1.80 m, not 1.8 m.
            values = [(whole[0] * source.size / minor.size + part[0], max(part[1], 0) + (rest[1] == "in"))]
        else:
            values = [None]
        source, rest = minor._replace(usual_output=source.usual_output), rest[2:]
    if call.get("adj") == "mid" and rest and not _value(rest[-1]) and not is_unit(rest[-1]):
        given += f" {rest.pop().lstrip('-')}"
    precision = next((value for value in rest[:2] if _value(value)), "")
    wanted = rest[0] if rest and rest[0] and not _value(rest[0]) else source.usual_output
    outputs = [
        _interleave(
            [_converted(*value, source, target, precision, call.get("sigfig")) for value in values if value], joints
        )
        + f" {target.symbol}"
        for target in map(unit, wanted.split()[:3])
        if all(values) and source.size and target.measures == source.measures
    ]
    return f"{given} ({'; '.join(outputs)})" if outputs else given


def _interleave(numbers: list[str], joints: list[str]) -> str:
    return "".join(number + joint for number, joint in zip(numbers, [*joints, ""], strict=True))


def _val(call: Call) -> str:
    text = call.get("p") + call.at(0)
    if call.at(2):
        text += f" ({call.at(1)}/{call.at(2)})"
    elif call.at(1):
        text += call.at(1) if call.at(1).startswith("(") else f" ± {call.at(1)}"
    if exponent := call.get("e"):
        text += f" × 10^{exponent}" if call.at(0) else f"10^{exponent}"
    per = call.get("up", "upl")
    return f"{text}{call.get('s')} {call.get('u', 'ul')}{'/' + per if per else ''}".strip()


def _fraction(call: Call) -> str:
    parts = call.filled
    if len(parts) < 2:
        return f"1/{parts[0]}" if parts else "/"
    # The space keeps 2{{frac|1|2}} from reading as 21/2.
    return f"{parts[0]} {parts[1]}/{parts[2]}" if len(parts) > 2 else f" {parts[0]}/{parts[1]}"


def _height(call: Call) -> str:
    arguments = [part for code in ("m", "cm", "ft", "in") if call.get(code) for part in (call.get(code), code)]
    return _convert(Call("cvt", arguments[:4], {}))


def _money(call: Call) -> str:
    multiple = _MULTIPLES.get(call.at(1), "") if call.name == "inrconvert" else ""
    return _CURRENCIES[call.name] + grouped(call.at(0)) + multiple


def _coordinates(call: Call) -> str:
    if call.get("display") in ("title", "t"):
        return ""
    halves: list[str] = []
    angle: list[str] = []
    for value in call.filled[:8]:
        if value in ("N", "S", "E", "W"):
            halves.append("".join(number + mark for number, mark in zip(angle, "°′″", strict=False)) + value)
            angle = []
        elif _value(value):
            angle.append(value)
    return " ".join(halves) or ", ".join(angle[:2]) or UNKNOWN


def _rounded(call: Call) -> str:
    value = _value(call.at(0))
    places = int(call.at(1)) if re.fullmatch(r"-?[0-9]", call.at(1)) else 0
    return f"{round(value[0], places):,.{max(places, 0)}f}" if value else UNKNOWN


def _significant(call: Call) -> str:
    value = _value(call.at(0))
    if not value or not re.fullmatch(r"[1-9]", call.at(1)):
        return UNKNOWN
    same = Unit("", "", "", size=1)
    return _converted(*value, same, same, precision="", figures=call.at(1))


def _percentage(call: Call) -> str:
    part, whole = _value(call.at(0)), _value(call.at(1) or "100")
    if not part or not whole or not whole[0]:
        return UNKNOWN
    return _rounded(Call("round", [f"{100 * part[0] / whole[0]:.10f}", call.at(2)], {})) + "%"


QUANTITIES: dict[str, Renderer] = {
    **each("convert, cvt", _convert),
    **each("frac, sfrac, fraction", _fraction),
    **each(
        "formatnum, nts, number table sorting, format price, formatprice, число, num",
        lambda call: grouped(call.at(0)) or UNKNOWN,
    ),
    **each("e, x10^, ×10^", lambda call: f" × 10^{call.at(0)}"),
    **each("10^", lambda call: f"10^{call.at(0)}"),
    **each("round, rnd, decimals", _rounded),
    **each("percentage, percent", _percentage),
    **each("coord, coor, coordinates", _coordinates),
    **each(
        "railgauge, track gauge, rail gauge", lambda call: re.sub(r"(?<=\d)(?=[a-z])|(?<=ft)(?=\d)", " ", call.at(0))
    ),
    **dict.fromkeys(_CURRENCIES, _money),
    **each(
        "solar mass, solar luminosity, solar radius, earth mass, jupiter mass", lambda call: f"{call.at(0)} {call.name}"
    ),
    "val": _val,
    "sigfig": _significant,
    "height": _height,
    "currency": lambda call: f"{grouped(call.at(0) or call.get('amount'))} {call.at(1) or call.get('code')}",
    "bartable": lambda call: call.at(0) + call.at(1),
    "composition bar": lambda call: f"{call.at(0)} of {call.at(1)}",
    "fossil range": lambda call: "–".join(call.filled[:2]) + (" million years ago" if _value(call.at(0)) else ""),
    **each("mya, ma", lambda call: f"{' to '.join(call.filled[:2])} million years ago"),
}
