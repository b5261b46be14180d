import pytest
from hypothesis import given
from hypothesis import strategies as st

from localfact.checks.prose.claims.statements import extract


def claims(response, prompt=""):
    return [statement.text for statement in extract(response, prompt).statements]


@pytest.mark.parametrize(
    ("response", "last"),
    [
        ("Nadia Ferro was born in Turin. She sang opera.", "Nadia Ferro sang opera."),
        ("Nadia Ferro sang opera. In 1990, her son died.", "In 1990, Nadia Ferro's son died."),
        ("The Lune viaduct opened in 1902. It has nine arches.", "The Lune viaduct has nine arches."),
        ("The head of the firm is Tom Okoye. He lives in Leeds.", "Tom Okoye lives in Leeds."),
        ("Saltmarsh was written by Eve Lund. She died in 1980.", "Eve Lund died in 1980."),
        ("Otters eat fish. Their fur is dense.", "Otters' fur is dense."),
        ("## Nadia Ferro\n### Early Life\nShe was born in Turin.", "Nadia Ferro was born in Turin."),
        ("The viaduct opened in 1902. It is likely that steam was used.", "It is likely that steam was used."),
        ("The critic liked the food. They close at ten.", "They close at ten."),
        ("First, Tom Okoye bought a mill. He sold it.", "Tom Okoye sold it."),
        ("Nadia Ferro sang opera. Meanwhile, she taught.", "Meanwhile, Nadia Ferro taught."),
    ],
)
def test_pronouns_are_resolved_unless_in_doubt(response, last):
    assert claims(response)[-1] == last


def test_a_pronoun_can_refer_to_the_question():
    assert claims("It opened in 1902.", "When did the Lune viaduct open?") == ["The Lune viaduct opened in 1902."]
    assert claims("She sang opera.", "Describe Nadia Ferro.") == ["Nadia Ferro sang opera."]


@pytest.mark.parametrize(
    ("prompt", "answer", "claim"),
    [
        ("When did the mill close?", "1931", "The mill closed in 1931."),
        ("When was Eve Lund born?", "3 May 1921.", "Eve Lund was born on 3 May 1921."),
        ("Where does Tom Okoye live?", "In Leeds", "Tom Okoye lives in Leeds."),
        ("Who wrote Saltmarsh?", "It was Eve Lund.", "Eve Lund wrote Saltmarsh."),
        ("What's the capital of Peru?", "**Lima**", "The capital of Peru is Lima."),
        ("Which river crosses Turin?", "The Po", "The Po crosses Turin."),
        ("How many arches does the viaduct have?", "Nine", "The viaduct has nine arches."),
        ("How tall is the mast?", "The answer is 40 m.", "The mast is 40 m tall."),
        ("Name the largest moon of Saturn.", "Titan", "The largest moon of Saturn is Titan."),
        ("Did the mill close in 1931?", "Yes.", "The mill closed in 1931."),
        ("Is the mill open to the public?", "No, it isn't.", "The mill is not open to the public."),
        ("Is the mill open to the public?", "Yes, of course!", "The mill is open to the public."),
        ("Was Eve Lund born in Europe?", "Yes, in Bergen.", "Eve Lund was born in Europe, in Bergen."),
        ("Was Eve Lund born in Oslo?", "No, in Bergen.", "Eve Lund was not born in Oslo, but in Bergen."),
    ],
)
def test_a_bare_answer_is_read_with_its_question(prompt, answer, claim):
    assert claims(answer, prompt) == [claim]


@pytest.mark.parametrize(
    "talk",
    [
        "",
        "Hello there! Thanks for asking.",
        "I apologize, but I cannot find that in the documents.",
        "Unfortunately, the text doesn't say who built it.",
        "Certainly. Below is an overview of the report:",
        "I hope this helps! Would you like more detail?",
        "As an AI language model, I have no opinions.",
        "---\n\n# Summary",
    ],
)
def test_talk_is_no_claim(talk):
    assert claims(talk, "Who built it?") == []


def test_a_short_clause_after_a_yes_is_a_claim_too():
    assert claims("Yes, Okoye drowned.", "Did the boat sink?")[1:] == ["Okoye drowned."]


def test_a_denial_about_a_text_is_a_refusal_only_if_it_denies_telling():
    assert claims("The article does not explicitly name the miller.") == []
    assert claims("The article does not exist in Russian.") == ["The article does not exist in Russian."]


@pytest.mark.parametrize(
    "response",
    [
        "Sure, the mill closed in 1931.",
        "I'm not certain, but I think the mill closed in 1931.",
        "Based on the provided context, the mill closed in 1931.",
        "Here is the answer: the mill closed in 1931.",
        "Did you know that the mill closed in 1931?",
        "> 1. The **mill** closed in [1931](http://example.invalid/a_(b)).[2]",
        "```text\nThe mill closed in 1931.\n```",
    ],
)
def test_a_fact_survives_its_wrapping(response):
    assert claims(response) == ["The mill closed in 1931."]


def test_list_items_are_completed_by_their_lead_in():
    response = "Eve Lund's novels are:\n* Saltmarsh\n* Low Tide"
    assert claims(response) == ["Eve Lund's novels include Saltmarsh", "Eve Lund's novels include Low Tide"]


def test_a_table_cell_is_read_with_its_headers():
    response = "| Mill | Built | Wheels |\n|---|---|---|\n| Dunmore | 1840 | 2 |"
    statements = extract(response, "").statements
    assert [(one.text, one.span.of(response)) for one in statements] == [
        ("Dunmore, Built: 1840", "1840"),
        ("Dunmore, Wheels: 2", "2"),
    ]


def test_an_empty_cell_keeps_its_column():
    assert claims("|Mill|Built|Wheels|\n|-|-|-|\n|Dunmore||2|") == ["Dunmore, Wheels: 2"]
    assert claims("||Built|Wheels|\n|-|-|-|\n|Dunmore|1840|2|") == ["Dunmore, Built: 1840", "Dunmore, Wheels: 2"]
    assert claims("|Mill|Mark|Wheels|\n|-|-|-|\n|Dunmore|A\\||2|")[-1] == "Dunmore, Wheels: 2"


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
