"""Two sizes of the same markup are compared in processor time, so a slow or busy machine does not matter."""

import gc
import time

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from localfact.sources.wikitext import read_wikitext

OPENERS = ["{{", "{{a|", "{{nowrap|", "{{Infobox|a=", "{{cvt|1|", "[[", "[[a|", "[[File:a|", "[", "[//a ", "-{", "("]
OPENERS += ["\n{|", "\n{|\n|", "<ref>", "<ref ", "<!--", "<sup>", "<math>", "<nowiki>", "<a ", "<", "&"]
OTHERS = [
    "}}",
    "]]",
    "]",
    "}-",
    "\n|}",
    "\n|-",
    "\n|a",
    "\n!a",
    "||",
    "|rowspan=99|a",
    "|",
    "=",
    "\n==a==",
    "\n*a",
    "\n",
]
OTHERS += ["''", "{{x}}", "{{x}}.", "<br>", " ", ",", "a", "1", "a:", "a=b ", "style=", "\n\na:\n*b"]
SMALL, GROWTH = 1000, 8
# Linear time grows 8 times and quadratic time 64 times. The allowance is for noise in what takes no time at all.
MOST_GROWTH, ALLOWANCE = 24, 0.01


def seconds(markup):
    gc.disable()
    try:
        start = time.thread_time()
        read_wikitext(markup)
        return time.thread_time() - start
    finally:
        gc.enable()


def is_linear(make):
    """A measurement that fails is repeated, as noise does not come three times."""
    return any(seconds(make(SMALL * GROWTH)) < MOST_GROWTH * seconds(make(SMALL)) + ALLOWANCE for _ in range(3))


@pytest.mark.parametrize("piece", OPENERS + OTHERS)
def test_a_piece_repeated(piece):
    assert is_linear(lambda count: "a" + piece * count + "a")


RUNS = st.lists(st.sampled_from(OPENERS + OTHERS), min_size=1, max_size=2).map("".join)


@settings(max_examples=30, phases=[Phase.generate])
@given(st.sampled_from(OPENERS), RUNS, RUNS, st.sampled_from(["", "}}", "]]", "\n|}"]))
def test_unbalanced_and_nested_markup(start, opening, closing, end):
    assert is_linear(lambda count: start + opening * (count // 2) + closing * (count // 2) + end)
