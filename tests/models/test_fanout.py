import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tamperlab.models.fanout import all_of, fan_out
from tamperlab.models.request import Pending


@given(st.lists(st.integers(0, 5)), st.integers(1, 4))
def test_results_keep_the_units_order_and_the_width_holds(turns, width):
    running = []

    async def work(count):
        running.append(count)
        assert len(running) <= width
        for _ in range(count):
            await asyncio.sleep(0)
        running.remove(count)
        return count

    assert asyncio.run(fan_out(iter(turns), work, width=width)) == turns


def test_a_unit_that_waits_holds_up_no_sibling():
    ended = []

    async def work(number):
        if number == 0:
            raise Pending("waiting")
        await asyncio.sleep(0)
        ended.append(number)

    with pytest.raises(Pending, match="waiting"):
        asyncio.run(all_of(range(3), work))
    assert ended == [1, 2]


def test_an_error_lets_running_units_end_and_starts_no_more():
    ended = []

    async def work(number):
        await asyncio.sleep(0.01 if number else 0)
        if number == 0:
            raise ValueError("broken")
        ended.append(number)

    with pytest.raises(ValueError, match="broken"):
        asyncio.run(fan_out(range(9), work, width=2))
    assert ended == [1]
