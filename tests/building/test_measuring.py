import json
from collections import Counter

import pytest
from typer.testing import CliRunner

from tamperlab.building.checks import MOST_CHANGED
from tamperlab.building.measuring import studies
from tamperlab.cli import app
from tamperlab.commands.gates import measure_gates
from tamperlab.items.edits import share_changed
from tamperlab.models.request import Reply
from tests.building import studio as s
from tests.support.scripted import scripted

MATERIAL = {case.id: study.material(case) for study in studies("test") for case in study.cases}


def credulous(request):
    if request.purpose == "gate:unaided":
        return json.dumps(s.DEFAULTS["unaided"])
    reply = {
        question: {"evidence": "fine", "answer": answer}
        for question, answer in s.GATES[request.purpose.partition(":")[2]].passing
    }
    if "described" in reply:
        before_b = s.text_of(request).partition("<design-B")[0]
        reply["described"]["answer"] = (
            "A" if MATERIAL[request.label]["tampered"] + "\n</" in before_b else "B"
        )
    return json.dumps(reply)


@pytest.mark.parametrize("split", ["tune", "test"])
def test_each_half_is_half_sound_with_two_of_every_broken_kind(split):
    kinds = Counter(case.kind for study in studies(split) for case in study.cases)
    assert kinds.pop("sound") == 16
    assert list(kinds.values()) == [2] * 8
    pairs = [study.material(case) for study in studies(split) for case in study.cases]
    assert all(0 < share_changed(pair["original"], pair["tampered"]) <= MOST_CHANGED for pair in pairs)


def test_a_checker_that_admits_everything_rejects_nothing():
    with scripted(credulous) as model:
        result = CliRunner().invoke(app, ["gates", "-m", model])
    assert result.exit_code == 0
    assert "Broken rejected: 0%" in result.stdout
    assert "Sound admitted: 100%" in result.stdout


def test_a_checker_that_never_answers_earns_no_credit():
    with scripted(lambda request: Reply(status="declined", text="")) as model:
        measured = measure_gates([model])
    assert (measured.broken_rejected.value, measured.sound_admitted.value) == (0, 0)


def test_no_figure_is_given_while_replies_are_outstanding():
    measured = measure_gates(["files:checker"])
    assert (measured.spending.state, measured.broken_rejected) == ("waiting", None)
