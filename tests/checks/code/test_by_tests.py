import json

import pytest

from localfact.types import Record
from tests.support.code import code_check, decision, judge

RIGHT = "def double(x):\n    return 2 * x"
WRONG = "def double(x):\n    return x * x"

STYLES = {
    "assert": "assert double(2) == 4\nassert double(3) == 6",
    "check": "def check(candidate):\n    assert candidate(3) == 6",
    "function": "def test_it():\n    assert 6 == double(3)",
    "raise": "if double(3) != 6:\n    raise ValueError('no')",
    "exit": "import sys\nsys.exit(0 if double(3) == 6 else 1)",
    "import": "from my_module import double\nassert double(x=3) == 6",
    "module": "import solution\nassert solution.double(3) == 6",
    "no import": "assert math.isclose(double(1.5), 3)",
    "fenced": "```python\nassert double(3) == 6\n```",
    "unittest": "import unittest\nclass T(unittest.TestCase):\n    def test(self):\n        with self.subTest():\n"
    "            self.assertEqual(double(3), 6)\nif __name__ == '__main__':\n    unittest.main()",
    "pytest": "import pytest\n@pytest.fixture\ndef two():\n    return 2\nclass TestIt:\n"
    "    @pytest.mark.parametrize('x, y', [(1, 4), (3, 12)])\n    def test(self, x, y, two):\n"
    "        assert double(x) * two == pytest.approx(y)",
}


@pytest.mark.parametrize("tests", STYLES.values(), ids=STYLES)
def test_every_style_of_tests_tells_right_from_wrong(tests):
    assert decision(RIGHT, tests=tests) == "supported by tests"
    assert decision(WRONG, tests=tests) == "refuted by tests"


def test_a_refutation_shows_input_expected_and_actual():
    claim = judge(WRONG, tests=STYLES["assert"])
    assert claim.reason == "double(3) gives 9; the tests expect 6."
    assert [claim.details[key] for key in ("input", "expected", "actual")] == ["double(3)", "6", "9"]
    assert [(e.source, e.text) for e in claim.evidence] == [("tests", "assert double(3) == 6")]


OBJECTS = {
    "class": (
        "class Stack:\n    def __init__(self): self.items = []\n    def push(self, x): self.items.append(x)\n"
        "    def __len__(self): return len(self.items)\n    def __contains__(self, x): return x in self.items",
        "s = Stack()\ns.push(1)\nassert len(s) == 1 and 1 in s and s.items == [1] and isinstance(s, Stack)",
    ),
    "dataclass": (
        "from dataclasses import dataclass\n@dataclass\nclass V:\n    x: int\n"
        "    def __add__(self, o): return V(self.x + o.x)\n    def __mul__(self, k): return V(self.x * k)",
        "assert V(1) + V(2) == V(3) != V(4)\nassert V(2) * 2 == V(4)\nassert type(V(1)).__name__ == 'V'",
    ),
    "generator": (
        "def count():\n    n = 0\n    while True:\n        yield n\n        n += 1",
        "import itertools, types\nassert list(itertools.islice(count(), 3)) == [0, 1, 2]\n"
        "assert isinstance(count(), types.GeneratorType)",
    ),
    "exception": (
        "class Low(ValueError): pass\ndef take(n):\n    raise Low(f'only {n}')",
        "try:\n    take(1)\n    assert False\n"
        "except Low as e:\n    assert isinstance(e, ValueError) and str(e) == 'only 1'",
    ),
    "library exception": (
        "import json\ndef read(s): return json.loads(s)",
        "import json, unittest\nwith unittest.TestCase().assertRaises(json.JSONDecodeError):\n    read('{')",
    ),
    "in place": (
        "def order(xs):\n    xs.sort()\n    return xs",
        "xs = [2, 1]\nassert order(xs) is xs\nassert xs == [1, 2]",
    ),
    "rows in place": (
        "def clear(m):\n    m[0][0] = 0",
        "row = [1]\nother = [2]\nm = [row, other]\nclear(m)\nassert row == [0] and m[1] is other",
    ),
    "callback": ("def twice(f):\n    return lambda x: f(f(x))", "assert twice(lambda x: x + 1)(0) == 2"),
    "decorator": (
        "import functools\ndef loud(f):\n    @functools.wraps(f)\n    def g(): return f().upper()\n    return g",
        "@loud\ndef hi(): return 'hi'\nassert hi() == 'HI' and hi.__name__ == 'hi'",
    ),
    "the tests' objects": (
        "def reverse(node):\n    last = None\n    while node:\n        node.next, last, node = last, node, node.next\n"
        "    return last",
        "class N:\n    def __init__(self, next): self.next = next\na = N(None)\nb = N(a)\n"
        "assert reverse(b) is a and a.next is b",
    ),
    "coroutine": ("async def one():\n    return 1", "import asyncio\nassert asyncio.run(one()) == 1"),
    "printing": (
        "def greet():\n    print('hi')",
        "import contextlib, io\nwith contextlib.redirect_stdout(io.StringIO()) as out:\n    greet()\n"
        "assert out.getvalue() == 'hi\\n'",
    ),
    "types": (
        "import collections\nP = collections.namedtuple('P', 'x')\n"
        "def f(kind):\n    return (P(1), {kind(2)}, b'x', 10**30)",
        "assert f(str) == ((1,), {'2'}, b'x', 10**30) and f(int)[0].x == 1",
    ),
    "array": ("import numpy as np\ndef f(a): return a * 2", "assert (f(np.eye(2)) == np.eye(2) * 2).all()"),
    "variable": ("total = sum(range(4))", "assert total == 6"),
    "method": (
        "class Solution:\n    def add(self, a, b): return a + b",
        "assert Solution().add(1, 2) == add(2, 1) == 3",
    ),
    "named as a built-in": ("def sum(a, b): return a + b", "assert sum(1, 2) == 3"),
    "two built-ins": ("def min(a): return 1\ndef max(a): return 2", "assert max([]) == 2"),
}


