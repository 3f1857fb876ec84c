import json

import pytest

from playground import Refusal, Settings, import_preset
from playground.formats.presets.files import load_preset, preset_files
from playground.formats.presets.reading import behave_like
from playground.formats.presets.runtimes import RUNTIMES

FRONT_END = {
    "temp": 1.3,
    "top_p": 0.85,
    "typical_p": 1,
    "rep_pen": 1.12,
    "rep_pen_range": 0,
    "temperature_last": False,
    "dry_multiplier": 0.6,
    "dry_sequence_breakers": '["\\n", ";"]',
    "dry_penalty_last_n": 0,
    "mirostat_mode": 0,
    "sampler_priority": ["temperature", "top_p"],
    "samplers": ["penalties", "top_k", "tfs_z", "top_p", "temperature"],
    "sampler_order": [5, 2, 6, 0, 1, 3, 4],
}
MODELFILE = 'FROM tiny\n# PARAMETER top_k 3\nTEMPLATE """\nPARAMETER top_p 0.1\n"""\nparameter Temperature "0.4"\nPARAMETER repeat_last_n -1\n'
LM_STUDIO = {"operation": {"fields": [
    {"key": "llm.prediction.temperature", "value": 0.6},
    {"key": "llm.prediction.topPSampling", "value": {"checked": False, "value": 0.5}},
    {"key": "llm.prediction.llama.presencePenalty", "value": {"checked": True, "value": 0.3}},
]}}  # fmt: skip


def read(source, runtime=None):
    return import_preset(source if isinstance(source, str) else json.dumps(source), runtime)


def running(imported):
    return [stage.name for stage in imported.settings.active]


@pytest.mark.parametrize(
    ("source", "runtime", "expected"),
    [
        ({"name": "Mine", "top_p": 0.9}, None, {"top_p": 0.9, "top_k": 0, "penalty_window": -1}),
        ("top_p: 0.9\nrepetition_penalty: 1.1", "text-generation-webui", {"penalty_window": 1024, "additive_counts_prompt": True}),
        ("do_sample=False\ntemperature=0.7", "text-generation-webui", {"temperature": 0}),
        ("temperature:\n  override: 0.4\n  force: true", "text-generation-webui", {"temperature": 0.4}),
        ({"do_sample": True, "temperature": 0.6, "eos_token_id": [1, 2]}, "transformers", {"temperature": 0.6, "top_k": 50}),
        ({"temperature": 0.6, "typical_p": 0.5, "eos_token_id": 2}, "transformers", {"temperature": 0, "typical_p": 1}),
        ({"model": "m", "messages": [], "frequency_penalty": 0.4}, "openai", {"frequency_penalty": 0.4, "additive_counts_prompt": False}),
        ({"model": "m", "prompt": "", "top_k": -1, "min_p": 0.1}, "vllm", {"top_k": 0, "min_p": 0.1}),
        ({"repeat_penalty": 1.1, "top_n_sigma": -1}, "llama.cpp", {"penalty_window": 64, "top_k": 40, "min_p": 0.05, "top_n_sigma": 0}),
        ({"n_predict": 5, "logit_bias": [[" a", False]]}, "llama.cpp", {"logit_bias": {" a": -100}}),
        ({"rep_pen": 1.1, "repeat_penalty": 1.2, "rep_pen_slope": 7}, "koboldcpp", {"repetition_penalty": 1.2, "repetition_slope": 1, "top_k": 100}),
        ({"rep_pen": 1, "messages": [], "frequency_penalty": 0.3}, "koboldcpp", {"presence_penalty": 0.3, "frequency_penalty": 0}),
        ({"model": "m", "options": {"repeat_penalty": 1.2}}, "ollama", {"repetition_penalty": 1.2, "top_p": 0.9, "min_p": 0}),
        (MODELFILE, "ollama", {"temperature": 0.4, "top_k": 40, "top_p": 0.9, "penalty_window": -1}),
        (LM_STUDIO, "llama.cpp", {"temperature": 0.6, "top_p": 1, "presence_penalty": 0.3}),
        ({"inference_params": {"temp": 0.2}}, "llama.cpp", {"temperature": 0.2}),
        ({"instruct": {}, "preset": FRONT_END}, "text-generation-webui", {"temperature": 1.3}),
        ({"openai_max_context": 1, "temperature": 0.9, "top_k": 0}, "openai", {"temperature": 0.9}),
        ("llama-cli -m a.gguf --temp 0.5 \\\n --repeat_penalty=1.2 --repeat-last-n -1", "llama.cpp", {"temperature": 0.5, "repetition_penalty": 1.2, "penalty_window": -1}),
        ("main.exe -m C:\\a.gguf ^\r\n --top-k 7 --dry-sequence-breaker ';' --dry-sequence-breaker '\\n'", "llama.cpp", {"top_k": 7, "dry_breakers": [";", "\n"]}),
        ('command:\n  - "--top-p"\n  - "0.5"', "llama.cpp", {"top_p": 0.5}),
        ('ARGS="--top-k 9"\nllama-server $ARGS', "llama.cpp", {"top_k": 9}),
        ("[*]\ntop-k = 20\n[story]\ntemp = 1.1", "llama.cpp", {"top_k": 20, "temperature": 1.1}),
        ('curl localhost/v1 -d "{\\"model\\": \\"m\\", \\"top_p\\": 0.3}"', "openai", {"top_p": 0.3}),
        ('curl localhost -d @- <<EOF\n{"prompt": "a\nb", "n_predict": 3, "top_k": 2}\nEOF', "llama.cpp", {"top_k": 2}),
    ],
)  # fmt: skip
def test_each_format_is_read_by_its_runtimes_rules(source, runtime, expected):
    imported = read(source)
    assert imported.runtime == runtime
    assert {key: imported.settings.to_dict()[key] for key in expected} == expected


