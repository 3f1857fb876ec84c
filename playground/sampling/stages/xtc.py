"""XTC, "exclude top choices": a filter that cuts the obvious tokens, not the unlikely ones."""

import math

import numpy as np

from playground.sampling.declaration import Setting
from playground.sampling.distribution import ROUNDING, Distribution, Ids
from playground.sampling.number_text import percent
from playground.sampling.stage import Change, Effect, Filter, Note, Situation


class Xtc(Filter):
    """If a coin falls under the probability, cuts every token at or above the threshold but the weakest of them.

    Source: llama.cpp's xtc.
    """

    name = "xtc"
    short = noun = "XTC"
    tosses_a_coin = True
    switch = Setting(
        "xtc_probability", 0.0, "XTC", "The chance of cutting the obvious choices.",
        high=1, slider=(0, 1, 0.01), suggested=0.5,
    )  # fmt: skip
    threshold = Setting(
        "xtc_threshold", 0.1, "XTC threshold", "A token this likely counts as obvious.", high=1, slider=(0, 0.5, 0.01)
    )
    details = (threshold,)

    def rule(self, state: Distribution, situation: Situation) -> Ids:
        threshold = situation.settings[self.threshold]
        keep = np.ones(len(state), bool)
        if threshold <= 0.5 and self._fires(situation):
            obvious = np.flatnonzero(state.weights >= (threshold - ROUNDING) * state.total)
            if len(obvious) > 1:
                weakest = obvious[state.values[obvious].argmin()]
                keep[obvious] = False
                keep[weakest] = True
        return np.flatnonzero(keep)

    def _fires(self, situation: Situation) -> bool:
        return bool(situation.dice.coin() < situation.settings[self.switch])

    def explain(self, change: Change, effect: Effect) -> Note:
        _, settings, dice = effect.situation
        if settings[self.threshold] > 0.5:
            return Note("no two tokens can reach a threshold over 50%", verdict="kept")
        if not self._fires(effect.situation):
            return Note(f"the coin fell {dice.coin():.3f}, not under {settings[self.switch]:g}", verdict="kept")
        chance, threshold = effect.before.chance_of_logit(change.before), f"{100 * settings[self.threshold]:g}%"
        if change.after == -math.inf:
            coin = f"the coin fell {dice.coin():.3f}, under {settings[self.switch]:g}"
            return Note(f"{coin}, and {percent(chance)} reaches the threshold of {threshold}", verdict="cut")
        if chance < settings[self.threshold] - ROUNDING:
            return Note(f"{percent(chance)} is under the threshold of {threshold}", verdict="kept")
        return Note(f"no weaker token reaches the threshold of {threshold}", verdict="kept")

    def why_idle(self, situations: list[Situation]) -> str | None:
        if situations[0].settings[self.threshold] > 0.5:
            return "No two tokens can reach a threshold over 50%."
        if not any(map(self._fires, situations)):
            return f"Its coin never fell under {situations[0].settings[self.switch]:g}."
        return "Whenever its coin let it act, fewer than two tokens reached its threshold."
