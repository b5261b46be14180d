import pytest

from localfact.text.words import find_names


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("She moved to the U.S. in spring.", ["U.S."]),
        ("She moved to the U.S in spring.", ["U.S"]),
        ("It was sold to the U.S.S.R and Cuba.", ["U.S.S.R", "Cuba"]),
        ("It is by J.S Bach.", ["J.S Bach"]),
        ("It is by J. S. Bach of Leipzig.", ["J. S. Bach of Leipzig"]),
        ("The ferry leaves Pier 7 in May.", ["Pier 7"]),
    ],
)
def test_a_name_is_found_whole(text, names):
    assert [text[start:end] for start, end in find_names(text)] == names
