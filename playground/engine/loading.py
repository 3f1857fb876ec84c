"""Loads a causal model and gives it the fastest network that is exact for it."""

import gc
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from playground import limits
from playground.engine.batcher import Batcher
from playground.engine.llama import LlamaNetwork, is_plain_llama
from playground.engine.network import POOLED_TYPES, Network, PlainNetwork, TransformersNetwork
from playground.engine.scheduler import SCHEDULER
from playground.engine.strand import Strand
from playground.engine.threads import dismiss_workers, granted_cores
from playground.engine.tokenizer import Tokenizer


def network_for(model: Any, context: int, cache_bytes: int) -> Network:
    config = model.config
    if is_plain_llama(config):
        return LlamaNetwork(model, context, cache_bytes)
    if config.model_type in POOLED_TYPES and (getattr(config, "sliding_window", None) or context) >= context:
        return TransformersNetwork(model, context, cache_bytes)
    return PlainNetwork(model, context, cache_bytes)


class Engine:
    """A loaded model: token ids in, logits out."""

    def __init__(self, folder: str, device: str, cache_bytes: int) -> None:
        torch.set_num_threads(granted_cores())
        place = torch.empty(0, device=device).device  # fails before the slow part if there is no such device
        model: Any = AutoModelForCausalLM.from_pretrained(folder, dtype="auto", trust_remote_code=False)
        config = model.config.get_text_config()
        self.context = min(limits.TOKENS, getattr(config, "max_position_embeddings", None) or limits.TOKENS)
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        self.tokenizer = Tokenizer(tokenizer, config.vocab_size)
        declared = model.generation_config.eos_token_id
        self.stops = {*(declared if isinstance(declared, list) else [declared]), tokenizer.eos_token_id} - {None}
        with torch.no_grad():
            self.batcher = Batcher(network_for(model.to(place).eval(), self.context, cache_bytes))
        dismiss_workers()
        del model
        # A full collection over transformers' million objects would stall a run for 200 ms.
        gc.collect()
        gc.freeze()

    def submit(self, strands: list[Strand]) -> None:
        SCHEDULER.submit(self.batcher, strands)
