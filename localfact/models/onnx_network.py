"""A small model in ONNX Runtime, on a CPU. It needs neither torch nor transformers, which take seconds to import."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

from tokenizers import Encoding, Tokenizer

from localfact.errors import SetupError, first_line
from localfact.models import runtime
from localfact.models.network import Digest, Floats, ModelInfo, as_inputs, batches, finite

GRAPH, TOKENIZER, MODEL_INFO = "model.onnx", "tokenizer.json", "traits.json"
OUTPUT = "output"

_TOKENS_PER_BATCH = 256
_ERRORS_ONLY = 3


def states_name(layer: int) -> str:
    return f"states_{layer}"


class OnnxNetwork:
    """Each core runs its own batch of texts of one length.

    That gives batch invariance: there is no padding, and no reduction is split between threads.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._session: Any = None
        self.traits = self._read(lambda: ModelInfo.model_validate_json((folder / MODEL_INFO).read_bytes()))

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return self._read(lambda: Tokenizer.from_file(str(self._folder / TOKENIZER)))

    def run(
        self, texts: Sequence[Encoding], digest: Callable[[Encoding, list[Floats]], Digest], layers: Sequence[int] = ()
    ) -> list[Digest]:
        def run_batch(batch: list[int]) -> dict[int, Digest]:
            inputs = as_inputs([texts[position] for position in batch])
            used = {one.name: inputs[one.name] for one in self._session.get_inputs()}
            arrays = finite(self._session.run([OUTPUT, *map(states_name, layers)], used))
            return {at: digest(texts[at], [array[row] for array in arrays]) for row, at in enumerate(batch)}

        # One caller at a time has all the cores.
        with self._lock:
            self._session = self._session or self._read(self._open)
            pool = ThreadPoolExecutor(runtime.cores())
            try:
                done = list(pool.map(run_batch, batches([len(text) for text in texts], _TOKENS_PER_BATCH)))
            finally:
                pool.shutdown(cancel_futures=True)
        digests = {position: one for batch in done for position, one in batch.items()}
        return [digests[position] for position in range(len(texts))]

    def _open(self) -> Any:
        # The official builds report usage over the network unless this is set before they are imported.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # a plan holds for one shape, and nearly every batch has its own
        options.log_severity_level = _ERRORS_ONLY
        return onnxruntime.InferenceSession(str(self._folder / GRAPH), options, providers=["CPUExecutionProvider"])

    def _read(self, read: Callable[[], Digest]) -> Digest:
        try:
            return read()
        except Exception as error:  # each file format raises errors of its own
            raise SetupError(
                f"Cannot load a converted model ({first_line(error)}); delete {self._folder} to have it remade."
            ) from error
