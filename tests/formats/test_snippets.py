import json
import subprocess

import numpy as np
import pytest

from playground import Settings, apply_chain, generate, import_preset
from playground.formats.presets.files import load_preset, preset_files
from playground.formats.presets.reading import behave_like
from playground.formats.presets.writing import EXPORTS, snippet
from playground.runs.document import Document, Lane
from tests.support import CAT, HOSTILE, greedy

EVERYTHING = Settings(
    repetition_penalty=1.1, frequency_penalty=0.2, presence_penalty=-0.3, penalty_window=20, dry_multiplier=0.5, dry_breakers=["'"],
    no_repeat_ngram_size=4, temperature=1.2, top_k=30, top_p=0.97, min_p=0.001, typical_p=0.99, logit_bias={"7": 2},
)  # fmt: skip


def exported(runtime, settings, prompt="Hello", **details):
    return snippet(runtime, Document(prompt, [Lane(settings=settings)], **details))


@pytest.mark.parametrize("runtime", EXPORTS)
@pytest.mark.parametrize("settings", [EVERYTHING, *(load_preset(slug).settings for slug in preset_files())])
def test_what_a_runtime_can_express_survives_export_and_import(runtime, settings):
    native = behave_like(settings, runtime).settings
    result = exported(runtime, native)
    assert result.cannot_express == []
    random = np.random.default_rng(0)
    step = random.normal(0, 2, 50), random.integers(0, 9, 30), random.integers(0, 9, 30)
    texts = list(map(str, range(50)))
    ours, theirs = (
        apply_chain(*step, own, vocabulary=texts).probs
        for own in (native, import_preset(result.code, runtime).settings)
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-6)


def test_each_snippet_says_what_is_lost():
    settings = Settings(
        frequency_penalty=0.5, penalty_window=32, dry_multiplier=0.8, top_p=0.9, order=["top_p", "frequency", "dry"]
    )
    assert exported("openai", settings).cannot_express == ["DRY: 0.8", "Window: 32", "Order: it runs frequency → top-p"]
    assert "Responses API" in exported("openai", settings).note
    assert exported("llama.cpp", settings.replace(additive_counts_prompt=True)).cannot_express == []
    assert '"repeat_last_n": 4096' in exported("llama.cpp", Settings(repetition_penalty=1.1)).code


@pytest.mark.parametrize("runtime", [runtime for runtime in EXPORTS if runtime != "transformers"])
def test_a_shell_passes_the_prompt_through_as_text(runtime):
    prompt = HOSTILE + "\n`id` \\ 😊"
    script = 'curl() { printf %s "${@: -1}"; }\n' + exported(runtime, Settings(), prompt).code
    body = subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=True).stdout
    assert json.loads(body)["messages"] == [{"role": "user", "content": prompt}]


@pytest.mark.parametrize(("prompt", "chat"), [(CAT, False), (HOSTILE, True)])
def test_the_transformers_snippet_gives_our_greedy_text(model, capsys, prompt, chat):
    settings = greedy(repetition_penalty=1.2, no_repeat_ngram_size=3)
    exec(exported("transformers", settings, prompt, model=model.name, chat=chat, max_tokens=24).code, {})
    assert capsys.readouterr().out == generate(model, prompt, [settings], max_tokens=24, chat=chat)[0].text + "\n"
