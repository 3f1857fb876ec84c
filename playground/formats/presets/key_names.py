"""The one table of what other programs call each sampler key. Names are compared in lower case, with _ for -."""

from typing import Any

from playground.formats.presets.runtimes import RUNTIMES
from playground.sampling.settings import SETTINGS

_MORE_NAMES = {
    "temperature": "temp",
    "top_k": "topksampling",
    "top_p": "toppsampling",
    "min_p": "minpsampling",
    "typical_p": "typ_p",
    "top_n_sigma": "top_nsigma",
    "repetition_penalty": "repeatpenalty",
    "frequency_penalty": "freq_pen frequencypenalty",
    "presence_penalty": "presence_pen presencepenalty",
    "penalty_window": "penalty_range",
    "dry_window": "dry_range",
    "dry_breakers": "dry_sequence_breaker",
    "xtc_probability": "xtcprobability",
    "xtc_threshold": "xtcthreshold",
}

# Any program's name for a key -> ours.
OUR_KEY = (
    {key: key for key in SETTINGS}
    | {name: key for runtime in RUNTIMES.values() for key, name in runtime.names.items()}
    | {name: key for key, names in _MORE_NAMES.items() for name in names.split()}
)

# Keys that steer how the others are read.
SWITCHES = ("do_sample", "temperature_last", "samplers", "sampler_order", "sampler_priority")

# Samplers that this product lacks: the names of each one's switch, and the values at which it is off.
_LACKING: dict[str, tuple[str, tuple[Any, ...]]] = {
    "Mirostat": ("mirostat mirostat_mode", (0,)),
    "beam search": ("num_beams use_beam_search", (0, 1)),
    "best-of sampling": ("best_of", (0, 1)),
    "contrastive search": ("penalty_alpha", (0,)),
    "tail-free sampling": ("tfs tfs_z tail_free_sampling", (0, 1)),
    "top-a": ("top_a", (0,)),
    "top-h": ("top_h", (0, 1)),
    "epsilon cutoff": ("epsilon_cutoff", (0,)),
    "eta cutoff": ("eta_cutoff", (0,)),
    "dynamic temperature": ("dynatemp dynamic_temperature dynatemp_range", (0,)),
    "smoothing": ("smoothing_factor", (0,)),
    "skew": ("skew", (0,)),
    "adaptive-p": ("adaptive_target", (0, -1)),
    "encoder repetition penalty": ("encoder_repetition_penalty encoder_rep_pen", (0, 1)),
    "penalty decay": ("rep_pen_decay repetition_decay", (0,)),
    "guidance": ("guidance_scale", (0, 1)),
    "a least number of survivors": ("min_keep", (0, 1)),
    "a least length": ("min_length min_new_tokens min_tokens", (0,)),
    "a ban on stopping": ("ban_eos_token ignore_eos ignore_eos_token use_default_badwordsids", (0,)),
    "banned tokens": ("banned_tokens custom_token_bans bad_words bad_words_ids suppress_tokens sequence_bias", ()),
    "a grammar": ("grammar grammar_string json_schema", ()),
}
LACKING = {name: (label, off) for label, (names, off) in _LACKING.items() for name in names.split()}

# Other spellings in an order list, and llama.cpp's letters for --sampling-seq.
SLOT_NAMES = {"typical": "typ_p", "typical_p": "typ_p", "typ": "typ_p", "temp": "temperature", "nucleus": "top_p"}
SLOT_LETTERS = dict(zip("edskypmxt", RUNTIMES["llama.cpp"].slots, strict=True))


def plain_name(name: object) -> str:
    return str(name).strip().lower().replace("-", "_")
