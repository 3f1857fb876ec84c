"""One text's work for the engine. The engine knows no sampling rule: a strand brings its own callables."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, InvalidStateError

import numpy as np
from numpy.typing import NDArray

from playground.engine.guesser import Guesser

Logits = NDArray[np.float32]


class Strand:
    """Shows `read` the logits that follow tokens[:position], for each of `positions` in turn.

    Meanwhile it adds up to `new_tokens` tokens, each chosen by `pick`, which returns None to stop.
    Each pick is followed, sooner or later, by one call of `record`, for work that the next pass need not wait for.
    Callables run on the engine's thread. Cancel `done` to free the strand.
    """

    def __init__(
        self,
        tokens: Iterable[int],
        *,
        positions: Iterable[int] = (),
        read: Callable[[int, Logits], None] = lambda position, logits: None,
        new_tokens: int = 0,
        pick: Callable[[Logits], int | None] = lambda logits: None,
        record: Callable[[], None] = lambda: None,
        earlier: Iterable[int] = (),
        progress: Callable[[str, int, int], None] = lambda what, done, total: None,
        owner: object = None,
    ) -> None:
        self.tokens = list(tokens)
        self.positions = deque(positions)
        self.read, self.progress = read, progress
        self._pick, self._record = pick, record
        self.unrecorded = 0
        self.new_tokens = new_tokens
        self.guesser = Guesser(self.tokens, list(earlier))
        self.owner = owner or self  # strands of one owner share one fair turn
        self.slots: list[int] = []
        self.done: Future[None] = Future()

    def write(self, logits: Logits) -> int | None:
        """Adds the token that is picked from these logits, unless the text stops there."""
        token = self._pick(logits)
        self.unrecorded += 1
        if token is None:
            self.new_tokens = 0
        else:
            self.new_tokens -= 1
            self.tokens.append(token)
            self.guesser.accept(token)
        return token

    def record(self) -> None:
        self.unrecorded -= 1
        self._record()

    def finish(self, error: Exception | None = None) -> None:
        with contextlib.suppress(InvalidStateError):  # it was cancelled meanwhile
            if error:
                self.done.set_exception(error)
            else:
                self.done.set_result(None)

    @contextlib.contextmanager
    def keeping_its_failure(self) -> Iterator[None]:
        """A failure in one strand's callables ends that strand alone."""
        try:
            yield
        except Exception as error:
            self.finish(error)
