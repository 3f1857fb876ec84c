"""Which stages each of the three charts includes."""

from functools import lru_cache
from itertools import pairwise
from typing import Literal

from playground.sampling.settings import Settings, completed_order
from playground.sampling.stage import Stage
from playground.sampling.stages import STAGES

ChartName = Literal["raw", "penalized", "truncated"]
CHARTS: tuple[ChartName, ...] = ("raw", "penalized", "truncated")


def chart_plan(settings: Settings) -> dict[ChartName, int]:
    """Chart name -> how many active stages it includes, in the order in which the charts are shown."""
    return _plan(settings.order, settings.active)


@lru_cache(maxsize=256)
def _plan(order: tuple[str, ...], active: tuple[Stage, ...]) -> dict[ChartName, int]:
    stages = [STAGES[name] for name in completed_order(order)]

    def places(*kinds: str) -> list[int]:
        return [place for place, stage in enumerate(stages) if stage.kind in kinds]

    def end(idle: int, *kinds: str) -> int:
        return max((place for place in places(*kinds) if stages[place] in active), default=idle)

    # A chart with no active stage of its own stands where its stages would run.
    ends: dict[ChartName, int] = {
        "penalized": end(places("penalty")[0], "penalty", "bias"),
        "truncated": end(places("filter")[-1], "filter"),
    }
    middle, last = sorted(ends, key=ends.__getitem__)
    return {"raw": 0, middle: sum(stage in active for stage in stages[: ends[middle] + 1]), last: len(active)}


def interleaved(settings: Settings) -> bool:
    """Whether penalties and filters take turns, so that three charts cannot tell them apart."""
    kinds = [stage.kind for stage in settings.active if stage.kind in ("penalty", "filter")]
    return sum(kind != following for kind, following in pairwise(kinds)) > 1
