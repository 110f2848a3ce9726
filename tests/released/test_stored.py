"""What the release wrote opens whole, and resumes with nothing bought."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import tamperlab
from tests.released.changed import changed_on_purpose
from tests.released.commands import COMMANDS, HERE, finish, pinned, read_lines
from tests.released.surface import json_keys, label_by_page, ungrouped

pytestmark = pytest.mark.usefixtures("stored")


def holds(now, released):
    """Whether every released value is still there. Fields may be added."""
    if isinstance(released, dict):
        return isinstance(now, dict) and all(holds(now.get(key), part) for key, part in released.items())
    if isinstance(released, list):
        return isinstance(now, list) and len(now) == len(released) and all(map(holds, now, released))
    return now == released


def kept(file):
    return holds(read_lines(file), read_lines(HERE / "stored" / file))


def bought(command):
    return [purpose for purpose in finish(COMMANDS[command]).asked if not changed_on_purpose(purpose)]


@pytest.mark.parametrize("command", pinned("keys"))
def test_the_ledger_answers_all_that_the_release_asked(command):
    if command == "explain":
        Path("run/explanations.jsonl").unlink()
    for folder in {"pairwise": ["run"], "build": ["built"]}.get(command, ["run-protocols", "run-locate"]):
        shutil.rmtree(folder)
    assert bought(command) == []


@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("pairwise", "run/judgments.jsonl"),
        ("protocols", "run-protocols/judgments.jsonl"),
    ],
)
def test_a_run_resumes_from_its_folder_alone(command, file):
    shutil.rmtree("home")
    resumed = finish(COMMANDS[command])
    assert (resumed.code, resumed.asked) == (0, {})
    assert kept(file)


def test_a_run_of_a_changed_prompt_still_scores_and_is_not_mixed_with_the_new_one():
    refused = finish(COMMANDS["locate"])
    assert (refused.code, refused.asked) == (2, {}) and "--out" in refused.document["error"]
    assert kept("run-locate/judgments.jsonl")
    assert len(tamperlab.score("run-locate", resamples=200).judges) == 3


def test_explanations_stay_as_they_were():
    assert bought("explain") == []
    assert kept("run/explanations.jsonl")


def test_a_run_scores_as_it_did():
    scores = {row.judge: row.both_orders.value for row in tamperlab.score("run", resamples=200).judges}
    assert scores == {"files:judge": 1, "files:biased": 0, "baseline:shorter": 0}


def test_a_build_resumes_and_keeps_its_items():
    assert bought("build") == []
    items = [item.model_dump(mode="json") for item in tamperlab.load_items("built/items.jsonl")]
    released = read_lines(HERE / "stored/built/items.jsonl")
    # Provenance names the prompts, some of which may have been changed on purpose.
    assert len(released) == 1
    assert holds(items, [item | {"provenance": {}} for item in released])


def test_a_builds_items_open_with_their_provenance():
    items = [item.model_dump(mode="json") for item in tamperlab.load_items("built/items.jsonl")]
    assert holds(items, read_lines("built/items.jsonl"))


def test_a_report_is_written_from_the_stored_folders():
    tamperlab.write_report("run", build="built", labels="validation", out="report.html")
    page = Path("report.html").read_text(encoding="utf-8")
    assert [text for text in ("files:biased", "distillation-1") if text not in page] == []


def test_a_release_opens_and_the_next_one_keeps_its_sides_and_canary():
    def sides(folder):
        return [
            [item.id for item in tamperlab.load_items(f"{folder}/{side}")] for side in ("public", "private")
        ]

    following = tamperlab.release_items("inputs/items.jsonl", out="next", previous="release", seed=1)
    assert [len(side) for side in sides("release")] == [2, 2]
    assert sides("next") == sides("release")
    assert following.canary == json.loads(Path("release/release.json").read_bytes())["canary"]


def test_a_validation_folder_keeps_its_labels_and_links_and_takes_more():
    with closing(sqlite3.connect("validation/labels.sqlite")) as store:
        secrets = dict(store.execute("SELECT validator, secret FROM links"))

    def stop(served):
        raise KeyboardInterrupt

    def labels(file):
        tamperlab.estimate_validity("validation", export=file)
        return read_lines(file)

    served = tamperlab.serve_validation("validation", port=0, ready=stop)
    assert {name: link.split("/")[-2] for name, link in served.links.items()} == secrets
    assert holds(labels("before.jsonl"), read_lines("labels.jsonl"))
    estimate = finish("validate estimate validation").document
    assert ungrouped(pinned("json")["estimate"]) - json_keys(estimate) == set()
    label_by_page("validation", "second")
    assert len(labels("after.jsonl")) == served.assigned > served.labels > 0


def test_an_accepted_finding_stays_accepted():
    reviewed = finish(COMMANDS["accepted"])
    assert reviewed.code == 0 and all(map(changed_on_purpose, reviewed.asked))
    assert [found["accepted"] for found in reviewed.document["reviews"][0]["findings"]] == ["Only a pilot."]
