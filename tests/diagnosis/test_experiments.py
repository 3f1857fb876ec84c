"""Sweeps and blame: their texts against plain decoding, and their verdicts against their own figures."""

import csv
import math
import re
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from playground import Refusal, Settings
from playground.diagnosis import experiments
from playground.diagnosis.trials import Outcome, Variant
from playground.diagnosis.verdicts import judge
from playground.runs.document import Document, Lane
from playground.runs.plans import Task
from playground.runs.wording import plain, worded
from playground.sampling.settings import completed_order
from tests.made_up import MadeUpModel, OneModel, ask, finish, random_settings, words
from tests.support import greedy

MODEL = MadeUpModel(3, spread=3)


def sweep(settings, length=40, **request):
    document = Document("Go", [Lane("Other"), Lane("Mine", settings)], max_tokens=length).to_dict()
    form = {"key": "frequency_penalty", "first": 0, "last": 1, "values": 3, "seeds": 3}
    return ask(OneModel(MODEL), "sweep", **{"document": document, "lane": 1} | form | request)


def test_every_result_on_the_way_is_what_a_smaller_sweep_gives():
    *results, done = sweep(Settings(temperature=0.5))
    assert done["type"] == "done" and len(results) > 3
    for result in results:
        seeds, length = map(int, re.findall(r"\d+", result["extent"]))
        assert result == sweep(Settings(temperature=0.5), length, seeds=seeds)[-2]
        for trial, value in zip(result["trials"], (0, 0.5, 1), strict=True):
            settings = Settings(temperature=0.5, frequency_penalty=value)
            assert [text["tokens"] for text in trial["texts"]] == [
                MODEL.write("Go", settings, seed, length) for seed in range(seeds)
            ]
    assert results[-1]["inputs"].startswith("Frequency penalty in Mine (temperature 0.5), after 'Go'")


def test_a_stopped_sweep_has_told_what_it_finished():
    task = Task()
    (result,) = sweep(Settings(temperature=0.5), task=task, on_event=lambda event: task.cancel())
    assert 0 < len(result["trials"][0]["texts"][0]["tokens"]) < 40


def test_damage_is_the_unpenalized_models_surprise_and_the_file_names_its_setting():
    result = sweep(Settings(temperature=0.5))[-2]
    rows = list(csv.DictReader(result["csv"].removeprefix("\ufeff").splitlines(keepends=True)))
    assert [row["frequency_penalty"] for row in rows] == ["0.0"] * 3 + ["0.5"] * 3 + ["1.0"] * 3
    tokens = result["trials"][2]["texts"][2]["tokens"]
    bits = [-math.log2(MODEL.step("Go", tokens[:at], Settings(), 0).probs[token]) for at, token in enumerate(tokens)]
    assert float(rows[-1]["damage"]) == approx(np.mean(bits), abs=1e-4)


def test_one_seed_or_a_short_text_is_said_to_be_unable_to_tell():
    assert "one seed cannot tell" in words(sweep(Settings(temperature=0.5), seeds=1, last=2)[-2]["summary"])
    assert "cannot tell what happens in a longer one" in words(sweep(Settings(), 5, last=0.01)[-2]["summary"])
    assert "cannot tell" not in words(sweep(greedy(), seeds=1, last=2)[-2]["summary"])  # no dice are rolled


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"values": 13, "seeds": 5}, "65 runs"),
        ({"values": 1}, "two different values"),
        ({"last": 9}, "frequency_penalty must be"),
        ({"key": "order"}, "not a numeric"),
        ({"lane": 3}, "no lane 4"),
    ],
)
def test_a_bad_sweep_names_its_cause(request_, cause):
    (event,) = sweep(Settings(), **request_)
    assert event["cause"] == "refused" and cause in event["message"]


def test_seeds_that_disagree_are_no_clear_difference():
    def verdict(lengths):
        base, other = (
            Variant("", Lane(), [Outcome(0, 0, 1, length, "stop", "", [length]) for length in own])
            for own in ([100] * 4, lengths)
        )
        return plain(judge(base, other).sentence(MODEL.vocabulary))

    assert (
        verdict([10, 130, 40, 120]) == "no clear difference, as 4 seeds cannot tell length −25 ± 94 tokens from chance"
    )
    assert verdict([50, 52, 48, 50]) == "length −50 ± 3 tokens"
    assert verdict([101, 99, 100, 100]) == "no clear difference"


def blame(lane, other, length=12):
    return finish(experiments.blame(MODEL, Document("Go", [lane, other], max_tokens=length), lane, other, Task()))


def test_blame_leaves_out_what_a_greedy_lane_cannot_feel_and_tries_the_prompt():
    warm = Lane("Roleplay", Settings(repetition_penalty=1.05, penalty_window=2048, temperature=0.7, top_p=0.9))
    result = blame(warm, Lane("Greedy", greedy(), prompt="Stop"))
    assert {variant.label.partition(":")[0] for variant in result.variants[1:]} == {
        "Repetition penalty",
        "Temperature",
        "Prompt",
    }
    assert "Not tried: Top-p and Window, since Greedy writes the same text" in plain(
        worded(result.claims, MODEL.vocabulary)
    )
    with pytest.raises(Refusal, match="differ in no setting"):
        blame(Lane("A", greedy(top_p=0.5)), Lane("B", greedy()))


def test_what_blame_leaves_out_really_changes_nothing():
    checked = 0
    for seed in range(25):
        random = np.random.default_rng(seed)
        lanes = {name: Lane(name, random_settings(random, 0.15)) for name in "AB"}
        for claim in blame(*lanes.values(), length=1).claims:
            for key in claim.keys if isinstance(claim, experiments.NotFelt) else ():
                own, (other,) = (
                    lanes[claim.lane].settings,
                    [lane.settings for name, lane in lanes.items() if name != claim.lane],
                )
                changed = own.replace(**{key: completed_order(other.order) if key == "order" else other.to_dict()[key]})
                assert MODEL.write("Go", changed, seed, 15) == MODEL.write("Go", own, seed, 15), (seed, key)
                checked += 1
    assert checked > 50


def test_blame_ranks_the_guilty_setting_first():
    cold = Lane("Cold", Settings(temperature=0.3))
    result = blame(replace(cold, name="Harsh", settings=cold.settings.replace(frequency_penalty=2, top_k=15)), cold, 40)
    assert [variant.label for variant in result.variants] == ["Harsh", "Frequency penalty: 2 → off", "Top-k: 15 → off"]
    assert "matters most to Harsh is Frequency penalty" in plain(worded(result.claims, MODEL.vocabulary))
