import pytest

from localfact import FactChecker
from localfact.checks.prose.claims.statements import extract

SICK, GIFTS = "Contractors are not eligible for sick pay.", "Cash gifts must never be accepted."
LEAVE = "Up to 5 unused days of leave may be carried over. The office was opened by the mayor."


@pytest.mark.parametrize(
    ("response", "cites"),
    [
        ("Staff get 28 days [2].", (2,)),
        ("Staff get 28 days.[1][3]", (1, 3)),
        ("Staff get 28 days. [1-3]", (1, 2, 3)),
        ("Staff get 28 days [Source 2].", (2,)),
        ("Staff get 28 days [doc2].", (2,)),
        ("Staff get 28 days [[2]](https://example.org/a).", (2,)),
        ("Staff get 28 days (Document 3, page 7).", (3,)),
        ("Staff get 28 days (Source: HR handbook, 2024).", ()),
        ("Staff get 28 days [doc2.pdf, p. 4].", ()),
        ("Staff get 28 days【4:0†file】.", ()),
        ("Staff get 28 days ([Norland, 2024](https://example.org/a)).", ()),
        ("According to passages 1 and 2, Staff get 28 days.", (1, 2)),
        ("Passage 2 states that Staff get 28 days.", (2,)),
        ("Staff get 28 days.\n\nSources:\n- handbook.pdf, page 12", ()),
        ("Staff get 28 days [2].\n\n**References**\n[1] Leave policy\n[2] Handbook", ()),
    ],
)
def test_a_marker_is_no_part_of_a_claim(response, cites):
    assert [(one.text, one.cites) for one in extract(response, "").statements] == [("Staff get 28 days.", cites)]


def test_a_marker_after_a_full_stop_belongs_to_the_sentence_before():
    statements = extract("The mill closed. [1] The dam opened.[Source 2] The bridge fell.", "").statements
    assert [one.cites for one in statements] == [(1,), (2,), ()]


def test_a_list_of_facts_under_the_word_sources_is_checked():
    assert len(extract("Vitamin D helps bones.\n\nSources:\n- Oily fish\n- Egg yolks", "").statements) == 3


@pytest.fixture(scope="module")
def checker():
    return FactChecker()


@pytest.mark.parametrize(
    "context",
    [
        [SICK, GIFTS],
        f"passage 1:{SICK}\n\npassage 2:{GIFTS}",
        [f"[2] {GIFTS}", f"[1] {SICK}"],
        {"documents": [{"id": 2, "text": GIFTS}, {"id": 1, "text": SICK}]},
    ],
    ids=["list", "labelled", "own numbers", "ids"],
)
def test_a_marker_must_name_a_passage_that_bears_the_claim_out(checker, context):
    right, wrong, absent = (checker.check(f"{SICK[:-1]} [{n}].", context=context).claims[0] for n in (1, 2, 7))
    assert [one.verdict for one in (right, wrong, absent)] == ["supported", "unverified", "unverified"]
    assert wrong.details["borne_out_by"] == absent.details["borne_out_by"] == [1]
    assert "no passage 7" in absent.reason and "sick pay" in wrong.evidence[0].text


def test_a_marker_is_not_checked_where_nothing_is_numbered(checker):
    assert checker.check(f"{SICK[:-1]} [7].", context=f"{SICK} {GIFTS}").verdict == "supported"


@pytest.mark.parametrize(
    ("response", "is_false"),
    [
        ("I'm sorry, but the provided documents don't contain any information about carrying over leave.", True),
        ("The context does not mention this.", True),
        ("I couldn't find how many days of leave can be carried over in the documents.", True),
        ("The documents do not mention parental leave.", False),
        ("The documents do not say when the office was opened.", False),
        ("The documents do not give further details on carrying over leave.", False),
    ],
)
def test_a_denial_is_refuted_where_the_context_plainly_says_it(checker, response, is_false):
    result = checker.check(response, prompt="Can I carry over leave?", context=LEAVE)
    assert [one.verdict for one in result.claims] == ["refuted"] * is_false
    assert [one.message for one in result.notes if one.code == "not_a_claim"] == [response] * (not is_false)


@pytest.mark.parametrize(
    ("response", "context", "is_claim"),
    [
        ("The search results do not include ads.", "Ads are shown above the search results.", True),
        ("The passage does not offer wheelchair access.", "A passage with a ramp joins the wings.", True),
        ("The knowledge base does not cover billing.", "Our knowledge base has 40 articles.", True),
        ("The passage does not offer wheelchair access.", "", True),
        ("The passages do not provide a price.", "passage 1: The wings are joined.", False),
        ("The context does not give a price.", "Context: The wings are joined.", False),
        ("The passage does not mention a price.", "A passage with a ramp joins the wings.", False),
    ],
)
def test_a_denial_is_a_claim_where_the_context_tells_of_its_subject(response, context, is_claim):
    assert [one.text for one in extract(response, "", context).statements] == [response] * is_claim


def test_what_follows_a_denial_is_still_a_claim():
    [statement] = extract("The documents do not give a date, but the mill closed in 1931.", "").statements
    assert statement.text == "the mill closed in 1931."


@pytest.mark.parametrize(
    "response",
    ["The documents do not have to be notarised.", "The entry a[1] holds 5."],
)
def test_what_only_looks_like_a_denial_or_a_marker_is_a_claim(response):
    assert [one.cites for one in extract(response, "").statements] == [()]


@pytest.mark.parametrize(
    ("response", "cites"),
    [
        ("The oven is set to 375°F (or 450°F according to Passage 2).", ()),
        ("Passage 2 says that the fee is $5, and Passage 3 says that it rose in 2013.", (2, 3)),
    ],
)
def test_a_passage_that_is_cited_for_a_part_need_not_bear_out_the_whole(response, cites):
    assert [one.cites for one in extract(response, "").statements] == [cites]
