"""A small model in PyTorch: for CUDA, as the source of its ONNX form, and on a CPU where that cannot be made."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from tokenizers import Encoding, Tokenizer

from localfact.config import ModelSpec
from localfact.models import runtime
from localfact.models.network import INPUT_NAMES, Digest, Floats, Job, ModelInfo, as_inputs, finite, fixed_batches

_LONGEST_PAIR = 512


class _Module(torch.nn.Module):  # type: ignore[misc]
    """Gives the output, and for a classifier also each layer's states."""

    def __init__(self, model: Any, job: Job, input_names: Sequence[str]) -> None:
        super().__init__()
        self.model, self._job, self._input_names = model, job, input_names

    def forward(self, *tensors: Any) -> tuple[Any, ...]:
        inputs = {name: tensor for name, tensor in zip(INPUT_NAMES, tensors, strict=True) if name in self._input_names}
        if self._job is Job.EMBED:
            return (self.model(inputs)["sentence_embedding"],)
        outputs = self.model(**inputs, output_hidden_states=True)
        return (outputs.logits, *outputs.hidden_states)


class TorchNetwork:
    def __init__(self, spec: ModelSpec, job: Job, device: str) -> None:
        self._device = device
        self._lock = threading.Lock()
        # Some checkpoints are stored as fp16, which is many times slower than fp32 on a CPU, and can overflow.
        dtype = torch.bfloat16 if device == "cuda" else torch.float32
        with runtime.loading(spec) as folder:
            model, tokenizer, self.traits = (_embedder if job is Job.EMBED else _classifier)(folder, dtype)
            self.tokenizer: Tokenizer = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self._pad_id, self._pads_left = (
            tokenizer.pad_token_id or 0,
            job is Job.EMBED and tokenizer.padding_side == "left",
        )
        self.module = _Module(model, job, tokenizer.model_input_names).to(device).eval()

    def run(
        self, texts: Sequence[Encoding], digest: Callable[[Encoding, list[Floats]], Digest], layers: Sequence[int] = ()
    ) -> list[Digest]:
        digests: dict[int, Digest] = {}
        for batch, width in fixed_batches([len(text) for text in texts], self.traits.window, self._device):
            inputs = as_inputs([texts[position] for position in batch], width, self._pad_id, pad_left=self._pads_left)
            with self._lock, torch.inference_mode():
                output, *states = self.module(*(torch.from_numpy(one).to(self._device) for one in inputs.values()))
                arrays = [tensor.float().cpu().numpy() for tensor in (output, *(states[layer] for layer in layers))]
            for row, at in enumerate(dict.fromkeys(batch)):
                digests[at] = digest(texts[at], finite([array[row] for array in arrays]))
        return [digests[position] for position in range(len(texts))]


def _embedder(folder: Path, dtype: Any) -> tuple[Any, Any, ModelInfo]:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(str(folder), device="cpu", local_files_only=True, model_kwargs={"dtype": dtype})
    prompts = model.prompts
    traits = ModelInfo(
        window=model.max_seq_length,
        special_tokens=model.tokenizer.all_special_tokens,
        dimensions=model.get_embedding_dimension(),
        query_prompt=prompts.get("query") or "",
        document_prompt=prompts.get("document") or prompts.get("passage") or prompts.get("corpus") or "",
    )
    return model, model.tokenizer, traits


def _classifier(folder: Path, dtype: Any) -> tuple[Any, Any, ModelInfo]:
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(folder, local_files_only=True)
    model = AutoModelForSequenceClassification.from_pretrained(
        folder, local_files_only=True, use_safetensors=True, dtype=dtype
    )
    traits = ModelInfo(
        window=min(_LONGEST_PAIR, tokenizer.model_max_length),
        special_tokens=tokenizer.all_special_tokens,
        labels=tuple(label.lower() for _, label in sorted(model.config.id2label.items())),
    )
    return model, tokenizer, traits
