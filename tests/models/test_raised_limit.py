"""Raising --max-tokens buys only the truncated replies again."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tamperlab.models.ledger import Ledger, home
from tests.released.commands import HERE
from tests.support.asking import ask_all, in_ledger, question
from tests.support.protocols import chat
from tests.support.server import Answer

OWN = "openai-chat:mine"
REQUESTS = [question(OWN, str(number)) for number in range(30)]


@pytest.fixture
def server(serve):
    def script(call):
        limit = call.body.get("max_tokens", 4000)
        if call.prompt in ("7", "20") and limit < 50_000:
            return Answer("", "length", output_tokens=limit if server.counts else 10)
        return Answer(f"{call.prompt} at {limit}", output_tokens=50)

    server = serve(script)
    server.counts = True
    return server


def released_ledger(replies=()):
    """Put the released version's own file in the ledger's place, with these rows added."""
    shutil.copy(HERE / "stored/home/ledger.sqlite", home())
    with closing(sqlite3.connect(home() / "ledger.sqlite")) as db, db:
        db.executemany("INSERT INTO replies VALUES (?, ?, ?, ?, ?)", replies)
    assert in_ledger("PRAGMA user_version") == [(1,)]


@pytest.mark.parametrize(
    ("limit", "counts", "released"),
    [(777, False, False), (None, True, False)]
    + [(limit, False, True) for limit in (None, 100, 4096, 16_000, 2500)]
    + [(7777, True, True)],
)
def test_only_the_truncated_replies_are_bought_again(limit, counts, released, server):
    server.counts = counts
    first, _ = ask_all(REQUESTS, max_tokens=limit)
    if released:
        released_ledger(in_ledger("SELECT * FROM replies"))
    assert ask_all(REQUESTS, max_tokens=64_000, dry_run=True)[1].estimate.calls == 2
    second, spending = ask_all(REQUESTS, max_tokens=64_000)
    assert [number for number in range(30) if first[number] != second[number]] == [7, 20]
    assert (spending.bought, spending.from_ledger, second[7].status) == (2, 28, "complete")
    assert ask_all(REQUESTS, max_tokens=90_000)[0] == second
    assert (ask_all(REQUESTS, max_tokens=limit)[0], len(server.calls)) == (first, 32)


@pytest.mark.parametrize("earlier", [None, 1000])
def test_a_lower_limit_does_not_get_replies_that_needed_a_higher_one(earlier, server):
    ask_all(REQUESTS[:3], max_tokens=earlier)
    assert ask_all(REQUESTS[:3], max_tokens=20)[1].bought == 3


def test_a_reply_file_written_under_the_lower_limit_is_still_read():
    requests = [question("files:x", text) for text in "ab"]
    ask_all(requests, max_tokens=123)
    lines = [json.loads(line) for line in Path("out/files/x/requests.jsonl").read_bytes().splitlines()]
    records = [
        {"custom_id": line["custom_id"], "response": {"body": chat(Answer("fine", ending), "x")}}
        for line, ending in zip(lines, ("stop", "length"), strict=True)
    ]
    Path("out/files/x/replies.jsonl").write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    assert ask_all(requests, max_tokens=456)[1].pending == {"waiting": 1}


def test_the_released_ledger_is_upgraded_whole_even_with_a_damaged_row_and_a_pending_batch():
    released_ledger([("damaged", OWN, "test", 1.0, '{"status')])
    in_ledger("INSERT INTO claims VALUES ('key', 'gone')")
    in_ledger("INSERT INTO batches VALUES ('id', 'openai:x', 'weights', 1.0, 'handle')")
    in_ledger("INSERT INTO batched VALUES ('waiting', 'id', 'test', NULL, 0.5)")
    before = in_ledger("SELECT * FROM replies")
    with closing(Ledger(home())) as ledger:
        ledger.sweep()
        assert [key for key, *_ in before if not ledger.has(key)] == ["damaged"]
        assert (ledger.batched("waiting"), ledger.claimed("key")) == (True, False)
    assert (in_ledger("PRAGMA user_version"), in_ledger("SELECT * FROM replies")) == ([(3,)], before)
    assert len(in_ledger("SELECT * FROM spend")) == len(before) > 10
