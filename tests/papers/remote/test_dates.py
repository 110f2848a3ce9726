import random
from datetime import date, timedelta

import pytest

from tamperlab.errors import InputError
from tamperlab.papers.remote.dates import period

TODAY = date(2026, 3, 18)


def test_any_day_is_read_in_its_usual_spellings_or_called_ambiguous():
    chance = random.Random(0)
    for day in (TODAY - timedelta(chance.randrange(9000)) for _ in range(40)):
        for form in (
            "%Y-%m-%d",
            "%Y/%m/%d",
            "%Y%m%d",
            "%Y.%m.%d",
            "%d %b %Y",
            "%B %d, %Y",
            "%Y-%m-%dT09:30Z",
        ):
            assert period(day.strftime(form), "--since", TODAY) == (day, day)
        for text in map(day.strftime, ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y")):
            if day.day > 12 or day.day == day.month:
                assert period(text, "--since", TODAY) == (day, day)
            else:
                with pytest.raises(InputError, match=f"ambiguous.*{day}"):
                    period(text, "--since", TODAY)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("2026-02", "2026-02-01", "2026-02-28"),
        ("02/2026", "2026-02-01", "2026-02-28"),
        ("2026.02", "2026-02-01", "2026-02-28"),
        ("february", "2026-02-01", "2026-02-28"),
        ("Last  Month", "2026-02-01", "2026-02-28"),
        ("this week", "2026-03-16", "2026-03-22"),
        ("2025", "2025-01-01", "2025-12-31"),
        ("1st December", "2025-12-01", "2025-12-01"),
        ("yesterday", "2026-03-17", "2026-03-17"),
        ("2 weeks ago", "2026-03-04", "2026-03-04"),
        ("30d", "2026-02-16", "2026-02-16"),
        (date(2026, 1, 2), "2026-01-02", "2026-01-02"),
    ],
)
def test_periods_and_relative_dates(text, first, last):
    assert tuple(map(str, period(text, "--since", TODAY))) == (first, last)


@pytest.mark.parametrize(
    "text", ["", "soon", "12", "Monday", "10:30", "2026-02-30", "2026-13-01", "1066", "9" * 30]
)
def test_what_is_no_date_is_refused(text):
    with pytest.raises(InputError, match=r"--since.*not a date"):
        period(text, "--since", TODAY)


def test_a_two_digit_year_may_come_first():
    with pytest.raises(InputError, match=r"ambiguous.*2026-03-01"):
        period("26-03-01", "--since", TODAY)
