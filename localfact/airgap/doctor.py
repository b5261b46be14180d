"""Whether the models, the device, the indexes, the sandbox and the LLM server are fit to work."""

import json
import re
import socket
import stat
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any, Literal

from pydantic import create_model

from localfact import examination, installation
from localfact.airgap.installer.machine import vllm_problems
from localfact.checks.base import Resources
from localfact.checks.prose.judges.head import head_of
from localfact.checks.prose.judges.llm import LABELS
from localfact.config import LlmSettings, ModelSpec, Profile, SandboxSettings
from localfact.errors import LocalfactError
from localfact.index import Index
from localfact.models import conversion, runtime, store
from localfact.models.cache import CallCache, calls_file
from localfact.models.llm import Failure, LlmClient, Request, launch
from localfact.models.model_set import SMALL_MODELS, ModelSet
from localfact.sandbox import Sandbox

_SMALLEST_WINDOW = 4096  # in tokens: the longest prompt with its examples, some evidence and the reply
_CASE = {"evidence": {"1": "The mill closed in 1931."}, "claim": "The mill closed in 1931."}
_REPLY_TOKENS = 64
_SHARED = stat.S_IRWXG | stat.S_IRWXO


class Health(StrEnum):
    OK = "ok"
    WARNING = "warning"  # it works, but less well than it could
    FAILED = "failed"


@dataclass(frozen=True)
class Finding:
    health: Health
    detail: str  # unless all is well, it ends with the fix


_ok, _warning, _failed = (partial(Finding, health) for health in Health)


def examine(profile: Profile, folders: Sequence[Path]) -> Iterator[tuple[str, Finding]]:
    """Each subject's findings, as they are made. One that fails does not stop the others."""
    subjects: list[tuple[str, Callable[[], Iterable[Finding]]]] = [
        *((role, partial(_model, role, spec, profile.name)) for role, spec in profile.models()),
        ("device", _device),
        *(("index", partial(_index, folder, profile.name)) for folder in folders),
        (
            "index",
            lambda: [] if folders else [_warning("none, so facts and citations go unchecked; name one with --index")],
        ),
        ("sandbox", partial(_sandbox, profile.sandbox)),
        ("cache", _cache),
        ("vllm", lambda: _vllm() if profile.llm.serve else []),
        ("server", partial(_server, profile)),
    ]
    for subject, find in subjects:
        try:
            for finding in find():
                yield subject, finding
        except LocalfactError as error:
            yield subject, _failed(str(error))
        except OSError as error:
            yield subject, _failed(f"{error}; check the permissions and the space there")


def _model(role: str, spec: ModelSpec, profile: str) -> Iterator[Finding]:
    pull = f"`localfact models pull --profile {profile}`"
    fetch = "install a bundle that has it" if installation.folder() else f"run {pull}"
    if not spec.path and not store.find(spec):
        yield _failed(f"{store.key(spec)} is not on this machine; {fetch}")
        return
    folder = store.locate(spec)
    if broken := _broken_weights(folder):
        yield _failed(f"{spec} has {broken} missing or cut short; delete {folder} and {fetch}")
        return
    head_of(spec)
    name = f"{spec} at {store.identify(spec).rpartition('@')[2]}"
    if kind := SMALL_MODELS.get(role):
        if runtime.device() == "cpu" and not conversion.find(spec, kind.job):
            yield _warning(f"{name} is not converted to ONNX, so its first use takes minutes; run {pull}")
            return
        network = kind(spec).network
        network.run([network.tokenizer.encode("It works.")], lambda *_: None)
        name += " runs"
    if spec.revision and not re.fullmatch("[0-9a-f]{40}", spec.revision):
        yield _warning(f"{name}, but '{spec.revision}' can move; put that commit in the profile")
    else:
        yield _ok(name)


def _broken_weights(folder: Path) -> str | None:
    """A file of weights states its own length, so this reads only headers."""
    from safetensors import SafetensorError, safe_open

    names = {path.name for path in folder.glob("*.safetensors")}
    for listing in folder.glob("*.safetensors.index.json"):
        try:
            names |= set(json.loads(listing.read_bytes())["weight_map"].values())
        except (ValueError, LookupError):
            return listing.name
    for name in sorted(names):
        try:
            safe_open(folder / name, "numpy")
        except (SafetensorError, OSError):
            return name
    return None


def _device() -> Iterator[Finding]:
    if runtime.device() == "cuda":
        import torch

        card = torch.cuda.get_device_properties(0)
        yield _ok(f"{card.name} with {card.total_memory / 2**30:.0f} GB")
    elif runtime.has_gpu_driver():
        yield _warning("the CPU, as torch cannot use the GPU; install a CUDA build of torch that fits the driver")
    else:
        yield _ok(f"the CPU, using {runtime.cores()} of its cores")


def _index(folder: Path, profile: str) -> Iterator[Finding]:
    warnings: list[str] = []
    index = Index.open(folder, warnings.append)
    manifest = index.manifest
    yield _ok(f"{folder} ({index.fingerprint}): {manifest.passages:,} passages, {manifest.works:,} works")
    yield from map(_warning, warnings)
    if manifest.vectors and not store.find(embedder := manifest.vectors.embedder):
        yield _failed(
            f"{index.name} needs its own embedder, {store.key(embedder)}; "
            f"run `localfact models pull --profile {profile} --index {folder}`, or install the index from a bundle"
        )


