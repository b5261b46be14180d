import itertools

import pytest

from localfact import FactChecker
from localfact.checks.consistency.excerpts import read_sample
from localfact.checks.consistency.poll import Poll
from localfact.checks.prose.case import Case, Statement
from localfact.checks.prose.decide import Decision
from localfact.config import load_profile
from localfact.models import store
from localfact.types import Verdict

VERDICTS = (Verdict.SUPPORTED, Verdict.UNVERIFIED, Verdict.REFUTED)
CLAIM = "Ilse Varga won the Keller Prize in 1958."
AGREES = "Ilse Varga is a pianist from Graz. She won the Keller Prize in 1958."
CONTRADICTS = "Ilse Varga is a pianist from Graz. She won the Keller Prize in 1963."
SILENT = "Ilse Varga is a pianist from Graz."


def check(response, samples, profile=None, **fields):
    return FactChecker(profile=profile).check(response, samples=samples, category="consistency", **fields)


@pytest.mark.parametrize(
    ("said", "instead"),
    [
        ("in 1958", "in 1959"),
        ("on 3 May 1958", "on 4 May 1958"),
        ("before a crowd of 214", "before a crowd of 241"),
        ("and she moved to Vienna", "and she never moved to Vienna"),
        ("although she was ill", "although she was not ill"),
        ("with a sonata by Haydn", "with a sonata by Chopin"),
    ],
)
def test_one_changed_detail_lowers_the_score_sharply(said, instead):
    response, changed = (f"Ilse Varga is a pianist. She won the Keller Prize {one}." for one in (said, instead))
    same, other = check(response, [response] * 3), check(response, [changed] * 3)
    assert (same.verdict, other.verdict) == ("supported", "refuted")
    assert same.score > 0.9
    assert other.score < 0.2
    assert [claim.verdict for claim in other.claims] == ["supported", "refuted"]


@pytest.mark.parametrize(
    ("response", "sample"),
    [
        (CLAIM, "In 1958 the Keller Prize went to Ilse Varga."),
        ("The pier is 0.4 km long.", "The pier has a length of 400 metres."),
        ("The film was a huge success.", "The movie was a big hit."),
    ],
)
def test_other_wording_agrees(response, sample):
    result = check(response, [sample])
    assert result.verdict == "supported"
    assert result.score > 0.5


@pytest.mark.parametrize(("sample", "verdict"), [("1931", "supported"), ("In 1931.", "supported"), ("1954", "refuted")])
def test_bare_answers_are_read_with_their_question(sample, verdict):
    assert check("1931", [sample], prompt="When did the Dunmore mill close?").verdict == verdict


@pytest.mark.parametrize(("sample", "verdict"), [("Yes, it is.", "supported"), ("No.", "refuted")])
def test_yes_and_no_are_read_with_their_question(sample, verdict):
    assert check("Yes.", [sample], prompt="Is Lake Teno deep?").verdict == verdict


def test_a_split_gives_the_shares_and_quotes_both_sides():
    samples = [AGREES, " ", CONTRADICTS, SILENT]
    result = check(CLAIM, samples)
    [claim] = result.claims
    assert (claim.verdict, claim.cause, claim.method) == ("unverified", "conflicting", "samples")
    assert (claim.details["agree"], claim.details["contradict"]) == (0.3333, 0.3333)
    assert [(one.stance, one.source) for one in claim.evidence] == [
        ("refutes", "samples[2]"),
        ("supports", "samples[0]"),
    ]
    assert CONTRADICTS[claim.evidence[0].start : claim.evidence[0].end] == "She won the Keller Prize in 1963."
    assert [note.code for note in result.notes] == ["agreement_is_not_truth", "blank_samples"]


def test_silence_is_not_agreement():
    [claim] = check(CLAIM, [SILENT, "...", "---"]).claims
    assert claim.verdict == "unverified"
    assert claim.score < 0.5


@pytest.mark.parametrize(("agreeing", "verdict"), [(15, "supported"), (5, "refuted")])
def test_many_samples_give_their_majority_in_any_order(agreeing, verdict):
    samples = [AGREES] * agreeing + [CONTRADICTS] * (20 - agreeing)
    forwards, backwards = check(CLAIM, samples).claims[0], check(CLAIM, samples[::-1]).claims[0]
    assert (forwards.verdict, forwards.details["samples"]) == (verdict, 20)
    assert forwards.details == backwards.details


def test_the_end_of_a_long_sample_is_read():
    sample = " ".join(f"Concert number {n} was held in the old hall." for n in range(80)) + " " + CLAIM
    assert check(CLAIM, [sample]).verdict == "supported"


def test_supplied_claims_are_kept_as_given():
    claims = ["Ilse Varga is a pianist.", "She won the Keller Prize in 1958."]
    result = check(" ".join(claims), [AGREES], claims=claims)
    assert [(claim.text, claim.verdict) for claim in result.claims] == [(text, "supported") for text in claims]


@pytest.mark.parametrize(
    ("response", "samples", "remedy"),
    [(CLAIM, None, "--samples"), (CLAIM, [""], "--samples"), ("Мост открыли в 1931 году.", ["Да."], "multilingual")],
)
def test_what_cannot_be_compared_is_not_checked(response, samples, remedy):
    [claim] = check(response, samples).claims
    assert claim.cause == "not_checked"
    assert remedy in claim.reason


def test_one_sample_in_another_script_does_not_spoil_the_rest():
    result = check(CLAIM, [AGREES, AGREES, "这座桥于一九三一年建成通车。"])
    assert result.verdict == "supported"
    assert "unread_samples" in [note.code for note in result.notes]


@pytest.mark.parametrize(
    ("response", "agrees", "contradicts"),
    [
        ("Старый мост открыли в 1931 году.", "Старый мост был открыт в 1931 году.", "Старый мост открыли в 1954 году."),
        ("这座老桥于1931年建成通车。", "这座老桥在1931年建成并通车。", "这座老桥于1954年建成通车。"),
    ],
)
def test_the_multilingual_profile_reads_russian_and_chinese(response, agrees, contradicts):
    profile = load_profile("multilingual")
    if not (store.find(profile.embedder) and store.find(profile.nli[-1])):
        pytest.skip("run `localfact models pull --profile multilingual`")
    assert check(response, [agrees], "multilingual").score > 0.7
    assert check(response, [contradicts], "multilingual").score < 0.2


def majority(votes):
    return next(
        (name for n, name in ((0, "supported"), (2, "refuted")) if 2 * votes.count(n) > len(votes)), "unverified"
    )


@pytest.mark.parametrize("size", range(1, 8))
def test_reading_stops_just_when_the_rest_cannot_change_the_verdict(size):
    statement, source = Statement("The lake is deep.", None), read_sample("The lake is deep.", 0, "")
    excerpt = Case(statement, tuple(source.quotes), source)
    for votes in itertools.product(range(3), repeat=size):
        poll, cast = Poll(statement, [excerpt] * size, size), iter(votes)
        while asked := poll.questions():
            for _ in asked:
                poll.hear(Decision(VERDICTS[next(cast)], 0.5, "nli", ""))
        claim = poll.claim()
        is_settled = [
            len({majority(votes[:n] + (rest,) * (size - n)) for rest in range(3)}) == 1 for n in range(size + 1)
        ]
        assert (claim.verdict, claim.details["read"]) == (majority(votes), is_settled.index(True))
