"""One HTML file that shows a run, a comparison or a lesson, with no model, server or network."""

import base64
import gzip
import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from playground.formats import tables
from playground.lessons.files import Lesson, course
from playground.lessons.scenes import lesson_events
from playground.refusal import Refusal
from playground.runs.document import Document
from playground.runs.generation import recorded_runs
from playground.runs.model import Shelf
from playground.runs.plans import Task
from playground.viewer import feed, markup

KINDS = ("html", "json", "csv")


def run_file(kind: str, document: Document, shelf: Shelf, task: Task) -> str:
    """A document as a page, or its step records as JSON or CSV."""
    if kind not in KINDS:
        raise Refusal(f"format must be one of {', '.join(KINDS)}.")
    names = [lane.name for lane in document.lanes]
    if kind == "html":
        return _page(" against ".join(names), {"scenes": {"run": _scene(document, shelf, task)}, "lesson": []})
    model = document.model_from(shelf, task)
    runs = recorded_runs(model, [document.plan(model, lane) for lane in document.lanes], task)
    if kind == "csv":
        return tables.records_csv(names, runs, model.vocabulary)
    return json.dumps(tables.records_json(names, runs, model.vocabulary), ensure_ascii=False)


def lesson_page(lesson: Lesson, shelf: Shelf, task: Task, index: bool = False) -> str:
    events = list(lesson_events(lesson, shelf, task))
    shown = {event["scene"] for event in events if event["type"] == "card"}
    scenes = {
        event["name"]: _scene(Document.from_dict(event["document"]), shelf, task)
        for event in events
        if event["type"] == "scene" and event["name"] in shown
    }
    return _page(lesson.title, {"scenes": scenes, "lesson": events}, index)


def write_course(folder: Path, shelf: Shelf, task: Task) -> Iterator[Path]:
    lessons, problems = course()
    if problems:
        raise Refusal(problems[0])
    folder.mkdir(parents=True, exist_ok=True)
    for lesson in lessons:
        path = folder / f"{lesson.slug}.html"
        path.write_text(lesson_page(lesson, shelf, task, index=True), "utf-8")
        yield path
    entries = [(f"{lesson.slug}.html", lesson.title, lesson.summary) for lesson in lessons]
    (folder / "index.html").write_text(index_page(entries), "utf-8")
    yield folder / "index.html"


def index_page(entries: list[tuple[str, str, str]]) -> str:
    """`entries` holds each page's file name, title and summary."""
    return markup.render("publish/templates/index.html", entries=entries, styles=markup.styles())


def _scene(document: Document, shelf: Shelf, task: Task) -> dict[str, Any]:
    model, events = document.model_from(shelf, task), list[feed.Event]()
    feed.play(model, document, [{"read": range(len(lane.tokens))} for lane in document.lanes], task, events.append)
    if len(document.lanes) > 1:
        events.append(feed.parting(model, document, task))
    events.append(feed.analysis(model, document, task))
    return {"step": document.step, "about": f"{model.name}, seed {document.seed}", "events": events}


def _page(title: str, recording: dict[str, Any], index: bool = False) -> str:
    # As base64, no prompt or token can be mistaken for markup.
    packed = base64.b64encode(gzip.compress(json.dumps(recording | markup.constants()).encode(), 4, mtime=0)).decode()
    return markup.render(
        "publish/templates/recorded.html",
        title=title,
        index=index,
        recording=packed,
        styles=markup.styles(),
        modules=_modules(),
    )


@cache
def _modules() -> dict[str, str]:
    """An import map that holds each script in its own address."""
    sources = {
        path.name: re.sub(r'from "\./', 'from "', path.read_text("utf-8")) for path in markup.STATIC.glob("*.js")
    }
    sources["plotly"] = markup.plotly_script().read_text("utf-8")
    return {
        name: "data:text/javascript;base64," + base64.b64encode(text.encode()).decode()
        for name, text in sources.items()
    }
