"""One step as the page draws it: its record, each stage's note on each row, and its sentence."""

import math

from playground.actions import events
from playground.runs import records
from playground.runs.explanation import explain
from playground.runs.wording import worded
from playground.sampling.chain import Trace
from playground.sampling.chart_plan import CHARTS, chart_plan
from playground.sampling.distribution import Ids
from playground.sampling.number_text import logit_text, percent
from playground.sampling.stage import Change
from playground.sampling.stages.counting import WINDOW
from playground.sampling.vocabulary import Vocabulary

# Finer than any chart can draw.
_DECIMALS = 6


def step_event(lane: int, trace: Trace, token: int, pins: list[Ids], vocabulary: Vocabulary) -> events.Step:
    step, plan = records.record(trace, token), chart_plan(trace.settings)
    ends = [plan[name] for name in CHARTS]
    starts = [effect.stage.first_position(trace.situation) if not effect.idle else None for effect in trace.effects]
    penalized = trace.chart("penalized")
    return events.Step(
        lane=lane,
        index=step.index,
        token=token,
        draw=step.draw,
        control=step.control,
        mark=_mark(step),
        rows=[_row(row, trace, ends, starts, vocabulary) for row in step.rows],
        others=events.Bars(*(_others(step, trace, name, plan[name]) for name in CHARTS)),
        entropy={name: round(bits, 3) for name, bits in step.entropy.items()},
        survivors=step.survivors,
        window_start=_window_start(trace, starts),
        moved=round(step.moved, _DECIMALS),
        looping=step.loop is not None,
        pins=[
            events.PinChance(float(trace.raw.chances(ids).sum()), float(penalized.chances(ids).sum())) for ids in pins
        ],
        sentence=worded(explain(trace, token), vocabulary),
        written=None,
    )


def _mark(step: records.Step) -> events.Mark | None:
    if step.drawn:
        return None if step.control == step.draw else "changed"
    return "given" if step.row(step.token).cut_at is None else "given cut"


def _row(
    row: records.Row, trace: Trace, ends: list[int], starts: list[int | None], vocabulary: Vocabulary
) -> events.Row:
    notes, matches, uses, counted_from, cut_by = [], [], 0, None, None
    here = len(trace.history)
    for effect, start, before, after in zip(trace.effects, starts, row.logits, row.logits[1:], strict=False):
        note = effect.note(Change(row.token, before, after))
        if note is None:
            break
        notes.append(str(note))
        if after == -math.inf:
            cut_by = effect.stage.short
        if note.uses > uses:
            uses, counted_from = note.uses, start
        if note.match:
            first, end = note.match
            matches += [events.Span(first, end), events.Span(here - (end - first - 1), here)]

    bars = []
    for chance, end in zip((row.raw, row.penalized, row.truncated), ends, strict=True):
        if row.logits[end] == -math.inf:
            bars.append(events.Bar(0, percent(0), None, cut_by))
        else:
            bars.append(events.Bar(round(chance, _DECIMALS), percent(chance), round(row.logits[end], 3), None))
    logits = ["cut" if logit == -math.inf else logit_text(logit) for logit in row.logits]
    return events.Row(
        row.token, vocabulary.label(row.token), events.Bars(*bars), logits, notes, uses, counted_from, matches
    )


def _others(step: records.Step, trace: Trace, chart: str, stages: int) -> events.Bar:
    """The tokens without a row. If all are cut, the stage to name is the one that took the last of them."""
    chance = step.others[chart]
    for at in range(1, stages + 1):
        in_rows = sum(row.logits[at] > -math.inf for row in step.rows) if not chance else 0
        if step.survivors[at] == in_rows:
            return events.Bar(0, percent(0), None, trace.effects[at - 1].stage.short)
    return events.Bar(round(chance, _DECIMALS), percent(chance), None, None)


def _window_start(trace: Trace, starts: list[int | None]) -> int | None:
    """Where repetition, frequency or presence is on, theirs is the window to show."""
    looking = [(effect.stage, start) for effect, start in zip(trace.effects, starts, strict=True) if start is not None]
    windowed = [start for stage, start in looking if WINDOW in stage.shared]
    return min(windowed or [start for _, start in looking], default=None)
