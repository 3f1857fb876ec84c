"""Cases that can be checked by hand: each runtime's worked examples, and faults that other samplers have had."""

import math
import string

import numpy as np
import pytest
from pytest import approx

from playground import Settings, apply_chain
from playground.runs.records import record

Z = [3, 2, 1, 0, -1]
LETTERS = [*string.ascii_lowercase, ":", "::", "):"]


def logits_after(logits, prompt=(), output=(), vocabulary=None, **settings):
    return apply_chain(logits, prompt, output, Settings(**settings), vocabulary=vocabulary).final.logits.tolist()


def probs(logits, prompt=(), output=(), **settings):
    return apply_chain(logits, prompt, output, Settings(**settings)).probs.tolist()


ALL_THREE = {"repetition_penalty": 1.25, "frequency_penalty": 0.1, "presence_penalty": 0.5}
COUNTING = {"frequency_penalty": 0.5, "additive_counts_prompt": True}
SLOPED = {"repetition_penalty": 1.2, "repetition_slope": 0.5}


@pytest.mark.parametrize(
    ("logits", "prompt", "output", "settings", "expected"),
    [
        ([2, -1], [], [0, 0, 0, 1], ALL_THREE, [0.8, -1.85]),
        ([2, 0], [0, 0, 1], [0], {"frequency_penalty": 0.5}, [1.5, 0]),
        ([2, 0], [0, 0, 1], [0], COUNTING | {"penalty_window": 64}, [0.5, -0.5]),
        ([2, 0], [0, 0, 1], [0], COUNTING | {"penalty_window": 2}, [1.5, -0.5]),
        ([2, 0], [0, 0, 1], [0], COUNTING | {"penalty_window": 0}, [2, 0]),
        ([2, 0], [0, 0, 1], [0], COUNTING | {"penalty_window": -1}, [0.5, -0.5]),
        ([2.2] * 4, [], [0, 1, 2, 3], SLOPED | {"penalty_window": 4}, [2, 2, 1.8333, 1.8333]),
        ([2.2] * 4, [], [1, 2, 3], SLOPED | {"penalty_window": 320}, [2.2, 1.8333, 1.8333, 1.8333]),
        ([2, 0], [0, 0, 0], [], {"frequency_penalty": 0.5, "presence_penalty": 0.5}, [2, 0]),
        ([2, 0], [0, 0, 0], [], COUNTING | {"presence_penalty": 0.5}, [0, 0]),
        ([2, 0], [0], [], {"repetition_penalty": 2, "repetition_counts_prompt": False}, [2, 0]),
        ([5, 0], [0], [], {"repetition_penalty": 5}, [1, 0]),
        ([-2, 0], [0] + [1] * 19, [], {"repetition_penalty": 1.5, "penalty_window": 20}, [-3, 0]),
        ([-2, 0], [0] + [1] * 24, [], {"repetition_penalty": 1.5, "penalty_window": 20}, [-2, 0]),
        ([-2, 0], [0] + [1] * 24, [], {"repetition_penalty": 1.5, "penalty_window": 128}, [-3, 0]),
        ([0, 0, 0], [0, 1, 2], [0, 1], {"no_repeat_ngram_size": 3}, [0, 0, -math.inf]),
    ],
)
def test_penalty_arithmetic(logits, prompt, output, settings, expected):
    assert logits_after(logits, prompt, output, **settings) == approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("logits", "seen", "settings", "expected"),
    [
        ([2, 1], [0], {"repetition_penalty": 1.25}, [0.6457, 0.3543]),
        ([12, 11], [0], {"repetition_penalty": 1.25}, [0.1978, 0.8022]),
        ([-8, -9], [0], {"repetition_penalty": 1.25}, [0.2689, 0.7311]),
        ([-2, -2.5], [0], {"repetition_penalty": 1.5}, [0.3775, 0.6225]),
        ([0, 1, 2], [1, 2], {"repetition_penalty": 1.2}, [0.1163, 0.2677, 0.6160]),
        ([10, 11, 12], [1, 2], {"repetition_penalty": 1.2}, [0.4107, 0.1785, 0.4107]),
        ([5, 4.5], [0], {"repetition_penalty": 1.3}, [0.3421, 0.6579]),
        (Z, [], {"temperature": 2}, [0.4287, 0.2600, 0.1577, 0.0956, 0.0580]),
        (Z, [], {"temperature": 2, "top_p": 0.9}, [0.4551, 0.2760, 0.1674, 0.1015, 0]),
        (Z, [], {"temperature": 2, "top_p": 0.9, "order": ["top_p", "temperature"]}, [0.5065, 0.3072, 0.1863, 0, 0]),
        (Z, [], {"xtc_probability": 1, "xtc_threshold": 0.08}, [0, 0, 0.6652, 0.2447, 0.0900]),
        (np.log([0.4, 0.3, 0.2, 0.1]), [], {"typical_p": 0.45}, [0, 0.6, 0.4, 0]),
        (np.log([0.4, 0.3, 0.2, 0.1]), [], {"typical_p": 0.45, "temperature": 0}, [0, 1, 0, 0]),
        ([3, 2, 1], [], {"temperature": 0}, [1, 0, 0]),
    ],
)
def test_probabilities(logits, seen, settings, expected):
    assert probs(logits, seen, **settings) == approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("logits", "settings", "survivors"),
    [
        ([3, 2, 2, 1], {"top_k": 2}, 2),
        ([3, 2, 1], {"top_k": 0}, 3),
        ([3, 2, 1], {"top_k": -1}, 3),
        ([3, 2, 1], {"top_p": 0}, 1),
        (np.log([0.5, 0.25, 0.125, 0.125]), {"top_p": 0.75}, 2),
        (Z, {"top_p": 0.9}, 3),
        (Z, {"top_p": 0.9, "top_k": 3}, 2),
        (Z, {"min_p": 0.1}, 3),
        (Z, {"min_p": 0.1, "temperature": 2}, 5),
        (Z, {"min_p": 0.1, "top_p": 0.9}, 3),
        (Z, {"min_p": 0.1, "top_p": 0.9, "order": ["min_p", "top_p"]}, 2),
        (np.log([0.5, 0.25, 0.2]), {"min_p": 0.5}, 2),
        ([1, 1, 1, 1], {"typical_p": 0.5}, 3),
        (Z, {"top_n_sigma": 1.3}, 2),
        ([13, 12, 11, -math.inf, -math.inf], {"top_n_sigma": 1.3}, 2),
        (Z, {"xtc_probability": 1, "xtc_threshold": 0.6}, 5),
        ([3, 2, 1], {"top_p": 0.8, "temperature": 0.5}, 1),
        ([3, 2, 1], {"top_p": 0.8, "temperature": 0.5, "order": ["top_p", "temperature"]}, 2),
    ],
)
def test_survivors(logits, settings, survivors):
    assert np.count_nonzero(probs(logits, **settings)) == survivors


