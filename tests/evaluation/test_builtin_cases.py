"""The built-in cases are a held-out test: these tests look at their form, never at what the checker says of them."""

import json
import re
from collections import Counter
from pathlib import Path

import localfact
from localfact.config import SandboxSettings
from localfact.records import read_rows
from localfact.sandbox import Sandbox
from localfact.types import Category
from tests.support.dumps import read

FOLDER = Path(localfact.__file__).parent / "evaluation" / "builtin"


def lines_of(name):
    return [json.loads(line) for line in (FOLDER / name).read_text(encoding="utf-8").splitlines()]


CASES = lines_of("cases.jsonl")


def test_every_case_is_a_valid_record_with_what_its_category_needs():
    records = [row.record for row in read_rows(FOLDER / "cases.jsonl")]
    assert len(records) == len({case["id"] for case in CASES}) == len({case["response"] for case in CASES})
    for record in records:
        assert record.prompt
        assert bool(record.context) == (record.category is Category.GROUNDED)
        assert bool(record.samples) == (record.category is Category.CONSISTENCY)
        assert bool(record.entry_point) == (record.category is Category.CODE)


def test_each_category_has_each_language_with_as_many_right_as_wrong():
    counts = Counter((case["category"], case["language"], case["gold"]["factual"]) for case in CASES)
    for category in set(Category) - {Category.MIXED}:
        for language in ("en", "ru", "zh"):
            right, wrong = counts[category, language, True], counts[category, language, False]
            assert right and wrong and abs(right - wrong) <= 1, (category, language)


def test_a_case_is_written_in_its_language():
    for case in CASES:
        text = case["response"]
        language = "ru" if re.search("[а-я]", text) else "zh" if re.search("[一-鿿]", text) else "en"
        assert language == case["language"], case["id"]


def test_wrong_cases_and_no_others_have_spans_inside_the_response():
    for case in CASES:
        spans = case["gold"].get("spans", [])
        assert bool(spans) != case["gold"]["factual"], case["id"]
        assert all(0 <= start < end <= len(case["response"]) for start, end in spans), case["id"]


def test_code_passes_its_tests_exactly_when_it_is_labelled_right():
    cases = [case for case in CASES if case["category"] == "code"]
    programs = [
        re.search(r"```python\n(.*?)```", case["response"], re.DOTALL)[1] + (case.get("tests") or case["gold"]["tests"])
        for case in cases
    ]
    for case, outcome in zip(cases, Sandbox(SandboxSettings()).run_programs(programs, "1"), strict=True):
        assert (outcome.error is None) == case["gold"]["factual"], (case["id"], outcome.error)
        assert outcome.error is None or re.search("AssertionError|AttributeError", outcome.error), case["id"]


def test_the_corpus_and_the_catalogue_are_read_whole():
    pages = lines_of("corpus.jsonl")
    assert len({page["id"] for page in pages}) == len({page["title"] for page in pages}) == len(pages)
    assert all(page["text"] for page in pages)
    works, malformed = read(FOLDER / "catalogue.bib")
    assert not malformed
    assert len(works) == (FOLDER / "catalogue.bib").read_text(encoding="utf-8").count("@")
