"""Right and wrong citations of real papers, in many styles and languages, on one line and wrapped.

Usage: python benchmarks/citations_journals.py DATA_FOLDER [--errors] [--works N] [--seed N]
"""

import argparse
import gzip
import json
import random
import re
import tempfile
import textwrap
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from bench_page import print_table, share
from citations import checker, run
from citations_styles import initials, name_parts, series, stop

from localfact.sources.papers import bibtex
from localfact.sources.papers.bibtex_syntax import parse_entries
from localfact.text.tex import untex
from localfact.types import Verdict, overall_verdict

WIDTHS = (45, 100)
LIST_LENGTH = 10
# The two commonest forms of arXiv's free-text reference, read here without the product's reader.
JOURNAL_REFERENCE = re.compile(r"([A-Za-z. ]+?) ?(\d+)(?::([\d-]+),|, ([\d-]+) \()(\d{4})\)?")


class Article(NamedTuple):
    authors: list
    title: str
    journal: str
    year: int
    volume: str
    issue: str
    pages: str
    doi: str


def from_arxiv(path):
    for record in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        place = JOURNAL_REFERENCE.fullmatch(record["journal-ref"] or "")
        if place and not re.search(r"et\.? al|ollaboration", record["authors"]):
            names = [untex(", ".join(name[:2])) for name in record["authors_parsed"]]
            journal, doi = re.sub(r"\.(?=\w)", ". ", place[1]), (record["doi"] or "").partition(" ")[0]
            yield Article(
                names, untex(record["title"]), journal, int(place[5]), place[2], "", place[3] or place[4], doi
            )


def from_bibtex(path):
    for entry in parse_entries(gzip.decompress(path.read_bytes()).decode(errors="replace"), {}):
        place = (entry.fields.get(name, "").replace("--", "-") for name in ("volume", "number", "pages"))
        names, year = list(bibtex.authors_of(entry)[0]), (*bibtex.years_of(entry), 0)[0]
        yield Article(names, bibtex.title_of(entry), bibtex.venue_of(entry), year, *place, "")


