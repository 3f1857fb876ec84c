"""Partings, findings and experiments, on the real model."""

import pytest

from playground import Refusal, Settings
from playground.diagnosis import experiments
from playground.diagnosis.findings import ending, findings, movers
from playground.diagnosis.measurements import survey
from playground.diagnosis.parting import differing_keys, explain_parting, parting_step
from playground.runs.document import Document, Lane
from playground.runs.model import replay_tokens
from playground.runs.plans import Task
from tests.support import CAT, CODE, greedy

WARM = Settings(temperature=0.7, top_p=0.9)
TODO = "Write a command-line to-do program in Python."
MIRA = "Mira was a pilot. Mira loved her ship, and the crew loved Mira. One night, Mira saw a light on the water."


def written(model, prompt, *lanes, replay="", chat=False, max_tokens=60, seed=0):
    given = replay_tokens(model, replay)
    tracks = [
        lane if isinstance(lane, Lane) else Lane(f"L{at}", lane, given, len(given)) for at, lane in enumerate(lanes)
    ]
    document = Document(prompt, tracks, chat=chat, max_tokens=max_tokens, seed=seed)
    for lane, tokens in zip(
        tracks, Task().play(model, [document.fresh_plan(model, lane) for lane in tracks]), strict=True
    ):
        lane.tokens = tokens
    return document


def found(model, *arguments, **details):
    (own,) = survey(model, written(model, *arguments, **details), Task())
    return {finding.title: "".join(finding.evidence) for finding in findings(own)}


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        (greedy(top_k=5), greedy(frequency_penalty=0.7), "Frequency penalty is responsible"),
        (greedy(repetition_penalty=1.3, penalty_window=6), greedy(repetition_penalty=1.3), "Window is responsible"),
        (
            greedy(frequency_penalty=1, top_p=0.4),
            greedy(frequency_penalty=1, top_p=0.4).swapped(),
            "Order is responsible",
        ),
        (greedy(), Lane("Other", greedy(), prompt="A dog"), "prompts differ"),
        (greedy(), Lane("Other", greedy(), [500], 1), "given, not drawn"),
    ],
)
def test_the_parting_names_its_cause(model, first, second, cause):
    document = written(model, CAT, first, second, max_tokens=20)
    assert cause in "".join(
        explain_parting(model, document, parting_step([lane.tokens for lane in document.lanes]), Task())
    )


def test_only_differences_that_can_matter_are_listed():
    assert differing_keys([Settings(top_p=0.5), Settings(top_p=0.6, order=["top_p"])]) == ["top_p"]


def test_a_loop_has_its_period_its_start_and_its_collapse(model):
    report = found(model, "The cat sat on the mat. The cat", greedy())
    assert (
        "every 7 tokens, from the prompt to the end. With penalties off the text loops too" in report["The text loops"]
    )
    assert "Entropy collapses" in report


def test_one_loop_after_another(model):
    report = found(model, "Is that right? Non! Non! Non! Non! Non!", greedy(frequency_penalty=0.3), max_tokens=96)
    assert "then “？”, then “！”" in report["One loop gives way to the next"]


def test_squeezed_punctuation_and_name(model):
    assert "Squeezed out: punctuation" in found(
        model, "Write a paragraph about coffee.", WARM.replace(repetition_penalty=1.5), chat=True, max_tokens=110
    )
    assert "Squeezed out: the name Mira" in found(
        model, MIRA, WARM.replace(repetition_penalty=1.3), max_tokens=80, seed=2
    )


def test_squeezed_code_and_a_stop_that_the_penalty_caused(model):
    document = written(model, TODO, Settings(frequency_penalty=0.1, top_p=0.95), replay=CODE, chat=True, seed=2)
    (own,) = survey(model, document, Task())
    assert {"Squeezed out: line breaks", "Squeezed out: indentation", "A penalty caused the stop"} <= {
        f.title for f in findings(own)
    }
    assert "".join(ending(own)) == "3 tokens (stop). With penalties off: 60 tokens (length)."
    assert "↵[7␣]" in [model.vocabulary.label(token) for token, _ in movers(own)["lost"]]


def test_a_stop_that_the_penalty_prevented(model):
    assert "A penalty prevented the stop" in found(
        model, "Say hi.", greedy(repetition_penalty=1.5), chat=True, replay="Hello! How can I help you today?"
    )


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        (greedy(frequency_penalty=1, penalty_window=0), "window is 0"),
        (greedy(presence_penalty=0.01), "never enough to change a pick"),
        (greedy(lz_strength=0.15), "buffer of 32"),
        (greedy(presence_penalty=1, only_when_looping=True), "none was"),
        (Settings(top_k=3, min_p=1e-9), "Earlier stages left nothing"),
        (greedy(top_p=0.5), "Temperature 0 takes the best"),
        (greedy(logit_bias={"not one token": 5}), "single token"),
    ],
)
def test_a_setting_that_did_nothing_says_why(model, settings, why):
    assert why in " ".join(found(model, "Describe a harbour.", settings, chat=True, max_tokens=24).values())


def test_healthy_prose_and_ordinary_code_get_no_finding(model):
    assert (
        found(model, "Why is sleep important?", WARM.replace(repetition_penalty=1.05), chat=True, max_tokens=120) == {}
    )
    assert found(model, TODO, WARM.replace(presence_penalty=0.2), replay=CODE, chat=True, max_tokens=100, seed=1) == {}


def test_blame_ranks_the_guilty_setting_first(model):
    document = written(
        model,
        CAT,
        Settings(temperature=0.3),
        Settings(temperature=0.3, repetition_penalty=1.3, top_k=500),
        max_tokens=40,
    )
    result = experiments.blame(model, document, document.lanes[1], document.lanes[0], Task())
    base, guilty, innocent = result.variants
    assert guilty.label == "Repetition penalty: 1.3 → off"
    assert experiments.differences(base, guilty)["damage"].clear
    assert experiments.verdict(base, innocent)[0].startswith("no clear difference")


def test_a_sweep_trades_repetition_for_damage(model):
    document = written(model, CAT, Settings(temperature=0.3), max_tokens=40)
    first, _, last = experiments.sweep(
        model, document, document.lanes[0], "repetition_penalty", [1, 1.4, 3], 3, Task()
    ).variants
    assert first.mean("repetition") > last.mean("repetition") + 30
    assert first.mean("damage") < last.mean("damage")
    assert [outcome.seed for outcome in last.outcomes] == [0, 1, 2]
    with pytest.raises(Refusal, match=r"65 runs.*limit is 64"):
        experiments.sweep(model, document, document.lanes[0], "top_p", [0, 1, 13], 5, Task())


def test_seeds_that_disagree_are_no_clear_difference():
    def variant(lengths):
        return experiments.Variant(
            "", Settings(), [experiments.Outcome(0, 0, 1, length, "stop", "", [length]) for length in lengths]
        )

    base = variant([100] * 4)
    assert experiments.verdict(base, variant([10, 130, 40, 120])) == ["no clear difference"]
    assert "".join(experiments.verdict(base, variant([50, 52, 48, 50]))) == "length −50.0 ± 2.6 tokens"
