import pytest

from localfact.checks.prose.case import premise
from localfact.checks.prose.evidence.quotes import from_context

WEEK = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
SHOP = {"name": "Lund Cycles", "attributes": {"BikeRepair": True, "CarPark": False, "is_open": False, "Cafe": None}}


@pytest.mark.parametrize(
    ("context", "words"),
    [
        ({"top_speed": 40}, "Top speed: 40."),
        (SHOP, "Lund Cycles: Name: Lund Cycles. It has bike repair. It does not have car park. It is not open."),
        (
            {"hours": {"Monday": "9:0-17:30", "Tuesday": "9:0-17:30", "Friday": "12:0-0:0"}},
            "Hours: 9:00 AM to 5:30 PM for Monday, Tuesday; 12:00 PM to 12:00 AM for Friday.",
        ),
        (
            {"hours": dict.fromkeys(WEEK, "08:00-12:00")},
            "Hours: 8:00 AM to 12:00 PM every day of the week, Monday to Sunday.",
        ),
        (
            {"size": {"wide": "3 m", "tall": "2 m", "finish": "oak"}},
            "Size wide: 3 m. Size tall: 2 m. Size finish: oak.",
        ),
    ],
)
def test_fields_are_put_into_words(context, words):
    assert premise(from_context(context)) == words
