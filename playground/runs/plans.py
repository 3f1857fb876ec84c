"""Joins the sampling chain to the engine. Stepping, branching, replaying and generating are all one Plan."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass

import numpy as np

from playground.engine.strand import Logits, Strand
from playground.refusal import Refusal
from playground.runs.model import Model, Progress, no_progress
from playground.sampling.chain import Trace, token_ids
from playground.sampling.distribution import Distribution
from playground.sampling.history import History
from playground.sampling.settings import Settings

Watcher = Callable[[Trace, int], None]


@dataclass
class Plan:
    prompt_ids: Sequence[int]
    settings: Settings
    seed: int
    given: Sequence[int] = ()
    read: Sequence[int] = ()  # the steps of `given` to trace, in this order
    until: int = 0  # write on until the output has this many tokens, or stops
    earlier: Sequence[int] = ()  # an output that this one may resemble; it changes only the speed
    watch: Watcher = lambda trace, token: None  # sees each step read or written, with the token that stands there

    def check(self, model: Model) -> None:
        token_ids("tokens", self.given, len(model.vocabulary))
        token_ids("earlier", self.earlier, len(model.vocabulary))
        prompt, output = len(self.prompt_ids), max(len(self.given), self.until)
        if prompt + output > model.context:
            fix = (
                "Shorten the text"
                if output == len(self.given)
                else "Shorten the prompt or lower the length (max_tokens)"
            )
            raise Refusal(
                f"The prompt ({prompt:,} tokens) plus the output ({output:,}) passes "
                f"the limit of {model.context:,} tokens. {fix}."
            )


class Task:
    """One caller's work: it gets one fair turn in the scheduler, reports progress, and can be cancelled."""

    def __init__(self, progress: Progress = no_progress) -> None:
        self.progress = progress
        self._strands: list[Strand] = []
        self._cancelled = False

    async def play(self, model: Model, plans: Sequence[Plan]) -> list[list[int]]:
        """Each plan's whole output. Raises CancelledError after `cancel`."""
        for plan in plans:
            plan.check(model)
        strands, outputs = zip(*(self._strand(model, plan) for plan in plans), strict=True)
        self._strands = list(strands)
        try:
            if self._cancelled:
                raise CancelledError
            await model.run(self._strands)
            for strand in strands:
                strand.done.result()
        finally:
            self._free_strands()
        return list(outputs)

    def cancel(self) -> None:
        self._cancelled = True
        self._free_strands()

    def _free_strands(self) -> None:
        strands, self._strands = self._strands, []
        for strand in strands:
            strand.done.cancel()

    def _strand(self, model: Model, plan: Plan) -> tuple[Strand, list[int]]:
        vocabulary, start, output = model.vocabulary, len(plan.prompt_ids), list(plan.given)
        stopped = bool(output) and output[-1] in vocabulary.stops
        new_tokens = 0 if stopped else max(0, plan.until - len(output))
        ids = np.array([*plan.prompt_ids, *output] + [0] * new_tokens, np.intp)

        def trace_at(position: int, logits: Logits) -> Trace:
            return Trace(Distribution.of(logits), History(ids[:position], start, vocabulary), plan.settings, plan.seed)

        picked: deque[Trace] = deque()

        def pick(logits: Logits) -> int | None:
            trace = trace_at(start + len(output), logits)
            ids[start + len(output)] = trace.token
            output.append(trace.token)
            picked.append(trace)
            return None if trace.token in vocabulary.stops else trace.token

        def record() -> None:
            trace = picked.popleft()
            plan.watch(trace, trace.token)

        strand = Strand(
            [*plan.prompt_ids, *output],
            positions=(start + step for step in plan.read),
            read=lambda position, logits: plan.watch(trace_at(position, logits), int(ids[position])),
            new_tokens=new_tokens,
            pick=pick,
            record=record,
            earlier=[*plan.prompt_ids, *plan.earlier] if plan.earlier else (),
            progress=self.progress,
            owner=self,
        )
        return strand, output
