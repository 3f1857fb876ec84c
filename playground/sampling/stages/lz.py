"""The LZ penalty: a charge on the tokens that a compressor would find cheap, as they were used lately or repeat."""

import math

import numpy as np

from playground.sampling.declaration import Setting
from playground.sampling.distribution import Floats, index_of
from playground.sampling.history import History, best_position_of_each_token, once_per_step
from playground.sampling.number_text import counted
from playground.sampling.stage import Change, Edit, Effect, Note, Penalty, Situation


class Savings:
    """For each token in the window: the most bits that a compressor saves by pointing back at one of its uses."""

    def __init__(self, history: History, window: int, buffer: int, vocabulary_size: int) -> None:
        window_start = history.window_start(window, counts_prompt=False)
        self.start = window_start + buffer  # the window's first tokens only lead up to a match
        ids = history.ids[self.start :]

        length = 1 + np.minimum(history.matches_within(window_start)[buffer:], buffer)
        distance = np.arange(len(ids), 0, -1)
        cost_of_pointing_back = np.log2((distance + 1) * length) / length
        cost_of_spelling_out = math.log2(vocabulary_size)
        saved = np.maximum(cost_of_spelling_out - cost_of_pointing_back, 0)

        self.tokens, self.positions = best_position_of_each_token(ids, np.arange(len(ids)), saved)
        self.bits, self.lengths = saved[self.positions], length[self.positions]


_savings = once_per_step(Savings)


class Lz(Penalty):
    """logit − strength × bits saved.

    Source: Ginart et al., 2025 (arXiv 2504.20131), as in its first author's second version for SGLang, "LZ-alt".
    """

    name = "lz"
    short = noun = "LZ"
    switch = Setting(
        "lz_strength", 0.0, "LZ (LZ-alt)", "Charges what a compressor would predict.",
        high=10, slider=(0, 1, 0.01), suggested=0.15,
    )  # fmt: skip
    window = Setting("lz_window", 512, "LZ window", "How many output tokens LZ remembers.", low=1, slider=(1, 1024, 1))
    buffer = Setting(
        "lz_buffer", 32, "LZ buffer", "Longest match; LZ waits this many tokens.", low=1, slider=(1, 128, 1)
    )
    details = (window, buffer)

    def rule(self, logits: Floats, situation: Situation) -> Edit:
        savings, strength = self._savings(situation, len(logits)), situation.settings[self.switch]
        return Edit(savings.tokens, logits[savings.tokens] - strength * savings.bits)

    def _savings(self, situation: Situation, vocabulary_size: int) -> Savings:
        history, settings, _ = situation
        return _savings(history, settings[self.window], settings[self.buffer], vocabulary_size)

    def explain(self, change: Change, effect: Effect) -> Note:
        savings = self._savings(effect.situation, len(effect.before.logits))
        index = index_of(change.token, savings.tokens)
        if index is None:
            return Note(self._why_not(change.token, effect.situation))
        strength, end = effect.situation.settings[self.switch], savings.start + int(savings.positions[index]) + 1
        words = change.equation(f"− {strength:g} × {savings.bits[index]:.2f} bits saved")
        return Note(words, match=(end - int(savings.lengths[index]), end))

    def _why_not(self, token: int, situation: Situation) -> str:
        history, settings, _ = situation
        window, buffer = settings[self.window], settings[self.buffer]
        if window <= buffer:
            return f"never acts, as its window is no longer than its buffer of {buffer}"
        if history.step <= buffer:
            return f"waits until the output passes {counted(buffer, 'token')}"
        position = history.last_position(token)
        if position is None:
            return "not seen before"
        if position < history.prompt_length:
            return "seen only in the prompt, which is not counted"
        if len(history) - position > window:
            return f"seen {counted(len(history) - position, 'token')} ago, outside the window"
        return f"last seen in the window's first {counted(buffer, 'token')}, which LZ does not charge"

    def first_position(self, situation: Situation) -> int:
        history, settings, _ = situation
        return history.window_start(settings[self.window], counts_prompt=False) + settings[self.buffer]

    def why_idle(self, situations: list[Situation]) -> str | None:
        history, settings, _ = situations[-1]
        buffer = settings[self.buffer]
        if settings[self.window] <= buffer:
            return f"Its window is no longer than its buffer of {counted(buffer, 'token')}."
        if history.step <= buffer:
            return f"It waits until the output passes its buffer of {counted(buffer, 'token')}."
        return None
