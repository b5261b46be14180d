from localfact.checks.code.languages import MOST_BLOCKS
from localfact.types import Record
from tests.support.code import WITHOUT_LLM, accused, claims_on, fenced, judge, misjudged_twins

TWINS = {
    "js": ["function area(r) {\n  return r * r;\n⟨}¦⟩", "const o = {\n  a: 1⟨,¦⟩\n  b: 2\n};"],
    "jsx": ["const A = () => <p>{name⟨}¦⟩</p>;", "const B = () => (\n  <div>\n    <b>x</b>\n  <⟨/¦⟩div>\n);"],
    "ts": ["interface Box<T> {\n  item: T;\n}\nconst b: Box<number⟨>¦⟩ = { item: 1 };"],
    "bash": ['for f in *.log; do\n  gzip "$f"\n⟨done¦⟩', 'if [ -d "$1" ]⟨;¦⟩ then\n  ls\nfi', 'echo "a $b⟨"¦⟩\nls'],
    "json": ['{\n  "a": 1⟨¦,⟩\n}', '{"on": ⟨true¦True⟩}', "{⟨\"a\"¦'a'⟩: 1}"],
    "yaml": ["web:\n  image: nginx\n⟨ ¦⟩ ports: [80]", "title: ⟨'a: b'¦a: b⟩"],
    "toml": ['[tool]\nname = ⟨"x"¦x⟩', "a ⟨=¦:⟩ 1"],
}
FRAGMENTS = {
    "js": ["function f() {\n  ...\n}", "render() {\n  return 1;\n}", ".then((r) => r.json())", "> 1 + 1\n2"],
    "ts": ["name: string;\nage?: number;", "const x: Foo = ...;"],
    "bash": ["git clone <url>", "$ ls\nnotes (1).txt", "else\n  exit 1\nfi", "if x; then\n  # your code\nfi"],
    "json": [
        '{"a": 1, ...}',
        '"scripts": {"a": "b"},',
        '{\n  // why\n  "a": 1\n}',
        '{"id": <id>}',
        '{"a": 1}\n{"a": 2}',
    ],
    "yaml": ["a: !Ref b", "name: {{ .Values.name }}-web", "a:\n  ...\n  b: 1"],
    "toml": ["[a]\n...", "key = <your key>"],
}


def blocks(texts):
    return [fenced(text, language) for language in texts for text in texts[language]]


def test_a_syntax_error_refutes_and_valid_syntax_proves_nothing():
    assert misjudged_twins(blocks(TWINS)) == []


def test_a_fragment_or_a_placeholder_is_no_error():
    assert accused(blocks(FRAGMENTS)) == []


def test_a_block_that_is_shown_as_a_mistake_or_is_cut_off_is_no_error():
    assert accused(["This is invalid:\n" + fenced('{"a": 1,}', "json"), '```json\n{"a": [1, 2']) == []


def test_a_refutation_gives_the_language_and_the_line():
    claim = judge(fenced("[server]\nport = 80\nhost = localhost", "toml"))
    assert (claim.details["language"], claim.details["line"], claim.evidence[0].text) == ("toml", 3, "host = localhost")


def test_a_shell_script_is_read_and_never_run(tmp_path):
    assert judge(fenced(f'touch "{tmp_path}/left" && echo $(date)', "bash")).verdict == "unverified"
    assert list(tmp_path.iterdir()) == []


def test_a_command_beside_a_tested_program_counts_only_if_it_is_broken():
    program, tests = fenced("def one():\n    return 1"), "assert one() == 1"
    assert judge(fenced("pip install rich", "bash") + program, tests=tests).verdict == "supported"
    assert judge(fenced('echo "hi', "bash") + program, tests=tests).verdict == "refuted"


def test_an_answer_in_json_is_left_to_the_other_checks():
    assert WITHOUT_LLM.detect(Record(response=fenced('{"capital": "Oslo"}', "json"))) == []


def test_what_is_too_deep_for_its_parser_is_an_error():
    deep = "[" * 100_000 + "]" * 100_000
    assert [judge(fenced(deep, language)).verdict for language in ("json", "yaml")] == ["error"] * 2


def test_blocks_past_the_limit_say_so():
    claims = claims_on("".join(fenced(f"a = {n}", "toml") for n in range(MOST_BLOCKS + 1)))
    assert [f"first {MOST_BLOCKS} blocks" in claim.reason for claim in claims] == [False] * MOST_BLOCKS + [True]
