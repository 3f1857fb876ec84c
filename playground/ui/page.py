"""Builds the Gradio app: the workspace widget, and the one public endpoint."""

import json
from typing import Any

import gradio as gr
from gradio.events import api
from starlette.middleware import Middleware

from playground import limits
from playground.formats.presets.files import Preset, load_preset
from playground.formats.presets.runtimes import RUNTIMES
from playground.refusal import Refusal
from playground.runs.generation import generate
from playground.runs.model import Shelf
from playground.runs.plans import Task
from playground.runs.token_classes import CLASSES
from playground.sampling.settings import SETTINGS, STAGES
from playground.ui.routes import STATIC, Backend, preloading
from playground.viewer import markup
from playground.viewer.feed import Emit

FIRST_SIGHT = ("repetition", "frequency", "presence", "temperature", "top_p")
_MOUNT = """
import(new URL("playground/ui/static/main.js", location.href)).then((page) => page.mount(element.querySelector("#pp")));
"""


def build(backend: Backend) -> gr.Blocks:
    constants = markup.constants() | {
        "defaults": {key: declared.default for key, declared in SETTINGS.items()},
        "order": list(STAGES),
        "classes": CLASSES,
        "runtimes": {name: runtime.label for name, runtime in RUNTIMES.items()},
        "limits": {
            "lanes": limits.LANES,
            "pins": limits.PINS,
            "file": limits.FILE_BYTES,
            "name": limits.NAME_CHARACTERS,
        },
    }
    page = markup.render(
        "ui/templates/page.html",
        constants=json.dumps(constants),
        settings=SETTINGS,
        stages=STAGES,
        first_sight=FIRST_SIGHT,
        models=backend.shelf.names,
        runtimes=RUNTIMES,
        limits=limits,
    )

    def run(
        prompt: str, preset: str | dict[str, Any] = "off", seed: int = 0, max_tokens: int = 128, chat: bool = True
    ) -> dict[str, Any]:
        """Runs the default model. `preset` is a preset's name, or a table of settings."""

        def work(task: Task, emit: Emit) -> None:
            chosen = load_preset(preset) if isinstance(preset, str) else Preset.from_dict(preset, "Custom")
            runs = generate(backend.shelf.get(), prompt, chosen.settings, [seed], max_tokens, chat, task=task)
            emit({"runs": [run.summary() for run in runs]})

        try:
            return backend.jobs.result(work)
        except Refusal as error:
            raise gr.Error(str(error), print_exception=False) from None

    with gr.Blocks(title="Penalty Playground", analytics_enabled=False, fill_width=True) as app:
        gr.HTML(page, js_on_load=_MOUNT, apply_default_css=False, padding=False, elem_id="workspace")
        api(run, api_name="run", concurrency_limit=None)
    return app.queue(max_size=limits.REQUESTS)  # type: ignore[no-any-return]


def serve(shelf: Shelf, **launch_options: Any) -> None:
    """Loads the first model, then serves until interrupted."""
    shelf.get()
    backend = Backend(shelf)
    backend.warm_up()
    scripts = [
        f"playground/{path.parent.parent.name}/static/{path.name}"
        for folder in (STATIC, markup.STATIC)
        for path in folder.glob("*.js")
    ]
    styles = markup.styles() + (STATIC / "page.css").read_text("utf-8")
    head = '<script src="playground/plotly" async id="plotly-script"></script>' + f"<style>{styles}</style>"
    head += "".join(f'<link rel="modulepreload" href="{script}">' for script in scripts if "recorded" not in script)
    build(backend).launch(
        head=head,
        app_kwargs={"routes": backend.routes(), "middleware": [Middleware(preloading)]},
        footer_links=[],
        max_file_size=1,  # files are read in the browser, so nothing is ever uploaded
        max_threads=2 * limits.REQUESTS,
        run_history=False,
        ssr_mode=False,
        **launch_options,
    )
