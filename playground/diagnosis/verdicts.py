"""Whether two variants of a lane really differ, judged on runs that share their seeds."""

import math
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import NamedTuple

from playground.diagnosis.trials import Variant
from playground.runs.wording import Sentence, bold, joined, say
from playground.sampling.settings import Settings
from playground.sampling.vocabulary import Vocabulary


class Measure(NamedTuple):
    heading: str
    unit: str
    noticeable: float  # the least change that a reader would notice
    decimals: int


MEASURES = {
    "repetition": Measure("Repetition, %", "points", 5.0, 0),
    "damage": Measure("Damage, bits", "bits", 0.25, 2),
    "length": Measure("Length", "tokens", 10.0, 0),
}
# Student's t at 97.5%, by degrees of freedom; the last serves for all beyond.
_T = (12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23)


@dataclass
class Difference:
    """The mean change in a measure, and its 95% margin. One seed gives no margin, so that is infinite."""

    measure: str
    mean: float
    margin: float

    @property
    def size(self) -> float:
        """In multiples of the least noticeable change."""
        return abs(self.mean) / MEASURES[self.measure].noticeable

    @property
    def clear(self) -> bool:
        return self.size >= 1 and abs(self.mean) > self.margin

    def __str__(self) -> str:
        _, unit, _, decimals = MEASURES[self.measure]
        margin = f" ± {self.margin:.{decimals}f}" if 0 < self.margin < math.inf else ""
        return f"{self.measure} {self.mean:+.{decimals}f}{margin} {unit}".replace("-", "−")


@dataclass
class Verdict:
    differences: list[Difference]
    same_text: bool
    seeds: int

    @property
    def clear(self) -> list[Difference]:
        return [difference for difference in self.differences if difference.clear]

    def sentence(self, vocabulary: Vocabulary) -> Sentence:
        """A phrase, to stand in a table or after a colon."""
        if self.same_text:
            return say("the very same text")
        if self.clear:
            return joined((say(bold(difference)) for difference in self.clear), ", ")
        unsure = ", ".join(str(difference) for difference in self.differences if difference.size >= 1)
        if not unsure:
            return say("no clear difference")
        if self.seeds == 1:
            return say(f"{unsure}, but one seed cannot tell that from chance")
        return say(f"no clear difference, as {self.seeds} seeds cannot tell {unsure} from chance")


def judge(base: Variant, other: Variant) -> Verdict:
    seeds = len(base.outcomes)
    differences = []
    for measure in MEASURES:
        changes = [after - before for before, after in zip(base.values(measure), other.values(measure), strict=True)]
        if seeds > 1:
            margin = _T[min(seeds - 2, len(_T) - 1)] * stdev(changes) / math.sqrt(seeds)
        else:
            margin = math.inf if rolls_dice(base.lane.settings) or rolls_dice(other.lane.settings) else 0
        differences.append(Difference(measure, fmean(changes), margin))
    same_text = all(one.tokens == two.tokens for one, two in zip(base.outcomes, other.outcomes, strict=True))
    return Verdict(differences, same_text, seeds)


def rolls_dice(settings: Settings) -> bool:
    return not settings.greedy or any(stage.tosses_a_coin for stage in settings.active)
