"""Each lesson's claims, on the model that it names. Lessons that sample are checked over several seeds."""

import copy
import re
from functools import cache

import pytest
from pytest import approx

from playground import generate
from playground.diagnosis import experiments
from playground.lessons.files import course, load_lesson
from playground.lessons.scenes import run_scene
from playground.runs.model import replay_tokens
from playground.runs.plans import Task
from playground.waiting import wait_for
from tests.made_up import ask
from tests.support import greedy

LESSONS, PROBLEMS = course()


@pytest.fixture(scope="module")
def lanes(shelf):
    @cache
    def staged(slug, name, seed=None):
        scene = copy.deepcopy(load_lesson(slug).scenes[name])
        scene.document.seed = scene.document.seed if seed is None else seed
        return wait_for(run_scene(scene, shelf, Task())).lanes

    return staged


def test_the_course_is_twelve_lessons_in_fifty_minutes():
    assert PROBLEMS == []
    assert [lesson.number for lesson in LESSONS] == list(range(1, 13))
    assert sum(lesson.minutes for lesson in LESSONS) == 50
    assert all({card.kind for card in lesson.cards} == {"predict", "reveal", "try", "takeaway"} for lesson in LESSONS)


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.slug)
def test_every_card_renders_with_computed_numbers(shelf, lesson):
    cards = [event for event in ask(shelf, "lesson", slug=lesson.slug) if event["type"] == "card"]
    assert len(cards) == len(lesson.cards)
    assert any(part["computed"] and re.search(r"\d", part["text"]) for card in cards for part in card["parts"])


def test_logits(lanes):
    assert lanes("logits", "plain")[0].step.row(" cat").raw == approx(0.6364, abs=1e-4)
    assert lanes("logits", "cold")[0].step.row(" cat").truncated == approx(0.8647, abs=1e-4)
    assert lanes("logits", "cut")[0].step.survivors == 2


def test_the_repeat_gets_likelier_and_entropy_collapses(lanes):
    (loop,) = lanes("loops", "loop")
    rounds = [loop.at(step) for step in range(6, 49, 7)]
    assert len(rounds) == 7
    assert rounds[-1].row(" The").raw > 1.5 * rounds[0].row(" The").raw
    assert [step.entropy for step in rounds] == sorted((step.entropy for step in rounds), reverse=True)


def test_frequency_escapes_where_presence_cannot(lanes):
    presence, frequency = lanes("presence-and-frequency", "race")
    assert presence.loops and not frequency.loops
    assert lanes("presence-and-frequency", "reward")[0].text.endswith(" the" * 10)


def test_repetition_depends_on_where_zero_lies(lanes):
    smol, gpt2 = (lanes("repetition", scene)[0].step.favourite for scene in ("smol", "gpt2"))
    assert (smol.label, gpt2.label, smol.uses) == ("␣sat", "␣sat", 2)
    assert smol.final_logit == approx(smol.logit / 1.05)
    assert gpt2.logit < -50 and gpt2.penalized / gpt2.raw < 0.1 < 0.6 < smol.penalized / smol.raw
    right, wrong = (lane.step.favourite for lane in lanes("repetition", "field"))
    assert wrong.penalized < right.penalized / 4


def test_a_loop_longer_than_the_window_survives(lanes):
    (short,), (longer,), (flat, sloped) = (lanes("window", scene) for scene in ("short", "longer", "slope"))
    assert short.loops and short.changed == 0
    assert longer.loops and "cat sat" not in longer.text
    assert flat.step.token.label != "␣sat" and sloped.loops


def test_cutting_first_leaves_the_penalty_nowhere_to_go(lanes):
    first, last = lanes("order", "both")
    assert first.step.token.label == "↵" and not first.loops
    assert last.loops and last.step.survivors == 1 and last.step.moved == 0


def test_too_much_takes_punctuation_and_then_the_plain_word(lanes):
    for seed in range(4):
        free, strong = lanes("too-much", "grammar", seed)
        assert 3 * strong.count(",") < free.count(",")
    (synonym,) = lanes("too-much", "synonym")
    assert synonym.step.favourite.label == "␣coffee" and "java" in synonym.text


def test_the_name_vanishes_only_under_the_strong_penalty(lanes):
    mild, dry, strong = (
        sum(lanes("vanished-name", "story", seed)[at].count("Mira") for seed in range(6)) for at in range(3)
    )
    assert 4 * strong < min(mild, dry)
    assert lanes("vanished-name", "story")[2].count("Mira") == 0


def test_one_loop_gives_way_to_the_next(lanes):
    (chant,) = lanes("loop-after-loop", "chant")
    assert re.search("(Non! ){5}.*？{10}！{10}", chant.text)
    assert chant.at(22).control.label == "!" != chant.at(22).token.label