def styles(article):
    """Each style's entry, by its name."""
    names, title, journal, year, volume, issue, pages, doi = article
    parts = list(map(name_parts, names))
    full = [" ".join([*given, family]) for family, given in parts]
    inverted = [f"{family}, {' '.join(given)}" for family, given in parts]
    last = [f"{family}, {initials(given)}" for family, given in parts]
    first = [f"{initials(given)} {family}" for family, given in parts]
    plain = [f"{family} {''.join(filter(str.isalpha, initials(given))).upper()}" for family, given in parts]
    capitals = [f"{family.upper()} {' '.join(given)}" for family, given in parts]
    abnt = [f"{family.upper()}, {' '.join(given)}" for family, given in parts]
    dashed, ended = pages.replace("-", "–"), stop(title)
    link, tagged = (f" {lead}{doi}" if doi else "" for lead in ("https://doi.org/", "doi: "))

    def listed(items, conjunction):
        return f" {conjunction} ".join(filter(None, (", ".join(items[:-1]), items[-1])))

    def no(form):
        return form.format(issue) if issue else ""

    chicago = stop(series([inverted[0], *full[1:]], "and", False))
    place = f"{volume}{no('({})')}"
    ieee, acm = f'{listed(first, "and")}, "{title},"', stop(series(full, "and", False))
    french, gost = f"{listed(capitals, 'et')}, « {title} »", ", ".join(name.replace(",", "") for name in last)
    return {
        "apa": f"{series(last, '&', False)} ({year}). {ended} *{journal}*, *{volume}*{no('({})')}, {dashed}.{link}",
        "mla": f'{chicago} "{ended}" {journal}, vol. {volume}{no(", no. {}")}, {year}, pp. {pages}.',
        "chicago": f"{chicago} {year}. “{ended}” {journal} {volume}{no(' ({})')}: {dashed}.{link}",
        "harvard": f"{listed(last, 'and')} ({year}) ‘{title}’, {journal}, {place}, pp. {dashed}.{tagged}",
        "ieee": f"{ieee} {journal}, vol. {volume}{no(', no. {}')}, pp. {dashed}, {year}.{tagged}",
        "vancouver": f"{', '.join(plain)}. {ended} {stop(journal)} {year};{place}:{pages}.{tagged}",
        "nature": f"{listed(last, '&')} {ended} {journal} {volume}, {dashed} ({year}).{link}",
        "acm": f"{acm} {year}. {ended} {journal} {volume}{no(', {}')} ({year}), {dashed}.{link}",
        "plain": f"{stop(series(first, 'and', False))} {ended} {journal}, {place}:{dashed}, {year}.",
        "elsevier": f"{', '.join(first)}, {title}, {journal} {volume}{no(' ({})')} ({year}) {dashed}.{link}",
        "springer": f"{', '.join(plain)} ({year}) {ended} {journal} {place}:{dashed}.{link}",
        "acs": f"{'; '.join(last)} {ended} {journal} {year}, {volume}{no(' ({})')}, {dashed}.",
        "din": f"{'; '.join(inverted)}: {ended} In: {journal} {volume} ({year}){no(', Nr. {}')}, S. {dashed}.",
        "german": f"{'/'.join(inverted)} ({year}): „{title}“, in: {journal}, Jg. {volume}{no(', H. {}')}, S. {dashed}.",
        "german apa": f"{listed(last, 'und')} ({year}): {ended} {journal}, Bd. {volume}, S. {dashed}.{tagged}",
        "french": f"{french}, {journal}, vol. {volume}{no(', n° {}')}, {year}, p. {pages}.",
        "french apa": f"{listed(last, 'et')} ({year}). {ended} {journal}, {place}, {pages}.{link}",
        "spanish": f"{listed(last, 'y')} ({year}). {ended} {journal}, vol. {volume}{no(', núm. {}')}, págs. {pages}.",
        "italian": f"{listed(first, 'e')}, {title}, in «{journal}», {volume} ({year}), pp. {pages}.",
        "abnt": f"{stop('; '.join(abnt))} {ended} {journal}, v. {volume}{no(', n. {}')}, p. {pages}, {year}.",
        "gost": f"{gost} {title} // {stop(journal)} {year}. Т. {volume}{no(', № {}')}. С. {dashed}.",
        "gb/t": f"{', '.join(plain)}. {title}[J]. {journal}, {year}, {place}: {pages}.",
        "prose": f"The paper “{title}” by {listed(full, 'and')} ({year}) appeared in {journal}, {place}, {dashed}.",
    }


def spoiled(article, chance):
    """The article with one wrong field, by that field."""
    shift = chance.randint(30, 90)
    pages = re.sub(r"\d+", lambda number: str(int(number[0]) + shift).zfill(len(number[0])), article.pages)
    yield "volume", article._replace(volume=str(int(article.volume) + chance.randint(1, 9)))
    yield "pages", article._replace(pages=pages)
    yield "year", article._replace(year=article.year + chance.randint(5, 8))
    yield "author", article._replace(authors=[*article.authors[:-1], "Oxenvale, Tilda"])
    if article.doi:
        yield "doi", article._replace(doi=f"{article.doi}7")


def wrapped(entry, chance):
    """As pasted from a PDF: a link is broken after a sign, and now and then a word."""
    breakable = re.sub(r"(?:https://|10\.\d{4})\S+", lambda link: re.sub(r"(?<=[./])(?=\w)", "\0 ", link[0]), entry)
    breakable = re.sub(r"(?<= \w[a-z]{4})(?=[a-z]{4})|(?<=\d–)", "\1 ", breakable)
    indent = chance.choice(["", "    "])
    text = textwrap.fill(breakable, chance.randint(*WIDTHS), subsequent_indent=indent, break_long_words=False)
    return text.replace("–\1\n", "–\n").replace("\1\n", "-\n").replace("\1 ", "").replace("\0 ", "").replace("\0", "")


