"""One model's strands, advanced together in short rounds."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import InvalidStateError
from itertools import islice, takewhile

import numpy as np

from playground.engine.attention import Span
from playground.engine.network import Network
from playground.engine.prefix_tree import ROOT, PrefixTree
from playground.engine.recent_logits import RecentLogits
from playground.engine.strand import Logits, Strand

# These bound a round, and so how long a newcomer waits.
READ_ROWS = 32
PREFILL_ROWS = 128
SHARED_PREFILL_ROWS = 64
STRANDS_PER_OWNER = 32
MOST_GUESSES = 15
# Reading the weights once costs about as much as this many extra rows in the pass.
PASS_COST_IN_ROWS = 16


class Batcher:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.tree = PrefixTree(network.slots)
        self.recent = RecentLogits(network)
        self.waiting: list[Strand] = []
        self.active: list[Strand] = []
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
        except Exception as error:  # the model itself failed; a strand's own failure stays with that strand
            for strand in self.active:
                _finish(strand, error)
            self.tree, self.active = PrefixTree(self.network.slots), []
        for strand in self.active:
            if not (strand.positions or strand.new_tokens):
                _finish(strand)
        for strand in [strand for strand in self.active if strand.done.done()]:
            self.tree.release(strand.slots)
            self.active.remove(strand)

    def _admit(self) -> None:
        """Starts each strand whose whole text, with all that it may add, fits the cache."""
        running = Counter(strand.owner for strand in self.active)
        self.waiting = [strand for strand in self.waiting if not strand.done.done()]
        for strand in sorted(self.waiting, key=lambda strand: running[strand.owner]):
            if running[strand.owner] >= STRANDS_PER_OWNER:
                continue
            room = self.tree.unheld - sum(other.new_tokens for other in self.active)
            # An owner's further strands leave room for other people's first.
            margin = self.tree.size // 4 if running[strand.owner] else 0
            if self.tree.cost(strand.tokens) + strand.new_tokens <= room - margin:
                self.waiting.remove(strand)
                self.active.append(strand)
                strand.slots = self.tree.hold(ROOT, strand.tokens)
                running[strand.owner] += 1

    def _read(self) -> None:
        """Serves positions whose states are cached, which takes no pass through the layers."""
        readers = [strand for strand in self.active if strand.positions and not strand.done.done()]
        share = max(1, READ_ROWS // max(1, len(readers)))
        wanted: list[tuple[Strand, int]] = []
        for strand in reversed(readers):  # newest first: someone is waiting to see it
            ready = takewhile(lambda at, slots=strand.slots: self.tree.computed[slots[at - 1]], strand.positions)  # type: ignore[misc]
            wanted += [(strand, position) for position in islice(ready, share)]
        still_to_read = sum(len(strand.positions) for strand in readers)
        logits = self.recent.read([strand.slots[position - 1] for strand, position in wanted], still_to_read)
        for strand, position in wanted:
            if not strand.done.done():
                with _contained(strand):
                    strand.read(strand.positions.popleft(), logits[strand.slots[position - 1]])

    def _advance(self) -> None:
        """One forward pass: a piece of any long text still to be read in, and each writing strand's next tokens."""
        strands = [strand for strand in self.active if not strand.done.done()]
        missing = {strand: self._missing(strand.slots) for strand in strands}
        spans: list[Span] = []
        budget = PREFILL_ROWS if len({strand.owner for strand in strands}) == 1 else SHARED_PREFILL_ROWS
        for strand in sorted((strand for strand in strands if missing[strand] > 1), key=missing.__getitem__):
            left = self._missing(strand.slots)
            taken = min(left, budget)
            budget -= taken
            end = len(strand.slots) - left + taken
            self._claim(spans, strand.slots[:end], strand.tokens[:end], taken)
            missing[strand] = left - taken
            if taken:
                with _contained(strand):
                    strand.progress(end, len(strand.slots))

        writers = [strand for strand in strands if strand.new_tokens and missing[strand] <= 1]
        rows = len({strand.slots[-1] for strand in writers})
        guesses: dict[Strand, tuple[list[int], list[int]]] = {}
        for strand in strands:
            if missing[strand] <= 1:
                most = min(MOST_GUESSES, strand.new_tokens - 1) if self.network.batches else 0
                tokens = strand.guesser.guess(most, worthwhile=rows / (rows + PASS_COST_IN_ROWS))
                guesses[strand] = tokens, self.tree.hold(strand.slots[-1], tokens)
                slots = strand.slots + guesses[strand][1]
                self._claim(spans, slots, strand.tokens + tokens, self._missing(slots))

        if spans:
            self.network.compute(spans)
            self.passes += 1
            self.computed_tokens += sum(len(span.tokens) for span in spans)
        logits = self._logits([slot for strand in writers for slot in (strand.slots[-1], *guesses[strand][1])])
        for strand in writers:
            self._write(strand, *guesses[strand], logits)

    def _write(self, strand: Strand, guessed: list[int], slots: list[int], logits: dict[int, Logits]) -> None:
        """Picks tokens for as long as they are the ones guessed, whose logits this pass has already given."""
        accepted, token = 0, None
        with _contained(strand):
            while (token := strand.pick(logits[strand.slots[-1]])) is not None:
                strand.new_tokens -= 1
                strand.tokens.append(token)
                strand.guesser.accept(token)
                if guessed[accepted : accepted + 1] != [token]:
                    break
                strand.slots.append(slots[accepted])
                accepted += 1
        self.tree.release(slots[accepted:])
        if token is None or strand.done.done():
            strand.new_tokens = 0
        else:
            strand.slots += self.tree.hold(strand.slots[-1], [token])

    def _missing(self, slots: list[int]) -> int:
        """How many of a text's tokens are not computed; they are always its last ones."""
        computed = self.tree.computed
        return sum(1 for _ in takewhile(lambda slot: not computed[slot], reversed(slots)))

    def _claim(self, spans: list[Span], slots: list[int], tokens: list[int], count: int) -> None:
        """Puts a text's last tokens in this pass. Marking them now lets a strand with the same tokens share them."""
        if count:
            spans.append(Span(np.array(slots, np.intp), tokens[-count:]))
            self.tree.computed[slots[-count:]] = True
            self.recent.forget(slots[-count:])

    def _logits(self, slots: list[int]) -> dict[int, Logits]:
        distinct = list(dict.fromkeys(slots))
        return dict(zip(distinct, self.network.logits(distinct), strict=True)) if distinct else {}


@contextlib.contextmanager
def _contained(strand: Strand) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        _finish(strand, error)


def _finish(strand: Strand, error: Exception | None = None) -> None:
    with contextlib.suppress(InvalidStateError):  # it was cancelled meanwhile
        if error:
            strand.done.set_exception(error)
        else:
            strand.done.set_result(None)
