"""Dates as people type them."""

import re
from datetime import date, datetime, timedelta

from dateutil import parser
from dateutil.relativedelta import relativedelta

from tamperlab.errors import InputError

FIRST_YEAR = 1991
_EARLY, _LATE = datetime(2000, 1, 1), datetime(2004, 12, 31)
_UNITS = {
    "d": relativedelta(days=1),
    "w": relativedelta(weeks=1),
    "m": relativedelta(months=1),
    "y": relativedelta(years=1),
}
_AGO = re.compile(r"(\d{1,3}|a|one) ?(d|w|m|y|(?:day|week|month|year)s?)(?: ago)?")
_NAMED = re.compile(r"(this|last) (week|month|year)")


def period(given: str | date, option: str, today: date) -> tuple[date, date]:
    """The first and the last day of the day, week, month or year that is given."""
    text = " ".join(str(given).lower().split())
    try:
        readings = sorted(_relative(text, today) or _absolute(text, today))
    except (ValueError, OverflowError):
        readings = []
    if not readings or readings[-1][0].year < FIRST_YEAR:
        raise InputError(
            f"{option} {given}: not a date since {FIRST_YEAR}. Write it as {today}, "
            f"'{today:%B %Y}' or '2 weeks ago'."
        )
    if len(readings) > 1:
        choices = " or ".join(str(first) for first, _ in readings)
        raise InputError(f"{option} {given} is ambiguous. Write the one that you mean: {choices}.")
    return readings[0]


def _relative(text: str, today: date) -> set[tuple[date, date]]:
    if ago := _AGO.fullmatch({"today": "0d", "yesterday": "1d"}.get(text, text)):
        day = today - _UNITS[ago[2][0]] * (int(ago[1]) if ago[1].isdecimal() else 1)
        return {(day, day)}
    if named := _NAMED.fullmatch(text.replace("-", " ")):
        unit = _UNITS[named[2][0]]
        starts = {"week": today - timedelta(today.weekday()), "month": today.replace(day=1)}
        first = starts.get(named[2], date(today.year, 1, 1)) - unit * (named[1] == "last")
        return {(first, first + unit - timedelta(1))}
    return set()


def _absolute(text: str, today: date) -> set[tuple[date, date]]:
    """Every reading. What the text leaves out shows where two defaults give different results."""
    text = re.sub(r"^(\d{4})\.(\d\d?)$", r"\1-\2", re.sub(r"^(\d\d?)\.(\d{4})$", r"\2-\1", text))
    readings = set()
    orders = [(False, False)]
    if not re.match(r"\d{4}", text):
        orders += [(True, False), (False, bool(re.fullmatch(r"\d\d\W?\d\d?\W?\d\d?", text)))]
    for day_first, year_first in orders:
        first, last = (
            parser.parse(
                text.upper(), default=default, dayfirst=day_first, yearfirst=year_first, ignoretz=True
            ).date()
            for default in (_EARLY, _LATE)
        )
        if first.year != last.year:
            if first.month != last.month or last.year != _LATE.year:
                return set()
            year = today.year - ((first.month, first.day) > (today.month, today.day))
            first, last = first.replace(year=year), last + relativedelta(year=year)
        readings.add((first, last))
    return readings
