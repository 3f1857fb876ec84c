"""Runs the stages in the order given, and keeps the state after each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from playground import limits
from playground.refusal import Refusal
from playground.sampling import penalties, truncation
from playground.sampling.chart_plan import chart_plan
from playground.sampling.dice import Dice
from playground.sampling.distribution import Distribution
from playground.sampling.history import History
from playground.sampling.loops import Loop, find_loop
from playground.sampling.notes import Note
from playground.sampling.penalties import LARGEST_LOGIT, Edit
from playground.sampling.settings import Settings, Stage
from playground.sampling.vocabulary import Vocabulary

# Anything colder is greedy to float32's precision, and would overflow it.
_COLDEST = 1e-6


@dataclass
class Effect:
    """What one stage did at one step."""

    stage: Stage
    before: Distribution
    after: Distribution
    edit: Edit | None = None
    idle: str | None = None  # "resting" behind the loop gate, or "skipped" as it would leave no token


class Trace:
    """One step of sampling: every intermediate distribution, and the token drawn."""

    def __init__(self, raw: Distribution, history: History, settings: Settings, seed: int) -> None:
        self.raw, self.history, self.settings = raw, history, settings
        self.dice = Dice(seed, history.step)
        self.effects: list[Effect] = []
        self.final = raw
        for stage in settings.active:
            self.effects.append(self._apply(stage, self.final))
            self.final = self.effects[-1].after

    def _apply(self, stage: Stage, state: Distribution) -> Effect:
        if stage.kind == "temperature":
            scaled = state.logits / np.float32(max(self.settings.temperature, _COLDEST))
            return Effect(stage, state, Distribution(scaled, state.alive))
        if stage.kind == "filter":
            picks = getattr(truncation, stage.name)(state, self.settings, self.dice)
            return Effect(stage, state, state.keeping(picks))
        if stage.kind == "penalty" and self.settings.only_when_looping and not self.loop:
            return Effect(stage, state, state, idle="resting")
        edit = getattr(penalties, stage.name)(state.logits, self.history, self.settings)
        after = _edited(state, edit)
        return Effect(stage, state, after, edit) if len(after) else Effect(stage, state, state, idle="skipped")

    @cached_property
    def loop(self) -> Loop | None:
        return find_loop(self.history)

    @cached_property
    def token(self) -> int:
        return self.dice.draw(self.final, greedy=self.settings.temperature == 0)

    @cached_property
    def probs(self) -> NDArray[np.float64]:
        """The distribution that the token was drawn from."""
        if self.settings.temperature == 0:
            return np.eye(1, len(self.raw.logits), self.token).ravel()
        probs: NDArray[np.float64] = self.final.probs.astype(np.float64)
        probs /= probs.sum()
        return probs

    @cached_property
    def control(self) -> "Trace":
        """The same step, on the same dice, with penalties off."""
        return Trace(self.raw, self.history, self.settings.control, self.dice.seed)

    @property
    def penalties_acted(self) -> bool:
        return any(e.stage.kind == "penalty" and e.after is not e.before for e in self.effects)

    def after(self, stages: int) -> Distribution:
        return self.effects[stages - 1].after if stages else self.raw

    def chart(self, name: str) -> Distribution:
        """The state that the "raw", "penalized" or "truncated" chart shows."""
        return self.after(chart_plan(self.settings)[name])

    @property
    def unpenalized(self) -> Distribution:
        """What the penalized chart would show with penalties off."""
        if not self.penalties_acted:
            return self.chart("penalized")
        included = self.settings.active[: chart_plan(self.settings)["penalized"]]
        return self.control.after(sum(stage.kind != "penalty" for stage in included))


def note_for(effect: Effect, token: int, before: float, after: float, temperature: float) -> Note:
    """Why a token's logit went from `before` to `after` in this stage."""
    if before == -np.inf:
        return Note("gone")
    if effect.idle:
        return Note(effect.idle)
    if effect.stage.kind == "filter":
        return Note("cut" if after == -np.inf else "kept")
    if effect.stage.kind == "temperature":
        return Note("divided", (temperature,))
    if effect.edit and effect.edit.note:
        return effect.edit.note(token)
    return Note("untouched" if before == after else "changed")


def _edited(state: Distribution, edit: Edit) -> Distribution:
    cut = edit.logits == -np.inf
    values = np.where(cut, -np.inf, edit.logits.clip(-LARGEST_LOGIT, LARGEST_LOGIT)).astype(np.float32)
    old = state.logits[edit.tokens]
    if (values == old).all():
        return state
    logits = state.logits.copy()
    logits[edit.tokens] = values
    return Distribution.of(logits) if (old[cut] > -np.inf).any() else Distribution(logits, state.alive)


def apply_chain(
    logits: ArrayLike,
    prompt_ids: Sequence[int],
    output_ids: Sequence[int],
    settings: Settings,
    seed: int = 0,
    vocabulary: Vocabulary | Sequence[str] | None = None,
) -> Trace:
    """Samples one step.

    `vocabulary` is a model's, or a list of each token's text. Without it, settings given as text match no token.
    """
    if not isinstance(settings, Settings):
        raise Refusal(f"settings must be a Settings, not {limits.brief(settings)}.")
    scores = _flat("logits", logits, "iuf").astype(np.float32)
    if not len(scores) or not -LARGEST_LOGIT <= scores.max() <= LARGEST_LOGIT:
        raise Refusal("logits must hold at least one finite number, and no NaN or +inf.")
    scores[(scores < -LARGEST_LOGIT)] = -np.inf
    if vocabulary is not None and not isinstance(vocabulary, Vocabulary):
        vocabulary = Vocabulary(vocabulary)
    if vocabulary is not None and len(vocabulary) != len(scores):
        raise Refusal(f"vocabulary has {len(vocabulary):,} tokens, but logits has {len(scores):,}.")
    prompt, output = token_ids("prompt_ids", prompt_ids, len(scores)), token_ids("output_ids", output_ids, len(scores))
    history = History(np.concatenate([prompt, output]), len(prompt), vocabulary)
    return Trace(Distribution.of(scores), history, settings, limits.whole_number("seed", seed, 0, limits.SEED))


def token_ids(name: str, values: Any, vocabulary_size: int) -> NDArray[np.intp]:
    ids = _flat(name, values, "iu").astype(np.intp)
    if len(ids) and not 0 <= ids.min() <= ids.max() < vocabulary_size:
        raise Refusal(f"{name} must be token ids from 0 to {vocabulary_size - 1:,}.")
    return ids


def _flat(name: str, values: Any, kinds: str) -> NDArray[Any]:
    problem = Refusal(f"{name} must be a flat list of {'numbers' if 'f' in kinds else 'token ids'}.")
    try:
        array = np.asarray(values)
    except ValueError:
        raise problem from None
    if array.ndim != 1 or (len(array) and array.dtype.kind not in kinds):
        raise problem
    return array
