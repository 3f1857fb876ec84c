"""Lesson files: a few scenes to run, and cards whose numbers are taken from those runs."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from jinja2 import TemplateError, meta
from pydantic import Field, PlainValidator, StrictInt, StrictStr

from playground import limits, paths
from playground.checking import Flag, Name, Text, checked, schema
from playground.formats.presets.files import Preset, load_preset
from playground.formats.presets.reading import behave_like
from playground.formats.text_files import read_text
from playground.lessons.cards import TEMPLATES
from playground.refusal import Refusal
from playground.runs.document import Document, Lane, ModelName, Prompt
from playground.sampling.settings import SETTINGS, Settings

CardKind = Literal["predict", "reveal", "try", "takeaway"]
TELLING_STEPS = ("first", "last", "first-change", "parting", "loop", "most-moved")
CONTROLS = (*SETTINGS, "swap-order", "toy", "prompt", "generate", "rerun", "blame", "sweep", "runtimes", "measure")


def _one_of(name: str, value: Any, choices: tuple[str, ...]) -> str:
    if value not in choices:
        raise Refusal(f"{name} must be one of {', '.join(choices)}, not {limits.brief(value)}.")
    return str(value)


def _step_rule(value: Any) -> str | int:
    if isinstance(value, str):
        return _one_of("step", value, TELLING_STEPS)
    return limits.whole_number("step", value, 1, limits.TOKENS)


StepRule = Annotated[str | int, PlainValidator(_step_rule)]


@schema
@dataclass
class _LaneTable:
    name: Name | None = None
    preset: Text | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    runtime: Text | None = None
    prompt: Prompt | None = None
    replay: Text = ""
    replay_file: Annotated[StrictStr, Field(max_length=200, pattern=r"^[^\x00]*$")] | None = None


@schema
@dataclass
class _SceneTable:
    """What a scene has besides the fields of a document."""

    step: StepRule = "first-change"
    writes: Flag = True
    lanes: Annotated[list[_LaneTable], Field(max_length=limits.LANES)] = field(default_factory=lambda: [_LaneTable()])


@schema
@dataclass
class _CardTable:
    kind: CardKind
    text: Annotated[StrictStr, Field(max_length=5000)]
    scene: Text | None = None
    step: StepRule | None = None
    highlight: Text | None = None


@schema
@dataclass
class _LessonTable:
    title: Name
    scenes: dict[str, dict[str, Any]]
    cards: Annotated[list[_CardTable], Field(min_length=1, max_length=50)]
    summary: Annotated[StrictStr, Field(max_length=300)] = ""
    number: Annotated[StrictInt, Field(ge=0, le=999)] = 999
    minutes: Annotated[StrictInt, Field(ge=1, le=999)] = 5
    model: ModelName = ""


@dataclass
class Scene:
    document: Document
    replays: list[str]  # by lane: text that stands as output already written
    step: str | int
    writes: bool


@dataclass
class Card:
    kind: CardKind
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
    except (Refusal, TemplateError, RecursionError) as error:
        raise Refusal(f"{place}: {error}") from None


def read_lesson(text: str, slug: str, folder: Path) -> Lesson:
    try:
        values = tomllib.loads(text)
    except ValueError as error:
        raise Refusal(f"This is not valid TOML: {error}") from None
    table = checked(_LessonTable, values)
    scenes = {}
    for name, scene in table.scenes.items():
        with blamed_on(f"scenes.{name}"):
            scenes[name] = _scene({"model": table.model} | scene, folder)
    cards: list[Card] = []
    for number, card in enumerate(table.cards, 1):
        with blamed_on(f"card {number}"):
            cards.append(_card(card, tuple(scenes), cards[-1].scene if cards else next(iter(scenes), "")))
    return Lesson(slug, table.title, table.summary, table.number, table.minutes, scenes, cards)


def _scene(values: dict[str, Any], folder: Path) -> Scene:
    table = checked(_SceneTable, {key: values.pop(key) for key in ("step", "writes", "lanes") if key in values})
    lanes, replays = [], []
    for number, lane in enumerate(table.lanes, 1):
        with blamed_on(f"lane {number}"):
            lanes.append(_lane(lane, number))
            replays.append(_replay(lane, folder))
    if not table.writes and not all(replays):
        raise Refusal("writes is false, so every lane needs replay or replay_file.")
    return Scene(Document.from_dict(values | {"lanes": lanes}), replays, table.step, table.writes)


def _lane(table: _LaneTable, number: int) -> Lane:
    preset = Preset(f"Lane {number}", Settings()) if table.preset is None else load_preset(table.preset)
    settings = preset.settings.replace(**table.settings)
    if table.runtime is not None:
        settings = behave_like(settings, table.runtime).settings
    name = preset.name if table.name is None else table.name
    return Lane(name, settings, prompt=table.prompt, unsupported=preset.unsupported)


def _replay(table: _LaneTable, folder: Path) -> str:
    if table.replay_file is None:
        return table.replay
    with blamed_on(f"replay_file {table.replay_file!r}"):
        if Path(table.replay_file).name != table.replay_file:
            raise Refusal("It must be a file beside the lesson.")
        return read_text(folder / table.replay_file)


def _card(table: _CardTable, scenes: tuple[str, ...], previous_scene: str) -> Card:
    text = table.text.strip()
    with blamed_on("text"):
        needs = sorted(meta.find_undeclared_variables(TEMPLATES.parse(text)))
        for name in needs:
            _one_of("A name in {{ }}", name, scenes)
    scene = _one_of("scene", previous_scene if table.scene is None else table.scene, scenes)
    highlight = None if table.highlight is None else _one_of("highlight", table.highlight, CONTROLS)
    return Card(table.kind, text, scene, needs, table.step, highlight)
