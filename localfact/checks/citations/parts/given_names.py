"""What reference lists do to a name beyond initials: shortened given names, and a family name in capitals."""

from functools import lru_cache

import regex

from localfact.text.names import Likeness, likeness

# Given names and honorifics that keep more than one letter when shortened, as in "Md. R. Talukder" and "Yu. A. Orlov".
SHORTENED = frozenset(
    {"Md", "Mohd", "Muhd", "Moh", "Muh", "Mhd", "Mst", "Most", "Sk", "Kh", "Abd", "Ab", "Ma", "Wm", "Jas", "Thos"}
    | {"Geo", "Chas", "Ch", "Chr", "Ph", "Th", "Fr", "Joh", "St", "Ste", "Yu", "Ya", "Ye", "Zh", "Sh", "Ts", "Iu", "Ju"}
    | {"Kr", "Cs", "Gy", "Sz", "Zs", "Fco"}
)
_SHORTENED = regex.compile(rf"\b(?:{'|'.join(sorted(SHORTENED))})\.")
_MUHAMMAD = regex.compile(r"\b(?:M(?:d|[ou]hd?|hd)|M[ou]hamm?[ae]d)\b\.?\s(?=\p{Lu})(?=\S+\s\p{L}|(?<=,\s\S+\s))")
# French style marks the family name by capitals alone, and a short one, as in "LEE Anna", looks like initials.
_FAMILY_IN_CAPITALS = regex.compile(r"^(\p{Lu}{2,}) (?=[^,]*$)")


def with_initials(name: str) -> str:
    """With each shortened given name cut to its initial."""
    return _SHORTENED.sub(lambda word: f"{word[0][0]}.", name)


def name_likeness(one: str, other: str) -> Likeness:
    firsts, seconds = _forms(one), _forms(other)
    if _MUHAMMAD.search(one) and _MUHAMMAD.search(other):  # it tells nobody apart
        firsts, seconds = (_forms(_MUHAMMAD.sub("", name)) for name in (one, other))
    return max(likeness(first, second) for first in firsts for second in seconds)


@lru_cache(maxsize=1 << 14)
def _forms(name: str) -> frozenset[str]:
    return frozenset({name, with_initials(name), _FAMILY_IN_CAPITALS.sub(r"\1, ", name)})
