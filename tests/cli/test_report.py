import csv
import io
import json
import re
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from lxml import html
from markdown_it import MarkdownIt

from localfact.cli.display import show
from localfact.report import markdown, spreadsheet
from localfact.report.visible import plain
from localfact.types import Evidence, Note
from tests.support.results import HOSTILE, claim, result, save, scores

LINES = [result(1, "supported", "refuted", prompt="Wer war Gödel?"), result(2), result(3, "supported")]
RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.fixture(autouse=True)
def results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return save(Path("a.jsonl"), LINES)


@pytest.fixture
def table(run_cli):
    def rows(*sources, status=0):
        assert run_cli("report", *sources, "-o", "out.csv", "--overwrite")[0] == status
        with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return rows


@pytest.mark.parametrize(
    ("content", "command", "message"),
    [
        ("", "b.jsonl -o out.md", "b.jsonl is empty"),
        ("\n \n", "a.jsonl b.jsonl -o out.md", "b.jsonl is empty"),
        ('{"response": "Not checked yet."}', "b.jsonl -o out.md", "Line 1 of b.jsonl holds no verdict"),
        ('{"metrics": {"bleu": 0.', "b.jsonl -o out.md", "is not JSON"),
        ('{"id": "1", "metrics": {"bleu": NaN}, "signature": "s", "input": {}}', "b.jsonl -o out.md", "is damaged"),
        ('{"format": 2, "metrics": {}}', "b.jsonl -o out.md", "upgrade localfact"),
        (LINES[0].model_dump_json() + '\n{"format": 2, "verdict": 1}', "b.jsonl -o out.md", "Line 2 of b.jsonl has"),
        ("", "absent.jsonl -o out.md", "Cannot read"),
        ("", ". -o out.md", "Cannot read"),
        ("", "a.jsonl ./a.jsonl -o out.md", "named twice"),
        ("", "a.jsonl -o out.pdf", "ends in .html, .csv or .md"),
        ("", "a.jsonl -o b.jsonl/out.md", "Cannot write"),
    ],
)
def test_bad_usage_is_one_sentence_and_writes_nothing(run_cli, content, command, message):
    Path("b.jsonl").write_text(content)
    status, _, errors = run_cli("report", *command.split())
    assert (status, errors.count("\n")) == (2, 1)
    assert message in errors
    assert not list(Path().glob("out*"))


@pytest.mark.parametrize("name", ["out.html", "out.csv", "OUT.MD"])
def test_an_output_is_private_and_replaced_only_on_request(run_cli, name):
    output = Path(name)
    output.write_text("mine")
    output.chmod(0o644)
    assert "--overwrite" in run_cli("report", "a.jsonl", "-o", output)[2]
    assert "is an input" in run_cli("report", output, "-o", output, "--overwrite")[2]
    assert run_cli("report", "absent.jsonl", "-o", output, "--overwrite")[0] == 2
    assert output.read_text() == "mine"
    assert run_cli("report", "a.jsonl", "-o", output, "--overwrite") == (0, "", f"Wrote {name}\n")
    assert output.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n\r\n"), ("utf-8", "\r")])
def test_results_saved_by_other_programs_read_the_same(table, results, encoding, newline):
    clean = table(results)
    results.write_bytes(newline.join(line.model_dump_json() for line in LINES).encode(encoding))
    assert table(results) == clean


def test_a_line_that_cannot_be_read_is_listed_and_fails_the_command(table, results, run_cli):
    first, second, third = (line.model_dump_json() for line in LINES)
    results.write_bytes("\n".join([first, second, '{"log": 1}', third, third[:40]]).encode("cp1252"))
    rows = table(results, status=3)
    assert [row["id"] for row in rows] == ["line 1", "2", "line 3", "3", "line 5"]
    assert rows[2]["error"] == "Line 3 of a.jsonl holds no verdict and no metrics."
    assert "3 lines that could not be read (at 1, 3, 5;" in run_cli("report", results, "-o", "out.md")[2]
    assert "Records with an error: 3 of 5" in Path("out.md").read_text()


