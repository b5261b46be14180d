import pytest

from localfact import FactChecker
from tests.support.corpus import index_of


@pytest.fixture(scope="module")
def checker(small_index):
    return FactChecker(small_index)


def test_each_claim_gets_a_verdict_and_a_source(checker):
    wrong, right = checker.check("Nadia Ferro was born in 1949. She won the Alba Prize in 1980.").claims
    assert (wrong.verdict, wrong.correction) == ("refuted", "Nadia Ferro was born in 1951.")
    assert (right.verdict, right.text) == ("supported", "She won the Alba Prize in 1980.")
    assert right.evidence[0].text in right.evidence[0].passage
    evidence = wrong.evidence[0]
    assert (evidence.text, evidence.title, evidence.source, evidence.index) == (
        "She was born in Turin in 1951.",
        "Nadia Ferro",
        "page:Nadia Ferro",
        "small",
    )


@pytest.mark.parametrize(
    "response",
    [
        "Carla Bruno was born in 1949.",
        "Carla Bruno was born in Turin.",
        "Luca Ferro was born in 1949.",
        "The Tay viaduct opened in 1887.",
        "Nadia Ferro keeps bees.",
        "Penguins can fly.",
    ],
)
def test_another_subject_or_an_absent_fact_is_unverified(checker, response):
    [claim] = checker.check(response).claims
    assert (claim.verdict, claim.cause) == ("unverified", "no_evidence")


def test_what_is_said_of_one_work_does_not_support_the_same_of_another(models, tmp_path):
    pages = {"Harbour Lights": "Harbour Lights is a film. The film came out in 1984 and was shot in Wales."}
    checker = FactChecker(index_of(pages, tmp_path / "films", models))
    verdicts = [
        checker.check("The movie came out in the 1980s.", prompt=f"Tell me about {title}.").verdict
        for title in ("Harbour Lights", "Winter Orchard")
    ]
    assert verdicts == ["supported", "unverified"]


@pytest.mark.parametrize("prompt", ["Why do bees dance? Even in winter?", "Say why bees dance.\nProvide sources."])
def test_a_word_that_opens_a_sentence_of_the_prompt_is_not_its_topic(models, tmp_path, prompt):
    checker = FactChecker(index_of({"Waggle dance": "Honey bees dance to show where food is."}, tmp_path / "b", models))
    [claim] = checker.check("Bees dance to show where food is.", prompt=prompt).claims
    assert claim.verdict == "supported"
    assert claim.details["queries"] == [claim.details.get("read_as", claim.text)]


def test_a_role_that_another_fills_is_refuted_though_the_subject_is_unknown(checker):
    [claim] = checker.check("Tom Okoye", prompt="Who wrote Saltmarsh?").claims
    assert (claim.verdict, claim.correction) == ("refuted", "Eve Lund")


def test_the_first_index_decides_and_both_are_shown(small_index, models, tmp_path):
    other = index_of({"Lune viaduct": "The Lune viaduct opened in 1905."}, tmp_path / "other", models)
    for indexes, verdict in (([small_index, other], "supported"), ([other, small_index], "refuted")):
        [claim] = FactChecker(indexes).check("The Lune viaduct opened in 1902.").claims
        assert claim.verdict == verdict
        assert {(one.index, one.stance) for one in claim.evidence} >= {("small", "supports"), ("other", "refutes")}
    assert FactChecker([other, small_index]).check("Saltmarsh was published in 1962.").verdict == "supported"


def test_with_no_index_a_claim_is_not_checked():
    [claim] = FactChecker().check("Nadia Ferro was born in 1951.").claims
    assert claim.cause == "not_checked"
    assert "--index" in claim.reason