def charges(text, vocabulary=LETTERS, **settings):
    ids = [vocabulary.index(token) for token in text]
    after = logits_after([0] * len(vocabulary), [], ids, vocabulary, **settings)
    return {token: -logit for token, logit in zip(vocabulary, after, strict=True) if logit}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("abcdxabc", {"d": 1.4}),
        ("aaaa", {"a": 1.4}),
        ("abc:ab", {"c": 0.8}),
        ("ab:xab", {}),
        (["a", "b", "):", "c", "x", "a", "b", "):"], {}),
        ("abcdefgxabcdef", {"g": 7.503}),
        ("abcdefghixabcdefgh", {"i": 22.978}),
    ],
)
def test_dry(text, expected):
    assert charges(text, dry_multiplier=0.8) == approx(expected, abs=1e-3)


def test_dry_breaker_of_several_tokens_breaks_only_as_a_whole():
    vocabulary = ["a", "b", "c", " User", ":", "j", "ack", "bl"]
    dry = {"dry_multiplier": 0.8, "dry_breakers": ["User:", "jack"]}
    assert charges(["a", " User", ":", "c", "b", "a", " User", ":"], vocabulary, **dry) == {}
    assert charges(["a", "b", ":", "c", "a", "b", ":"], vocabulary, **dry) == approx({"c": 1.4})
    assert charges(["a", "j", "ack", "c", "a", "j", "ack"], vocabulary, **dry) == {}
    assert charges(["a", "bl", "ack", "c", "a", "bl", "ack"], vocabulary, **dry) == approx({"c": 1.4})


