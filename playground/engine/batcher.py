"""One model's lanes, advanced together in short rounds."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import InvalidStateError
from itertools import islice, takewhile

import numpy as np

from playground.engine.attention import Span
from playground.engine.lane import Lane, Logits
from playground.engine.network import Network
from playground.engine.prefix_tree import ROOT, PrefixTree

# These bound a round, and so how long a newcomer waits.
READ_ROWS = 32
PREFILL_ROWS = 128
SHARED_PREFILL_ROWS = 64
LANES_PER_OWNER = 32
MOST_GUESSES = 15
# Reading the weights once costs about as much as this many extra rows in the pass.
PASS_COST_IN_ROWS = 16


class Batcher:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.tree = PrefixTree(network.slots)
        self.waiting: list[Lane] = []
        self.active: list[Lane] = []
        self.passes = 0
        self.computed_tokens = 0

    @property
    def busy(self) -> bool:
        return bool(self.waiting or self.active)

    def round(self) -> None:
        try:
            self._admit()
            self._read()
            self._advance()
        except Exception as error:  # the model itself failed; a lane's own failure stays with that lane
            for lane in self.active:
                _finish(lane, error)
            self.tree, self.active = PrefixTree(self.network.slots), []
        for lane in self.active:
            if not (lane.positions or lane.new_tokens):
                _finish(lane)
        for lane in [lane for lane in self.active if lane.done.done()]:
            self.tree.release(lane.slots)
            self.active.remove(lane)

    def _admit(self) -> None:
        """Starts each lane whose whole text, with all that it may add, fits the cache."""
        running = Counter(lane.owner for lane in self.active)
        self.waiting = [lane for lane in self.waiting if not lane.done.done()]
        for lane in sorted(self.waiting, key=lambda lane: running[lane.owner]):
            if running[lane.owner] >= LANES_PER_OWNER:
                continue
            room = self.tree.unheld - sum(other.new_tokens for other in self.active)
            # An owner's further lanes leave room for other people's first.
            margin = self.tree.size // 4 if running[lane.owner] else 0
            if self.tree.cost(lane.tokens) + lane.new_tokens <= room - margin:
                self.waiting.remove(lane)
                self.active.append(lane)
                lane.slots = self.tree.hold(ROOT, lane.tokens)
                running[lane.owner] += 1

    def _read(self) -> None:
        """Serves positions whose states are cached, which takes no pass through the layers."""
        readers = [lane for lane in self.active if lane.positions and not lane.done.done()]
        share = max(1, READ_ROWS // max(1, len(readers)))
        wanted: list[tuple[Lane, int]] = []
        for lane in reversed(readers):  # newest first: someone is waiting to see it
            ready = takewhile(lambda at, slots=lane.slots: self.tree.computed[slots[at - 1]], lane.positions)  # type: ignore[misc]
            wanted += [(lane, position) for position in islice(ready, share)]
        logits = self._logits([lane.slots[position - 1] for lane, position in wanted])
        for lane, position in wanted:
            if not lane.done.done():
                with _contained(lane):
                    lane.read(lane.positions.popleft(), logits[lane.slots[position - 1]])

    def _advance(self) -> None:
        """One forward pass: a piece of any long text still to be read in, and each writing lane's next tokens."""
        lanes = [lane for lane in self.active if not lane.done.done()]
        missing = {lane: self._missing(lane.slots) for lane in lanes}
        spans: list[Span] = []
        budget = PREFILL_ROWS if len({lane.owner for lane in lanes}) == 1 else SHARED_PREFILL_ROWS
        for lane in sorted((lane for lane in lanes if missing[lane] > 1), key=missing.__getitem__):
            left = self._missing(lane.slots)
            taken = min(left, budget)
            budget -= taken
            end = len(lane.slots) - left + taken
            self._claim(spans, lane.slots[:end], lane.tokens[:end], taken)
            missing[lane] = left - taken
            if taken:
                with _contained(lane):
                    lane.progress(end, len(lane.slots))

        writers = [lane for lane in lanes if lane.new_tokens and missing[lane] <= 1]
        rows = len({lane.slots[-1] for lane in writers})
        guesses: dict[Lane, tuple[list[int], list[int]]] = {}
        for lane in lanes:
            if missing[lane] <= 1:
                most = min(MOST_GUESSES, lane.new_tokens - 1) if self.network.batches else 0
                tokens = lane.guesser.guess(most, worthwhile=rows / (rows + PASS_COST_IN_ROWS))
                guesses[lane] = tokens, self.tree.hold(lane.slots[-1], tokens)
                slots = lane.slots + guesses[lane][1]
                self._claim(spans, slots, lane.tokens + tokens, self._missing(slots))

        if spans:
            self.network.compute(spans)
            self.passes += 1
            self.computed_tokens += sum(len(span.tokens) for span in spans)
        logits = self._logits([slot for lane in writers for slot in (lane.slots[-1], *guesses[lane][1])])
        for lane in writers:
            self._write(lane, *guesses[lane], logits)

    def _write(self, lane: Lane, guessed: list[int], slots: list[int], logits: dict[int, Logits]) -> None:
        """Picks tokens for as long as they are the ones guessed, whose logits this pass has already given."""
        accepted, token = 0, None
        with _contained(lane):
            while (token := lane.pick(logits[lane.slots[-1]])) is not None:
                lane.new_tokens -= 1
                lane.tokens.append(token)
                lane.guesser.accept(token)
                if guessed[accepted : accepted + 1] != [token]:
                    break
                lane.slots.append(slots[accepted])
                accepted += 1
        self.tree.release(slots[accepted:])
        if token is None or lane.done.done():
            lane.new_tokens = 0
        else:
            lane.slots += self.tree.hold(lane.slots[-1], [token])

    def _missing(self, slots: list[int]) -> int:
        """How many of a text's tokens are not computed; they are always its last ones."""
        computed = self.tree.computed
        return sum(1 for _ in takewhile(lambda slot: not computed[slot], reversed(slots)))

    def _claim(self, spans: list[Span], slots: list[int], tokens: list[int], count: int) -> None:
        """Puts a text's last tokens in this pass. Marking them now lets a lane with the same tokens share them."""
        if count:
            spans.append(Span(np.array(slots, np.intp), tokens[-count:]))
            self.tree.computed[slots[-count:]] = True

    def _logits(self, slots: list[int]) -> dict[int, Logits]:
        distinct = list(dict.fromkeys(slots))
        return dict(zip(distinct, self.network.logits(distinct), strict=True)) if distinct else {}


@contextlib.contextmanager
def _contained(lane: Lane) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        _finish(lane, error)


def _finish(lane: Lane, error: Exception | None = None) -> None:
    with contextlib.suppress(InvalidStateError):  # it was cancelled meanwhile
        if error:
            lane.done.set_exception(error)
        else:
            lane.done.set_result(None)
