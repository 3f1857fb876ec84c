"""Every sampler setting, declared once. Stages run by default in the order in which they stand here."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

from playground.limits import brief
from playground.refusal import Refusal
from playground.sampling.declaration import Kind, Setting, setting

_WINDOW_WORDS = {-1: "all", 0: "off"}


@dataclass(frozen=True, kw_only=True)
class _Keys:
    # fmt: off
    logit_bias: Mapping[str, float] = setting(
        {}, "Logit bias", "Adds a fixed amount to the tokens you name.",
        stage="bias", kind="bias", low=-100, high=100)

    repetition_penalty: float = setting(
        1.0, "Repetition penalty", "Scales down a seen token's score, once.",
        stage="repetition", kind="penalty", above_low=True, slider=(0.5, 2, 0.01), suggested=1.1)
    repetition_slope: float = setting(
        1.0, "Slope", "Below 1, the window's older half pays less.",
        stage="repetition", above_low=True, high=1, slider=(0.05, 1, 0.05))
    frequency_penalty: float = setting(
        0.0, "Frequency penalty", "Subtracts this for every earlier use.",
        stage="frequency", kind="penalty", low=-2, high=2, slider=(-2, 2, 0.01), suggested=0.5)
    presence_penalty: float = setting(
        0.0, "Presence penalty", "Subtracts this once from a seen token.",
        stage="presence", kind="penalty", low=-2, high=2, slider=(-2, 2, 0.01), suggested=0.5)

    penalty_window: int = setting(
        -1, "Window", "How many recent tokens count as seen.",
        low=-1, slider=(-1, 256, 1), words=_WINDOW_WORDS)
    repetition_counts_prompt: bool = setting(
        True, "Repetition counts the prompt", "The repetition penalty also sees the prompt's tokens.")
    additive_counts_prompt: bool = setting(
        False, "Frequency, presence count the prompt", "Those two also see the prompt's tokens.")
    penalty_exempt: Sequence[str] = setting(
        (), "Exempt tokens", "Repetition, frequency and presence skip these.")

    dry_multiplier: float = setting(
        0.0, "DRY", "Charges a token that extends a repeat.",
        stage="dry", kind="penalty", high=10, slider=(0, 5, 0.01), suggested=0.8)
    dry_base: float = setting(
        1.75, "Base", "How fast the charge grows with the match.",
        stage="dry", low=1, slider=(1, 4, 0.01))
    dry_allowed_length: int = setting(
        2, "Allowed length", "Shorter matches are free.",
        stage="dry", slider=(1, 20, 1))
    dry_window: int = setting(
        -1, "DRY window", "How far back DRY looks, prompt included.",
        stage="dry", low=-1, slider=(-1, 1024, 1), words=_WINDOW_WORDS)
    dry_breakers: Sequence[str] = setting(
        ("\n", ":", '"', "*"), "Breakers", "A match cannot reach back past these.",
        stage="dry")

    lz_strength: float = setting(
        0.0, "LZ (LZ-alt)", "Charges what a compressor would predict.",
        stage="lz", kind="penalty", high=10, slider=(0, 1, 0.01), suggested=0.15)
    lz_window: int = setting(
        512, "LZ window", "How many output tokens LZ remembers.",
        stage="lz", low=1, slider=(1, 1024, 1))
    lz_buffer: int = setting(
        32, "LZ buffer", "Longest match; LZ waits this many tokens.",
        stage="lz", low=1, slider=(1, 128, 1))

    no_repeat_ngram_size: int = setting(
        0, "No-repeat n-gram", "Bans any repeated run of this length.",
        stage="no_repeat_ngram", kind="penalty", slider=(0, 12, 1), suggested=3)

    temperature: float = setting(
        1.0, "Temperature", "Low plays safe, high takes risks.",
        stage="temperature", kind="temperature", slider=(0, 2, 0.01), suggested=0.7, words={0: "greedy"})

    top_n_sigma: float = setting(
        0.0, "Top-n-sigma", "Keeps scores within n deviations of the best.",
        stage="top_n_sigma", kind="filter", slider=(0, 5, 0.05), suggested=1.0)
    top_k: int = setting(
        0, "Top-k", "Keeps the k best tokens.",
        stage="top_k", kind="filter", low=-1, slider=(0, 200, 1), suggested=40)
    typical_p: float = setting(
        1.0, "Typical", "Keeps tokens of about average surprise.",
        stage="typical", kind="filter", high=1, slider=(0, 1, 0.01), suggested=0.9)
    top_p: float = setting(
        1.0, "Top-p", "Keeps the best tokens up to this share.",
        stage="top_p", kind="filter", high=1, slider=(0, 1, 0.01), suggested=0.9)
    min_p: float = setting(
        0.0, "Min-p", "Cuts tokens below this share of the best.",
        stage="min_p", kind="filter", high=1, slider=(0, 1, 0.01), suggested=0.05)
    xtc_probability: float = setting(
        0.0, "XTC", "The chance of cutting the obvious choices.",
        stage="xtc", kind="filter", high=1, slider=(0, 1, 0.01), suggested=0.5)
    xtc_threshold: float = setting(
        0.1, "XTC threshold", "A token this likely counts as obvious.",
        stage="xtc", high=1, slider=(0, 0.5, 0.01))

    only_when_looping: bool = setting(
        False, "Only while a loop is detected", "Penalties rest until the text starts to loop.")
    # fmt: on


@dataclass(frozen=True)
class Stage:
    name: str
    kind: Kind
    key: str  # the setting that switches it on

    @property
    def label(self) -> str:
        return SETTINGS[self.key].label

    @property
    def short(self) -> str:
        """Its name inside a sentence."""
        return self.name.upper() if self.label[:2].isupper() else self.name.replace("_", "-")


SETTINGS: dict[str, Setting] = {key.name: key.metadata["setting"] for key in fields(_Keys)}
STAGES = {s.stage: Stage(s.stage, s.kind, key) for key, s in SETTINGS.items() if s.stage and s.kind}
WINDOWED = ("repetition", "frequency", "presence")  # the stages that penalty_window is about


@dataclass(frozen=True, kw_only=True, init=False)
class Settings(_Keys):
    """One sampler configuration. Every default is neutral; a bad value raises Refusal."""

    order: Sequence[str] = tuple(STAGES)

    def __init__(self, /, **values: Any) -> None:
        for key in values.keys() - SETTINGS.keys() - {"order"}:
            raise Refusal(f"{brief(key)} is not a setting. The settings are: {', '.join(SETTINGS)}, order.")
        for key, declared in SETTINGS.items():
            object.__setattr__(self, key, declared.checked(key, values.get(key, declared.default)))
        if self.top_k == -1:  # the other common spelling of "off"
            object.__setattr__(self, "top_k", 0)
        object.__setattr__(self, "order", self._checked_order(values.get("order", tuple(STAGES))))

    def _checked_order(self, order: Any) -> tuple[str, ...]:
        if not isinstance(order, list | tuple):
            raise Refusal(f"order must be a list of stages, not {brief(order)}.")
        for index, name in enumerate(order):
            if not isinstance(name, str) or name not in STAGES:
                raise Refusal(f"order has an unknown stage, {brief(name)}. The stages are: {', '.join(STAGES)}.")
            if name in order[:index]:
                raise Refusal(f"order names {name} twice.")
        for stage in STAGES.values():
            if self.is_on(stage) and stage.name not in order:
                raise Refusal(f"order leaves out {stage.name}, but {stage.key} switches it on.")
        return tuple(order)

    def __hash__(self) -> int:
        return hash(json.dumps(self.to_dict(), sort_keys=True))

    def __repr__(self) -> str:
        return f"Settings({', '.join(f'{key}={value!r}' for key, value in self.changes().items())})"

    @classmethod
    def from_dict(cls, values: Any) -> "Settings":
        """Settings from untrusted data, such as parsed JSON."""
        if not isinstance(values, Mapping) or not all(isinstance(key, str) for key in values):
            raise Refusal(f"settings must be a table of keys and values, not {brief(values)}.")
        return cls(**values)

    def to_dict(self) -> dict[str, Any]:
        """Every key, as JSON would hold it."""
        values = ((key, getattr(self, key)) for key in (*SETTINGS, "order"))
        return {key: list(value) if isinstance(value, tuple) else value for key, value in values}

    def changes(self) -> dict[str, Any]:
        """The keys that differ from their defaults."""
        return {key: value for key, value in self.to_dict().items() if value != _DEFAULTS[key]}

    def replace(self, /, **changes: Any) -> "Settings":
        """A copy with some keys changed. A stage that this switches on joins the order if it was left out."""
        values = self.to_dict() | changes
        if "order" not in changes:
            switched_on = [s.name for s in STAGES.values() if values[s.key] != SETTINGS[s.key].default]
            values["order"] = completed_order(self.order, switched_on)
        return Settings(**values)

    def is_on(self, stage: Stage) -> bool:
        value = getattr(self, stage.key)
        # Temperature 0 is a rule of the draw, not a stage.
        return bool(value != SETTINGS[stage.key].default and not (stage.kind == "temperature" and value == 0))

    @cached_property
    def active(self) -> tuple[Stage, ...]:
        """The stages that are switched on, in running order."""
        return tuple(STAGES[name] for name in self.order if self.is_on(STAGES[name]))

    @cached_property
    def control(self) -> "Settings":
        """The same settings with every penalty off."""
        off = {stage.key: SETTINGS[stage.key].default for stage in self.active if stage.kind == "penalty"}
        return replace(self, **off) if off else self

    def swapped(self) -> "Settings":
        """Penalties moved behind the last filter or, if they are all there already, back to the front."""
        order = completed_order(self.order, tuple(STAGES))
        penalties = [name for name in order if STAGES[name].kind == "penalty"]
        rest = [name for name in order if name not in penalties]
        last_filter = max(index for index, name in enumerate(rest) if STAGES[name].kind == "filter")
        already_behind = order.index(penalties[0]) > order.index(rest[last_filter])
        at = int(rest[0] == "bias") if already_behind else last_filter + 1
        return self.replace(order=rest[:at] + penalties + rest[at:])


def completed_order(order: Sequence[str], wanted: Sequence[str] = tuple(STAGES)) -> list[str]:
    """The order with each missing wanted stage put beside its nearest default neighbour of the same kind."""
    result, default = list(order), list(STAGES)
    for name in (name for name in wanted if name not in order):
        place = default.index(name)
        kin = [other for other in result if STAGES[other].kind == STAGES[name].kind] or result
        nearest = min(kin, key=lambda other: abs(default.index(other) - place), default=None)
        at = 0 if nearest is None or place == 0 else result.index(nearest) + (default.index(nearest) < place)
        result.insert(at, name)
    return result


_DEFAULTS = Settings().to_dict()
