import json

import pytest

from localfact import FactChecker
from localfact.checks.prose.case import mentions
from localfact.checks.prose.evidence.quotes import from_context
from localfact.checks.prose.evidence.subjects import subject_pages
from localfact.index import Index, build_index
from tests.support.dumps import dump, page, write

FILLER = [f"Ferry route {number} calls at Port Ellis when the weather allows it." * 8 for number in range(12)]
PAGES = {
    "Norvale": [
        "Norvale is an island state in the northern sea. It became independent in 1921.",
        *FILLER,
        "The capital is Brannock, on the east coast.",
        "Cod and wool are the main exports.",
    ],
    "Port Ellis": ["Port Ellis is the largest town of Norvale. It was founded in 1640 and exports slate."],
    "Tessa Orr (painter)": ["Tessa Orr was a painter of harbours and boats. She was born in Leith in 1902."],
    "Tessa Orr (chemist)": ["Tessa Orr was a chemist who studied dyes and polymers. She was born in Hull in 1938."],
    "Ida Marsh": [
        "Ida Marsh was a film director. In 1984 she won the Alba Prize for The Salt Road.",
        "By 1986 her films had sold 40 million tickets.",
        *FILLER,
        "She won the Alba Prize in 1997 for Low Water. In all, her films sold 100 million tickets.",
    ],
    "Otto Lenz": [
        "Otto Lenz was a poet. He was born in Graz in 1931, and died of a stroke.",
        "He wrote for the magazine Meridian. For some years he lived in Rome. In 1984 he received the Alba Prize.",
    ],
    "Brannock": ["Brannock is a port. A fire destroyed much of it in 1656. In 2017 it had a population of 95,715."],
    "Northern Wool Carriers": [
        "Northern Wool Carriers, Inc. (NWC) is a shipping line. It was founded in 1969 and bought two ferries in 2006."
    ],
    "Quince": ["The quince is a hard yellow fruit that is cooked for jam."],
    "Quince Inc.": ["Quince Inc. is a maker of pocket calculators. It was founded in Leith in 1976 and sold in 1980."],
    "Battle of Skerry": ["The Battle of Skerry was fought in 1815. The king's fleet defeated the rebels in a storm."],
    "Aage Borg": ["Aage Nils Borg was a Danish physicist. He won the Alba Prize for physics in 1975."],
    "Winter": ["Winter is the coldest season. It came out as a word in 1984."],
    "Glass eel": ["A glass eel is a young eel. It is transparent."],
}


@pytest.fixture(scope="module")
def index(tmp_path_factory, models):
    source = tmp_path_factory.mktemp("pages") / "pages.jsonl"
    source.write_text("".join(json.dumps({"title": t, "text": "\n\n".join(x)}) + "\n" for t, x in PAGES.items()))
    build_index([source], source.with_name("index"), models, vectors=False)
    return source.with_name("index")


@pytest.mark.parametrize(
    ("prompt", "response", "titles"),
    [
        ("Who was Tessa Orr?", "She studied dyes as a chemist.", ["Tessa Orr (chemist)"]),
        ("who was tessa orr", "She painted boats in harbours.", ["Tessa Orr (painter)"]),
        ("Who was Orr?", "She studied dyes as a chemist.", ["Tessa Orr (chemist)"]),
        ("", "Marsh won the Alba Prize.", ["Ida Marsh"]),
        ("What are glass eels?", "They are young and transparent.", ["Glass eel"]),
        ("", "Norvale is an island state.", ["Norvale"]),
        ("Tell me about Winter Orchard.", "It came out in 1984.", []),
        ("what is nwc", "NWC is a shipping line, founded in 1969.", ["Northern Wool Carriers"]),
        ("Who founded Quince?", "Quince, a maker of calculators, was founded in Leith in 1976.", ["Quince Inc."]),
        ("Can you eat Quince?", "Quince is a hard fruit, and is cooked for jam.", ["Quince"]),
        ("What happened at Skerry?", "The king's fleet defeated the rebels in 1815.", ["Battle of Skerry"]),
        ("Where is Skerry?", "Skerry is a fishing village with a lighthouse and a sandy beach.", []),
        ("Who is behind the Meridian Award?", "Otto Lenz was a poet.", ["Otto Lenz"]),
        ("Who was Hans Lenz?", "Lenz was a poet.", []),
        ("Who was Nils Borg?", "Nils Borg was a Danish physicist.", []),
    ],
)
def test_an_answers_pages_are_found_by_name_and_told_from_namesakes(index, prompt, response, titles):
    assert [one.passage.title for one in subject_pages(Index.open(index), prompt, response)] == titles


