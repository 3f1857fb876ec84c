"""Copy-ready requests for other runtimes, each with what that runtime cannot express."""

import json
import shlex
from dataclasses import dataclass
from typing import Any

from playground import limits
from playground.formats.presets.reading import import_preset
from playground.formats.presets.runtimes import RUNTIMES
from playground.runs.document import Document
from playground.sampling.settings import SETTINGS, SWITCHES, Settings, completed_order, key_label
from playground.sampling.stages import STAGES

EXPORTS = ("openai", "vllm", "transformers", "llama.cpp", "ollama")
_STANDING_NOTES = {
    "openai": "OpenAI does not publish its order. Its reasoning models and its Responses API take no penalties.",
    "llama.cpp": f"Newer builds refuse a window of -1, so “all” is written as {limits.TOKENS}.",
}


@dataclass
class Snippet:
    label: str
    code: str
    cannot_express: list[str]
    note: str


def snippet(runtime: str, document: Document, lane: int = 0) -> Snippet:
    settings = document.lanes[lane].settings
    values = request_values(runtime, settings)
    code = _code(runtime, values, document, document.prompt_of(document.lanes[lane]))
    # Whatever does not come back from reading the request is what the runtime cannot express.
    read_back = import_preset(_code(runtime, values, Document("x"), "x"), runtime).settings
    return Snippet(RUNTIMES[runtime].label, code, _lost(settings, read_back), _STANDING_NOTES.get(runtime, ""))


def request_values(name: str, settings: Settings) -> dict[str, Any]:
    """Every switch is written out, since the runtime's and the model's own defaults are often not neutral."""
    runtime, values = RUNTIMES[name], {}
    for key, value in settings.to_dict().items():
        if key in runtime.names and settings.reads(key) and value != {}:
            if key.endswith("window") and value == -1:
                value = limits.TOKENS
            values[runtime.names[key]] = list(map(list, value.items())) if isinstance(value, dict) else value
    if values.get("top_p") == 0:  # some runtimes refuse 0
        values["top_p"] = 1e-9
    if runtime.order_key:
        order = completed_order(settings.order)
        place = {slot: min(order.index(stage) for stage in stages) for slot, stages in runtime.slots.items()}
        for slot, stages in runtime.slots.items():
            place[slot] = min(
                (order.index(stage) for stage in stages if STAGES[stage] in settings.active), default=place[slot]
            )
        values[runtime.order_key] = sorted(place, key=place.__getitem__)
    return values


def _lost(settings: Settings, read_back: Settings) -> list[str]:
    def same(key: str) -> bool:
        ours, theirs = settings.value(key), read_back.value(key)
        spelled_otherwise = {(-1, limits.TOKENS), (0, 1e-9)}
        return bool(ours == theirs or (isinstance(ours, int | float) and (ours, theirs) in spelled_otherwise))

    keys = [key for key in SETTINGS if settings.feels(key) and not same(key)]
    # A lost stage's details go without saying.
    keys = [key for key in keys if key in SWITCHES or read_back.reads(key)]
    lost = [f"{key_label(key)}: {settings.text(key)}" for key in keys]
    if [stage for stage in settings.active if stage in read_back.active] != list(read_back.active):
        lost.append(f"Order: it runs {read_back.text('order')}")
    return lost


def _code(runtime: str, values: dict[str, Any], document: Document, prompt: str) -> str:
    model, length = document.model or "MODEL", document.max_tokens
    messages = [{"role": "system", "content": document.system}] * bool(document.system) + [
        {"role": "user", "content": prompt}
    ]
    text = {"messages": messages} if document.chat else {"prompt": prompt}
    route = "v1/chat/completions" if document.chat else "v1/completions"
    if runtime == "transformers":
        return _python(model, messages if document.chat else prompt, values, length)
    if runtime == "openai":
        body = {"model": "MODEL", "messages": messages, "max_completion_tokens": length, **values}
        return _curl("https://api.openai.com/v1/chat/completions", body, '-H "Authorization: Bearer $OPENAI_API_KEY" ')
    if runtime == "ollama":
        body = {"model": "MODEL", **text, **({} if document.chat else {"raw": True}), "stream": False}
        address = f"http://localhost:11434/api/{'chat' if document.chat else 'generate'}"
        return _curl(address, body | {"options": values | {"num_predict": length}})
    port = 8000 if runtime == "vllm" else 8080
    return _curl(f"http://localhost:{port}/{route}", {"model": model, **text, "max_tokens": length, **values})


def _curl(address: str, body: dict[str, Any], headers: str = "") -> str:
    entries = ",\n".join(f"  {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in body.items())
    return (
        f"curl {address} {headers}-H 'Content-Type: application/json' -d " + shlex.quote("{\n" + entries + "\n}") + "\n"
    )


def _python(model: str, text: Any, values: dict[str, Any], length: int) -> str:
    greedy = values["temperature"] == 0
    unused = ("temperature", *RUNTIMES["transformers"].greedy_skips) if greedy else ()
    arguments = {"max_new_tokens": length, "do_sample": not greedy} | {
        k: v for k, v in values.items() if k not in unused
    }
    if isinstance(text, str):
        inputs = f'tokenizer({text!r}, return_tensors="pt")'
    else:
        inputs = f'tokenizer.apply_chat_template({text!r}, add_generation_prompt=True, return_tensors="pt")'
    lines = [
        "from transformers import AutoModelForCausalLM, AutoTokenizer\n",
        f"tokenizer = AutoTokenizer.from_pretrained({model!r})",
        f'model = AutoModelForCausalLM.from_pretrained({model!r}, dtype="float32")',
        f"inputs = {inputs}",
        "output = model.generate(\n    **inputs,",
        *(f"    {key}={value!r}," for key, value in arguments.items()),
        ')\nprint(tokenizer.decode(output[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True))\n',
    ]
    return "\n".join(lines)
