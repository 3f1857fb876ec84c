"""False alarms and misses of the findings. The labels come from rules on characters, which the findings do not use."""

import re
import sysconfig
from pathlib import Path
from pydoc_data.topics import topics

from playground import Settings, load_model
from playground.diagnosis.report import diagnose
from playground.formats.presets.files import load_preset
from playground.runs.document import Document, Lane
from playground.runs.plans import Task
from playground.waiting import wait_for
from tests.benchmarks.common import Prompts, table


def repeats(text):
    """A stretch of 80 characters or more that is one piece four times over."""
    return any(len(found[0]) >= 80 for found in re.finditer(r"(.{1,200}?)\1{3,}", text, re.DOTALL))


def runs_on(text):
    """Fifty words or more without a punctuation mark."""
    return any(len(stretch.split()) >= 50 for stretch in re.split(r"[.,;:!?\n]", text))


def main(options):
    prompts, model, rows = Prompts(options.seed), load_model(), []

    def judged(prompt, lanes, given=()):
        document = Document(
            prompt, [Lane("", lane, list(given), len(given)) for lane in lanes], chat=False, max_tokens=128
        )
        if not given:
            wait_for(document.write(model, Task()))
        for lane, report in zip(document.lanes, wait_for(diagnose(model, document, Task())), strict=True):
            yield model.vocabulary.text(lane.tokens), {found.title for found in report.findings if found.kind != "idle"}

    def replayed(texts, lane, length):
        return [
            case for text in texts for case in judged("Read:\n", [lane], model.vocabulary.spell(text.encode())[:length])
        ]

    def count(name, cases, wrong):
        rows.append([name, f"{sum(wrong(titles) for _, titles in cases)} of {len(cases)}"])

    library = [path.read_text("utf-8") for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))]
    code = [
        text[len(text) // 2 :][:12_000]
        for text in prompts.dice.sample([text for text in library if len(text) > 25_000], 16)
    ]
    prose = [
        " ".join(text.split())[:5000]
        for text in prompts.dice.sample([text for text in topics.values() if len(text) > 3000], 16)
    ]
    mild = [load_preset(slug).settings for slug in ("roleplay", "customer-support", "dry")]
    hard = [
        Settings(temperature=0),
        Settings(temperature=0, presence_penalty=0.2),
        load_preset("over-penalized").settings,
    ]
    gentle, harsh = ([case for _ in range(20) for case in judged(prompts.story(), lanes)] for lanes in (mild, hard))
    light = Settings(presence_penalty=0.2)

    count(
        "False alarms: generated stories under mild presets",
        [case for case in gentle if not repeats(case[0]) and not runs_on(case[0])],
        bool,
    )
    count("False alarms: Python's documentation, 600 tokens, presence 0.2", replayed(prose, light, 600), bool)
    count("False alarms: Python's library code, 600 tokens, presence 0.2", replayed(code, light, 600), bool)
    count(
        "Misses: stories that repeat",
        [case for case in gentle + harsh if repeats(case[0])],
        lambda titles: "The text loops" not in titles,
    )
    count(
        "Misses: stories that run on",
        [case for case in gentle + harsh if runs_on(case[0])],
        lambda titles: "Squeezed out: punctuation" not in titles,
    )
    squeezed = replayed(code[:8], Settings(frequency_penalty=0.3), 2000)
    count(
        "Misses: library code, 2,000 tokens, frequency 0.3",
        squeezed,
        lambda titles: not any(title.startswith(("Squeezed", "Swapped")) for title in titles),
    )
    table(["Texts", "Wrong"], rows)
