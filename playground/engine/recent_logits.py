"""Keeps the logits that were read last. Moving a slider reads the same text again and again."""

from playground.engine.network import Network
from playground.engine.strand import Logits


class RecentLogits:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._by_slot: dict[int, Logits] = {}  # least recently read first

    def get(self, slot: int) -> Logits | None:
        if slot in self._by_slot:
            self._by_slot[slot] = self._by_slot.pop(slot)
        return self._by_slot.get(slot)

    async def read(self, slots: list[int], still_to_read: int) -> dict[int, Logits]:
        """A text with more steps left than fit here would only push out its own start, so it is not kept."""
        found = {slot: logits for slot in slots if (logits := self.get(slot)) is not None}
        if missing := [slot for slot in dict.fromkeys(slots) if slot not in found]:
            rows = await self._network.run([], missing)
            found |= zip(missing, rows, strict=True)
            if still_to_read <= self._room(rows[0]):
                for slot in missing:
                    self.keep(slot, found[slot])
        return found

    def keep(self, slot: int, logits: Logits) -> None:
        self._by_slot[slot] = logits.copy()  # a view would keep its whole batch
        if len(self._by_slot) > self._room(logits):
            del self._by_slot[next(iter(self._by_slot))]

    def forget(self, slots: list[int]) -> None:
        """These slots are about to hold other tokens."""
        for slot in slots:
            self._by_slot.pop(slot, None)

    def _room(self, logits: Logits) -> int:
        return self._network.pace.recent_bytes // logits.nbytes