@pytest.mark.parametrize(
    ("run", "warning", "is_shown"),
    [
        (None, "a.run.json is missing", False),
        ({"format": 9}, "has format 9", False),
        ({"setup": []}, "is no run file", False),
        ({"signature": "stale"}, "belongs to another run", False),
        ({"finished": None}, "did not finish", True),
        ({"input": {"records": 10}}, "counts 10 records, but a.jsonl has 3", True),
    ],
)
def test_a_run_file_that_does_not_fit_is_named(run_cli, results, run, warning, is_shown):
    save(results, LINES, **run or {})
    if run is None:
        Path("a.run.json").unlink()
    assert warning in run_cli("report", results, "-o", "out.html")[2]
    page = html.parse("out.html")
    assert warning in page.xpath("string(//*[@id='warnings'])")
    assert page.xpath("//dt[.='setup.judge']/following-sibling::dd[1]/text()") == ["nli"] * is_shown


def test_differing_signatures_are_explained(run_cli, results):
    save(Path("b.jsonl"), [result(3, "refuted", signature="new"), result(4)], setup={"judge": "llm"})
    save(Path("s.jsonl"), [scores(LINES[0], bleu=0.5)])
    errors = run_cli("report", results, "b.jsonl", "s.jsonl", "-o", "out.md")[2]
    assert "The signatures of a.jsonl, b.jsonl differ" in errors
    assert "They differ in judge." in errors
    assert "b.jsonl mixes results of different signatures (new, sig)" in errors
    assert "hold 1 response in common" in errors


def test_scores_join_the_results_of_the_same_text_whatever_their_order_or_id(table, results, run_cli):
    other = result(1, response="Another text under the same id.")
    save(Path("s.jsonl"), [scores(LINES[2], bleu=0.3), scores(other, bleu=0.9), scores(LINES[0], bleu=-0.1)])
    save(Path("t.jsonl"), [scores(LINES[2], bleu=0.4, chrf=0.7), scores(other, chrf=0.2)])
    rows = table("s.jsonl", results, "t.jsonl")
    assert [(row["id"], row["response_verdict"], row["bleu"], row["chrf"]) for row in rows] == [
        ("1", "", "0.9", "0.2"),
        ("1", "refuted", "-0.1", ""),
        ("1", "refuted", "-0.1", ""),
        ("2", "no_claims", "", ""),
        ("3", "supported", "0.3", "0.7"),
    ]
    assert rows[-1]["bleu (t.jsonl)"] == "0.4"
    assert "the scores of 1 record, shown with no" in run_cli("report", results, "s.jsonl", "-o", "out.html")[2]


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "\n=1", "＝1"])
def test_no_cell_is_a_formula(table, formula):
    one = claim("refuted", formula, reason=formula, correction=formula)
    line = result(formula, one, response=formula, prompt=formula)
    rows = table(save(Path("b.jsonl"), [line, scores(line, "sig", **{formula: 1})]))
    names = ["id", "claim", "reason", "correction", "prompt", "response"]
    guarded = "'" + (f"{formula[0]}'=1" if formula[0] in "\t\r\n" else formula)
    assert [rows[0][name] for name in names] == [guarded] * 4 + [guarded.replace("\r", "\n")] * 2
    assert rows[0][guarded] == "1.0"


@given(st.lists(st.text(st.sampled_from(';,\t\r\n" =+-@＝a1'), max_size=8), min_size=1, max_size=4))
@example(["a;=1+1", 'a;"=1+1', "a\t@b", "a\n-1+1", "a\nb,=1+1", "a; =1"])
def test_no_formula_appears_where_a_row_is_split_elsewhere(texts):
    written = io.StringIO()
    csv.writer(written).writerows([list(map(spreadsheet._cell, texts))] * 2)
    for separator in ",;\t":
        for row in csv.reader(io.StringIO(written.getvalue(), newline=""), delimiter=separator):
            assert not any(cell.lstrip().startswith(tuple("=+-@＝")) for cell in row)
    assert not re.search(r'(^|[,;\t\r\n])"*[=+\-@＝]', written.getvalue())


@pytest.mark.parametrize("text", ["3 - 2 = 1; so 1, -2 and a+b", "me@a.example", 'He said "-1".', ";" * 30_000])
def test_text_that_cannot_become_a_formula_is_unchanged(text):
    assert spreadsheet._cell(text) == text


