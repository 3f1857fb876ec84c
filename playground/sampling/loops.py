"""Tells a runaway loop from the repetition that is normal in prose, code and tables."""

from typing import NamedTuple

import numpy as np

from playground.sampling.distribution import Ids

# A loop is three full rounds of the same tokens. Short units also have to go on for a while,
# since a table's rule or a row of zeros repeats for good reasons.
ROUNDS = 3
REPEATED_TOKENS = 24
REPEATED_SINGLE_TOKENS = 16


class Loop(NamedTuple):
    start: int  # position in prompt plus output
    period: int


def find_loop(matches: Ids) -> Loop | None:
    """The shortest loop that reaches the newest token. `matches` is a History's."""
    size = len(matches)
    positions = np.flatnonzero(matches >= REPEATED_SINGLE_TOKENS)
    periods, repeated = size - positions, matches[positions]
    looping = np.flatnonzero((repeated >= (ROUNDS - 1) * periods) & ((repeated >= REPEATED_TOKENS) | (periods == 1)))
    if not len(looping):
        return None
    period = int(periods[looping[-1]])
    return Loop(size - int(repeated[looping[-1]]) - period, period)
