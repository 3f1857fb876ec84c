"""Links, and a lane's settings as requests to other runtimes."""

from dataclasses import replace
from urllib.parse import quote

import segno

from playground.actions import events, requests
from playground.actions.call import Call
from playground.formats import links
from playground.formats.presets.files import Preset
from playground.formats.presets.writing import EXPORTS, snippet

# A longer link makes a code too fine to scan from the back of a room.
_QR_CHARACTERS = 300


async def share(request: requests.Share, call: Call) -> None:
    link = links.address(request.page)
    if request.lesson:
        link += "?lesson=" + quote(request.lesson)
    else:
        link += "#" + links.to_fragment(replace(request.document, model=call.model_name(request.document)))
    code = segno.make(link, error="l").svg_data_uri(scale=8, light="white") if len(link) <= _QR_CHARACTERS else None
    call.emit(events.Link(link, code))


async def write_snippets(request: requests.AboutLane, call: Call) -> None:
    document, lane = replace(request.document, model=call.model_name(request.document)), request.chosen
    preset = Preset(lane.name, lane.settings, unsupported=lane.unsupported)
    call.emit(events.Snippets([snippet(runtime, document, request.lane) for runtime in EXPORTS], preset.to_json()))
