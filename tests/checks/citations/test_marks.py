"""From the marks in a manuscript to its entries, and to the statements that they stand for."""

import pytest

from localfact import FactChecker
from localfact.checks.citations.extract.by_rule import extract_citations
from localfact.checks.citations.extract.marks import find_marks
from localfact.checks.citations.extract.statements import find_statements
from tests.support import papers
from tests.support.papers import findings

ENTRIES = [
    "Okafor, R., van der Berg, L., & Zhang, W. (2019a). TideNet: Forecasting estuary levels with sparse sensors. ICML.",
    "Novak, P. (2020). Lichen growth as a clock for rockfalls. Coastal Notes, 3, 1-9.",
    "Okafor, R. (2019b). Tides and the moon in shallow bays. Coastal Notes, 2, 11-19.",
    "The Tide Office, https://tides.example",
]
NUMBERED = "\n\nReferences\n" + "\n".join(f"[{n}] {entry}" for n, entry in enumerate(ENTRIES, 1))
LISTED = "\n\n## References\n\n" + "\n".join(f"{n}. {entry}" for n, entry in enumerate(ENTRIES, 1))
ALPHABETICAL = "\n\nReferences\n\n" + "\n\n".join(ENTRIES[:3])


def read(text):
    citations = extract_citations(text)
    marks = find_marks(text, citations)
    numbers = {
        place: n
        for place, one in enumerate(citations)
        for n, entry in enumerate(ENTRIES, 1)
        if one.written[:40] == entry[:40]
    }
    said = [(one.text, [numbers[place] for place in one.citations]) for one in find_statements(text, citations, marks)]
    return [one for one in said if one[1]], [label for mark in marks for label in mark.missing]


SAID = "Lichen grows at a steady rate."
SEA = "The sea rises twice a day."


@pytest.mark.parametrize("references", [NUMBERED, LISTED, NUMBERED.replace("References\n", "")])
@pytest.mark.parametrize(
    ("body", "statements", "missing"),
    [
        ("Lichen grows at a steady rate [2]. It is grey.", [(SAID, [2])], []),
        ("Lichen grows at a steady rate.[2] The sea rises twice a day. [1]", [(SAID, [2]), (SEA, [1])], []),
        ("Lichen [2, p. 4] grows at a steady rate.", [(SAID, [2])], []),
        ("- Lichen grows at a steady rate [1-3].", [(SAID, [1, 2, 3])], []),
        ("Lichen grows at a steady rate [1]–[3].", [(SAID, [1, 2, 3])], []),
        ("Lichen grows at a steady rate [1], [3][2].", [(SAID, [1, 3, 2])], []),
        (
            "Lichen grows at a steady rate [2], whereas the sea rises twice a day [1, 3].",
            [(SAID, [2]), (SEA, [1, 3])],
            [],
        ),
        ("Novak [2] showed that lichen grows at a steady rate.", [(SAID, [2])], []),
        ("The network [1] achieves a low error.", [("The network achieves a low error.", [1])], []),
        (
            "Title\nIn the places that were studied, the grey lichen of\nNorway grows at a stea-\ndy rate\n[2].",
            [("In the places that were studied, the grey lichen of Norway grows at a steady rate.", [2])],
            [],
        ),
        ("Lichen grows at a steady rate\n[2]. The sea rises twice a day [1].", [(SAID, [2]), (SEA, [1])], []),
        ("We ran the network [1] on our own bays. See [2] for details of the method.", [], []),
        ("Lichen grows at a steady rate [2, 14]. The sea is deep [9].", [(SAID, [2])], ["14", "9"]),
        ("1. One\n2. Two\n3. Three\n4. Four\n5. The sea is deep [5].", [], ["5"]),
        ("The tables are online [4].", [("The tables are online.", [4])], []),
        ("Take x[7] and x[2], a weight in [0, 1], and v = [8, 9] in the range [10, 20].", [], []),
    ],
)
def test_numbers(references, body, statements, missing):
    assert read(body + references) == (statements, missing)


