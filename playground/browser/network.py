"""The model's layers, which ONNX Runtime runs in a worker of their own."""

from collections.abc import Awaitable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playground import limits
from playground.browser.host import Host, NoRoom, Shared, reporting
from playground.engine.network import Network, Pace, Span
from playground.publish.site.contents import NetworkFiles
from playground.runs.model import Progress

# Copying a few keys that no row will see costs less than starting another range.
_GAP_WORTH_SKIPPING = 8


class BrowserNetwork(Network):
    slots = limits.TOKENS
    pace = Pace(
        read_rows=16,
        prefill_rows=24,
        shared_prefill_rows=12,
        strands_per_owner=16,
        most_guesses=19,
        pass_cost_in_rows=2.5,
        recent_bytes=16_000_000,
        usual_slots=1280,
        runs_apart=True,
    )

    def __init__(self, host: Host, files: NetworkFiles) -> None:
        self._host, self._files = host, files
        self._sessions = [
            *(("widenVocabulary", session, index) for index, session in enumerate(files.vocabulary)),
            *(("addLayers", session, index) for index, session in enumerate(files.layers)),
        ]
        self.reset()

    def reset(self) -> None:
        """Forgets what was loaded, after the network's worker has gone."""
        self._output_layer, self._layers = Shared(self._load_output_layer), Shared(self._load_layers)
        self._sessions_loaded = 0

    async def need_output_layer(self, progress: Progress) -> None:
        downloads = [self._files.wasm, *(session.weights for session in self._files.vocabulary)]
        parts = [part for download in downloads for part in download.parts]
        what = f"Loading what the other steps need ({sum(part.bytes for part in parts) / 1e6:.0f} MB)"
        await self._output_layer.result(reporting(self._host, progress, what, parts))

    async def need_layers(self, progress: Progress) -> None:
        await self._output_layer.result(lambda: progress("Starting the model", 0, 0))
        await self._layers.result(lambda: progress("Starting the model", self._sessions_loaded, len(self._sessions)))

    async def _load_output_layer(self) -> None:
        await self._host.call("startNetwork", self._files, self.slots)

    async def _load_layers(self) -> None:
        for name, session, index in self._sessions[self._sessions_loaded :]:
            await self._host.call("openSession", name, session, index)
            self._sessions_loaded += 1

    def run(self, spans: list[Span], slots: list[int]) -> Awaitable[NDArray[np.float32]]:
        rows = self._pass(spans) if spans else None
        return self._logits(self._host.call("run", rows, np.array(slots, np.int32)), len(slots))

    async def logits_of(self, states: NDArray[np.float32]) -> NDArray[np.float32]:
        return await self._logits(self._host.call("logitsOf", states), len(states) // self._files.shape.hidden)

    async def _logits(self, reply: Awaitable[Any], rows: int) -> NDArray[np.float32]:
        try:
            numbers = await reply
        except NoRoom:
            self.reset()
            raise
        logits = np.empty(rows * self._files.shape.vocabulary, np.float32)
        numbers.assign_to(logits)
        return logits.reshape(rows, self._files.shape.vocabulary)

    def _pass(self, spans: list[Span]) -> dict[str, Any]:
        """All the rows attend over one list of keys: some ranges of the cache, and then the rows' own."""
        new = np.concatenate([span.slots[-len(span.tokens) :] for span in spans])
        is_past = np.zeros(self.slots, bool)
        for span in spans:
            is_past[span.slots] = True
        is_past[new] = False
        ranges = _ranges(np.flatnonzero(is_past))
        keys = np.concatenate([*(np.arange(start, end) for start, end in ranges), new])
        column = np.empty(self.slots, np.intp)
        column[keys[: -len(new)]] = np.arange(len(keys) - len(new))
        column[new] = np.arange(len(keys) - len(new), len(keys))

        mask = np.full((len(new), len(keys)), -np.inf, np.float32)
        positions: list[int] = []
        for span in spans:
            columns = column[span.slots]
            for position in range(len(span.slots) - len(span.tokens), len(span.slots)):
                mask[len(positions), columns[: position + 1]] = 0
                positions.append(position)
        shape = self._files.shape
        return {
            "tokens": [token for span in spans for token in span.tokens],
            "slots": new.tolist(),
            "positions": positions,
            "ranges": ranges,
            "mask": mask.repeat(shape.heads // shape.kv_heads, axis=0).ravel(),
        }


def _ranges(slots: NDArray[np.intp]) -> list[list[int]]:
    """Starts and ends that cover some ascending slots."""
    if not len(slots):
        return []
    breaks = np.flatnonzero(np.diff(slots) > _GAP_WORTH_SKIPPING)
    starts, lasts = slots[np.append(0, breaks + 1)], slots[np.append(breaks, -1)]
    return [[start, last + 1] for start, last in zip(starts.tolist(), lasts.tolist(), strict=True)]