@pytest.mark.parametrize(
    ("runtime", "window", "order"),
    [
        (None, -1, ["repetition", "dry", "temperature", "top_p"]),
        ("llama.cpp", 0, ["repetition", "top_p", "temperature"]),
        ("koboldcpp", 1, ["dry", "temperature", "top_p", "repetition"]),
        ("vllm", -1, ["repetition", "temperature", "top_p"]),
    ],
)
def test_one_file_means_something_else_in_each_runtime(runtime, window, order):
    imported = read(FRONT_END, runtime)
    assert imported.settings.penalty_window == window
    assert [stage for stage in running(imported) if stage != "top_k"] == order
    assert imported.runtime not in imported.alternatives and len(imported.alternatives) == 4


def test_every_sampler_key_is_reported_and_nothing_else_is_kept():
    imported = read(
        FRONT_END | {"mirostat_mode": 2, "num_beams": 4, "tfs": 1, "proxy_password": "hunter2", "prompt": "private"}
    )
    statuses = {report.key: report.status for report in imported.keys}
    assert statuses.keys() >= FRONT_END.keys()
    assert (statuses["rep_pen"], statuses["typical_p"], statuses["tfs"]) == ("applied", "neutral", "neutral")
    assert imported.unsupported == ["mirostat_mode", "num_beams"]
    assert read(imported.preset.to_json()).lacking == ["Mirostat", "beam search"]
    assert "hunter2" not in repr(imported) and "private" not in repr(imported)


def test_another_models_token_ids_are_not_supported():
    imported = read({"model": "m", "logit_bias": {"50256": -100}})
    assert (imported.unsupported, imported.settings.logit_bias) == (["logit_bias"], {})


