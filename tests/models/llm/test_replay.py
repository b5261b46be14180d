import json
import socket
import stat
from datetime import date
from types import SimpleNamespace

import pytest

from localfact import FactChecker, LocalfactError
from localfact.models.cache import CACHE_VARIABLE
from localfact.models.llm import transfer
from tests.support.llm_server import completion
from tests.support.random_llm import RandomLlm

OVERFLOW = (400, {"error": {"message": "This model's maximum context length is 4096 tokens."}})
CONFIG = "profiles: {quick: {extends: cpu, llm: {retries: 0}, math: {programs: 2}}}"


def mill(year):
    return {"response": f"The mill closed in {year}.", "context": "The mill closed in 1931. It ground rye."}


def word_problem(name):
    return {
        "category": "math",
        "prompt": f"{name} has 3 figs and buys 4. How many now?",
        "response": "The answer is 7.",
    }


@pytest.fixture
def cli(run_cli, tmp_path, monkeypatch):
    """Runs a command on records, and gives its status, the bytes of its results and its messages."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models.yaml").write_text(CONFIG)

    def run(command, records, *options, out="out.jsonl"):
        (tmp_path / "in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        status, _, err = run_cli(command, "in.jsonl", "--config", "models.yaml", "-o", out, "--overwrite", *options)
        return status, (tmp_path / out).read_bytes() if (tmp_path / out).exists() else None, err

    return run


@pytest.fixture
def colleague(tmp_path, monkeypatch):
    """Moves to a machine with an empty cache."""
    return lambda: monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "colleague.sqlite"))


def forbid_sockets(monkeypatch):
    for name in ("connect", "connect_ex"):
        monkeypatch.setattr(socket.socket, name, lambda *_: pytest.fail("a connection was opened"))


@pytest.mark.parametrize(
    ("command", "records", "options"),
    [
        ("check", [mill(1913), word_problem("Ada"), mill(1913)], []),
        ("eval", [{**mill(1913), "gold": {"factual": False}}], []),
        ("score", [{"prompt": "Who?", "response": "Ada did."}], ["--samples", 2, "--metrics", "self_evaluation"]),
    ],
)
def test_a_colleague_replays_the_same_bytes_with_no_socket(
    cli, run_cli, scripted_llm, colleague, tmp_path, monkeypatch, caplog, command, records, options
):
    server = scripted_llm(RandomLlm())
    original = cli(command, records, "--llm", server.url, *options)[:2]
    assert server.calls
    forbid_sockets(monkeypatch)
    assert cli(command, records, "--llm", server.url, *options, "--replay")[:2] == original
    assert run_cli("cache", "export", "out.jsonl")[0] == 0
    assert stat.S_IMODE((tmp_path / "out.calls.jsonl").stat().st_mode) == 0o600
    colleague()
    assert "no LLM run" in cli(command, records, *options, "--replay")[2]
    assert run_cli("cache", "import", "out.calls.jsonl")[0] == 0
    for address in (["--llm", "http://127.0.0.1:1"], []):
        status, results, messages = cli(command, records, *address, *options, "--replay")
        assert (status, results) == original, messages
    assert not caplog.text


def test_a_real_llm_run_is_replayed(cli, llm_url):
    original = cli("check", [mill(1913)], "--llm", llm_url, "--judge", "llm")[:2]
    assert b'"method":"llm"' in original[1]
    assert cli("check", [mill(1913)], "--replay", "--judge", "llm")[:2] == original


@pytest.mark.parametrize("fault", [(503, ""), OVERFLOW, completion("{", "length")], ids=["down", "overflow", "cut"])
@pytest.mark.parametrize("field", ["derivations", "reason"])
def test_failures_and_their_fallbacks_are_replayed_also_after_a_later_success(cli, run_cli, scripted_llm, fault, field):
    def whims(call):
        return {"verdict": "refuted", "evidence": [1], "reason": "It was 1931."}

    broken = scripted_llm(lambda call: fault if field in str(call.body["response_format"]) else whims(call))
    failed = cli("check", [mill(1913)], "--llm", broken.url, out="failed.jsonl")[:2]
    assert broken.url.encode() not in failed[1]
    assert cli("check", [mill(1913)], "--replay")[:2] == failed
    mended = cli("check", [mill(1913)], "--llm", scripted_llm(whims).url)[:2]
    assert cli("check", [mill(1913)], "--replay")[:2] == mended != failed
    run_cli("cache", "export", "failed.jsonl")
    run_cli("cache", "import", "failed.calls.jsonl")
    assert cli("check", [mill(1913)], "--replay")[:2] == failed


def test_a_call_that_failed_for_one_record_and_not_for_the_next_is_replayed_so(scripted_llm):
    whims, faults = RandomLlm(), [(400, "")]
    server = scripted_llm(lambda call: faults.pop() if faults and call.prompt == "judge" else whims(call))
    live, records = FactChecker(llm=server.url), [{**mill(1913), "id": number} for number in range(2)]
    original = [next(live.check_many([record])) for record in records]
    assert [bool(result.error) for result in original] == [True, False]
    assert list(FactChecker(replay=True).check_many(records)) == original


@pytest.mark.parametrize(
    "unseen",
    [mill(1950), word_problem("Bo"), {"category": "scientific", "response": "See a study of salt, from 1962."}],
)
def test_a_miss_ends_the_run_and_names_the_record(cli, scripted_llm, unseen):
    cli("check", [mill(1913)], "--llm", scripted_llm(RandomLlm()).url)
    status, written, err = cli("check", [mill(1913), unseen], "--replay", out="replay.jsonl")
    assert (status, written.count(b"\n"), "for record 2," in err) == (2, 1, True)


def test_replay_needs_a_cache_that_works(calls_file):
    with pytest.raises(LocalfactError, match="--no-cache"):
        FactChecker(replay=True, cache=False)
    calls_file.write_text("not a database, " * 100)
    with pytest.raises(LocalfactError, match="cannot be used"):
        FactChecker(replay=True)


def test_among_several_llms_the_address_or_the_name_chooses(scripted_llm):
    servers = {name: scripted_llm(RandomLlm(), models={"data": [{"id": name}]}) for name in "ab"}
    results = {name: FactChecker(llm=server.url).check(**mill(1913)) for name, server in servers.items()}
    assert FactChecker(llm=servers["a"].url, replay=True).check(**mill(1913)) == results["a"]
    assert FactChecker(llm_model="b", replay=True).check(**mill(1913)) == results["b"]
    with pytest.raises(LocalfactError, match="one of b, a"):
        FactChecker(llm_model="c", replay=True)


def test_a_replay_takes_its_runs_year_and_tells_what_else_differs(scripted_llm, monkeypatch, tmp_path, caplog):
    original = FactChecker(llm=scripted_llm(RandomLlm()).url).check(**mill(1913))
    next_year = date(date.today().year + 1, 1, 1)
    monkeypatch.setattr("localfact.engine.date", SimpleNamespace(today=lambda: next_year))
    assert (FactChecker(replay=True).check(**mill(1913)), caplog.text) == (original, "")
    (tmp_path / "models.yaml").write_text("profiles: {strict: {extends: cpu, thresholds: {supported: 0.99}}}")
    assert FactChecker(config=tmp_path / "models.yaml", replay=True).check(**mill(1913)).signature != original.signature
    assert "settings.thresholds.supported" in caplog.text


@pytest.fixture
def echo(scripted_llm):
    """Its samples repeat the prompt, so that a leak shows."""
    whims = RandomLlm()
    return scripted_llm(lambda call: {"answer": call.data["request"]} if call.prompt == "sample" else whims(call)).url


def draw(cli, prompts, *options, **named):
    records = [{"id": prompt, "prompt": prompt, "response": "Yes."} for prompt in prompts]
    return cli("score", records, "--samples", 1, "--metrics", "self_evaluation", *options, **named)


def test_an_export_holds_no_other_text_and_serves_a_file_made_in_parts(cli, run_cli, echo, colleague, tmp_path):
    first = draw(cli, ["Ours-1", "Ours-2"], "--llm", echo)[1]
    draw(cli, ["Ours-1", "Secret"], "--llm", echo)
    (tmp_path / "whole.jsonl").write_bytes(whole := first + draw(cli, ["Ours-3"], "--llm", echo)[1])
    assert run_cli("cache", "export", "whole.jsonl", "-o", "calls")[0] == 0
    text = (tmp_path / "calls").read_text()
    assert ("Ours-3" in text, "Secret" in text, "127.0.0.1" in text, str(tmp_path) in text) == (True, *[False] * 3)
    colleague()
    run_cli("cache", "import", "calls")
    assert draw(cli, ["Ours-1", "Ours-2", "Ours-3"], "--replay")[1] == whole


def test_a_part_of_a_run_is_exported_with_its_own_calls_alone(cli, run_cli, echo, colleague, tmp_path):
    part = draw(cli, ["Ours", "Secret"], "--llm", echo)[1].splitlines(keepends=True)[0]
    (tmp_path / "part.jsonl").write_bytes(part)
    assert run_cli("cache", "export", "part.jsonl")[0] == 0
    assert "Secret" not in (tmp_path / "part.calls.jsonl").read_text()
    colleague()
    run_cli("cache", "import", "part.calls.jsonl")
    assert draw(cli, ["Ours"], "--replay")[1] == part


def test_what_cannot_be_exported_is_refused(cli, run_cli, echo, tmp_path):
    draw(cli, ["Ours"], "--llm", echo, "--no-cache", out="unkept.jsonl")
    draw(cli, ["Kept"], "--llm", echo)
    (tmp_path / "empty").touch()
    for arguments, message in [
        (["unkept.jsonl"], "holds no LLM calls"),
        (["in.jsonl"], "holds no verdict"),
        (["empty"], "is empty"),
        (["absent"], "Cannot read"),
        (["out.jsonl", "-o", "in.jsonl"], "--overwrite"),
        (["out.jsonl", "-o", "out.jsonl", "--overwrite"], "in use"),
    ]:
        status, _, err = run_cli("cache", "export", *arguments)
        assert (status, message in err) == (2, True), arguments


def test_a_damaged_file_imports_nothing(cli, run_cli, echo, colleague, tmp_path, monkeypatch):
    original = draw(cli, ["Ours"], "--llm", echo)[1]
    run_cli("cache", "export", "out.jsonl", "-o", "calls")
    whole = (tmp_path / "calls").read_bytes()
    files = [whole[:size] for size in range(0, len(whole) - 1, len(whole) // 20)]
    files += [whole[: whole.rindex(b'{"sha256')], whole.replace(b"Ours", b"Hers"), whole * 2, original, b"\xff" * 99]
    # Well sealed, but not what an export holds.
    seal = transfer._sealed
    for old, new in [
        ('"content"', '"other"'),
        ('"year": ', '"year": 0.'),
        ('"window"', '"x"'),
        ('"run": "', '"run": "x'),
    ]:
        spoil = lambda lines, old=old, new=new: seal(json.loads(json.dumps(one).replace(old, new)) for one in lines)  # noqa: E731
        monkeypatch.setattr(transfer, "_sealed", spoil)
        run_cli("cache", "export", "out.jsonl", "-o", "calls", "--overwrite")
        files.append((tmp_path / "calls").read_bytes())
    colleague()
    for content in files:
        (tmp_path / "calls").write_bytes(content)
        status, _, err = run_cli("cache", "import", "calls")
        assert (status, err.count("\n")) == (2, 1), content
    assert "no LLM run" in draw(cli, ["Ours"], "--replay")[2]
    (tmp_path / "calls").write_bytes(b"\xef\xbb\xbf" + whole.replace(b"\n", b"\r\n") + b"\r\n")
    assert run_cli("cache", "import", "calls")[0] == 0
    assert draw(cli, ["Ours"], "--replay")[1] == original


def test_a_live_run_does_not_take_a_colleagues_word(cli, run_cli, scripted_llm, colleague):
    server = scripted_llm(RandomLlm())
    theirs = draw(cli, ["Ours"], "--llm", server.url)[1]
    run_cli("cache", "export", "out.jsonl")
    colleague()
    run_cli("cache", "import", "out.calls.jsonl")
    assert draw(cli, ["Ours"], "--llm", server.url)[1] != theirs


def test_a_resumed_run_is_exported_as_it_ended(cli, run_cli, scripted_llm, colleague, tmp_path):
    whims, records = RandomLlm(), [mill(1913), mill(1950)]
    broken = scripted_llm(
        lambda call: (503, "") if call.prompt == "judge" and "1950" in str(call.data) else whims(call)
    )
    assert cli("check", records, "--llm", broken.url)[0] == 3
    options = ("--config", "models.yaml", "-o", "out.jsonl", "--llm", scripted_llm(whims).url, "--resume")
    assert run_cli("check", "in.jsonl", *options)[0] == 0
    assert run_cli("cache", "export", "out.jsonl")[0] == 0
    colleague()
    run_cli("cache", "import", "out.calls.jsonl")
    assert cli("check", records, "--replay", out="again.jsonl")[1] == (tmp_path / "out.jsonl").read_bytes()
