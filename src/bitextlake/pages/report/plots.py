"""Matplotlib figures as SVG images. They are narrow, so that their text can be read on a phone."""

import base64
import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Concatenate, ParamSpec

import numpy as np

BLUE, ORANGE, GREY, PURPLE, SAND = "#2b6ca3", "#d1661a", "#8b939c", "#7b5aa6", "#d9b44a"

Data = ParamSpec("Data")
Series = Mapping[str, Sequence[float]]

_COLOURS = (BLUE, ORANGE, PURPLE)
_WIDTH, _HEIGHT = 4.6, 2.5
_STYLE: Any = {
    "svg.fonttype": "none",  # The browser draws the text, and has fonts for every script.
    "svg.hashsalt": "bitextlake",
    "text.parse_math": False,
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


def _plot(draw: Callable[Concatenate[Any, Data], None]) -> Callable[Data, str]:
    """Turns a function that draws on axes into one that gives a data URI. What it labels gets a legend."""

    def plot(*data: Data.args, **options: Data.kwargs) -> str:
        import matplotlib.figure  # noqa: PLC0415

        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            figure, svg = matplotlib.figure.Figure((_WIDTH, _HEIGHT), layout="constrained"), io.BytesIO()
            draw(axes := figure.subplots(), *data, **options)
            if labels := axes.get_legend_handles_labels()[1]:
                columns = 3 if max(map(len, labels)) < 14 else 2
                axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, borderaxespad=0, handlelength=1.4)
            figure.savefig(svg, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
        return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()

    return plot


def _count_axis(axis: Any) -> None:
    from matplotlib.ticker import EngFormatter  # noqa: PLC0415

    axis.get_major_locator().set_params(nbins=4, integer=True)
    axis.set_major_formatter(EngFormatter(sep=""))


@_plot
def floating_bars(axes: Any, bars: Sequence[tuple[str, int, int, str]]) -> None:
    """Horizontal bars from the top down, each with its label, start, length and colour."""
    labels, starts, lengths, colours = zip(*bars, strict=True)
    axes.figure.set_figheight(0.5 + 0.3 * len(bars))
    drawn = axes.barh(range(len(bars)), lengths, left=starts, color=colours, tick_label=labels)
    axes.bar_label(drawn, [f"{length:,}" for length in lengths], padding=3)
    most = max(start + length for start, length in zip(starts, lengths, strict=True))
    axes.set_xlim(0, most * (1.08 + 0.035 * len(f"{most:,}")))
    axes.invert_yaxis()
    _count_axis(axes.xaxis)


@_plot
def histogram(axes: Any, edges: Sequence[float], series: Series, label: str, stacked: bool = False) -> None:
    """Two series of counts over the same bins: as outlines, or one on top of the other."""
    floor = np.zeros(len(edges) - 1)
    for (name, counts), colour in zip(series.items(), _COLOURS, strict=False):
        axes.stairs(floor + counts, edges, baseline=floor, fill=stacked, label=name, color=colour, linewidth=1.6)
        floor = floor + counts if stacked else floor
    axes.set(xlabel=label, ylabel="pairs")
    _count_axis(axes.yaxis)


@_plot
def intervals(axes: Any, edges: Sequence[float], counts: Sequence[int], label: str) -> None:
    widths = np.maximum(np.diff(edges), (edges[-1] - edges[0] or 1) / 100)
    axes.bar(edges[:-1], counts, widths, align="edge", color=BLUE, edgecolor="white")
    axes.set(xlabel=label, ylabel="pairs")
    _count_axis(axes.yaxis)


@_plot
def curves(
    axes: Any, points: Sequence[float], series: Series, across: str, up: str, levels: Sequence[float] = ()
) -> None:
    """Up to three lines. Each may have a level to compare it with, which is dashed."""
    for (name, values), colour in zip(series.items(), _COLOURS, strict=False):
        axes.plot(points, values, label=name, color=colour, marker="o" if len(points) <= 20 else "", markersize=4)
    for level, colour in zip(levels, _COLOURS, strict=False):
        axes.axhline(level, color=colour, linestyle="--", linewidth=1)
    axes.set(xlabel=across, ylabel=up)
    if len(series) == 1:
        _count_axis(axes.yaxis)
    if not levels:
        axes.set_ylim(bottom=0)


@_plot
def shares(axes: Any, rows: Mapping[str, Mapping[str, int]], colours: Mapping[str, str]) -> None:
    """A bar for each row, divided among the kinds that `colours` names."""
    axes.figure.set_figheight(1.2 + 0.4 * len(rows))
    totals, left = np.array([sum(row.values()) for row in rows.values()]), np.zeros(len(rows))
    for kind, colour in colours.items():
        widths = 100 * np.array([row.get(kind, 0) for row in rows.values()]) / totals
        if widths.any():
            axes.barh(list(rows), widths, left=left, color=colour, label=kind)
        left = left + widths
    axes.set(xlim=(0, 100), xlabel="percent of pairs")
    axes.invert_yaxis()


@_plot
def estimates(axes: Any, rows: Sequence[tuple[str, float, float, float]], across: str) -> None:
    """From the top down: each label's value, with the two ends of its interval."""
    labels, values, lows, highs = zip(*rows, strict=True)
    axes.figure.set_figheight(0.8 + 0.26 * len(rows))
    axes.hlines(range(len(rows)), lows, highs, color=GREY)
    axes.plot(values, range(len(rows)), "o", color=BLUE, markersize=5)
    axes.set_yticks(range(len(rows)), [text if len(text) <= 26 else f"…{text[-25:]}" for text in labels])
    axes.set(xlabel=across, ylim=(len(rows) - 0.5, -0.5))
    axes.locator_params("x", nbins=5)


@_plot
def outlines(axes: Any, edges: Sequence[float], shares: Mapping[str, Any], across: str) -> None:
    """Up to three distributions over the same bins, in percent. The first is filled."""
    for at, ((name, values), colour) in enumerate(zip(shares.items(), _COLOURS, strict=False)):
        axes.stairs(values, edges, fill=not at, alpha=1 if at else 0.45, label=name, color=colour, linewidth=1.6)
    axes.set(xlabel=across, ylabel="sentences, %")
    axes.locator_params("x", nbins=7, integer=True)


@_plot
def against_band(
    axes: Any, points: Sequence[float], series: Series, band: Sequence[Sequence[float]], across: str, up: str
) -> None:
    """Up to three lines. The last is grey, and has a band between two bounds."""
    axes.figure.set_figheight(2.9)
    axes.fill_between(points, *band, color=GREY, alpha=0.25, linewidth=0)
    for (name, values), colour in zip(series.items(), [*_COLOURS[: len(series) - 1], GREY], strict=True):
        axes.plot(points, values, label=name, color=colour, marker="o", markersize=4)
    axes.set(xlabel=across, ylabel=up)


@_plot
def thresholds(
    axes: Any,
    series: Mapping[str, Sequence[tuple[float, float]]],
    levels: Mapping[str, float],
    marks: Mapping[str, float | None],
    across: str,
    up: str,
) -> None:
    """Up to two lines through their points, two horizontal levels, and two vertical marks."""
    axes.figure.set_figheight(3.4)
    for (name, points), colour in zip(series.items(), (BLUE, ORANGE), strict=False):
        axes.plot(*zip(*points, strict=True), label=name, color=colour, marker="o", markersize=4)
    for (name, level), style in zip(levels.items(), ("-", "--"), strict=False):
        axes.axhline(level, label=name, color=GREY, linestyle=style, linewidth=1.2)
    # The two may be in one place, so the first is drawn over a broader second.
    looks = {"color": PURPLE, "linestyle": ":", "zorder": 1}, {"color": SAND, "linewidth": 4, "zorder": 0}
    for (name, place), look in zip(marks.items(), looks, strict=False):
        if place is not None:
            axes.axvline(place, label=name, **look)
    axes.set(xlabel=across, ylabel=up)