@pytest.mark.parametrize(
    ("source", "warning"),
    [
        ({"model": "m", "presence_penalty": 1.1}, "wrong field"),
        (
            {"dry_multiplier": 0.8, "samplers": ["top_k", "temperature"]},
            "dry_multiplier is set, but samplers leaves its stage out",
        ),
        ("llama-cli --repeat-penalty 1.2 --sampling-seq kpt", "repeat_penalty is set"),
        ("top_p: 0.9\nrepetiton_penalty: 1.1", "meant to be repetition_penalty"),
    ],
)
def test_classic_slips_are_pointed_out(source, warning):
    assert warning in " ".join(read(source).warnings)


@pytest.mark.parametrize("source", [FRONT_END, {"name": "Mine", "top_k": 5, "dry_breakers": [";"], "order": ["top_k"]}])
def test_files_as_people_save_them(source):
    text = json.dumps(source, indent=2)
    quoted = {key: str(value) if isinstance(value, int | float) else value for key, value in source.items()}
    nested = {key: json.dumps(value) if isinstance(value, list) else value for key, value in source.items()}
    for variant in (
        "\ufeff" + text,
        text.replace("\n", "\r\n"),
        json.dumps(text),
        f"```json\n// mine\n{text}\n```",
        text.replace("  ", "\u00a0 "),
        source | {"min_p": None},
        quoted,
        nested,
    ):
        assert read(variant).settings == read(source).settings


@pytest.mark.parametrize("breakers", [["\n", ":"], '["\\n",":"]', '"\\n", ":"'])
def test_breakers_in_any_spelling(breakers):
    assert read({"n_predict": 1, "dry_sequence_breakers": breakers}).settings.dry_breakers == ("\n", ":")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("", "empty"),
        ("Dear diary", "no keys and values"),
        ('{"top_p": 0.9,', "not valid JSON.*line 1"),
        ("[" * 100_000, "nested too deeply"),
        ("a: " + "[" * 100_000, "deep nesting"),
        ("a: " + "[" * 99 + "]" * 99, "nesting"),
        ("a: &a [1]\ntop_p: [*a, *a]", "aliases"),
        ("top_p: !!python/object/apply:os.getpid []", "top_p must be"),
        ("top_p: 0,9", "decimal point"),
        ({"colour": "red"}, "No sampler setting"),
        ({"name": "Mine", "top_p": 1, "frequncy_penalty": 1}, "frequncy_penalty"),
        ({"temp": 1, "rep_pen": 1, "freq_pen": 9}, "freq_pen must be a number from -2 to 2"),
        ({"phrase_rep_pen": "off", "repetition_penalty": 3}, "NovelAI"),
        ([{"temp": 1}, {"temp": 2}], "list of 2"),
        ("[a]\ntemp = 1\n[b]\ntemp = 2", "2 presets"),
        (" " * 1_000_001, "1 MB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_anything_else_gets_its_cause(source, cause):
    with pytest.raises(Refusal, match=cause):
        read(source)


def test_an_unknown_runtime_is_named():
    with pytest.raises(Refusal, match="runtime must be one of"):
        read({"top_p": 1}, "abacus")


def test_behaving_like_a_runtime_keeps_the_numbers():
    settings = Settings(frequency_penalty=0.5, temperature=0.7, top_p=0.9)
    like = {name: behave_like(settings, name) for name in RUNTIMES}
    assert all(own.settings.top_p == 0.9 and own.settings.temperature == 0.7 for own in like.values())
    assert [name for name, own in like.items() if own.unsupported] == ["transformers", "koboldcpp"]
    assert running(like["llama.cpp"]) == ["frequency", "top_k", "top_p", "min_p", "temperature"]


def test_shipped_presets():
    names = "off greedy long-report marketing customer-support roleplay ctrl creative-window dry lz truncate-first over-penalized"
    assert set(names.split()) <= preset_files().keys()
    for slug, path in preset_files().items():
        preset = load_preset(slug)
        assert preset.description
        assert read(path.read_text()).settings == read(preset.to_json()).settings == preset.settings
