"""Rewrites that spare a model arithmetic before it goes to ONNX, and leave its answers as they are.

They hold only for texts without padding, which is how the ONNX form is run.
"""

from typing import Any

import torch

# The classifiers that read their answer from the first token of a stack of BERT's layers.
_READ_FROM_FIRST_TOKEN = ("bert", "roberta", "xlm-roberta")


def rewrite_for_inference(module: Any) -> None:
    for part in list(module.modules()):
        kind = getattr(getattr(part, "config", None), "model_type", None)
        if kind == "deberta-v2" and hasattr(part, "encoder") and _has_usual_positions(part.config):
            for layer in part.encoder.layer:
                layer.attention.self = _RelativeAttention(layer.attention.self, part.encoder.get_rel_embedding())
        elif kind in _READ_FROM_FIRST_TOKEN and hasattr(part, "base_model"):
            part.set_attn_implementation("eager")  # the other kind guards against rows of padding alone
            # A reranker has one label, and nothing probes its states.
            if hasattr(part, "classifier") and part.config.num_labels == 1:
                part.base_model.encoder.layer[-1].attention.output.register_forward_pre_hook(_first_token)


def _first_token(_: Any, states: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(one[:, :1] for one in states)


def _has_usual_positions(config: Any) -> bool:
    is_relative = getattr(config, "relative_attention", False) and getattr(config, "share_att_key", False)
    return bool(is_relative) and set(config.pos_att_type or ()) == {"c2p", "p2c"}


class _RelativeAttention(torch.nn.Module):  # type: ignore[misc]
    """DeBERTa's attention, scoring only the distances that occur in the text and shifting them into place."""

    def __init__(self, attention: Any, positions: Any) -> None:
        super().__init__()
        query, key, value = attention.query_proj, attention.key_proj, attention.value_proj
        scale = (3 * attention.attention_head_size) ** -0.5
        # As one product, the states are quantized once.
        self.projections = torch.nn.Linear(query.in_features, 3 * query.out_features)
        self.projections.weight.data = torch.cat([query.weight * scale, key.weight, value.weight]).detach()
        self.projections.bias.data = torch.cat([query.bias * scale, key.bias, value.bias]).detach()
        self._heads, self._span = attention.num_attention_heads, attention.pos_ebd_size
        self._width = query.out_features
        with torch.no_grad():
            table = positions[None, : 2 * self._span]
            self.register_buffer("position_keys", self._by_head(key(table))[0].contiguous())
            self.register_buffer("position_queries", self._by_head(query(table))[0].contiguous() * scale)

    def forward(self, states: Any, *_: Any, relative_pos: Any, **__: Any) -> tuple[Any, None]:
        query, key, value = map(self._by_head, self.projections(states).split(self._width, -1))
        # The bucket of each distance from 1 - n to n - 1, and one spare.
        backward, forward = relative_pos[0, 0], relative_pos[0, :, 0]
        buckets = torch.cat([backward.flip(0), forward[1:], forward[:1]])
        scores = (
            query @ key.transpose(-1, -2)
            + self._by_distance(query, self.position_keys, -buckets)
            + self._by_distance(key, self.position_queries, buckets).transpose(-1, -2)
        )
        return (scores.softmax(-1) @ value).transpose(1, 2).flatten(2), None

    def _by_head(self, states: Any) -> Any:
        return states.view(states.size(0), states.size(1), self._heads, -1).transpose(1, 2)

    def _by_distance(self, tokens: Any, table: Any, buckets: Any) -> Any:
        """Cell (i, j) is token i against the table's row for the distance j - i."""
        length = tokens.size(2)
        rows = table.index_select(1, (buckets + self._span).clamp(0, 2 * self._span - 1))
        scores = (tokens @ rows.transpose(-1, -2)).flatten(2)
        # Read in rows that are one shorter, each row starts one distance further back.
        return scores[:, :, length - 1 : -1].reshape(tokens.size(0), self._heads, length, -1)[..., :length]
