"""Lesson files: a few scenes to run, and cards whose numbers are taken from those runs."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, TemplateError, meta
from jinja2.sandbox import SandboxedEnvironment

from playground import limits, paths
from playground.formats.presets.files import load_preset
from playground.formats.presets.reading import behave_like
from playground.formats.text_files import read_text
from playground.refusal import Refusal
from playground.runs.document import Document, Lane
from playground.runs.wording import percent
from playground.sampling.settings import SETTINGS

KINDS = ("predict", "reveal", "try", "takeaway")
TELLING_STEPS = ("first", "last", "first-change", "parting", "loop", "most-moved")
CONTROLS = (*SETTINGS, "swap-order", "toy", "prompt", "generate", "rerun", "blame", "sweep", "runtimes", "measure")
# Marks the computed values in a card's text, for the page to set in bold.
VALUE = "\ue000"


def _shown(value: Any) -> str:
    text = f"{value:.2f}".replace("-", "−") if isinstance(value, float) else str(value)
    return VALUE + text.replace(VALUE, "") + VALUE


TEMPLATES = SandboxedEnvironment(undefined=StrictUndefined, finalize=_shown)
TEMPLATES.filters["percent"] = percent


@dataclass
class Scene:
    document: Document
    replays: list[str]  # by lane: text that stands as output already written
    step: str | int
    writes: bool


@dataclass
class Card:
    kind: str
    text: str
    scene: str
    needs: list[str]  # the scenes that the text takes numbers from
    step: str | int | None
    highlight: str | None


@dataclass
class Lesson:
    slug: str
    title: str
    summary: str
    number: int
    minutes: int
    scenes: dict[str, Scene]
    cards: list[Card]


def lesson_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted((paths.presets() / "lessons").glob("*.toml"))}


def course() -> tuple[list[Lesson], list[str]]:
    """The lessons in teaching order, and what is wrong with any file that cannot be read."""
    lessons, problems = [], []
    for slug in lesson_files():
        try:
            lessons.append(load_lesson(slug))
        except Refusal as error:
            problems.append(str(error))
    return sorted(lessons, key=lambda lesson: lesson.number), problems


def load_lesson(slug: object) -> Lesson:
    files = lesson_files()
    if not isinstance(slug, str) or slug not in files:
        raise Refusal(f"There is no lesson {limits.brief(slug)}. The lessons are: {', '.join(files)}.")
    with blamed_on(f"{slug}.toml"):
        return read_lesson(read_text(files[slug]), slug, files[slug].parent)


@contextmanager
def blamed_on(place: str) -> Iterator[None]:
    try:
        yield
    except (Refusal, tomllib.TOMLDecodeError, TemplateError, RecursionError) as error:
        raise Refusal(f"{place}: {error}") from None


def read_lesson(text: str, slug: str, folder: Path) -> Lesson:
    data = _table(tomllib.loads(text), ("title", "scenes", "cards"), ("summary", "number", "minutes", "model"))
    scenes = {}
    for name, values in _table(data["scenes"]).items():
        with blamed_on(f"scenes.{name}"):
            scenes[name] = _scene({"model": data.get("model", "")} | _table(values), folder)
    cards: list[Card] = []
    for number, values in enumerate(limits.items("cards", data["cards"], 50), 1):
        with blamed_on(f"card {number}"):
            cards.append(_card(values, scenes, cards[-1].scene if cards else next(iter(scenes), "")))
    if not cards:
        raise Refusal("cards is empty.")
    return Lesson(
        slug,
        limits.text("title", data["title"], limits.NAME_CHARACTERS),
        limits.text("summary", data.get("summary", ""), 300),
        limits.whole_number("number", data.get("number", 999), 0, 999),
        limits.whole_number("minutes", data.get("minutes", 5), 1, 999),
        scenes,
        cards,
    )


def _table(values: Any, required: tuple[str, ...] = (), optional: tuple[str, ...] | None = None) -> dict[str, Any]:
    if not isinstance(values, dict):
        raise Refusal(f"Expected a table, not {limits.brief(values)}.")
    for key in values:
        if optional is not None and key not in required + optional:
            raise Refusal(f"{limits.brief(key)} is not a field here. The fields are: {', '.join(required + optional)}.")
    for key in required:
        if key not in values:
            raise Refusal(f"{key} is missing.")
    return dict(values)


def _one_of(name: str, value: Any, choices: tuple[str, ...]) -> str:
    if value not in choices:
        raise Refusal(f"{name} must be one of {', '.join(choices)}, not {limits.brief(value)}.")
    return str(value)


def _step(value: Any) -> str | int:
    return (
        _one_of("step", value, TELLING_STEPS)
        if isinstance(value, str)
        else limits.whole_number("step", value, 1, limits.TOKENS)
    )


def _scene(values: Any, folder: Path) -> Scene:
    values = _table(values, ("prompt",))
    step, writes = _step(values.pop("step", "first-change")), values.pop("writes", True)
    if not isinstance(writes, bool):
        raise Refusal(f"writes must be true or false, not {limits.brief(writes)}.")
    lanes, replays = [], []
    for number, lane in enumerate(limits.items("lanes", values.get("lanes", [{}]), limits.LANES), 1):
        with blamed_on(f"lane {number}"):
            lane = _table(lane, (), ("name", "preset", "settings", "runtime", "prompt", "replay", "replay_file"))
            lanes.append(_track(lane, number))
            replays.append(_replay(lane, folder))
    if not writes and not all(replays):
        raise Refusal("writes is false, so every lane needs replay or replay_file.")
    return Scene(Document.from_dict(values | {"lanes": lanes}), replays, step, writes)


def _track(lane: dict[str, Any], number: int) -> Lane:
    track = load_preset(limits.text("preset", lane["preset"])).lane() if "preset" in lane else Lane(f"Lane {number}")
    settings = track.settings.replace(**_table(lane.get("settings", {})))
    if "runtime" in lane:
        settings = behave_like(settings, lane["runtime"]).settings
    return replace(track, name=lane.get("name", track.name), settings=settings, prompt=lane.get("prompt"))


def _replay(lane: dict[str, Any], folder: Path) -> str:
    if "replay_file" not in lane:
        return limits.text("replay", lane.get("replay", ""))
    name = limits.text("replay_file", lane["replay_file"], 200)
    with blamed_on(f"replay_file {name!r}"):
        if Path(name).name != name:
            raise Refusal("It must be a file beside the lesson.")
        return read_text(folder / name)


def _card(values: Any, scenes: dict[str, Scene], previous_scene: str) -> Card:
    values = _table(values, ("kind", "text"), ("scene", "step", "highlight"))
    text = limits.text("text", values["text"], 5000).strip()
    with blamed_on("text"):
        needs = sorted(meta.find_undeclared_variables(TEMPLATES.parse(text)))
        for name in needs:
            _one_of("A name in {{ }}", name, tuple(scenes))
    return Card(
        _one_of("kind", values["kind"], KINDS),
        text,
        _one_of("scene", values.get("scene", previous_scene), tuple(scenes)),
        needs,
        _step(values["step"]) if "step" in values else None,
        _one_of("highlight", values["highlight"], CONTROLS) if "highlight" in values else None,
    )
