import json
import math
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from tamperlab.commands.rank import rank_designs
from tamperlab.models.request import Reply
from tamperlab.review.schedule import schedule
from tests.support.reviewers import PLAN, prompt, sides
from tests.support.scripted import scripted


def designs(count):
    for number in range(count):
        Path(f"d{number}.md").write_text(f"{PLAN}It has {number} controls.", encoding="utf-8")
    return [f"d{number}.md" for number in range(count)]


def counts_controls(request):
    a, b = (int(re.search(r"(\d+) controls", side)[1]) for side in sides(request))
    return f"ANSWER: {'A' if a > b else 'B'}"


def test_a_consistent_judge_gives_the_true_order_whatever_the_order_of_the_files():
    files = designs(5)
    with scripted(counts_controls) as model:
        one, other = rank_designs(files, models=model), rank_designs(files[::-1], models=model)
    assert [(design.file, design.rank, design.wins) for design in one.designs] == [
        (f"d{4 - place}.md", place + 1, 4 - place) for place in range(5)
    ]
    assert one.designs == other.designs and (one.spending.bought, other.spending.bought) == (20, 0)


def test_a_judge_that_always_says_a_ranks_nothing(run):
    with scripted(lambda request: "ANSWER: A") as model:
        document = json.loads(run("rank", *designs(3), "-m", model, "--json").stdout)
    assert {(row["rank"], row["best_rank"], row["worst_rank"]) for row in document["designs"]} == {(1, 1, 3)}


def test_a_declined_design_is_unranked_and_the_ranking_incomplete(run):
    def script(request):
        return (
            Reply(status="declined", text="") if "2 controls" in prompt(request) else counts_controls(request)
        )

    with scripted(script) as model:
        result = run("rank", *designs(3), "-m", model)
    assert result.exit_code == 1 and "1 of 3 pairs" in result.stdout
    assert re.search(r"d2\.md +not compared", result.stdout)


@pytest.mark.parametrize("files", [["plan.md"], ["plan.md", "./plan.md"]])
def test_one_design_is_no_ranking(run, files):
    assert run("rank", *files, "-m", "files:any").exit_code == 2


@given(st.integers(2, 40), st.integers())
def test_the_schedule_connects_everyone_within_n_log_n(count, seed):
    pairs = schedule([str(number) for number in range(count)], seed)
    met = np.zeros((count, count))
    met[tuple(zip(*pairs, strict=True))] = 1
    assert connected_components(met, directed=False)[0] == 1
    assert met.sum() == len(pairs) <= count * (math.ceil(math.log2(count)) + 1) and not met.trace()


def test_a_newcomer_keeps_most_of_the_comparisons_already_bought():
    before, after = (set(schedule([str(number) for number in range(count)], 0)) for count in (40, 41))
    assert len(after - before) < 0.15 * len(before)
