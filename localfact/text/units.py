"""Units of measure and money, with what each is worth in its dimension's base unit."""

from typing import NamedTuple


class Unit(NamedTuple):
    dimension: str
    factor: float = 1.0
    offset: float = 0.0

    def to_base(self, value: float) -> float:
        return value * self.factor + self.offset


_MILE, _FOOT, _POUND, _YEAR = 1609.344, 0.3048, 0.45359237, 31_557_600.0
_LENGTHS = {
    "nm|nanometre|nanometer": 1e-9,
    "μm|µm|micrometre|micrometer|micron": 1e-6,
    "mm|millimetre|millimeter": 0.001,
    "cm|centimetre|centimeter": 0.01,
    "m|metre|meter": 1.0,
    "km|kms|kilometre|kilometer": 1000.0,
    "in|inch|inches": 0.0254,
    "ft|foot|feet": _FOOT,
    "yd|yard": 3 * _FOOT,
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
        "oz|ounce": _POUND / 16,
        "lb|lbs|pound": _POUND,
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
    "power": {"W|watt": 1.0, "kW|kilowatt": 1e3, "MW|megawatt": 1e6, "GW|gigawatt": 1e9, "hp|horsepower": 745.7},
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
CURRENCIES = frozenset({"dollars", "euros", "sterling", "yen", "yuan", "roubles", "rupees"})
_TEMPERATURES = {
    "C|Celsius|centigrade": Unit("temperature", 1.0, 273.15),
    "F|Fahrenheit": Unit("temperature", 5 / 9, 459.67 * 5 / 9),
}


def _spellings(names: str) -> list[str]:
    return [form for name in names.split("|") for form in ([name, name + "s"] if len(name) > 2 else [name])]


def _all_units() -> dict[str, Unit]:
    units = {
        name: Unit(dimension, factor)
        for dimension, factors in _TABLE.items()
        for names, factor in factors.items()
        for name in _spellings(names)
    }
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


UNITS = _all_units()
