"""Runs a lesson's scene."""

import copy
from dataclasses import dataclass

from playground.lessons.card_values import LaneValues, telling_step
from playground.lessons.files import Scene
from playground.runs.document import Document
from playground.runs.generation import Run, recorded_runs
from playground.runs.model import Shelf, replay_tokens
from playground.runs.plans import Task


@dataclass
class SceneResult:
    document: Document
    runs: list[Run]
    lanes: list[LaneValues]

    def step(self, rule: str | int) -> int:
        return telling_step(self.runs, self.document.lanes[-1].start, rule)


async def run_scene(scene: Scene, shelf: Shelf, task: Task) -> SceneResult:
    document = copy.deepcopy(scene.document)
    model = await document.model_from(shelf, task)
    for lane, text in zip(document.lanes, scene.replays, strict=True):
        lane.tokens = replay_tokens(model, text)
        lane.start = len(lane.tokens)
    plan = document.fresh_plan if scene.writes else document.plan
    if document.same_text:
        (written,) = await task.play(model, [plan(model, document.lanes[0])])
        for lane in document.lanes:
            lane.tokens, lane.start = written, document.lanes[0].start
        plan = document.plan
    runs = await recorded_runs(model, [plan(model, lane) for lane in document.lanes], task)
    result = SceneResult(document, runs, [])
    document.step = result.step(scene.step)
    for lane, run in zip(document.lanes, runs, strict=True):
        lane.tokens = run.tokens
        result.lanes.append(LaneValues(run, lane.start, document.step, model.vocabulary))
    return result
