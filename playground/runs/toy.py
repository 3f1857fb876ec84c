"""A model with a handful of tokens whose logits are typed in, and are the same at every step."""

from collections.abc import Mapping

import numpy as np

from playground.engine.lane import Lane
from playground.runs.model import checked_prompt
from playground.sampling.vocabulary import Vocabulary


class ToyModel:
    name = "toy"
    context = 512
    has_chat = False

    def __init__(self, logits: Mapping[str, float], prompt: str) -> None:
        # The whole prompt is one more token, which can never be drawn.
        self.vocabulary = Vocabulary([*logits, checked_prompt(prompt)])
        self._logits = np.array([*logits.values(), -np.inf], np.float32)

    def prompt_ids(self, prompt: str, chat: bool, system: str) -> list[int]:
        return [len(self.vocabulary) - 1]

    def submit(self, lanes: list[Lane]) -> None:
        for lane in lanes:
            if lane.done.set_running_or_notify_cancel():
                for position in lane.positions:
                    lane.read(position, self._logits)
                for _ in range(lane.new_tokens):
                    lane.pick(self._logits)
                lane.done.set_result(None)
