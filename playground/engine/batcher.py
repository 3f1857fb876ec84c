"""One model's strands, advanced together in short rounds."""

import asyncio
from collections import Counter
from itertools import islice, takewhile

import numpy as np

from playground.engine.network import Network, Span
from playground.engine.prefix_tree import ROOT, PrefixTree
from playground.engine.recent_logits import RecentLogits
from playground.engine.strand import Logits, Strand


class Batcher:
    def __init__(self, network: Network) -> None:
        self.network, self.pace = network, network.pace
        self.tree = PrefixTree(network.slots, self.pace.usual_slots)
        self.recent = RecentLogits(network)
        self.waiting: list[Strand] = []
        self.active: list[Strand] = []
        self.passes = 0
        self.computed_tokens = 0

    @property
    def busy(self) -> bool:
        return bool(self.waiting or self.active)

    async def round(self) -> None:
        try:
            self._admit()
            await self._read()
            await self._advance()
        except Exception as error:  # the model itself failed; a strand's own failure stays with that strand
            for strand in self.active:
                strand.finish(error)
            self.tree, self.active = PrefixTree(self.network.slots, self.pace.usual_slots), []
        for strand in self.active:
            if not (strand.positions or strand.new_tokens):
                await self._record(strand)
                strand.finish()
        for strand in [strand for strand in self.active if strand.done.done()]:
            self.tree.release(strand.slots)
            self.active.remove(strand)

    def read_at_once(self, strand: Strand) -> None:
        """Reads a new strand's first position if its logits are at hand, even in the middle of a round."""
        if strand.positions and len(slots := self.tree.find(strand.tokens)) >= strand.positions[0]:
            logits = self.recent.get(slots[strand.positions[0] - 1])
            if logits is not None:
                strand.read(strand.positions.popleft(), logits)

    def _admit(self) -> None:
        """Starts each strand whose whole text, with all that it may add, fits the cache."""
        running = Counter(strand.owner for strand in self.active)
        self.waiting = [strand for strand in self.waiting if not strand.done.done()]
        for strand in sorted(self.waiting, key=lambda strand: running[strand.owner]):
            if running[strand.owner] >= self.pace.strands_per_owner:
                continue
            room = self.tree.unheld - sum(other.new_tokens for other in self.active)
            # An owner's further strands leave room for other people's first.
            margin = self.tree.size // 4 if running[strand.owner] else 0
            if self.tree.cost(strand.tokens) + strand.new_tokens <= room - margin:
                self.waiting.remove(strand)
                self.active.append(strand)
                strand.slots = self.tree.hold(ROOT, strand.tokens)
                running[strand.owner] += 1

    async def _read(self) -> None:
        """Serves positions whose states are cached, which takes no pass through the layers."""
        readers = [strand for strand in self.active if strand.positions and not strand.done.done()]
        share = max(1, self.pace.read_rows // max(1, len(readers)))
        wanted: list[tuple[Strand, int]] = []
        for strand in reversed(readers):  # newest first: someone is waiting to see it
            ready = takewhile(lambda at, slots=strand.slots: self.tree.computed[slots[at - 1]], strand.positions)  # type: ignore[misc]
            wanted += [(strand, position) for position in islice(ready, share)]
        still_to_read = sum(len(strand.positions) for strand in readers)
        logits = await self.recent.read([strand.slots[position - 1] for strand, position in wanted], still_to_read)
        for strand, position in wanted:
            if not strand.done.done():
                with strand.keeping_its_failure():
                    strand.read(strand.positions.popleft(), logits[strand.slots[position - 1]])

    async def _advance(self) -> None:
        """One forward pass: a piece of any long text still to be read in, and each writing strand's next tokens."""
        strands = [strand for strand in self.active if not strand.done.done()]
        missing = {strand: self._missing(strand.slots) for strand in strands}
        spans: list[Span] = []
        is_shared = len({strand.owner for strand in strands}) > 1
        budget = self.pace.shared_prefill_rows if is_shared else self.pace.prefill_rows
        for strand in sorted((strand for strand in strands if missing[strand] > 1), key=missing.__getitem__):
            left = self._missing(strand.slots)
            taken = min(left, budget)
            budget -= taken
            end = len(strand.slots) - left + taken
            self._claim(spans, strand.slots[:end], strand.tokens[:end], taken)
            missing[strand] = left - taken
            if taken:
                with strand.keeping_its_failure():
                    strand.progress("Reading the text", end, len(strand.slots))

        writers = [strand for strand in strands if strand.new_tokens and missing[strand] <= 1]
        rows = len({strand.slots[-1] for strand in writers})
        guesses: dict[Strand, tuple[list[int], list[int]]] = {}
        for strand in strands:
            if missing[strand] <= 1:
                most = min(self.pace.most_guesses, strand.new_tokens - 1)
                tokens = strand.guesser.guess(most, worthwhile=rows / (rows + self.pace.pass_cost_in_rows))
                guesses[strand] = tokens, self.tree.hold(strand.slots[-1], tokens)
                slots = strand.slots + guesses[strand][1]
                self._claim(spans, slots, strand.tokens + tokens, self._missing(slots))

        self.passes += bool(spans)
        self.computed_tokens += sum(len(span.tokens) for span in spans)
        wanted = list(dict.fromkeys(slot for strand in writers for slot in (strand.slots[-1], *guesses[strand][1])))
        passing = self.network.run(spans, wanted)
        for strand in strands:
            await self._record(strand)
        logits = dict(zip(wanted, await passing, strict=True))
        for strand in writers:
            await self._write(strand, *guesses[strand], logits)

    async def _write(self, strand: Strand, guessed: list[int], slots: list[int], logits: dict[int, Logits]) -> None:
        """Picks tokens for as long as they are the ones guessed, whose logits this pass has already given."""
        accepted, token = 0, None
        with strand.keeping_its_failure():
            while not strand.done.done():
                token = strand.write(logits[strand.slots[-1]])
                if self.pace.runs_apart:
                    self.recent.keep(strand.slots[-1], logits[strand.slots[-1]])
                else:
                    strand.record()
                if guessed[accepted : accepted + 1] != [token]:
                    break
                strand.slots.append(slots[accepted])
                accepted += 1
        self.tree.release(slots[accepted:])
        if token is not None and not strand.done.done():
            strand.slots += self.tree.hold(strand.slots[-1], [token])

    async def _record(self, strand: Strand) -> None:
        """Where the network runs apart, one round's picks are recorded during the next round's pass."""
        with strand.keeping_its_failure():
            while strand.unrecorded and not strand.done.done():
                strand.record()
                await asyncio.sleep(0)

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
