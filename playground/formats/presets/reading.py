"""Reads another program's preset as its runtime would, and reports on every sampler key."""

from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, Literal

from playground import limits
from playground.formats.presets import syntax
from playground.formats.presets.files import EXTRA_KEYS, Preset
from playground.formats.presets.key_names import LACKING, OUR_KEY, SLOT_NAMES, SWITCHES, plain_name
from playground.formats.presets.recognition import Source, recognize
from playground.formats.presets.runtimes import Runtime, runtime_named
from playground.formats.presets.values import bias_by_text, listed, scalar, setting_value
from playground.formats.text_files import check_size
from playground.refusal import Refusal
from playground.sampling.settings import SETTINGS, STAGE_OF, Settings, completed_order
from playground.sampling.settings import SWITCHES as STAGE_SWITCHES
from playground.sampling.stages import STAGES
from playground.sampling.stages.counting import WINDOW

Status = Literal["applied", "neutral", "not supported"]
_SCOPE = ("repetition_counts_prompt", "additive_counts_prompt")


@dataclass
class KeyReport:
    key: str  # as the file spells it
    status: Status
    note: str


@dataclass
class Imported:
    settings: Settings
    name: str
    format: str
    runtime: str | None  # None for this product's own files
    alternatives: list[str] = field(default_factory=list)  # other runtimes that the file may be meant for
    keys: list[KeyReport] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    lacking: list[str] = field(default_factory=list)  # samplers that the preset uses and this product has not
    description: str = ""

    @property
    def unsupported(self) -> list[str]:
        """The file's keys that are set, but have no effect here."""
        return [report.key for report in self.keys if report.status == "not supported"]

    @property
    def preset(self) -> Preset:
        return Preset(self.name, self.settings, self.description, self.lacking)


def import_preset(text: str, runtime: str | None = None) -> Imported:
    """`runtime` overrides the one that the file's keys suggest. Only sampler settings are kept."""
    if not isinstance(text, str):
        raise Refusal(f"text must be the preset's text, not a {type(text).__name__}.")
    check_size(len(text[: limits.FILE_BYTES + 1].encode(errors="replace")))
    if runtime is not None:
        runtime_named(runtime)
    source = recognize(syntax.parse(text))
    runtime = runtime.lower() if runtime else source.runtimes[0]
    known = OUR_KEY.keys() | LACKING.keys() | {*SWITCHES, "order"}
    if known.isdisjoint(source.values) and not source.may_set_nothing:
        raise Refusal(f"No sampler setting, such as temperature or top_p, is in this (read as: {source.format}).")
    imported = _Reading(source, runtime).result() if runtime else _own(source)
    imported.alternatives = [other for other in source.runtimes if other and other != runtime]
    imported.warnings[:0] = source.warnings
    imported.warnings += _slips(imported.settings, [name for name in source.values if name not in known][:100])
    return imported


def behave_like(settings: Settings, runtime: str) -> Imported:
    """The same numbers, with a runtime's defaults, order, scope and window meaning."""
    numbers = {key: value for key, value in settings.changes().items() if key not in (*_SCOPE, "order")}
    if "logit_bias" in numbers:
        numbers["logit_bias"] = list(numbers["logit_bias"].items())
    source = Source(
        "the current settings", numbers | {"do_sample": True}, (runtime,), f"Like {runtime_named(runtime).label}"
    )
    imported = _Reading(source, runtime.lower()).result()
    imported.keys = [report for report in imported.keys if report.key != "do_sample"]
    # The name goes wherever the settings go, so it says which stages the runtime could not take.
    if lost := [stage.short for stage in settings.active if stage.switch.key in imported.unsupported]:
        imported.name = f"{imported.name} (it has no {', '.join(lost)})"[: limits.NAME_CHARACTERS]
    return imported


def _own(source: Source) -> Imported:
    values = {key: setting_value(key, key, value) if key in SETTINGS else value for key, value in source.values.items()}
    if "order" in values:
        values["order"] = listed("order", values["order"])
    if not values:
        raise Refusal("The preset is empty.")
    preset = Preset.from_dict(values, "Imported")
    changed = preset.settings.changes()
    keys = [
        KeyReport(key, "applied" if key in changed else "neutral", preset.settings.text(key))
        for key in values
        if key not in EXTRA_KEYS
    ]
    return Imported(
        preset.settings, preset.name, source.format, None, [], keys, [], preset.unsupported, preset.description
    )


