import pytest

from localfact.checks.prose.case import Source, Statement, premise
from localfact.checks.prose.evidence.quotes import from_context
from localfact.checks.prose.evidence.selection import choose

FILLER = " ".join(f"Locker {number} was repainted in the spring." for number in range(40))
HANDBOOK = f"""# Harbour Club rules

## Lockers
{FILLER}

## Guests
Members may bring two guests. This does not apply on race days. {FILLER}

## Fees
| Berth | Summer | Winter |
|---|---|---|
| Inner | £400 | £150 |

**Ola:** I checked the pumps. Two are broken.
"""


@pytest.mark.parametrize(
    ("claim", "parts"),
    [
        ("Members can bring two guests.", ["Harbour Club rules:", "Guests: Members may", "not apply on race days"]),
        ("An inner berth costs £150 in winter.", ["Berth: Inner; Winter: £150."]),
        ("Two pumps are broken.", ["Ola: I checked the pumps. Two are broken."]),
    ],
)
def test_the_premise_has_the_title_the_headers_and_the_neighbours(models, claim, parts):
    [case] = choose([(Statement(claim, None), Source(from_context(HANDBOOK)))], models)
    text = premise(case.quotes)
    assert [part for part in parts if part not in text] == []
    assert len(text) < 1000


def test_a_speaker_stays_with_a_sentence_that_is_quoted_alone():
    assert premise(from_context("Ola: I checked the pumps. Two are broken.")[1:]) == "Ola: Two are broken."
