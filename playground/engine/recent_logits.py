"""Keeps the logits that were read last. Moving a slider reads the same text again and again."""

from playground.engine.network import Network
from playground.engine.strand import Logits

RECENT_BYTES = 64_000_000


class RecentLogits:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._by_slot: dict[int, Logits] = {}  # least recently read first

    def read(self, slots: list[int], still_to_read: int) -> dict[int, Logits]:
        """A text with more steps left than fit here would only push out its own start, so it is not kept."""
        found = {slot: self._by_slot.pop(slot) for slot in slots if slot in self._by_slot}
        self._by_slot |= found
        if missing := [slot for slot in dict.fromkeys(slots) if slot not in found]:
            rows = self._network.logits(missing)
            found |= zip(missing, rows, strict=True)
            room = RECENT_BYTES // rows[0].nbytes
            if still_to_read <= room:
                self._by_slot |= {slot: found[slot].copy() for slot in missing}  # a view would keep its whole batch
            for slot in list(self._by_slot)[: max(0, len(self._by_slot) - room)]:
                del self._by_slot[slot]
        return found

    def forget(self, slots: list[int]) -> None:
        """These slots are about to hold other tokens."""
        for slot in slots:
            self._by_slot.pop(slot, None)
