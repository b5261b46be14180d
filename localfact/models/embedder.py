"""Text to unit vectors."""

import threading
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from localfact.config import ModelSpec
from localfact.models import runtime

Vectors = NDArray[np.float32]

_ROOM_FOR_SPECIAL_TOKENS = 4


class Embedder:
    def __init__(self, spec: ModelSpec) -> None:
        self.spec = spec
        self._lock = threading.Lock()
        with runtime.loading(spec) as folder:
            from sentence_transformers import SentenceTransformer

            self._model = SentenceTransformer(
                str(folder),
                device=runtime.device(),
                local_files_only=True,
                model_kwargs={"dtype": runtime.weights_dtype()},
            )
        self.dimensions = int(self._model.get_embedding_dimension())

    def embed(self, texts: Sequence[str], *, as_queries: bool = False) -> Vectors:
        """One unit vector a text. Text beyond the model's window is the mean of its pieces."""
        vectors = np.zeros((len(texts), self.dimensions), dtype=np.float32)
        if not texts:
            return vectors
        limit = self._model.max_seq_length - _ROOM_FOR_SPECIAL_TOKENS
        encode = self._model.encode_query if as_queries else self._model.encode_document
        with self._lock:
            pieces = [runtime.split_to_fit(self._model.tokenizer, text, limit) for text in texts]
            flat = [piece for group in pieces for piece in group]
            encoded = encode(flat, normalize_embeddings=True, show_progress_bar=False)
        np.add.at(vectors, np.repeat(np.arange(len(texts)), [len(group) for group in pieces]), encoded)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors
