"""The n-gram ban: no run of n tokens may stand twice."""

import numpy as np

from playground.sampling.declaration import Setting
from playground.sampling.distribution import Floats, Ids
from playground.sampling.number_text import counted
from playground.sampling.stage import Change, Edit, Effect, Note, Penalty, Situation


class NoRepeatNgram(Penalty):
    """Bans each token that once followed the newest n − 1 tokens. Source: transformers' no_repeat_ngram_size."""

    name = "no_repeat_ngram"
    short = "no-repeat-ngram"
    noun = "the n-gram ban"
    switch = Setting(
        "no_repeat_ngram_size", 0, "No-repeat n-gram", "Bans any repeated run of this length.",
        slider=(0, 12, 1), suggested=3,
    )  # fmt: skip

    def rule(self, logits: Floats, situation: Situation) -> Edit:
        banned = np.unique(situation.history.ids[self._followers(situation)])
        return Edit(banned, np.full(len(banned), -np.inf))

    def _followers(self, situation: Situation) -> Ids:
        """The positions that come after an earlier copy of the newest n − 1 tokens."""
        return np.flatnonzero(situation.history.matches >= situation.settings[self.switch] - 1)

    def explain(self, change: Change, effect: Effect) -> Note:
        size = effect.situation.settings[self.switch]
        run = f"run of {counted(size, 'token')}"
        if change.after > -np.inf:
            return Note(f"would repeat no {run}")
        followers = self._followers(effect.situation)
        end = int(followers[effect.situation.history.ids[followers] == change.token][-1]) + 1
        return Note(f"it would repeat a {run}", match=(end - size, end), verdict="banned")

    def first_position(self, situation: Situation) -> int:
        return 0
