"""Networks that run on torch."""

from abc import abstractmethod
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from transformers import AttentionInterface

from playground.engine.attention import Pass
from playground.engine.linear import PackedLinear, pack_layers
from playground.engine.network import BlockingNetwork, Pace, Span

# Architectures whose attention is plain and causal, and whose logits are one linear layer of the last state.
POOLED_TYPES = ("gpt2", "gpt_neox", "llama", "mistral", "olmo2", "qwen2", "qwen3")


def slot_count(cache_bytes: int, floats_per_token: int, context: int) -> int:
    """As many tokens as the budget holds, but never less than one whole text."""
    return max(context, cache_bytes // (4 * floats_per_token))


class PooledNetwork(BlockingNetwork):
    """Keeps each token's keys, values and last hidden state in one preallocated pool."""

    def __init__(self, model: Any, context: int, cache_bytes: int) -> None:
        config = model.config
        self.heads = config.num_attention_heads
        self.kv_heads = getattr(config, "num_key_value_heads", None) or self.heads
        self.channels = getattr(config, "head_dim", None) or config.hidden_size // self.heads
        per_token = config.num_hidden_layers * 2 * self.kv_heads * self.channels + config.hidden_size
        self.slots = slot_count(cache_bytes, per_token, context)
        shape = (config.num_hidden_layers, self.slots, 2, self.kv_heads, self.channels)
        # NumPy asks the kernel for huge pages, which make gathering scattered slots faster.
        self.pool = torch.from_numpy(np.empty(shape, np.float32)).to(model.device)
        self.states = torch.empty(self.slots, config.hidden_size, device=model.device)
        head = model.get_output_embeddings()
        self.head = PackedLinear(head.weight, head.bias)

    @abstractmethod
    def last_states(self, batch: Pass) -> Tensor: ...

    def compute(self, spans: list[Span]) -> None:
        batch = Pass(spans, self.heads, self.pool)
        self.states.index_copy_(0, batch.slots, self.last_states(batch))

    def logits(self, slots: list[int]) -> NDArray[np.float32]:
        logits: Tensor = self.head.forward(self.states[slots])
        return logits.cpu().numpy()


class TransformersNetwork(PooledNetwork):
    """transformers' own layers, with all strands' rows in one sequence and attention routed through the pool."""

    def __init__(self, model: Any, context: int, cache_bytes: int) -> None:
        super().__init__(model, context, cache_bytes)
        model.set_attn_implementation("pooled")
        self.body = model.base_model
        pack_layers(self.body)
        self.body.float()

    def last_states(self, batch: Pass) -> Tensor:
        output = self.body(batch.tokens[None], position_ids=batch.positions[None], use_cache=False, batch=batch)
        states: Tensor = output.last_hidden_state[0]
        return states


def _pooled_attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Any, *, batch: Pass, scaling: float, **_: Any
) -> tuple[Tensor, None]:
    queries = query[0].transpose(0, 1)
    keys_values = torch.stack([key[0].transpose(0, 1), value[0].transpose(0, 1)], dim=1).flatten(1)
    return batch.attend(module.layer_idx, queries, keys_values, scaling).view(1, *queries.shape), None


AttentionInterface.register("pooled", _pooled_attention)


class PlainNetwork(BlockingNetwork):
    """Any other causal model, run one text at a time with transformers' own cache. A slot holds the logits."""

    pace = Pace(most_guesses=0)  # an extra row costs as much as a pass

    def __init__(self, model: Any, context: int, cache_bytes: int) -> None:
        self.model, self.context = model.float(), context
        size = model.config.get_text_config().vocab_size
        self.slots = slot_count(cache_bytes, size, context)
        self.states = torch.empty(self.slots, size)
        self.tokens = np.zeros(self.slots, np.int64)
        self.pasts: dict[tuple[int, ...], Any] = {}  # text -> its cache; `context` tokens in all at most

    def compute(self, spans: list[Span]) -> None:
        for span in spans:
            new = len(span.tokens)
            self.tokens[span.slots[-new:]] = span.tokens
            text = tuple(self.tokens[span.slots].tolist())
            past = self.pasts.pop(text[:-new], None)
            if past is not None and new > 1 and any(past.is_linear):
                past = None  # a recurrent layer's cache is right only for one token at a time
            inputs = torch.tensor([text if past is None else text[-new:]], device=self.model.device)
            output = self.model(inputs, use_cache=True, cache=past)
            self.states[span.slots[-new:]] = output.logits[0, -new:].float().cpu()
            self.pasts[text] = output.get("cache")
            while sum(map(len, self.pasts)) > self.context:
                del self.pasts[next(iter(self.pasts))]

    def logits(self, slots: list[int]) -> NDArray[np.float32]:
        return self.states[slots].numpy()
