"""Draws a document's charts as SVG, once, for the page and the PDF alike.

A plot holds `x` and `y` axes (`label`, and optionally `limits`, `percent` and `ticks`), `series`, and
optionally `size: "wide"`. With `rows`, a list of labels, it lies on its side: it has no `y`, each series' `x`
is a position in `rows`, and `guide` marks one value.

A series has `kind` (`line`, `points` or `bars`), `label`, `x`, `y` and `style` (`main`, `second`, `third` or
`guide`). Points may have `intervals`, and bars have a `width`.
"""

import io
import textwrap
import threading
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from scoring.validation.document import Document

# Colour, dashes and marker: a style never differs by colour alone.
_STYLES = {
    "main": ("#0f6466", "-", "o"),
    "second": ("#b7791f", (0, (5, 1.5)), "D"),
    "third": ("#52646a", "-.", "s"),
    "guide": ("#7c8d92", ":", "o"),
}
_LOOK: dict[Any, Any] = {
    "font.size": 9,
    "text.parse_math": False,
    "text.color": "#16262b",
    "axes.labelcolor": "#16262b",
    "axes.edgecolor": "#7c8d92",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8eded",
    "xtick.color": "#52646a",
    "ytick.color": "#52646a",
    "svg.hashsalt": "weighin",
}
# matplotlib's settings are global to the process.
_DRAWING = threading.Lock()


def draw_charts(document: Document) -> dict[str, bytes]:
    blocks = (block for section in document["sections"] for block in section["blocks"])
    with _DRAWING, matplotlib.rc_context(_LOOK), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        return {block["key"]: _draw(block["plot"]) for block in blocks if block["type"] == "chart"}


def _draw(plot: dict[str, Any]) -> bytes:
    rows, series = plot.get("rows"), plot["series"]
    width = 6.4 if plot.get("size") == "wide" else 3.9
    height = 1.0 + len(rows) * (0.1 + 0.11 * len(series)) if rows else 3.3
    figure = Figure(figsize=(width, height), layout="constrained")
    axes = figure.subplots()
    if rows:
        axes.plot([plot.get("guide", 0)] * 2, [-0.5, len(rows) - 0.5], ":", color=_STYLES["guide"][0])
    for position, each in enumerate(series):
        if rows:
            _points(axes, each, (position - (len(series) - 1) / 2) * 0.75 / len(series), sideways=True)
        elif each["kind"] == "points":
            _points(axes, each, 0, sideways=False)
        elif each["kind"] == "bars":
            _bars(axes, each, position, len(series))
        else:
            colour, dashes, _ = _STYLES[each.get("style", "main")]
            axes.plot(
                each["x"], each["y"], color=colour, linestyle=dashes, linewidth=1.7, label=each["label"]
            )
    axes.set_xlim(*plot["x"].get("limits", ()))
    _label(axes.xaxis, plot["x"])
    if rows:
        axes.set_yticks(
            range(len(rows)),
            [textwrap.shorten(row, 36, placeholder="…") if " " in row[:30] else row[:36] for row in rows],
        )
        axes.set_ylim(len(rows) - 0.5, -0.5)
        axes.grid(False, axis="y")
        axes.tick_params(axis="y", length=0, labelcolor="#16262b")
    else:
        axes.set_ylim(*plot["y"].get("limits", ()))
        _label(axes.yaxis, plot["y"])
    if len(series) > 1:
        figure.legend(
            loc="outside upper center",
            ncols=3,
            frameon=False,
            columnspacing=1.1,
            handletextpad=0.5,
            fontsize=8.5,
        )
    drawn = io.BytesIO()
    figure.savefig(drawn, format="svg", metadata={"Date": None, "Creator": None})
    return drawn.getvalue()


def _label(axis: Axis, described: dict[str, Any]) -> None:
    axis.set_label_text(described["label"])
    if "ticks" in described:
        axis.set_ticks(described["ticks"])
    else:
        axis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    if described.get("percent"):
        axis.set_major_formatter(
            PercentFormatter(1, decimals=0 if max(axis.get_view_interval()) > 0.07 else None)
        )


def _points(axes: Axes, series: dict[str, Any], shift: float, *, sideways: bool) -> None:
    colour, _, marker = _STYLES[series.get("style", "main")]
    at, values = np.array(series["x"], dtype=float) + shift, np.array(series["y"], dtype=float)
    ends = np.array(
        [each or [np.nan, np.nan] for each in series.get("intervals") or [None] * len(at)], dtype=float
    )
    (axes.hlines if sideways else axes.vlines)(at, *ends.T, color=colour, linewidth=1.2)
    size = 4.5 if len(at) < 100 else 1.5
    axes.plot(
        *((values, at) if sideways else (at, values)),
        marker,
        color=colour,
        markersize=size,
        label=series["label"],
        clip_on=False,
    )


def _bars(axes: Axes, series: dict[str, Any], position: int, sets: int) -> None:
    width = 0.86 * series["width"] / sets
    at = np.array(series["x"]) + (position - (sets - 1) / 2) * width
    colour = _STYLES[series.get("style", "main")][0]
    axes.bar(
        at,
        series["y"],
        width,
        color=colour,
        label=series["label"],
        hatch="////" * position,
        edgecolor="white",
        linewidth=0,
    )
