import pytest

from localfact.text.names import Likeness, likeness

CASES = {
    Likeness.SAME: [
        ("Okafor, R.", "Renée Okafor"),
        ("Okafor RA", "Renee A. Okafor"),
        ("Zhang Wei", "Wei Zhang 0003"),
        ("Berg, L. van der", "Lars van der Berg"),
        ("Vandenberg, L.", "Lars van den Berg"),
        ("Mueller", "Jürgen Müller"),
        ("García, A.", "Ana García López"),
        ("Xiao-Ming Li", "Xiaoming Li"),
        ("J.Smith", "Smith, John, Jr."),
        ("Bob Lee", "Robert Lee"),
        ("Scott Holm", "F. Scott Holm"),
        ("Иванова", "Petr Ivanov"),
        ("Ravi K. S.", "S., R. K."),
        ("Lukasz Orsted", "Łukasz Ørsted"),
        ("Yuan, C. -P.", "Chien-Peng Yuan"),
    ],
    Likeness.DOUBTFUL: [("Jane Smith", "John Smith"), ("Lindquist, A.", "Anna Lindqvist")],
    Likeness.DIFFERENT: [
        ("Paul Smith", "John Smith"),
        ("Li, W.", "Wei Liu"),
        ("Wang, Y.", "Yi Yang"),
        ("van Dam", "Lars van der Berg"),
        ("Smith, A.", "John Smith"),
        ("张伟", "李娜"),
    ],
}


@pytest.mark.parametrize(("one", "other", "expected"), [(*pair, fit) for fit, pairs in CASES.items() for pair in pairs])
def test_likeness(one, other, expected):
    assert likeness(one, other) == likeness(other, one) == expected
