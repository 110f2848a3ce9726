"""The report's charts as SVG, PDF and PNG."""

import logging
import textwrap
import warnings
from io import BytesIO
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from tamperlab.report.axes import SHARES, dots_axis, scatter_axis
from tamperlab.views.formats import one_line
from tamperlab.views.tables import Dots, Scatter, Table, cell_text

_COLOURS = ("#1f5fa8", "#c2571a", "#2a8566", "#8a4fa3", "#8a7400", "#555555")
_MARKERS = "osD^vP"
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    # Names come from users and models, so a $ in one must not start a formula.
    "text.parse_math": False,
    "text.usetex": False,
    # Venues refuse the default Type 3 fonts.
    "pdf.fonttype": 42,
    "svg.hashsalt": "tamperlab",
}
FIGURE_FORMATS: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
"""With the metadata that leaves the date out, so that the same run gives the same files."""


def figure_files(table: Table) -> dict[str, bytes]:
    """The table's chart, by file extension."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(record=True) as caught:
        figure = Figure(layout="constrained")
        axes = figure.subplots()
        if isinstance(table.chart, Dots):
            _dots(figure, axes, table, table.chart)
        elif isinstance(table.chart, Scatter):
            _scatter(figure, axes, table, table.chart)
        else:
            _heat(figure, axes, table)
        figure.suptitle(one_line(table.title), x=0.01, ha="left", fontweight="bold")
        # With an engine left on the figure, each format would lay it out and draw it once more.
        ConstrainedLayoutEngine().execute(figure)
        figure.set_layout_engine(None)
        files = {}
        for extension, metadata in FIGURE_FORMATS.items():
            figure.savefig(file := BytesIO(), format=extension, dpi=200, metadata=metadata)
            files[extension] = file.getvalue()
    if any("Glyph" in str(warning.message) for warning in caught):
        logging.getLogger(__name__).warning(
            "The figure %s shows boxes for letters that its font lacks. Set font.family in a matplotlibrc.",
            table.name,
        )
    return files


def _names(table: Table) -> list[str]:
    return [textwrap.fill(one_line(cell_text(row[0])), 48, max_lines=2) for row in table.rows]


def _dots(figure: Figure, axes: Axes, table: Table, dots: Dots) -> None:
    series = len(dots.columns)
    figure.set_size_inches(7.5, 1.3 + len(table.rows) * (0.22 + 0.06 * series))
    for index, column in enumerate(dots.columns):
        shift = (index - (series - 1) / 2) * 0.6 / series
        colour, marker = _COLOURS[index % len(_COLOURS)], _MARKERS[index % len(_MARKERS)]
        style: dict[str, Any] = {"color": colour, "marker": marker, "markersize": 4.5, "clip_on": False}
        drawn = {row + shift: number for row, number in enumerate(table.numbers(column)) if number}
        axes.plot(
            [n.value for n in drawn.values()], list(drawn), linestyle="none", label=one_line(column), **style
        )
        ends = [[n.value if end is None else end for end in (n.low, n.high)] for n in drawn.values()]
        axes.hlines(list(drawn), *np.transpose(ends), color=colour, linewidth=1.2)
    for (at, label), dashes in zip(dots.lines, ("--", ":", "-."), strict=False):
        axes.axvline(at, color="#666666", linestyle=dashes, linewidth=0.9, label=label, zorder=0)
    axis = dots_axis(table, dots)
    axes.set_xticks(*zip(*axis.ticks, strict=True))
    axes.set_yticks(range(len(table.rows)), _names(table))
    axes.set(xlim=(axis.low, axis.high), ylim=(len(table.rows) - 0.5, -0.5))
    axes.grid(axis="x", color="#eeeeee")
    axes.set_axisbelow(True)
    figure.legend(loc="outside lower center", ncols=4, frameon=False)


def _heat(figure: Figure, axes: Axes, table: Table) -> None:
    shares = {
        column: numbers
        for column in table.columns
        if any(number and number.unit == "share" for number in table.numbers(column))
        for numbers in [table.numbers(column)]
    }
    figure.set_size_inches(3.4 + 0.95 * len(shares), 1.2 + 0.36 * len(table.rows))
    values = np.array([[n.value if n else np.nan for n in numbers] for numbers in shares.values()]).T
    axes.pcolormesh(values, cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=1)
    for x, numbers in enumerate(shares.values()):
        for y, number in enumerate(numbers):
            if number:
                text = f"{number.value:.0%}" + ("" if number.of is None else f" ({number.of:,})")
                colour = "white" if number.value > 0.6 else "black"
                axes.text(
                    x + 0.5, y + 0.5, text, ha="center", va="center", color=colour, size=8, in_layout=False
                )
    headings = [textwrap.fill(one_line(column), 13, max_lines=4) for column in shares]
    axes.set_xticks(np.arange(len(shares)) + 0.5, headings, size=8)
    axes.set_yticks(np.arange(len(table.rows)) + 0.5, _names(table))
    axes.invert_yaxis()
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)


def _scatter(figure: Figure, axes: Axes, table: Table, scatter: Scatter) -> None:
    figure.set_size_inches(8.5, max(4.0, 0.8 + 0.19 * len(table.rows)))
    points = zip(_names(table), table.numbers(scatter.x), table.numbers(scatter.y), strict=True)
    for place, (name, x, y) in enumerate(points, 1):
        if x and y:
            axes.vlines(x.value, y.low or 0, y.high or 0, color=_COLOURS[0], linewidth=0.9)
            axes.plot(x.value, y.value, "o", color=_COLOURS[0], markersize=12, clip_on=False)
            axes.text(x.value, y.value, str(place), color="white", ha="center", va="center_baseline", size=7)
            axes.plot([], [], linestyle="none", label=f"{place}. {name}")
    axis = scatter_axis(table, scatter)
    axes.set(xscale="log", xlim=(axis.low, axis.high), ylim=(0, 1), xlabel=scatter.x, ylabel=scatter.y)
    axes.set_xticks([at for at, _ in axis.ticks], [label for _, label in axis.ticks])
    axes.set_yticks(*zip(*SHARES.ticks, strict=True))
    axes.minorticks_off()
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, handlelength=0, fontsize=8)
