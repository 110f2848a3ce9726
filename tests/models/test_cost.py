import asyncio
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tamperlab.errors import InputError
from tamperlab.models.pilot import pilot
from tamperlab.models.request import Reply
from tests.support.asking import ask_all, question
from tests.support.scripted import scripted


@pytest.fixture
def model():
    """Each reply is 10 tokens, at a cent a token."""

    async def script(request):
        await asyncio.sleep(0.001)
        return Reply(status="complete", text="") if request.label == "no usage" else "fine"

    with scripted(script) as name:
        text = f'[models."{name}"]\ninput_price = 0\noutput_price = 10000\nmax_tokens = 30'
        Path("tamperlab.toml").write_text(text, encoding="utf-8")
        yield name


def questions(model, count, **settings):
    return [question(model, f"{number:400}", **settings) for number in range(count)]


def test_max_cost_holds_with_many_calls_in_flight_and_the_next_run_goes_on(model):
    _, spending = ask_all(questions(model, 20), max_cost=1.05, concurrency=64)
    assert (spending.bought, spending.cost) == (8, pytest.approx(0.8))
    assert (spending.pending, spending.state) == ({"budget": 12}, "incomplete")
    assert "--max-cost 1.05" in spending.notes[0]
    _, spending = ask_all(questions(model, 20), max_cost=5)
    assert (spending.bought, spending.from_ledger, spending.state) == (12, 8, "done")


def test_a_reply_without_usage_counts_as_the_most_it_could_cost(model):
    _, spending = ask_all(questions(model, 20, label="no usage"), max_cost=1)
    assert (spending.bought, spending.unpriced) == (3, 3)


def test_max_cost_is_refused_for_a_model_of_unknown_price():
    with scripted(lambda request: "fine") as model, pytest.raises(InputError, match="input_price"):
        ask_all([question(model)], max_cost=1)


def test_a_dry_run_counts_only_what_is_missing_and_learns_from_the_ledger(model):
    ask_all(questions(model, 2))
    _, spending = ask_all(questions(model, 5) * 2, dry_run=True)
    estimate = spending.estimate
    assert (spending.state, spending.bought, spending.notes) == ("dry_run", 0, [])
    assert (estimate.calls, estimate.input_tokens, estimate.output_tokens) == (3, 312, 30)
    assert estimate.cost == pytest.approx(0.3)


def test_a_dry_run_needs_no_key_and_says_what_it_assumes():
    _, spending = ask_all([question("anthropic:claude-opus-5"), question("alibaba:x")], dry_run=True)
    assert (spending.estimate.calls, spending.estimate.unpriced) == (2, 1)
    assert spending.estimate.cost == pytest.approx(0.0375, rel=0.01)
    assert "assumes" in spending.notes[0]


def test_a_pilot_projects_the_same_cost_when_run_again(model):
    for _ in range(2):
        projection = ask_all(questions(model, 4))[1].project(2, 100).projection
        assert (projection.calls, projection.cost) == (200, pytest.approx(20))


def test_an_unfinished_pilot_projects_nothing(model):
    assert ask_all(questions(model, 20), max_cost=0.5)[1].project(2, 100).projection is None


@given(st.lists(st.text(), unique=True), st.integers(1, 10), st.integers())
def test_a_pilot_ignores_the_units_order_and_lies_within_a_larger_one(units, limit, seed):
    chosen = pilot(units, limit, seed)
    assert len(chosen) == min(limit, len(units))
    assert chosen == pilot(units[::-1], limit, seed)[::-1]
    assert set(chosen) <= set(pilot(units, limit + 1, seed))
