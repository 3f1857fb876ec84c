"""Other runtimes, as data. docs/runtimes.md says what is matched and what is not."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from playground import limits
from playground.refusal import Refusal

Stages = tuple[str, ...]


@dataclass(frozen=True)
class Runtime:
    label: str
    version: str
    names: Mapping[str, str]  # our key -> its name there, for each key that the runtime has
    defaults: Mapping[str, Any]  # where they differ from ours, scope included
    slots: Mapping[Any, Stages]  # its own name for each place in the order, in default order
    order_key: str | None = None
    unlisted_run_first: bool = False  # otherwise a slot left out of the order is off
    before: Stages = ("bias",)  # stages that no order can move
    after: Stages = ()
    windows: Mapping[str, Mapping[int, int]] = field(default_factory=dict)  # what 0 and -1 mean there
    dry_shares_window: bool = False
    do_sample: bool | None = None  # that switch's default, in a runtime that has it
    has_temperature_last: bool = False
    greedy_skips: tuple[str, ...] = ()  # keys that greedy decoding switches off
    clamps_penalty: bool = False  # a repetition penalty below 1 counts as 1


def _same(*keys: str) -> dict[str, str]:
    return {key: key for key in keys}


def _own_slots(*stages: str) -> dict[str, Stages]:
    return {stage: (stage,) for stage in stages}


_ADDITIVE = ("frequency_penalty", "presence_penalty")
_CUTS = ("top_k", "top_p", "min_p", "typical_p")
_DRY = _same("dry_multiplier", "dry_base", "dry_allowed_length") | {"dry_breakers": "dry_sequence_breakers"}
_XTC = _same("xtc_probability", "xtc_threshold")
_LLAMA_BASICS = _same("temperature", *_CUTS, *_ADDITIVE) | {
    "repetition_penalty": "repeat_penalty",
    "penalty_window": "repeat_last_n",
}
_LLAMA_SLOTS: dict[str, Stages] = {
    "penalties": ("repetition", "frequency", "presence"),
    **_own_slots("dry", "top_n_sigma", "top_k"),
    "typ_p": ("typical",),
    **_own_slots("top_p", "min_p", "xtc", "temperature"),
}
_LLAMA_DEFAULTS = {"temperature": 0.8, "top_k": 40, "penalty_window": 64, "additive_counts_prompt": True}

RUNTIMES = {
    "openai": Runtime(
        "OpenAI",
        "Chat Completions, SDK 3.77",
        names=_same("temperature", "top_p", *_ADDITIVE),
        defaults={},
        slots=_own_slots("frequency", "presence", "temperature", "top_p"),
    ),
    "vllm": Runtime(
        "vLLM",
        "0.36.0",
        names=_same("temperature", "top_k", "top_p", "min_p", "repetition_penalty", *_ADDITIVE),
        defaults={},
        slots=_own_slots("repetition", "frequency", "presence", "temperature", "min_p", "top_k", "top_p"),
        greedy_skips=_CUTS,
    ),
    "transformers": Runtime(
        "transformers",
        "5.27.1",
        names=_same("temperature", *_CUTS, "repetition_penalty", "no_repeat_ngram_size"),
        defaults={"top_k": 50},
        slots=_own_slots("repetition", "no_repeat_ngram", "temperature", "top_k", "top_p", "min_p", "typical"),
        do_sample=False,
        greedy_skips=_CUTS,
    ),
    "llama.cpp": Runtime(
        "llama.cpp",
        "commit f5e6915",
        names=_LLAMA_BASICS | _DRY | _XTC | _same("top_n_sigma", "logit_bias") | {"dry_window": "dry_penalty_last_n"},
        defaults=_LLAMA_DEFAULTS | {"top_p": 0.95, "min_p": 0.05, "dry_window": 64},
        slots=_LLAMA_SLOTS,
        order_key="samplers",
    ),
    "koboldcpp": Runtime(
        "KoboldCpp",
        "1.76, with later sampler code",
        names=_same("temperature", "top_k", "top_p", "min_p", "presence_penalty", "logit_bias")
        | _DRY
        | _XTC
        | {
            "typical_p": "typical",
            "top_n_sigma": "nsigma",
            "repetition_penalty": "rep_pen",
            "repetition_slope": "rep_pen_slope",
            "penalty_window": "rep_pen_range",
            "dry_window": "dry_penalty_last_n",
        },
        defaults={
            "temperature": 0.7,
            "top_k": 100,
            "top_p": 0.92,
            "penalty_window": 320,
            "additive_counts_prompt": True,
            "dry_window": 320,
            "dry_breakers": [],
            "xtc_threshold": 0.2,
        },
        slots={
            6: ("repetition", "presence"),
            0: ("top_k",),
            4: ("typical",),
            2: ("top_p", "min_p"),
            5: ("temperature", "top_n_sigma"),
        },
        order_key="sampler_order",
        before=("bias", "dry"),
        after=("xtc",),
        windows={"penalty_window": {0: 1, -1: 1}, "dry_window": {0: -1}},
        greedy_skips=("xtc_probability",),
        clamps_penalty=True,
    ),
    "text-generation-webui": Runtime(
        "text-generation-webui",
        "4.7.3, Transformers loader",
        names=_same("temperature", *_CUTS, "repetition_penalty", *_ADDITIVE, "top_n_sigma", "no_repeat_ngram_size")
        | _DRY
        | _XTC
        | {"penalty_window": "repetition_penalty_range", "logit_bias": "logit_bias"},
        defaults={"penalty_window": 1024, "additive_counts_prompt": True},
        slots={
            "repetition_penalty": ("repetition",),
            "presence_penalty": ("presence",),
            "frequency_penalty": ("frequency",),
            **_own_slots("dry", "top_n_sigma", "temperature", "top_k", "top_p"),
            "typ_p": ("typical",),
            **_own_slots("min_p", "xtc", "no_repeat_ngram"),
        },
        order_key="sampler_priority",
        unlisted_run_first=True,
        windows={"penalty_window": {0: -1}},
        dry_shares_window=True,
        do_sample=True,
        has_temperature_last=True,
        greedy_skips=_CUTS,
    ),
    "ollama": Runtime(
        "Ollama",
        "0.32.10, GGUF models",
        names=_LLAMA_BASICS,
        defaults=_LLAMA_DEFAULTS | {"top_p": 0.9},
        slots=_LLAMA_SLOTS,
    ),
}


def runtime_named(name: object) -> Runtime:
    if not isinstance(name, str) or name.lower() not in RUNTIMES:
        raise Refusal(f"runtime must be one of {', '.join(RUNTIMES)}, not {limits.brief(name)}.")
    return RUNTIMES[name.lower()]
