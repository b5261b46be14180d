import pytest
from hypothesis import given
from hypothesis import strategies as st

from localfact.text.sentences import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["The mill closed in 1931.", "It reopened in 1950"],
        ["Dr. Ames met J. R. Tull in St. Ives.", "They talked."],
        ["She moved to the U.S. in 1990.", "Her son stayed in the U.K.", "He is a vet."],
        ["The U.S. Navy bought 3.5 tonnes, i.e. all of it."],
        ["Sie starb am 2. November 2009 in Oxford.", "She was 78.", "May 2010 was wet."],
        ["Is it open?", "Yes!", "Come in."],
        ['He said "it is over."', "Nobody left."],
        ["1. Boil the water.", "Add salt."],
        ["It was ranked No. 1 on Jan. 5, 1999."],
        ["The dam holds water.[2]", "It is old."],
        ["Он родился в 1799 г. в Москве.", "А. С. Пушкин умер в 1837 г.", "Его помнят."],
        ["the shop is closed.", "it opens on monday."],
    ],
)
def test_sentences_are_found(sentences):
    text = " ".join(sentences)
    assert [span.of(text) for span in split_sentences(text)] == sentences


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("桥很长。它建于1974年！", ["桥很长。", "它建于1974年！"]),
        ("- one item\n- another item", ["- one item", "- another item"]),
        ("Stir for 5 minutes.2  Serve hot.", ["Stir for 5 minutes.", "2  Serve hot."]),
        ("It rained all day.The river rose.", ["It rained all day.", "The river rose."]),
        ("The harbour wall was rebuilt after the great\nstorm of 1953.", None),
        ("The harbour wall was rebuilt after a storm in\r\n1953.", None),
    ],
)
def test_line_breaks_and_missing_spaces(text, sentences):
    assert [span.of(text) for span in split_sentences(text)] == (sentences or [text])


@given(st.text(alphabet='aB1. \n!?"。-)'))
def test_nothing_but_space_is_left_out(text):
    assert "".join("".join(span.of(text) for span in split_sentences(text)).split()) == "".join(text.split())
