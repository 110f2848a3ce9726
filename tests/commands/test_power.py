import json
import math

import pytest
from typer.testing import CliRunner

import tamperlab
from tamperlab.cli import app
from tamperlab.models.request import Usage
from tests.support.judges import judged, make_items, twin_of
from tests.support.simulated_runs import write_run

ITEMS = make_items(200)


@pytest.fixture
def pilot(tmp_path):
    rows = {"a": ("RRRW" * 50, 0.01), "b": ("RRRR" * 50, 0.03), "baseline:first": ("A" * 200, None)}
    judgments = [
        j for name, (p, cost) in rows.items() for j in judged(name, ITEMS, p, usage=Usage(cost=cost))
    ]
    return write_run(tmp_path / "pilot", ITEMS, judgments)


def test_stated_assumptions_give_the_textbook_size_for_paired_shares():
    size = tamperlab.sample_size(difference=5, disagreement=25, items_per_paper=1, cost_per_item=0.1)
    textbook = (1.96 * 0.25**0.5 + 0.8416 * (0.25 - 0.05**2) ** 0.5) ** 2 / 0.05**2
    assert size.items == size.papers == pytest.approx(textbook, rel=0.02)
    assert size.cost == pytest.approx(0.2 * size.items)


def test_a_pilot_gives_the_disagreement_and_the_cost_without_its_baselines(pilot):
    result = CliRunner().invoke(app, ["power", str(pilot), "--difference", "5", "--json"])
    size = json.loads(result.stdout)
    assert (size["pilot_judges"], size["disagreement"]) == (["a", "b"], pytest.approx(0.25, abs=0.01))
    assert size["cost"] == pytest.approx(0.08 * size["items"])
    assert tamperlab.sample_size(pilot, judges="a").disagreement == pytest.approx(0.375, abs=0.01)


def test_a_set_gives_the_smallest_difference_and_twins_do_not_count():
    size = tamperlab.sample_size(items=[*ITEMS, twin_of(ITEMS[0])])
    assert (size.items, size.difference) == (200, pytest.approx(0.098, abs=0.003))
    assert "With 44 items from 10 papers" in CliRunner().invoke(app, ["power", "--items", "starter"]).stdout


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({}, "Give a --difference"),
        ({"difference": 0}, "from 0.01 to 100 points"),
        ({"difference": math.nan}, "not nan"),
        ({"difference": "five"}, "not 'five'"),
        ({"difference": 0.01}, "more than 10,000,000 papers"),
        ({"difference": 5, "disagreement": 0.25}, "is in percent"),
        ({"items": "starter", "disagreement": 0}, "is in percent"),
        ({"difference": 5, "judges": "a"}, "Name its run folder"),
        ({"items": "starter", "items_per_paper": 3}, "Drop --items-per-paper"),
    ],
)
def test_bad_input_is_refused_with_the_cause(given, cause):
    with pytest.raises(tamperlab.InputError, match=cause):
        tamperlab.sample_size(**given)


def test_a_set_that_falls_short_is_said_to(caplog):
    assert "too few" in CliRunner().invoke(app, "power --items starter --difference 5").stdout
    tamperlab.sample_size(difference=0.05)
    assert "is in points" in caplog.text
