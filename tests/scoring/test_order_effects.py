import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tamperlab.models.request import Usage
from tamperlab.scoring.breakdowns import Scope
from tamperlab.scoring.order_effects import order_effects
from tamperlab.scoring.outcomes import collect
from tamperlab.views.tables import Number
from tests.support.simulated_runs import item, pair, simulated_items, simulated_judge


def effects_of(*pairs, items=None):
    judgments = [judgment for both in pairs for judgment in both]
    items = items or [item(name) for name in {judgment.item_id for judgment in judgments}]
    return order_effects(collect(judgments), Scope(items))[0]


def test_accuracy_by_position_counts_a_decline_as_wrong():
    found = effects_of(*(pair(str(n), "j", picks) for n, picks in enumerate(["AB", "AA", "AA", "BB", "A-"])))
    assert (found.original_first.estimate.value, found.original_second.estimate.value) == (0.8, 0.4)
    assert found.advantage.value == pytest.approx(0.4)


def test_shifts_come_only_from_items_right_in_both_orders():
    def tokens(*counts):
        return tuple(Usage(reasoning_tokens=count) for count in counts)

    found = effects_of(
        pair("a", "j", "AB", confidence=(90, 80), usage=tokens(100, 400)),
        pair("b", "j", "AB", confidence=(70, 68), usage=tokens(100, 200)),
        pair("c", "j", "AB", confidence=(80, 77), usage=tokens(100, None)),
        pair("flipped", "j", "AA", confidence=(99, 50), usage=tokens(1, 9000)),
    )
    textbook = stats.ttest_1samp([-10, -2, -3], 0).confidence_interval()
    assert (found.confidence.value, found.confidence.of) == (-5, 3)
    assert margin(found.confidence) == pytest.approx((textbook.high - textbook.low) / 2)
    assert (found.reasoning_tokens.value, found.reasoning_tokens.of) == (200, 2)


def test_unknown_tokens_are_not_zero_and_one_paper_gives_no_interval():
    found = effects_of(
        pair("a", "j", "AB", confidence=(90, 80)),
        pair("b", "j", "AB", confidence=(90, 70)),
        items=[item("a", "p"), item("b", "p")],
    )
    assert found.reasoning_tokens is None
    assert found.confidence == Number(-15, "shift", of=2)


def test_repeats_give_an_item_no_more_weight_and_items_out_of_scope_none():
    found = effects_of(
        *(pair("a", "j", "AB", repeat=n) for n in range(3)),
        pair("b", "j", "BB"),
        pair("twin", "j", "BB"),
        items=[item("a"), item("b")],
    )
    assert (found.original_first.estimate.value, found.original_first.of) == (0.5, 2)


def test_a_simulated_judges_known_biases_are_recovered():
    items = simulated_items(3000, 300, words=8)
    found = effects_of(simulated_judge(items, "j", 0.5, first_bias=0.3, words=1), items=items)
    # It guesses half the time, and then says A with chance 0.8; it thinks 200 tokens longer when O is second.
    for estimate, truth in (
        (found.original_first.estimate, 0.9),
        (found.original_second.estimate, 0.6),
        (found.advantage, 0.3),
    ):
        assert estimate.low < truth < estimate.high < estimate.low + 0.05
    assert abs(found.reasoning_tokens.value - 200) < margin(found.reasoning_tokens) < 25
    # Confidence drops 4 points when it saw the flaw (0.5), and none after a lucky guess (0.5 * 0.8 * 0.2).
    assert abs(found.confidence.value + 4 * 0.5 / 0.58) < margin(found.confidence) < 1


@given(st.lists(st.text("AB-", min_size=2, max_size=2), min_size=1, max_size=12))
def test_mirroring_every_pick_mirrors_the_advantage(answers):
    mirrored = [picks[::-1].translate(str.maketrans("AB", "BA")) for picks in answers]
    one, other = (
        effects_of(*(pair(str(n), "j", picks) for n, picks in enumerate(given))).advantage
        for given in (answers, mirrored)
    )
    assert (one.value, one.low) == pytest.approx((-other.value, -other.high))


def margin(shift):
    return (shift.high - shift.low) / 2
