"""Measurements over a whole run and its control, for findings to judge."""

import math
from dataclasses import dataclass, field

import numpy as np

from playground.runs.document import Document, Lane
from playground.runs.generation import finish_reason
from playground.runs.model import Model
from playground.runs.plans import Task
from playground.runs.token_classes import END_OF_TEXT, STRUCTURE, class_tokens
from playground.sampling.chain import Trace
from playground.sampling.loops import Loop
from playground.sampling.vocabulary import Vocabulary


@dataclass(slots=True)
class Sample:
    """One step's measurements."""

    entropy: float  # the model's own, in bits
    loop: Loop | None
    draw: int
    control: int
    chance: float  # of the token that stands in the text, after every stage
    stop: tuple[float, float]  # the chance of stopping, without and with penalties
    classes: list[tuple[float, float]]  # each class's probability without penalties, and what its tokens keep of it


@dataclass
class Survey:
    vocabulary: Vocabulary
    lane: Lane
    prompt: str
    prompt_length: int = 0
    samples: dict[int, Sample] = field(default_factory=dict)
    acted: set[str] = field(default_factory=set)  # the stages that changed anything
    control: list[int] | None = None  # the output with penalties off; None if all of the text is replayed
    control_loops: bool = False

    def __post_init__(self) -> None:
        # By token: how many times it is expected in this text without penalties, and how they change that.
        self.expected, self.change = np.zeros((2, len(self.vocabulary)), np.float32)
        self.largest: dict[int, tuple[float, int]] = {}  # token -> its largest change in one step, and that step
        self._classes = [class_tokens(self.vocabulary, name) for name in STRUCTURE]
        self._stops = class_tokens(self.vocabulary, END_OF_TEXT)

    @property
    def steps(self) -> list[Sample]:
        return [self.samples[index] for index in range(len(self.samples))]

    @property
    def stopped(self) -> bool:
        return finish_reason(self.vocabulary, self.lane.tokens) == "stop"

    @property
    def all_drawn(self) -> bool:
        return all(sample.draw == token for sample, token in zip(self.steps, self.lane.tokens, strict=True))

    def watch(self, trace: Trace, token: int) -> None:
        before, after, step = trace.unpenalized.probs, trace.chart("penalized").probs, trace.history.step
        self.expected += before
        if after is not before:
            change = after - before
            self.change += change
            for mover in (int(change.argmin()), int(change.argmax())):
                self.largest[mover] = max(self.largest.get(mover, (0, 0)), (abs(float(change[mover])), step))
        self.acted.update(effect.stage.name for effect in trace.effects if effect.after is not effect.before)
        self.samples[step] = Sample(
            entropy=trace.raw.nats / math.log(2),
            loop=trace.loop,
            draw=trace.token,
            control=trace.control.token if trace.penalties_acted else trace.token,
            chance=float(trace.final.probs[token]),
            stop=(float(before[self._stops].sum()), float(after[self._stops].sum())),
            # Token by token, since a wrong indent that gains from the right one is no help.
            classes=[
                (float(before[ids].sum()), float(np.minimum(before[ids], after[ids]).sum())) for ids in self._classes
            ],
        )

    def watch_control(self, trace: Trace, token: int) -> None:
        self.control_loops = self.control_loops or trace.loop is not None

    def step_of(self, token: int) -> int | None:
        return self.largest[token][1] if token in self.largest else None


def survey(model: Model, document: Document, task: Task) -> list[Survey]:
    """Reads every lane's text again, and runs its control: the same prompt and dice with penalties off."""
    surveys, plans, controlled = [], [], []
    for lane in document.lanes:
        own = Survey(model.vocabulary, lane, f"{document.system}\n{lane.prompt or document.prompt}")
        plans.append(document.plan(model, lane, read=range(len(lane.tokens)), watch=own.watch))
        own.prompt_length = len(plans[-1].prompt_ids)
        surveys.append(own)
    for own in surveys:
        lane = own.lane
        if len(lane.tokens) > lane.start and not document.same_text:
            # After a stop, the control gets the whole length, to show how far it would have gone.
            until = max(len(lane.tokens), lane.start + document.max_tokens if own.stopped else 0)
            until = min(until, model.context - own.prompt_length)
            plans.append(
                document.fresh_plan(model, lane, settings=lane.settings.control, until=until, watch=own.watch_control)
            )
            controlled.append(own)
    for own, tokens in zip(controlled, task.play(model, plans)[len(surveys) :], strict=True):
        own.control = tokens
    return surveys
