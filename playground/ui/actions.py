"""What the page can ask for. Each action checks its own request, which is untrusted, and emits events."""

from dataclasses import asdict, dataclass
from typing import Any
from urllib.parse import parse_qsl, quote

import segno

from playground import limits
from playground.diagnosis import experiments
from playground.diagnosis.parting import key_label
from playground.formats import links, tables
from playground.formats.presets.files import Preset, load_preset, preset_files
from playground.formats.presets.reading import Imported, behave_like, import_preset
from playground.formats.presets.writing import EXPORTS, snippet
from playground.lessons.files import Scene, course, load_lesson
from playground.lessons.scenes import lesson_events, stage
from playground.publish.recorded import lesson_page, run_file
from playground.refusal import Refusal
from playground.runs.document import Document, Lane, token_list
from playground.runs.model import Model, Shelf, replay_tokens
from playground.runs.plans import Task
from playground.sampling.settings import Settings
from playground.viewer import feed
from playground.viewer.figures import PALETTES, sweep_figure

OPENING_PROMPT = "The cat sat on the mat. The cat sat on the mat. The cat"
OPENING_SETTINGS = Settings(frequency_penalty=0.7, penalty_window=32, top_p=0.6, temperature=0)
# A longer link makes a code too fine to scan from the back of a room.
_QR_CHARACTERS = 300


@dataclass
class Call:
    shelf: Shelf
    request: dict[str, Any]
    task: Task
    emit: feed.Emit

    def document(self) -> tuple[Document, Model]:
        document = Document.from_dict(self.request.get("document"))
        return document, document.model_from(self.shelf, self.task)

    def index(self, document: Document, field: str = "lane") -> int:
        return limits.whole_number(field, self.request.get(field), 0, len(document.lanes) - 1)

    def text(self, field: str, longest: int = limits.TEXT_CHARACTERS) -> str:
        return limits.text(field, self.request.get(field, ""), longest)

    def reply(self, **values: Any) -> None:
        self.emit({"type": "reply", **values})


def open_link(call: Call) -> None:
    """The document for an address. With nothing in the address, a run in which a penalty breaks a loop."""
    query = dict(parse_qsl(call.text("query", 10 * limits.TEXT_CHARACTERS), keep_blank_values=True))
    fragment, write = call.text("fragment", 4 * limits.FILE_BYTES), False
    if fragment:
        document = links.from_fragment(fragment)
    elif query.keys() & links.QUERY_KEYS:
        if "prompt" not in query:
            query.setdefault("chat", "false")
        document, write = links.from_query(query, OPENING_PROMPT), True
    else:
        opening = Document(OPENING_PROMPT, [Lane("Break the loop", OPENING_SETTINGS)], chat=False, max_tokens=70)
        document = stage(Scene(opening, [""], "first-change", writes=True), call.shelf, call.task).document
    model = document.model_from(call.shelf, call.task)
    for lane in document.lanes:
        (document.fresh_plan if write else document.plan)(model, lane).check(model)
    call.reply(document=feed.document_for_page(document), write=write)


def run(call: Call) -> None:
    document, model = call.document()
    wanted = limits.items("lanes", call.request.get("lanes"), limits.LANES)
    if len(wanted) != len(document.lanes) or not all(isinstance(entry, dict) for entry in wanted):
        raise Refusal("lanes must hold one table for each lane of the document.")
    requests = [
        {
            "read": [
                limits.whole_number("Each of read", step, 0, len(lane.tokens) - 1)
                for step in limits.items("read", entry.get("read", []), limits.TOKENS)
            ],
            "until": limits.whole_number("until", entry.get("until", 0), 0, 2 * limits.TOKENS),
            "earlier": token_list("earlier", entry.get("earlier", [])),
        }
        for lane, entry in zip(document.lanes, wanted, strict=True)
    ]
    feed.play(model, document, requests, call.task, call.emit)


def parting(call: Call) -> None:
    document, model = call.document()
    call.emit(feed.parting(model, document, call.task))


def analysis(call: Call) -> None:
    document, model = call.document()
    call.emit(feed.analysis(model, document, call.task))


def replay(call: Call) -> None:
    document, model = call.document()
    if not (text := limits.text("The text to replay", call.request.get("text"))):
        raise Refusal("The text to replay is empty.")
    tokens = replay_tokens(model, text)
    document.plan(model, document.lanes[0], given=tokens).check(model)
    call.reply(tokens=tokens)