def test_lz_alt():
    found = charges("xyabcdab", list("xyabcdefghijklmn"), lz_strength=1, lz_buffer=2)
    assert found == approx({"a": 2.415, "b": 3, "c": 2.698, "d": 2}, abs=1e-3)


def test_bias_comes_before_the_repetition_penalty():
    assert logits_after([2, 0], [0], [], ["a", "b"], logit_bias={"a": 3}, repetition_penalty=1.25) == [4, 0]


def test_exempt_tokens_are_spared():
    assert logits_after([5, 5], [], [0, 1], ["<|im_end|>", "b"], **ALL_THREE, penalty_exempt=["<|im_end|>"]) == approx(
        [5, 3.4]
    )


def test_texts_match_no_token_without_a_vocabulary():
    assert logits_after([2, 2], [], [0], logit_bias={"a": 3}, penalty_exempt=["a"], presence_penalty=1) == [1, 2]


def test_a_stage_that_would_leave_nothing_is_skipped_and_says_so():
    settings = Settings(top_k=1, no_repeat_ngram_size=1, order=["top_k", "no_repeat_ngram"])
    trace = apply_chain([3, 2, 1], [0], [], settings)
    assert trace.probs.tolist() == [1, 0, 0]
    assert trace.effects[1].idle == "skipped"


def test_greedy_charts_keep_the_models_doubt():
    step = record(apply_chain([3, 2, 1], [], [], Settings(temperature=0)), 0)
    assert [row.truncated for row in step.rows] == approx([0.6652, 0.2447, 0.0900], abs=1e-4)


@pytest.mark.parametrize(
    ("text", "token", "settings", "words"),
    [
        ("ab|bb", "b", {"frequency_penalty": 0.7}, "2.00 − 0.7 × 2 = 0.60"),
        ("ab|bb", "b", {"frequency_penalty": -0.5}, "2.00 − (−0.5) × 2 = 3.00"),
        ("ab|bb", "a", {"frequency_penalty": 0.7}, "seen only in the prompt, which is not counted"),
        ("ab|bb", "a", {"repetition_penalty": 2, "penalty_window": 2}, "seen 4 tokens ago, outside the window"),
        ("ab|bb", "c", {"presence_penalty": 1}, "not seen before"),
        ("ab|bb", "b", {"presence_penalty": 1, "penalty_window": 0}, "the window is 0, so nothing counts"),
        ("ab|bb", "b", {"presence_penalty": 1, "only_when_looping": True}, "resting, as no loop is detected"),
        ("abc|xab", "c", {"dry_multiplier": 0.8}, "2.00 − 0.8 × 1.75^(2 − 2) = 1.20"),
        ("abc|xb", "c", {"dry_multiplier": 0.8}, "match of 1 is too short (needs 2)"),
        ("a:bc|a:b", "c", {"dry_multiplier": 0.8}, "a breaker cuts its match to 1 (needs 2)"),
        ("ab:|xab", ":", {"dry_multiplier": 0.8}, "is itself a breaker"),
        (
            "|abcd",
            "a",
            {"lz_strength": 1, "lz_buffer": 2},
            "last seen in the window's first 2 tokens, which LZ does not charge",
        ),
        ("|abcd", "a", {"lz_strength": 1, "lz_buffer": 2, "lz_window": 3}, "seen 4 tokens ago, outside the window"),
        ("|", "a", {"min_p": 0.5}, "kept, as 3.4% reaches 0.5 × the best token's 3.4% = 1.7%"),
    ],
)
def test_each_row_says_why(text, token, settings, words):
    prompt, output = ([LETTERS.index(letter) for letter in part] for part in text.split("|"))
    trace = apply_chain([2] * len(LETTERS), prompt, output, Settings(**settings), vocabulary=LETTERS)
    (effect,) = trace.effects
    assert str(effect.note(effect.change(LETTERS.index(token)))) == words
