"""A model's matrix products in 8 bits, for its ONNX form.

Plain quantization changes a tenth of an entailment model's labels, as a few outlying channels take up the range.
So states and weights are first rotated by a Hadamard matrix, which spreads those and leaves the product as it is.
"""

from typing import Any

import torch

_BLOCK = 64  # channels that are rotated together
_TOP = 127
_TINY = 1e-12


def quantize(module: Any) -> None:
    """Only the stack of layers: what reads the answer from it costs nothing."""
    stacks = [one for one in module.modules() if isinstance(one, torch.nn.ModuleList)]
    for part in [part for stack in stacks for part in stack.modules()]:
        for name, child in list(part.named_children()):
            if isinstance(child, torch.nn.Linear) and not child.in_features % _BLOCK:
                setattr(part, name, _Int8Linear(child))


class _Int8Linear(torch.nn.Module):  # type: ignore[misc]
    """Each token has its own scale, so that a text's output does not depend on its batch."""

    def __init__(self, linear: Any) -> None:
        super().__init__()
        weight, scale = _rotated(linear.weight.detach())
        self.register_buffer("weight", (weight * _TOP).round().to(torch.int8).T.contiguous())
        self.register_buffer("steps", scale.flatten() / _TOP)
        self.bias = linear.bias

    def forward(self, states: Any) -> Any:
        states, scale = _rotated(states)
        product = _Int8Product.apply(states, self.weight, self.steps) * scale
        return product if self.bias is None else product + self.bias


class _Int8Product(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(_: Any, states: Any, weight: Any, steps: Any) -> Any:
        return states @ (weight * steps)

    @staticmethod
    def symbolic(graph: Any, states: Any, weight: Any, steps: Any) -> Any:
        step = graph.op("Constant", value_t=torch.tensor(1 / _TOP))
        zero = graph.op("Constant", value_t=torch.tensor(_TOP + 1, dtype=torch.uint8))
        rounded = graph.op("QuantizeLinear", states, step, zero)
        product = graph.op("com.microsoft::MatMulIntegerToFloat", rounded, weight, step, steps, zero)
        return product.setType(states.type().with_sizes([None, None, steps.type().sizes()[0]]))


def _rotated(rows: Any) -> tuple[Any, Any]:
    """Each row, rotated and brought between -1 and 1, and what it was divided by."""
    rotated = (rows.reshape(-1, _BLOCK) @ _HADAMARD).reshape_as(rows)
    scale = rotated.abs().amax(-1, keepdim=True).clamp_min(_TINY)
    return rotated / scale, scale


_HADAMARD = torch.tensor([[(-1) ** (i & j).bit_count() for j in range(_BLOCK)] for i in range(_BLOCK)]) / _BLOCK**0.5
