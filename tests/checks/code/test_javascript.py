import shutil

import pytest

from localfact.checks.code.languages import javascript
from tests.support.code import accused, claims_on, code_check, fenced, judge, misjudged_outputs

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")


def js(text):
    return fenced(text, "js")


@needs_node
def test_a_claimed_output_is_run_and_compared():
    order = "setTimeout(() => console.log('late'), 60000);\nPromise.resolve('soon').then(console.log);"
    responses = [
        js("console.log([20, 3, 100].sort()); // ⟨[100, 20, 3]¦[3, 20, 100]⟩"),
        js("console.log('7' + 1); // \"⟨71¦8⟩\""),
        js("console.log({ ...{ a: 1 }, a: 2 });\n// { a: ⟨2¦1⟩ }"),
        js("console.log(new Map([['k', 1]])); // Map { 'k' => ⟨1¦2⟩ }"),
        js("console.log(new Date(2020, 0, 5).getMonth()); // ⟨0¦1⟩"),
        js("typeof null; // '⟨object¦null⟩'"),
        js("const n = 1;\nn = 2; // ⟨TypeError¦RangeError⟩"),
        js(order) + "Output:\n" + fenced("⟨soon\nlate¦late\nsoon⟩", ""),
        js("export const half = (n) => n / 2;")
        + js("import { half } from './half.js';\nconsole.log(half(5)); // ⟨2.5¦2⟩"),
        js("console.log('abc'.⟨toUpperCase¦upper⟩()); // ABC"),
    ]
    assert misjudged_outputs(responses) == []


@needs_node
def test_what_needs_a_page_or_may_vary_refutes_nothing():
    scripts = [
        "console.log(Math.random()); // 0.42",
        "console.log(new Date(0).getHours()); // 1",
        "console.log(10); // 1\nconsole.log(20); // 2",
        "console.log(document.title); // 'Home'",
        "const _ = require('lodash');\nconsole.log(_.sum([1, 2])); // 3",
        "console.log(Object.groupBy([1], () => 'a')); // { a: [1] }",
        "console.log([1, 2].length); // how many there are",
        "const list = [1];\nlist.push(5); // [1, 5]",
    ]
    assert accused(map(js, scripts)) == []


@needs_node
def test_javascript_stays_in_the_sandbox(tmp_path):
    script = f"try {{ require('fs').writeFileSync('{tmp_path}/left', 'x') }} catch {{}}\nconsole.log(1); // 1"
    assert "supported" in [claim.verdict for claim in claims_on(js(script))]
    assert list(tmp_path.iterdir()) == []


@needs_node
def test_a_claimed_output_that_is_never_reached_is_an_error():
    assert judge(js("while (true) {}\nconsole.log(1); // 1"), code_check(timeout_seconds=0.5)).verdict == "error"


def test_without_node_the_syntax_is_checked_and_an_output_says_why_it_is_not(monkeypatch):
    monkeypatch.setattr(javascript, "find_tool", lambda name: None)
    claims = claims_on(js("console.log(1 + 1); // 3"))
    assert {claim.verdict for claim in claims} == {"unverified"}
    assert "Node.js is not installed" in claims[-1].reason
    assert judge(js("const a = f(1, 2;")).verdict == "refuted"
