"""The menus of presets and lessons, and a lesson's scenes and cards."""

from playground.actions import events, requests
from playground.actions.call import Call
from playground.actions.presets import preset_entry
from playground.formats.presets.files import load_preset, preset_files
from playground.lessons.cards import card_parts
from playground.lessons.files import Lesson, blamed_on, course, load_lesson
from playground.lessons.scenes import SceneResult, run_scene
from playground.refusal import Refusal
from playground.sampling.settings import Settings


async def list_menus(request: requests.ListMenus, call: Call) -> None:
    presets = []
    for slug in preset_files():
        try:
            presets.append(preset_entry(load_preset(slug)))
        except Refusal as refusal:
            presets.append(events.PresetEntry(slug, Settings(), "", [], problem=str(refusal)))
    lessons, problems = course()
    entries = [events.LessonEntry(own.slug, own.title, own.summary, own.minutes) for own in lessons]
    call.emit(events.Menus(presets, entries, problems))


async def open_lesson(request: requests.OpenLesson, call: Call) -> None:
    await tell_lesson(load_lesson(request.slug), call)


async def tell_lesson(lesson: Lesson, call: Call) -> None:
    """The lesson, then each card as soon as the scenes that it needs have run."""
    call.emit(events.Lesson(lesson.slug, lesson.title, [card.kind for card in lesson.cards]))
    results: dict[str, SceneResult] = {}
    for index, card in enumerate(lesson.cards):
        for name in (card.scene, *card.needs):
            if name not in results:
                with blamed_on(f"{lesson.slug}.toml: scenes.{name}"):
                    results[name] = await run_scene(lesson.scenes[name], call.shelf, call.task)
                call.emit(events.Scene(name, results[name].document))
        with blamed_on(f"{lesson.slug}.toml: card {index + 1}: text"):
            parts = card_parts(card.text, {name: results[name].lanes for name in card.needs})
        shown = results[card.scene]
        step = shown.document.step if card.step is None else shown.step(card.step)
        call.emit(events.Card(index, card.kind, card.scene, step, card.highlight, parts))
