"""SymPy in the sandbox. One process serves many records, since importing SymPy costs more than most answers do."""

import atexit
import json
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack
from functools import cache
from importlib.resources import files
from typing import Any, TypeVar

from pydantic import BaseModel

from localfact.config import SandboxSettings
from localfact.errors import LocalfactError
from localfact.sandbox import Sandbox, Session, Stopped

Product = TypeVar("Product")

_GUEST_MODULES = ("values", "calculus", "expressions", "solving", "questions")  # each after those that it imports
_INSTALL = """
import json, sys, types
sys.modules["cas"] = types.ModuleType("cas")
for name, source in {sources!r}:
    module = sys.modules["cas." + name] = types.ModuleType("cas." + name)
    module.__package__ = "cas"
    setattr(sys.modules["cas"], name, module)
    exec(compile(source, name, "exec"), vars(module))
ask = module.ask
"""
_IDLE_SECONDS = 5
_SHARE_OF_A_QUESTION = 0.3  # of the sandbox's time limit
_SESSION_FACTOR = 3
_MOST_LATE = 2
_MOST_QUESTIONS = 1000


class Finding(BaseModel):
    """`holds` is None when it was not decided, and `why_undecided` then says why."""

    holds: bool | None = None
    witness: str = ""
    value: str = ""
    why_undecided: str = ""
    is_missing: bool = False  # a solution is left out, and none is wrong
    is_late: bool = False


class Cas:
    """Answers the questions of guest/questions.py for one response, within an allowance that keeps it quick."""

    def __init__(self, process: "_Process") -> None:
        self._process = process
        self._found: dict[str, Finding] = {}
        self._late = 0

    def ask(self, question: str, *arguments: object) -> Finding:
        request = json.dumps([question, arguments])
        if request not in self._found:
            if self._late >= _MOST_LATE or len(self._found) >= _MOST_QUESTIONS:
                return Finding(why_undecided="The response has more algebra than SymPy is given time for.")
            self._found[request] = self._process.ask(request)
            self._late += self._found[request].is_late
        return self._found[request]


class _Process:
    def __init__(self, settings: SandboxSettings) -> None:
        self._seconds = settings.timeout_seconds * _SHARE_OF_A_QUESTION
        # The guest times each question itself. The session's limit, on all of them together, is a backstop.
        self._lifetime = settings.timeout_seconds * _SESSION_FACTOR
        self._sandbox = Sandbox(settings.model_copy(update={"timeout_seconds": self._lifetime}))
        self._cleanup = ExitStack()
        self._session: Session | None = None
        self._spent = 0.0

    def ask(self, request: str) -> Finding:
        session, started = self._session or self._open(), time.monotonic()
        try:
            step = session.step({"json": f"ask({self._seconds}, *json.loads({request!r}))"})
            finding = Finding.model_validate(step.value or {"why_undecided": "SymPy cannot work this out."})
        except Stopped:
            finding = Finding(why_undecided="SymPy did not finish in time.", is_late=True)
        self._spent += time.monotonic() - started
        # An interrupted SymPy may be left in any state.
        if finding.is_late or self._spent > self._lifetime / 2:
            self.close()
        return finding

    def _open(self) -> Session:
        session = self._cleanup.enter_context(self._sandbox.open())
        try:
            fault: object = session.execute(_installer()).fault
        except Stopped as stop:
            fault = f"it {stop}"
        if fault:
            self.close()
            raise LocalfactError(f"SymPy did not load in the sandbox ({fault}); raise the profile's `sandbox` limits.")
        self._session = session
        return session

    def close(self) -> None:
        self._session, self._spent = None, 0.0
        self._cleanup.close()


@cache
def _installer() -> str:
    """The sandbox cannot read this package, so the guest's modules travel as text."""
    folder = files(__package__) / "guest"
    return _INSTALL.format(sources=[(name, (folder / f"{name}.py").read_text("utf-8")) for name in _GUEST_MODULES])


class Worker:
    """A session belongs to one thread, so jobs are handed to that. It ends, with its process, when it has none."""

    def __init__(self, settings: SandboxSettings) -> None:
        self._process = _Process(settings)
        self._jobs: queue.SimpleQueue[tuple[Callable[[Cas], Any], Future[Any]] | None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None

    def run(self, job: Callable[[Cas], Product]) -> Product:
        """Raises LocalfactError when there is no isolation."""
        future: Future[Product] = Future()
        with self._lock:
            self._jobs.put((job, future))
            if self._thread is None:
                self._thread = threading.Thread(target=self._serve, name="localfact-sympy", daemon=True)
                self._thread.start()
                atexit.register(self._stop)
        return future.result()

    def _serve(self) -> None:
        while True:
            try:
                entry = self._jobs.get(timeout=_IDLE_SECONDS)
            except queue.Empty:
                entry = None
            if entry is not None:
                try:
                    entry[1].set_result(entry[0](Cas(self._process)))
                except Exception as error:
                    entry[1].set_exception(error)
                continue
            with self._lock:
                if self._jobs.empty():
                    self._process.close()
                    self._thread = None
                    atexit.unregister(self._stop)
                    return

    def _stop(self) -> None:
        if thread := self._thread:
            self._jobs.put(None)
            thread.join(_IDLE_SECONDS)
