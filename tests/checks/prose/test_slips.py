import pytest

from localfact import FactChecker
from localfact.checks.prose.guards.wording import find_slip


@pytest.mark.parametrize(
    ("source", "claim", "named"),
    [
        ("Henry VII founded the school.", "Henry VIII founded the school.", "Henry VII."),
        ("Charles II was crowned there.", "Charles I was crowned there.", "Charles II"),
        ("Пётр III основал школу.", "Пётр II основал школу.", "Пётр III"),
        ("It protects against hepatitis B in adults.", "It protects against hepatitis C in adults.", "hepatitis B"),
        ("It is rich in vitamin D.", "It is rich in vitamin C.", "vitamin D"),
        ("It was founded by Charles II.", "It was founded by Charles I.", "Charles II"),
        ("Marek allegedly stole the van.", "Marek stole the van.", "allegedly stole"),
        ("Python 3.11 is required.", "Python 3.1 is required.", "Python 3.11"),
        ("Version 2.10 fixed the bug.", "Version 2.1 fixed the bug.", "Version 2.10"),
        ("It came in v1.2.4 in May.", "It came in v1.2.3 in May.", "v1.2.4"),
        ("Prices rose by 5%.", "Prices rose to 5%.", "rose by 5%"),
        ("Цены выросли до 5%.", "Цены выросли на 5%.", "выросли до 5%"),
        ("The tower is more than 100 m tall.", "The tower is exactly 100 m tall.", "more than 100 m"),
        ("The drug may reduce the risk of stroke.", "The drug reduces the risk of stroke.", "may reduce"),
        ("Police allege that Marek stole the van.", "Marek stole the van.", "allege that"),
    ],
)
def test_a_slip_is_named(source, claim, named):
    assert named in find_slip(claim, source)


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        ("Henry VII was the father of Henry VIII.", "Henry VIII was his son."),
        ("After the phase II study, a phase 3 trial began.", "A phase III trial began."),
        ("He fought in the First World War and in World War II.", "He fought in World War I and World War II."),
        ("John Q. Adams and John Kennedy served.", "John F. Kennedy served."),
        ("It cost USD 4.53 billion.", "It cost USD 4.5 billion."),
        ("It had AUC 0.912.", "It had AUC 0.91."),
        ("Magnitude 7.82 was recorded.", "Magnitude 7.8 was recorded."),
        ("Marek allegedly stole the van and was jailed in 2019.", "Marek was jailed in 2019."),
        ("A man suspected of fraud died in Leeds.", "A man died in Leeds."),
        ("The long-rumored phone was released in March.", "The phone was released in March."),
        ("Symptoms may include fever.", "Symptoms include fever."),
        ("The side could not score.", "The side did not score."),
        ("The hall could hold 500.", "The hall held 500."),
        ("It needs Python 3.11.2.", "It needs Python 3.11."),
        ("It is rated 4.53 by guests.", "It is rated 4.5 by guests."),
        ("Prices rose by 5% and fell to 5%.", "Prices fell to 5%."),
        ("The drug may reduce pain.", "The drug can reduce pain."),
        ("The drug may reduce pain. In the trial it reduced pain.", "The drug reduces pain."),
        ("The drug, which may cause nausea, reduces pain.", "The drug reduces pain."),
        ("Police allege that Marek stole the van.", "Police say that Marek stole the van."),
    ],
)
def test_a_faithful_claim_has_none(source, claim):
    assert find_slip(claim, source) is None


def test_a_slip_keeps_a_claim_from_passing():
    [claim] = FactChecker().check("Henry VIII founded the school.", context="Henry VII founded the school.").claims
    assert (claim.verdict, claim.cause, claim.method) == ("unverified", "not_in_context", "comparison")
    assert claim.score < 0.5
    assert [one.text for one in claim.evidence] == ["Henry VII founded the school."]
