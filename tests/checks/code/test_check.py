import pytest

from localfact.checks.code.python.parse.assembly import assemble
from localfact.errors import LocalfactError
from localfact.sandbox import Sandbox
from localfact.types import Record
from tests.support.code import WITHOUT_LLM, code_check, decision, judge

CODE = "def half(x):\n    y = x / 2\n    return math.floor(y)"
STUB = 'import math\n\ndef half(x):\n    """\n    >>> half(5)\n    2\n    """\n'

WRITINGS = {
    "bare": CODE,
    "prose around": f"Sure! Here's one way:\n\n{CODE}\n\nIt halves x (rounding down).",
    "prose close by": f"Here it is:\n{CODE}\nThat's all.",
    "no language": f"```\n{CODE}\n```",
    "tildes": f"~~~Python3\n{CODE}\n~~~",
    "four ticks": f"````py title='half.py'\n{CODE}\n````",
    "unclosed": f"Try:\n```python\n{CODE}",
    "closed on the line": f"Try: ```python\n{CODE}```",
    "one line": "Try ```def half(x): return x // 2``` now.",
    "crlf": f"Try:\n```py\n{CODE}\n```\n".replace("\n", "\r\n"),
    "in a list": "1. Write:\n   ```python\n   " + CODE.replace("\n", "\n   ") + "\n   ```\n2. Run it.",
    "quoted": "> ```python\n> " + CODE.replace("\n", "\n> ") + "\n> ```",
    "indented": "Like so:\n\n    " + CODE.replace("\n", "\n    ") + "\n\nDone.",
    "tags": f"[PYTHON]\n{CODE}\n[/PYTHON]",
    "html": "<pre><code>def half(x):\n    return x &gt;&gt; 1</code></pre>",
    "two blocks": "```python\ndef half(x):\n    return x // two()\n```\nand\n```python\ndef two():\n    return 2\n```",
    "mended": f"Not\n```python\ndef half(x)\n    return x\n```\nbut\n```python\n{CODE}\n```",
    "explained": f"```py\n{CODE}\n```\nFirst\n```py\ny = x / 2\n```\nthen\n```python\nreturn floor(...)\n```",
    "with a shell": f"```bash\npython half.py\n```\n```python\n{CODE}\n```",
    "fence in a string": f'def doc():\n    return """\n```js\nx\n```\n"""\n{CODE}',
    "asks for input": f"{CODE}\nprint(half(int(input())))",
    "body": "    y = x / 2\n    return math.floor(y)\n",
    "body, flush": "y = x / 2\nreturn math.floor(y)",
    "body, first line stripped": "y = x / 2\n    return math.floor(y)",
    "body, fenced": "The body:\n```python\n    return x // 2\n```",
    "body, closing a fence": "    return x // 2\n```\nThis halves it.",
    "body, then prose": "    return x // 2\n\nThis halves it.",
    "body, then a helper": "    return x // two()\n\ndef two():\n    return 2",
    "body with an import": "    import operator\n    return operator.floordiv(x, 2)",
    "body with a function": "    def go(n):\n        return n // 2\n    return go(x)",
    "lambda": "half = lambda x: x // 2",
}


@pytest.mark.parametrize("response", WRITINGS.values(), ids=WRITINGS)
def test_code_is_taken_however_it_is_written(response):
    claim = judge(response, prompt=STUB)
    assert (claim.verdict, claim.method) == ("supported", "examples"), claim.reason
    assert claim.text == response[claim.start : claim.end]


@pytest.mark.parametrize(
    ("prompt", "response", "name"),
    [
        ("", "def a(): return b()\ndef b(): return 1\ndef main(): print(a())", "a"),
        ("Write `b`.", "def a(): return b()\ndef b(): return 1", "b"),
        ("Fill in:\n```python\ndef b():\n    pass\n```", "def b(): return 1\ndef a(): return 2", "b"),
        ("", "class Solution:\n    def go(self): return self.step()\n    def step(self): return 1", "go"),
    ],
)
def test_the_entry_point_is_inferred(prompt, response, name):
    assert assemble(Record(prompt=prompt, response=response)).entry.name == name


