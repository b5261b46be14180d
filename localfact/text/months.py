"""The names of the months in English."""

NAMES = "January February March April May June July August September October November December".split()
ABBREVIATIONS = [name[:3] for name in NAMES]

# As regular expressions:
STEM = f"(?:{'|'.join(ABBREVIATIONS)})"
MONTH = rf"(?:(?:{'|'.join([*NAMES, 'Sept', *ABBREVIATIONS])})\b\.?)"
