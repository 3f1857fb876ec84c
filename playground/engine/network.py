"""A model's layers behind one interface: compute spans into cache slots, then read logits from slots."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass
class Span:
    """The new end of one text: the cache slots of the whole text, and the last few tokens, which need computing."""

    slots: NDArray[np.intp]
    tokens: list[int]


@dataclass(frozen=True)
class Pace:
    """How the batcher should feed a network. The sizes bound a round, and so how long a newcomer waits."""

    read_rows: int = 32
    prefill_rows: int = 128
    shared_prefill_rows: int = 64
    strands_per_owner: int = 32
    most_guesses: int = 15
    pass_cost_in_rows: float = 16  # reading the weights once costs about as much as this many extra rows
    recent_bytes: int = 64_000_000
    usual_slots: int | None = None  # idle texts are dropped rather than let the cache grow past this
    runs_apart: bool = False  # whether Python is free during a pass


class Network(ABC):
    slots: int
    pace = Pace()

    @abstractmethod
    def run(self, spans: list[Span], slots: list[int]) -> Awaitable[NDArray[np.float32]]:
        """Computes the spans, then gives the logits that follow each of the slots."""


class BlockingNetwork(Network):
    """Runs on the caller's own thread."""

    @abstractmethod
    def compute(self, spans: list[Span]) -> None: ...

    @abstractmethod
    def logits(self, slots: list[int]) -> NDArray[np.float32]: ...

    async def run(self, spans: list[Span], slots: list[int]) -> NDArray[np.float32]:
        if spans:
            self.compute(spans)
        return self.logits(slots) if slots else np.empty((0, 0), np.float32)
