"""The pinned models' tokenizers, and the default model's network, as a browser takes them."""

import json
from functools import cache
from typing import Any

from playground import npm
from playground.checking import adapter
from playground.engine.download import DEFAULT_MODEL, TOKENIZER_FILES, fetch
from playground.engine.onnx_graphs import LAYERS_PER_GRAPH, LlamaGraphs, SavedGraph
from playground.engine.transformers_tokenizer import BYTE_LETTERS, TransformersTokenizer
from playground.publish.site.contents import ModelFiles, NetworkFiles, NetworkShape, Session, StoredText, TokenizerFile
from playground.publish.site.store import Store

# How GPT-2's tokenizer, and those after it, cut a text into words.
_WORDS = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"


def model_files(name: str, texts: list[StoredText], store: Store) -> ModelFiles:
    tokenizer = TransformersTokenizer.alone(fetch(name, lambda done, total: None, TOKENIZER_FILES))
    table = tokenizer.table
    file = TokenizerFile(
        pieces=[piece.decode("latin-1") for piece in table.pieces],
        special={table.pieces[token].decode(): token for token in sorted(table.special)},
        stops=sorted(table.stops),
        context=table.context,
        chat_template=tokenizer.loaded.chat_template or "",
    )
    encoder = _for_javascript(json.loads(tokenizer.loaded.backend_tokenizer.to_str()))
    return ModelFiles(store.add(adapter(TokenizerFile).dump_json(file)), store.add(json.dumps(encoder).encode()), texts)


def _for_javascript(config: dict[str, Any]) -> dict[str, Any]:
    """Spells out the two steps that the JavaScript library would otherwise do a little differently.

    Its own idea of white space is not Unicode's, and it keeps bytes that have no token, which then block merges.
    """
    bytes_step = config["pre_tokenizer"]
    assert bytes_step["type"] == "ByteLevel" and all(token["special"] for token in config["added_tokens"])
    steps = [
        {"type": "Split", "pattern": {"Regex": _WORDS}, "behavior": "Isolated", "invert": False},
        bytes_step | {"use_regex": False},
    ]
    if missing := "".join(letter for letter in BYTE_LETTERS.values() if letter not in config["model"]["vocab"]):
        steps.append({"type": "Replace", "pattern": {"Regex": f"[{missing}]"}, "content": ""})
    return config | {"added_tokens": [], "pre_tokenizer": {"type": "Sequence", "pretokenizers": steps}}


def network_files(store: Store) -> NetworkFiles:
    graphs = LlamaGraphs(fetch(DEFAULT_MODEL, lambda done, total: None))
    config, runtime = graphs.config, npm.installed("site") / "onnxruntime-web" / "dist"

    add_weights = cache(store.add_numbers)  # the narrow and the wide vocabulary have the same ones

    def sessions(saved: list[SavedGraph]) -> list[Session]:
        return [Session(store.add(one.graph), add_weights(one.weights)) for one in saved]

    return NetworkFiles(
        script=store.add((runtime / "ort.wasm.bundle.min.mjs").read_bytes()),
        wasm=store.add((runtime / "ort-wasm-simd-threaded.wasm").read_bytes(), effort=6),
        shape=NetworkShape(
            vocabulary=config.vocab_size,
            hidden=config.hidden_size,
            heads=config.num_attention_heads,
            kv_heads=config.num_key_value_heads,
            channels=config.head_dim,
            layers_per_session=LAYERS_PER_GRAPH,
        ),
        narrow_vocabulary=sessions(graphs.vocabulary(narrow=True)),
        vocabulary=sessions(graphs.vocabulary(narrow=False)),
        layers=sessions(graphs.layers()),
    )
