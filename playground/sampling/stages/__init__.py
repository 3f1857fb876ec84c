"""Every stage, in the order in which they run by default."""

from typing import Any

from playground.sampling.declaration import Setting
from playground.sampling.stage import ONLY_WHEN_LOOPING, Stage
from playground.sampling.stages.bias import Bias
from playground.sampling.stages.counting import (
    ADDITIVE_COUNTS_PROMPT,
    EXEMPT,
    REPETITION_COUNTS_PROMPT,
    WINDOW,
    Frequency,
    Presence,
    Repetition,
)
from playground.sampling.stages.dry import Dry
from playground.sampling.stages.lz import Lz
from playground.sampling.stages.ngram import NoRepeatNgram
from playground.sampling.stages.temperature import Temperature
from playground.sampling.stages.truncation import MinP, TopK, TopNSigma, TopP, Typical
from playground.sampling.stages.xtc import Xtc

_DEFAULT_ORDER = (
    Bias(),
    Repetition(),
    Frequency(),
    Presence(),
    Dry(),
    Lz(),
    NoRepeatNgram(),
    Temperature(),
    TopNSigma(),
    TopK(),
    Typical(),
    TopP(),
    MinP(),
    Xtc(),
)
STAGES: dict[str, Stage] = {stage.name: stage for stage in _DEFAULT_ORDER}
# The keys that several stages read.
SHARED_SETTINGS: tuple[Setting[Any], ...] = (
    WINDOW,
    REPETITION_COUNTS_PROMPT,
    ADDITIVE_COUNTS_PROMPT,
    EXEMPT,
    ONLY_WHEN_LOOPING,
)
