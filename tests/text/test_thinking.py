import pytest
from hypothesis import given
from hypothesis import strategies as st

from localfact.text.thinking import without_thinking

GUESS, ANSWER = "Perhaps it was 1950. No, 1931.", "The mill closed in 1931."
FINAL = "<|start|>assistant<|channel|>final<|message|>"
FORMS = [
    "<think>{}</think>{}",
    "\ufeff\n<think>\r\n{}\r\n</think>\r\n\r\n{}\r\n",
    "<THINKING>{}</THINKING> {}",
    "<think> {} </think> <answer> {} </answer>",
    "<reasoning>\n{}\n</reasoning>\n<answer>\n{}\n</answer>",
    "<think>{0}</think>\n<think>{0}</think>\n{1}<|im_end|>",
    "<think>\n<think>{}</think>{}",
    "{}\n</think>\n\n{}",
    "{}</think>{}",
    "{} So I say:\n</think>\n\n{}",
    "{} </think> {}",
    "{} So 1931</think>{}",
    "{} No `<think>` is needed.\n</think>\n{}",
    "<think>I end with `</think>`, or '</think>'. A </think> comes last. {}</think>{}",
    "<think>\n```python\nend = '''\n</think>\n'''\n```\n{}\n</think>\n{}",
    "<think>\n{}\n```python\nleft = open\n</think>\n{}",
    "[THINK]{}[/THINK]{}",
    "◁think▷{}◁/think▷{}",
    "<seed:think>{}</seed:think>{}",
    "<|begin_of_thought|>\n{}\n<|end_of_thought|>\n\n<|begin_of_solution|>\n{}\n<|end_of_solution|>",
    "<|START_THINKING|>{}<|END_THINKING|><|START_RESPONSE|>{}<|END_RESPONSE|>",
    "<|channel>thought\n{}<channel|>{}",
    '<details type="reasoning" done="true">\n<summary>Thought</summary>\n> {}\n</details>\n{}',
    "Thinking...\n{}\n...done thinking.\n\n{}",
    "<|channel|>analysis<|message|>{}<|end|>" + FINAL + "{}<|return|>",
    "<|start|>assistant<|channel|>analysis<|message|>{}<|end|>\n" + FINAL + "{}<|end|>",
    "<|channel|>analysis<|message|>{0}<|end|><|start|>assistant<|channel|>commentary to=functions.find<|message|>1"
    "<|call|><|start|>functions.find to=assistant<|channel|>commentary<|message|>{0}<|end|>" + FINAL + "{1}",
    "<|channel|>analysis<|message|>{}<|end|>{}",
    "{}<|end|>" + FINAL + "{}",
    "<|channel|>final<|message|>{1}",
    "analysis{}assistantfinal{}",
    "assistantanalysis{}\nassistantfinal {}",
    "{}assistantfinal{}",
]


@pytest.mark.parametrize("form", FORMS)
def test_only_the_answer_is_left_and_its_place_is_known(form):
    text = form.format(GUESS, ANSWER)
    answer = without_thinking(text)
    assert (answer.text, answer.is_cut_off) == (ANSWER, False)
    assert answer.original(4, 8).of(text) == "mill"


@pytest.mark.parametrize(
    "text",
    [
        "Qwen puts its reasoning between <think> and </think>, then answers.",
        "The reasoning ends with </think> and the answer follows.",
        "The tag that ends it is: </think>\n\nThe answer follows.",
        "There is one tag.\n</think> ends the reasoning.",
        "There are two.\n- <think> opens it.\n- </think> ends it.",
        "`<think>` opens it.\n`</think>` closes it.",
        'Split the text at "</think>" first.',
        "<think> tags hold the reasoning.",
        "<think> and </think> are special tokens.",
        "Yes. <think> opens it and </think> closes it.",
        "It ends at **</think>** or at <code></think></code>.",
        "| Tag | Use |\n|---|---|\n| </think> | ends it |",
        "模型的思考以</think>结束。",
        "A reply looks like this:\n\n<think>\nHm.\n</think>\nYes.",
        'EXAMPLE = """\n<think>\nHm.\n</think>\n"""',
        "It looks like this:\n\n```\n<think>\nHm.\n</think>\nYes.\n```\n\nThat is all.",
        "It looks like this:\n\n````md\n```xml\n<think>\nHm.\n</think>\n```\n````",
        "It looks like this:\n\n    <think>\n    Hm.\n    </think>\n\nThat is all.",
        "~~~\nHm.\n</think>\nYes.",
        'def strip(text):\n    return re.sub(r"<think>.*?</think>", "", text)',
        'def strip(text):\n    return text.split("</think>")[-1]',
        "Use <think>a plan.</think> in the prompt.",
        "analysis of the data shows a rise.",
        "analysisResult = run()",
        "The word assistantfinal marks the answer.",
        "Thinking...\nIt was 1931.",
        "It was 1931.<|end|>",
        "<details><summary>More</summary>It was 1931.</details>",
        "<answer>1931</answer>",
    ],
)
def test_talk_of_the_marks_loses_nothing(text):
    answer = without_thinking(text)
    assert (answer.text, answer.thinking) == (text, ())


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("<think>\nIt was 1950. Or", ""),
        ("<|channel|>analysis<|message|>It was 1950. Or", ""),
        ("analysisWe need the year. 1950, or", ""),
        ("It was 1931.\n<think>\nOr", "It was 1931."),
    ],
)
def test_thinking_that_never_ends_is_cut_off(text, left):
    answer = without_thinking(text)
    assert (answer.text, answer.is_cut_off, answer.thinking[-1].end) == (left, True, len(text))


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("<think>Hm.</think>\n\n    return x\n", "    return x"),
        ("<think>Hm.</think>        It is so.", "It is so."),
        ("<think>Hm.</think>```\n<think>\na\n</think>\n```", "```\n<think>\na\n</think>\n```"),
        ("<think>\n```python\nx =\n</think>\n```python\nx = 1\n```", "```python\nx = 1\n```"),
        ("<think>\n```\nx = 2\n```</think>\n```\nx = 1\n```", "```\nx = 1\n```"),
        ("<think>Hm.</think>It ends with </think>, as you see.", "It ends with </think>, as you see."),
        ("<think>Hm.</think>One.\n</think>\nTwo.", "One.\n\nTwo."),
        ("<think>It is red </think> red", "red"),
        ("大概是四</think>\n\n答案是4。", "答案是4。"),
        ("<think>Hm.</think> | a | b |", "| a | b |"),
        ("先想一想。</think>**1931年**关闭。", "**1931年**关闭。"),
        ("One. <think>Hm.</think>Two.\n<think>Hm.</think>\nThree.", "One.\n\nTwo.\n\nThree."),
    ],
)
def test_the_answer_keeps_its_own_layout_code_and_parts(text, left):
    assert without_thinking(text).text == left


PARTS = ["<think>", "</think>", "<answer>", "</answer>", "<|end|>", FINAL, "```", "`", "\n", " ", "a", "B.", '"']


@given(st.lists(st.sampled_from(PARTS), max_size=14).map("".join))
def test_every_character_of_the_answer_is_found_again_outside_the_thinking(text):
    answer = without_thinking(text)
    for position, character in enumerate(answer.text):
        if not character.isspace():
            place = answer.original(position, position + 1)
            assert place.of(text) == character and not any(map(place.overlaps, answer.thinking))
