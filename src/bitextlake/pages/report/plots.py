"""Matplotlib figures as SVG images. They are narrow, so that their text can be read on a phone."""

import base64
import io
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

BLUE, ORANGE, GREY, PURPLE, SAND = "#2b6ca3", "#d1661a", "#8b939c", "#7b5aa6", "#d9b44a"

_WIDTH = 4.6
_STYLE: Any = {
    "svg.fonttype": "none",  # The browser draws the text, and has fonts for every script.
    "svg.hashsalt": "bitextlake",
    "text.parse_math": False,
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


@contextmanager
def _drawing(height: float) -> Iterator[tuple[Any, Callable[[], str]]]:
    """The axes, and a function that gives the finished figure as a data URI."""
    import matplotlib.figure  # noqa: PLC0415

    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = matplotlib.figure.Figure((_WIDTH, height), layout="constrained")

        def finish() -> str:
            svg = io.BytesIO()
            figure.savefig(svg, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
            return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()

        yield figure.subplots(), finish


def _count_axis(axis: Any) -> None:
    from matplotlib.ticker import EngFormatter  # noqa: PLC0415

    _ticks(axis, 4, integer=True)
    axis.set_major_formatter(EngFormatter(sep=""))


def _ticks(axis: Any, most: int, integer: bool = False) -> None:
    from matplotlib.ticker import MaxNLocator  # noqa: PLC0415

    axis.set_major_locator(MaxNLocator(most, integer=integer))


def floating_bars(bars: Sequence[tuple[str, int, int, str]]) -> str:
    """Horizontal bars from the top down, each with its label, start, length and colour."""
    labels, starts, lengths, colours = zip(*bars, strict=True)
    with _drawing(0.5 + 0.3 * len(bars)) as (axes, finish):
        drawn = axes.barh(range(len(bars)), lengths, left=starts, color=colours, tick_label=labels)
        axes.bar_label(drawn, [f"{length:,}" for length in lengths], padding=3)
        most = max(start + length for start, length in zip(starts, lengths, strict=True))
        axes.set_xlim(0, most * (1.08 + 0.035 * len(f"{most:,}")))
        axes.invert_yaxis()
        _count_axis(axes.xaxis)
        return finish()


def histogram(edges: Sequence[float], series: Mapping[str, Sequence[int]], label: str, stacked: bool = False) -> str:
    """Two series of counts over the same bins: as outlines, or one on top of the other."""
    with _drawing(2.5) as (axes, finish):
        floor = np.zeros(len(edges) - 1)
        for (name, counts), colour in zip(series.items(), (BLUE, ORANGE), strict=False):
            axes.stairs(floor + counts, edges, baseline=floor, fill=stacked, label=name, color=colour, linewidth=1.6)
            floor = floor + counts if stacked else floor
        axes.set(xlabel=label, ylabel="pairs")
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0)
        _count_axis(axes.yaxis)
        return finish()


def intervals(edges: Sequence[float], counts: Sequence[int], label: str) -> str:
    with _drawing(2.5) as (axes, finish):
        widths = np.maximum(np.diff(edges), (edges[-1] - edges[0] or 1) / 100)
        axes.bar(edges[:-1], counts, widths, align="edge", color=BLUE, edgecolor="white")
        axes.set(xlabel=label, ylabel="pairs")
        _count_axis(axes.yaxis)
        return finish()


def curves(
    points: Sequence[float], series: Mapping[str, Sequence[float]], across: str, up: str, levels: Sequence[float] = ()
) -> str:
    """Up to three lines. Each may have a level to compare it with, which is dashed."""
    with _drawing(2.5) as (axes, finish):
        for at, ((name, values), colour) in enumerate(zip(series.items(), (BLUE, ORANGE, PURPLE), strict=False)):
            axes.plot(points, values, label=name, color=colour, marker="o" if len(points) <= 20 else "", markersize=4)
            if levels:
                axes.axhline(levels[at], color=colour, linestyle="--", linewidth=1)
        axes.set(xlabel=across, ylabel=up)
        if len(series) > 1:
            axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0)
        else:
            _count_axis(axes.yaxis)
        if not levels:
            axes.set_ylim(bottom=0)
        return finish()


def shares(rows: Mapping[str, Mapping[str, int]], colours: Mapping[str, str]) -> str:
    """A bar for each row, divided among the kinds that `colours` names."""
    with _drawing(1.2 + 0.4 * len(rows)) as (axes, finish):
        totals, left = np.array([sum(row.values()) for row in rows.values()]), np.zeros(len(rows))
        for kind, colour in colours.items():
            widths = 100 * np.array([row.get(kind, 0) for row in rows.values()]) / totals
            if widths.any():
                axes.barh(list(rows), widths, left=left, color=colour, label=kind)
            left = left + widths
        axes.set(xlim=(0, 100), xlabel="percent of pairs")
        axes.invert_yaxis()
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0, handlelength=1)
        return finish()


def estimates(rows: Sequence[tuple[str, float, float, float]], across: str) -> str:
    """From the top down: each label's value, with the two ends of its interval."""
    labels, values, lows, highs = zip(*rows, strict=True)
    with _drawing(0.8 + 0.26 * len(rows)) as (axes, finish):
        axes.hlines(range(len(rows)), lows, highs, color=GREY)
        axes.plot(values, range(len(rows)), "o", color=BLUE, markersize=5)
        axes.set_yticks(range(len(rows)), [text if len(text) <= 26 else f"…{text[-25:]}" for text in labels])
        axes.set(xlabel=across, ylim=(len(rows) - 0.5, -0.5))
        _ticks(axes.xaxis, 5)
        return finish()


def outlines(edges: Sequence[float], shares: Mapping[str, Any], across: str) -> str:
    """Up to three distributions over the same bins, in percent. The first is filled."""
    with _drawing(2.5) as (axes, finish):
        for at, ((name, values), colour) in enumerate(zip(shares.items(), (BLUE, ORANGE, PURPLE), strict=False)):
            axes.stairs(values, edges, fill=not at, alpha=1 if at else 0.45, label=name, color=colour, linewidth=1.6)
        axes.set(xlabel=across, ylabel="sentences, %")
        _ticks(axes.xaxis, 7, integer=True)
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0, handlelength=1)
        return finish()


def against_band(
    points: Sequence[float],
    series: Mapping[str, Sequence[float]],
    band: Sequence[Sequence[float]],
    across: str,
    up: str,
) -> str:
    """Up to three lines. The last is grey, and has a band between two bounds."""
    with _drawing(2.9) as (axes, finish):
        axes.fill_between(points, *band, color=GREY, alpha=0.25, linewidth=0)
        for (name, values), colour in zip(series.items(), [*(BLUE, ORANGE)[: len(series) - 1], GREY], strict=True):
            axes.plot(points, values, label=name, color=colour, marker="o", markersize=4)
        axes.set(xlabel=across, ylabel=up)
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0)
        return finish()


def thresholds(
    series: Mapping[str, Sequence[tuple[float, float]]],
    levels: Mapping[str, float],
    marks: Mapping[str, float | None],
    across: str,
    up: str,
) -> str:
    """Up to two lines through their points, two horizontal levels, and two vertical marks."""
    with _drawing(3.4) as (axes, finish):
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
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0)
        return finish()
