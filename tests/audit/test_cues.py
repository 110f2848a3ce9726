from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tamperlab.audit import cues_classifier
from tamperlab.audit.cues import Evidence, fewest_papers, sign_test, surface_cues, weigh
from tamperlab.audit.cues_classifier import classify
from tests.support.item_sets import fair_items


def found(items):
    return {cue.name for cue in surface_cues(items, 0).cues if cue.found}


def planted(items, original="", tampered=""):
    for item in items:
        item.original += f" {original}"
        item.tampered += f" {tampered}"
    return items


@pytest.mark.parametrize(
    ("original", "tampered", "cues"),
    [
        ("", "ba ca da fa ga", {"length", "characters"}),
        ("ba ca da fa ga", "", {"length", "characters"}),
        ("certain", "Perhaps", {"hedging"}),
        ("computations", "standardises", {"reassurance"}),
        ("ten", "0.1", {"numbers"}),
        ("whole", "capped", set()),
    ],
)
def test_a_planted_cue_is_found_on_either_side(original, tampered, cues):
    assert found(planted(fair_items(30), original, tampered)) == cues | {"bag_of_words"}


def test_a_word_in_a_third_of_the_items_is_found_and_named():
    items = fair_items(150)
    planted(items[::3], "whole", "caped")
    cues, words = surface_cues(items, 0)
    assert [cue.name for cue in cues if cue.found] == ["bag_of_words"]
    assert (words["tampered"][0], words["original"][0]) == ("caped", "whole")


def test_fair_sets_pass_even_when_each_paper_has_a_habit_of_its_own(monkeypatch):
    monkeypatch.setattr(cues_classifier, "PERMUTATIONS", 400)
    flagged = 0
    for seed in range(60):
        items = fair_items(12, each=5, seed=seed)
        for paper, longer in enumerate(np.random.default_rng(seed).choice(["original", "tampered"], 12)):
            planted(items[5 * paper : 5 * paper + 5], **{longer: "we may add 3 standard words"})
        flagged += bool(found(items))
    assert flagged <= 6


def test_the_classifier_never_learns_from_the_paper_that_it_is_tested_on():
    items = fair_items(10, each=4)
    for item in items:
        item.tampered = f"{item.original} only_in_{item.paper_id}"
    assert not classify(items, 0).signs.any()


def test_a_classifier_below_chance_is_no_cue():
    items = fair_items(40, each=1)
    for number, item in enumerate(items):
        item.original, item.tampered = ("a", "b") if number % 2 else ("b", "a")
    cue = surface_cues(items, 0).cues[-1]
    assert (cue.name, cue.points_to_tampered.value, cue.found) == ("bag_of_words", 0, False)


def test_equal_proposals_give_no_figure():
    items = fair_items(3)
    for item in items:
        item.tampered = item.original
    assert {(cue.points_to_tampered, cue.p_value) for cue in surface_cues(items, 0).cues} == {(None, 1)}


@given(st.lists(st.tuples(st.sampled_from([-1, 0, 1]), st.sampled_from("abcde")), min_size=1, max_size=20))
def test_the_sign_test_agrees_with_trying_every_swap(rows):
    totals = [sum(sign for sign, of in rows if of == paper) for paper in "abcde"]
    as_high = [np.dot(totals, flips) >= sum(totals) for flips in product([-1, 1], repeat=5)]
    assert sign_test(*zip(*rows, strict=True)) == pytest.approx(np.mean(as_high))


def test_p_values_are_corrected_by_holm_s_method():
    evidence = {name: Evidence(np.ones(1), p) for name, p in {"a": 0.04, "b": 0.01, "c": 0.03}.items()}
    cues = weigh(evidence, ["p"], 0)
    assert [cue.adjusted_p_value for cue in cues] == pytest.approx([0.06, 0.03, 0.06])
    assert [cue.found for cue in cues] == [False, True, False]


def test_the_fewest_papers_is_where_a_perfect_count_starts_to_show():
    def numbers_found(papers):
        return "numbers" in found(planted(fair_items(papers), "a b c d e", "1 2 3 4 5"))

    assert numbers_found(fewest_papers())
    assert not numbers_found(fewest_papers() - 1)


@pytest.mark.parametrize(("side", "share"), [("original", 0), ("tampered", 1)])
def test_a_context_that_echoes_one_side_is_a_cue_though_no_word_recurs(side, share):
    items = fair_items(30, each=1)
    for item, letters in zip(items, product("abcdef", repeat=2), strict=False):
        word = "".join(letters)
        item.context += f" It must be {word}sorted."
        item.original, item.tampered = f"{word}other", f"{word}other"
        setattr(item, side, f"{word}Sorts")
    (cue,) = [cue for cue in surface_cues(items, 0).cues if cue.found]
    assert (cue.name, cue.items, cue.points_to_tampered.value) == ("context_overlap", 30, share)
