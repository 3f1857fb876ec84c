"""Builds the Gradio app: the workspace widget, and the one public endpoint."""

import os
from collections.abc import Callable
from typing import Any
from uuid import uuid4

import gradio as gr
from gradio.events import api
from starlette.middleware import Middleware

from playground import limits
from playground.actions.call import Call
from playground.actions.dispatch import to_the_end
from playground.actions.events import Event, Failed
from playground.formats.presets.files import Preset, load_preset
from playground.runs.generation import generate
from playground.runs.local_models import LocalShelf
from playground.runs.plans import Task
from playground.ui.addresses import network_address
from playground.ui.jobs import BusyError
from playground.ui.routes import Backend
from playground.ui.scripts import packed_scripts, preloading, scripts_address
from playground.viewer import markup

_MOUNT = 'import(new URL("%s/page/server.js", location.href)).then((page) => page.start(element.querySelector("#pp")));'
# Gets Gradio's own frame out of the way.
_FRAME_STYLES = """
.gradio-container :is(.main, .wrap, .contain, .column, .html-container), #workspace {
  padding: 0 !important; margin: 0 !important; max-width: none !important; overflow: visible !important;
}
.gradio-container { overflow: visible !important; }
.gradio-container footer { display: none !important; }
"""


def build(backend: Backend) -> gr.Blocks:
    def run(
        prompt: str, preset: str | dict[str, Any] = "off", seed: int = 0, max_tokens: int = 128, chat: bool = True
    ) -> dict[str, Any]:
        """Runs the default model. `preset` is a preset's name, or a table of settings."""
        summaries: list[dict[str, Any]] = []
        told: list[Event] = []

        async def write(task: Task) -> None:
            chosen = load_preset(preset) if isinstance(preset, str) else Preset.from_dict(preset, "Custom")
            runs = generate(backend.shelf.get(), prompt, chosen.settings, [seed], max_tokens, chat, task=task)
            summaries.extend(run.summary() for run in runs)

        async def work(task: Task, emit: Callable[[Event], None]) -> bool:
            return await to_the_end(write(task), Call(backend.shelf, task, told.append))

        try:
            job = backend.jobs.join(key := uuid4().hex, work)  # it counts against the page's limit
        except BusyError as busy:
            raise gr.Error(str(busy), print_exception=False) from None
        job.ended.wait()
        backend.jobs.leave(key, job)
        if isinstance(told[-1], Failed):
            raise gr.Error(told[-1].message, print_exception=False)
        return {"runs": summaries}

    page = markup.live_page(backend.shelf.names)
    with gr.Blocks(title="Penalty Playground", analytics_enabled=False, fill_width=True) as app:
        gr.HTML(
            page, js_on_load=_MOUNT % scripts_address(), apply_default_css=False, padding=False, elem_id="workspace"
        )
        api(run, api_name="run", concurrency_limit=None)
    return app.queue(max_size=limits.REQUESTS)  # type: ignore[no-any-return]


def serve(shelf: LocalShelf, **launch_options: Any) -> None:
    """Loads the first model, then serves until interrupted."""
    backend = Backend(shelf)
    backend.warm_up()
    head = '<script src="playground/plotly" async id="plotly-script" onerror="this.dataset.failed = true"></script>'
    head += f"<style>{_FRAME_STYLES}{markup.styles(live=True)}</style>"
    live_scripts = (name for name in packed_scripts() if name != "drawing/recorded.js")
    head += "".join(f'<link rel="modulepreload" href="{scripts_address()}/{name}">' for name in live_scripts)
    app = build(backend)
    app.launch(
        prevent_thread_lock=True,
        head=head,
        app_kwargs={"routes": backend.routes(), "middleware": [Middleware(preloading)]},
        footer_links=[],
        max_file_size=1,  # files are read in the browser, so nothing is ever uploaded
        max_threads=2 * limits.REQUESTS,
        run_history=False,
        ssr_mode=False,
        **launch_options,
    )
    backend.addresses.tunnel, backend.addresses.listening_on = app.share_url, app.server_name
    if app.server_name == "0.0.0.0" and "SPACE_ID" not in os.environ:
        host = network_address()
        where = f"http://{host}:{app.server_port}" if host else "none, as this computer is on no network"
        print(f"* Address for other devices on this network: {where}", flush=True)
    app.block_thread()
