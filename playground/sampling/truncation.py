"""Stages that cut tokens. Each function has its stage's name, and returns the picks that stay."""

import math

import numpy as np

from playground.sampling.dice import Dice
from playground.sampling.distribution import Distribution, Floats, Ids, largest
from playground.sampling.settings import Settings

# Float32 rounding must not decide a case that lies exactly on a boundary.
_SLACK = 2e-7


def top_n_sigma(state: Distribution, settings: Settings, dice: Dice) -> Ids:
    deviation = state.values.std(dtype=np.float64)
    return np.flatnonzero(state.gaps >= -settings.top_n_sigma * deviation)


def top_k(state: Distribution, settings: Settings, dice: Dice) -> Ids:
    return largest(state.values, settings.top_k)


def typical(state: Distribution, settings: Settings, dice: Dice) -> Ids:
    closeness = -np.abs(state.gaps + np.float32(state.nats - math.log(state.total)))
    return _shortest_prefix(state, closeness, settings.typical_p + _SLACK)


def top_p(state: Distribution, settings: Settings, dice: Dice) -> Ids:
    return _shortest_prefix(state, state.values, settings.top_p - _SLACK)


def min_p(state: Distribution, settings: Settings, dice: Dice) -> Ids:
    return np.flatnonzero(state.gaps >= math.log(settings.min_p) - _SLACK)


def xtc(state: Distribution, settings: Settings, dice: Dice) -> Ids:
    keep = np.ones(len(state), bool)
    if settings.xtc_threshold <= 0.5 and dice.coin() < settings.xtc_probability:
        keep = state.weights < (settings.xtc_threshold - _SLACK) * state.total
        if len(obvious := np.flatnonzero(~keep)):
            keep[obvious[state.values[obvious].argmin()]] = True
    return np.flatnonzero(keep)


def _shortest_prefix(state: Distribution, rank: Floats, share: float) -> Ids:
    """The fewest best-ranked picks whose probability reaches the share. Sorts no further than it must."""
    for count in (256, 4096, len(state)):
        picks = largest(rank, count)
        needed = int(state.weights[picks].cumsum(dtype=np.float64).searchsorted(share * state.total)) + 1
        if needed <= len(picks) or len(picks) == len(state):
            break
    return picks[:needed]
