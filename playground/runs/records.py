"""The record of one step: the numbers behind its charts, its sentence and its place on the timeline."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np

from playground.sampling.chain import Trace, note_for
from playground.sampling.chart_plan import CHARTS
from playground.sampling.distribution import Ids
from playground.sampling.loops import Loop
from playground.sampling.notes import Note

ROWS = 9


@dataclass(slots=True)
class Row:
    token: int
    raw: float
    penalized: float
    truncated: float
    logits: list[float]  # the model's, then after each active stage; -inf once cut
    notes: list[Note]  # one for each active stage

    @property
    def cut_at(self) -> int | None:
        """Which of the active stages cut this token."""
        return self.logits.index(-math.inf) - 1 if self.logits[-1] == -math.inf else None


@dataclass(slots=True)
class Step:
    index: int
    token: int  # what stands in the text
    draw: int  # what these settings draw here
    control: int  # what the same dice draw with penalties off
    rows: list[Row]
    others: dict[str, float]  # by chart: the probability of all the tokens without a row
    entropy: dict[str, float]  # by chart, in bits
    survivors: list[int]  # in the model's distribution, then after each active stage
    window_starts: list[int | None]  # by active stage: the first position that it looked at
    moved: float  # the probability that penalties moved from some tokens to others
    loop: Loop | None
    tracked: dict[str, tuple[float, float]]  # by pin: raw and penalized probability

    @property
    def drawn(self) -> bool:
        """False for a given token: one that these settings would not have drawn."""
        return self.token == self.draw

    def row(self, token: int) -> Row:
        return next(row for row in self.rows if row.token == token)


def record(trace: Trace, token: int, pins: Mapping[str, Ids] | None = None) -> Step:
    charts = [trace.chart(name) for name in CHARTS]
    control = trace.control.token if trace.penalties_acted else trace.token
    tokens = _charted(trace, token, trace.token, control)
    states = [trace.raw, *(effect.after for effect in trace.effects)]
    logits = np.array([state.logits[tokens] for state in states]).T.tolist()
    probs = np.array([chart.chances(tokens) for chart in charts], np.float64)

    def notes(token: int, path: list[float]) -> list[Note]:
        temperature = trace.settings.temperature
        return [note_for(effect, token, path[at], path[at + 1], temperature) for at, effect in enumerate(trace.effects)]

    raw, penalized, _ = charts
    charted = (np.array([chart.logits[tokens] for chart in charts]) > -np.inf).sum(axis=1).tolist()
    return Step(
        index=trace.history.step,
        token=token,
        draw=trace.token,
        control=control,
        rows=[
            Row(row, shares[0], shares[1], shares[2], path, notes(row, path))
            for row, shares, path in zip(tokens.tolist(), probs.T.tolist(), logits, strict=True)
        ],
        others={
            name: max(0.0, 1 - share) if len(chart) > rows else 0.0
            for name, chart, share, rows in zip(CHARTS, charts, probs.sum(axis=1).tolist(), charted, strict=True)
        },
        entropy={name: max(0.0, chart.nats / math.log(2)) for name, chart in zip(CHARTS, charts, strict=True)},
        survivors=[len(state) for state in states],
        window_starts=[effect.edit.start if effect.edit else None for effect in trace.effects],
        moved=_moved(trace),
        loop=trace.loop,
        tracked={
            pin: (float(raw.chances(ids).sum()), float(penalized.chances(ids).sum()))
            for pin, ids in (pins or {}).items()
        },
    )


def _moved(trace: Trace) -> float:
    before, after = trace.unpenalized, trace.chart("penalized")
    if before is after:
        return 0.0
    change = after.probs - before.probs
    return float(np.abs(change, out=change).sum() / 2)


def _charted(trace: Trace, *required: int) -> Ids:
    """The required tokens and the leaders of every chart, in the model's own order."""
    leaders = [state.leaders(ROWS).tolist() for state in dict.fromkeys(trace.chart(name) for name in CHARTS)]
    by_rank = (token for token in chain(*zip_longest(*leaders)) if token is not None)
    tokens = np.array(list(dict.fromkeys(chain(required, by_rank)))[:ROWS], np.intp)
    return tokens[np.argsort(-trace.raw.logits[tokens], kind="stable")]
