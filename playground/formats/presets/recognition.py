"""Finds the sampler keys inside a parsed file, and the runtimes that the file may be meant for."""

from dataclasses import dataclass, field
from typing import Any

from playground.formats.presets.files import EXTRA_KEYS
from playground.formats.presets.key_names import SLOT_LETTERS, plain_name
from playground.formats.presets.runtimes import RUNTIMES
from playground.formats.presets.syntax import Parsed
from playground.formats.text_files import parse_json
from playground.refusal import Refusal
from playground.sampling.settings import SETTINGS

# Keys that only this product's files have.
_OURS_ALONE = {"order", *SETTINGS} - {name for runtime in RUNTIMES.values() for name in runtime.names.values()}
_FRONT_END = ("text-generation-webui", "llama.cpp", "koboldcpp", "vllm", "ollama")
_SILLYTAVERN_APIS = {
    "textgenerationwebui": "textgenerationwebui_settings",
    "kobold": "kai_settings",
    "koboldhorde": "kai_settings",
    "novel": "nai_settings",
    "openai": "oai_settings",
}


@dataclass
class Source:
    format: str
    values: dict[str, Any]
    runtimes: tuple[str | None, ...]  # the first is assumed; None is this product
    name: Any = None
    warnings: list[str] = field(default_factory=list)
    may_set_nothing: bool = False  # with no sampler key, it still means the defaults


def recognize(parsed: Parsed) -> Source:
    data = parsed.values
    if isinstance(data, list) and len(data) == 1:
        data = data[0]
    if not isinstance(data, dict):
        holds = f"a list of {len(data)} entries" if isinstance(data, list) else "no keys and values"
        raise Refusal(f"This holds {holds}, not one preset.")
    values = _flat(data)

    if parsed.syntax == "modelfile":
        inherited = "FROM may bring in values that this file does not show; Ollama's defaults stand in for them."
        return Source("Ollama Modelfile", values, ("ollama",), warnings=[inherited], may_set_nothing=True)
    if parsed.syntax == "command":
        if letters := values.get("sampling_seq") or values.get("sampler_seq"):
            values["samplers"] = [SLOT_LETTERS.get(letter, letter) for letter in str(letters)]
        return Source("llama.cpp command line", values, ("llama.cpp",))
    for wrapper in ("preset", "gendefaults", _SILLYTAVERN_APIS.get(str(values.get("main_api")))):
        inner = values.get(wrapper or "")
        inner = parse_json(inner) if isinstance(inner, str) and inner.startswith("{") else inner
        if isinstance(inner, dict):
            return _by_keys({key.removesuffix("_openai"): value for key, value in _flat(inner).items()}, "json")
    fields = values["operation"].get("fields") if isinstance(values.get("operation"), dict) else None
    if isinstance(fields, list) or isinstance(values.get("inference_params"), dict):
        return _lm_studio(values, fields)
    if isinstance(values.get("options"), dict):
        return Source("Ollama request", _flat(values["options"]), ("ollama",))
    return _by_keys(values, parsed.syntax)


def _flat(data: dict[Any, Any]) -> dict[str, Any]:
    """Plain names, without the unset values. TabbyAPI wraps each value as {override, force}."""
    pairs = ((key, value.get("override", value) if isinstance(value, dict) else value) for key, value in data.items())
    return {plain_name(key): value for key, value in pairs if value is not None and value not in ("null", "None", "~")}


def _lm_studio(file: dict[str, Any], fields: Any) -> Source:
    values = _flat(file["inference_params"]) if not isinstance(fields, list) else {}
    for entry in fields if isinstance(fields, list) else ():
        if isinstance(entry, dict) and str(entry.get("key")).startswith("llm.prediction."):
            value = entry.get("value")
            if isinstance(value, dict) and "checked" in value:
                value = value.get("value") if value["checked"] else "off"
            values |= _flat({entry["key"].rpartition(".")[2]: value})
    unverified = "LM Studio's own defaults are not verified, so this is read by llama.cpp's rules."
    return Source("LM Studio preset", values, ("llama.cpp",), file.get("name"), [unverified], may_set_nothing=True)


def _by_keys(values: dict[str, Any], syntax: str) -> Source:
    def has(keys: str) -> bool:
        return not values.keys().isdisjoint(keys.split())

    request = has("messages prompt model")
    served = ("vllm", "llama.cpp") if has("top_k min_p repetition_penalty") else ("openai", "vllm", "llama.cpp")
    if has("phrase_rep_pen tail_free_sampling"):
        raise Refusal("This is a NovelAI preset. Its penalties are on another scale, so its numbers do not carry over.")
    if has("openai_max_context prompts prompt_order"):
        return Source("SillyTavern chat completion preset", values, ("openai", "vllm", "llama.cpp"))
    if has("rep_pen rep_pen_range") and has("typical_p freq_pen") and not has("temperature"):
        return Source("SillyTavern text completion preset", values, _FRONT_END)
    if has("rep_pen rep_pen_range"):
        if has("messages") and not has("presence_penalty") and has("frequency_penalty"):
            values["presence_penalty"] = values.pop("frequency_penalty")  # as KoboldCpp's OpenAI-style route does
        return Source("Kobold preset or request", values, ("koboldcpp",))
    if has("transformers_version eos_token_id _from_model_config") or (has("do_sample") and syntax != "yaml"):
        return Source("transformers generation config", values, ("transformers", "vllm"), may_set_nothing=True)
    if has("repeat_penalty repeat_last_n n_predict samplers"):
        return Source("llama.cpp request", values, ("llama.cpp",))
    if has("repetition_penalty_range sampler_priority") or (syntax == "yaml" and not has("penalty_window order")):
        return Source("text-generation-webui preset", values, ("text-generation-webui",))
    if not request and syntax != "python":
        marked = has(" ".join(_OURS_ALONE - {"repetition_penalty", "typical_p"})) or has("name description")
        if marked or values.keys() <= {*SETTINGS, *EXTRA_KEYS}:
            runtimes = (None, *(() if marked else RUNTIMES))
            return Source("Penalty Playground preset", values, runtimes, values.get("name"), may_set_nothing=True)
    return Source("OpenAI-style request", values, served)
