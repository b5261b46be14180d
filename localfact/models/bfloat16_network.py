"""A classifier in bfloat16, on a CPU that has instructions for it. ONNX Runtime has none that use them."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from tokenizers import Encoding

from localfact.config import ModelSpec
from localfact.models import runtime
from localfact.models.inference_rewrites import rewrite_for_inference
from localfact.models.network import Digest, Floats, Job, as_inputs, finite
from localfact.models.torch_network import TorchNetwork

_USUAL_TOKENS = 192


class Bfloat16Network(TorchNetwork):
    """Each core runs one text at a time, so that a text's output depends neither on its company nor on the cores."""

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec, Job.CLASSIFY, "cpu", torch.bfloat16)
        rewrite_for_inference(self.module)
        for part in list(self.module.modules()):
            for name, child in list(part.named_children()):
                if isinstance(child, torch.nn.Linear):
                    setattr(part, name, _PackedLinear(child))

    def run(
        self, texts: Sequence[Encoding], digest: Callable[[Encoding, list[Floats]], Digest], layers: Sequence[int] = ()
    ) -> list[Digest]:
        def run_one(text: Encoding) -> Digest:
            with torch.inference_mode():
                output, *states = self.module(*map(torch.from_numpy, as_inputs([text]).values()))
            return digest(text, finite([one[0].float().numpy() for one in (output, *(states[n] for n in layers))]))

        with self._lock:
            threads = torch.get_num_threads()
            pool = ThreadPoolExecutor(runtime.cores(), initializer=torch.set_num_threads, initargs=(1,))
            try:
                return list(pool.map(run_one, texts))
            finally:
                pool.shutdown(cancel_futures=True)
                torch.set_num_threads(threads)


class _PackedLinear(torch.nn.Module):  # type: ignore[misc]
    """With its weights laid out for the matrix instructions once, and not at every call."""

    def __init__(self, linear: Any) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), _USUAL_TOKENS)
        self._bias = linear.bias

    def forward(self, states: Any) -> Any:
        return torch.ops.mkldnn._linear_pointwise(states, self._weight, self._bias, "none", [], "")
