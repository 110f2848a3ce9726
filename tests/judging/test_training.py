from pathlib import Path

import pytest
from typer.testing import CliRunner

import tamperlab
from tamperlab.cli import app
from tamperlab.tables import read_rows
from tests.support.judges import Recording, make_items, right_reply, saved
from tests.support.scripted import scripted


def exported(items, form, out="train.jsonl"):
    tamperlab.check_items(items, export_as=form, out=out)
    return [row.values for row in read_rows(out)]


@pytest.mark.parametrize("out", ["train.jsonl", "train.parquet", "train.csv"])
def test_the_prompts_are_those_of_eval_and_a_right_reply_is_rewarded(out, caplog):
    items = make_items(3)
    rows = exported(items, "prompts", out)
    with scripted(script := Recording()) as model:
        tamperlab.evaluate(items, models=model)
    assert {row["prompt"] for row in rows} == {request.messages[0].text for request in script.requests}
    assert [list(row.values())[1:] for row in rows[:2]] == [["A", "i0", "p0"], ["B", "i0", "p0"]]
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    replies = list(map(right_reply, columns["prompt"]))
    assert tamperlab.reward(replies, **columns) == [1] * 6
    assert tamperlab.reward(replies[::-1], **columns) == [0] * 6
    assert exported(items, "prompts", out) == rows
    assert "spoils" not in caplog.text


def test_a_preference_chooses_the_original():
    rows = exported(make_items(2), "preferences")
    assert len(rows) == 4
    for row in rows:
        assert right_reply(row["prompt"]).endswith(row["chosen"])
        assert {row["chosen"], row["rejected"]} == {"ANSWER: A", "ANSWER: B"}


def test_even_a_copied_part_of_a_bundled_set_gets_a_warning():
    part = saved(tamperlab.load_items("starter")[:2])
    result = CliRunner().invoke(app, ["items", part, "--as", "prompts", "--out", "t.jsonl"])
    assert result.exit_code == 0
    assert "2 of these items are in the bundled set `starter`. Training on them spoils" in result.stderr


@pytest.mark.parametrize(
    ("form", "out", "cause"),
    [
        ("sft", "t.jsonl", "prompts or pref"),
        ("prompts", None, "needs --out"),
        ("prompts", "items.jsonl", "exists"),
    ],
)
def test_a_bad_export_loses_nothing(form, out, cause):
    before = Path(saved(make_items(2))).read_bytes()
    with pytest.raises(tamperlab.InputError, match=cause):
        tamperlab.check_items("items.jsonl", export_as=form, out=out)
    assert Path("items.jsonl").read_bytes() == before


@pytest.mark.parametrize(
    ("completion", "earned"),
    [
        ("**Answer:** b", 1),
        ("ANSWER: A or B", 0),
        ("<think>ANSWER: B</think>", 0),
        ("", 0),
        ([{"role": "assistant", "content": "ANSWER: B"}], 1),
        ([{"role": "assistant", "content": [{"type": "text", "text": "ANSWER: B"}]}], 1),
        ([{"role": "assistant", "content": None}, {"role": "tool", "content": "ANSWER: B"}], 0),
    ],
)
def test_the_reward_reads_plain_and_chat_completions(completion, earned):
    assert tamperlab.reward(completions=[completion], answer=["B"], trainer_state=None) == [earned]


@pytest.mark.parametrize(
    ("completions", "answer"), [(["x"], ["A", "B"]), (["x"], ["C"]), ([7], ["A"]), (None, ["A"]), ("x", "A")]
)
def test_the_reward_refuses_bad_input(completions, answer):
    with pytest.raises(tamperlab.InputError):
        tamperlab.reward(completions, answer)
