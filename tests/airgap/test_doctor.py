import json
import shutil

import pytest

from localfact.airgap import doctor
from localfact.config import LlmSettings, SandboxSettings
from localfact.models import runtime, store
from localfact.sandbox import Sandbox
from tests.support.bundles import obedient
from tests.support.llm_server import completion


def about_the_server(url):
    return [(finding.health, finding.detail) for finding in doctor._llm(LlmSettings(url=url))]


def test_a_sound_machine(small_index, profile, scripted_llm, run_cli):
    status, out, _ = run_cli("doctor", "--index", small_index, "--llm", scripted_llm(obedient).url)
    assert (status, {line.split()[0] for line in out.splitlines()}) == (0, {"ok"})
    facts = [spec.revision for _, spec in profile.models()] + ["3 passages", "tried and failed", "4,096 tokens"]
    assert [fact for fact in [*facts, "obeys a schema", "returns log-probabilities"] if fact not in out] == []


def test_every_failure_is_shown_with_its_fix(profile, small_index, tmp_path, calls_file, scripted_llm, run_cli):
    (cut := tmp_path / "cut").mkdir()
    (cut / "config.json").write_text("{}")
    with (store.locate(profile.embedder) / "model.safetensors").open("rb") as weights:
        (cut / "model.safetensors").write_bytes(weights.read(100_000))
    models = {"embedder": {"name": "localfact-tests/absent", "revision": "main"}, "nli": [{"path": "cut"}]}
    (tmp_path / "models.yaml").write_text(json.dumps({"profiles": {"ill": models}}))
    orphan, damaged = (shutil.copytree(small_index, tmp_path / name) for name in ("orphan", "damaged"))
    (path := orphan / "manifest.json").write_text(path.read_text().replace("all-MiniLM", "absent"))
    shutil.rmtree(damaged / "vectors")
    calls_file.touch()
    calls_file.chmod(0o644)
    (server := scripted_llm(obedient)).stop()

    options = ["--config", tmp_path / "models.yaml", "--index", orphan, "--index", damaged, "--llm", server.url]
    status, out, _ = run_cli("doctor", *options)
    failures = [line for line in out.splitlines() if line.startswith("failed")]
    fixes = ["models pull --profile ill", f"delete {cut}", f"--index {orphan}", "copy it again", "chmod", "llm serve"]
    assert status == 1
    assert [fix in line for fix, line in zip(fixes, failures, strict=True)] == [True] * len(fixes)


def test_a_model_that_is_not_converted_yet_is_a_warning(profile, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(runtime, "device", lambda: "cpu")
    (finding,) = doctor._model("reranker", profile.reranker, "cpu")
    assert (finding.health, "not converted" in finding.detail, [*tmp_path.iterdir()]) == ("warning", True, [])


def test_a_sandbox_that_isolates_nothing_is_found_out(monkeypatch):
    monkeypatch.setattr(Sandbox, "backend", "limits")
    (finding,) = doctor._sandbox(SandboxSettings(accept_limits_only=True))
    assert finding.health == "failed"
    assert "can read your files, write your files, use the network" in finding.detail


def test_a_server_that_only_follows_the_prompt_does_not_obey_a_schema(scripted_llm):
    server = scripted_llm(lambda _: {"verdict": "supported", "evidence": [1], "reason": "", "correction": ""})
    health, detail = about_the_server(server.url)[-1]
    assert (health, "did not obey a schema" in detail) == ("failed", True)


@pytest.mark.parametrize("refuses", [False, True])
def test_a_server_without_log_probabilities(scripted_llm, refuses):
    def script(call):
        content = obedient(call)[1]["choices"][0]["message"]["content"]
        return (400, "no logprobs") if refuses and call.body.get("logprobs") else completion(content)

    findings = about_the_server(scripted_llm(script, models={"data": [{"id": "terse"}]}).url)
    assert [health for health, _ in findings] == ["ok", "warning", "ok", "failed"]
    assert "no log-probabilities" in findings[-1][1]


def test_a_real_server_passes_the_doctors_probes(llm_url):
    assert [health for health, _ in about_the_server(llm_url)] == ["ok"] * 4
