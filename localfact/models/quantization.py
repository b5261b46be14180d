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
        weight, steps = _rotated(linear.weight.detach())
        self.register_buffer("weight", (weight / steps[:, None]).round().to(torch.int8).T.contiguous())
        self.register_buffer("steps", steps)
        self.bias = linear.bias

    def forward(self, states: Any) -> Any:
        rows, steps = _rotated(states.flatten(0, -2))
        zeros = torch.full_like(steps, _TOP + 1, dtype=torch.uint8)
        product = _Int8Product.apply(rows, steps, zeros, self.weight, self.steps) * steps[:, None]
        product = product.view(*states.shape[:-1], -1)
        return product if self.bias is None else product + self.bias


class _Int8Product(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(_: Any, rows: Any, steps: Any, zeros: Any, weight: Any, weight_steps: Any) -> Any:
        return (rows / steps[:, None]) @ (weight * weight_steps)

    @staticmethod
    def symbolic(graph: Any, rows: Any, steps: Any, zeros: Any, weight: Any, weight_steps: Any) -> Any:
        one = graph.op("Constant", value_t=torch.tensor(1.0))
        zero = graph.op("Constant", value_t=torch.tensor(_TOP + 1, dtype=torch.uint8))
        rounded = graph.op("QuantizeLinear", rows, steps, zeros, axis_i=0)
        product = graph.op("com.microsoft::MatMulIntegerToFloat", rounded, weight, one, weight_steps, zero)
        return product.setType(rows.type().with_sizes([None, weight_steps.type().sizes()[0]]))


def _rotated(rows: Any) -> tuple[Any, Any]:
    """The rows, rotated, and the step that brings each within 8 bits."""
    rotated = (rows.reshape(-1, _BLOCK) @ _HADAMARD).reshape_as(rows)
    return rotated, torch.maximum(rotated.amax(-1), -rotated.amin(-1)).clamp_min(_TINY) / _TOP


_HADAMARD = torch.tensor([[(-1) ** (i & j).bit_count() for j in range(_BLOCK)] for i in range(_BLOCK)]) / _BLOCK**0.5
