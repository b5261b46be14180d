"""A model that remembers its outputs, and loads its weights only when it meets an input that is new."""

import logging
import threading
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, ClassVar, TypeVar, cast

from localfact.config import ModelSpec
from localfact.models import runtime, store
from localfact.models.cache import CallCache
from localfact.models.conversion import ConversionFailed, converted, is_convertible
from localfact.models.network import Job, Network
from localfact.models.onnx_network import OnnxNetwork
from localfact.models.pooling import Pool

_Input = TypeVar("_Input", bound=Hashable)
_Loaded = TypeVar("_Loaded")

_RECIPE = 2  # raise it when the same input would give another output
_log = logging.getLogger(__name__)

# Shared by the whole process, so that two checkers do not hold the same weights twice.
_loaded: dict[Hashable, Any] = {}
_loading = threading.Lock()


def load_once(key: Hashable, load: Callable[[], _Loaded]) -> _Loaded:
    with _loading:
        if key not in _loaded:
            _loaded[key] = load()
        return cast(_Loaded, _loaded[key])


def runtime_of(spec: ModelSpec, job: Job) -> str:
    """What does the model's arithmetic. Each gives slightly other numbers."""
    if runtime.device() != "cpu":
        return f"torch {runtime.library_version('torch')} {runtime.device()} bfloat16"
    if is_convertible(spec, job):
        return f"onnxruntime {runtime.library_version('onnxruntime')} cpu {runtime.cpu_precision(spec)}"
    return f"torch {runtime.library_version('torch')} cpu float32"


class SmallModel:
    job: ClassVar[Job]

    def __init__(self, spec: ModelSpec, cache: CallCache | None = None) -> None:
        store.locate(spec)
        self._pools: dict[str, Pool] = {}
        self.spec = spec
        self._cache = cache or CallCache()
        self._identity = store.identify(spec)
        self._runtime = runtime_of(spec, self.job)

    @property
    def network(self) -> Network:
        return load_once((self.job, self._identity, runtime.cpu_precision(self.spec)), self._load)

    def prepare(self) -> None:
        """Do now what would make the first use slow."""
        if runtime.device() == "cpu":
            _ = self.network

    def _recall(
        self, question: str, inputs: Sequence[_Input], compute: Callable[[list[_Input]], Sequence[bytes]]
    ) -> list[bytes]:
        pooled = partial(self._pools.setdefault(question, Pool()).run, compute)
        return self._cache.recall(f"{_RECIPE} {self._identity} {self._runtime} {question}", inputs, pooled)

    def _load(self) -> Network:
        failure = None
        if runtime.device() == "cpu":
            try:
                return OnnxNetwork(converted(self.spec, self.job))
            except ConversionFailed as error:
                failure = error
        from localfact.models.torch_network import TorchNetwork

        network = TorchNetwork(self.spec, self.job, runtime.device())
        if failure:
            _log.warning("%s cannot be converted to ONNX (%s), so it runs more slowly, in PyTorch.", self.spec, failure)
        return network
