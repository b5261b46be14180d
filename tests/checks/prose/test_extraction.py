import pytest
from hypothesis import given
from hypothesis import strategies as st

from localfact.checks.prose.claims.statements import extract


def read(response, prompt=""):
    """Each statement with its lead before a bar."""
    return [f"{one.lead}|{one.text}".lstrip("|") for one in extract(response, prompt).statements]


@pytest.mark.parametrize(
    ("prompt", "response", "last"),
    [
        (
            "",
            "Low Tide is a novel by Eve Lund. She died in 1980.",
            "Low Tide is a novel by Eve Lund.|She died in 1980.",
        ),
        ("", "Nadia Ferro sang. She taught. In 1990, her son died.", "Nadia Ferro sang.|In 1990, her son died."),
        ("", "## Nadia Ferro\n### Early Life\nShe was born in Turin.", "Nadia Ferro:|She was born in Turin."),
        ("", "The mill closed. The wheel was sold.", "The wheel was sold."),
        (
            "Describe Nadia Ferro.",
            "She sang opera in many of the cities of Italy.",
            "Nadia Ferro:|She sang opera in many of the cities of Italy.",
        ),
        ("Be brief. When did the mill close? Thanks.", "1931", "When did the mill close?|1931"),
        ("Name the largest moon of Saturn.", "**Titan**", "Name the largest moon of Saturn.|Titan"),
        ("Is the mill open?", "No, it isn't.", "Is the mill open?|No, it isn't."),
        ("Which moons has Mars?", "- Phobos\n- Deimos", "Which moons has Mars?|Deimos"),
        (
            "Sum this up.",
            "The mill closed in 1931 after a long strike.",
            "The mill closed in 1931 after a long strike.",
        ),
        ("", "Eve Lund's novels are:\n* Saltmarsh\n* Low Tide", "Eve Lund's novels are:|Low Tide"),
        ("", "1. **Plan A**\n   - 2 users\n2. **Plan B**\n   - 5 users", "Plan B:|5 users"),
        (
            "",
            "## Not covered\n- Damage by floods in any of the coastal districts",
            "Not covered:|Damage by floods in any of the coastal districts",
        ),
        ("Кто основал завод?", "Виктор Сомов.", "Кто основал завод?|Виктор Сомов."),
        ("", "周雅兰是一位画家。1956年，她创作了《春江图》。", "周雅兰是一位画家。|1956年，她创作了《春江图》。"),
    ],
)
def test_a_statement_keeps_its_words_and_gets_the_text_that_it_leans_on(prompt, response, last):
    assert read(response, prompt)[-1] == last


@pytest.mark.parametrize(
    "talk",
    [
        "",
        "Hello there! Thanks for asking.",
        "I apologize, but I cannot find that in the documents.",
        "Certainly. Below is an overview of the report:",
        "I hope this helps! Would you like more detail?",
        "---\n\n# Summary",
    ],
)
def test_talk_is_no_claim(talk):
    assert read(talk, "Who built it?") == []


@pytest.mark.parametrize(
    "response",
    [
        "Sure, the mill closed in 1931.",
        "Based on the provided context, the mill closed in 1931.",
        "Here is the answer: the mill closed in 1931.",
        "> 1. The **mill** closed in [1931](http://example.invalid/a_(b)).[2]",
        "```text\nThe mill closed in 1931.\n```",
        "# The mill closed in 1931.\n\nHope that helps!",
    ],
)
def test_a_fact_survives_its_wrapping(response):
    assert [text.lower() for text in read(response)] == ["the mill closed in 1931."]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_table_cell_is_read_with_its_headers(line_end):
    response = line_end.join(["| Mill | Built | Wheels |", "|---|---|---|", "| Dunmore | 1840 | 2 |"])
    statements = extract(response, "").statements
    assert [(one.text, one.span.of(response)) for one in statements] == [
        ("Dunmore, Built: 1840", "1840"),
        ("Dunmore, Wheels: 2", "2"),
    ]


def test_an_empty_cell_keeps_its_column():
    assert read("|Mill|Built|Wheels|\n|-|-|-|\n|Dunmore||2|") == ["Dunmore, Wheels: 2"]
    assert read("||Built|Wheels|\n|-|-|-|\n|Dunmore|1840|2|") == ["Dunmore, Built: 1840", "Dunmore, Wheels: 2"]
    assert read("|Mill|Mark|Wheels|\n|-|-|-|\n|Dunmore|A\\||2|")[-1] == "Dunmore, Wheels: 2"


def test_offsets_count_characters():
    response = "😀 好。\r\n- The mill closed in 1931"
    assert extract(response, "").statements[-1].span.of(response) == "The mill closed in 1931"


WORDS = ["It ", "was ", "Who ", "did ", "the ", "Eve ", "1", "|", "-", "\n", "*", "#", ":", ". ", "?", "`", "No", "is "]
texts = st.lists(st.sampled_from(WORDS), max_size=25).map("".join)


@given(texts, texts)
def test_any_text_gives_spans_inside_it(response, prompt):
    for statement in extract(response, prompt).statements:
        assert statement.text.strip()
        assert 0 <= statement.span.start < statement.span.end <= len(response)