@pytest.mark.parametrize(
    ("response", "words"),
    [
        ("```python\ndef f(x)\n    return x\n```", "syntax error"),
        ("def f(x):\nreturn x", "syntax error"),
        ("def f(x):\n    return helper(x)", "`helper`"),
        ("def f(x):\n    return math.sqrt(x)", "`math`"),
        ("def f(x: List[int]):\n    return x", "`List`"),
        ("class A:\n    def one(self): return 1\n    def two(self): return one() + 1", "`one`"),
        ("total = 1\nprint(totl)", "`totl`"),
        ("import math\ndef f(x):\n    return math.twice(x)", "`math.twice`"),
        ("import os.path as p\ndef f(x):\n    return p.glue(x)", "`os.path.glue`"),
        ("from itertools import flatten\ndef f(x):\n    return flatten(x)", "flatten"),
        ("from datetime import datetime\ndef f():\n    return datetime.yesterday()", "`datetime.datetime.yesterday`"),
    ],
)
def test_static_faults_need_no_example(response, words):
    claim = judge(response)
    assert (claim.verdict, claim.method) == ("refuted", "static")
    assert words in claim.reason


def test_a_static_fault_stands_where_no_test_reaches_it():
    response = "import math\ndef f(x):\n    return x if x else math.nothing"
    assert decision(response, tests="assert f(1) == 1") == "refuted by static"


def test_the_entry_point_must_be_defined():
    assert decision("def other(): pass", entry_point="f") == "refuted by static"


@pytest.mark.parametrize(
    ("response", "words"),
    [
        ("def f(x):\n    return x", "nothing to test it against"),
        (
            "import absent_library\ndef f(x):\n    return absent_library.go(x)",
            "`absent_library`, which is not installed",
        ),
        ("```go\nvar f = 1\n```", "`go`"),
        ("```\nfunction f(x) {\n  return x;\n}\n```", "not Python"),
        ("public int f(int x) {\n    return x;\n}", "not Python"),
        ("I cannot help with that.", "no Python code"),
        ("import os\ndef f(x):\n    os.startfile(x)", "on this system"),
        ("import math\ndef f(math):\n    return math.twice", "nothing to test"),
        ("import math\ntry:\n    f = math.twice\nexcept AttributeError:\n    f = abs", "nothing to test"),
        ("from math import *\ndef f(x):\n    return sqrt(x)", "nothing to test"),
        ("```python\nitems.sort(reverse=True)\n```", "nothing to test"),
        ("def f(head: ListNode):\n    return head", "nothing to test"),
        ("def f():\n    global n\n    n = 1\ndef g():\n    return n", "nothing to test"),
    ],
)
def test_what_cannot_be_tested_is_unverified_with_the_reason(response, words):
    claim = judge(response)
    assert (claim.verdict, claim.cause) == ("unverified", "not_checked")
    assert words in claim.reason


def test_supplied_claims_are_judged_in_their_order():
    response = "def inc(x):\n    return x + 1"
    claims = ("inc(1) returns 3", response, "It is fast.", "inc(2) == 3")
    (findings,) = WITHOUT_LLM.check([Record(response=response, claims=claims, tests="assert inc(0) == 1")])
    assert [claim.text for claim in findings.claims] == list(claims)
    assert [claim.verdict for claim in findings.claims] == ["refuted", "supported", "unverified", "supported"]


@pytest.mark.parametrize(
    ("response", "found"),
    [
        ("Paris is big.\n```python\nx = 1\n```\nRome too.", ["```python\nx = 1\n```"]),
        ("Use this:\ndef f():\n    return 1\nRome is big.", ["def f():\n    return 1"]),
        ("We import goods.\nclass sizes are small:\nx = 3 + 4", []),
        ("x = 3 + 4\ny = x * 2", []),
        ("Paris (France)", []),
        ("```bibtex\n@book{a, year = {1999}}\n```", []),
        ("Run:\n```sh\nls\n```", ["```sh\nls\n```"]),
        ("2 * (3 + 4) == 14", []),
        ("```\n3 + 4 = 7\n```", []),
        ("```\nx = 3 + 4\n```", []),
    ],
)
def test_detect_finds_code_and_leaves_prose_and_sums(response, found):
    assert [span.of(response) for span in WITHOUT_LLM.detect(Record(response=response))] == found


def test_with_no_isolation_the_claim_is_an_error_that_names_the_fix(monkeypatch):
    def refuse(self):
        raise LocalfactError("install bubblewrap")

    monkeypatch.setattr(Sandbox, "_probe", refuse)
    claim = judge(CODE, code_check(), prompt=STUB)
    assert (claim.verdict, claim.reason) == ("error", "install bubblewrap")
