"""The command that starts vLLM for a profile, with the settings that keep it private."""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from localfact.config import Profile
from localfact.errors import LocalfactError
from localfact.models import store
from localfact.models.llm.address import server_root
from localfact.models.llm.client import API_KEY_VARIABLE

_DEFAULT_URL = "http://127.0.0.1:8000"
# Left alone, vLLM binds every interface and reports usage.
_PRIVATE_ENVIRONMENT = {
    "VLLM_HOST_IP": "127.0.0.1",
    "VLLM_NO_USAGE_STATS": "1",
    "DO_NOT_TRACK": "1",
    "HF_HUB_OFFLINE": "1",
}
# Some models emit whitespace inside JSON until their budget ends.
_STRUCTURED_OUTPUTS = {"backend": "xgrammar", "disable_any_whitespace": True}
_INVARIANCE = "VLLM_BATCH_INVARIANT"
_RECURRENT_LAYERS = re.compile(
    r'(?i)mamba|"(?:linear_attention|linear_attn\w*|linear_conv\w*|ssm_\w+|conv_L_cache|hybrid_override_pattern|attn_type_list)"'
)


@dataclass(frozen=True)
class Launch:
    environment: Mapping[str, str]
    arguments: tuple[str, ...]

    def __str__(self) -> str:
        return shlex.join([*(f"{name}={value}" for name, value in self.environment.items()), "vllm", *self.arguments])


def plan(profile: Profile) -> Launch:
    serve = profile.llm.serve
    if serve is None:
        raise LocalfactError(
            f"The profile '{profile.name}' names no LLM to serve; use --profile gpu-24gb or gpu-80gb, "
            "or set `llm.serve` in your own."
        )
    # The server binds this address, so it must be loopback even where the client may go further.
    address = server_root(profile.llm.url or _DEFAULT_URL, allow_remote=False)
    folder = store.find(serve.model)
    options = {
        "--revision": None if folder else serve.model.revision,
        "--served-model-name": profile.llm.model or serve.model,
        "--host": address.host,
        "--port": address.port or 80,
        "--max-model-len": serve.max_model_len,
        "--gpu-memory-utilization": serve.gpu_memory_utilization,
        "--generation-config": "vllm",
        "--structured-outputs-config": json.dumps(_STRUCTURED_OUTPUTS, separators=(",", ":")),
    }
    given = [str(word) for option, value in options.items() if value is not None for word in (option, value)]
    is_invariant = _allows_invariance(folder) if serve.batch_invariant is None else serve.batch_invariant
    environment = _PRIVATE_ENVIRONMENT | ({_INVARIANCE: "1"} if is_invariant else {})
    return Launch(environment, ("serve", str(folder or serve.model), *given, *serve.arguments))


def _allows_invariance(folder: Path | None) -> bool:
    """vLLM refuses to start with batch invariance when some of a model's layers are recurrent."""
    try:
        config = (folder / "config.json").read_text(encoding="utf-8", errors="replace") if folder else None
    except OSError:
        config = None
    return config is not None and not _RECURRENT_LAYERS.search(config)


def start(profile: Profile) -> NoReturn:
    """Replace this process with vLLM, so that signals reach it."""
    launch = plan(profile)
    program = shutil.which("vllm", path=os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)]))
    if program is None:
        raise LocalfactError(
            "vLLM is not installed; run `.venv/bin/pip install '.[vllm]'` in localfact's folder, "
            "or install a bundle made with --with-vllm."
        )
    assert profile.llm.serve  # plan() has checked
    store.locate(profile.llm.serve.model)
    key = {"VLLM_API_KEY": value} if (value := os.environ.get(API_KEY_VARIABLE)) else {}
    inherited = {name: value for name, value in os.environ.items() if name != _INVARIANCE}  # the profile decides
    os.execve(program, [program, *launch.arguments], {**inherited, **launch.environment, **key})
