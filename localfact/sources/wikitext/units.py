"""The units of {{convert}}: how each is written, and what it is usually converted to."""

import re
from typing import NamedTuple

from localfact.text.units import ALL_UNITS


class Unit(NamedTuple):
    symbol: str
    singular: str
    plural: str
    measures: str = ""
    size: float = 0  # in the base unit of what it measures; 0 when we do not know it
    zero: float = 0  # for temperatures: the reading at absolute zero, negated
    usual_output: str = ""


# codes | symbol (default: the plural) | name, with the plural's ending or form after a slash | usual output
_TABLE = """
    nm|nm|nanometre/s|
    um μm µm|μm|micrometre/s|
    angstrom Å|Å|ångström/s|
    mm|mm|millimetre/s|in
    cm|cm|centimetre/s|in
    m metre metres meter meters|m|metre/s|ft
    km|km|kilometre/s|mi
    Gm|Gm|gigametre/s|
    in inch inches|in|inch/es|mm
    ft foot feet|ft|foot/=feet|m
    yd|yd|yard/s|m
    mi mile miles smi|mi|mile/s|km
    nmi NM|nmi|nautical mile/s|km
    fathom||fathom/s|m
    furlong||furlong/s|m
    AU au|AU|astronomical unit/s|km
    ly|ly|light-year/s|
    pc|pc|parsec/s|ly
    cm2|cm²|square centimetre/s|sqin
    m2 m² sqm|m²|square metre/s|sqft
    km2 km² sqkm|km²|square kilometre/s|sqmi
    ha|ha|hectare/s|acre
    sqin|sq in|square inch/es|cm2
    sqft ft2|sq ft|square foot/=square feet|m2
    sqmi mi2|sq mi|square mile/s|km2
    acre acres||acre/s|ha
    ml mL|ml|millilitre/s|
    cc cm3|cm³|cubic centimetre/s|cuin
    L l|L|litre/s|USgal
    Ml ML|ML|megalitre/s|
    m3|m³|cubic metre/s|cuft
    km3|km³|cubic kilometre/s|cumi
    cuin|cu in|cubic inch/es|cm3
    cuft ft3|cu ft|cubic foot/=cubic feet|m3
    cuyd|cu yd|cubic yard/s|m3
    cumi|cu mi|cubic mile/s|km3
    USgal usgal|US gal|US gallon/s|L
    impgal|imp gal|imperial gallon/s|L
    oilbbl||barrel/s|m3
    USbbl||US barrel/s|
    mg|mg|milligram/s|
    g|g|gram/s|oz
    kg|kg|kilogram/s|lb
    t MT tonne||tonne/s|
    oz|oz|ounce/s|g
    ozt|ozt|troy ounce/s|g
    lb lbs|lb|pound/s|kg
    st|st|stone/|kg
    ST||short ton/s|t
    LT||long ton/s|t
    carat||carat/s|
    cm/s|cm/s|centimetre/s per second|in/s
    m/s|m/s|metre/s per second|ft/s
    km/s|km/s|kilometre/s per second|mi/s
    km/h kph kmh|km/h|kilometre/s per hour|mph
    in/s|in/s|inch/es per second|cm/s
    ft/s|ft/s|foot per second/=feet per second|m/s
    mi/s|mi/s|mile/s per second|km/s
    mph|mph|mile/s per hour|km/h
    kn knot knots||knot/s|km/h
    W|W|watt/s|
    kW|kW|kilowatt/s|hp
    MW|MW|megawatt/s|
    hp bhp shp|hp|horsepower/|kW
    PS|PS|metric horsepower/|kW
    N|N|newton/s|lbf
    kN|kN|kilonewton/s|lbf
    lbf|lbf|pound/s-force|N
    Pa|Pa|pascal/s|
    hPa|hPa|hectopascal/s|
    kPa|kPa|kilopascal/s|psi
    MPa|MPa|megapascal/s|psi
    psi|psi|pound/s per square inch|kPa
    PD/km2 PD/sqkm||inhabitant/s per square kilometre|PD/sqmi
    PD/sqmi||inhabitant/s per square mile|PD/km2
    /km2 /sqkm||per square kilometre/|/sqmi
    /sqmi||per square mile/|/km2
    m/s2|m/s²|metre/s per second squared|"""


def _read_table() -> dict[str, Unit]:
    units: dict[str, Unit] = {}
    for row in _TABLE.strip().splitlines():
        codes, symbol, name, output = row.strip().split("|")
        stem, _, ending = name.partition("/")
        singular = stem if ending.startswith("=") else stem + re.sub("^e?s", "", ending)
        plural = ending[1:] if ending.startswith("=") else stem + ending
        measures, size, _ = ALL_UNITS[singular]
        units |= dict.fromkeys(codes.split(), Unit(symbol or plural, singular, plural, measures, size, 0, output))
    for code, output in ("CF", "FC"):
        symbol = f"°{code}"
        measures, degree, offset = ALL_UNITS[symbol]
        units[code] = units[symbol] = Unit(symbol, symbol, symbol, measures, degree, offset / degree, output)
        units[f"{code}-change"] = Unit(symbol, symbol, symbol, "temperature change", degree, 0, f"{output}-change")
    units["g0"] = Unit("g", "g", "g", *ALL_UNITS["standard gravity"])
    units["K"] = Unit("K", "K", "K", "temperature", 1, 0, "C")
    return units


_UNITS = _read_table()
_SCALED = re.compile(r"(e3|e6|e9|e12|[kMGT](?=oilbbl|cuft|USgal|impgal))(.+)")
_SCALES = {"e3": "thousand", "e6": "million", "e9": "billion", "e12": "trillion"}
_SCALES |= dict(zip("kMGT", _SCALES.values(), strict=True))
_PERIODS = {"s": "second", "h": "hour", "d": "day", "a": "year"}


def is_unit(code: str) -> bool:
    return code in _UNITS


def unit(code: str) -> Unit:
    """A unit that is not in the table keeps its code, and is not converted."""
    if code in _UNITS:
        return _UNITS[code]
    amount, _, period = code.partition("/")
    scaled = _SCALED.fullmatch(amount)
    base = _UNITS.get(scaled[2] if scaled else amount)
    if base is None or (period and period not in _PERIODS):
        return Unit(code, code, code)
    name = f"{_SCALES[scaled[1]]} {base.plural}" if scaled else base.plural
    name += f" per {_PERIODS[period]}" if period else ""
    return Unit(name, name, name)
