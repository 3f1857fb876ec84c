"""Runs as a table and their texts, for a terminal."""

from collections.abc import Sequence

from playground.diagnosis.findings.repeats import repeated_share
from playground.diagnosis.parting import parting_step
from playground.formats.terminal import inert, text_table
from playground.runs.document import Lane
from playground.runs.generation import Run


def runs_table(lanes: Sequence[Lane], runs: Sequence[Run]) -> str:
    names = [lane.name + (f" (without {', '.join(lane.unsupported)})" if lane.unsupported else "") for lane in lanes]
    rows = [("Preset", "Tokens", "Finish", "Repeated phrases", "Picks changed by penalties")]
    for name, run in zip(names, runs, strict=True):
        changed = sum(step.draw != step.control for step in run.steps)
        rows.append((name, str(len(run.tokens)), run.finish_reason, f"{repeated_share(run.tokens):.0%}", str(changed)))
    parts = [text_table(rows)]
    if len(runs) > 1:
        step = parting_step([run.tokens for run in runs])
        parts.append("The texts do not part." if step is None else f"The texts part at step {step + 1}.")
    parts += [f"--- {name} ---\n{run.text}" for name, run in zip(names, runs, strict=True)]
    return inert("\n\n".join(parts))