def test_a_sentence_is_covered_from_several_places_of_its_page(index):
    response = "It has been independent since 1921, is governed from Brannock, and sells cod and wool abroad."
    assert FactChecker(index).check(response, prompt="Tell me about Norvale.").verdict == "supported"


def test_a_wrong_name_finds_the_right_one_and_is_marked(index):
    response = "The state became independent in 1921, its capital is Port Ellis, and it exports cod."
    [claim] = FactChecker(index).check(response, prompt="Tell me about Norvale.").claims
    assert claim.verdict == "refuted"
    assert any("Brannock" in one.text for one in claim.evidence if one.stance == "refutes")
    assert claim.text[slice(*claim.details["doubtful_at"])] == claim.details["doubtful"] == "Port Ellis"


def test_a_namesakes_page_does_not_support(index):
    response = "She was a chemist who studied dyes and polymers. Tessa Orr was born in Leith."
    claims = FactChecker(index).check(response, prompt="Who was Tessa Orr?").claims
    assert [claim.verdict for claim in claims] == ["supported", "refuted"]


def test_in_a_wiki_a_page_on_something_else_decides_nothing(tmp_path, models):
    text = "Ida Marsh was a director. She admired The Salt Road. Her last film won the Alba Prize in 1984."
    build_index([write(tmp_path / "wiki.xml", dump(page("Ida Marsh", text)))], tmp_path / "wiki", models, vectors=False)
    checker = FactChecker(tmp_path / "wiki")
    for year in (1984, 1990):
        assert checker.check(f"The Salt Road won the Alba Prize in {year}.").verdict == "unverified"
    assert checker.check("Ida Marsh admired The Salt Road.").verdict == "supported"


@pytest.mark.parametrize("year", [1984, 1997])
def test_a_prize_won_twice_is_supported_for_each_year(index, year):
    result = FactChecker(index).check(f"She won the Alba Prize in {year}.", prompt="Who was Ida Marsh?")
    assert result.verdict == "supported"


def test_a_prize_won_twice_was_not_won_in_a_third_year(index):
    result = FactChecker(index).check("She won the Alba Prize in 1990.", prompt="Who was Ida Marsh?")
    assert result.verdict != "supported"


@pytest.mark.parametrize(
    ("subject", "response"),
    [
        ("Otto Lenz", "He lived in Lisbon."),
        ("Otto Lenz", "He wrote for the magazine Harbour Light."),
        ("Otto Lenz", "Lenz received the Keller Medal."),
        ("Otto Lenz", "He was a poet, and he wrote for the magazine Harbour Light."),
        ("Brannock", "A fire damaged the town in 1224."),
        ("Brannock", "At the 2020 census, Brannock had a population of 96,855."),
    ],
)
def test_another_occasion_or_another_of_many_refutes_nothing(index, subject, response):
    [claim] = FactChecker(index).check(response, prompt=f"Tell me about {subject}.").claims
    assert (claim.verdict, claim.correction) == ("unverified", None)


@pytest.mark.parametrize(
    ("prompt", "response"),
    [
        ("Who was Otto Lenz?", "He was born in Rome."),
        ("Who was Otto Lenz?", "He was born in 1935."),
        ("Who was Otto Lenz?", "He died of cancer."),
        ("Where was Otto Lenz born?", "Lisbon"),
    ],
)
def test_a_fact_with_one_value_is_refuted_by_another(index, prompt, response):
    assert FactChecker(index).check(response, prompt=prompt).verdict == "refuted"


def test_a_line_of_a_fact_sheet_is_checked_against_the_infobox(tmp_path, models):
    fields = [f"| export{number} = Salted cod from the banks of district {number}" for number in range(40)]
    infobox = "\n".join(["{{Infobox country", *fields, "| capital = Brannock", "}}"])
    history = [f"In {1700 + number} the capital of the province of Ellis was Port Ellis. " * 8 for number in range(9)]
    text = "\n\n".join([infobox, "Norvale is an island state.", *history])
    build_index([write(tmp_path / "wiki.xml", dump(page("Norvale", text)))], tmp_path / "wiki", models, vectors=False)
    checker = FactChecker(tmp_path / "wiki")
    for capital, is_right in (("Brannock", True), ("Port Ellis", False)):
        claim, _ = checker.check(f"- **Capital:** {capital}\n- **Type:** island", prompt="Facts on Norvale?").claims
        assert (claim.verdict == "supported") is is_right
        assert "Capital: Brannock" in [one.text for one in claim.evidence]


