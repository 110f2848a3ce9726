import json
from pathlib import Path

import pytest

from tests.support.reviewers import PLAN, reviewer, suspicion
from tests.support.scripted import scripted


@pytest.fixture
def gate(run):
    def gated(findings, *flags, plan="plan.md", accepted="accepted.json"):
        with scripted(reviewer(findings)) as model:
            return run("review", plan, "-m", model, "--fail-on", "minor", "--accepted", accepted, *flags)

    return gated


@pytest.fixture
def accept(run, gate):
    def accepting(finding):
        with scripted(reviewer([finding])) as model:
            shown = json.loads(run("review", "plan.md", "-m", model, "--json").stdout)
        result = gate([finding], "--accept", shown["reviews"][0]["findings"][0]["id"], "--reason", "A pilot")
        assert result.exit_code == 0 and "Accepted: A pilot" in result.stdout
        Path("plan.md").write_text(f"A new opening.\n\n{PLAN}A new ending.", encoding="utf-8")

    return accepting


def test_acceptance_outlives_edits_elsewhere_and_the_reviewers_new_words(accept, gate):
    accept(suspicion())
    assert (
        gate([suspicion(title="Peeking", quote="best test accuracy is kept for the pruned arm")]).exit_code
        == 0
    )


def test_acceptance_holds_from_another_directory(accept, gate, monkeypatch):
    accept(suspicion())
    Path("inner").mkdir()
    monkeypatch.chdir("inner")
    assert gate([suspicion()], plan="../plan.md", accepted="../accepted.json").exit_code == 0


def test_an_accepted_omission_is_known_by_what_is_missing(accept, gate):
    accept(suspicion(quote="", missing="A control with random pruning"))
    assert gate([suspicion(quote="", missing="a random pruning control")]).exit_code == 0
    Path("plan.md").write_text(f"{PLAN}More.", encoding="utf-8")
    assert gate([suspicion(quote="", missing="A held-out validation set")]).exit_code == 3


@pytest.mark.parametrize(
    "change", [{"category": "selection_bias"}, {"quote": "run with eight seeds"}, {"severity": "blocking"}]
)
def test_acceptance_covers_no_other_or_graver_finding(accept, gate, change):
    accept(suspicion(severity="major"))
    assert gate([suspicion(severity="major") | change]).exit_code == 3


def test_acceptance_lapses_when_its_passage_changes(accept, gate):
    accept(suspicion())
    Path("plan.md").write_text(PLAN.replace("best test", "highest test"), encoding="utf-8")
    result = gate([suspicion(quote="highest test accuracy")])
    assert result.exit_code == 3 and "lapsed" in result.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "line 1"), ('{"name": "x"}', "`accepted` is missing"), ('{"format": 9}', "version 9")],
)
def test_another_file_is_refused_and_left_alone(gate, text, cause):
    Path("accepted.json").write_text(text, encoding="utf-8")
    result = gate([suspicion()], "--accept", "abc", "--reason", "why")
    assert result.exit_code == 2 and cause in result.stderr
    assert Path("accepted.json").read_text(encoding="utf-8") == text