def test_the_table_suits_excel(table):
    text = 'Ёж, "ёж"\n😀\x00'
    rows = table(save(Path("b.jsonl"), [result(1, claim("refuted", text), response="😀" * 20_000)]))
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbffile,id,")
    assert rows[0]["claim"] == 'Ёж, "ёж"\n😀\\x00'
    assert 32_700 < len(rows[0]["response"].encode("utf-16-le")) / 2 <= 32_767
    assert rows[0]["response"].endswith("😀 [cut to fit a cell; the results file has all of it]")


def everywhere(text):
    evidence = Evidence(text=text, stance="refutes", title=text, source=text)
    one = claim("refuted", text, reason=text, correction=text, evidence=[evidence])
    line = result(text, one, response=text, prompt=text, model=text, signature=text)
    return line.model_copy(update={"notes": (Note(code=text, message=text),)})


def test_markdown_has_the_same_structure_whatever_the_text(run_cli):
    def rendered(text):
        line = everywhere(text)
        save(Path("b.jsonl"), [line, scores(line, text, **{text: 0.5})], setup={text: text})
        assert run_cli("report", "b.jsonl", "-o", "out.md", "--overwrite")[0] == 0
        return html.fromstring(RENDERER.render(Path("out.md").read_text()))

    text = f"# a | b\n```\n\n- [x](http://a.example) ![y](z) **b** _c_ ~~d~~ `e` \\\r> &amp; {HOSTILE}\n```\n==="
    page, tame = rendered(text), rendered("one\ntwo")
    assert [one.tag for one in page.iter() if one.tag != "code"] == [
        one.tag for one in tame.iter() if one.tag != "code"
    ]
    assert page.xpath("string(//h3[last() - 1])") == f"Refuted: {plain(text)}, {plain(text)}"
    assert page.xpath("string(//pre)") == text.replace("\r", "\n") + "\n"
    assert [one.text_content() for one in page.xpath("//h2")][:2] == ["Summary", "Leaderboard"]


@given(st.text(st.sampled_from("aw1 .:/@\\`*_[]()<>&#;|~$!-\n"), min_size=1))
@example("see www.a.example, http://b.example/x_y_ and me@c.example")
def test_any_text_is_itself_in_a_markdown_cell(text):
    cell = html.fromstring(RENDERER.render(markdown._table(["a", "b"], [[text, "next"]]))).xpath("//td")
    assert [one.text_content() for one in cell] == [plain(text), "next"]
    assert {one.tag for one in cell[0]} <= {"code"}
    assert not any(sign in part for part in cell[0].xpath("text()") for sign in ("://", "www.a", "a@a", ".example"))


def test_markdown_lists_every_finding_worst_first(run_cli):
    lines = [result("doubt", "no_evidence"), result("fine", "supported"), result("wrong", "supported", "refuted")]
    run_cli("report", save(Path("b.jsonl"), lines), "-o", "out.md")
    page = html.fromstring(RENDERER.render(Path("out.md").read_text()))
    assert page.xpath("//h3/text()")[:-1] == ["Refuted: wrong", "Unverified: doubt"]
    assert page.xpath("string(//li)").startswith("Claim-level factuality: 50.0% (2 supported, 1 refuted, 1 unverified")


def test_checked_text_cannot_drive_the_terminal(capsys):
    show(everywhere("[red]a[/red] :smile: \x1b]0;b\x07\x9b2J\r\u202ec\u2066\u200f\u061c\x08\n\x1b[1Ad"))
    printed = capsys.readouterr().out
    assert all(character.isprintable() or character == "\n" for character in printed)
    assert printed.count(r"[red]a[/red] :smile: \x1b]0;b\x07\x9b2J") == 9


@pytest.mark.parametrize("name", ["out.html", "out.csv", "out.md"])
def test_half_an_emoji_and_nan_do_not_stop_a_report(run_cli, name):
    fields = result(1, claim("refuted", "cut")).model_dump()
    fields["claims"][0].update(text="cut \ud83d", details={"value": float("nan"), "text": ["\ud83d"]})
    fields["input"] |= {"response": "cut \ud83d", "cost": float("inf")}
    Path("b.jsonl").write_text(json.dumps(fields))
    assert run_cli("report", "b.jsonl", "-o", name)[0] == 0
    assert "cut " in Path(name).read_text()
    assert "NaN" not in Path(name).read_text()
