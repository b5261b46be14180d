import json
import os
import subprocess
import sys

import pytest


@pytest.mark.parametrize(("profile", "model"), [("gpu-24gb", "Qwen3-8B-AWQ"), ("gpu-80gb", "gemma-4-31B-it")])
def test_a_dry_run_prints_a_private_command(run_cli, profile, model):
    status, out, _ = run_cli("llm", "serve", "--profile", profile, "--dry-run")
    assert status == 0
    for part in (model, "--host 127.0.0.1", "VLLM_NO_USAGE_STATS=1", "HF_HUB_OFFLINE=1", "disable_any_whitespace"):
        assert part in out


def test_a_profile_with_no_llm_is_refused(run_cli):
    status, _, err = run_cli("llm", "serve")
    assert (status, "gpu-24gb" in err) == (2, True)


def test_without_vllm_it_says_how_to_get_it(run_cli, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda *args, **options: None)
    status, _, err = run_cli("llm", "serve", "--profile", "gpu-24gb")
    assert (status, ".[vllm]" in err) == (2, True)


def test_the_server_starts_with_the_local_weights_and_the_key_off_its_command_line(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "model.safetensors").touch()
    (tmp_path / "models.yaml").write_text("profiles: {own: {extends: cpu, llm: {serve: {model: {path: .}}}}}")
    program = tmp_path / "vllm"
    program.write_text(f"#!{sys.executable}\nimport json, os, sys\nprint(json.dumps([sys.argv, dict(os.environ)]))")
    program.chmod(0o755)
    command = [sys.executable, "-c", "import localfact.cli as c; c.main()", "llm", "serve", "--config", "models.yaml"]
    environment = os.environ | {"PATH": str(tmp_path), "LOCALFACT_LLM_API_KEY": "secret"}
    arguments, seen = json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment))
    assert arguments[1:3] == ["serve", str(tmp_path)]
    assert "secret" not in arguments
    assert (seen["VLLM_API_KEY"], seen["DO_NOT_TRACK"], seen["VLLM_BATCH_INVARIANT"]) == ("secret", "1", "1")


@pytest.mark.parametrize(
    ("config", "setting", "is_on"),
    [
        ({"model_type": "qwen3", "layer_types": ["full_attention", "sliding_attention"]}, None, True),
        ({"text_config": {"layer_types": ["linear_attention", "full_attention"]}}, None, False),
        ({"model_type": "jamba", "mamba_d_state": 16}, None, False),
        ({"model_type": "qwen3"}, False, False),
        ({"model_type": "mamba2"}, True, True),
    ],
)
def test_batch_invariance_is_on_where_the_model_allows_it(run_cli, tmp_path, config, setting, is_on):
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "model.safetensors").touch()
    own = {"extends": "cpu", "llm": {"serve": {"model": {"path": "."}, "batch_invariant": setting}}}
    (tmp_path / "models.yaml").write_text(json.dumps({"profiles": {"own": own}}))
    status, out, _ = run_cli("llm", "serve", "--config", tmp_path / "models.yaml", "--dry-run")
    assert (status, "VLLM_BATCH_INVARIANT=1" in out) == (0, is_on)
