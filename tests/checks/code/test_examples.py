import sys

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from localfact.checks.code.python.parse.assembly import assemble
from localfact.checks.code.python.parse.literals import same
from localfact.checks.code.python.run.by_examples import known_examples
from localfact.types import Record
from tests.support.code import confirmed, decision, fenced, judge

ADD = "def add(a, b):\n    return a + b"


def read(prompt, response=ADD):
    examples = known_examples(assemble(Record(prompt=prompt, response=response)))
    return [(e.code, e.value.value if e.value else e.raises or e.text) for e in examples if e.expects]


@pytest.mark.parametrize(
    "prompt",
    [
        ">>> add(1, 2)\n3",
        '"""\n    >>> add(1, 2)\n    3"""',
        ">>> add(1, 2)\r\n3\r\nIt adds.",
        ">>> add(1, 2) == 3\nTrue",
        ">>> add(1, 2) == 3",
        "add(1, 2) == 3",
        "assert add(1,2)==3",
        'assert add(1, 2) == 3, "sum"',
        "* add(1, 2) => 3",
        "add(1, 2) ➞ 3",
        "add(\n  1, 2\n) -> 3",
        "add(1, 2) = 1 + 2 = 3",
        "add(1, 2)  # 3",
        "add(1, 2)  # returns 3",
        "print(add(1, 2))  # Output: 3",
        "For example, `add(1, 2)` should return `3`.",
        "(e.g. add(1, 2) returns 3)",
        "so that add(1, 2) is 3, since 1 + 2 = 3",
        "add(1, 2) returns 3 when both are given",
        "add(1, 2) returns 4 but should return 3.",
        "add(1, 2) gives 4 instead of 3",
        "add(1, 2) должна вернуть 3.",
        "例如add(1, 2)返回3。",
        "Input: a = 1, b = 2\nOutput: 3",
        "**Input:** b = 2, a = 1\n**Output:** 3",
        "Input:\n  a : 1\n  b : 2\nOutput: 3",
        "Input: (1, 2)\nOutput: 3",
        "For a = 1 and b = 2 the output should be 3.",
        "1, 2 -> 3",
        "| `add(1, 2)` | `3` |",
    ],
)
def test_an_example_is_read_however_it_is_written(prompt):
    assert read(prompt) == [("add(1, 2)", 3)]


@pytest.mark.parametrize(
    "prompt",
    [
        "add(a, b) returns 0 if both are zero",
        "add(1, 2) returns 3 or 4",
        "add(1, 2) is 2 more than add(1, 0)",
        "add(1, 2) != 4",
        "add(1, 2) should not return 4",
        "len(add('a', 'b')) == 2",
        "2 * add(1, 2) == 6",
        "add(1, 2) == 3 * x",
        "add(1, 2) = 3/4",
        "add([1], [2]) == [1, ...]",
        "add(1000, 1) is 1,001",
        "Currently add(1, 2) returns 4.",
        f"{ADD}\n\nWhen I call it, add(1, 2) returns 4, why?",
        "other(1, 2) == 5",
        "Input: 3\nOutput: 4",
        "Width of add(): 109",
        "If 'a', 'b' is false, stop.",
        "def helper(a, b):\n    'Input: 1, 2 Output: 9'\n    return 9\ndef add(a, b):\n    'Add.'",
    ],
)
def test_what_is_no_example_is_left(prompt):
    assert read(prompt) == []


@pytest.mark.parametrize(
    ("actual", "expected", "result"),
    [
        (0.1 + 0.2, 0.3, True),
        ([{"a": 1e-17}], [{"a": 0}], True),
        (float("nan"), float("nan"), True),
        (0.31, 0.3, False),
        (10**20 + 1, 10**20, False),
        (1000000.5, 1000000, False),
        (10**400, 1.0, False),
        ((1, 2), [1, 2], False),
        ("1", 1, False),
    ],
)
def test_values_compare_as_in_python_with_a_tolerance_for_floats(actual, expected, result):
    assert same(actual, expected) is result


