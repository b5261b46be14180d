"""A citation written in each common style, by that style's rules for long lists of authors."""

from localfact.text.names import PARTICLES


def name_parts(name):
    """The family name with its particles, and the given names."""
    if "," in name:
        family, _, given = name.partition(",")
        return family, given.split()
    words = name.split()
    cut = next((place for place, word in enumerate(words) if place and word in PARTICLES), len(words) - 1)
    return " ".join(words[cut:]), [word for word in words[:cut] if word[0].isalpha()]


def initials(given):
    return " ".join("-".join(f"{part[0]}." for part in word.split("-") if part) for word in given)


def series(names, conjunction, more, pair_comma=True):
    if more:
        return f"{', '.join(names)}, et al."
    if len(names) == 1:
        return names[0]
    return f"{', '.join(names[:-1])}{',' if pair_comma or len(names) > 2 else ''} {conjunction} {names[-1]}"


def stop(text, mark="."):
    return text if text.endswith((".", "?", "!")) else text + mark


def _inverted(name):
    family, given = name_parts(name)
    return ", ".join(filter(None, (family, " ".join(given))))


def _doi(citation, lead):
    return "".join(f" {lead}{doi}" for doi in citation.dois)


def apa(citation):
    names = [", ".join(filter(None, (family, initials(given)))) for family, given in map(name_parts, citation.authors)]
    byline = (
        series(names, "&", citation.more_authors) if len(names) <= 20 else f"{', '.join(names[:19])}, . . . {names[-1]}"
    )
    return (
        f"{byline} ({citation.year}). {stop(citation.title)} In {citation.venue}.{_doi(citation, 'https://doi.org/')}"
    )


def mla(citation):
    names = [_inverted(citation.authors[0]), *citation.authors[1:]]
    byline = series(names, "and", citation.more_authors) if len(names) < 3 else f"{names[0]}, et al"
    return f'{stop(byline)} "{stop(citation.title)}" {citation.venue}, {citation.year}.'


def chicago(citation):
    names = [_inverted(citation.authors[0]), *citation.authors[1:]]
    byline = series(names, "and", citation.more_authors) if len(names) <= 10 else f"{', '.join(names[:7])}, et al"
    link = _doi(citation, "https://doi.org/")
    return f"{stop(byline)} {citation.year}. “{stop(citation.title)}” In {citation.venue}.{link}"


def ieee(citation):
    names = [f"{initials(given)} {family}".strip() for family, given in map(name_parts, citation.authors)]
    byline = series(names, "and", citation.more_authors, pair_comma=False) if len(names) <= 6 else f"{names[0]} et al."
    doi = _doi(citation, "doi: ")
    return f'[1] {byline}, "{stop(citation.title, ",")}" in Proc. {citation.venue}, {citation.year}{doi}.'


def vancouver(citation):
    parts = map(name_parts, citation.authors)
    names = [f"{family} {''.join(filter(str.isalpha, initials(given))).upper()}".strip() for family, given in parts]
    byline = ", ".join(names if len(names) <= 6 and not citation.more_authors else [*names[:6], "et al"])
    return f"1. {byline}. {stop(citation.title)} In: {citation.venue}; {citation.year}.{_doi(citation, 'doi:')}"


def prose(citation):
    names = citation.authors
    byline = (
        series(names, "and", citation.more_authors, pair_comma=False)
        if len(names) <= 3
        else f"{name_parts(names[0])[0]} et al."
    )
    return f"One relevant paper is '{citation.title}' by {byline} ({citation.year}), published at {citation.venue}."


def prose_author_first(citation):
    names = [name_parts(name)[0] for name in citation.authors]
    byline = " and ".join(names) if len(names) <= 2 and not citation.more_authors else f"{names[0]} et al."
    return f'A study by {byline} ({citation.year}) titled "{citation.title}" is a good start.'


STYLES = {style.__name__: style for style in (apa, mla, chicago, ieee, vancouver, prose, prose_author_first)}