@pytest.mark.parametrize(
    ("body", "statements", "missing"),
    [
        ("Lichen grows at a steady rate (Novak, 2020).", [(SAID, [2])], []),
        ("Lichen (Novak 2020, p. 4) grows at a steady rate.", [(SAID, [2])], []),
        ("The sea rises twice a day (e.g., Okafor et al., 2019a; Novak, 2020).", [(SEA, [1, 2])], []),
        ("The sea rises twice a day (Okafor, 2019b).", [(SEA, [3])], []),
        (
            "In each of the bays that were seen the sea rises (Okafor et \r\nal., 2019).",
            [("In each of the bays that were seen the sea rises.", [1])],
            [],
        ),
        ("Novak (2020) dated rockfalls by lichen.", [("The authors dated rockfalls by lichen.", [2])], []),
        ("Lichen grows at a steady rate (Novak, 2020; Lund, 2001).", [(SAID, [2])], ["Lund, 2001"]),
        ("Lichen grows at a steady rate (Novak, 2020). It is grey (Novak, 2011).", [(SAID, [2])], ["Novak, 2011"]),
        ("The sea is deep (Lund et al., 2001).", [], ["Lund et al., 2001"]),
        ("They met at a fair (Oslo, 2019).", [], []),
    ],
)
def test_authors_and_years(body, statements, missing):
    assert read(body + ALPHABETICAL) == (statements, missing)


@pytest.mark.parametrize("references", [NUMBERED, ""])
def test_footnotes_have_numbers_of_their_own(references):
    body = "Lichen grows at a steady rate. [^1] The sea rises twice a day [^2]. The sea is very deep.[^3]"
    notes = f"\n\n## Notes\n\n[^1]: {ENTRIES[1]}\n\n[^2]: {ENTRIES[2]}\n\n[^3]: So they say.\n\n[^7]: Or not."
    listed = " The sea rises twice a day [1]. It is [7]." if references else ""
    said = [(SAID, [2]), (SEA, [3]), *[(SEA, [1])] * bool(references)]
    assert read(body + listed + references + notes) == (said, ["7"] * bool(references))


def test_a_footnote_that_is_a_remark_is_no_reference():
    notes = "\n\n## Notes\n\n[^1]: We thank a reader for this remark.\n\n[^2]: Lichen was first studied by Anna Lund."
    assert len(extract_citations(NUMBERED + notes)) == len(extract_citations(NUMBERED))


def test_with_no_list_no_mark_lacks_an_entry():
    assert read("It is deep [3] (Lund et al., 2001). See 'Soil Memory' by Lund et al. (2004).")[1] == []


def test_a_mark_with_no_entry_is_one_claim(check):
    claims = findings(check, f"The sea is deep (Lund et al., 2001).{ALPHABETICAL}").claims
    assert [(one.text, one.cause, one.details["form"]) for one in claims if one.start < 40] == [
        ("Lund et al., 2001", "not_in_catalogue", "mark")
    ]


def test_a_sentence_is_judged_once_and_by_the_paper_that_it_cites(tmp_path, models):
    lichen = {**papers.PREPRINTS[1], "abstract": "Lichen grows at a steady rate. It dates rockfalls."}
    papers.index_of(tmp_path, "held", [papers.PREPRINTS[0], lichen], models)
    body = (
        "Lichen grows at a steady rate [1]. TideNet reduces the forecast error by 31 percent [2, 1]. It is cheap [7]."
    )
    claims = FactChecker(tmp_path / "held").check(body + NUMBERED).claims
    said = [(one.category, one.verdict, len(one.details.get("cites", ()))) for one in claims if one.start < 85]
    assert said == [("scientific", "unverified", 1), ("scientific", "supported", 2)]
    quoted = claims[1].evidence[0]
    assert quoted.text in quoted.passage and papers.PREPRINTS[0]["title"][:7] in quoted.passage != quoted.text
    assert [one.text for one in claims if one.details.get("form") == "mark"] == ["[7]"]
