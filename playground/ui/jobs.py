"""The page's requests as jobs. Every reply follows from its request alone, so equal requests share one job."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from playground import limits
from playground.actions.events import Event, Progress, to_json
from playground.refusal import Refusal
from playground.runs.plans import Task
from playground.waiting import wait_for

# Emits its events, and says whether it succeeded.
Work = Callable[[Task, Callable[[Event], None]], Coroutine[Any, Any, bool]]

REMEMBERED_BYTES = 64_000_000
# Each chunk costs the browser a frame, and on a laptop it takes that from the cores that the model uses.
_SECONDS_BETWEEN_CHUNKS = 0.16
_SECONDS_BETWEEN_PROGRESS = 0.25


class BusyError(Refusal):
    cause = "busy"

    def __init__(self) -> None:
        super().__init__(f"The server is busy with {limits.REQUESTS} other requests. Try again in a moment.")


class Job:
    def __init__(self, work: Work) -> None:
        self.lines: list[bytes] = []
        self.ended = threading.Event()
        self.succeeded = False
        self.listeners = 0
        self.task = Task(self._progress)
        self._work = work
        self._wakers: list[Callable[[], object]] = []
        self._last_progress = time.monotonic()

    def run(self) -> None:
        try:
            self.succeeded = wait_for(self._work(self.task, self._emit))
        finally:
            self.ended.set()
            del self._work
            self._wake()

    def _emit(self, event: Event) -> None:
        self.lines.append(to_json(event) + b"\n")
        self._wake()

    def _progress(self, what: str, done: int, total: int) -> None:
        if not total or time.monotonic() - self._last_progress > _SECONDS_BETWEEN_PROGRESS:
            self._last_progress = time.monotonic()
            self._emit(Progress(what, done, total))

    def _wake(self) -> None:
        while self._wakers:
            self._wakers.pop()()

    async def chunks(self) -> AsyncIterator[bytes]:
        """Everything so far, then what follows: the first steps at once, the rest a few times a second."""
        loop, news, sent = asyncio.get_running_loop(), asyncio.Event(), 0
        while True:
            news.clear()
            self._wakers.append(lambda: loop.call_soon_threadsafe(news.set))
            finished, lines = self.ended.is_set(), self.lines[sent:]
            if lines:
                sent += len(lines)
                yield b"".join(lines)
            if finished:
                return
            await news.wait()
            for _ in range(16 if sent > 2 else 0):
                if not self.ended.is_set():
                    await asyncio.sleep(_SECONDS_BETWEEN_CHUNKS / 16)


class Jobs:
    def __init__(self) -> None:
        self._running: dict[str, Job] = {}
        self._remembered: dict[str, tuple[Job, int]] = {}  # least recently used first, each with its size
        self._bytes = 0
        self._lock = threading.Lock()
        self._threads = ThreadPoolExecutor(2 * limits.REQUESTS, "job")

    @property
    def idle(self) -> bool:
        return not self._running

    def join(self, key: str, work: Work) -> Job:
        """The job for this request, started if no one has asked before. Call `leave` when done with it."""
        with self._lock:
            if key in self._remembered:
                self._remembered[key] = self._remembered.pop(key)
                job = self._remembered[key][0]
            elif key in self._running:
                job = self._running[key]
            elif len(self._running) >= limits.REQUESTS:
                raise BusyError
            else:
                job = self._running[key] = Job(work)
                self._threads.submit(self._run, key, job)
            job.listeners += 1
            return job

    def leave(self, key: str, job: Job) -> None:
        with self._lock:
            job.listeners -= 1
            if not job.listeners and not job.succeeded and self._running.get(key) is job:
                del self._running[key]
                job.task.cancel()

    def _run(self, key: str, job: Job) -> None:
        job.run()
        with self._lock:
            if self._running.get(key) is not job:
                return
            del self._running[key]
            if job.succeeded:
                size = sum(len(line) + 64 for line in job.lines) + 2000
                self._remembered[key] = job, size
                self._bytes += size
            while self._bytes > REMEMBERED_BYTES:
                self._bytes -= self._remembered.pop(next(iter(self._remembered)))[1]
