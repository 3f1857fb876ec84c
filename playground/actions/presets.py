"""Reading another program's preset, and running a lane's numbers under other runtimes' rules."""

from dataclasses import replace

from playground.actions import events, requests
from playground.actions.call import Call
from playground.formats.presets.files import Preset
from playground.formats.presets.reading import Imported, behave_like, import_preset
from playground.formats.presets.runtimes import RUNTIMES
from playground.runs.wording import listed
from playground.sampling.settings import key_label

_SHOWN_RUNTIMES = ("transformers", "vllm", "llama.cpp", "koboldcpp")


def preset_entry(preset: Preset) -> events.PresetEntry:
    return events.PresetEntry(preset.name, preset.settings, preset.description, preset.unsupported)


async def import_text(request: requests.Import, call: Call) -> None:
    call.emit(_report(import_preset(request.text, request.runtime)))


async def behave(request: requests.Behave, call: Call) -> None:
    call.emit(_report(behave_like(request.settings, request.runtime)))


async def across_runtimes(request: requests.AboutLane, call: Call) -> None:
    source, lanes, notes = request.chosen, [], []
    for runtime in _SHOWN_RUNTIMES:
        result = behave_like(source.settings, runtime)
        lanes.append(replace(source, name=result.name, settings=result.settings, tokens=source.tokens[: source.start]))
        if result.unsupported:
            missing = listed([key_label(key) for key in result.unsupported])
            notes.append(f"{RUNTIMES[runtime].label} has no setting for {missing}.")
    call.emit(
        events.RuntimeLanes(
            lanes,
            " ".join([f"These lanes have the numbers of {source.name}, and each runtime's own defaults.", *notes]),
        )
    )


def _report(imported: Imported) -> events.Imported:
    entry = preset_entry(imported.preset)
    return events.Imported(
        entry, imported.format, imported.runtime, imported.alternatives, imported.warnings, imported.keys
    )
