"""Serves the page's scripts and Plotly from memory.

They are compressed once. Gradio would do it again for every visitor, and hold up everyone's stream meanwhile.
"""

import gzip
import hashlib
from functools import cache

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from playground.viewer import markup

_JAVASCRIPT = "text/javascript; charset=utf-8"


@cache
def packed_scripts() -> dict[str, bytes]:
    """By path inside the static folder."""
    paths = [path for path in sorted(markup.STATIC.rglob("*.js")) if path.parent.name not in ("site", "workers")]
    return {path.relative_to(markup.STATIC).as_posix(): gzip.compress(path.read_bytes(), mtime=0) for path in paths}


@cache
def packed_plotly() -> bytes:
    # The first line tells Chromium to compile it all on another thread, while it downloads.
    return gzip.compress(b"//# allFunctionsCalledOnLoad\n" + markup.plotly_script().read_bytes(), 6)


@cache
def scripts_address() -> str:
    """It changes with any script, so a browser may keep them for good, and never mixes two releases."""
    return f"playground/static/{hashlib.sha256(b''.join(packed_scripts().values())).hexdigest()[:12]}"


async def script(request: Request) -> Response:
    packed = packed_scripts().get(request.path_params["name"])
    if packed is None:
        return Response(status_code=404)
    headers = {"Cache-Control": "max-age=31536000, immutable", "Content-Encoding": "gzip"}
    return Response(packed, media_type=_JAVASCRIPT, headers=headers)


async def plotly(request: Request) -> Response:
    headers = {"Cache-Control": "max-age=86400", "Content-Encoding": "gzip"}
    return Response(packed_plotly(), media_type=_JAVASCRIPT, headers=headers)


def preloading(app: ASGIApp) -> ASGIApp:
    """Starts the browser on Plotly, its slowest script, before Gradio has started and asked for it."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def with_link(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], (b"link", b"<playground/plotly>; rel=preload; as=script")]
            await send(message)

        await app(scope, receive, with_link if scope.get("path") == "/" else send)

    return serve
