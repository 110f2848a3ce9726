"""One model of a table. The terminal, the page, the figures and the table files all draw on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from tamperlab.stats.intervals import Counted, Estimate
from tamperlab.views.money import dollars

Unit = Literal["share", "points", "count", "number", "shift", "score", "dollars"]
"""A share is shown as a percentage, and `points` is a signed difference of shares."""

MISSING = "–"
MODEL_LABELLED = "model-labelled"

_FORMATS: dict[Unit, str] = {
    "share": "{:z.1%}",
    "points": "{:+z.1f}",
    "count": "{:,.0f}",
    "number": "{:z,.1f}",
    "shift": "{:+z,.1f}",
    "score": "{:z.3f}",
}


def written(value: float, unit: Unit) -> str:
    if unit == "dollars":
        return dollars(value)
    text = _FORMATS[unit].format(value * 100 if unit == "points" else value)
    return "0.0" if text == "+0.0" else text.replace("-", "−")


@dataclass(frozen=True, slots=True)
class Number:
    """A figure, with its 95% interval and the count that it rests on, where it has them."""

    value: float
    unit: Unit
    low: float | None = None
    high: float | None = None
    of: int | None = None

    @property
    def text(self) -> str:
        return written(self.value, self.unit)

    @property
    def interval(self) -> str:
        if self.low is None or self.high is None or self.low == self.high:
            return ""
        return f"{written(self.low, self.unit)} to {written(self.high, self.unit)}".replace("%", "")


@dataclass(frozen=True, slots=True)
class Name:
    """The head of a row, with the flags that a reader must see beside it."""

    text: str
    flags: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.text} ({', '.join(self.flags)})" if self.flags else self.text


Cell = Number | Name | str | int | None


@dataclass(frozen=True)
class Dots:
    """Columns drawn as points with their intervals on one axis, beside lines of reference."""

    columns: Sequence[str]
    lines: Sequence[tuple[float, str]] = ()


@dataclass(frozen=True)
class Heat:
    """Every share in the table is shaded by its value."""


@dataclass(frozen=True)
class Scatter:
    """A share against a positive amount, on a logarithmic axis. Points carry their row's number."""

    x: str
    y: str


@dataclass(frozen=True)
class Trend:
    """A share as a line through the rows, in their order. Points carry their row's number."""

    y: str
    x: str = "Checkpoint, earliest first"


Chart = Dots | Heat | Scatter | Trend


@dataclass(frozen=True)
class Table:
    """`name` names the exported files. The first column heads each row."""

    name: str
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    chart: Chart | None = None
    model_labelled: bool = False

    @property
    def caption(self) -> str:
        return f"{self.title} ({MODEL_LABELLED})" if self.model_labelled else self.title

    def numbers(self, column: str) -> list[Number | None]:
        cells = (row[self.columns.index(column)] for row in self.rows)
        return [cell if isinstance(cell, Number) else None for cell in cells]

    def panels(self, most: int) -> list["Table"]:
        """A heat map in even parts of at most `most` columns, each with the rows' names."""
        count = len(self.columns) - 1
        if not isinstance(self.chart, Heat) or count <= most:
            return [self]
        parts = -(-count // most)
        edges = [1 + count * part // parts for part in range(parts + 1)]
        return [
            replace(
                self,
                name=self.name if part == 1 else f"{self.name}-part-{part}",
                title=f"{self.title}, part {part} of {parts}",
                columns=[self.columns[0], *self.columns[start:end]],
                rows=[[row[0], *row[start:end]] for row in self.rows],
            )
            for part, (start, end) in enumerate(pairwise(edges), 1)
        ]

    def is_numeric(self, index: int) -> bool:
        return any(isinstance(row[index], Number | int) for row in self.rows)


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    lead: str
    tables: Sequence[Table]
    model_labelled: bool = False


def table(
    name: str,
    title: str,
    rows: Sequence[Mapping[str, Cell]],
    note: str = "",
    chart: Chart | None = None,
) -> Table | None:
    """A table of the columns that hold anything, or None if there is nothing beside the rows' names."""
    headings = dict.fromkeys(heading for row in rows for heading in row)
    columns = [heading for heading in headings if any(row.get(heading) not in (None, "") for row in rows)]
    if len(columns) < 2:
        return None
    if isinstance(chart, Dots):
        drawn = [column for column in chart.columns if column in columns]
        chart = Dots(drawn, chart.lines) if drawn else None
    return Table(name, title, columns, [[row.get(column) for column in columns] for row in rows], note, chart)


def section(
    name: str, title: str, lead: str, *tables: Table | None, model_labelled: bool = False
) -> Section | None:
    """A section of the tables that have data, or None if none has."""
    present = [table for table in tables if table]
    return Section(name, title, lead, present, model_labelled) if present else None


def cell_text(cell: Cell) -> str:
    if isinstance(cell, Number):
        interval = f" [{cell.interval}]" if cell.interval else ""
        return cell.text + interval + ("" if cell.of is None else f" (n={cell.of:,})")
    if isinstance(cell, int):
        return f"{cell:,}"
    return MISSING if cell is None else str(cell)


def figure(estimate: Estimate | Counted | float | None, unit: Unit = "share") -> Number | None:
    if isinstance(estimate, Counted):
        return Number(
            estimate.estimate.value, unit, estimate.estimate.low, estimate.estimate.high, estimate.of
        )
    if isinstance(estimate, Estimate):
        return Number(estimate.value, unit, estimate.low, estimate.high)
    return None if estimate is None else Number(estimate, unit)


def chance_note(lines: Sequence[tuple[float, str]]) -> str:
    """A chart's lines of reference, for where there is no chart."""
    return " ".join(f"{label}: {100 * share:g}%." for share, label in lines)
