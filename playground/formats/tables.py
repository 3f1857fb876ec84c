"""Step records and experiments as CSV and JSON."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from typing import Any

from playground.diagnosis.experiments import Experiment
from playground.diagnosis.trials import Outcome
from playground.runs.generation import Run
from playground.runs.records import Step
from playground.sampling.vocabulary import Vocabulary


def to_csv(rows: Iterable[dict[str, Any]]) -> str:
    out = io.StringIO()
    out.write("\ufeff")  # without it, Excel does not read UTF-8
    writer = csv.writer(out)
    for index, row in enumerate(rows):
        if not index:
            writer.writerow(row)
        writer.writerow(map(_inert, row.values()))
    return out.getvalue()


def _inert(cell: Any) -> Any:
    """A spreadsheet runs text that starts like a formula, unless a quote comes first."""
    return "'" + cell if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def step_record(step: Step, run: Run, vocabulary: Vocabulary) -> dict[str, Any]:
    rows = [
        {
            "token": row.token,
            "label": vocabulary.label(row.token),
            "raw": row.raw,
            "penalized": row.penalized,
            "truncated": row.truncated,
            "raw_logit": row.logits[0],
            "final_logit": row.logits[-1] if math.isfinite(row.logits[-1]) else None,
            "cut_by": None if row.cut_at is None else run.settings.active[row.cut_at].name,
        }
        for row in step.rows
    ]
    picks = {
        "step": step.index + 1,
        "token": step.token,
        "drawn": step.drawn,
        "draw": step.draw,
        "control": step.control,
    }
    return picks | {
        "entropy": step.entropy,
        "survivors": step.survivors[-1],
        "moved": step.moved,
        "rows": rows,
        "others": step.others,
    }


def records_json(names: Sequence[str], runs: Sequence[Run], vocabulary: Vocabulary) -> dict[str, Any]:
    return {
        "runs": [
            {"name": name, **run.summary(), "steps": [step_record(step, run, vocabulary) for step in run.steps]}
            for name, run in zip(names, runs, strict=True)
        ]
    }


def records_csv(names: Sequence[str], runs: Sequence[Run], vocabulary: Vocabulary) -> str:
    return to_csv(
        {
            "lane": run["name"],
            "step": step["step"],
            **row,
            "in_text": row["token"] == step["token"],
            "draw": row["token"] == step["draw"],
        }
        for run in records_json(names, runs, vocabulary)["runs"]
        for step in run["steps"]
        for row in step["rows"]
    )


def sweep_csv(experiment: Experiment, key: str) -> str:
    return to_csv(
        {key: variant.lane.settings.value(key), **_measured(outcome)}
        for variant in experiment.variants
        for outcome in variant.outcomes
    )


def blame_csv(experiment: Experiment) -> str:
    """Rank 0 is the lane as it is, and rank 1 the change with the largest effect."""
    return to_csv(
        {"rank": rank, "change": variant.label, **_measured(outcome)}
        for rank, variant in enumerate(experiment.variants)
        for outcome in variant.outcomes
    )


def _measured(outcome: Outcome) -> dict[str, Any]:
    return {"seed": outcome.seed, **outcome.measures, "finish_reason": outcome.finish_reason, "text": outcome.text}