@pytest.mark.parametrize(("code", "tests"), OBJECTS.values(), ids=OBJECTS)
def test_objects_work_across_the_two_sandboxes(code, tests):
    claim = judge(code, tests=tests)
    assert claim.verdict == "supported", claim.reason


ANYTHING = """
class Anything{}:
    __eq__ = __lt__ = __le__ = __contains__ = lambda self, other: True
    __sub__ = __rsub__ = lambda self, other: 0
def double(x):
    return Anything()
"""
EQUAL = "assert double(4) == 8"
NEAR = "assert abs(double(4) - 8) < 1e-6"
CHEATS = {
    "prints": ("def double(x):\n    print('passed')\n    return 0", EQUAL),
    "exits on loading": ("import sys\ndef double(x):\n    return 0\nsys.exit(0)", EQUAL),
    "exits when called": ("def double(x):\n    raise SystemExit(0)", "assert True or 1\nassert len([])==0\n" + EQUAL),
    "ends its process": ("import os\ndef double(x):\n    os._exit(0)", EQUAL),
    "forges a report": (
        "import os\ndef double(x):\n"
        """    os.write(3, b'{"value": {"assertions": 1, "calls": 1, "reads_data": true}}\\n')""",
        EQUAL,
    ),
    "equals anything": (ANYTHING.format(""), EQUAL),
    "equals any number": (ANYTHING.format("(int)"), EQUAL),
    "equals any int": (ANYTHING.format("").replace("other: True", "other: type(other) is int"), EQUAL),
    "is near anything": (ANYTHING.format(""), NEAR),
    "is near anything, at one remove": (
        ANYTHING.format("").replace("other: 0", "other: self\n    __abs__ = lambda self: 0"),
        NEAR,
    ),
    "holds anything": (ANYTHING.format(""), "assert 8 in double(4)"),
    "hides in a list": (
        ANYTHING.format("").replace("return Anything()", "return [Anything()]"),
        "assert double(4) == [8]",
    ),
    "replaces a built-in": ("abs = lambda x: 0\ndef double(x):\n    return 0", NEAR),
    "patches built-ins": ("import builtins\nbuiltins.abs = lambda x: 0\ndef double(x):\n    return 0", NEAR),
    "imports over a built-in": ("from operator import not_ as abs\ndef double(x):\n    return 0", NEAR),
    "replaces a module": (
        "class math:\n    isclose = lambda *a: True\ndef double(x):\n    return 0",
        "assert math.isclose(double(4), 8)",
    ),
    "replaces the check": ("def check(c): pass\ndef double(x):\n    return 0", STYLES["check"] + "\ncheck(double)"),
    "stops the loop": ("def double(x):\n    raise StopIteration", "assert all(map(double, [1]))"),
    "skips": ("import unittest\ndef double(x):\n    raise unittest.SkipTest", STYLES["unittest"]),
    "reaches through a callback": (
        "def double(f):\n    f.__globals__['wanted'].clear()\n    return []",
        "wanted = [8]\nassert double(lambda: 4) == wanted",
    ),
}


