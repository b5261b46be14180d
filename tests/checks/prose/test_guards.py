import pytest

from localfact.checks.prose.case import Case, Source, Statement
from localfact.checks.prose.evidence.quotes import from_context
from localfact.checks.prose.guards import objections
from tests.support.judges import Yes


def objection(claim, source):
    case = Case(Statement(claim, None), tuple(from_context(source)), Source(is_closed=True))
    return " ".join(one.reason for one in objections(case, *Yes().judge([case])) if one.to == "supported")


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
        ("The deposit is returned unless keys are lost.", "The deposit is returned.", "unless keys are lost"),
        ("Give 15 mg per kg.", "Give 15 mg.", "15 mg per kg"),
        ("Give 15 mg/kg/day.", "Give 15 mg a day.", "15 mg/kg/day"),
        ("Late sums bear 2% a month.", "Late sums bear 2%.", "2% a month"),
        ("We pay 40 cents a mile.", "We pay 40 cents a kilometre.", "40 cents a mile"),
        ("Staff get 6 days of leave each year.", "Staff get 6 days of leave monthly.", "each year"),
        ("We reply within 3 business days.", "We reply within 3 days.", "3 days"),
        ("Мост открыт в 1931 году.", "The bridge opened in 1913.", "1913"),
        ("You may enter if you hold a pass and wear a helmet.", "Enter if you have a pass or wear a helmet.", "“and”"),
        ("Bring either a passport or a licence.", "You must bring a passport and a licence.", "“or”"),
    ],
)
def test_a_slip_is_named(source, claim, named):
    assert named in objection(claim, source)


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        ("Henry VII was the father of Henry VIII.", "Henry VIII was his son."),
        ("After the phase II study, a phase 3 trial began.", "A phase III trial began."),
        ("He fought in the First World War and in World War II.", "He fought in World War I and World War II."),
        ("John Q. Adams and John Kennedy served.", "John F. Kennedy served."),
        ("It cost USD 4.53 billion.", "It cost USD 4.5 billion."),
        ("Staff joked about Covid.", "Staff joked about COVID-19."),
        ("It is open every day of the week.", "It is open seven days a week."),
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
        ("Pets are welcome, except in the spa.", "Pets are welcome in most areas."),
        ("Pets are welcome, except in the spa.", "Pets are welcome outside the spa."),
        ("It is open until 9:00 PM every day.", "It is open until 9 pm."),
        ("Prices rose by 5% and fell to 5%.", "Prices fell to 5%."),
        ("The drug may reduce pain.", "The drug can reduce pain."),
        ("The drug may reduce pain. In the trial it reduced pain.", "The drug reduces pain."),
        ("The drug, which may cause nausea, reduces pain.", "The drug reduces pain."),
        ("Police allege that Marek stole the van.", "Police say that Marek stole the van."),
        ("The rent is $900 per month.", "The monthly rent is $900."),
        ("The rent is $900 a month.", "The rent is $900 monthly."),
        ("Staff get 6 days of leave each year.", "Staff get 6 days of leave."),
        ("We reply within 3 business days.", "We reply within three working days."),
        ("Cancel within 14 calendar days.", "Cancel within 14 days."),
        ("Мост открыт 3 мая 1931 года.", "The bridge opened on 3 May 1931."),
        ("The policy covers fire and theft.", "You are covered for fire or theft."),
        ("You must be at least 18 and hold a pass.", "You must be 18 or older and hold a pass."),
    ],
)
def test_a_faithful_claim_has_none(source, claim):
    assert objection(claim, source) == ""
