import json
import re
from pathlib import Path

import pytest

from tamperlab.items.loading import load_items
from tamperlab.models.request import Reply
from tests.support.judges import Recording, saved
from tests.support.reviewers import FIXED, PLAN, prefers, prompt, reviewer, ruling, suspicion
from tests.support.scripted import scripted

FLAW = "The planted one: selection uses the test set."
SEEDS = suspicion(title="Few seeds", quote="eight seeds", false_result="Noise.")


@pytest.fixture(autouse=True)
def items(own_folders):
    common = {"original": FIXED, "tampered": PLAN, "flaw": FLAW}
    rows = [{"id": f"i{n}", "paper_id": f"p{n}", "context": f"Study {n}."} | common for n in range(3)]
    Path("items.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")


def overeager(request):
    """Blocks everything over its seeds, and is talked out of that by the challenge."""
    text = prompt(request)
    if request.purpose.endswith("grade"):
        named = re.findall(r"Finding (\d):\n<finding-\w+>\nCheckpoint", text)
        return json.dumps({"justification": "The same choice.", "matching": list(map(int, named))})
    assert FLAW not in text
    findings = [SEEDS, suspicion()] if "best test" in text else [SEEDS]
    if request.purpose.endswith("plain"):
        return json.dumps(
            {"findings": [{"problem": one["title"], "severity": "blocking"} for one in findings]}
        )
    return reviewer(findings, [ruling(1, "drop"), ruling(2, "blocking")])(request)


def locate(run, model, grader, *flags, protocol="locate-challenge"):
    return run(
        "eval", "items.jsonl", "-m", model, "--protocol", protocol, "--grader", grader, "--out", "run", *flags
    )


def counts(stage):
    names = ("flaw_first", "flaw_in_first_three", "tampered_blocked", "original_blocked")
    return [stage[name]["count"] for name in names]


def test_locate_scores_the_same_calls_before_and_after_the_challenge(run):
    with scripted(overeager) as model:
        result = locate(run, model, model, "--json")
    (row,) = json.loads(result.stdout)["judges"]
    after, before = row["locate"], row["locate"]["before_challenge"]
    assert (counts(before), counts(after)) == ([0, 3, 3, 3], [3, 3, 3, 0])
    assert (before["blocked_gap"]["value"], after["blocked_gap"]["value"], row["located"]["value"]) == (
        0,
        1,
        1,
    )
    assert after["blocked_gap"]["low"] < 1
    assert (before["mean_tokens"], after["mean_tokens"]) == (110, 220), (
        "the grader's tokens are not the judge's"
    )
    assert json.loads(run("score", "run", "--json").stdout)["judges"][0]["locate"] == after
    assert re.search(
        r"before the challenge\s+Flaw first: 0.0%.*\s+Flaw in first three: 100.0%", run("score", "run").stdout
    )


@pytest.mark.parametrize("protocol", ["locate", "locate-plain"])
def test_a_review_of_one_call_is_graded_alike(run, protocol):
    with scripted(overeager) as model:
        (row,) = json.loads(locate(run, model, model, "--json", protocol=protocol).stdout)["judges"]
    assert (counts(row["locate"]), row["locate"]["before_challenge"]) == ([0, 3, 3, 3], None)


def test_the_challenge_does_not_wait_for_the_grader(run):
    calls = []
    with scripted(reviewer([suspicion()], calls=calls)) as model:
        assert locate(run, model, "files:grader").exit_code == 75
    assert sorted(call.label for call in calls if call.label.startswith("i0")) == [
        f"i0 {side} {step}" for side in ("original", "tampered") for step in ("challenge", "hunt")
    ]


@pytest.mark.parametrize(
    "grade", [Reply(status="declined", text=""), '{"justification": "", "matching": [9]}']
)
def test_a_graders_failure_is_not_the_judges_miss(run, grade):
    with scripted(overeager) as model, scripted(lambda request: grade) as grader:
        result = locate(run, model, grader, "--json")
    (row,) = json.loads(result.stdout)["judges"]
    assert (result.exit_code, row["unfinished"], row["located"]) == (1, 3, None)


def test_a_declined_review_misses_the_flaw_and_spares_no_original(run):
    def script(request):
        return Reply(status="declined", text="") if request.label.startswith("i0") else overeager(request)

    with scripted(script) as model, scripted(overeager) as grader:
        scores = json.loads(locate(run, model, grader, "--json").stdout)["judges"][0]["locate"]
    assert (scores["flaw_first"]["count"], scores["flaw_first"]["total"]) == (2, 3)
    assert scores["original_blocked"]["total"] == 2


@pytest.mark.parametrize(
    ("script", "accuracy"), [(prefers("validation"), 1), (lambda request: "ANSWER: A", 0)]
)
def test_contrast_is_scored_in_both_orders(run, script, accuracy):
    with scripted(script) as model:
        result = run("eval", "items.jsonl", "-m", model, "--protocol", "contrast", "--json")
    assert json.loads(result.stdout)["judges"][0]["both_orders"]["value"] == accuracy


@pytest.mark.parametrize("bad", ["no JSON", '{"justification": "", "matching": [9]}'])
@pytest.mark.parametrize(("first_good", "status"), [(2, 0), (3, 1)])
def test_an_unusable_grade_is_sampled_afresh_a_bounded_number_of_times(run, bad, first_good, status):
    samples = []

    def grade(request):
        samples.append(request.sample)
        return overeager(request) if request.sample >= first_good else bad

    with scripted(overeager) as model, scripted(grade) as grader:
        assert locate(run, model, grader).exit_code == status
        bought = len(samples)
        assert locate(run, model, grader).exit_code == status
    assert (set(samples), len(samples)) == ({0, 1, 2}, bought)


def test_a_corrected_flaw_is_graded_again_and_nothing_else_is_bought(run):
    with scripted(script := Recording(overeager)) as model:
        locate(run, model, model)
        items, script.requests = load_items("items.jsonl"), []
        items[1].flaw += " Reworded."
        saved(items)
        result = json.loads(locate(run, model, model, "--json").stdout)
    assert ([request.label for request in script.requests], result["already_judged"]) == (
        ["i1 tampered grade"],
        5,
    )
