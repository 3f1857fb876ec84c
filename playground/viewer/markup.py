"""The viewer's markup, styles and constants, which the live page and recorded pages share."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from playground import paths
from playground.lessons.glossary import GLOSSARY
from playground.runs.records import ROWS
from playground.sampling.notes import PHRASES
from playground.sampling.settings import WINDOWED
from playground.viewer.figures import PALETTES, step_figure, timeline_layout

STATIC = Path(__file__).parent / "static"


def plotly_script() -> Path:
    """The installed package's own bundle, found without the cost of importing it."""
    spec = find_spec("plotly")
    assert spec and spec.origin
    return Path(spec.origin).parent / "package_data" / "plotly.min.js"


def render(template: str, **values: Any) -> str:
    """`template` is a path inside the package. Every value is escaped."""
    environment = Environment(loader=FileSystemLoader(paths.PACKAGE), autoescape=True, undefined=StrictUndefined)
    return environment.get_template(template).render(glossary=GLOSSARY, **values)


def styles() -> str:
    light, dark = PALETTES["light"], PALETTES["dark"]
    colors = "".join(f"--{name}: light-dark({light[name]}, {dark[name]});" for name in light)
    return f"#pp {{{colors}}}\n" + "".join((STATIC / name).read_text("utf-8") for name in ("base.css", "viewer.css"))


def constants() -> dict[str, Any]:
    themes = {
        name: {"colors": colors, "step": step_figure(colors), "timeline": timeline_layout(colors)}
        for name, colors in PALETTES.items()
    }
    return {"phrases": PHRASES, "rows": ROWS + 1, "windowed": WINDOWED, "themes": themes}
