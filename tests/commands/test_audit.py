import json

import pytest
from typer.testing import CliRunner

from tamperlab.building.gates import PAIR_GATES
from tamperlab.cli import app
from tamperlab.commands.audit import audit_items
from tamperlab.errors import InputError
from tests.support.item_sets import fair_items, saved, twin
from tests.support.scripted import scripted


def run(*arguments):
    return CliRunner().invoke(app, ["audit", *arguments])


def test_a_cue_free_set_passes():
    assert json.loads(run(saved(fair_items(60)), "--json").stdout)["cues_found"] == []
    assert "No cue found" in run("set.jsonl").stdout


def test_a_small_set_is_not_called_cue_free():
    shown = run(saved(fair_items(4))).stdout
    assert "Too few papers" in shown
    assert "No cue found" not in shown


def test_twins_do_not_cancel_a_cue():
    items = fair_items(20)
    for item in items:
        item.tampered += " and then five more words"
    result = audit_items(saved([*items, *map(twin, items)]))
    assert "length" in result.cues_found
    assert (result.items, result.twins_left_out, result.near_duplicates) == (40, 40, [])


def test_the_length_cue_of_an_adversarial_public_set_is_found(shared_data):
    assert "length" in audit_items(shared_data / "judgments" / "llmbar-adversarial-neighbor").cues_found


def test_a_judge_that_solves_the_changed_sentences_alone_is_a_cue():
    items, prompts = fair_items(10, each=1), {}

    def seeing(request):
        prompts[request.label] = request.messages[0].text
        return "ANSWER: A" if request.label.endswith("original_first") else "ANSWER: B"

    with scripted(seeing) as sharp, scripted(lambda request: "ANSWER: A") as blunt:
        result = audit_items(saved(items), models=[sharp, blunt], gates=False)
    assert result.cues_found == [f"changed_sentences:{sharp}"]
    assert [(row.solved, row.items) for row in result.changed_sentences] == [(10, 10), (0, 10)]
    shared, changed = items[0].tampered.split(". ")
    prompt = prompts["p0-0 original_first"]
    assert changed in prompt
    assert shared not in prompt
    assert items[0].context not in prompt


def test_each_gate_counts_its_items_and_keeps_its_reasons():
    items = fair_items(3, each=1)
    items[2].flaw = None
    distinct = dict(PAIR_GATES[0].passing)

    def checker(request):
        if request.schema and request.schema["properties"].keys() == distinct.keys():
            answer = "no" if request.label == "p0-0" else "yes"
            return json.dumps({name: {"evidence": "a paraphrase", "answer": answer} for name in distinct})
        return "hmm"

    with scripted(checker) as model:
        g3, g4, _ = audit_items(saved(items), models=model).gates
        assert "Failed G3 (two different experiments): p0-0" in run("set.jsonl", "-m", model).stdout
    assert (g3.passed, g3.failed, g3.pass_rate.value) == (2, 1, pytest.approx(2 / 3))
    assert "a paraphrase" in g3.objections[0].reasons[0]
    assert (g4.undecided, g4.pass_rate) == (3, None)


def test_waiting_replies_give_no_figure_and_exit_75():
    result = run(saved(fair_items(2, each=1)), "-m", "files:judge", "--json")
    document = json.loads(result.stdout)
    assert result.exit_code == 75
    assert document["changed_sentences"][0]["both_orders"] is None
    assert [(row["pending"], row["failed"]) for row in document["gates"]] == [(2, 0)] * 3


def test_a_baseline_cannot_vote_at_a_gate():
    with pytest.raises(InputError, match="--no-gates"):
        audit_items("starter", models="baseline:first")
