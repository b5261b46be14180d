import pytest
from hypothesis import given
from hypothesis import strategies as st

from localfact.text.values import compare, find_values


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("52 thousand visitors", "52,000 visitors"),
        ("fifty-two thousand visitors", "52 000 visitors"),
        ("two hundred and six bones", "206 bones"),
        ("52k visitors", "52,300 visitors"),
        ("$1.5bn", "1,500 million dollars"),
        ("0.75 km", "750 metres"),
        ("1,083 feet", "330 m"),
        ("1.80 m", "5 ft 11 in"),
        ("86 °F", "30 °C"),
        ("86 °F", "30 ℃"),
        ("60 miles per hour", "97 km/h"),
        ("10 square miles", "26 km2"),
        ("a 12-hour shift", "720 minutes"),
        ("7 per cent", "7%"),
        ("about 700 metres", "742 metres"),
        ("more than 700 metres", "742 metres"),
        ("3 km", "3 to 5 km"),
        ("2 1/2 miles", "2.5 miles"),
        ("the twenty-first king", "the 21st king"),
        ("5 pm", "17:00"),
        ("May 3rd, 1921", "3 May 1921"),
        ("May 1921", "1921-05-03"),
        ("in 1921", "on 3 May 1921"),
        ("the 1920s", "in 1921"),
        ("in the '50s", "in 1952"),
        ("the 20th century", "in 1921"),
        ("the twentieth century", "the 20th century"),
        ("the twenty-first century", "in 2004"),
        ("2 billions", "2,000 million"),
        ("before 1930", "in 1921"),
        ("until 1925", "1921–25"),
        ("44 BC", "44 BCE"),
        ("3 мая 1921", "1921年5月3日"),
        ("has 1500 seats", "1,500 seats"),
        ("31 years old", "The man aged 31 lives here"),
        ("100 goals", "his 100th goal"),
        ("50 km", "50 kms"),
        ("The total is $500", "The fees add up to $500"),
        ("It seats 500 people", "up to 500 people"),
        ("the eighteenth century", "the eighteenth and nineteenth centuries"),
        ("the 19th century", "the 18th and 19th centuries"),
        ("the 18th century", "the late eighteenth and early nineteenth century"),
        ("50% of them", "Half of them"),
        ("50%", "половина"),
        ("50%", "一半"),
        ("67% of them", "two-thirds of them"),
        ("more than 25% of them", "over a quarter of them"),
        ("20% of adults", "one in five adults"),
        ("12 pm", "at noon"),
        ("7 days", "a week"),
        ("30 minutes", "half an hour"),
        ("phase 2", "phase II"),
        ("the 14th", "Louis XIV"),
        ("1 Gbps", "1,000 megabits"),
        ("30 °C", "30 degrees"),
        ("100 m", "just less than 100 m"),
        ("The maximum term is 10 years", "up to 10 years"),
        ("three managers", "played under three managers"),
        ("2 percentage points", "200 basis points"),
        ("2 процентных пункта", "2个百分点"),
    ],
)
def test_one_value_spelt_two_ways_matches(claim, source):
    [comparison] = compare(claim, source)
    assert comparison.match


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("50,000 visitors", "52,000 visitors"),
        ("52 million visitors", "52 thousand visitors"),
        ("751 metres", "750 metres"),
        ("after 214 concerts", "after 241 concerts"),
        ("750 feet", "750 metres"),
        ("1,200 feet", "330 m"),
        ("−4 °C", "4 °C"),
        ("€3 million", "$3 million"),
        ("more than 800 metres", "742 metres"),
        ("about 500 metres", "742 metres"),
        ("4 May 1921", "3 May 1921"),
        ("June 1921", "3 May 1921"),
        ("the 1930s", "in 1921"),
        ("after 1930", "in 1921"),
        ("AD 44", "44 BC"),
        ("the third king", "the 2nd king"),
        ("has 1500 seats", "900 seats"),
    ],
)
def test_differing_values_are_rivals(claim, source):
    [comparison] = compare(claim, source)
    assert comparison.match is None
    assert [rival.span.of(source) for rival in comparison.rivals if rival.span.of(source) in source]


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("3 May 1921", "in 1921"),
        ("742 metres", "about 700 metres"),
        ("742 metres", "more than 700 metres"),
        ("742 metres", "742 kg"),
        ("over 3 million", "3 million"),
        ("3 April 1921", "3/4/1921"),
        ("100 m", "less than 100 m"),
        ("40 people", "Fewer than 40 people"),
        ("10 years", "up to 10 years"),
        ("100 метров", "менее 100 метров"),
        ("100米", "不到100米"),
        ("5%", "5 times"),
        ("100 MB/s", "100 Mb/s"),
        ("50%", "the second half of the match"),
        ("50%", "less than half of them"),
        ("33%", "the third of May"),
        ("40% of them", "half of them"),
        ("24 hours", "twice a day"),
        ("24 hours", "three meals a day"),
        ("1 hour", "a quarter of an hour"),
        ("12 months", "a year and a half"),
        ("25%", "a quarter of a million"),
        ("50%", "one in two thousand births"),
        ("5%", "one in twenty-five"),
        ("50%", "во второй половине дня"),
        ("20%", "a fıfth of them"),
        ("40 people died in the forest", "Fewer than 40 people died in the forest"),
        ("The interest rate is 10%", "up to 10%"),
        ("5-fold", "5%"),
        ("12 applicants", "12% of the applicants"),
        ("на 5%", "в 5 раз"),
        ("5%", "5倍"),
        ("2%", "2 percentage points"),
        ("на 2 процента", "на 2 процентных пункта"),
    ],
)
def test_a_vaguer_or_unrelated_source_neither_matches_nor_differs(claim, source):
    [comparison] = compare(claim, source)
    assert (comparison.match, comparison.rivals) == (None, ())


@given(st.lists(st.sampled_from([*"0199.,-/: $%m", "May ", "hundred ", "two ", " km", "th", "about "])).map("".join))
def test_any_text_agrees_with_itself(text):
    assert all(comparison.match for comparison in compare(text, text))
    assert all(0 <= value.span.start < value.span.end <= len(text) for value in find_values(text))


@pytest.mark.parametrize(("written", "end"), [("1999–00", 2000), ("1998–02", 2002), ("1914–18", 1918)])
def test_a_range_of_years_may_end_in_the_next_century(written, end):
    assert find_values(f"It ran in {written}.")[-1].years == (end, end)
