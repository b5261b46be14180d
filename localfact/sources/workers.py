"""Runs functions in other processes, one for each core.

They are fresh interpreters: forking is unsafe among threads, and multiprocessing would run the caller's script again.
loky's workers live on when their parent is killed.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import IO, NamedTuple, TypeVar

from localfact.errors import LocalfactError

_Result = TypeVar("_Result")

_SECONDS_ALONE = 0.5  # starting a process takes about as long, so less work than this starts none
_AHEAD = 3  # tasks a worker
_HEADER = 8
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # parsing makes many, and hardly any cycles
# Ctrl-C is for the parent to handle. A worker ends when its input does, even if the parent was killed.
_START = (
    "import sys; sys.path[:] = sys.argv[1:]; import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "from localfact.sources.workers import serve; serve()"
)


class _Task(NamedTuple):
    result: "Future[bytes]"
    about: str


class Workers:
    def __init__(self, count: int = 1) -> None:
        self._count = count if sys.executable and not getattr(sys, "frozen", False) else 1
        self._seconds_alone = 0.0
        self._threads: ThreadPoolExecutor | None = None  # each waits for a process of its own
        self._own = threading.local()
        self._processes: list[subprocess.Popen[bytes]] = []

    def map(self, calls: Iterable[tuple[str, Callable[[], _Result]]], least_ahead: int = 0) -> Iterator[_Result]:
        """The results of picklable calls, in order. Each comes with the name of what it reads."""
        waiting: deque[_Task] = deque()
        for about, call in calls:
            if self._count > 1 and self._seconds_alone >= _SECONDS_ALONE:
                self._threads = self._threads or ThreadPoolExecutor(self._count)
                waiting.append(_Task(self._threads.submit(self._ask, pickle.dumps(call)), about))
                if len(waiting) >= max(_AHEAD * self._count, least_ahead):
                    yield _outcome(waiting.popleft())
            else:
                started = time.monotonic()
                result = call()
                self._seconds_alone += time.monotonic() - started
                yield result
        while waiting:
            yield _outcome(waiting.popleft())

    def _ask(self, call: bytes) -> bytes:
        if not hasattr(self._own, "process"):
            command = [sys.executable, "-c", _START, *map(str, sys.path)]
            self._own.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            self._processes.append(self._own.process)
        with suppress(BrokenPipeError):  # then no answer comes
            _send(self._own.process.stdin, call)
        return _receive(self._own.process.stdout)

    def close(self) -> None:
        if self._threads:
            self._threads.shutdown(wait=False, cancel_futures=True)
            for process in self._processes:
                process.kill()
            self._threads.shutdown()
        for process in self._processes:
            process.kill()  # one may have started meanwhile
            with suppress(BrokenPipeError), process:
                pass


def _outcome(task: _Task) -> _Result:  # type: ignore[type-var]
    if not (answer := task.result.result()):
        raise LocalfactError(
            f"The process that was reading {task.about} died; run the command again to resume, "
            "with more free memory or without that file."
        )
    result: _Result
    result, failure = pickle.loads(answer)
    if failure:
        raise failure
    return result


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(_HEADER))
    pipe.write(message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    """Nothing, if the other side has gone."""
    size = int.from_bytes(pipe.read(_HEADER))
    message = pipe.read(size)
    return message if len(message) == size else b""


def serve() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # what a library prints must not get among the answers
    with suppress(BrokenPipeError):
        while call := _receive(sys.stdin.buffer):
            try:
                answer = pickle.dumps((pickle.loads(call)(), None))
            except LocalfactError as error:
                answer = pickle.dumps((None, LocalfactError(str(error))))
            except Exception:
                answer = pickle.dumps((None, RuntimeError(traceback.format_exc())))
            _send(answers, answer)
    os._exit(0)  # there is nothing to save, and flushing to a dead parent would only complain
