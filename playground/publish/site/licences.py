"""The licences of all that a site passes on, in one text."""

import json
import re
from importlib.metadata import distributions
from pathlib import Path

from playground import npm
from playground.engine.download import LICENCES
from playground.publish.site.python_files import compiled_libraries
from playground.viewer import markup

_LICENCE_FILE = re.compile("LICEN[CS]E|COPYING|NOTICE", re.IGNORECASE)


def licences() -> str:
    modules = npm.installed("site")

    def standard_text(name: str) -> str:
        return str(
            json.loads((modules / "spdx-license-list" / "licenses" / f"{name}.json").read_bytes())["licenseText"]
        )

    sections = {}
    scripts = [modules / name for name in ("pyodide", "onnxruntime-web", "@huggingface/tokenizers")]
    for folder in [*scripts, markup.plotly_script().parent]:
        about = json.loads((folder / "package.json").read_bytes())
        title = f"{about['name']} {about['version']} ({about['license']}), source at {about['repository']['url']}"
        sections[title] = _own_text(folder) or standard_text(about["license"])
    sections["ONNX Runtime's copyright"] = "Copyright (c) Microsoft Corporation."
    sections["Python, inside Pyodide. Copyright Python Software Foundation"] = standard_text("Python-2.0.1")
    packages = compiled_libraries() / "packages"
    for library in sorted(distributions(path=[str(packages)]), key=lambda library: library.name):
        (folder,) = packages.glob(f"{library.name.replace('-', '_').lower()}-*.dist-info")
        sections[f"{library.name} {library.version}"] = _own_text(folder)
    for name, licence in LICENCES.items():
        sections[f"{name} ({licence}), converted to this site's formats"] = standard_text(licence)
    return "".join(f"{'=' * 78}\n{title}\n\n{text.strip()}\n\n" for title, text in sections.items())


def _own_text(folder: Path) -> str:
    files = [path for path in sorted(folder.rglob("*")) if path.is_file() and _LICENCE_FILE.match(path.name)]
    return "\n\n".join(path.read_text("utf-8") for path in files)
