"""The axes of charts, shared by the page and the exported figures so that the two agree."""

import math
from dataclasses import dataclass

from tamperlab.views.tables import Dots, Scatter, Table, Trend


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: list[tuple[float, str]]
    logarithmic: bool = False

    def percent(self, value: float) -> float:
        """How far along the axis a value lies."""
        scale = math.log if self.logarithmic else float
        along = (scale(value) - scale(self.low)) / (scale(self.high) - scale(self.low))
        return round(100 * min(1.0, max(0.0, along)), 2)


SHARES = Axis(0, 1, [(quarter / 4, f"{quarter * 25}%") for quarter in range(5)])


def dots_axis(table: Table, dots: Dots) -> Axis:
    """All of 0 to 100% for shares. Differences get an axis with zero in the middle."""
    numbers = [number for column in dots.columns for number in table.numbers(column) if number]
    if all(number.unit == "share" for number in numbers):
        return SHARES
    reach = max(abs(end or 0) for number in numbers for end in (number.value, number.low, number.high))
    limit = next((limit for limit in (0.04, 0.1, 0.2, 0.3, 0.4, 0.6) if reach <= limit), 1.0)
    steps = [limit * half / 2 for half in range(-2, 3)]
    return Axis(-limit, limit, [(at, f"{at * 100:+.0f}".replace("-", "−") if at else "0") for at in steps])


def points_axis(table: Table, chart: Scatter | Trend) -> tuple[Axis, list[float | None]]:
    """The horizontal axis of a chart of numbered points, and each row's place on it."""
    if isinstance(chart, Scatter):
        return scatter_axis(table, chart), [x.value if x else None for x in table.numbers(chart.x)]
    places = range(1, len(table.rows) + 1)
    ticks = [(float(place), str(place)) for place in places[:: math.ceil(len(places) / 20)]]
    return Axis(0.5, len(places) + 0.5, ticks), list(places)


def scatter_axis(table: Table, scatter: Scatter) -> Axis:
    amounts = [number for number in table.numbers(scatter.x) if number]
    low, high = min(n.value for n in amounts) / 1.5, max(n.value for n in amounts) * 1.5
    sign = "$" if amounts[0].unit == "dollars" else ""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    steps = (1,) if high / low > 300 else (1, 3) if high / low > 20 else (1, 2, 3, 5, 7)
    marks = [step * 10.0**power for power in powers for step in steps]
    ticks = [(at, sign + f"{at:,.9f}".rstrip("0").rstrip(".")) for at in marks if low <= at <= high]
    return Axis(low, high, ticks, logarithmic=True)
