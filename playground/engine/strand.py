"""One text's work for the engine. The engine knows no sampling rule: a strand brings its own callables."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future

import numpy as np
from numpy.typing import NDArray

from playground.engine.guesser import Guesser

Logits = NDArray[np.float32]


class Strand:
    """Shows `read` the logits that follow tokens[:position], for each of `positions` in turn.

    Meanwhile it adds up to `new_tokens` tokens, each chosen by `pick`, which returns None to stop.
    Callables run on the scheduler's thread. Cancel `done` to free the strand.
    """

    def __init__(
        self,
        tokens: Iterable[int],
        *,
        positions: Iterable[int] = (),
        read: Callable[[int, Logits], None] = lambda position, logits: None,
        new_tokens: int = 0,
        pick: Callable[[Logits], int | None] = lambda logits: None,
        earlier: Iterable[int] = (),
        progress: Callable[[int, int], None] = lambda computed, total: None,
        owner: object = None,
    ) -> None:
        self.tokens = list(tokens)
        self.positions = deque(positions)
        self.read, self.pick, self.progress = read, pick, progress
        self.new_tokens = new_tokens
        self.guesser = Guesser(self.tokens, list(earlier))
        self.owner = owner or self  # strands of one owner share one fair turn
        self.slots: list[int] = []
        self.done: Future[None] = Future()
