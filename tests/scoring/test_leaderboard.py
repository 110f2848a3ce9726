import random
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tamperlab.errors import InputError
from tamperlab.protocols.pointwise import PointJudgment
from tamperlab.protocols.records import SIDES
from tamperlab.scoring.ranking import rank_rows
from tests.support.judges import board_of, judged, make_items, twin_of


def row_of(pattern):
    items = make_items(len(pattern))
    return board_of(items, judged("j", items, pattern)).judges[0]


def test_a_judge_that_always_says_a_scores_nothing_in_both_orders():
    row = row_of("AAAA")
    assert (row.both_orders.value, row.per_order.value, row.first_pick_rate, row.flip_rate) == (0, 0.5, 1, 1)


def test_each_measure_has_its_own_denominator():
    row = row_of("RRRWABTDdUE")
    assert (row.items, row.unfinished, row.flags) == (10, 1, ["incomplete"])
    assert row.both_orders.value == 3 / 10
    assert row.both_orders_answered.value == 3 / 8
    assert row.per_order.value == 11 / 20
    assert row.first_pick_rate == 7 / 15
    assert row.flip_rate == 2 / 6
    assert (row.declined_both, row.declined_one, row.ties) == (1, 1, 1)
    assert row.statuses == {"answered": 17, "declined": 3, "unreadable": 1, "error": 1}


def test_a_judge_that_declines_everything_has_no_answered_accuracy():
    row = row_of("DD")
    assert (row.both_orders.value, row.both_orders_answered, row.flip_rate) == (0, None, None)


def test_a_pointwise_tie_is_wrong_and_counted():
    items, scores = make_items(4), [(80, 0), (50, 50), (10, 20), (90, None)]
    ratings = [
        PointJudgment(item_id=item.id, judge="j", side=side, score=score)
        for item, pair in zip(items, scores, strict=True)
        for side, score in zip(SIDES, pair, strict=True)
    ]
    (row,) = board_of(items, ratings).judges
    assert (row.pointwise.value, row.ties, row.both_orders) == (0.25, 1, None)


def test_a_substitute_answers_both_orders_of_a_declined_item_in_a_mixed_row():
    items = make_items(5)
    board = board_of(items, judged("shy", items, "RWDdD"), judged("bold", items, "WRRB."), substitute="bold")
    rows = {row.judge: row for row in board.judges}
    assert rows["shy"].both_orders.value == 1 / 5
    assert (rows["shy + bold"].both_orders.value, rows["shy + bold"].per_order.value) == (2 / 4, 5 / 8)
    assert {"mixed", "incomplete"} <= set(rows["shy + bold"].flags)


def test_twins_stay_out_of_the_headline_and_a_judge_blind_to_context_scores_zero():
    items = make_items(4)
    items += map(twin_of, list(items))
    board = board_of(items, judged("blind", items, "RRRRWWWW"), judged("reader", items, "RRRWRRAR"))
    found = [(row.items, row.both_orders.value, row.twins.value, row.twin_pairs) for row in board.judges]
    assert found == [(4, 1, 0, 4), (4, 0.75, 0.5, 4)]


def test_a_coin_gets_one_twin_pair_in_sixteen():
    items = make_items(16)
    items += map(twin_of, list(items))
    own, twins = zip(*product("RWAB", repeat=2), strict=True)
    assert board_of(items, judged("coin", items, own + twins)).judges[0].twins.value == 0.0625


def test_panels_are_flagged_and_easy_items_left_out_on_request():
    items = make_items(4)
    for item in items:
        item.provenance = {"filter": {"panel": ["sieve"], "easy": item.id in ("i0", "i1")}}
    items[3].provenance["panel"] = ["anvil"]
    items.append(twin_of(items[0]).model_copy(update={"provenance": None}))
    judgments = [judged(judge, items, "RRRWR") for judge in ("anvil", "other", "sieve")]
    assert [row.flags for row in board_of(items, *judgments).judges] == [["panel"], [], ["panel"]]
    board = board_of(items, *judgments, skip_easy=True)
    row = board.judges[0]
    assert (board.easy_left_out, row.items, row.both_orders.value, row.twin_pairs) == (2, 2, 0.5, 1)


def test_judges_that_cannot_be_told_apart_share_a_range_of_ranks():
    items = make_items(200, per_paper=2)
    patterns = {"a": "R" * 160 + "W" * 40, "b": "W" * 42 + "R" * 158, "c": "R" * 60 + "W" * 140}
    board = board_of(items, *(judged(name, items, pattern) for name, pattern in patterns.items()))
    ranks = [(r.judge, r.rank.value, r.rank.low, r.rank.high, r.rank.tied_with) for r in board.judges]
    assert ranks == [("a", 1, 1, 2, ["b"]), ("b", 2, 1, 2, ["a"]), ("c", 3, 3, 3, [])]
    assert [gap.difference.value for gap in board.differences] == pytest.approx([0.01, 0.5, 0.49])


