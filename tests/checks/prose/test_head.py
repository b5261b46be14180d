import pytest

from localfact import FactChecker, LocalfactError
from localfact.checks.prose.judges.head import head_of
from localfact.models import store

NEWS = (
    "Acme acquired Borel in March after a bidding war with Crane. Revenue rose in Europe but fell in Asia. "
    "Chief executive Mia Holt said that some factories may close next year. "
    + " ".join(f"The office in district {number} was repainted." for number in range(20))
)


@pytest.fixture(scope="module")
def checker():
    return FactChecker()


def test_the_head_was_fitted_for_the_profiles_model(profile):
    assert head_of(profile.nli[0]).model == store.identify(profile.nli[0])


def test_a_free_but_faithful_summary_passes(checker):
    summary = "Having outbid Crane, Acme took over Borel. Sales were mixed, and the company might shut some plants."
    result = checker.check(summary, context=NEWS)
    assert result.verdict == "supported"
    assert all(claim.calibrated for claim in result.claims)
    assert result.score == min(claim.score for claim in result.claims)


def test_an_added_detail_is_named(checker):
    [claim] = checker.check("Acme acquired Borel in March, creating the largest firm in Spain.", context=NEWS).claims
    assert claim.cause == "not_in_context"
    assert "Spain" in claim.details["doubtful"]
    assert "Borel" not in claim.details["doubtful"]


@pytest.mark.parametrize("response", ["Borel acquired Acme.", "Revenue rose in Asia."])
def test_an_error_in_the_sources_own_words_is_refuted_by_one_sentence(checker, response):
    [claim] = checker.check(response, context=NEWS).claims
    assert claim.verdict == "refuted"
    assert [one.stance for one in claim.evidence].count("refutes") == 1


@pytest.mark.parametrize(
    ("context", "response"),
    [
        ({"name": "Cafe Orla", "stars": 4.5}, "Cafe Orla has 4.5 stars out of 5."),
        (NEWS, "Acme acquired Borel, as stated in passage 2."),
        ({"ratings": [{"stars": 2}, {"stars": 5}]}, "One rating gave 2 stars."),
    ],
    ids=["a scale", "a pointer", "items of a list"],
)
def test_numbers_that_dispute_nothing_raise_no_alarm(checker, context, response):
    assert checker.check(response, context=context).verdict == "supported"


def test_a_model_with_no_head_is_not_called_calibrated(tmp_path, profile, checker):
    config, model = tmp_path / "models.yaml", f"name: {profile.nli[0].name}, revision: {profile.nli[0].revision}"
    config.write_text(f"profiles: {{bare: {{extends: cpu, nli: [{{{model}}}]}}}}")
    bare = FactChecker(config=config)
    claims = bare.check("Acme bought Borel. Revenue rose in Asia. Acme makes tyres.", context=NEWS).claims
    assert [claim.verdict for claim in claims] == ["supported", "refuted", "unverified"]
    assert not any(claim.calibrated for claim in claims)
    assert bare.signature != checker.signature

    config.write_text(f"profiles: {{odd: {{extends: cpu, nli: [{{{model}, head: ../other}}]}}}}")
    with pytest.raises(LocalfactError, match="no head"):
        FactChecker(config=config)
