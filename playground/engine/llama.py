"""The Llama step written out, as transformers' Python layers cost a third of a step on a small model."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import silu

from playground.engine.attention import Pass
from playground.engine.linear import PackedLinear
from playground.engine.torch_networks import PooledNetwork


def is_plain_llama(config: Any) -> bool:
    return (
        config.model_type == "llama" and config.hidden_act == "silu" and not (config.attention_bias or config.mlp_bias)
    )


class LlamaNetwork(PooledNetwork):
    def __init__(self, model: Any, context: int, cache_bytes: int) -> None:
        super().__init__(model, context, cache_bytes)
        body = model.model
        self.floor = torch.tensor((model.config.rms_norm_eps * model.config.hidden_size) ** 0.5, device=model.device)
        self.embeddings = body.embed_tokens.weight.detach().clone()
        self.final_norm = _norm_weight(body.norm.weight)
        self.layers = [self._fuse(layer) for layer in body.layers]
        cos, sin = body.rotary_emb(self.final_norm, torch.arange(context, device=model.device)[None])
        self.rotations = torch.complex(cos, sin)[0, :, : self.channels // 2].contiguous()

    def _fuse(self, layer: Any) -> tuple[Any, ...]:
        attention, mlp = layer.self_attn, layer.mlp
        rotated = torch.cat([attention.q_proj.weight, attention.k_proj.weight])
        # With each rotary pair side by side, the rotation is one complex multiplication.
        paired = rotated.view(-1, 2, self.channels // 2, rotated.shape[1]).transpose(1, 2).reshape(rotated.shape)
        return (
            _norm_weight(layer.input_layernorm.weight),
            PackedLinear(torch.cat([paired, attention.v_proj.weight])).forward,
            PackedLinear(attention.o_proj.weight).forward,
            _norm_weight(layer.post_attention_layernorm.weight),
            PackedLinear(torch.cat([mlp.gate_proj.weight, mlp.up_proj.weight])).forward,
            PackedLinear(mlp.down_proj.weight).forward,
        )

    def last_states(self, batch: Pass) -> Tensor:
        x: Tensor = self.embeddings[batch.tokens].float()
        scale = self.channels**-0.5
        turns = self.rotations[batch.positions].repeat(1, self.heads + 2 * self.kv_heads)
        turns[:, -self.kv_heads * self.channels // 2 :] = 1  # values are not rotated
        sizes = [self.heads * self.channels, 2 * self.kv_heads * self.channels]
        for index, (attention_norm, project, merge, mlp_norm, widen, narrow) in enumerate(self.layers):
            projected = project(self._normed(x, attention_norm))
            projected.view(torch.complex64).mul_(turns)
            queries, keys_values = projected.split_with_sizes(sizes, dim=1)
            x += merge(batch.attend(index, queries, keys_values, scale))
            gate, up = widen(self._normed(x, mlp_norm)).chunk(2, dim=1)
            x += narrow(silu(gate).mul_(up))
        return self._normed(x, self.final_norm)

    def _normed(self, x: Tensor, weight: Tensor) -> Tensor:
        """RMS norm in four operations, twice as fast on a few rows as torch's own."""
        return (x * weight).div_(torch.linalg.vector_norm(x, dim=1, keepdim=True).hypot_(self.floor))


def _norm_weight(weight: Tensor) -> Tensor:
    """Takes in the factor that turns a vector's length into its root mean square."""
    return weight.detach().float() * float(len(weight) ** 0.5)