def measure(check, articles, chance, show):
    counts = Counter()

    def count(kind, responses, is_wanted):
        for response, claims in zip(responses, run(check, responses, None), strict=True):
            counts[kind, overall_verdict(claims)] += 1
            counts[kind] += 1
            if not is_wanted(claims):
                show(kind, response, claims)

    def is_passed(claims):
        return overall_verdict(claims) is Verdict.SUPPORTED

    written = list(map(styles, articles))
    right = [entry for entries in written for entry in entries.values()]
    count("right", right, is_passed)
    count("right, wrapped", [wrapped(entry, chance) for entry in right], is_passed)
    for article, entries in zip(articles, written, strict=True):
        for field, wrong in spoiled(article, chance):
            changed = [entry for style, entry in styles(wrong).items() if entry != entries[style]]
            responses = [chance.choice([entry, wrapped(entry, chance)]) for entry in chance.sample(changed, 4)]
            count(f"wrong {field}", responses, lambda claims: overall_verdict(claims) is Verdict.REFUTED)
    for style in list(written[0])[:-1]:
        for start in range(0, len(written), LIST_LENGTH):
            marker = chance.choice(["", "", "[{}] ", "{}. "])
            entries = [marker.format(n) + one[style] for n, one in enumerate(written[start : start + LIST_LENGTH], 1)]
            response = "\n".join(wrapped(entry, chance) for entry in entries)
            (claims,) = run(check, [response], None)
            counts["in wrapped lists"] += len(entries)
            counts.update(("in wrapped lists", claim.verdict) for claim in claims)
            for claim in (claim for claim in claims if claim.verdict is not Verdict.SUPPORTED):
                show("list", response[max(0, claim.start - 40) : claim.end + 40], [claim])
    return counts


def column(counts):
    """Each row's name and its share."""
    wrong = [f"wrong {field}" for field in ("volume", "pages", "year", "author", "doi")]
    right = ["right", "right, wrapped", "in wrapped lists"]

    def of(kinds, verdict):
        return share(sum(counts[kind, verdict] for kind in kinds), sum(counts[kind] for kind in kinds))

    return {
        "Right: supported": of(right[:1], "supported"),
        "Right, wrapped as from a PDF: supported": of(right[1:2], "supported"),
        "Right, in wrapped lists: supported": of(right[2:], "supported"),
        "Right, all three: refuted": of(right, "refuted"),
        **{f"{kind.capitalize().replace('doi', 'DOI')}: refuted": of([kind], "refuted") for kind in wrong},
        "Wrong, all kinds: supported": of(wrong, "supported"),
    }


def is_usable(article):
    has_place = article.volume.isdigit() and re.fullmatch(r"\d+(?:-\d+)?", article.pages)
    return has_place and 0 < len(article.authors) <= 8 and all(name_parts(name)[1] for name in article.authors)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--errors", action="store_true", help="print each case that went wrong")
    parser.add_argument("--works", type=int, default=40, help="how many of each catalogue")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    def show(kind, case, claims):
        if arguments.errors:
            print(f"    > {kind} {case!r}", *(f"\n      {claim.verdict}: {claim.reason}" for claim in claims))

    chance, columns = random.Random(arguments.seed), []
    for name, read in (
        ("corpora/papers/arxiv-metadata-oai-snapshot-head1000.json", from_arxiv),
        ("corpora/papers/tugboat.bib.gz", from_bibtex),
        ("eval/citations-hallmark.catalogue.bib.gz", from_bibtex),
    ):
        source = arguments.data / name
        articles = list(filter(is_usable, read(source)))
        with tempfile.TemporaryDirectory() as scratch:
            chosen = chance.sample(articles, min(len(articles), arguments.works))
            columns.append(column(measure(checker(source, Path(scratch, "index")), chosen, chance, show)))
    print_table(
        ["Reference", "arXiv", "TUGboat", "HALLMARK's catalogue"],
        *([row, *(one[row] for one in columns)] for row in columns[0]),
    )


if __name__ == "__main__":
    main()
