"""Logits for the texts that are built into the site. They need the output layer at most."""

import asyncio
from concurrent.futures import CancelledError
from functools import partial

import numpy as np
from numpy.typing import NDArray

from playground.browser.host import Host, Shared
from playground.browser.network import BrowserNetwork
from playground.engine.strand import Logits, Strand
from playground.publish.site.contents import Block, StoredText

_EMPTY_TEXT = 0
_RECENT_ROWS = 96


class StoredLogits:
    def __init__(self, texts: list[StoredText], host: Host, network: BrowserNetwork) -> None:
        self._host, self._network = host, network
        # Each start of a stored text has a number.
        self._longer: dict[tuple[int, int], int] = {}  # (a start, one more token) -> that start
        self._rows: dict[int, tuple[Block, int]] = {}  # a start -> where the logits that follow it are
        self._recent: dict[Block, Shared[NDArray[np.float32]]] = {}  # least recently used first
        for text in texts:
            starts = [_EMPTY_TEXT]
            for token in text.tokens:
                starts.append(self._longer.setdefault((starts[-1], token), len(self._longer) + 1))
            for block in text.blocks:
                for row, start in enumerate(starts[block.first : block.first + block.count]):
                    if block.holds == "logits" or start not in self._rows:
                        self._rows[start] = block, row

    async def serve(self, strand: Strand, may_write: bool) -> None:
        """Does as much of a strand's work as stays on stored texts, and leaves the rest."""
        starts = self._starts(strand.tokens)
        stored = [
            position for position in strand.positions if position < len(starts) and starts[position] in self._rows
        ]
        for position in stored:
            strand.read(position, await self._logits(starts[position], strand))
            strand.positions.remove(position)

        start = starts[-1] if len(starts) > len(strand.tokens) else None
        while may_write and strand.new_tokens and start is not None and start in self._rows:
            token = strand.write(await self._logits(start, strand))
            strand.record()
            start = None if token is None else self._longer.get((start, token))

    def _starts(self, tokens: list[int]) -> list[int]:
        starts = [_EMPTY_TEXT]
        for token in tokens:
            if (starts[-1], token) not in self._longer:
                break
            starts.append(self._longer[starts[-1], token])
        return starts

    async def _logits(self, start: int, strand: Strand) -> Logits:
        await asyncio.sleep(0)  # a newer request may be waiting
        if strand.done.done():
            raise CancelledError
        block, row = self._rows[start]
        if block.holds == "states" and block not in self._recent:
            await self._network.need_output_layer(strand.progress)
        loading = self._recent.pop(block) if block in self._recent else Shared(partial(self._logits_of, block))
        self._recent[block] = loading
        while sum(kept.count for kept in self._recent) > _RECENT_ROWS:
            del self._recent[next(iter(self._recent))]
        logits: Logits = (await loading.result())[row]
        return logits

    async def _logits_of(self, block: Block) -> NDArray[np.float32]:
        numbers = np.frombuffer(await self._host.download(block.rows), np.float32)
        return await self._network.logits_of(numbers) if block.holds == "states" else numbers.reshape(block.count, -1)
