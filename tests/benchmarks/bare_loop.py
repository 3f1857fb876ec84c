"""The default model as one float32 graph in the usual form, with ONNX Runtime's own fused attention and cache."""

import shutil
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from transformers import AutoModelForCausalLM

from playground import npm
from playground.engine.download import DEFAULT_MODEL, fetch


def write_bare_loop(folder):
    model = AutoModelForCausalLM.from_pretrained(fetch(DEFAULT_MODEL, print), dtype="float32")
    config, body, nodes, constants = model.config, model.model, [], []

    def constant(values):
        array = values.detach().contiguous().numpy() if torch.is_tensor(values) else np.array(values)
        constants.append(numpy_helper.from_array(array, f"constant{len(constants)}"))
        return constants[-1].name

    def op(kind, *inputs, outputs=(), **attributes):
        nodes.append(helper.make_node(kind, inputs, outputs or [f"value{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def linear(x, layer, **options):
        return op("MatMul", x, constant(layer.weight.T), **options)

    def normed(x, norm):
        return op("SimplifiedLayerNormalization", x, constant(norm.weight), epsilon=config.rms_norm_eps)

    angles = torch.arange(1024.0)[:, None] * body.rotary_emb.inv_freq
    turns = constant(angles.cos()), constant(angles.sin())
    heads = {"num_heads": config.num_attention_heads, "kv_num_heads": config.num_key_value_heads, "do_rotary": 1}
    x, caches = op("Gather", constant(body.embed_tokens.weight), "tokens"), []
    for index, layer in enumerate(body.layers):
        attention, mlp, past = layer.self_attn, layer.mlp, [f"past_keys{index}", f"past_values{index}"]
        caches += past
        y = normed(x, layer.input_layernorm)
        projected = (linear(y, part) for part in (attention.q_proj, attention.k_proj, attention.v_proj))
        results = [f"mixed{index}", *(f"new_{name}" for name in past)]
        inputs = *projected, *past, "last", "total", *turns
        mixed = op("GroupQueryAttention", *inputs, outputs=results, domain="com.microsoft", **heads)
        x = op("Add", x, linear(mixed, attention.o_proj))
        y = normed(x, layer.post_attention_layernorm)
        gate = op("QuickGelu", linear(y, mlp.gate_proj), alpha=1.0, domain="com.microsoft")
        x = op("Add", x, linear(op("Mul", gate, linear(y, mlp.up_proj)), mlp.down_proj))
    linear(normed(op("Gather", x, constant(-1), axis=1), body.norm), model.lm_head, outputs=["logits"])

    value, shape = helper.make_tensor_value_info, [1, config.num_key_value_heads, "past", config.head_dim]
    inputs = [
        value(name, TensorProto.INT32, size) for name, size in (("tokens", [1, "new"]), ("last", [1]), ("total", []))
    ]
    inputs += [value(name, TensorProto.FLOAT, shape) for name in caches]
    outputs = [value(name, TensorProto.FLOAT, None) for name in ("logits", *(f"new_{name}" for name in caches))]
    versions = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    graph = helper.make_model(
        helper.make_graph(nodes, "bare", inputs, outputs, constants), opset_imports=versions, ir_version=10
    )

    folder.mkdir()
    onnx.save(graph, folder / "model.onnx", save_as_external_data=True, location="weights")
    shutil.copy(Path(__file__).with_suffix(".js"), folder)
    for name in ("ort.wasm.bundle.min.mjs", "ort-wasm-simd-threaded.wasm"):
        shutil.copy(npm.installed("site") / "onnxruntime-web" / "dist" / name, folder)
