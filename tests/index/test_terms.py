from hypothesis import given
from hypothesis import strategies as st

from localfact.index.terms import analysis_for, analyzer, indexed_terms, searchable

PIECES = ["Running", "1,000", "12,34", "Самолёты", "é", "e\u0301", "数学", "ﬁ", "İ", "the", "x" * 90, *" \n\xa0-–'_.,²"]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["en", "de"]))
def test_a_text_is_indexed_by_the_terms_that_it_would_have_as_a_query(text, language):
    analysis = analysis_for(language)
    assert indexed_terms(text, analysis).split() == analyzer(analysis).analyze(searchable(text))