def test_a_passage_that_bears_a_claim_out_is_not_outvoted_by_another_occasion(tmp_path, models):
    parts = [
        "Otto Lenz was the leader of Norvale between 1928 and 1975. From 1928 to 1948 he chaired its Government.",
        *FILLER,
        "After the invasion of the north in 1931, Lenz resigned as Chairman of the Government.",
        *FILLER,
        "Lenz resigned as President on 21 January 1949. He was seen as the head of the government until the 1970s.",
    ]
    source = write(tmp_path / "wiki.xml", dump(page("Otto Lenz", "\n\n".join(parts))))
    build_index([source], tmp_path / "wiki", models, vectors=False)
    response = "Lenz resigned as head of the government in 1931."
    [claim] = FactChecker(tmp_path / "wiki").check(response, prompt="Who was Otto Lenz?").claims
    assert claim.verdict == "supported" or claim.cause == "conflicting"


def test_a_labelled_line_stays_with_its_question_or_the_subject_above_it(index):
    checker = FactChecker(index)
    assert checker.check("City: Rome", prompt="Where was Otto Lenz born?").verdict == "refuted"
    response = "Ida Marsh was a director.\nPrize: Alba Prize\n\nOtto Lenz was a poet.\nBirthplace: Graz"
    claims = checker.check(response, prompt="Compare Ida Marsh and Otto Lenz.").claims
    assert [one.details["read_as"].partition(":")[0] for one in claims[1::2]] == ["Ida Marsh", "Otto Lenz"]


def test_a_figure_for_a_date_that_the_page_lacks_says_so_and_scores_low(index):
    response = "At the 2020 census, Brannock had a population of 96,855."
    [claim] = FactChecker(index).check(response, prompt="Tell me about Brannock.").claims
    assert {"guard": "date", "to": "refuted", "reason": "The evidence has no figure for 2020."} in claim.details[
        "objections"
    ]
    assert claim.score < 0.5


def test_in_a_wiki_a_passing_mention_does_not_join_the_subjects_story(tmp_path, models):
    pages = [
        page("Norvale", "Norvale is a resort. In the 1950s it was the place where film stars spent their holidays."),
        page("Ida Marsh", "Ida Marsh made films with the biggest film stars, including four with Cal Grant."),
    ]
    build_index([write(tmp_path / "wiki.xml", dump(*pages))], tmp_path / "wiki", models, vectors=False)
    response = "Cal Grant was among the film stars who spent their holidays there."
    [claim] = FactChecker(tmp_path / "wiki").check(response, prompt="Tell me about Norvale.").claims
    assert claim.verdict == "unverified"
    assert {one.title for one in claim.evidence} == {"Norvale"}


@pytest.mark.parametrize("name", ["UK", "U.K.", "United Kingdom"])
def test_initials_name_their_subject(tmp_path, models, name):
    source = write(tmp_path / "note.txt", "The United Kingdom Tide Office was founded in 1921.")
    build_index([source], tmp_path / "index", models, vectors=False)
    checker = FactChecker(tmp_path / "index")
    assert checker.check(f"The {name} Tide Office was founded in 1921.").verdict == "supported"
    assert checker.check("The US Tide Office was founded in 1921.").verdict != "supported"


def test_a_round_number_is_not_refuted_by_another_for_its_bound(index):
    result = FactChecker(index).check("Ida Marsh's films sold over 100 million tickets.", prompt="Who was Ida Marsh?")
    assert result.verdict != "refuted"


@pytest.mark.parametrize(
    ("name", "source", "is_named"),
    [
        ("US", "It joined the United States in 1959.", True),
        ("United States", "It joined the U.S. in 1959.", True),
        ("U.S. Navy", "It joined the US Navy in 1959.", True),
        ("US", "It joined the USSR in 1940.", False),
        ("SA", "It joined the USA in 1959.", False),
        ("US Navy", "It joined the United States in 1959.", False),
    ],
)
def test_initials_stand_only_for_a_whole_name(name, source, is_named):
    assert mentions(name, from_context(source)) is is_named
