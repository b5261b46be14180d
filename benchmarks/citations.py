"""Citation verdicts and extraction on the public sets, with no LLM.

Usage: python benchmarks/citations.py DATA_FOLDER [--errors]
"""

import argparse
import gzip
import json
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from bench_page import print_table, share
from citations_styles import STYLES

from localfact.checks.base import Resources
from localfact.checks.citations import CitationCheck
from localfact.checks.citations.extract.by_rule import extract_citations
from localfact.config import load_profile
from localfact.index import Index, build_index
from localfact.index.catalogue.titles import title_key
from localfact.models.model_set import ModelSet
from localfact.sources.papers import bibtex
from localfact.sources.papers.bibtex_syntax import parse_entries
from localfact.types import Category, Record, Verdict, overall_verdict

YEAR = 2026  # the set's future dates are relative to this
# The fields that each kind of corruption touches.
WRONG_FIELDS = {
    "swapped_authors": {"authors"},
    "placeholder_authors": {"authors"},
    "partial_author_list": {"authors"},
    "hybrid_fabrication": {"authors"},
    "merged_citation": {"authors"},
    "near_miss_title": {"title"},
    "future_date": {"year"},
    "fabricated_doi": {"doi"},
    "wrong_venue": {"venue"},
    "nonexistent_venue": {"venue"},
    "preprint_as_published": {"venue"},
    "arxiv_version_mismatch": {"venue", "year"},
}


def read_rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def run(check, responses, category=Category.SCIENTIFIC):
    findings = check.check([Record(response=response, category=category) for response in responses])
    return [found.claims for found in findings]


def passes(claims):
    return overall_verdict(claims) is Verdict.SUPPORTED


def hallmark(check, rows, show):
    results = list(zip(rows, run(check, [row["response"] for row in rows]), strict=True))
    counts = Counter((row["gold"]["factual"], passes(claims)) for row, claims in results)
    caught, missed, accused = counts[False, False], counts[False, True], counts[True, False]
    yield "HALLMARK: invalid references flagged", share(caught, caught + missed)
    yield "HALLMARK: valid references flagged", share(accused, accused + counts[True, True])
    held = [
        (row, claims) for row, claims in results if not row["gold"]["factual"] and row["gold"]["title_in_catalogue"]
    ]
    unnamed = [
        (row, claims)
        for row, claims in held
        if not any(WRONG_FIELDS[row["gold"]["kind"]] & claim.details["differs"].keys() for claim in claims)
    ]
    yield "Invalid, with the title held: refuted with the right field", share(len(held) - len(unnamed), len(held))
    for row, claims in [*(pair for pair in results if pair[0]["gold"]["factual"] != passes(pair[1])), *unnamed]:
        show(f"{row['gold']['kind']} {row['response']}", claims)


def styles(check, catalogue, valid, show):
    """Entries are written from the cited fields, and again with the catalogue's own long name of the venue."""
    citations = [extract_citations(row["response"])[0] for row in valid]
    long_named = []
    for citation in citations:
        venues = [venue for work in catalogue.with_title(citation.title) for venue in work.venues]
        long_named.append(replace(citation, venue=venues[0]) if venues else citation)
    alone, listed = [], []
    for write in STYLES.values():
        for cited in (citations, long_named):
            responses = [write(citation) for citation in cited]
            results = run(check, responses)
            alone.append(sum(passes(claims) and len(claims) == 1 for claims in results))
            for response, claims in zip(responses, results, strict=True):
                if not passes(claims) or len(claims) != 1:
                    show(response, claims)
        whole = run(check, ["\n".join(map(write, citations))])[0]
        listed.append(sum(claim.verdict is Verdict.SUPPORTED for claim in whole))
    yield f"Valid, in the worst of {len(STYLES)} styles: supported", share(min(alone), len(valid))
    yield "The same, as one list", share(min(listed), len(valid))


def left_out(check, valid, show):
    results = run(check, [row["response"] for row in valid])
    refuted = [pair for pair in zip(valid, results, strict=True) if overall_verdict(pair[1]) is Verdict.REFUTED]
    yield "Valid, but not in the catalogue: refuted", share(len(refuted), len(valid))
    yield "Valid, but not in the catalogue: supported", share(sum(map(passes, results)), len(valid))
    for row, claims in refuted:
        show(row["response"], claims)


def factool(rows, show):
    counts = Counter()
    for row in rows:
        titles = [citation["title"] for citation in row["gold"]["citations"]]
        gold = {title_key(title) for title in titles}
        present = {title_key(title) for title in titles if title.lower() in row["response"].lower()}
        found = {title_key(citation.title) for citation in extract_citations(row["response"]) if citation.title}
        counts.update(present=len(present), recalled=len(present & found), found=len(found), right=len(found & gold))
        if present - found or found - gold:
            show(f"missed {present - found}, extra {found - gold}", ())
    yield "FacTool's answers: recall of titles", share(counts["recalled"], counts["present"])
    yield "FacTool's answers: precision of titles", share(counts["right"], counts["found"])


def false_citations(folder, show):
    detected = total = 0
    for path in sorted([*folder.glob("kbqa-*.jsonl"), *folder.glob("grounded-*.jsonl")]):
        responses = [row["response"] for row in read_rows(path) if "response" in row]
        found = [(response, citation) for response in responses for citation in extract_citations(response)]
        detected += sum(citation.scholarly for _, citation in found)
        total += len(responses)
        for response, citation in found:
            show(f"{citation.scholarly} {citation.form} {citation.span.of(response)}", ())
    yield f"Citations detected in {total:,} responses of the prose sets", detected


def checker(source, folder):
    profile = load_profile()
    models = ModelSet(profile)
    build_index([source], folder, models, vectors=False)
    return CitationCheck(Resources(profile, models, YEAR, indexes=[Index.open(folder)]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--errors", action="store_true", help="print each case that went wrong")
    arguments = parser.parse_args()

    def show(case, claims):
        if arguments.errors:
            print("    >", " ".join(case.split()), *(f"\n      {claim.verdict}: {claim.reason}" for claim in claims))

    folder = arguments.data / "eval"
    rows = read_rows(folder / "citations-hallmark.jsonl")
    valid = [row for row in rows if row["gold"]["factual"]]
    source = folder / "citations-hallmark.catalogue.bib.gz"
    with tempfile.TemporaryDirectory() as scratch:
        check = checker(source, Path(scratch, "whole"))
        figures = list(hallmark(check, rows, show))
        figures += styles(check, Index.open(Path(scratch, "whole")).catalogue, valid, show)
        text = gzip.decompress(source.read_bytes()).decode()
        cited = {title_key(extract_citations(row["response"])[0].title) for row in valid}
        kept = [
            entry.span.of(text) for entry in parse_entries(text, {}) if title_key(bibtex.title_of(entry)) not in cited
        ]
        Path(scratch, "rest.bib").write_text("\n".join(kept), encoding="utf-8")
        figures += left_out(checker(Path(scratch, "rest.bib"), Path(scratch, "rest")), valid, show)
    figures += factool(read_rows(folder / "citations-factool.jsonl"), show)
    print_table(["Figure", "Measured"], *figures, *false_citations(folder, show))


if __name__ == "__main__":
    main()
