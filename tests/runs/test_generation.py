from concurrent.futures import CancelledError

import pytest
import torch
from pytest import approx

from playground import Refusal, Settings, apply_chain, generate
from playground.runs.generation import recorded_runs
from playground.runs.model import replay_tokens
from playground.runs.plans import Plan, Task
from playground.waiting import wait_for
from tests.support import CAT, greedy, recorded_cases

LANES = [
    greedy(),
    Settings(temperature=0.7, top_p=0.9),
    Settings(frequency_penalty=0.5, min_p=0.1),
    greedy(dry_multiplier=0.8, xtc_probability=0.3),
]


@pytest.mark.parametrize("case", recorded_cases("llamacpp-greedy.jsonl"))
def test_llama_cpp_recorded_greedy_runs(model, case):
    (run,) = generate(model, case["prompt"], [Settings(**case["settings"])], max_tokens=len(case["tokens"]), chat=False)
    assert run.tokens == case["tokens"]


@pytest.mark.parametrize("together", [False, True])
def test_tokens_and_rows_are_those_of_plain_decoding(model, reference, together):
    prompt = f"Count: one, two, one, two, {'one' if together else 'and'}"
    batches = [LANES] if together else [[lane] for lane in LANES]
    for run in [
        run for lanes in batches for run in generate(model, prompt, lanes, [3, 4][: 1 + together], 40, chat=False)
    ]:
        with torch.inference_mode():
            logits = reference(torch.tensor([run.prompt_ids + run.tokens])).logits[0, len(run.prompt_ids) - 1 :]
        for step in run.steps:
            trace = apply_chain(
                logits[step.index], run.prompt_ids, run.tokens[: step.index], run.settings, run.seed, model.vocabulary
            )
            assert step.token == trace.token
            assert [row.raw for row in step.rows] == approx(
                [logits[step.index].softmax(0)[row.token].item() for row in step.rows], abs=1e-4
            )


def test_a_loop_takes_few_passes(model):
    before = model.engine.batcher.passes
    (run,) = generate(model, "Row, row, row. Row, row, row. Row, row, row.", [greedy()], chat=False)
    assert len(run.tokens) == 128
    assert model.engine.batcher.passes - before < 32


def test_chat_mode_stops_and_uses_the_system_message(model):
    (run,) = generate(model, "Say hi.", [greedy()], system="You are brief.")
    assert model.vocabulary.text(run.prompt_ids).startswith("<|im_start|>system\nYou are brief.<|im_end|>")
    assert (run.finish_reason, model.vocabulary.label(run.tokens[-1])) == ("stop", "<|im_end|>")
    assert "<|" not in run.text
    assert [step.token for step in run.steps] == run.tokens


def test_new_settings_mark_given_tokens_without_a_pass(model):
    (loop,) = generate(model, CAT, [greedy()], max_tokens=30, chat=False)
    settings = greedy(frequency_penalty=2, top_p=0.3)
    wait_for(recorded_runs(model, [Plan(loop.prompt_ids, greedy(), 0, loop.tokens)], Task()))
    before = model.engine.batcher.passes
    (run,) = wait_for(recorded_runs(model, [Plan(loop.prompt_ids, settings, 0, loop.tokens)], Task()))
    assert model.engine.batcher.passes == before
    assert [step.drawn for step in run.steps].index(False) == 12


def test_a_closed_gate_gives_the_unpenalized_tokens(model):
    plain = Settings(temperature=0.7)
    free, gated = generate(
        model, "Describe a harbour.", [plain, plain.replace(frequency_penalty=2, only_when_looping=True)], max_tokens=60
    )
    assert free.tokens == gated.tokens


def test_cancelling_frees_the_lane(model):
    task = Task()
    plan = Plan([5, 6, 7], Settings(), 0, until=4000, watch=lambda trace, token: task.cancel())
    with pytest.raises(CancelledError):
        wait_for(task.play(model, [plan]))
    generate(model, "Hi", [greedy()], max_tokens=3)
    assert all(lane.owner is not task for lane in model.engine.batcher.active)


def test_replayed_text_keeps_its_bytes(model):
    text = "def f():\r\n\tif x:\n        return '😊 中文 مرحبا <|im_end|>'  \n"
    tokens = replay_tokens(model, text)
    assert "".join(map(model.vocabulary.reader(), tokens)) == text
    assert not model.vocabulary.stops & set(tokens)
    with pytest.raises(Refusal, match=r"no token for '\\x04' on line 2"):
        replay_tokens(model, "a\nb\x04")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"prompt": " \n"}, "prompt is empty"),
        ({"prompt": None}, "prompt must be text"),
        ({"prompt": "\ud83d"}, "half of a character"),
        ({"prompt": "word " * 5000}, "4,096"),
        ({"prompt": "x" * 10**7}, "100,000"),
        ({"max_tokens": 0}, "max_tokens"),
        ({"max_tokens": 4090}, "4,096"),
        ({"seeds": range(65)}, "limit is 64"),
        ({"seeds": range(10**12)}, "limit is 64"),
        ({"seeds": [-1]}, "seeds"),
        ({"settings": []}, "settings"),
        ({"settings": [{"top_p": 1}]}, "settings"),
    ],
)
def test_bad_input_names_its_cause(model, changes, cause):
    with pytest.raises(Refusal, match=cause):
        generate(model, **{"prompt": "Hello", "settings": [Settings()]} | changes)


def test_a_model_with_a_shorter_context_has_a_lower_limit(shelf):
    with pytest.raises(Refusal, match="1,024"):
        generate(shelf.get("openai-community/gpt2"), "Hello", [Settings()], max_tokens=1024)
    with pytest.raises(Refusal, match="not offered"):
        shelf.get("someone/else")
