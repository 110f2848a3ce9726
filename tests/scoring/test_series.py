from datetime import UTC, datetime
from pathlib import Path

import pytest

import tamperlab
from tamperlab.judging.sources import load_runs
from tamperlab.scoring.series import checkpoint_series
from tests.support.judges import make_items, saved


@pytest.mark.parametrize(
    "names",
    [
        ["local:./step-900", "local:./step-1000", "local:./step-2k/"],
        ["local:7b/checkpoint-50", "local:7b/checkpoint-400"],
        ["m:global_step9", "m:global_step10"],
        ["local:out/900", "local:out/1000"],
        ["m:ours-2026-09-30", "m:ours-2026-10-07"],
        ["m:ours (runs/week-9)", "m:ours (runs/week-10)"],
    ],
)
def test_checkpoints_are_found_in_their_natural_order(names):
    others = ["m:gpt-4", "m:gpt-5", "m:q/7b", "m:q/14b", "baseline:first", "local:other/step-5"]
    assert checkpoint_series([*others, *reversed(names)]) == [names]


def test_new_weights_under_one_name_are_ordered_by_when_they_ran():
    times = {"m (old)": datetime(2026, 1, 1, tzinfo=UTC), "m (new)": datetime(2026, 2, 1, tzinfo=UTC)}
    assert checkpoint_series(times, times) == [["m (old)", "m (new)"]]


def test_a_run_records_when_each_judge_ran_and_older_runs_do_not_say():
    start = datetime.now(UTC).replace(microsecond=0)
    tamperlab.evaluate(saved(make_items(2)), models="baseline:first", out="run")
    assert start <= load_runs("run").manifest.ran_at["baseline:first"] <= datetime.now(UTC)
    assert load_runs(Path(__file__).parents[1] / "released/stored/run").manifest.ran_at == {}
