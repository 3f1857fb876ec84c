"""The one thread that runs every model, for the page, the commands and Python alike."""

import atexit
import threading
from queue import SimpleQueue

import torch

from playground.engine.batcher import Batcher
from playground.engine.linear import direct_calls
from playground.engine.strand import Strand
from playground.engine.threads import dismiss_workers, granted_cores
from playground.waiting import wait_for


class Scheduler:
    def __init__(self) -> None:
        self._arrivals: SimpleQueue[tuple[Batcher, list[Strand]] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name="scheduler", daemon=True)
        self._thread.start()
        atexit.register(self._stop)

    def submit(self, batcher: Batcher, strands: list[Strand]) -> None:
        dismiss_workers()
        self._arrivals.put((batcher, strands))

    def _serve(self) -> None:
        torch.set_num_threads(granted_cores())
        busy: set[Batcher] = set()
        with torch.inference_mode(), direct_calls():
            while True:
                while not busy or not self._arrivals.empty():
                    if (arrival := self._arrivals.get()) is None:
                        return
                    arrival[0].waiting += arrival[1]
                    busy.add(arrival[0])
                for batcher in busy:
                    wait_for(batcher.round())
                busy = {batcher for batcher in busy if batcher.busy}
                if not busy:
                    dismiss_workers()

    def _stop(self) -> None:
        """Python aborts if it exits while a daemon thread is inside torch."""
        self._arrivals.put(None)
        self._thread.join()


SCHEDULER = Scheduler()
