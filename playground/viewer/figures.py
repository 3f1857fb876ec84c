"""Plotly figures, laid out here as plain data. For each step, the browser only swaps numbers into them."""

from html import escape
from statistics import fmean, pstdev
from typing import Any

from playground.diagnosis.experiments import Experiment
from playground.runs.records import ROWS

Figure = dict[str, Any]

# Slate, orange and blue stay apart under the common kinds of colour blindness.
PALETTES = {
    "light": {
        "raw": "#5b6b84", "penalized": "#dd7700", "truncated": "#0a72ad", "fourth": "#a8478b",
        "ink": "#1b2433", "muted": "#59667a", "line": "#dfe4ec", "warm-ink": "#a05200", "card": "#ffffff",
    },
    "dark": {
        "raw": "#a3b1c6", "penalized": "#f5a043", "truncated": "#56b4e9", "fourth": "#dd94c4",
        "ink": "#e8edf5", "muted": "#a3b0c2", "line": "#313c4e", "warm-ink": "#f5ac5e", "card": "#171e2b",
    },
}  # fmt: skip
_CLEAR = "rgba(0,0,0,0)"
_FONT = 'system-ui, -apple-system, "Segoe UI", Roboto, sans-serif'


def _layout(colors: dict[str, str], **details: Any) -> dict[str, Any]:
    font = {"family": _FONT, "size": 12, "color": colors["ink"]}
    return {"paper_bgcolor": _CLEAR, "plot_bgcolor": _CLEAR, "showlegend": False, "font": font} | details


def step_figure(colors: dict[str, str]) -> Figure:
    """Three bar subplots on shared rows. Each has its bars, the previous chart's outline, and its labels."""
    data, axes = [], {}
    for place, suffix in enumerate(("", "2", "3")):
        bar = {"type": "bar", "orientation": "h", "xaxis": f"x{suffix}", "width": 0.58}
        data += [
            bar | {"marker": {}},
            bar | {"marker": {"color": _CLEAR, "line": {"color": colors["muted"], "width": 1}}},
            {
                "type": "scatter",
                "mode": "text",
                "xaxis": f"x{suffix}",
                "textposition": "middle right",
                "cliponaxis": False,
            },
        ]
        axes[f"xaxis{suffix}"] = {
            "domain": [place / 3, (place + 1) / 3 - 0.01],
            "type": "linear",
            "showticklabels": False,
            "showgrid": False,
            "zerolinecolor": colors["line"],
        }
    rows = {
        "type": "linear",
        "range": [ROWS + 0.5, -0.5],
        "showgrid": False,
        "zeroline": False,
        "ticklabelstandoff": 6,
        "tickfont": {"family": 'ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace'},
    }
    return {"data": data, "layout": _layout(colors, barmode="overlay", yaxis=rows, **axes)}


def timeline_layout(colors: dict[str, str]) -> dict[str, Any]:
    axis = {"showgrid": False, "zeroline": False, "tickfont": {"size": 10, "color": colors["muted"]}}
    grid = {"showgrid": True, "gridcolor": colors["line"], "nticks": 3}
    return _layout(colors, margin={"l": 40, "r": 8, "t": 6, "b": 16}, xaxis=axis, yaxis=axis | grid)


def sweep_figure(experiment: Experiment, setting: str, colors: dict[str, str]) -> Figure:
    """Repetition against damage, and length by value. Dots are runs; the line joins each value's mean and spread."""
    variants = experiment.variants
    labels = [escape(variant.label, quote=False) for variant in variants]
    runs = [(at, seed, outcome) for at, variant in enumerate(variants) for seed, outcome in enumerate(variant.outcomes)]

    def summary(measure: str, statistic: Any) -> list[float]:
        return [statistic(variant.values(measure)) for variant in variants]

    def spread(measure: str) -> dict[str, Any]:
        return {"array": summary(measure, pstdev), "thickness": 1, "width": 0, "color": colors["muted"]}

    dots = {
        "type": "scatter",
        "mode": "markers",
        "marker": {
            "size": 9,
            "opacity": 0.7,
            "color": [at for at, _, _ in runs],
            "colorscale": [[0, colors["truncated"]], [1, colors["penalized"]]],
        },
        "customdata": [[at, seed] for at, seed, _ in runs],
        "hovertext": [f"{labels[at]}, seed {outcome.seed}" for at, _, outcome in runs],
        "hoverinfo": "text",
    }
    means = {
        "type": "scatter",
        "line": {"color": colors["ink"], "width": 1.5},
        "marker": {"symbol": "diamond"},
        "hoverinfo": "skip",
    }
    right = {"xaxis": "x2", "yaxis": "y2"}
    data = [
        dots | {"x": [run.damage for _, _, run in runs], "y": [run.repetition for _, _, run in runs]},
        means
        | {
            "x": summary("damage", fmean),
            "y": summary("repetition", fmean),
            "error_x": spread("damage"),
            "error_y": spread("repetition"),
        }
        | {"mode": "lines+markers+text", "text": labels, "textposition": "top right", "cliponaxis": False},
        dots | right | {"x": [at for at, _, _ in runs], "y": [run.length for _, _, run in runs]},
        means | right | {"y": summary("length", fmean), "error_y": spread("length"), "mode": "lines+markers"},
    ]

    def axis(title: str, **details: Any) -> dict[str, Any]:
        return {"title": {"text": title, "standoff": 6}, "gridcolor": colors["line"], "zeroline": False} | details

    layout = _layout(
        colors,
        margin={"l": 50, "r": 16, "t": 16, "b": 44},
        hovermode="closest",
        dragmode=False,
        xaxis=axis("Damage (bits a token)", domain=[0, 0.56]),
        yaxis=axis("Repetition (% of phrases)", rangemode="tozero"),
        xaxis2=axis(setting, domain=[0.7, 1], anchor="y2", tickvals=list(range(len(labels))), ticktext=labels),
        yaxis2=axis("Length (tokens)", anchor="x2", rangemode="tozero"),
    )
    return {"data": data, "layout": layout}
