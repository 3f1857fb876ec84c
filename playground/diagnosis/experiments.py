"""Many runs at once: sweeping one setting, and finding which setting made two lanes differ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any

import numpy as np

from playground import limits
from playground.diagnosis.parting import differing_keys, key_label, put_back, value_text
from playground.refusal import Refusal
from playground.runs.document import Document, Lane
from playground.runs.generation import finish_reason, output_text
from playground.runs.model import Model
from playground.runs.plans import Task
from playground.runs.wording import Sentence, joined, say
from playground.sampling.chain import Trace
from playground.sampling.settings import SETTINGS, Settings

# Each measure's unit, and the least change in it that a reader would notice.
MEASURES = {"repetition": ("points", 5.0), "damage": ("bits", 0.25), "length": ("tokens", 10.0)}
# Student's t at 97.5%, by degrees of freedom; the last serves for all beyond.
_T = (12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23)
_PHRASE = 4


@dataclass
class Outcome:
    seed: int
    repetition: float  # percent of the text's four-token phrases that it had already used
    damage: float  # mean surprise of the unpenalized model, in bits a token
    length: int
    finish_reason: str
    text: str
    tokens: list[int]


@dataclass
class Variant:
    label: str
    settings: Settings
    outcomes: list[Outcome]

    def mean(self, measure: str) -> float:
        return fmean(float(getattr(outcome, measure)) for outcome in self.outcomes)


@dataclass
class Difference:
    """The mean change in a measure between runs on the same seeds, and its 95% margin."""

    mean: float
    margin: float
    size: float  # in multiples of the least noticeable change

    @property
    def clear(self) -> bool:
        return abs(self.mean) > self.margin and self.size >= 1


def differences(base: Variant, other: Variant) -> dict[str, Difference]:
    result = {}
    for measure, (_, noticeable) in MEASURES.items():
        changes = [
            getattr(b, measure) - getattr(a, measure) for a, b in zip(base.outcomes, other.outcomes, strict=True)
        ]
        count = len(changes)
        margin = _T[min(count - 2, len(_T) - 1)] * stdev(changes) / math.sqrt(count) if count > 1 else math.inf
        result[measure] = Difference(fmean(changes), margin, abs(fmean(changes)) / noticeable)
    return result


def verdict(base: Variant, other: Variant) -> Sentence:
    clear = [
        f"{measure} {change.mean:+.1f} ± {change.margin:.1f} {MEASURES[measure][0]}".replace("-", "−")
        for measure, change in differences(base, other).items()
        if change.clear
    ]
    if clear:
        return say(", ".join(["{}"] * len(clear)), *clear)
    same = all(a.tokens == b.tokens for a, b in zip(base.outcomes, other.outcomes, strict=True))
    return say("no clear difference" + (" (the very same text)" if same else ""))


def repetition(tokens: Sequence[int]) -> float:
    phrases = list(zip(*(tokens[offset:] for offset in range(_PHRASE)), strict=False))
    return 100 * (1 - len(set(phrases)) / len(phrases)) if phrases else 0.0


def run_variants(
    model: Model, document: Document, lane: Lane, variants: list[tuple[str, Settings]], seeds: int, task: Task
) -> list[Variant]:
    dice = [(document.seed + offset) % (limits.SEED + 1) for offset in range(seeds)]
    runs = [(settings, seed) for _, settings in variants for seed in dice]
    surprises: list[list[float]] = [[] for _ in runs]
    written = 0

    def watch(own: list[float], trace: Trace, token: int) -> None:
        nonlocal written
        raw = trace.raw
        own.append((math.log(raw.total) + float(raw.peak - raw.logits[token])) / math.log(2))
        written += 1 + (document.max_tokens - len(own)) * (token in model.vocabulary.stops)
        task.progress(f"Writing {len(runs)} runs", written, len(runs) * document.max_tokens)

    plans = [
        document.fresh_plan(
            model, lane, settings=settings, seed=seed, watch=lambda trace, token, own=own: watch(own, trace, token)
        )
        for (settings, seed), own in zip(runs, surprises, strict=True)
    ]
    vocabulary, outcomes = model.vocabulary, []
    for plan, tokens, own in zip(plans, task.play(model, plans), surprises, strict=True):
        new = tokens[lane.start :]
        reason, text = finish_reason(vocabulary, new), output_text(vocabulary, new)
        outcomes.append(Outcome(plan.seed, repetition(new), fmean(own or [0]), len(new), reason, text, new))
    return [
        Variant(label, settings, outcomes[at * seeds : (at + 1) * seeds])
        for at, (label, settings) in enumerate(variants)
    ]


@dataclass
class Experiment:
    summary: Sentence
    variants: list[Variant]  # the first is what the others are judged against

    def __post_init__(self) -> None:
        if all(outcome.tokens == own.outcomes[0].tokens for own in self.variants for outcome in own.outcomes):
            self.summary = joined(self.summary, say("Every seed gave the same text, so each figure is from one run."))


def sweep(model: Model, document: Document, lane: Lane, key: Any, span: Any, seeds: Any, task: Task) -> Experiment:
    """`span` is the first value, the last, and how many values."""
    if not isinstance(key, str) or key not in SETTINGS or not SETTINGS[key].slider:
        raise Refusal(f"{limits.brief(key)} is not a numeric setting.")
    declared = SETTINGS[key]
    first, last, count = limits.items("span", span, 3)
    limits.whole_number("The number of values", count, 2, 10_000)
    limits.whole_number("The number of seeds", seeds, 1, 10_000)
    limits.run_count(f"{count} values times {seeds} seeds", count * seeds)
    spread = np.linspace(declared.checked(key, first), declared.checked(key, last), count)
    values = dict.fromkeys(spread.round(0 if isinstance(declared.default, int) else 4).tolist())
    settings = [lane.settings.replace(**{key: value}) for value in values]
    variants = run_variants(model, document, lane, [(value_text(own, key), own) for own in settings], seeds, task)
    lead = say("{} from {} to {}:", declared.label, variants[0].label, variants[-1].label)
    summary = joined(lead, verdict(variants[0], variants[-1]))
    return Experiment([*summary[:-1], summary[-1] + "."], variants)


def blame(model: Model, document: Document, lane: Lane, other: Lane, task: Task, seeds: int = 6) -> Experiment:
    """Reruns a lane with each setting that differs from the other's put back alone. Largest clear effect first."""
    keys = differing_keys([lane.settings, other.settings])
    if not keys:
        raise Refusal(f"{lane.name} and {other.name} have the same settings, so there is none to put back.")
    trials = [(lane.name, lane.settings)]
    for key in keys:
        settings = put_back(lane.settings, key, other.settings)
        trials.append((f"{key_label(key)}: {value_text(lane.settings, key)} → {value_text(settings, key)}", settings))
    seeds = min(seeds, limits.RUNS // len(trials))
    base, *variants = run_variants(model, document, lane, trials, seeds, task)

    def effect(variant: Variant) -> tuple[float, float]:
        changes = differences(base, variant).values()
        return sum(change.size for change in changes if change.clear), sum(change.size for change in changes)

    variants.sort(key=effect, reverse=True)
    if effect(variants[0])[0]:
        summary = say(
            f"Over {seeds} seeds, the change that matters most to {{}} is {{}}.", lane.name, variants[0].label
        )
    else:
        summary = say(f"Over {seeds} seeds, no one setting makes a clear difference to {{}}.", lane.name)
    return Experiment(summary, [base, *variants])
