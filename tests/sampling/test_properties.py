import math
import re
import sys

import numpy as np
import pytest
from pytest import approx

from playground import Settings, apply_chain
from playground.actions.events import to_json
from playground.actions.steps import step_event
from playground.runs.records import record
from playground.sampling.chart_plan import CHARTS
from playground.sampling.settings import SETTINGS
from playground.sampling.stages import STAGES
from playground.sampling.vocabulary import Vocabulary


def random_settings(random, extreme):
    values = {"order": random.permutation(list(STAGES)).tolist()}
    for key, declared in SETTINGS.items():
        if isinstance(declared.default, bool):
            values[key] = bool(random.random() < 0.3)
        elif declared.slider and random.random() < 0.4:
            ends = [declared.low + 1e-300 * declared.above_low, min(declared.high, 1e12)]
            value = random.choice(ends) if extreme else random.uniform(*declared.slider[:2])
            values[key] = type(declared.default)(value)
    return Settings(**values, logit_bias={"1": random.uniform(-100, 100)}, penalty_exempt=["2"], dry_breakers=["3"])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(400))
def test_any_settings_give_a_distribution_and_a_whole_record(seed):
    random = np.random.default_rng(seed)
    size = random.choice([1, 5, 40, 3000])
    logits = random.normal(random.choice([-90, 0, 20]), random.choice([0, 1, 30]), size).astype(np.float32)
    logits[1:][random.random(size - 1) < 0.1 * (seed % 3)] = -np.inf
    original = logits.copy()
    ids = (random.integers(0, min(size, 6), 12).tolist() * 30)[: random.choice([0, 1, 9, 300])]
    settings, vocabulary = random_settings(random, extreme=seed % 2), Vocabulary(map(str, range(size)))

    trace = apply_chain(logits, ids[:4], ids[4:], settings, seed, vocabulary)
    assert np.array_equal(logits, original)
    assert trace.probs.sum() == approx(1)
    assert np.isfinite(trace.probs).all()
    assert trace.probs[trace.token] > 0
    assert not trace.probs[logits == -np.inf].any()

    step = record(trace, 0)
    for chart in CHARTS:
        assert sum(getattr(row, chart) for row in step.rows) + step.others[chart] == approx(1, abs=1e-5)
        assert max(getattr(row, chart) for row in step.rows) == approx(trace.chart(chart).probs.max())
        assert math.isfinite(step.entropy[chart])
    told = to_json(step_event(0, trace, 0, [], vocabulary)).decode()
    assert not re.search(r"\b(nan|inf)\b", told)


def test_neutral_settings_change_nothing():
    logits = np.random.default_rng(0).normal(0, 4, 500)
    expected = np.exp(logits) / np.exp(logits).sum()
    np.testing.assert_allclose(apply_chain(logits, [1, 2], [1, 2, 1, 2], Settings()).probs, expected, atol=1e-6)


@pytest.mark.parametrize("varied", ["seed", "step"])
def test_draws_follow_the_charted_probabilities(varied):
    settings, draws = Settings(temperature=1.5, top_k=4, repetition_penalty=1.5), 4000

    def trace(index):
        seed, step = (index, 0) if varied == "seed" else (7, index)
        return apply_chain([3, 2, 1, 0, -1], [0], np.zeros(step, int), settings, seed)

    counts = np.bincount([trace(index).token for index in range(draws)], minlength=5)
    expected = trace(0).probs[:4] * draws
    assert counts[4] == 0
    assert ((counts[:4] - expected) ** 2 / expected).sum() < 16.3  # chi-squared, 3 degrees of freedom, 99.9%


def test_xtc_fires_at_its_probability():
    fired = [apply_chain([1, 0.9], [], [], Settings(xtc_probability=0.3), seed).probs[0] == 0 for seed in range(2000)]
    assert np.mean(fired) == approx(0.3, abs=0.035)


def test_shared_dice_part_only_where_the_settings_make_them():
    logits = np.random.default_rng(1).normal(0, 2, 200)
    for seed in range(200):
        free, cut = (apply_chain(logits, [], [], settings, seed) for settings in (Settings(), Settings(top_k=20)))
        assert (cut.token == free.token) == (cut.probs[free.token] > 0)


def test_the_dice_never_change():
    """Stored links count on it: other dice would show their tokens as given."""
    assert [apply_chain(np.zeros(1000), [], [0] * step, Settings(), 5).token for step in range(4)] == [
        409,
        404,
        724,
        143,
    ]


def common_suffix(first, second):
    return next((k for k, (a, b) in enumerate(zip(first[::-1], second[::-1], strict=False)) if a != b), len(first))


@pytest.mark.parametrize("seed", range(150))
def test_dry_and_lz_agree_with_their_definitions(seed):
    random = np.random.default_rng(seed)
    ids = random.choice(5, random.integers(1, 9), p=[0.4, 0.3, 0.2, 0.05, 0.05]).tolist() * random.integers(1, 9)
    ids = random.integers(0, 3, random.integers(0, 30)).tolist() + ids
    window, allowed, buffer = (int(random.integers(low, high)) for low, high in ((1, 70), (0, 4), (1, 6)))
    text = ids[-window:]
    since_breaker = text[::-1].index(4) if 4 in text else len(text)
    dry, lz = np.zeros(64), np.zeros(64)
    for at in range(1, len(text)):
        token, match = text[at], common_suffix(text[:at], text)
        if token != 4 and min(match, since_breaker) >= allowed:
            dry[token] = max(dry[token], 0.8 * 1.3 ** (min(match, since_breaker) - allowed))
        if at >= buffer:
            length = 1 + min(match, buffer)
            lz[token] = max(lz[token], 6 - (math.log2(len(text) - at + 1) + math.log2(length)) / length)

    vocabulary = ["a", "b", "c", "d", ":"] + ["e"] * 59
    for expected, settings in (
        (dry, Settings(dry_multiplier=0.8, dry_base=1.3, dry_allowed_length=allowed, dry_window=window)),
        (lz, Settings(lz_strength=1, lz_window=window, lz_buffer=buffer)),
    ):
        charged = -apply_chain(np.zeros(64), [], ids, settings, vocabulary=vocabulary).final.logits
        np.testing.assert_allclose(charged, expected, rtol=1e-5)


@pytest.mark.parametrize("unit", [[1], [1, 2], [1] * 30 + [2]])
@pytest.mark.parametrize(
    "settings",
    [Settings(dry_multiplier=10), Settings(dry_multiplier=1, dry_base=1), Settings(lz_strength=1, lz_window=4000)],
)
def test_long_repeats_stay_finite_and_take_linear_work(settings, unit):
    def lines_run(length):
        count = 0

        def tracer(frame, event, argument):
            nonlocal count
            count += 1
            return tracer

        previous = sys.gettrace()
        sys.settrace(tracer)
        try:
            trace = apply_chain(np.zeros(4), [], (unit * length)[:length], settings)
        finally:
            sys.settrace(previous)
        assert np.isfinite(trace.final.logits).all()
        return count

    assert lines_run(4000) < 5 * lines_run(1000)
