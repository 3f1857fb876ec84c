"""What every finding has."""

from typing import Protocol

from playground.runs.wording import Claim


class Finding(Claim, Protocol):
    @property
    def kind(self) -> str: ...

    @property
    def title(self) -> str: ...

    @property
    def step(self) -> int | None:
        """The step that shows it best."""


def steps_text(first: int, last: int) -> str:
    """For a span of indexes. Readers count from 1."""
    return f"step {first + 1:,}" if first == last else f"steps {first + 1:,} to {last + 1:,}"
