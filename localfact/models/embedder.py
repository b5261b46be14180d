"""Text to unit vectors."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from localfact.models.network import Floats, Job, split_to_fit
from localfact.models.small_model import SmallModel

Vectors = Floats

_ROOM_FOR_SPECIAL_TOKENS = 4


class Embedder(SmallModel):
    job = Job.EMBED

    @property
    def dimensions(self) -> int:
        return self.network.traits.dimensions

    def embed(self, texts: Sequence[str], *, as_queries: bool = False) -> Vectors:
        """One unit vector a text. Text beyond the model's window is the mean of its pieces."""
        traits = self.network.traits
        prompt = traits.query_prompt if as_queries else traits.document_prompt
        outputs = self._recall(f"embed {prompt}", texts, lambda new: self._embed(new, prompt))
        return np.frombuffer(bytearray().join(outputs), dtype="<f4").reshape(len(texts), traits.dimensions)

    def _embed(self, texts: Sequence[str], prompt: str) -> list[bytes]:
        network = self.network
        tokenizer = network.tokenizer
        limit = network.traits.window - _ROOM_FOR_SPECIAL_TOKENS - len(tokenizer.encode(prompt, None, False, False))
        pieces = [split_to_fit(tokenizer, text.strip(), limit) for text in texts]
        encoded = [tokenizer.encode(prompt + piece) for group in pieces for piece in group]
        vectors = iter(network.run(encoded, lambda _, arrays: _unit(arrays[0])))
        return [_unit(np.sum(list(islice(vectors, len(group))), axis=0)).astype("<f4").tobytes() for group in pieces]


def _unit(vector: Floats) -> Floats:
    return vector / np.float32(np.linalg.norm(vector))