def _sandbox(settings: SandboxSettings) -> Iterator[Finding]:
    """Code tries to reach a file, a folder and a listener that are made for it here."""
    sandbox = Sandbox(settings)
    with tempfile.TemporaryDirectory(prefix="localfact-") as folder, socket.create_server(("127.0.0.1", 0)) as listener:
        (secret := Path(folder, "secret")).touch()
        attempts = {
            "read your files": f"open({str(secret)!r}).read()",
            "write your files": f"open({f'{folder}/written'!r}, 'w').close()",
            "use the network": f"import socket\nsocket.socket().connect({listener.getsockname()!r})",
            "start processes": "import os\nos.waitpid(os.fork() or os._exit(0), 0)",
        }
        looking = f"import os\nos.stat({str(secret)!r})"
        harmless, looked, *outcomes = sandbox.run_programs(["pass", looking, *attempts.values()], "True")
    if not harmless.value:
        yield _failed(
            f"{sandbox.backend} runs no code ({harmless.error}); raise the limits under `sandbox` in the profile"
        )
    elif possible := [deed for deed, outcome in zip(attempts, outcomes, strict=True) if outcome.value]:
        yield _failed(
            f"under {sandbox.backend}, checked code can {', '.join(possible)}; "
            "use Linux 5.13 or later with Landlock, or install bubblewrap"
        )
    elif looked.value:
        yield _warning(
            f"{sandbox.backend}: code tried and failed to {', '.join(attempts)}, but can learn the size and times of "
            "your files; install bubblewrap, and leave `sandbox.backend` at `auto`"
        )
    else:
        yield _ok(f"{sandbox.backend}: code tried and failed to see your files, {', '.join(attempts)}")


def _cache() -> Iterator[Finding]:
    path = calls_file()
    if path.exists() and path.stat().st_mode & _SHARED:
        yield _failed(f"{path} holds checked text and is open to others; run `chmod 600` on it")
    else:
        yield _ok(f"{path}, private" if path.exists() else f"{path}, not made yet")


def _vllm() -> Iterator[Finding]:
    if (vllm := launch.find_vllm()) is None:
        yield _warning(f"`llm serve` cannot run, as {launch.NOT_INSTALLED}")
    elif vllm.cuda and (problems := list(vllm_problems(vllm.cuda))):
        yield from map(_failed, problems)
    else:
        yield _ok(f"{vllm.program}, with a driver and a compiler that suit it" if vllm.cuda else str(vllm.program))


def _server(profile: Profile) -> Iterator[Finding]:
    findings = list(_llm(profile.llm))
    yield from findings
    if profile.llm.url and all(finding.health is not Health.FAILED for finding in findings):
        yield from _roles(profile)


def _roles(profile: Profile) -> Iterator[Finding]:
    cache = CallCache(calls_file())
    resources = Resources(profile, ModelSet(profile, cache), date.today().year, LlmClient(profile.llm, cache))
    for role, is_given in profile.llm.roles.items():
        yield _ok(f"{role}: {'given to' if is_given else 'withheld from'} the LLM by the profile")
    for role, mark in examination.examine(resources, cache).items():
        outcome = f"its examination, with {mark.right} of {mark.asked} right"
        if mark.is_pass:
            yield _ok(f"{role}: the LLM passed {outcome}")
        else:
            yield _warning(f"{role}: the LLM failed {outcome}, so this is done without it; serve a stronger model")


def _llm(settings: LlmSettings) -> Iterator[Finding]:
    if not settings.url:
        yield _ok("no LLM is configured, and every check works without one")
        return
    llm = LlmClient(settings.model_copy(update={"retries": 0}))
    yield _ok(f"{llm.url} serves {llm.model}")
    if llm.window is None:
        yield _warning(
            f"it does not state its window; see that it has {_SMALLEST_WINDOW:,} tokens and cuts nothing off"
        )
    elif llm.window < _SMALLEST_WINDOW:
        yield _warning(f"its window is only {llm.window:,} tokens; raise max_model_len to {_SMALLEST_WINDOW:,} or more")
    else:
        yield _ok(f"its window is {llm.window:,} tokens")
    # The prompt does not mention the seal, so only a server that enforces the schema can give it.
    verdict: Any = Literal[LABELS]
    seal: Any = Literal["heron-4417", "otter-9032"]
    shape = create_model("Probe", verdict=(verdict, ...), seal=(seal, ...))
    plain, scored = llm.ask([Request("judge", _CASE, shape, _REPLY_TOKENS, logprobs=on) for on in (False, True)])
    if isinstance(plain, Failure):
        yield _failed(
            f"it did not obey a schema ({plain.message.rstrip('.')}), so log-probabilities are untested too; "
            "use a server with JSON-schema replies, such as `localfact llm serve`"
        )
        return
    yield _ok("it obeys a schema")
    if isinstance(scored, Failure) or scored.label_probabilities("verdict", LABELS) is None:
        yield _failed(
            "it returns no log-probabilities, from which the judge's scores come; "
            "allow 20 of them (--max-logprobs in vLLM), or use --judge nli"
        )
    else:
        yield _ok("it returns log-probabilities")
