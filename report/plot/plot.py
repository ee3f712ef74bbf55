# SPDX-License-Identifier: GPL-2.0-or-later
"""plot.py DIR svg|png: draws the plots that plots.c describes on standard input."""
import json
import sys
import textwrap
from pathlib import Path
from typing import Any

NO_MATPLOTLIB = 3

try:
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from matplotlib.ticker import MaxNLocator
except ImportError:
    sys.exit(NO_MATPLOTLIB)

Panel = dict[str, Any]
Points = list[list[Any]]

# Told apart with any colour vision; the baseline is grey.
COLOURS = ["#666666", "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"]
PANEL_INCHES = (4.6, 2.7)
INTERVALS_INCHES = 6.0
PERCENT = "change [%]"


def plain(text: str, width: int = 44) -> str:
    """A name stays text: matplotlib would read dollars as mathematics."""
    printable = "".join(c if c.isprintable() else " " for c in text)
    return textwrap.fill(printable, width).replace("$", r"\$")


def draw_series(axes: Any, kind: str, points: Points, colour: str, shift: float,
                width: float) -> None:
    points = sorted(points, key=lambda point: float(point[0]))
    xs, ys = [point[0] for point in points], [point[1] for point in points]
    if kind == "intervals":
        axes.plot(ys, [x + shift for x in xs], "o", color=colour, markersize=4)
        for x, _, low, high in points:
            if low is not None and high is not None:
                axes.plot([low, high], [x + shift] * 2, color=colour)
    elif kind == "bars":
        axes.bar([x + shift for x in xs], ys, width, color=colour)
    elif kind == "steps":
        axes.step(xs, ys, where="pre", color=colour)
    else:
        # A line through two points would claim what lies between them.
        axes.plot(xs, ys, "o-" if len(xs) > 2 else "o", color=colour, markersize=4,
                  linewidth=1)


def set_scales(axes: Any, panel: Panel) -> None:
    if panel["kind"] == "intervals":
        axes.axvline(0, color="black", linewidth=0.8)
        axes.set_yticks(range(len(panel["labels"])))
        axes.set_yticklabels([plain(label) for label in panel["labels"]])
        axes.set_ylim(len(panel["labels"]) - 0.5, -0.5)
    elif panel["kind"] == "steps":
        axes.set(xscale="log", yscale="log")
    elif panel["kind"] == "history":
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set_ylim(bottom=min(0, axes.get_ylim()[0]), top=1.05 * axes.get_ylim()[1])
    if panel["x"] == "depth":
        depths = sorted({point[0] for points in panel["series"].values() for point in points})
        axes.set_xscale("log", base=2)
        axes.set_xticks(depths)
        axes.set_xticklabels([f"{depth:g}" for depth in depths])


def draw_panel(axes: Any, panel: Panel, colours: dict[str, str]) -> None:
    count = len(panel["series"])
    width = 0.7 / count
    for index, (name, points) in enumerate(panel["series"].items()):
        shift = (index - (count - 1) / 2) * width
        draw_series(axes, panel["kind"], points, colours[name], shift, width)
    for mark in panel.get("marks", []):
        axes.axvline(mark, color=COLOURS[-1], linestyle="--", linewidth=1)
    set_scales(axes, panel)
    axes.set(title=plain(panel["title"]), xlabel=plain(panel["x"]), ylabel=plain(panel["y"], 30))
    axes.grid(alpha=0.25)


def largest_percent(panel: Panel) -> float:
    if panel["x"] != PERCENT:
        return 0
    return max(abs(float(point[1])) for points in panel["series"].values() for point in points)


def draw(plot: dict[str, Any]) -> Any:
    panels = plot["panels"]
    # Intervals stand one under another, so that a narrow screen can show them.
    if panels[0]["kind"] == "intervals":
        columns, width = 1, INTERVALS_INCHES
        panels = sorted(panels, key=largest_percent, reverse=True)
        heights = [0.9 + 0.25 * len(panel["labels"]) for panel in panels]
    else:
        columns, width = min(2, len(panels)), PANEL_INCHES[0] * 2
        heights = [PANEL_INCHES[1]] * -(-len(panels) // columns)
    figure = Figure(figsize=(width, sum(heights) + 0.6), layout="constrained")
    head, body = figure.subfigures(2, 1, height_ratios=[0.6, sum(heights)])
    grid = body.add_gridspec(len(heights), columns, height_ratios=[h - 0.8 for h in heights])
    used = [name for panel in panels for name in panel["series"]]
    names = list(dict.fromkeys(plot["order"] + used))
    colours = {name: COLOURS[index % len(COLOURS)] for index, name in enumerate(names)}
    scale = None
    for index, panel in enumerate(panels):
        # On one scale, a change within the noise does not look as large as any other.
        axes = body.add_subplot(grid[index], sharex=scale if panel["x"] == PERCENT else None)
        scale = axes if panel["x"] == PERCENT else scale
        draw_panel(axes, panel, colours)
    shown = [name for name in names if name in used]
    head.legend([Line2D([], [], color=colours[name], linewidth=4) for name in shown],
                [" " + plain(name) for name in shown], loc="center", ncol=3, frameon=False)
    return figure


def main(folder: str, suffix: str) -> None:
    matplotlib.rcParams.update({"font.size": 9, "svg.hashsalt": "patchbench",
                                "svg.fonttype": "none"})
    for plot in json.loads(sys.stdin.buffer.read()):
        draw(plot).savefig(Path(folder) / f"{plot['name']}.{suffix}", dpi=120,
                           metadata={"Date": None} if suffix == "svg" else None)


if __name__ == "__main__":
    main(*sys.argv[1:])
