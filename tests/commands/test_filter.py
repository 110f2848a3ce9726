import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tamperlab.cli import app
from tamperlab.commands.evaluate import evaluate
from tamperlab.commands.filter import filter_items
from tamperlab.errors import InputError
from tamperlab.items.loading import load_items
from tamperlab.models.options import CallOptions
from tamperlab.models.request import Reply
from tamperlab.models.transports.base import Failure
from tamperlab.tables import write_text
from tests.support.item_sets import fair_items, saved
from tests.support.scripted import scripted

ITEMS = fair_items(3, each=1)


def solving(*ids):
    """Right in both orders on these items, and in one order only on the rest."""

    def answer(request):
        item_id, order = request.label.split()
        return "ANSWER: B" if item_id in ids and order == "tampered_first" else "ANSWER: A"

    return answer


def marks(path="filtered.jsonl"):
    return [(item.provenance or {}).get("filter") for item in load_items(path)]


def test_items_are_marked_by_the_rule_and_none_is_deleted():
    with scripted(solving("p0-0", "p1-0")) as strong, scripted(solving("p0-0")) as weak:
        result = filter_items(saved(ITEMS), models=[weak, strong])
        assert (result.easy, result.hard, result.spending.bought) == (1, 2, 12)
        assert marks()[1] == {"panel": [strong, weak], "rule": "all", "solved_by": [strong], "easy": False}
        assert filter_items("set.jsonl", models=[strong, weak], rule=1).spending.bought == 0
    assert [(mark["rule"], mark["easy"]) for mark in marks()] == [("1 of 2", e) for e in (True, True, False)]
    assert [item.content_hash for item in load_items("filtered.jsonl")] == [i.content_hash for i in ITEMS]


def test_scoring_takes_fresh_samples_and_flags_the_panel():
    with scripted(solving("p0-0")) as model:
        filter_items(saved(ITEMS), models=model)
        assert evaluate("filtered.jsonl", models=[model], out="run").spending.bought == 6
    assert "panel" in CliRunner().invoke(app, ["score", "run"]).stdout


def test_a_failed_call_leaves_its_item_unmarked_until_the_next_run():
    def flaky(request):
        if request.label == "p1-0 tampered_first":
            raise Failure("call", "bad request")
        return "ANSWER: A"

    with scripted(flaky) as model:
        result = CliRunner().invoke(app, ["filter", saved(ITEMS), "-m", model, "--json"])
    assert (result.exit_code, json.loads(result.stdout)["unjudged"], marks()[1]) == (1, 1, None)
    with scripted(solving("p1-0")) as model:
        assert filter_items("set.jsonl", models=model).spending.bought == 1
    assert marks()[1]["easy"]


def test_a_declined_item_is_not_solved_and_the_user_is_told(caplog):
    with scripted(lambda request: Reply(status="declined", text="")) as model:
        assert filter_items(saved(ITEMS), models=model).hard == 3
    assert "gave no pick 6 times" in caplog.text


def test_a_dry_run_writes_nothing_and_a_pilot_projects_the_rest():
    with scripted(solving()) as model:
        dry = filter_items(saved(ITEMS), models=model, options=CallOptions(dry_run=True))
        assert (dry.spending.estimate.calls, Path("filtered.jsonl").exists()) == (6, False)
        trial = filter_items("set.jsonl", models=model, options=CallOptions(limit=1))
    assert (trial.unjudged, trial.spending.projection.calls, len(marks())) == (2, 6, 3)


@pytest.mark.parametrize("wrong", [{"rule": 2}, {"rule": 0}, {"out": "a.doc"}, {"out": "mine.jsonl"}])
def test_bad_input_is_refused_before_any_call(wrong):
    calls = []
    write_text("mine.jsonl", "my work")
    with scripted(calls.append) as model, pytest.raises(InputError):
        filter_items(saved(ITEMS), models=model, **wrong)
    assert (calls, Path("mine.jsonl").read_text("utf-8")) == ([], "my work")


def test_json_lines_can_be_marked_in_place_but_a_user_s_workbook_cannot():
    filter_items(saved(ITEMS), models="baseline:oracle", out="set.jsonl")
    assert all(mark["easy"] for mark in marks("set.jsonl"))
    with pytest.raises(InputError, match="would lose its layout"):
        filter_items(saved(ITEMS, "set.xlsx"), models="baseline:oracle", out="set.xlsx")
