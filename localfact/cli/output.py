"""The results file, and the run file beside it that spells out the signature."""

import hashlib
import json
import os
import platform
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from localfact.errors import LocalfactError
from localfact.types import RESULT_FORMAT, Result, Scores


class ResultsFile:
    """Written a line at a time, so that a killed run keeps what it had."""

    def __init__(self, path: Path, *, overwrite: bool, source: Path | None) -> None:
        if source and path.exists() and path.samefile(source):
            raise LocalfactError(f"{path} is the input; name another file with -o.")
        require_free(path, overwrite=overwrite)
        self._path = path
        self._started = _now()
        self._inputs = hashlib.sha256()
        self._written = 0
        # Appending nothing proves that it can be written, and an earlier run's results last until there are new ones.
        write_private(path, "", "a")

    def add(self, result: Result | Scores) -> None:
        write_private(self._path, result.model_dump_json() + "\n", "a" if self._written else "w")
        self._inputs.update(json.dumps(result.input, sort_keys=True).encode())
        self._written += 1

    def finish(self, signature: str, setup: dict[str, Any]) -> None:
        run = {
            "format": RESULT_FORMAT,
            "signature": signature,
            "setup": setup,
            "input": {"records": self._written, "sha256": self._inputs.hexdigest()},
            "hardware": _hardware(),
            "started": self._started,
            "finished": _now(),
        }
        if self._path.is_file():
            write_private(self._path.with_suffix(".run.json"), json.dumps(run, indent=2) + "\n", "w")


def require_free(path: Path, *, overwrite: bool) -> None:
    if not overwrite and path.is_file() and path.stat().st_size:
        raise LocalfactError(f"{path} exists already; name another file, or add --overwrite.")


def write_private(path: Path, text: str, mode: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Results hold checked text, so only their owner may read them.
        with open(path, mode + "b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(text.encode(errors="replace"))
    except OSError as error:
        raise LocalfactError(f"Cannot write {path} ({error.strerror}); free space or name another file.") from None


def _hardware() -> dict[str, Any]:
    torch = sys.modules.get("torch")
    gpu = torch.cuda.get_device_name() if torch and torch.cuda.is_available() else None
    return {"system": platform.system(), "machine": platform.machine(), "cores": os.cpu_count(), "gpu": gpu}


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
