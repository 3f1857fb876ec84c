import re

import pytest

from playground import generate
from playground.lessons.files import course
from tests.made_up import MadeUpModel, OneModel, ask
from tests.support import FIXTURES, greedy

LESSON = (FIXTURES / "v1-lesson.toml").read_text()


@pytest.fixture
def write(tmp_path, monkeypatch):
    (tmp_path / "lessons").mkdir()
    (tmp_path / "greedy.json").write_text('{"temperature": 0}')
    monkeypatch.setenv("PLAYGROUND_PRESETS", str(tmp_path))
    return lambda text: (tmp_path / "lessons" / "mine.toml").write_bytes(text.encode())


def test_a_teachers_file_runs_as_windows_saves_it(write, shelf):
    write("\ufeff" + LESSON.replace("\n", "\r\n"))
    step = generate(shelf.get(), "Go! Go! Go! Go! Go! Go!", [greedy(frequency_penalty=0.5)], max_tokens=12, chat=False)[
        0
    ].steps[11]
    *_, card, _ = ask(shelf, "lesson", slug="mine")
    assert [part["text"] for part in card["parts"] if part["computed"]] == [
        "12",
        f"{step.row(step.token).penalized:.1%}",
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('title = "A lesson of my own"', "", "title is missing"),
        ("minutes = 3", "minutes = three", "line 4"),
        ("summary", "sumary", "'sumary' is not a field"),
        ("= 0.5", "= 5", "scenes.chant: lane 2: frequency_penalty must be"),
        ('{ preset = "greedy" }', '{ preset = "gredy" }', "lane 1: There is no preset"),
        ('replay = " Go"', 'replay_file = "../greedy.json"', "lane 2: replay_file.*beside the lesson"),
        ("max_tokens = 20", "max_tokens = 4096", "scenes.chant: The prompt"),
        ('"predict"', '"guess"', "card 1: kind must be"),
        ('highlight = "frequency_penalty"', 'highlight = "knob"', "card 2: highlight"),
        ("chant[1].step.number", "chnat[1].step.number", "card 2: text: A name"),
        ("step.number }}", "step.numbr }}", "card 2: text: .*numbr"),
        ("step.number }}", "step.number }", "card 2: text"),
        ("step.number", "at('a')", "card 2: text"),
        ("step.number", "__class__.__mro__", "card 2: text: .*unsafe"),
    ],
)
def test_a_mistake_names_the_file_and_field(write, old, new, cause):
    write(LESSON.replace(old, new).replace('" Go"', '" cat"'))
    failure = ask(OneModel(MadeUpModel(stops=False)), "lesson", slug="mine")[-1]
    assert failure["cause"] == "refused" and re.match(rf"mine\.toml: .*{cause}", failure["message"])


def test_a_broken_lesson_does_not_hide_the_course(write):
    write("title =")
    lessons, (problem,) = course()
    assert lessons == [] and problem.startswith("mine.toml")
