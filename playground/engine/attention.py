"""Attention for a forward pass whose rows belong to many strands, over one pool of cached keys and values."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from playground.engine.network import Span

# What one more attention call costs, counted in (query, key) pairs of padding.
_CALL_COST = 1500


class Pass:
    """Index tensors that every layer of one forward pass shares."""

    def __init__(self, spans: list[Span], heads: int, pool: Tensor) -> None:
        """`pool` is indexed by layer, slot, key or value, head and channel."""
        self.layers = pool.flatten(2).unbind()
        kv_heads, channels = pool.shape[3:]
        fold = heads // kv_heads

        def tensor(parts: list[NDArray[np.intp]]) -> Tensor:
            return torch.from_numpy(np.concatenate(parts, axis=None)).to(pool.device)

        self.tokens = tensor([np.array(span.tokens) for span in spans])
        self.slots = tensor([span.slots[-len(span.tokens) :] for span in spans])
        self.positions = tensor([np.arange(len(span.slots) - len(span.tokens), len(span.slots)) for span in spans])
        first_rows = np.cumsum([0] + [len(span.tokens) for span in spans])

        groups = _similar(spans)
        orders, masks, key_slots = [], [], []
        for members in groups:
            new = np.array([len(spans[member].tokens) for member in members])[:, None]
            lengths = np.array([len(spans[member].slots) for member in members])[:, None]
            # A short span is padded with repeats of its own last query and of its keys.
            offsets, longest = np.minimum(np.arange(new.max()), new - 1), lengths.max()
            key_slots.append(tensor([spans[member].slots.take(np.arange(longest), mode="clip") for member in members]))
            hidden = np.arange(longest) > (lengths - new + offsets)[:, :, None]
            mask = np.tile(np.where(hidden, np.float32(-np.inf), np.float32(0)), (1, fold, 1))[:, None]
            masks.append(torch.from_numpy(mask).to(pool.device) if hidden.any() else None)
            # Query heads that share a key head become extra query rows, so that each key is read once.
            orders.append((first_rows[members][:, None] + offsets)[:, None, :] * heads + np.arange(heads)[:, None])
        self.order = tensor(orders)
        self.unorder = tensor([np.unique(np.concatenate(orders, axis=None), return_index=True)[1]])

        # Every layer gathers into the same two buffers, so their views are made once.
        self.queries = pool.new_empty(len(self.order), channels)
        buffer = pool.new_empty(max(map(len, key_slots)), 2, kv_heads, channels)
        self.groups = []
        rows = self.queries.split_with_sizes([order.size for order in orders])
        for members, slots, queries, group_mask in zip(groups, key_slots, rows, masks, strict=True):
            gathered = buffer[: len(slots)]
            keys, values = gathered.view(len(members), -1, 2, kv_heads, channels).transpose(1, 3).unbind(2)
            inputs = queries.view(len(members), kv_heads, -1, channels), keys, values, group_mask
            self.groups.append((slots, gathered.flatten(1), inputs))

    def attend(self, layer: int, queries: Tensor, keys_values: Tensor, scale: float) -> Tensor:
        """Stores this pass's keys and values, and gives each row's attention output, heads side by side."""
        pool, channels = self.layers[layer], self.queries.shape[1]
        pool.index_copy_(0, self.slots, keys_values)
        if len(self.slots) == 1:  # the commonest pass, whose one row is in order already
            ((slots, gathered, (grouped, keys, values, _)),) = self.groups
            torch.index_select(pool, 0, slots, out=gathered)
            return scaled_dot_product_attention(queries.reshape_as(grouped), keys, values, scale=scale).reshape(1, -1)
        torch.index_select(queries.reshape(-1, channels), 0, self.order, out=self.queries)
        outputs = []
        for slots, gathered, inputs in self.groups:
            torch.index_select(pool, 0, slots, out=gathered)
            outputs.append(scaled_dot_product_attention(*inputs, scale=scale).reshape(-1, channels))
        joined = outputs[0] if len(outputs) == 1 else torch.cat(outputs)
        return joined.index_select(0, self.unorder).view(queries.shape[0], -1)


def _similar(spans: list[Span]) -> list[list[int]]:
    """Groups spans wherever padding costs less than a call of their own."""
    groups: list[list[int]] = []
    padded = 0, 0
    for index in sorted(range(len(spans)), key=lambda i: (len(spans[i].tokens), len(spans[i].slots)), reverse=True):
        new, length = len(spans[index].tokens), len(spans[index].slots)
        grown = padded[0], max(padded[1], length)
        waste = (
            grown[0] * grown[1] - new * length + (len(groups[-1]) * grown[0] * (grown[1] - padded[1]) if groups else 0)
        )
        if groups and waste <= _CALL_COST:
            groups[-1].append(index)
            padded = grown
        else:
            groups.append([index])
            padded = new, length
    return groups
