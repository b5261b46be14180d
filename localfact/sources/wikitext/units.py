"""The units of {{convert}}: how each is written, and what it measures."""

import re
from typing import NamedTuple


class Unit(NamedTuple):
    symbol: str
    singular: str
    plural: str
    measures: str = ""
    size: float = 0  # in the base unit of what it measures; 0 when we do not know it
    zero: float = 0  # for temperatures: the reading at absolute zero, negated
    usual_output: str = ""


# codes | symbol (default: the plural) | name, with the plural's ending or form after a slash | size | usual output
_TABLE = {
    "length": """
        nm|nm|nanometre/s|1e-9|
        um μm µm|μm|micrometre/s|1e-6|
        angstrom Å|Å|ångström/s|1e-10|
        mm|mm|millimetre/s|0.001|in
        cm|cm|centimetre/s|0.01|in
        m metre metres meter meters|m|metre/s|1|ft
        km|km|kilometre/s|1000|mi
        Gm|Gm|gigametre/s|1e9|
        in inch inches|in|inch/es|0.0254|mm
        ft foot feet|ft|foot/=feet|0.3048|m
        yd|yd|yard/s|0.9144|m
        mi mile miles smi|mi|mile/s|1609.344|km
        nmi NM|nmi|nautical mile/s|1852|km
        fathom||fathom/s|1.8288|m
        furlong||furlong/s|201.168|m
        AU au|AU|astronomical unit/s|149597870700|km
        ly|ly|light-year/s|9.4607304725808e15|
        pc|pc|parsec/s|3.0856775814914e16|ly""",
    "area": """
        cm2|cm²|square centimetre/s|1e-4|sqin
        m2 m² sqm|m²|square metre/s|1|sqft
        km2 km² sqkm|km²|square kilometre/s|1e6|sqmi
        ha|ha|hectare/s|1e4|acre
        sqin|sq in|square inch/es|0.00064516|cm2
        sqft ft2|sq ft|square foot/=square feet|0.09290304|m2
        sqmi mi2|sq mi|square mile/s|2589988.110336|km2
        acre acres||acre/s|4046.8564224|ha""",
    "volume": """
        ml mL|ml|millilitre/s|1e-6|
        cc cm3|cm³|cubic centimetre/s|1e-6|cuin
        L l|L|litre/s|0.001|USgal
        Ml ML|ML|megalitre/s|1000|
        m3|m³|cubic metre/s|1|cuft
        km3|km³|cubic kilometre/s|1e9|cumi
        cuin|cu in|cubic inch/es|1.6387064e-5|cm3
        cuft ft3|cu ft|cubic foot/=cubic feet|0.028316846592|m3
        cuyd|cu yd|cubic yard/s|0.764554857984|m3
        cumi|cu mi|cubic mile/s|4168181825.44058|km3
        USgal usgal|US gal|US gallon/s|0.003785411784|L
        impgal|imp gal|imperial gallon/s|0.00454609|L
        oilbbl||barrel/s|0.158987294928|m3
        USbbl||US barrel/s|0.119240471196|""",
    "mass": """
        mg|mg|milligram/s|1e-6|
        g|g|gram/s|0.001|oz
        kg|kg|kilogram/s|1|lb
        t MT tonne||tonne/s|1000|
        oz|oz|ounce/s|0.028349523125|g
        ozt|ozt|troy ounce/s|0.0311034768|g
        lb lbs|lb|pound/s|0.45359237|kg
        st|st|stone/|6.35029318|kg
        ST||short ton/s|907.18474|t
        LT||long ton/s|1016.0469088|t
        carat||carat/s|0.0002|""",
    "speed": """
        cm/s|cm/s|centimetre/s per second|0.01|in/s
        m/s|m/s|metre/s per second|1|ft/s
        km/s|km/s|kilometre/s per second|1000|mi/s
        km/h kph kmh|km/h|kilometre/s per hour|0.277777777778|mph
        in/s|in/s|inch/es per second|0.0254|cm/s
        ft/s|ft/s|foot per second/=feet per second|0.3048|m/s
        mi/s|mi/s|mile/s per second|1609.344|km/s
        mph|mph|mile/s per hour|0.44704|km/h
        kn knot knots||knot/s|0.514444444444|km/h""",
    "power": """
        W|W|watt/s|1|
        kW|kW|kilowatt/s|1000|hp
        MW|MW|megawatt/s|1e6|
        hp bhp shp|hp|horsepower/|745.69987|kW
        PS|PS|metric horsepower/|735.49875|kW""",
    "force": """
        N|N|newton/s|1|lbf
        kN|kN|kilonewton/s|1000|lbf
        lbf|lbf|pound/s-force|4.4482216|N""",
    "pressure": """
        Pa|Pa|pascal/s|1|
        hPa|hPa|hectopascal/s|100|
        kPa|kPa|kilopascal/s|1000|psi
        MPa|MPa|megapascal/s|1e6|psi
        psi|psi|pound/s per square inch|6894.757|kPa""",
    "density": """
        PD/km2 PD/sqkm||inhabitant/s per square kilometre|1|PD/sqmi
        PD/sqmi||inhabitant/s per square mile|0.386102|PD/km2
        /km2 /sqkm||per square kilometre/|1|/sqmi
        /sqmi||per square mile/|0.386102|/km2""",
    "temperature change": """
        C-change|°C|°C/|1|F-change
        F-change|°F|°F/|0.555555555556|C-change""",
    "acceleration": """
        g0|g|g/|9.80665|
        m/s2|m/s²|metre/s per second squared|1|""",
}


def _read_table() -> dict[str, Unit]:
    units: dict[str, Unit] = {}
    for measures, rows in _TABLE.items():
        for row in rows.strip().splitlines():
            codes, symbol, name, size, output = row.strip().split("|")
            stem, _, ending = name.partition("/")
            singular = stem if ending.startswith("=") else stem + re.sub("^e?s", "", ending)
            plural = ending[1:] if ending.startswith("=") else stem + ending
            units |= dict.fromkeys(
                codes.split(), Unit(symbol or plural, singular, plural, measures, float(size), 0, output)
            )
    for code, degree, zero, output in (("C", 1, 273.15, "F"), ("F", 5 / 9, 459.67, "C")):
        symbol = f"°{code}"
        units[code] = units[symbol] = Unit(symbol, symbol, symbol, "temperature", degree, zero, output)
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