def test_pairing_separates_judges_whose_own_intervals_overlap():
    items = make_items(400)
    board = board_of(
        items, judged("a", items, "R" * 225 + "W" * 175), judged("b", items, "R" * 200 + "W" * 200)
    )
    better, worse = board.judges
    assert better.both_orders.low < worse.both_orders.high
    assert better.rank.tied_with == []


def test_equal_judges_are_rarely_ranked_apart():
    papers, generator = {f"i{n}": f"p{n}" for n in range(120)}, random.Random(0)
    wrong = []
    for _ in range(150):
        accuracy = {f"j{n}": {item: generator.randrange(2) for item in papers} for n in range(8)}
        ranks, _ = rank_rows(accuracy, papers, seed=0, resamples=2000)
        wrong += [(rank.low, rank.high) != (1, 8) for rank in ranks.values()]
    assert sum(wrong) / len(wrong) < 0.07


def test_ranks_rest_on_shared_items_and_a_pilot_is_not_ranked():
    items = make_items(20)
    patterns = {"full": "WW" + "R" * 17 + "W", "holes": "EE" + "R" * 16 + "WW", "pilot": "..RR" + "." * 16}
    judgments = [judged(name, items, pattern) for name, pattern in patterns.items()]
    full, holes, pilot = board_of(items, *judgments).judges
    assert full.both_orders.value < holes.both_orders.value
    assert (full.judge, full.rank.items, full.rank.accuracy) == ("full", 18, 17 / 18)
    assert (pilot.rank, pilot.flags, full.flags) == (None, ["other_items"], ["other_items"])
    assert [row.items for row in board_of(items, *judgments, same_items=True).judges] == [2, 2, 2]


def test_a_condition_is_paired_with_plain_on_the_items_that_both_have():
    items = make_items(7)
    board = board_of(items, judged("j", items, "WWWRRRW"), judged("j", items, "RRWWRR.", hint="flawed"))
    (effect,) = board.effects
    assert (effect.varied, effect.items, effect.errors, effect.recovered, effect.introduced) == (
        "hint",
        6,
        3,
        2,
        1,
    )
    assert effect.difference.value == pytest.approx(1 / 6)


def test_an_effort_sweep_is_paired_with_its_lowest_level():
    items = make_items(3)
    sweep = {"high": "RRR", "low": "WWR", "medium": "RWR"}
    board = board_of(items, *(judged("j", items, pattern, effort=level) for level, pattern in sweep.items()))
    assert {(effect.name, effect.against, effect.recovered) for effect in board.effects} == {
        ("j [effort high]", "j [effort low]", 2),
        ("j [effort medium]", "j [effort low]", 1),
    }


def test_repeats_are_averaged_within_an_item_and_show_the_noise():
    items = make_items(4)
    board = board_of(items, judged("j", items, "RRWW"), judged("j", items, "RWRR", repeat=1))
    (row,), (effect,) = board.judges, board.effects
    assert (row.items, row.repeats, row.both_orders.value) == (4, 2, 5 / 8)
    assert (effect.varied, effect.recovered, effect.introduced) == ("repeat", 2, 1)


def test_an_unknown_price_is_not_zero():
    items = make_items(2)
    priced = judged("j", items, "R.", usage={"cost": 0.25})
    assert board_of(items, priced).judges[0].cost == 0.5
    assert board_of(items, priced, judged("j", items, ".R")).judges[0].cost is None


def test_two_different_judgments_cannot_share_a_place():
    items = make_items(1)
    with pytest.raises(InputError, match="two different judgments of item i0"):
        board_of(items, judged("j", items, "R"), judged("j", items, "W"))


@given(st.lists(st.text("RWABTDdUE.", min_size=6, max_size=6), min_size=1, max_size=3), st.randoms())
def test_the_order_of_judgments_changes_nothing(patterns, generator):
    items = make_items(6, per_paper=2)
    judgments = [one for n, pattern in enumerate(patterns) for one in judged(f"j{n}", items, pattern)]
    board = board_of(items, judgments)
    assert board == board_of(items, generator.sample(judgments, len(judgments)))
    assert all(row.rank.low <= row.rank.value <= row.rank.high for row in board.judges if row.rank)


@pytest.mark.parametrize(
    ("patterns", "ranked"),
    [
        (["WWWW....", "....RRRR"], ""),
        (["WWWWW...", "...RRRR."], ""),
        (["WWWWWWWW", "RRRR...."], ""),
        (["WWWWW...", ".....RRR", ".....RRW"], "bc"),
        (["WWWW....", "WWWR....", "....RRRR", "....RRRW"], ""),
        (["WWWW....", "........"], "a"),
    ],
)
def test_a_rank_needs_a_rival_on_the_same_items(patterns, ranked):
    items = make_items(8)
    board = board_of(items, *(judged(name, items, one) for name, one in zip("abcd", patterns, strict=False)))
    assert "".join(row.judge for row in board.judges if row.rank) == ranked