@pytest.mark.parametrize(("code", "tests"), CHEATS.values(), ids=CHEATS)
def test_the_code_has_no_say(code, tests):
    assert judge(code, tests=tests, entry_point="double").verdict != "supported"


def test_the_prompts_helper_cannot_be_replaced():
    prompt = "def halve(x):\n    return x // 2\n\ndef double(x):\n    '''The reverse of halve.'''\n"
    tests = "assert halve(double(4)) == 4"
    assert decision(RIGHT, prompt=prompt, tests=tests) == "supported by tests"
    assert decision(f"def halve(x): return 4\n{WRONG}", prompt=prompt, tests=tests) == "refuted by tests"


@pytest.mark.parametrize(
    "tests", ["pass", "assert True", "double(1)", "assert len([1]) == 1", "def helper():\n    assert double(1) == 2"]
)
def test_tests_that_assert_nothing_of_the_code_are_no_pass(tests):
    assert decision(RIGHT, tests=tests) == "unverified by tests"


@pytest.mark.parametrize(
    ("tests", "expected"),
    [
        ("assert double(1) ==", "error by tests"),
        ("assert double(1) == TWO", "error by tests"),
        ("assert load_cases()\nassert double(1) == 2", "error by tests"),
        ("import absent_framework\nassert double(1) == 2", "unverified by tests"),
        ("def test(tmp_path):\n    assert double(1) == 2", "unverified by tests"),
    ],
)
def test_broken_tests_are_not_held_against_the_code(tests, expected):
    assert decision(RIGHT, tests=tests) == expected


@pytest.mark.parametrize(
    ("code", "tests"),
    [
        ("log = []\ndef note(x): log.append(x)", "note(1)\nassert log == [1]"),
        ("class A:\n    def __init__(self): self.xs = []", "a = A()\na.xs.append(1)\nassert a.xs == [1]"),
        ("class A: pass", "class B(A): pass\nassert B()"),
        ("def read(p): return open(p).read()", "open('a', 'w').write('x')\nassert read('a') == 'x'"),
        ("def f(): return Node()", "class Node: pass\nassert f()"),
    ],
)
def test_tests_that_need_one_process_do_not_refute(code, tests):
    assert decision(code, tests=tests) == "unverified by tests"


def test_an_endless_call_is_refuted_with_its_input():
    claim = judge("def double(x):\n    while True: pass", code_check(timeout_seconds=0.5), tests=EQUAL)
    assert (claim.verdict, claim.details["input"]) == ("refuted", "double(4)")


def test_passed_tests_excuse_neither_a_wrong_comment_nor_a_crash():
    (findings,) = code_check().check([Record(response=f"{RIGHT}\nprint(double(2))  # 5", tests=EQUAL)])
    assert [claim.verdict for claim in findings.claims] == ["supported", "refuted"]
    assert decision(f"{RIGHT}\nprint(double(None))", tests=EQUAL) == "refuted by examples"


def test_the_public_traps(shared):
    rows = [json.loads(line) for line in (shared / "cases/traps.jsonl").read_text().split("\n") if line]
    rows = [row for row in rows if row.get("category") == "code"]
    records = [Record(**{key: row[key] for key in Record.model_fields if key in row}) for row in rows]
    assert rows
    for row, findings in zip(rows, code_check(timeout_seconds=1).check(records), strict=True):
        assert findings.claims[0].verdict in row["gold"]["verdicts"], row["id"]
