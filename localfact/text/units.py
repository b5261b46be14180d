"""Units of measure and money, with what each is worth in its dimension's base unit."""

from typing import NamedTuple


class Unit(NamedTuple):
    dimension: str
    factor: float = 1.0
    offset: float = 0.0

    def to_base(self, value: float) -> float:
        return value * self.factor + self.offset


_MILE, _YEAR = 1609.344, 31_557_600.0
_LENGTHS = {
    "nm|nanometre|nanometer": 1e-9,
    "μm|µm|micrometre|micrometer|micron": 1e-6,
    "mm|millimetre|millimeter": 0.001,
    "cm|centimetre|centimeter": 0.01,
    "m|metre|meter": 1.0,
    "km|kms|kilometre|kilometer": 1000.0,
    "in|inch|inches": 0.0254,
    "ft|foot|feet": 0.3048,
    "yd|yard": 0.9144,
    "mi|mile": _MILE,
    "nmi|nautical mile": 1852.0,
}
_TABLE: dict[str, dict[str, float]] = {
    "length": _LENGTHS,
    "area": {"ha|hectare": 1e4, "acre": 4046.8564224},
    "volume": {"ml|mL|millilitre|milliliter": 1e-6, "l|L|litre|liter": 0.001, "gal|gallon": 0.003785411784},
    "speed": {"mph": _MILE / 3600, "kph|kmh": 1 / 3.6, "kn|knot": 1852 / 3600},
    "mass": {
        "mcg|μg|µg|microgram": 1e-9,
        "mg|milligram": 1e-6,
        "g|gram|gramme": 0.001,
        "kg|kgs|kilogram|kilogramme|kilo": 1.0,
        "t|tonne|metric ton": 1000.0,
        "oz|ounce": 0.028349523125,
        "lb|lbs|pound": 0.45359237,
    },
    "duration": {
        "ms|millisecond": 0.001,
        "sec|secs|second": 1.0,
        "min|mins|minute": 60.0,
        "h|hr|hrs|hour": 3600.0,
        "day|calendar day": 86400.0,
        "week": 604800.0,
        "month": _YEAR / 12,
        "yr|yrs|year": _YEAR,
        "decade": 10 * _YEAR,
        "century|centuries": 100 * _YEAR,
    },
    "working days": {"working day|business day|workday": 1.0},
    "power": {"W|watt": 1.0, "kW|kilowatt": 1e3, "MW|megawatt": 1e6, "GW|gigawatt": 1e9, "hp|horsepower": 745.69987},
    "energy": {"kWh|kilowatt hour": 1.0, "MWh|megawatt hour": 1e3, "GWh|gigawatt hour": 1e6, "TWh": 1e9},
    "data": {"kB|KB|kilobyte": 1e3, "MB|megabyte": 1e6, "GB|gigabyte": 1e9, "TB|terabyte": 1e12},
    "bits": {"kbit|kbps|kilobit": 1e3, "Mb|Mbit|Mbps|megabit": 1e6, "Gb|Gbit|Gbps|gigabit": 1e9},
    "percent": {"%|percent|per cent": 1.0},
    "percentage points": {"percentage point": 1.0, "basis point": 0.01},
    "dollars": {"$|US$|USD|dollar|US dollar": 1.0, "cent": 0.01},
    "euros": {"€|EUR|euro": 1.0},
    "sterling": {"£|GBP|pounds sterling": 1.0},
    "yen": {"¥|JPY|yen": 1.0},
    "yuan": {"CNY|RMB|yuan": 1.0},
    "roubles": {"₽|RUB|rouble|ruble": 1.0},
    "rupees": {"₹|INR|rupee": 1.0},
}
# Calculations and Wikipedia's templates use these too. In prose they are rare, or as often plain words.
_IN_CALCULATIONS: dict[str, dict[str, float]] = {
    "length": {
        "ångström": 1e-10, "dm": 0.1, "gigametre": 1e9, "fathom": 1.8288, "furlong": 201.168,
        "astronomical unit": 149597870700, "light-year": 9.4607304725808e15, "parsec": 3.0856775814914e16,
    },
    "volume": {
        "megalitre": 1000, "cup": 0.0002365882365, "pint": 0.000473176473, "qt|quart": 0.000946352946,
        "US gallon": 0.003785411784, "imperial gallon": 0.00454609, "barrel": 0.158987294928,
        "US barrel": 0.119240471196,
    },
    "mass": {
        "carat": 0.0002, "troy ounce": 0.0311034768, "jin": 0.5, "stone": 6.35029318, "ton|short ton": 907.18474,
        "long ton": 1016.0469088,
    },
    "duration": {"s": 1.0},
    "power": {"metric horsepower": 735.49875},
    "force": {"newton": 1.0, "kilonewton": 1e3, "pound-force": 4.4482216},
    "pressure": {
        "pascal": 1.0, "hectopascal": 100.0, "kilopascal": 1e3, "megapascal": 1e6, "pound per square inch": 6894.757,
    },
    "density": {
        "per square kilometre|inhabitant per square kilometre": 1.0,
        "per square mile|inhabitant per square mile": 0.386102,
    },
    "acceleration": {"metre per second squared": 1.0, "standard gravity": 9.80665},
    "data": {"byte": 1.0},
    "dollars": {"¢|penny|pennies|pence": 0.01, "nickel": 0.05, "dime": 0.1, "quarter": 0.25},
    "rupees": {"Rs": 1.0},
}  # fmt: skip
CURRENCIES = frozenset({"dollars", "euros", "sterling", "yen", "yuan", "roubles", "rupees"})
_TEMPERATURES = {
    "C|Celsius|centigrade": Unit("temperature", 1.0, 273.15),
    "F|Fahrenheit": Unit("temperature", 5 / 9, 459.67 * 5 / 9),
}


def _spellings(names: str) -> list[str]:
    return [form for name in names.split("|") for form in ([name, name + "s"] if len(name) > 2 else [name])]


def _spelt_out(table: dict[str, dict[str, float]]) -> dict[str, Unit]:
    return {
        name: Unit(dimension, factor)
        for dimension, factors in table.items()
        for names, factor in factors.items()
        for name in _spellings(names)
    }


def _in_prose() -> dict[str, Unit]:
    units = _spelt_out(_TABLE)
    for names, factor in _LENGTHS.items():
        for name in _spellings(names):
            units |= dict.fromkeys((f"square {name}", f"sq {name}", f"{name}2", f"{name}²"), Unit("area", factor**2))
            units |= dict.fromkeys((f"cubic {name}", f"cu {name}", f"{name}3", f"{name}³"), Unit("volume", factor**3))
            units |= dict.fromkeys((f"{name}/h", f"{name} per hour", f"{name} an hour"), Unit("speed", factor / 3600))
            units |= dict.fromkeys((f"{name}/s", f"{name} per second"), Unit("speed", factor))
    for names, unit in _TEMPERATURES.items():
        for name in names.split("|"):
            units |= dict.fromkeys((f"°{name}", f"° {name}", f"degrees {name}", f"degree {name}", name), unit)
    units |= {"℃": units["°C"], "℉": units["°F"], "㎡": units["m²"], "㎞": units["km"], "㎏": units["kg"]}
    return units | dict.fromkeys(("K", "kelvin", "kelvins"), Unit("temperature"))


UNITS = _in_prose()
ALL_UNITS = UNITS | _spelt_out(_IN_CALCULATIONS)
