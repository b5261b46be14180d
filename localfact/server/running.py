"""The life of the process: take the port, load the models, listen, and stop when told to."""

import os
import signal
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

import uvicorn
from fastapi import FastAPI

from localfact.config import Profile
from localfact.errors import LocalfactError, SetupError
from localfact.index.manifest import Manifest
from localfact.models.model_set import ModelSet, load_bertscorer
from localfact.models.pairs import Nli

_SECONDS_TO_FINISH = 20  # service managers commonly kill after 30
_TRIAL = ("The server is starting.", "It will be ready soon.")


class Port:
    """Taken before the models load, so that a clash is told at once. Until `serve` it refuses connections."""

    def __init__(self, host: str, number: int) -> None:
        self._host, self._number = host, number
        with self._explaining():
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            self._socket = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            self._socket.bind((host, number))

    def serve(self, app: FastAPI, ready: Callable[[str], None]) -> None:
        with self._explaining():
            self._socket.listen()
        host, number = self._socket.getsockname()[:2]
        url = f"http://[{host}]:{number}" if ":" in host else f"http://{host}:{number}"
        # No access log: a path or a query string could hold checked text.
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        _Server(config, lambda: ready(url)).run([self._socket])
        if app.state.batcher.is_working:
            os._exit(0)  # Python would wait for that thread, whose answer nobody is left to take

    def close(self) -> None:
        self._socket.close()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (OSError, TypeError) as error:  # the second is a name that cannot be encoded
            cause = getattr(error, "strerror", error)
            raise LocalfactError(
                f"Cannot listen on {self._host}, port {self._number} ({cause}); choose another with --host or --port."
            ) from None


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, ready: Callable[[], None]) -> None:
        super().__init__(config)
        self._ready = ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._ready()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """The first signal gives accepted requests some time to finish. A second ends the process at once."""
        self.should_exit = True
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)


def load_models(profile: Profile, indexes: Sequence[Path], warn: Callable[[str], None]) -> None:
    """Run each model once, past the cache: weights are mapped, and are read from disk only when they are used."""
    models = ModelSet(profile)
    built_with = [vectors.embedder for folder in indexes if (vectors := Manifest.read(folder.expanduser()).vectors)]
    for embedder in (profile.embedder, *profile.evidence_embedders, *built_with):
        models.embedder(embedder).embed(_TRIAL)
    if reranker := models.reranker():
        reranker.score([_TRIAL])
    for nli in profile.nli:
        Nli(nli).judge([_TRIAL])
    for spec in profile.bertscore:
        try:
            load_bertscorer(spec).score([_TRIAL])
        except SetupError as error:
            warn(f"/v1/score cannot give BERTScore. {error}")
