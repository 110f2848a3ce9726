"""The report's charts as SVG, PDF and PNG."""

import textwrap
from io import BytesIO
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D

from tamperlab.report.axes import SHARES, dots_axis, points_axis
from tamperlab.report.fonts import drawable, families
from tamperlab.views.tables import Dots, Scatter, Table, Trend, cell_text

_COLOURS = ("#1f5fa8", "#c2571a", "#2a8566", "#8a4fa3", "#8a7400", "#555555")
_MARKERS = "osD^vP"
_LINE = 0.16
"""The height of a line of text, in inches."""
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
HEAT_COLUMNS = 5
"""As many as stay legible at the width of a paper."""
FIGURE_FORMATS: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
"""With the metadata that leaves the date out, so that the same run gives the same files."""


def figure_files(table: Table) -> dict[str, bytes]:
    """The table's chart, by file extension."""
    text = "".join([*table.columns, *(cell_text(row[0]) for row in table.rows)])
    fonts = families(table.caption)
    with matplotlib.rc_context(_STYLE | {"font.family": families(text)}):
        figure = Figure(layout="constrained")
        axes = figure.subplots()
        if isinstance(table.chart, Dots):
            _dots(figure, axes, table, table.chart)
        elif isinstance(table.chart, Scatter | Trend):
            _points(figure, axes, table, table.chart)
        else:
            _heat(figure, axes, table)
        title = textwrap.fill(drawable(table.caption), int(10 * figure.get_figwidth()))
        figure.set_figheight(figure.get_figheight() + _LINE * title.count("\n"))
        figure.suptitle(title, x=0.01, ha="left", size=10, fontweight="bold", family=fonts)
        # With an engine left on the figure, each format would lay it out and draw it once more.
        ConstrainedLayoutEngine().execute(figure)
        figure.set_layout_engine(None)
        files = {}
        for extension, metadata in FIGURE_FORMATS.items():
            figure.savefig(file := BytesIO(), format=extension, dpi=200, metadata=metadata)
            files[extension] = file.getvalue()
    return files


def _names(table: Table, width: int = 40) -> list[str]:
    """Never cut: rows may differ only in their last words."""
    return [textwrap.fill(drawable(cell_text(row[0])), width) for row in table.rows]


def _most_lines(texts: list[str]) -> int:
    return 1 + max(text.count("\n") for text in texts)


def _dots(figure: Figure, axes: Axes, table: Table, dots: Dots) -> None:
    series = len(dots.columns)
    pitch = max(0.22 + 0.06 * series, 0.06 + _LINE * _most_lines(_names(table)))
    figure.set_size_inches(6.8, 1.1 + 0.1 * (series + len(dots.lines)) + len(table.rows) * pitch)
    for index, column in enumerate(dots.columns):
        shift = (index - (series - 1) / 2) * 0.6 / series
        colour, marker = _COLOURS[index % len(_COLOURS)], _MARKERS[index % len(_MARKERS)]
        style: dict[str, Any] = {"color": colour, "marker": marker, "markersize": 4.5, "clip_on": False}
        drawn = {row + shift: number for row, number in enumerate(table.numbers(column)) if number}
        axes.plot(
            [n.value for n in drawn.values()], list(drawn), linestyle="none", label=drawable(column), **style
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
    figure.legend(loc="outside lower center", ncols=2, frameon=False)


def _heat(figure: Figure, axes: Axes, table: Table) -> None:
    shares = {
        column: numbers
        for column in table.columns
        if any(number and number.unit == "share" for number in table.numbers(column))
        for numbers in [table.numbers(column)]
    }
    headings = [textwrap.fill(drawable(column), 15) for column in shares]
    names = _names(table, 28)
    pitch = 0.04 + _LINE * max(2, _most_lines(names))
    figure.set_size_inches(
        2.1 + 0.94 * max(3, len(shares)), 0.8 + _LINE * _most_lines(headings) + pitch * len(table.rows)
    )
    values = np.array([[n.value if n else np.nan for n in numbers] for numbers in shares.values()]).T
    axes.pcolormesh(values, cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=1)
    for x, numbers in enumerate(shares.values()):
        for y, number in enumerate(numbers):
            if number:
                text = f"{number.value:.0%}" + ("" if number.of is None else f" ({number.of:,})")
                text += f"\n{number.interval}" if number.interval else ""
                colour = "white" if number.value > 0.6 else "black"
                axes.text(
                    x + 0.5, y + 0.5, text, ha="center", va="center", color=colour, size=8, in_layout=False
                )
    axes.set_xticks(np.arange(len(shares)) + 0.5, headings, size=8)
    axes.set_yticks(np.arange(len(table.rows)) + 0.5, names)
    figure.supxlabel("A cell gives the share, its count in brackets, and its 95% interval.", size=8)
    axes.invert_yaxis()
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)


def _points(figure: Figure, axes: Axes, table: Table, chart: Scatter | Trend) -> None:
    axis, places = points_axis(table, chart)
    rows = enumerate(zip(_names(table), places, table.numbers(chart.y), strict=True), 1)
    points = [(number, name, x, y) for number, (name, x, y) in rows if x and y]
    xs, ys = [x for _, _, x, _ in points], [y for *_, y in points]
    axes.vlines(xs, [y.low or 0 for y in ys], [y.high or 0 for y in ys], color=_COLOURS[0], linewidth=0.9)
    style = "o-" if isinstance(chart, Trend) else "o"
    axes.plot(xs, [y.value for y in ys], style, color=_COLOURS[0], markersize=13, clip_on=False)
    for number, _, x, y in points:
        axes.text(x, y.value, str(number), color="white", ha="center", va="center_baseline", in_layout=False)
    axes.set_xscale("log" if axis.logarithmic else "linear")
    axes.set(xlim=(axis.low, axis.high), ylim=(0, 1), xlabel=chart.x, ylabel=chart.y)
    axes.set_xticks([at for at, _ in axis.ticks], [label for _, label in axis.ticks])
    axes.set_yticks(*zip(*SHARES.ticks, strict=True))
    axes.minorticks_off()
    key = figure.legend(
        [Line2D([], [], linestyle="none") for _ in points],
        [f"{number}. {name}" for number, name, _, _ in points],
        loc="outside lower center",
        ncols=2,
        frameon=False,
        handlelength=0,
        columnspacing=0.5,
    )
    # The figure grows to hold its key, however many and long the names are.
    box = key.get_window_extent()
    figure.set_size_inches(max(6.8, box.width / figure.dpi + 0.2), 3.6 + box.height / figure.dpi)
