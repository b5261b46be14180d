import pytest

from localfact.sources.documents.wrapping import Joiner

COMPOUNDS = ["A part-time clerk on-site is part-", "time and on-", "site."]
SPLITS = ["An insurance company is a com-", "pany that sells insur-", "ance."]


@pytest.mark.parametrize(("elsewhere", "joined"), [(COMPOUNDS, "post-war"), (SPLITS, "postwar"), ([], "postwar")])
def test_a_hyphen_at_a_line_end_stays_in_a_document_that_splits_no_words(elsewhere, joined):
    assert Joiner([*elsewhere, "post-", "war"]).join(["post-", "war"]) == joined