@pytest.mark.parametrize(
    ("response", "prompt", "verdict"),
    [
        (ADD, "add(0.1, 0.2) == 0.3", "supported"),
        (ADD, "add(1, 2) == 3, add(2, 2) == 5", "refuted"),
        (ADD, "add(1, None) raises TypeError", "supported"),
        (ADD, "add(1, 1) should raise a ValueError", "refuted"),
        (ADD, ">>> add(1, None)\nTraceback (most recent call last):\n  ...\nTypeError: no", "supported"),
        (ADD, ">>> x = add(1, 1)\n>>> add(x, x)\n5", "refuted"),
        (ADD, ">>> print(add('a', 'b'))\nab", "supported"),
        (ADD, ">>> print(add('a', 'b'))\nba", "refuted"),
        (ADD, "assert set(add([1], [2])) == set((2, 1))", "supported"),
        (ADD, "assert not add(1, 1)", "refuted"),
        (ADD, "assert 5 == add(add(1, 1), 2)", "refuted"),
        (
            "import itertools\ndef f(x): return list(itertools.batched(x, 1))",
            "f([]) == [1]",
            "unverified" if sys.version_info < (3, 12) else "refuted",
        ),
        (ADD, "add((), ('a',)) => ('a')", "supported"),
        (f"def add(a, b): return 0\n{ADD}", "add(1, 2) returns 3", "supported"),
        (ADD, ">>> other(1)\n2", "unverified"),
        (ADD, ">>> 1 + 1\n2", "unverified"),
        (ADD, "In any order: add([1], [2]) -> [2, 1]", "supported"),
        (ADD, "In any order: add([[1, 2]], [[2, 1]]) -> [[2, 1], [1, 2]]", "supported"),
        (ADD, "In any order: add([[1, 2]], [[1, 2]]) -> [[1, 2], [2, 1]]", "unverified"),
        (ADD, "In any order: add([[1.0, 2]], [[1, 3]]) -> [[1, 2], [1, 3]]", "supported"),
        (ADD, "In any order: add([[[1, 2], [3]]], [[[1], [2]]]) -> [[[2], [1]], [[3], [2, 1]]]", "unverified"),
        (ADD, "In any order: add([[1, 2]], [[1, 3]]) -> [[1, 2], [2, 1]]", "refuted"),
        ("def third(x): return x / 3", "third(1) => 0.3333", "supported"),
        ("def third(x): return x / 3", "third(1) is about 0.3", "supported"),
        ("def third(x): return x / 3", "third(1) => 0.33", "unverified"),
        ("def third(x): return x / 3", "third(1) => 0.35", "refuted"),
        ("def order(xs): xs.sort()", "Input: xs = [2, 1]\nOutput: [1, 2]", "supported"),
        ("def order(xs): xs.sort()", "order([2, 1]) == [1, 2]", "refuted"),
        ("def f(n): return list(range(n))", "f(1) = 7\nf(2) = [0, 1]", "supported"),
        ("class Solution:\n    def two(self, n): return 2 * n", "Input: n = 2\nOutput: 5", "refuted"),
        ("import random\ndef roll(n): return random.randint(1, n)", "roll(6) -> 7", "unverified"),
        ("def load(p): return open(p).read()", "load('a.txt') == 'a'", "unverified"),
        ("class A:\n    __eq__ = lambda *_: True\ndef f(): return A()", ">>> f() == 1\nTrue", "refuted"),
        ("class A:\n    __repr__ = lambda _: '1'\ndef f(): return A()", ">>> f()\n1", "refuted"),
    ],
)
def test_the_prompts_examples_decide(response, prompt, verdict):
    assert judge(response, prompt=prompt).verdict == verdict


@pytest.mark.parametrize(
    "template",
    [
        "```python\nADD\nprint(add(1, 2))  # Output: N\n```",
        "ADD\n\nif __name__ == '__main__':\n    print('Sum:', add(1, 2))  # N",
        "ADD\nprint(f'It is {add(1, 2)}')  # Output: It is N",
        "ADD\nprint(add(1, 2))\n# Output: N",
        "ADD\nprint(add(1, 2))  # N (one and two)",
        "ADD\nadd(1, 2)  # => N",
        "ADD\nfor x in (0, 1):\n    print(add(x, 2))  # Output: 2, N",
        "```python\nADD\nprint(add(1, 2))\n```\nOutput:\n```\nN\n```",
        "ADD\ntotal = add(1, 2)  # N",
        "ADD\nassert add(1, 2) == N",
        "ADD\ndef test_add():\n    assert add(1, 2) == N",
        "ADD\nclass T:\n    def test(self):\n        self.assertEqual(add(1, 2), N)",
        "ADD\ndef main():\n    x = 1\n    print(add(x, 2))  # N\nmain()",
        "```python\nADD\nprint(add(1, 2))\n```\nThis will output:\n```\nN\n```",
        "```python\nADD\nprint(add(1, 2))\n```\n**Output:** `N`",
        "```python\nADD\n```\nUsage:\n```python\n>>> add(1, 2)\nN\n```",
        "```python\nADD\n```\nCalling `add(1, 2)` returns `N`.",
        "def add(a, b):\n    '''\n    >>> add(1, 2)\n    N\n    '''\n    return a + b",
        "```python\nprint(1 + 2)  # N\n```",
    ],
)
def test_the_response_is_held_to_its_own_outputs(template):
    assert "3" in confirmed(template.replace("ADD", ADD).replace("N", "3"))[-1]
    assert decision(template.replace("ADD", ADD).replace("N", "4")) == "refuted by examples"