def _slips(settings: Settings, unknown: list[str]) -> list[str]:
    slips = [
        f"{key} {settings.value(key):g} looks like a repetition penalty in the wrong field: here 0 is off, not 1."
        for key in ("frequency_penalty", "presence_penalty")
        if 1 < settings.value(key) < 1.2
    ]
    if settings.repetition_penalty < 0.8:
        slips.append("This repetition penalty rewards repeats. It is off at 1, and penalizes above 1.")
    for name in unknown:
        for meant in get_close_matches(name[:40], SETTINGS, 1, cutoff=0.9):
            slips.append(f"{name[:40]} is not a key, and was left out. Is it meant to be {meant}?")
    return slips


class _Reading:
    """One file under one runtime's rules."""

    def __init__(self, source: Source, runtime: str) -> None:
        self.source, self.runtime_name, self.runtime = source, runtime, runtime_named(runtime)
        self.values = dict(self.runtime.defaults)
        self.spelled: dict[str, str] = {}  # our key -> the file's name for it
        self.reports: dict[str, KeyReport] = {}
        self.warnings: list[str] = []
        self.lacking: list[str] = []

    def result(self) -> Imported:
        for name, value in self.source.values.items():
            if name in LACKING:
                label, off = LACKING[name]
                self._lack(name, label, scalar(value) not in (*off, "", "off", [], {}))
            elif name in OUR_KEY and value != "":
                self._take(name, OUR_KEY[name], value)
        if self.runtime.dry_shares_window:
            self.values["dry_window"] = self.values["penalty_window"]
        self._settle_greedy()
        order = self._order()
        settings = Settings(**self.values, order=completed_order(order))
        self._report_values(settings)
        name = (
            self.source.name
            if isinstance(self.source.name, str) and self.source.name
            else f"Imported ({self.runtime.label})"
        )
        name = name[: limits.NAME_CHARACTERS].encode(errors="replace").decode()
        keys = list(self.reports.values())
        return Imported(
            settings, name, self.source.format, self.runtime_name, [], keys, self.warnings, sorted(self.lacking)
        )

    def _report(self, name: str, status: Status, note: str) -> None:
        self.reports.setdefault(name, KeyReport(name, status, note))

    def _lack(self, name: str, label: str, used: bool) -> None:
        self._report(name, "not supported" if used else "neutral", f"needs {label}" if used else "off")
        if used and label not in self.lacking:
            self.lacking.append(label)

    def _take(self, name: str, key: str, value: Any) -> None:
        runtime, declared = self.runtime, SETTINGS[key]
        if key == "logit_bias":
            value, has_ids = bias_by_text(value)
            if has_ids:
                self._lack(name, "another model's token ids", True)
        value = setting_value(name, key, value)
        if isinstance(value, int | float) and not isinstance(value, bool):
            value = _as_runtime_reads(runtime, key, value)
        value = declared.checked(value, name)
        if key not in runtime.names:
            unused = value == declared.default or (key.endswith("window") and value == 0) or not self._stage_is_set(key)
            self._report(name, "neutral" if unused else "not supported", f"{runtime.label} has no such setting")
            return
        if key in self.spelled and value != self.values[key]:
            if not (runtime.clamps_penalty and key == "repetition_penalty"):
                # A client that serves several runtimes sends each one's name; the runtime reads only its own.
                if runtime.names[key] not in (name, self.spelled[key]):
                    raise Refusal(f"{self.spelled[key]} and {name} are the same setting, with different values.")
                if name != runtime.names[key]:
                    return
            else:
                value = max(value, self.values[key])
        self.values[key], self.spelled[key] = value, name

    def _stage_is_set(self, key: str) -> bool:
        """False for a detail, such as DRY's base, of a stage that the file leaves off."""
        if key not in STAGE_OF or key in STAGE_SWITCHES:
            return True
        switch = STAGE_OF[key].switch.key
        values = (scalar(value) for name, value in self.source.values.items() if OUR_KEY.get(name) == switch)
        return any(value != SETTINGS[switch].default for value in values)

    def _switch_off(self, key: str, why: str) -> bool:
        was_on = bool(self.values.get(key, SETTINGS[key].default) != SETTINGS[key].default)
        self.values.pop(key, None)
        if was_on and key in self.spelled:
            self._report(self.spelled[key], "neutral", why)
        return was_on

    def _settle_greedy(self) -> None:
        asked = scalar(self.source.values.get("do_sample"))
        if asked is not None and not isinstance(asked, bool):
            raise Refusal(f"do_sample must be true or false, not {limits.brief(asked)}.")
        default = self.runtime.do_sample
        greedy = default is not None and not (default if asked is None else asked)
        if asked is not None:
            self._report("do_sample", "applied" if greedy else "neutral", "greedy" if greedy else "samples")
        if greedy:
            if self._switch_off("temperature", "unused without do_sample") and asked is None:
                self.warnings.append(
                    "do_sample is absent, so transformers decodes greedily and ignores the temperature."
                )
            self.values["temperature"] = 0
        if self.values.get("temperature") == 0:
            for key in self.runtime.greedy_skips:
                self._switch_off(key, "greedy decoding skips it")

    def _order(self) -> list[str]:
        runtime, values = self.runtime, self.source.values
        slots = list(runtime.slots)
        if runtime.order_key in values:
            names = [scalar(name) for name in listed(runtime.order_key, values[runtime.order_key])]
            names = [
                SLOT_NAMES.get(plain_name(name), plain_name(name)) if isinstance(name, str) else name for name in names
            ]
            # KoboldAI's old lists had no place for penalties.
            if len(names) == 6 and 6 in runtime.slots and 6 not in names:
                names.insert(0, 6)
            named = sorted((slot for slot in slots if slot in names), key=names.index)
            slots = [slot for slot in slots if slot not in named and runtime.unlisted_run_first] + named
            self._report(runtime.order_key, "applied", "the order")
        if runtime.has_temperature_last and scalar(values.get("temperature_last")) is True:
            slots.sort(key=lambda slot: slot == "temperature")
            self._report("temperature_last", "applied", "temperature runs last")
        for name in SWITCHES:
            if name in values:
                self._report(name, "neutral", f"no effect in {runtime.label}")
        order = [*runtime.before, *(stage for slot in slots for stage in runtime.slots[slot]), *runtime.after]
        for stage in STAGES.values():
            if stage.name not in order and self._switch_off(stage.switch.key, f"missing from {runtime.order_key}"):
                name = self.spelled.get(stage.switch.key, stage.switch.key)
                self.warnings.append(
                    f"{name} is set, but {runtime.order_key} leaves its stage out, so {runtime.label} never runs it."
                )
        return order

    def _report_values(self, settings: Settings) -> None:
        changed = settings.changes()
        windowed = settings.reads(WINDOW.key)
        if windowed and settings.penalty_window in (0, 1):
            sees = "nothing" if settings.penalty_window == 0 else "only the last token"
            self.warnings.append(f"With this window, {self.runtime.label} lets the penalties see {sees}.")
        for name, value in self.source.values.items():
            if (key := OUR_KEY.get(name)) and value != "":
                in_use = key in changed and (key not in STAGE_OF or settings.reads(key))
                self._report(name, "applied" if in_use else "neutral", settings.text(key))
        for key in self.runtime.defaults:
            if (
                key not in self.spelled
                and key in changed
                and (key in STAGE_SWITCHES or (windowed and key not in STAGE_OF))
            ):
                self._report(
                    self.runtime.names.get(key, key),
                    "applied",
                    f"{settings.text(key)}, by {self.runtime.label}'s default",
                )


def _as_runtime_reads(runtime: Runtime, key: str, value: float) -> float:
    if key.endswith("window"):
        window = max(value, -1)
        return next((meant for written, meant in runtime.windows.get(key, {}).items() if written == window), window)
    if key in ("top_k", "top_n_sigma", "temperature"):
        return max(value, 0)
    if key == "repetition_slope" and not 0 < value <= 1:
        return 1
    if key == "repetition_penalty" and runtime.clamps_penalty:
        return max(value, 1)
    return SETTINGS[key].default if key == "dry_base" and value < 1 else value
