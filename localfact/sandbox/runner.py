"""Chooses the isolation that this machine offers, and runs programs in it."""

import compileall
import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from localfact.config import SandboxSettings
from localfact.errors import LocalfactError
from localfact.sandbox.launch import Interpreter
from localfact.sandbox.masking import masked
from localfact.sandbox.session import Session, StartError, Stopped
from localfact.sandbox.tools import Tool

Job = TypeVar("Job")
Product = TypeVar("Product")


@dataclass(frozen=True)
class Outcome:
    value: Any = None  # JSON
    error: str | None = None
    printed: str = ""


class Sandbox:
    """Cheap to make, and safe among threads. With no isolation at hand, using it raises LocalfactError."""

    def __init__(self, settings: SandboxSettings, interpreter: Interpreter | None = None) -> None:
        self._settings = settings
        self._interpreter = interpreter or Interpreter.current()
        self._lock = threading.Lock()
        self._backend: str | None = None
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self._width = max(2, min(cores or 1, 16))
        self._slots = threading.Semaphore(2 * self._width)  # for all callers: too many at once would run out of time

    @property
    def backend(self) -> str:
        """The first of `bubblewrap`, which hides more, `landlock` and `limits` under which a process starts."""
        with self._lock:
            self._backend = self._backend or self._probe()
            return self._backend

    def open(self) -> Session:
        return self._open(self._settings, self._interpreter)

    def run_tool(self, tool: Tool, arguments: Sequence[str], files: Mapping[str, str], least_seconds: float = 0) -> str:
        """What a program prints, run among these files. Raises Stopped if it passes a limit.

        `least_seconds` is for a parser, which the limit that was chosen for checked code may not suit.
        """
        seconds = max(self._settings.timeout_seconds, least_seconds)
        settings = self._settings.model_copy(update={"timeout_seconds": seconds})
        with self._open(settings, replace(self._interpreter, tool=tool)) as session:
            return session.become(arguments, files)

    @property
    def packages(self) -> Sequence[str]:
        """The folders from which code can import."""
        return self._interpreter.packages

    def _open(self, settings: SandboxSettings, interpreter: Interpreter) -> Session:
        backend = self.backend
        try:
            return Session(settings, interpreter, backend)
        except StartError as error:
            raise LocalfactError(f"The sandbox did not start ({error}); free some memory or disk and retry.") from None

    def map(self, work: Callable[[Job], Product], jobs: Iterable[Job]) -> list[Product]:
        """Do jobs that open sessions, as many at once as there are cores, in order. No job may call this."""

        def in_turn(job: Job) -> Product:
            with self._slots:
                return work(job)

        pool = ThreadPoolExecutor(self._width)
        try:
            return list(pool.map(in_turn, jobs))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def run_programs(self, sources: Sequence[str], expression: str) -> list[Outcome]:
        """Run each source as a script in a sandbox of its own, then evaluate `expression` there."""
        return self.map(lambda source: self.run_program(source, expression), sources)

    def run_program(self, source: str, expression: str) -> Outcome:
        try:
            with self.open() as session:
                script = session.execute(source, as_main=True)
                if script.fault:
                    return Outcome(error=masked(str(script.fault)), printed=script.printed)
                last = session.step({"json": expression})
                return Outcome(
                    last.value, masked(str(last.fault)) if last.fault else None, script.printed + last.printed
                )
        except Stopped as stop:
            return Outcome(error=f"The code {stop}.")

    def _probe(self) -> str:
        chosen = self._settings.backend
        backends: list[str] = ["bubblewrap", "landlock"] if chosen == "auto" else [chosen]
        problems = []
        compileall.compile_dir(self._interpreter.guest, quiet=2)  # bubblewrap shows it read-only
        for backend in backends + ["limits"] * self._settings.accept_limits_only:
            try:
                with Session(self._settings, self._interpreter, backend):
                    return backend
            except StartError as error:
                problems.append(f"{backend}: {error}")
        raise LocalfactError(
            f"Code cannot be isolated on this machine ({'; '.join(problems)}); use Linux 5.13 or later with Landlock, "
            "install bubblewrap, or set `sandbox.accept_limits_only: true` in the profile to run it unconfined."
        )