@pytest.mark.parametrize(
    "usage",
    [
        "print(add(1, 2))  # prints the sum",
        "print(add(1, 2))  # 2 arguments",
        "print(add(1, 2))  # Output: the sum of both",
        "print(add(1, 2))  # Output the result",
        "print(add(int(input()), 2))  # 7",
        "print(add(first, second))",
        "import sys\nprint(add(*sys.stdin.read().split()))",
        "import sys\nprint(add(sys.argv[1], 'a'))",
        "import os\nprint(add(os.environ['NAME'], 'a'))",
        "import sys\nsys.stdout.buffer.write(add(b'a', b'b'))",
        "add(1, None)  # this fails",
    ],
)
def test_a_remark_is_no_claimed_output(usage):
    assert judge(f"{ADD}\n{usage}").verdict == "unverified"


def test_an_example_that_the_response_chose_proves_its_output_and_not_the_program():
    response = "def is_prime(n):\n    return n % 2 == 1\nprint(is_prime(7))  # True"
    assert confirmed(response, prompt="Write is_prime(n).") == ["print(is_prime(7))  # True"]
    assert decision(response, prompt="is_prime(9) == False") == "refuted by examples"


def test_any_order_takes_no_longer_for_deep_lists():
    ones, twos = [1], [2]
    for _ in range(80):
        ones, twos = [ones, 0], [0, twos]
    assert not same(ones, twos, unordered_levels=float("inf"))


def test_a_refutation_quotes_the_example():
    claim = judge(ADD, prompt="Write add. For example, add(2, 2) => 5.")
    assert claim.reason == "add(2, 2) gives 4; the prompt says 5."
    assert [(e.source, e.text) for e in claim.evidence] == [("prompt", "add(2, 2) => 5")]


PARTS = [
    "add(",
    ")",
    "1",
    ", ",
    "[",
    "]",
    "'",
    '"""',
    " == ",
    " -> ",
    "\n",
    "\r",
    ">>> ",
    "```",
    "python",
    "def f(x):",
    "    ",
]
PARTS += ["return ", "Input: ", "Output: ", "#", "\\", "\0", "é", "{", "}", "<code>", "~~~", ADD]


@given(*[st.lists(st.sampled_from(PARTS), max_size=30).map("".join)] * 2)
@example(">>> add(1, 2)\n3", ADD)
def test_no_text_crashes_the_readers(prompt, response):
    program = assemble(Record(prompt=prompt, response=response))
    assert all(0 <= block.span.start <= block.span.end <= len(response) for block in program.blocks)
    assert all(one.quote for one in known_examples(program))


SCRIPT = fenced(f"{ADD}\nprint(add(1, 2))\nprint(add(2, 2))")


@pytest.mark.parametrize(
    "template",
    [
        SCRIPT + "**Output:**\n" + fenced("3\n@", ""),
        SCRIPT + "**Output:**\n- 3\n- @",
        SCRIPT + "运行结果如下：\n" + fenced("3\n@", ""),
        fenced(">>> x = [2]\n>>> x[1]\nTraceback (most recent call last):\nIndexError\n>>> x[0] * 2\n@"),
    ],
)
def test_an_output_is_read_however_it_is_shown(template):
    assert "4" in confirmed(template.replace("@", "4"))[-1]
    assert decision(template.replace("@", "5")) == "refuted by examples"


@pytest.mark.parametrize(
    "response",
    [
        SCRIPT + "Output (first line):\n" + fenced("3", ""),
        SCRIPT + "Output: 3 and then 4",
        SCRIPT + "To see the output, run:\n" + fenced("python add.py", ""),
        fenced("print(list(set('abcdefgh')))  # ['h', 'g', 'f', 'e', 'd', 'c', 'b', 'a']"),
        fenced("import platform\nprint(platform.system())  # Output: Windows"),
        "In Python 2:\n" + fenced(">>> 7 / 2\n3"),
        "This is wrong:\n" + fenced("print 'hi'") + "Write:\n" + fenced("print('hi')"),
    ],
)
def test_what_only_illustrates_refutes_nothing(response):
    assert judge(response).verdict == "unverified"


@pytest.mark.parametrize(
    "prompt",
    [
        "It should return 4 for 2 and 9 for 3.",
        "For example, 2 should give 4. Input: 3, Output: 9",
        "| Input | Output |\n|---|---|\n| 2 | 4 |\n| `3` | `9` |\n",
    ],
)
def test_examples_with_no_call_are_of_the_entry_point(prompt):
    assert sorted(read(prompt, "def square(x):\n    return x * x")) == [("square(2)", 4), ("square(3)", 9)]


def test_typing_needs_no_import_in_a_puzzle_site_s_class_or_the_prompt_s_own_signature():
    function, prompt = "def first(xs: List[int]):\n    return xs[0]", "Input: xs = [7]\nOutput: 7"
    method = "class Solution:\n    def first(self, xs: List[int]):\n        return xs[0]"
    assert decision(method, prompt=prompt) == "supported by examples"
    assert decision(function, prompt=f"Write first(xs: List[int]).\n{prompt}") == "supported by examples"
    assert decision(function, prompt=prompt) == "refuted by static"
