import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

import tamperlab
from tamperlab.cli import app
from tests.support.judges import judged, make_items, saved
from tests.support.simulated_runs import simulated_field, simulated_items, write_run


def run(*arguments):
    return CliRunner().invoke(app, list(arguments), env={"COLUMNS": "80"}, catch_exceptions=False)


def check(old, new, flags, **condition):
    items = make_items(len(old))
    write_run(Path("old"), items, judged("old", items, old))
    write_run(Path("new"), items, judged("new", items, new, **condition))
    return run("score", "old", "new", *flags.split())


def test_a_fall_from_82_to_32_exits_with_3_and_names_the_items():
    old, new = "R" * 82 + "W" * 18, "W" * 51 + "R" * 32 + "A" * 17
    result = check(old, new, "--against old --fail-on-drop 5 --json")
    (one,) = json.loads(result.stdout)["against"]
    assert (result.exit_code, one["judge"], one["difference"]["value"]) == (3, "new", pytest.approx(-0.5))
    assert (set(one["newly_missed"]), one["newly_solved"]) == ({f"i{n}" for n in range(51)}, ["i82"])
    assert "new is 50.0 points below old" in result.stderr
    assert "Newly" in check(old, new, "--against old").stdout


@pytest.mark.parametrize(
    ("flags", "status"),
    [("old", 0), ("old --fail-on-drop 29", 3), ("old --fail-on-drop 29.1", 0), ("new --fail-on-drop 0", 0)],
)
def test_only_a_drop_of_at_least_the_limit_fails(flags, status):
    result = check("R" * 100, "W" * 29 + "R" * 71, f"--against {flags}", effort="high")
    assert result.exit_code == status


def test_a_set_too_small_to_show_the_drop_passes_and_says_so():
    result = check("RRRRRR", "RRRRWW", "--against old --fail-on-drop 5")
    assert result.exit_code == 0
    assert "too small to show a drop of 5 points" in result.stderr
    assert "too small" not in check("R" * 400, "R" * 400, "--against old --fail-on-drop 5").stderr


@pytest.mark.parametrize(
    ("new", "flags", "cause"),
    [
        ("RR", "--against nobody", "The judges are new, old"),
        ("RR", "--fail-on-drop 5", "needs --against"),
        ("RR", "--against old --fail-on-drop -5", "from 0 to 100 points"),
        ("EE", "--against old --fail-on-drop 5", "no other judge finished"),
    ],
)
def test_a_check_that_cannot_be_made_does_not_pass(new, flags, cause):
    result = check("RR", new, flags)
    assert result.exit_code == 2
    assert cause in result.stderr


def test_a_judge_whose_calls_all_failed_does_not_pass_beside_one_that_finished():
    items = make_items(2)
    rows = {"old": "RR", "fine": "RR", "new": "EE"}
    write_run(Path("run"), items, [one for name in rows for one in judged(name, items, rows[name])])
    with pytest.raises(tamperlab.InputError, match="cannot check new"):
        tamperlab.score("run", against="old", fail_on_drop=5)


def test_adding_a_judge_to_a_large_run_prints_a_screenful_with_costs():
    items = simulated_items(60, 30, words=8)
    write_run(Path("run"), items, simulated_field(items, 22, words=1))
    arguments = ("eval", saved(items), "-m", "baseline:random", "--out", "run", "--resamples", "200")
    brief, full = run(*arguments).stdout, run(*arguments, "--full").stdout
    assert len(brief.splitlines()) <= 24 < len(full.splitlines())
    for text in ("baseline:random", "Cost", "$", "The cheapest judge", "--full"):
        assert text in brief
    assert "Flips" in full
    assert max(map(len, (brief + full).splitlines())) <= 80


def test_the_cheapest_judge_named_is_not_one_that_is_clearly_worse():
    items = make_items(40)
    rows = {"best": ("R" * 40, 1.0), "close": ("W" + "R" * 39, 0.1), "poor": ("WR" * 20, 0.01)}
    judgments = [j for name, (p, cost) in rows.items() for j in judged(name, items, p, usage={"cost": cost})]
    text = " ".join(run("score", str(write_run(Path("run"), items, judgments))).stdout.split())
    assert "not clearly below the best is close ($8.00). It may be up to" in text


@pytest.mark.parametrize(
    ("old", "new"), [("R" * 40, "WWWR" + "E" * 36), ("RRRR" + "E" * 36, "W" * 3 + "R" * 37)]
)
def test_a_run_that_was_cut_short_does_not_pass(old, new):
    result = check(old, new, "--against old --fail-on-drop 5")
    assert (result.exit_code, "36 unfinished items" in result.stderr) == (2, True)


def test_a_pilot_passes_only_when_fewer_items_are_asked_for():
    items = make_items(40)
    write_run(Path("run"), items, judged("old", items, "R" * 40) + judged("new", items[:4], "WWWR"))
    with pytest.raises(tamperlab.InputError, match="has not judged 36 items"):
        tamperlab.score("run", against="old", fail_on_drop=5)
    assert tamperlab.score("run", against="old", fail_on_drop=5, same_items=True).against[0].items == 4


def test_a_real_drop_just_under_the_limit_passes_with_a_warning_in_plain_words():
    result = check("R" * 400, "W" * 18 + "R" * 382, "--against old --fail-on-drop 5")
    assert (result.exit_code, "lower by 4.5 points" in result.stderr) == (0, True)
    assert ("half the time" in result.stderr, "Korn" in result.stdout) == (True, False)


def test_two_versions_of_the_reference_are_offered_by_name():
    items = make_items(2)
    for name in ("old", "new"):
        write_run(Path(name), items, judged("m", items, "RR"), {"m": {"weights": name}})
    said = run("score", "old", "new", "--against", "m").stderr
    assert '"m (new)" or "m (old)"' in said
    assert (said.count("rows of its own"), "weights (from old to new)" in said) == (1, True)
