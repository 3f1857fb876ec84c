"""Answers the page's requests inside a browser's worker, as ui/ does on a server."""

import asyncio
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from playground.actions import dispatch, requests
from playground.actions.call import Call
from playground.actions.events import Done, Event, Failed, Progress, Start, Step, to_json
from playground.browser.host import Host
from playground.browser.models import BrowserShelf
from playground.checking import adapter
from playground.publish.recorded import ALL_ACTIONS
from playground.publish.site.contents import Contents, Site
from playground.refusal import Refusal
from playground.runs.model import no_progress
from playground.runs.plans import Task

# Each message costs the page a frame, and on a small device it takes that from the model.
_SECONDS_BETWEEN_MESSAGES = 0.12


class _Answer:
    """One request's events on their way to the page: each lane's first step at once, the rest in batches."""

    def __init__(self, send: Callable[[str], None]) -> None:
        self._send = send
        self._lines: list[bytes] = []
        self._lanes_seen: set[int] = set()
        self._timer: asyncio.TimerHandle | None = None

    def emit(self, event: Event) -> None:
        self._lines.append(to_json(event))
        is_first = isinstance(event, Step) and event.lane not in self._lanes_seen
        if isinstance(event, Step):
            self._lanes_seen.add(event.lane)
        if is_first or isinstance(event, Done | Failed):
            self._flush()
        elif self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(_SECONDS_BETWEEN_MESSAGES, self._flush)

    def _flush(self) -> None:
        if self._timer:
            self._timer.cancel()
        lines, self._lines, self._timer = self._lines, [], None
        self._send(f"[{b','.join(lines).decode()}]")


class Worker:
    def __init__(self, shelf: BrowserShelf, send: Callable[[int, str], None], address: str) -> None:
        self.shelf, self._send, self._address = shelf, send, address
        self._actions = ALL_ACTIONS | {"load_model": self._load_model}
        self._open: dict[int, tuple[Task, asyncio.Task[bool]]] = {}

    def ask(self, number: int, action: str, body: str) -> None:
        answer = _Answer(lambda events: self._send(number, events))
        task = Task(lambda what, done, total: answer.emit(Progress(what, done, total)))
        call = Call(self.shelf, task, answer.emit, lambda page, signed: self._address or page)
        answering = asyncio.create_task(dispatch.answer(action, json.loads(body), call, self._actions))
        answering.add_done_callback(lambda _: self._open.pop(number))
        self._open[number] = task, answering

    def cancel(self, number: int) -> None:
        for work in self._open.get(number, ()):
            work.cancel()

    async def _load_model(self, request: requests.LoadModel, call: Call) -> None:
        await self.shelf.load(request.keep, call.task.progress)


async def start(scripts: Any, site_json: str, contents_json: str) -> Worker:
    """`scripts` is the object that workers/python_worker.js hands over."""
    host, site = Host(scripts), adapter(Site).validate_json(site_json)
    shelf = BrowserShelf(host, site.model_parts + site.other_parts, adapter(Contents).validate_json(contents_json))
    with suppress(Refusal):  # with no connection, the first request asks again
        await shelf.model("", no_progress)
    for shape in (requests.Run, Start, Step):  # so that the first slider need not wait for these
        adapter(shape)
    _drop_loaded_files()
    return Worker(shelf, scripts.send, site.address)


def _drop_loaded_files() -> None:
    """Here a file takes memory, and a module that has been imported needs its own no more."""
    for module in list(sys.modules.values()):
        if (path := Path(getattr(module, "__file__", None) or "")).is_file():
            path.unlink()
