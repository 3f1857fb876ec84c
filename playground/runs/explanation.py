"""One sentence on why a step went as it did, with its real arithmetic."""

from playground.runs.records import Row, Step
from playground.runs.wording import Sentence, capitalized, counted, joined, percent, say
from playground.sampling.chart_plan import chart_plan
from playground.sampling.notes import logit_text
from playground.sampling.settings import Settings
from playground.sampling.vocabulary import Vocabulary


def explain(step: Step, settings: Settings, vocabulary: Vocabulary) -> Sentence:
    return _Explainer(step, settings, vocabulary).sentence()


class _Explainer:
    def __init__(self, step: Step, settings: Settings, vocabulary: Vocabulary) -> None:
        self.step, self.stages, self.label = step, settings.active, vocabulary.quoted
        self.greedy = settings.temperature == 0
        self.last_chart = list(chart_plan(settings))[-1]
        self.winner = step.row(step.draw)

    def sentence(self) -> Sentence:
        step = self.step
        parts = [] if step.drawn else [self._given()]
        parts.append(self._unchanged() if step.control == step.draw else self._changed(step.row(step.control)))
        for stage, note in zip(self.stages, self.winner.notes, strict=True):
            if note.phrase == "skipped":
                parts.append(say(f"{stage.label} was skipped, as it would have left no token."))
        if any(note.phrase == "resting" for note in self.winner.notes):
            parts.append(say("Penalties rest: no loop is detected."))
        return joined(*parts)

    def _given(self) -> Sentence:
        row = self.step.row(self.step.token)
        cut = f", and {cutter} cuts it" if (cutter := self._cutter(row)) else ""
        return say(
            f"{{}} is given, not drawn{cut}. These settings draw {{}}.",
            self.label(row.token),
            self.label(self.step.draw),
        )

    def _changed(self, loser: Row) -> Sentence:
        lead = say("Without penalties the pick would be {}.", self.label(loser.token))
        winner, cutter = self.label(self.winner.token), self._cutter(loser)
        names, sums = self._arithmetic(loser)
        if not sums:
            names, sums = self._arithmetic(self.winner)
            if sums:
                return joined(lead, say(f"But {{}} wins after {names}: {{}}.", winner, sums))
            return joined(lead, say("Penalties on other tokens moved the cut, and {} is drawn instead.", winner))
        charged = self._changes(loser)[-1] + 1
        if cutter:
            then = "" if self.stages[loser.cut_at or 0].kind == "penalty" else f", and then {cutter} cuts it"
            outcome = say(f"{capitalized(names)}: {{}}{then}. {{}} takes its place.", sums, winner)
        elif loser.logits[charged] < self.winner.logits[charged] and loser.logits[0] >= self.winner.logits[0]:
            rival = logit_text(self.winner.logits[charged])
            outcome = say(f"{capitalized(names)}: {{}}, which falls below {{}} at {rival}.", sums, winner)
        else:
            outcome = say(
                f"{capitalized(names)}: {{}}. That leaves it {self._chance(loser)}, and the draw goes to {{}}.",
                sums,
                winner,
            )
        return joined(lead, outcome)

    def _unchanged(self) -> Sentence:
        winner, favourite = self.winner, self.step.rows[0]
        name, left = self.label(winner.token), self.step.survivors[-1]
        if left == 1:
            parts = [say("{} is the only token left.", name)]
        elif self.greedy:
            parts = [
                say(
                    f"{{}} has the best score, {logit_text(winner.logits[-1])}, so temperature 0 takes it.",
                    name,
                )
            ]
        else:
            parts = [
                say(f"The dice land on {{}}, which has {self._chance(winner)} among {counted(left, 'token')}.", name)
            ]
        if cutter := self._cutter(favourite):
            parts.append(say(f"The model preferred {{}}, but {cutter} cuts it.", self.label(favourite.token)))
        for row in (winner, favourite):
            names, sums = self._arithmetic(row)
            if sums:
                parts.append(say(f"{capitalized(names)} on {{}}: {{}}.", self.label(row.token), sums))
                break
        return joined(*parts)

    def _changes(self, row: Row) -> list[int]:
        """The penalties and biases that changed this token's logit."""
        edits = [at for at, stage in enumerate(self.stages) if stage.kind in ("penalty", "bias")]
        return [at for at in edits if row.logits[at] != row.logits[at + 1]]

    def _arithmetic(self, row: Row) -> tuple[str, str]:
        changes = self._changes(row)
        names = " and ".join(self.stages[at].short for at in changes)
        return names, "; ".join(row.notes[at].words(*row.logits[at : at + 2]) for at in changes)

    def _cutter(self, row: Row) -> str | None:
        return None if row.cut_at is None or row.cut_at < 0 else self.stages[row.cut_at].short

    def _chance(self, row: Row) -> str:
        return percent(getattr(row, self.last_chart))
