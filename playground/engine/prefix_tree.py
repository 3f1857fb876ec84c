"""Which token of which text each cache slot holds. Texts that start alike share their first slots."""

import numpy as np

ROOT = -1


class PrefixTree:
    def __init__(self, size: int, usual_size: int | None = None) -> None:
        """Slots past `usual_size` are used only while all the others are held."""
        self.size = size
        self._usual_size = usual_size or size
        self.computed = np.zeros(size, bool)
        self._children: dict[tuple[int, int], int] = {}  # (parent slot, token) -> slot
        self._keys: dict[int, tuple[int, int]] = {}
        self._in_use = np.zeros(size, bool)
        self._holds = np.zeros(size, np.int32)
        self._released = np.zeros(size, np.int64)
        self._clock = 0
        self._free = list(range(size - 1, -1, -1))  # lowest first, so that memory is touched only as needed

    @property
    def unheld(self) -> int:
        return self.size - int(np.count_nonzero(self._holds))

    def cost(self, tokens: list[int]) -> int:
        """How many more slots would be held if this text were."""
        slot: int | None = ROOT
        for shared, token in enumerate(tokens):
            slot = self._children.get((slot, token))  # type: ignore[arg-type]
            if slot is None or not self._holds[slot]:
                return len(tokens) - shared
        return 0

    def find(self, tokens: list[int]) -> list[int]:
        """The slots of as much of this text's start as is computed."""
        slots, slot = [], ROOT
        for token in tokens:
            slot = self._children.get((slot, token), ROOT)
            if slot == ROOT or not self.computed[slot]:
                break
            slots.append(slot)
        return slots

    def hold(self, parent: int, tokens: list[int]) -> list[int]:
        """Slots for these tokens after `parent`, found or new, safe from eviction until released."""
        slots = []
        for token in tokens:
            slot = self._children.get((parent, token))
            if slot is None:
                if len(self._keys) >= self._usual_size:
                    self._evict()
                slot = self._free.pop()
                self._children[parent, token], self._keys[slot] = slot, (parent, token)
                self._in_use[slot], self.computed[slot] = True, False
            self._holds[slot] += 1
            slots.append(slot)
            parent = slot
        return slots

    def release(self, slots: list[int]) -> None:
        # A text's end counts as older than its start, so a child is always evicted before its parent.
        self._holds[slots] -= 1
        self._released[slots] = self._clock + np.arange(len(slots), 0, -1)
        self._clock += len(slots)

    def _evict(self) -> None:
        idle = np.flatnonzero(self._in_use & (self._holds == 0))
        for slot in idle[np.argsort(self._released[idle])[: 1 + self.size // 64]].tolist():
            del self._children[self._keys.pop(slot)]
            self._in_use[slot] = False
            self._free.append(slot)
