"""What a lesson's cards can say about a run. docs/lessons.md lists these names for teachers."""

from statistics import fmean

import numpy as np

from playground.diagnosis.findings.repeats import repeated_share
from playground.diagnosis.parting import parting_step
from playground.refusal import Refusal
from playground.runs.generation import Run
from playground.runs.records import Row, Step
from playground.sampling.dice import Dice
from playground.sampling.history import History
from playground.sampling.stage import Situation
from playground.sampling.vocabulary import Vocabulary, visible


def telling_step(runs: list[Run], start: int, rule: str | int) -> int:
    """The index of the step that a rule names, in the last lane unless the rule is about them all."""
    steps = runs[-1].steps
    if isinstance(rule, int):
        return min(rule, len(steps)) - 1
    own = steps[start:] or steps
    found = {
        "last": own[-1].index,
        "first-change": next((step.index for step in own if step.draw != step.control), None),
        "parting": parting_step([run.tokens for run in runs]),
        "loop": next((step.index for step in own if step.loop), None),
        "most-moved": max(own, key=lambda step: step.moved).index,
    }.get(rule)
    return own[0].index if found is None else found


class TokenValues:
    def __init__(self, row: Row, situation: Situation, vocabulary: Vocabulary) -> None:
        self.label, self._quoted = vocabulary.label(row.token), vocabulary.quoted(row.token)
        self.raw, self.penalized, self.truncated = row.raw, row.penalized, row.truncated
        self.logit, self.final_logit = row.logits[0], row.logits[-1]
        self.uses = max((stage.uses(row.token, situation) for stage in situation.settings.active), default=0)

    def __str__(self) -> str:
        return self._quoted


class StepValues:
    def __init__(self, step: Step, situation: Situation, vocabulary: Vocabulary) -> None:
        self.number, self.survivors, self.moved = step.index + 1, step.survivors[-1], step.moved
        self.entropy = step.entropy["raw"]
        self.rows = [TokenValues(row, situation, vocabulary) for row in step.rows]
        self.favourite = self.rows[0]
        self.token, self.control = (
            TokenValues(step.row(token), situation, vocabulary) for token in (step.token, step.control)
        )

    def row(self, text: str) -> TokenValues:
        for row in self.rows:
            if row.label == visible(text):
                return row
        raise Refusal(f"{text!r} has no row at step {self.number}.")


class LaneValues:
    def __init__(self, run: Run, start: int, telling: int, vocabulary: Vocabulary) -> None:
        self._run, self._vocabulary = run, vocabulary
        own = run.tokens[start:]
        self.settings, self.finish, self.length, self.replayed = run.settings, run.finish_reason, len(own), start
        self.text = vocabulary.text(token for token in own if token not in vocabulary.stops)
        self.repetition = repeated_share(own)
        self.loops = any(step.loop for step in run.steps[start + 1 :])
        self.changed = sum(step.draw != step.control for step in run.steps[start:])
        self.step = self.at(min(telling + 1, len(run.steps)))

    def at(self, number: int) -> StepValues:
        if not 1 <= number <= len(self._run.steps):
            raise Refusal(f"There is no step {number}: the run has {len(self._run.steps)}.")
        run, index = self._run, number - 1
        history = History(np.array([*run.prompt_ids, *run.tokens[:index]]), len(run.prompt_ids), self._vocabulary)
        return StepValues(run.steps[index], Situation(history, run.settings, Dice(run.seed, index)), self._vocabulary)

    def count(self, text: str) -> int:
        return self.text.count(text)

    def chance(self, text: str, chart: str, first: int = 1, last: int | None = None) -> float:
        """The mean probability, in one chart, of the tokens in these steps that contain `text`."""
        steps = [s for s in self._run.steps[first - 1 : last] if text.encode() in self._vocabulary.pieces[s.token]]
        return fmean(step.row(step.token).chances[chart] for step in steps)
