"""The Llama step as ONNX graphs, for a browser.

It is cut into several, since loading a graph needs room for two copies of its weights, and a tab never gives
memory back. As in attention.py, a pass's rows belong to many texts, and a mask says which keys each row may see.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from onnx import NodeProto, TensorProto, helper, numpy_helper
from torch import Tensor
from transformers import AutoModelForCausalLM

LAYERS_PER_GRAPH = 2
TOKENS_PER_GRAPH = 4096
WEIGHTS_FILE = "weights"
_FLOAT, _INT = TensorProto.FLOAT, TensorProto.INT32
_MICROSOFT = "com.microsoft"


@dataclass
class SavedGraph:
    graph: bytes
    weights: bytes


class _Graph:
    """Weights are downloaded in the model's own bfloat16, and workers/network_worker.js widens them to float32.

    A narrow graph keeps them as they are, and widens them at each run. It takes half the memory, and more time.
    """

    def __init__(self, narrow: bool = False) -> None:
        self._narrow = narrow
        self._nodes: list[NodeProto] = []
        self._inputs: list[Any] = []
        self._outputs: list[Any] = []
        self._constants: list[TensorProto] = []
        self._weights = bytearray()

    def input(self, name: str, shape: list[int | str], kind: int = _FLOAT) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str, value: str) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, _FLOAT, None))

    def op(self, kind: str, *inputs: str, domain: str = "", **attributes: Any) -> str:
        name = f"{kind}{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [name], domain=domain, **attributes))
        return name

    def constant(self, values: Any, dtype: Any = np.int64) -> str:
        self._constants.append(numpy_helper.from_array(np.array(values, dtype), f"constant{len(self._constants)}"))
        return self._constants[-1].name

    def reshaped(self, value: str, *shape: int) -> str:
        return self.op("Reshape", value, self.constant(shape))

    def weight(self, tensor: Tensor) -> str:
        assert tensor.dtype == torch.bfloat16
        data = tensor.detach().contiguous().view(torch.int16).numpy().tobytes()
        kind, scale = (TensorProto.BFLOAT16, 1) if self._narrow else (_FLOAT, 2)
        stored = TensorProto(name=f"weight{len(self._constants)}", data_type=kind, dims=tensor.shape)
        stored.data_location = TensorProto.EXTERNAL
        place = {"location": WEIGHTS_FILE, "offset": scale * len(self._weights), "length": scale * len(data)}
        for key, value in place.items():
            stored.external_data.add(key=key, value=str(value))
        self._weights += data
        self._constants.append(stored)
        return self.op("Cast", stored.name, to=_FLOAT) if self._narrow else stored.name

    def linear(self, x: str, layer: Any) -> str:
        return self.op("MatMul", x, self.weight(layer.weight.T))

    def normed(self, x: str, norm: Any) -> str:
        return self.op("SimplifiedLayerNormalization", x, self.weight(norm.weight), epsilon=norm.variance_epsilon)

    def saved(self) -> SavedGraph:
        graph = helper.make_graph(self._nodes, "step", self._inputs, self._outputs, self._constants)
        versions = [helper.make_opsetid("", 21), helper.make_opsetid(_MICROSOFT, 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=10)
        return SavedGraph(model.SerializeToString(), bytes(self._weights))


class LlamaGraphs:
    def __init__(self, folder: str) -> None:
        model: Any = AutoModelForCausalLM.from_pretrained(folder, dtype="auto", trust_remote_code=False)
        self.config, self._body = model.config, model.model
        assert self.config.tie_word_embeddings and self.config.num_hidden_layers % LAYERS_PER_GRAPH == 0

    def vocabulary(self, narrow: bool) -> list[SavedGraph]:
        """The embeddings, which are the output layer too, a range of tokens at a time."""
        return [self._vocabulary_graph(first, narrow) for first in range(0, self.config.vocab_size, TOKENS_PER_GRAPH)]

    def layers(self) -> list[SavedGraph]:
        return [self._layers_graph(first) for first in range(0, self.config.num_hidden_layers, LAYERS_PER_GRAPH)]

    def _vocabulary_graph(self, first: int, narrow: bool) -> SavedGraph:
        graph = _Graph(narrow)
        table = graph.weight(self._body.embed_tokens.weight[first : first + TOKENS_PER_GRAPH].T)
        graph.output("logits", graph.op("MatMul", graph.input("states", ["rows", self.config.hidden_size]), table))
        graph.output("embedding", graph.op("Gather", table, graph.input("column", [1], _INT), axis=1))
        return graph.saved()

    def _layers_graph(self, first: int) -> SavedGraph:
        graph = _Graph()
        x = graph.input("x", [1, "rows", self.config.hidden_size])
        frequencies = graph.constant(self._body.rotary_emb.inv_freq, np.float32)
        angles = graph.op("Mul", graph.input("positions", ["rows", 1]), frequencies)
        turns = graph.constant([0]), graph.op("Cos", angles), graph.op("Sin", angles)
        mask = graph.input("mask", ["queries", "keys"])
        for index, layer in enumerate(self._body.layers[first : first + LAYERS_PER_GRAPH]):
            normed = graph.normed(x, layer.input_layernorm)
            x = graph.op("Add", x, self._attention(graph, index, layer.self_attn, normed, turns, mask))
            normed = graph.normed(x, layer.post_attention_layernorm)
            gate = graph.op(
                "QuickGelu", graph.linear(normed, layer.mlp.gate_proj), alpha=1.0, domain=_MICROSOFT
            )  # SiLU
            widened = graph.op("Mul", gate, graph.linear(normed, layer.mlp.up_proj))
            x = graph.op("Add", x, graph.linear(widened, layer.mlp.down_proj))
        is_last = first + LAYERS_PER_GRAPH == self.config.num_hidden_layers
        graph.output("y", graph.normed(x, self._body.norm) if is_last else x)
        return graph.saved()

    def _attention(self, graph: _Graph, index: int, layer: Any, x: str, turns: tuple[str, ...], mask: str) -> str:
        kv_heads, channels, hidden = self.config.num_key_value_heads, self.config.head_dim, self.config.hidden_size

        def rotated(value: str) -> str:
            return graph.op("RotaryEmbedding", value, *turns, domain=_MICROSOFT)

        def by_head(value: str, width: int) -> str:
            return graph.op("Transpose", graph.reshaped(value, -1, kv_heads, width), perm=[1, 0, 2])

        def after_the_past(name: str, value: str) -> str:
            new = by_head(value, channels)
            graph.output(f"new_{name}", new)
            return graph.op("Concat", graph.input(f"past_{name}", [kv_heads, "past", channels]), new, axis=1)

        keys = after_the_past(f"{2 * index}", rotated(graph.linear(x, layer.k_proj)))
        values = after_the_past(f"{2 * index + 1}", graph.linear(x, layer.v_proj))
        # Query heads that share a key head become extra query rows, so that each key is read once.
        queries = by_head(rotated(graph.linear(x, layer.q_proj)), hidden // kv_heads)
        queries = graph.reshaped(queries, kv_heads, -1, channels)
        scores = graph.op("FusedMatMul", queries, keys, transB=1, alpha=channels**-0.5, domain=_MICROSOFT)
        mixed = graph.op("MatMul", graph.op("Softmax", graph.op("Add", scores, mask)), values)
        by_row = graph.op("Transpose", graph.reshaped(mixed, kv_heads, -1, hidden // kv_heads), perm=[1, 0, 2])
        return graph.linear(graph.reshaped(by_row, 1, -1, hidden), layer.o_proj)