def swap(call: Call) -> None:
    call.reply(order=Settings.from_dict(call.request.get("settings")).swapped().order)


def sweep(call: Call) -> None:
    document, model = call.document()
    key, span, seeds = (call.request.get(field) for field in ("key", "span", "seeds"))
    result = experiments.sweep(model, document, document.lanes[call.index(document)], key, span, seeds, call.task)
    figures = {theme: sweep_figure(result, key_label(str(key)), colors) for theme, colors in PALETTES.items()}
    _reply_experiment(call, result, figures=figures)


def blame(call: Call) -> None:
    document, model = call.document()
    lane, other = (document.lanes[call.index(document, field)] for field in ("lane", "other"))
    _reply_experiment(call, experiments.blame(model, document, lane, other, call.task))


def _reply_experiment(call: Call, result: experiments.Experiment, **more: Any) -> None:
    variants = [
        {
            "label": variant.label,
            "settings": feed.settings_for_page(variant.settings),
            "verdict": experiments.verdict(result.variants[0], variant),
            "means": {measure: variant.mean(measure) for measure in experiments.MEASURES},
            "outcomes": list(map(asdict, variant.outcomes)),
        }
        for variant in result.variants
    ]
    call.reply(summary=result.summary, variants=variants, csv=tables.experiment_csv(result), **more)


def share(call: Call) -> None:
    link = links.address(call.text("page", 20 * limits.TEXT_CHARACTERS))
    if slug := call.text("lesson"):
        link += "?lesson=" + quote(slug)
    else:
        document = Document.from_dict(call.request.get("document"))
        document.model = document.model or call.shelf.names[0]
        link += "#" + links.to_fragment(document)
    code = segno.make(link, error="l").svg_data_uri(scale=8, light="white") if len(link) <= _QR_CHARACTERS else None
    call.reply(link=link, code=code)


def export(call: Call) -> None:
    kind = call.text("format")
    if kind == "lesson":
        lesson = load_lesson(call.text("lesson"))
        call.reply(name=f"{lesson.slug}.html", text=lesson_page(lesson, call.shelf, call.task))
    else:
        document = Document.from_dict(call.request.get("document"))
        call.reply(name=f"run.{kind}", text=run_file(kind, document, call.shelf, call.task))


def snippets(call: Call) -> None:
    document = Document.from_dict(call.request.get("document"))
    document.model = document.model or call.shelf.names[0]
    index = call.index(document)
    lane = document.lanes[index]
    call.reply(
        snippets=[asdict(snippet(runtime, document, index)) for runtime in EXPORTS],
        preset=Preset(lane.name, lane.settings, unsupported=lane.unsupported).to_json(),
    )


def _preset_for_page(preset: Preset) -> dict[str, Any]:
    return vars(preset) | {"settings": feed.settings_for_page(preset.settings)}


def _import_for_page(imported: Imported) -> dict[str, Any]:
    report = {key: getattr(imported, key) for key in ("format", "runtime", "alternatives", "warnings")}
    return report | {"preset": _preset_for_page(imported.preset), "keys": list(map(asdict, imported.keys))}


def import_text(call: Call) -> None:
    call.reply(**_import_for_page(import_preset(call.request.get("text", ""), call.request.get("runtime"))))


def behave(call: Call) -> None:
    settings = Settings.from_dict(call.request.get("settings"))
    runtimes = limits.items("runtimes", call.request.get("runtimes"), limits.LANES)
    call.reply(results=[_import_for_page(behave_like(settings, runtime)) for runtime in runtimes])


def menus(call: Call) -> None:
    presets, (lessons, problems) = {}, course()
    for slug in preset_files():
        try:
            presets[slug] = _preset_for_page(load_preset(slug))
        except Refusal as error:
            presets[slug] = {"name": slug, "problem": str(error)}
    listed = [{key: getattr(lesson, key) for key in ("slug", "title", "summary", "minutes")} for lesson in lessons]
    call.reply(presets=presets, lessons=listed, problems=problems)


def lesson(call: Call) -> None:
    for event in lesson_events(load_lesson(call.request.get("slug")), call.shelf, call.task):
        call.emit(event)


_ALL = (
    open_link,
    run,
    parting,
    analysis,
    replay,
    swap,
    sweep,
    blame,
    share,
    export,
    snippets,
    import_text,
    behave,
    menus,
    lesson,
)
ACTIONS = {action.__name__: action for action in _ALL}
