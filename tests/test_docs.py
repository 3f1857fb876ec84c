"""The docs say what the code does. `python -m tests.test_docs` prints the table of settings."""

import json
import re

import pytest

from playground import limits
from playground.formats.presets.runtimes import RUNTIMES
from playground.lessons.files import course
from playground.sampling.settings import SETTINGS, STAGE_OF
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text()


def settings_table():
    rows = [
        f"| {STAGE_OF[key].name if key in STAGE_OF else ''} | `{key}` | `{json.dumps(own.default)}` | {own.allowed} | {own.help} |"
        for key, own in SETTINGS.items()
    ]
    return "\n".join(["| Stage | Key | Default | Accepts | What it does |", "|---|---|---|---|---|", *rows])


def test_the_table_of_settings_follows_the_declarations():
    assert settings_table() in page("settings.md")


def test_every_limit_runtime_and_lesson_is_listed():
    for name, value in vars(limits).items():
        assert not name.isupper() or f"| {value:,} |" in page("limits.md"), name
    assert all(runtime.version in page("runtimes.md") for runtime in RUNTIMES.values())
    assert all(
        f"{lesson.title} (`{lesson.slug}`) | {lesson.minutes} |" in page("teaching.md") for lesson in course()[0]
    )


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\((?!http)([^)#]+)", path.read_text())
    assert [target for target in targets if not (path.parent / target).exists()] == []


@pytest.mark.slow
def test_the_python_example_runs(capsys):
    exec(re.search(r"```python\n(.*?)```", page("python.md"), re.DOTALL)[1], {})
    assert "length" in capsys.readouterr().out


if __name__ == "__main__":
    print(settings_table())
