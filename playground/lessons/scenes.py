"""Runs a lesson's scenes and fills in its cards."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from playground.lessons.card_values import LaneFacts, telling_step
from playground.lessons.files import TEMPLATES, VALUE, Lesson, Scene, blamed_on
from playground.lessons.glossary import with_terms
from playground.refusal import Refusal
from playground.runs.document import Document
from playground.runs.generation import Run, recorded_runs
from playground.runs.model import Shelf, replay_tokens
from playground.runs.plans import Task
from playground.viewer.feed import Event, document_for_page


@dataclass
class Staged:
    document: Document
    runs: list[Run]
    facts: list[LaneFacts]

    def step(self, rule: str | int) -> int:
        return telling_step(self.runs, self.document.lanes[-1].start, rule)


def stage(scene: Scene, shelf: Shelf, task: Task) -> Staged:
    document = copy.deepcopy(scene.document)
    model = document.model_from(shelf, task)
    for lane, text in zip(document.lanes, scene.replays, strict=True):
        lane.tokens = replay_tokens(model, text)
        lane.start = len(lane.tokens)
    plan = document.fresh_plan if scene.writes else document.plan
    if document.same_text:
        (written,) = task.play(model, [plan(model, document.lanes[0])])
        for lane in document.lanes:
            lane.tokens, lane.start = written, document.lanes[0].start
        plan = document.plan
    runs = recorded_runs(model, [plan(model, lane) for lane in document.lanes], task)
    staged = Staged(document, runs, [])
    document.step = staged.step(scene.step)
    for lane, run in zip(document.lanes, runs, strict=True):
        lane.tokens = run.tokens
        staged.facts.append(LaneFacts(run, lane.start, document.step, model.vocabulary))
    return staged


def lesson_events(lesson: Lesson, shelf: Shelf, task: Task) -> Iterator[Event]:
    """The lesson, then each card as soon as the scenes that it needs have run."""
    yield {"type": "lesson", "slug": lesson.slug, "title": lesson.title, "kinds": [card.kind for card in lesson.cards]}
    staged: dict[str, Staged] = {}
    for index, card in enumerate(lesson.cards):
        for name in (card.scene, *card.needs):
            if name not in staged:
                with blamed_on(f"{lesson.slug}.toml: scenes.{name}"):
                    staged[name] = stage(lesson.scenes[name], shelf, task)
                yield {"type": "scene", "name": name, "document": document_for_page(staged[name].document)}
        with blamed_on(f"{lesson.slug}.toml: card {index + 1}: text"):
            text = _rendered(card.text, {name: staged[name].facts for name in card.needs})
        scene = staged[card.scene]
        yield {
            "type": "card",
            "index": index,
            "kind": card.kind,
            "scene": card.scene,
            "step": scene.document.step if card.step is None else scene.step(card.step),
            "highlight": card.highlight,
            "parts": with_terms(text.split(VALUE)),
        }


def _rendered(text: str, scenes: dict[str, Any]) -> str:
    try:
        return " ".join(TEMPLATES.from_string(text).render(scenes).split())
    except (TypeError, ArithmeticError, LookupError, AttributeError) as error:  # the teacher's expression failed
        raise Refusal(str(error)) from None
