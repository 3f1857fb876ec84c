"""The text so far, as the penalties see it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playground.sampling.distribution import Ids
from playground.sampling.vocabulary import Vocabulary


@dataclass
class History:
    ids: Ids  # prompt, then output
    prompt_length: int
    vocabulary: Vocabulary | None = None

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def step(self) -> int:
        return len(self) - self.prompt_length

    def window_start(self, window: int, counts_prompt: bool = True) -> int:
        first = 0 if counts_prompt else self.prompt_length
        return first if window < 0 else max(first, len(self) - window)

    def named(self, text: str) -> list[int]:
        return self.vocabulary.named(text) if self.vocabulary else []

    @cached_property
    def matches(self) -> Ids:
        """For each position, how many of the tokens just before it equal the text's newest tokens.

        The Z-algorithm on the reversed text, so linear time. Python visits only matches of two or more.
        """
        backwards, size = self.ids[::-1], len(self)
        lengths = np.zeros(size + 1, np.intp)  # by distance back
        if size > 1:
            lengths[1:size] = backwards[1:] == backwards[0]
            longer = (np.flatnonzero(lengths[1 : size - 1] & (backwards[2:] == backwards[1])) + 1).tolist()
            if longer:
                lengths[longer] = _extend_matches(backwards.tolist(), longer)
        return lengths[:0:-1]

    def matches_within(self, start: int) -> Ids:
        """`matches` for the positions from `start` on, as if the text began there."""
        return np.minimum(self.matches[start:], np.arange(len(self) - start))


def _extend_matches(text: list[int], distances: list[int]) -> list[int]:
    text.append(-1)  # equals no token, so it ends every match
    found: dict[int, int] = {}
    left = right = 0
    for distance in distances:
        length = min(right - distance, found.get(distance - left, 2)) if distance + 2 < right else 2
        if distance + length >= right:
            while text[length] == text[distance + length]:
                length += 1
            left, right = distance, distance + length
        found[distance] = length
    return list(found.values())
