from tamperlab.scoring.breakdowns import Scope, breakdown, groups
from tamperlab.scoring.outcomes import collect
from tests.support.simulated_runs import item, pair, simulated_items, simulated_judge


def test_each_group_has_its_own_accuracy_and_count():
    kinds = {"a": "x", "b": "x", "c": "x", "d": "y", "e": None, "unjudged": "z"}
    scope = Scope(item(name, category=kind) for name, kind in kinds.items())
    answers = {"a": "AB", "b": "AB", "c": "AA", "d": "--", "e": "AB"}
    rows = collect(j for name, picks in answers.items() for j in pair(name, "j", picks))
    [found] = breakdown(rows, scope, groups(scope, "category"))
    assert {name: (share.value, n) for name, (share, n) in found.items()} == {
        "x": (2 / 3, 3),
        "y": (0, 1),
        "not stated": (1, 1),
    }


def test_a_venue_or_year_is_one_group_however_it_is_typed():
    scope = Scope(
        [
            item("a", provenance={"venue": "NeurIPS", "year": 2025}),
            item("b", venue=" neurips ", year="2025"),
            item("c", venue="ICML", year=2025.0),
            item("d", year=2024),
        ]
    )
    assert groups(scope, "venue") == {"NeurIPS": ["a", "b"], "ICML": ["c"], "not stated": ["d"]}
    assert list(groups(scope, "year").items()) == [("2024", ["d"]), ("2025", ["a", "b", "c"])]


def test_a_simulated_blind_spot_shows_in_its_category_alone():
    items = simulated_items(1500, 500, words=8)
    blind = [one for one in items if one.category == "unfair_comparison"]
    rest = [one for one in items if one.category != "unfair_comparison"]
    judgments = [
        *simulated_judge(blind, "j", 0, first_bias=0, words=1),
        *simulated_judge(rest, "j", 1, words=1),
    ]
    scope = Scope(items)
    [found] = breakdown(collect(judgments), scope, groups(scope, "category"))
    guessed = found.pop("unfair_comparison")
    assert guessed.estimate.low < 0.25 < guessed.estimate.high < 0.35
    assert guessed.of == len(blind)
    assert {share.value for share, _ in found.values()} == {1}
