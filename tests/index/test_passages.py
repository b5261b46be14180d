from hypothesis import given
from hypothesis import strategies as st

from localfact.index.passages import cut_into_passages
from localfact.sources.base import Block, Document


def cut(*blocks):
    return list(cut_into_passages(Document("Title", "source", list(blocks))))


def test_passages_are_whole_sentences_of_about_a_hundred_words():
    sentence = "Dr. Lee counted 3.5 boats on the long grey canal."
    texts = [passage.text for passage in cut(Block("prose", None, [" ".join([sentence] * 32)]))]
    assert texts == [" ".join([sentence] * count) for count in (10, 10, 12)]


def test_passages_stay_within_a_section_and_keep_rows_whole():
    row = "Name: A. B.; Note: " + "It is long. " * 30 + "End"
    passages = cut(Block("prose", None, ["One.", "Two."]), Block("table", "Crew", [row, row]))
    assert [(passage.section, passage.kind, passage.text) for passage in passages] == [
        (None, "prose", "One.\nTwo."),
        ("Crew", "table", row),
        ("Crew", "table", row),
    ]


def test_chinese_is_cut_at_its_own_full_stops():
    passages = cut(Block("prose", None, ["这条河从北向南流过三个省份然后入海。" * 40]))
    assert len(passages) > 2
    assert all(passage.text.endswith("。") for passage in passages)


@given(
    st.lists(st.tuples(st.sampled_from(["word ", "End. ", "字", "x"]), st.integers(1, 3000)), min_size=1, max_size=4)
)
def test_nothing_is_lost_and_no_passage_is_huge(runs):
    line = "".join(piece * count for piece, count in runs).strip()
    texts = [passage.text for passage in cut(Block("prose", None, [line]))]
    assert "".join(texts).replace(" ", "") == line.replace(" ", "")
    assert all(0 < len(text) < 4000 for text in texts)