def test_sequence_penalties_spare_json_but_not_a_copied_address(lanes):
    free, lz, dry = lanes("sequences", "prose")
    assert free.repetition > 1.8 * max(lz.repetition, dry.repetition)
    assert dry.step.token.label != free.step.token.label == lz.step.token.label
    assert [lane.count('"name"') >= 3 for lane in lanes("sequences", "json")] == [True, True, False]
    (address,) = lanes("sequences", "address")
    assert "https://example.org" in address.text and "2026/annual-summary-final.pdf" not in address.text


def test_the_gateway_squeezes_line_breaks_and_can_stop_early(lanes, model):
    (file,), (control, gateway), (fix,) = (lanes("gateway", scene) for scene in ("file", "suspects", "fix"))
    assert file.chance("\n", "penalized", 1800, 2000) < file.chance("\n", "raw", 1800, 2000) / 2
    assert (gateway.finish, control.finish) == ("stop", "length") and gateway.length < 10
    assert fix.changed == 0 and fix.text == control.text
    assert (
        generate(model, "The cat sat on the mat. The cat", [greedy(presence_penalty=0.2)], chat=False)[0].steps[-1].loop
    )
    intact, flattened = lanes("gateway", "flat")
    assert intact.count("\n") > 5 and flattened.count("\n") == 0


@pytest.mark.parametrize("name", ["HuggingFaceTB/SmolLM2-135M-Instruct", "HuggingFaceTB/SmolLM2-360M-Instruct"])
def test_on_most_seeds_the_gateway_damages_code_without_stopping_it(shelf, name):
    model, scene = shelf.get(name), load_lesson("gateway").scenes["suspects"]
    control, gateway = scene.document.lanes
    gateway.tokens = replay_tokens(model, scene.replays[1])
    gateway.start = len(gateway.tokens)
    penalized, free = wait_for(experiments.blame(model, scene.document, gateway, control, Task())).variants
    assert penalized.mean("damage") > 2 * free.mean("damage")
    assert sum(outcome.finish_reason == "stop" for outcome in penalized.outcomes) < 3


def test_the_prompt_comes_first_and_runtimes_differ(lanes):
    vague, penalized, better = lanes("choosing", "rain")
    assert vague.repetition > 0.5 > penalized.repetition >= better.repetition
    assert better.finish == "stop"
    changed = [sum(lanes("choosing", "ranges", seed)[at].changed for seed in range(3)) for at in range(4)]
    assert changed[0] == 0 and changed == sorted(changed)
    transformers, vllm, llama, kobold = lanes("choosing", "runtimes")
    assert transformers.text == kobold.text and transformers.changed == 0 and kobold.loops
    assert llama.count(" sat") < vllm.count(" sat")


@pytest.mark.parametrize(
    ("slug", "scene", "changes", "holds"),
    [
        ("loops", "loop", {"frequency_penalty": 0.7}, lambda lane: not lane.loops),
        ("presence-and-frequency", "reward", {"frequency_penalty": -0.5}, lambda lane: not lane.loops),
        ("repetition", "smol", {"repetition_counts_prompt": False}, lambda lane: lane.at(1).moved == 0),
        ("window", "longer", {"penalty_window": -1}, lambda lane: lane.repetition < 0.05),
        ("order", "cut", {"frequency_penalty": 2}, lambda lane: lane.changed == 0),
        ("too-much", "synonym", {"repetition_penalty": 1.2}, lambda lane: lane.text.startswith(" coffee")),
        ("vanished-name", "strong", {"repetition_penalty": 1.05}, lambda lane: lane.count("Mira") > 2),
        (
            "loop-after-loop",
            "chant",
            {"frequency_penalty": 0, "dry_multiplier": 0.8},
            lambda lane: not lane.text.startswith(" Non"),
        ),
        (
            "loop-after-loop",
            "chant",
            {"frequency_penalty": 0.6},
            lambda lane: re.match("( Non!){1,7} Non？{1,9}！", lane.text),
        ),
        (
            "sequences",
            "address",
            {"dry_multiplier": 0},
            lambda lane: "https://example.org/reports/2026/annual-summary-final.pdf" in lane.text,
        ),
    ],
)
def test_the_things_to_try_turn_out_as_the_guide_says(shelf, slug, scene, changes, holds):
    tried = load_lesson(slug).scenes[scene]
    (lane,) = tried.document.lanes
    lane.settings = lane.settings.replace(**changes)
    assert holds(wait_for(run_scene(tried, shelf, Task())).lanes[0])
