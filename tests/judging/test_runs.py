import json
from pathlib import Path

import pytest

from tamperlab.commands.evaluate import evaluate
from tamperlab.commands.score import score
from tamperlab.errors import InputError
from tamperlab.judging.run_writer import writing_run
from tamperlab.judging.runs import load_run
from tamperlab.models.options import CallOptions
from tests.support.judges import Recording, judged, knows, make_items, saved
from tests.support.scripted import scripted

ITEMS = make_items(3)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_any_text_and_unknown_fields_survive_later_writes():
    text = "α ≤ 0.05\u2028\x85 \ud83d"
    for judge in ("b", "a"):
        with writing_run("run", ITEMS) as writer:
            writer.declare({})
            for judgment in judged(judge, ITEMS, "RRR", response=text, theirs=[1]):
                writer.add(judgment)
    stored = list(load_run("run").judgments())
    assert [(j.judge, j.response, j.theirs) for j in stored] == [("a", text, [1])] * 6 + [
        ("b", text, [1])
    ] * 6


def test_an_interrupted_run_keeps_what_arrived():
    with pytest.raises(KeyboardInterrupt), writing_run("run", ITEMS) as writer:
        writer.declare({})
        writer.add(judged("a", ITEMS, "R..")[0])
        raise KeyboardInterrupt
    assert score("run").judges[0].statuses == {"answered": 1}


def test_running_again_adds_judges_conditions_and_items():
    with scripted(script := Recording()) as model:
        evaluate(saved(ITEMS[:2]), models=model, out="run")
        Path("run/notes.txt").write_text("mine", encoding="utf-8")
        result = evaluate(saved(ITEMS), models=[model, "baseline:first"], hints="none,flawed", out="run")
    assert [row.items for row in result.judges] == [3, 3, 3]
    assert (len(script.requests), result.already_judged) == (12, 4)
    assert contents("run")["notes.txt"] == b"mine"


def test_a_folder_is_not_bought_again_on_a_machine_without_the_ledger(monkeypatch, tmp_path):
    with scripted(script := Recording()) as model:
        evaluate(saved(ITEMS), models=model, out="run")
        monkeypatch.setenv("TAMPERLAB_HOME", str(tmp_path / "elsewhere"))
        evaluate(saved(ITEMS), models=model, out="run")
    assert len(script.requests) == 6


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"options": CallOptions(revision="step-2000")}, "weights"),
        ({"options": CallOptions(temperature=0.7)}, "temperature"),
        ({"options": CallOptions(max_tokens=50)}, "max_tokens"),
        ({"prompt": "p.txt"}, "prompt"),
        ({"forced_choice": True}, "forced choice"),
    ],
)
def test_a_changed_judge_is_never_mixed_with_its_old_self(change, named):
    Path("p.txt").write_text("{design_a} {design_b}", encoding="utf-8")
    with scripted(script := Recording()) as model:
        evaluate(saved(ITEMS[:2]), models=model, out="old")
        before = contents("old")
        with pytest.raises(InputError, match=named):
            evaluate(saved(ITEMS), models=model, out="old", **change)
        assert (len(script.requests), contents("old")) == (4, before)
        evaluate(saved(ITEMS), models=model, out="new", **change)
    rows = score(["old", "new"]).judges
    assert {row.judge: row.items for row in rows} == {f"{model} (old)": 2, f"{model} (new)": 3}


def test_shards_of_one_judge_make_one_row_and_overlap_counts_once():
    with scripted(knows) as model:
        evaluate(saved(ITEMS[:2]), models=model, out="one")
        evaluate(saved(ITEMS[1:]), models=model, out="two")
    (row,) = score(["one", "two"]).judges
    assert (row.items, row.statuses) == (3, {"answered": 6})


def test_an_id_with_changed_text_is_refused():
    evaluate(saved(ITEMS), models="baseline:first", out="run")
    changed = saved([ITEMS[0].model_copy(update={"context": "New."})])
    with pytest.raises(InputError, match="i0 with other text"):
        evaluate(changed, models="baseline:first", out="run")
    saved([ITEMS[0].model_copy(update={"context": "New."}), *ITEMS[1:]], "run/items.jsonl")
    with pytest.raises(InputError, match="line 1: the text of item i0"):
        score("run")


def test_a_folder_of_the_users_is_not_overwritten():
    before = Path(saved(ITEMS)).read_bytes()
    with pytest.raises(InputError, match="would be lost"):
        evaluate("starter", models="baseline:first", out=".")
    assert Path("items.jsonl").read_bytes() == before


def test_two_writers_do_not_share_a_folder():
    with writing_run("run", ITEMS), pytest.raises(InputError, match="Another eval"):
        evaluate(saved(ITEMS), models="baseline:first", out="run")


def test_a_newer_format_is_refused_by_name():
    Path("run").mkdir()
    Path("run/run.json").write_text(json.dumps({"format_version": 2}), encoding="utf-8")
    with pytest.raises(InputError, match="format version 2"):
        score("run")


def test_half_a_record_is_named_by_its_line():
    evaluate(saved(ITEMS), models="baseline:first", out="run")
    path = Path("run/judgments.jsonl")
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match=r"judgments\.jsonl, line 6"):
        score("run")
