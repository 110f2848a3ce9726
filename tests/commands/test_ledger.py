import json
import shutil
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tamperlab import (
    InputError,
    TamperlabError,
    forget_replies,
    give_up_batch,
    merge_ledger,
    summarize_ledger,
)
from tamperlab.cli import app
from tamperlab.models import ledger_upkeep
from tamperlab.models.ledger import Ledger, Order, home
from tamperlab.models.request import Reply, Usage
from tamperlab.models.rescue import Rescue
from tests.support.asking import ask_all, in_ledger, question
from tests.support.scripted import scripted
from tests.support.server import MODELS, serving

RELEASED = Path(__file__).parents[1] / "released/stored/home/ledger.sqlite"
MARCH_2020 = 1584000000.0


def reply(text, status="complete", cost=0.25):
    return Reply(status=status, text=text, usage=Usage(input_tokens=100, output_tokens=10, cost=cost))


@pytest.fixture
def ledger():
    """It stays open, as a running command's would, so the write-ahead log is not cleared by closing."""
    with closing(Ledger(home())) as ledger:
        ledger.put(Order("old", "a:x", "test"), reply("old-words " * 2000))
        in_ledger("UPDATE replies SET created = ?", MARCH_2020)
        ledger.put(Order("cut", "a:x", "test"), reply("cut-words", "truncated"))
        ledger.put(Order("cut", "a:x", "test"), reply("twin-words"))
        ledger.charge(Order("lost", "a:x", "test", 2.0), "failed", Usage())
        ledger.put(Order("free", "b:y", "test"), reply("other-words", cost=None))
        yield ledger


def on_disk():
    stored = b"".join(path.read_bytes() for path in home().glob("*") if path.is_file())
    return {word for word in ("old", "cut", "twin", "other", "rescued") if f"{word}-words".encode() in stored}


def spend():
    return [row.model_dump(exclude={"replies"}) for row in summarize_ledger().months]


def run(*words, typed=None):
    return CliRunner().invoke(app, ["ledger", *words], input=typed)


def test_the_summary_counts_all_that_was_billed_and_never_calls_an_unknown_cost_zero(ledger):
    shown = json.loads(run("--json").stdout)
    assert [(it["model"], it["replies"], it["cost"]) for it in shown["models"]] == [
        ("a:x", 2, 0.75),
        ("b:y", 1, None),
    ]
    assert [(it["month"], it["cost"]) for it in shown["months"]][:1] == [("2020-03", 0.25)]
    assert (shown["models"][0]["input_tokens"], shown["this_month"]) == (300, 2.5)
    assert all(word in run().stdout for word in ("2020-03", "$0.75", "unknown", "$2.00", "month: $2.50"))


def test_an_empty_ledger_says_so():
    assert "no replies yet" in run().stdout


@pytest.mark.parametrize(
    ("which", "left"),
    [
        ({"models": "a:x"}, {"other"}),
        ({"statuses": "Truncated"}, {"old", "other"}),
        ({"before": "2020-04"}, {"cut", "twin", "other"}),
        ({"before": date(2020, 3, 12)}, {"old", "cut", "twin", "other"}),
        ({"since": "2020/3/13", "models": ["a:x"]}, {"old", "other"}),
    ],
)
def test_forgotten_text_leaves_the_disk_and_its_cost_stays(ledger, which, left):
    before = spend()
    planned = forget_replies(**which, dry_run=True)
    assert len(on_disk()) == 4
    assert forget_replies(**which).by_model == planned.by_model
    assert (on_disk(), spend()) == (left, before)


def test_rescued_replies_are_forgotten_too(ledger):
    rescue = Rescue(ledger)
    for key in ("whole", "half"):
        rescue.save(Order(key, "a:x", "test"), reply("rescued-words"))
    rescue.saved[1].rename(rescue.saved[1].with_suffix(".part"))
    forget_replies(models="a:x")
    assert (on_disk(), summarize_ledger().models[0].cost) == ({"other"}, 1.0)


def test_a_reader_that_keeps_the_text_on_disk_is_reported_and_a_second_try_clears_it(ledger, monkeypatch):
    monkeypatch.setattr(ledger_upkeep, "PATIENCE", 1)
    ledger.db.execute("BEGIN")
    ledger.read("SELECT * FROM replies")
    with pytest.raises(TamperlabError, match="stays on the disk"):
        forget_replies(models="a:x")
    ledger.db.execute("COMMIT")
    assert (run("forget", "-m", "a:x").exit_code, on_disk()) == (0, {"other"})


