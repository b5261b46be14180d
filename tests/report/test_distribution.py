from hypothesis import given
from hypothesis import strategies as st

from localfact.report.distribution import Entry, distributions


def spread(values):
    return distributions([Entry("id", {"bleu": value}, "", [], False) for value in values])[0]


@given(st.lists(st.none() | st.floats(-5, 1).map(lambda value: round(value, 6)), min_size=1))
def test_every_value_is_in_one_bin_that_covers_it(values):
    known, bins = sorted(value for value in values if value is not None), spread(values).bins
    homes = [one for one in bins for _ in range(one.records)]
    assert len(bins) <= 12
    assert all(home.low - 1e-8 <= value <= home.high + 1e-8 for value, home in zip(known, homes, strict=True))


def test_bins_follow_a_narrow_spread_and_end_at_one():
    bins = spread([0.96, 0.97, 0.975, 1.0]).bins
    assert [(round(one.low, 2), one.records) for one in bins] == [(0.96, 1), (0.97, 2), (0.98, 0), (0.99, 1)]
