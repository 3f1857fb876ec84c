"""Results as text for a terminal."""

import re
from collections.abc import Sequence

from playground.diagnosis.experiments import repetition
from playground.diagnosis.parting import parting_step
from playground.formats.presets.reading import Imported
from playground.formats.presets.runtimes import RUNTIMES
from playground.runs.document import Lane
from playground.runs.generation import Run


def inert(text: str) -> str:
    """Control characters, which a terminal would obey, written out instead."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda found: ascii(found[0])[1:-1], text)


def _table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def runs_table(lanes: Sequence[Lane], runs: Sequence[Run]) -> str:
    names = [lane.name + (f" (without {', '.join(lane.unsupported)})" if lane.unsupported else "") for lane in lanes]
    rows = [("Preset", "Tokens", "Finish", "Repeated phrases", "Picks changed by penalties")]
    for name, run in zip(names, runs, strict=True):
        changed = sum(step.draw != step.control for step in run.steps)
        rows.append((name, str(len(run.tokens)), run.finish_reason, f"{repetition(run.tokens):.0f}%", str(changed)))
    parts = [_table(rows)]
    if len(runs) > 1:
        step = parting_step([run.tokens for run in runs])
        parts.append("The texts do not part." if step is None else f"The texts part at step {step + 1}.")
    parts += [f"--- {name} ---\n{run.text}" for name, run in zip(names, runs, strict=True)]
    return inert("\n\n".join(parts))


def import_report(imported: Imported) -> str:
    lines = [
        f"Read as: {imported.format}" + (f", by {RUNTIMES[imported.runtime].label}'s rules" if imported.runtime else "")
    ]
    if imported.alternatives:
        lines.append(f"For another runtime, add --runtime with one of: {', '.join(imported.alternatives)}")
    lines.append(_table([(report.key, report.status, report.note) for report in imported.keys]))
    return inert("\n".join(lines + [f"Note: {warning}" for warning in imported.warnings]))