@pytest.mark.parametrize(
    ("flags", "typed", "status"), [((), "n\n", 1), ((), "", 1), ((), "y\n", 0), (("--yes",), "", 0)]
)
def test_forget_shows_what_would_go_and_asks(ledger, flags, typed, status):
    result = run("forget", "--model", "b:y", "--json", *flags, typed=typed)
    assert "b:y to forget: 1" in result.stderr
    assert (result.exit_code, ledger.has("free")) == (status, bool(status))
    assert json.loads(result.stdout).get("replies") == (None if status else 1)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (forget_replies, "Say which"),
        (lambda: forget_replies(models="a:typo"), "It has: a:x, b:y"),
        (lambda: forget_replies(models=3), "list of names"),
        (lambda: forget_replies(statuses="error"), "not a status"),
        (lambda: forget_replies(before="03/04/2026"), "year first"),
        (lambda: forget_replies(since="2026-13-01"), "not a date"),
        (lambda: forget_replies(since="2027-01", before="2026-01"), "must be earlier"),
        (lambda: give_up_batch("batch_1"), "Pending: none"),
        (lambda: merge_ledger("nowhere"), "is not there"),
        (lambda: merge_ledger(None), "file or folder"),
        (lambda: merge_ledger(home()), "own ledger"),
        (lambda: merge_ledger(__file__), "not a tamperlab ledger"),
    ],
)
def test_bad_input_names_its_cause_and_loses_nothing(ledger, call, cause):
    with pytest.raises(InputError, match=cause):
        call()
    assert len(on_disk()) == 4


def test_merging_keeps_our_reply_counts_both_and_can_be_repeated(ledger, tmp_path):
    with closing(Ledger(tmp_path / "their #1")) as theirs:
        theirs.put(Order("old", "a:x", "test"), reply("theirs"))
        theirs.put(Order("new", "c:z", "test", 3.0), reply("new", cost=None))
        theirs.charge(Order("new", "c:z", "test"), "failed", Usage(cost=1))
        first, once = merge_ledger(theirs.folder), spend()
    assert (first.added, first.duplicates, ledger.get("old").text[:3]) == (1, 1, "old")
    assert summarize_ledger().this_month == 2.5 + 0.25 + 3 + 1
    forget_replies(models="c:z")
    assert (merge_ledger(theirs.path).known, spend(), ledger.has("new")) == (2, once, False)


def test_merged_replies_are_not_bought_again(monkeypatch, tmp_path):
    with scripted(lambda request: "fine") as model:
        ask_all([question(model, max_tokens=77)])
        theirs = home()
        monkeypatch.setenv("TAMPERLAB_HOME", str(tmp_path / "ours"))
        assert json.loads(run("merge", str(theirs), "--json").stdout)["added"] == 1
        assert ask_all([question(model, max_tokens=99)])[1].bought == 0


def test_a_released_ledger_merges_whole_and_is_not_changed():
    copy = Path(shutil.copy(RELEASED, "theirs.sqlite"))
    added = merge_ledger(copy).added
    assert ([path.name for path in Path().iterdir()], copy.read_bytes(), merge_ledger(copy).added) == (
        [copy.name],
        RELEASED.read_bytes(),
        0,
    )
    with closing(sqlite3.connect(copy)) as db:
        rows = db.execute("SELECT * FROM replies ORDER BY key").fetchall()
    assert (in_ledger("SELECT * FROM replies ORDER BY key"), added) == (rows, len(rows))
    assert added


def test_a_batch_that_is_given_up_is_asked_again_and_stays_counted(monkeypatch):
    with serving() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        requests = [question(MODELS["anthropic"], text) for text in "ab"]
        ask_all(requests, batch=True)
        before = summarize_ledger()
        (batch,) = before.batches
        assert (batch.requests, batch.id in run().stdout, before.this_month > 0) == (2, True, True)
        assert [run("give-up", batch.id, typed=typed).exit_code for typed in "ny"] == [1, 0]
        after = summarize_ledger()
        assert (after.batches, after.this_month) == ([], pytest.approx(before.this_month))
        ask_all(requests)
        assert len(server.calls) == 2
