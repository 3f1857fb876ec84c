"""Runs as the events that the viewer draws, live or recorded. docs/architecture.md describes them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from playground.diagnosis.findings import ending, findings, movers
from playground.diagnosis.measurements import survey
from playground.diagnosis.parting import differing_keys, explain_parting, key_label, parting_step, value_text
from playground.runs import token_classes as pins
from playground.runs.document import Document
from playground.runs.explanation import explain
from playground.runs.model import Model
from playground.runs.plans import Plan, Task
from playground.runs.records import Step, record
from playground.runs.wording import counted
from playground.sampling.chain import Trace
from playground.sampling.chart_plan import CHARTS, chart_plan, interleaved
from playground.sampling.settings import Settings, completed_order
from playground.sampling.vocabulary import Vocabulary, visible

Event = dict[str, Any]
Emit = Callable[[Event], None]


def settings_for_page(settings: Settings) -> dict[str, Any]:
    """The page lists every stage, so its order always holds them all."""
    return settings.changes() | {"order": completed_order(settings.order)}


def document_for_page(document: Document) -> dict[str, Any]:
    values = document.to_dict()
    for lane, written in zip(document.lanes, values["lanes"], strict=True):
        written["settings"] = settings_for_page(lane.settings)
    return values


def play(model: Model, document: Document, requests: Sequence[dict[str, Any]], task: Task, emit: Emit) -> None:
    """For each lane, `requests` holds the `read`, `until` and `earlier` of its Plan."""
    vocabulary, pinned = model.vocabulary, pins.resolve(model.vocabulary, document.pins)
    plans = [document.plan(model, lane, **request) for lane, request in zip(document.lanes, requests, strict=True)]
    headers = []
    for index, plan in enumerate(plans):
        plan.check(model)
        piece = vocabulary.reader()
        headers.append(_header(model, document, index, plan, piece))

        def watch(trace: Trace, token: int, index: int = index, plan: Plan = plan, piece: Any = piece) -> None:
            event = _step(record(trace, token, pinned), plan.settings, vocabulary) | {"lane": index}
            if trace.history.step >= len(plan.given):
                event |= {"piece": piece(token), "stops": token in vocabulary.stops}
            emit(event)

        plan.watch = watch
    settings = [lane.settings for lane in document.lanes]
    emit(
        {
            "type": "start",
            "lanes": headers,
            "has_chat": model.has_chat,
            "pins": {str(pin): pin if isinstance(pin, str) else vocabulary.label(pin) for pin in document.pins},
            "differences": [
                [key_label(key), *(value_text(own, key) for own in settings)] for key in differing_keys(settings)
            ],
        }
    )
    if busy := [plan for plan in plans if plan.read or plan.until > len(plan.given)]:
        task.play(model, busy)


def _header(model: Model, document: Document, index: int, plan: Plan, piece: Callable[[int], str]) -> Event:
    lane, vocabulary = document.lanes[index], model.vocabulary
    settings = lane.settings
    ids = [*plan.prompt_ids, *plan.given]
    pieces = [piece(token) for token in ids]
    charts, first = [], 0
    for name, end in chart_plan(settings).items():
        own = [f"{stage.short} {value_text(settings, stage.key)}" for stage in settings.active[first:end]]
        charts.append({"name": name, "column": CHARTS.index(name), "end": end, "stages": own})
        first = end
    return {
        "name": lane.name,
        "unsupported": lane.unsupported,
        "own_prompt": lane.prompt is not None,
        "ids": ids,
        "pieces": pieces,
        "prompt_length": len(plan.prompt_ids),
        "typed": _typed_span(pieces[: len(plan.prompt_ids)], lane.prompt or document.prompt),
        "stopped": bool(plan.given) and plan.given[-1] in vocabulary.stops,
        "room": model.context - len(plan.prompt_ids),
        "stages": [
            {"name": stage.name, "label": stage.label, "short": stage.short, "kind": stage.kind}
            for stage in settings.active
        ],
        "charts": charts,
        "interleaved": interleaved(settings),
        "greedy": settings.temperature == 0,
        "gated": settings.only_when_looping,
        "resolved": _resolved(settings, vocabulary),
    }


def _typed_span(pieces: list[str], prompt: str) -> tuple[int, int]:
    """The prompt's tokens that the user typed; the rest are the chat template's."""
    at = "".join(pieces).rfind(prompt.strip())
    if at < 0:
        return 0, len(pieces)
    first = last = offset = 0
    for index, piece in enumerate(pieces):
        if offset <= at:
            first = min(first, index) if offset == at and index and not pieces[index - 1] else index
        if offset < at + len(prompt.strip()):
            last = index + 1
        offset += len(piece)
    return first, last


def _resolved(settings: Settings, vocabulary: Vocabulary) -> dict[str, str]:
    """What the settings given as text come to in this model's tokens."""
    resolved = {}
    for key in ("logit_bias", "penalty_exempt"):
        if missing := [visible(text) for text in getattr(settings, key) if not vocabulary.named(text)]:
            resolved[key] = f"Not one token in this model, so without effect: {', '.join(missing)}"
    if settings.dry_multiplier:
        breakers = vocabulary.breakers(settings.dry_breakers)
        whole = breakers.whole.nonzero()[0].tolist()
        examples = " ".join(map(vocabulary.label, whole[:6]))
        sequences = f", and {counted(sum(map(len, breakers.tails.values())), 'sequence')}" if breakers.tails else ""
        resolved["dry_breakers"] = (
            f"They match {counted(len(whole), 'token')}{sequences}{': ' + examples if whole else ''}"
        )
    return resolved


def _short(number: float) -> float:
    return float(f"{number:.5g}")


def _step(step: Step, settings: Settings, vocabulary: Vocabulary) -> Event:
    return {
        "type": "step",
        "index": step.index,
        "token": step.token,
        "draw": step.draw,
        "control": step.control,
        "rows": [
            [
                row.token,
                vocabulary.label(row.token),
                (_short(row.raw), _short(row.penalized), _short(row.truncated)),
                [round(logit, 4) if logit > -math.inf else None for logit in row.logits],
                [note if note.uses or note.match else note[: 1 + bool(note.numbers)] for note in row.notes],
            ]
            for row in step.rows
        ],
        "others": list(map(_short, step.others.values())),
        "entropy": [round(bits, 3) for bits in step.entropy.values()],
        "survivors": step.survivors,
        "starts": step.window_starts,
        "moved": _short(step.moved),
        "loop": step.loop,
        "tracked": {pin: list(map(_short, chances)) for pin, chances in step.tracked.items()},
        "sentence": explain(step, settings, vocabulary),
    }


def parting(model: Model, document: Document, task: Task) -> Event:
    step = parting_step([lane.tokens for lane in document.lanes])
    if document.same_text:
        sentence = ["Every lane scores the same text. Marks show where its settings would have drawn another token."]
    elif step is None:
        sentence = ["The texts do not part: with these dice, the settings make no difference."]
    else:
        sentence = explain_parting(model, document, step, task)
    return {"type": "parting", "step": step, "sentence": sentence}


def analysis(model: Model, document: Document, task: Task) -> Event:
    lanes = [
        {
            "ending": ending(own),
            "findings": [asdict(finding) for finding in findings(own)],
            "movers": {
                side: [
                    [model.vocabulary.label(token), round(change, 2), own.step_of(token)] for token, change in tokens
                ]
                for side, tokens in movers(own).items()
            },
        }
        for own in survey(model, document, task)
    ]
    return {"type": "analysis", "lanes": lanes}
