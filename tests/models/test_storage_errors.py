import asyncio
import tempfile
from pathlib import Path

import pytest

from tamperlab.errors import TamperlabError
from tamperlab.models import ledger
from tamperlab.models.fanout import fan_out
from tamperlab.models.options import CallOptions
from tamperlab.models.rescue import Rescue
from tamperlab.models.workflow import run_workflow
from tests.support.asking import ask_all, in_ledger, question
from tests.support.scripted import scripted
from tests.support.server import MODELS


@pytest.fixture
def filling(monkeypatch, tmp_path):
    """Twenty requests to a model whose eighth call fills the ledger, and the calls that reached it."""
    connect, connections, seen = ledger.connect, [], []
    monkeypatch.setattr(ledger, "connect", lambda *it: connections.append(connect(*it)) or connections[-1])
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    async def script(request):
        seen.append(request.messages[0].text)
        if len(seen) == 8:
            connections[0].execute("PRAGMA max_page_count = 1")
        # The fifth to seventh calls wait for the eighth, so that no reply is stored as the disk fills.
        while 4 < len(seen) < 8 and request.messages[0].text in seen[4:]:
            await asyncio.sleep(0.001)
        await asyncio.sleep(0.002)
        return request.messages[0].text * 20_000

    with scripted(script) as model:
        yield [question(model, letter) for letter in "abcdefghijklmnopqrst"], seen


def no_room_in(monkeypatch, *places):
    write = Rescue._write

    def write_elsewhere(self, place, record):
        if place in places:
            raise OSError(28, "No space left on device")
        return write(self, place, record)

    monkeypatch.setattr(Rescue, "_write", write_elsewhere)


@pytest.mark.parametrize("room_beside_it", [True, False])
def test_a_full_ledger_stops_the_calls_and_loses_no_reply(room_beside_it, filling, monkeypatch):
    requests, seen = filling
    no_room_in(monkeypatch, *[ledger.home()] * (not room_beside_it))
    with pytest.raises(TamperlabError, match=r"disk is full.*for the next run: [1-4]\."):
        ask_all(requests, concurrency=4)
    assert len(seen) == 8
    replies, spending = ask_all(requests)
    assert [reply.text[0] for reply in replies] == sorted(seen)
    assert (spending.from_ledger, spending.interrupted) == (8, 0)
    assert [*ledger.home().glob("tamperlab-reply*"), *Path().glob("tamperlab-reply*")] == []


def test_replies_that_can_be_saved_nowhere_are_owned_up_to(filling, monkeypatch, tmp_path):
    requests, seen = filling
    no_room_in(monkeypatch, ledger.home(), tmp_path)
    with pytest.raises(TamperlabError, match="saved nowhere"):
        ask_all(requests, concurrency=4)
    assert ask_all(requests)[1].interrupted == len(seen) - 20 > 0


def test_nothing_is_sent_once_a_result_cannot_be_written():
    seen = []

    async def script(request):
        seen.append(request)
        await asyncio.sleep(0.002)
        return "fine"

    async def workflow(client):
        async def unit(number):
            await client.ask(question(model, str(number)))
            raise OSError(28, "No space left on device")

        await fan_out(range(50), unit)

    with scripted(script) as model, pytest.raises(OSError, match="No space"):
        run_workflow(workflow, models=[model], options=CallOptions(concurrency=4), folder=Path())
    assert len(seen) == len(in_ledger("SELECT * FROM replies")) == 4


@pytest.mark.parametrize("damage", ['\'{"status": "comp\'', "'[]'", "x'ff00'", "CAST(x'ff' AS TEXT)", "7"])
def test_a_damaged_reply_is_named_and_it_alone_is_bought_again(damage, caplog):
    with scripted(lambda request: request.messages[0].text) as model:
        requests = [question(model, text) for text in "abc"]
        ask_all(requests)
        in_ledger(f"UPDATE replies SET reply = {damage} WHERE rowid = 2")
        assert ask_all(requests, dry_run=True)[1].estimate.calls == 1
        assert "ledger.sqlite holds a damaged reply" in caplog.text
        replies, spending = ask_all(requests)
        assert ([reply.text for reply in replies], spending.bought) == (list("abc"), 1)
        assert ask_all(requests)[1].bought == 0
    assert in_ledger("SELECT kind, count(*) FROM spend GROUP BY kind") == [("reply", 3), ("unused", 1)]


def test_damaged_records_of_claims_and_batches_lose_nothing(serve):
    server = serve()
    requests = [question(MODELS["responses"], text) for text in "ab"]
    ask_all(requests, batch=True)
    in_ledger("UPDATE batched SET reserved = 'x'")
    in_ledger("UPDATE batches SET created = 'x', tokens = 'x'")
    in_ledger("UPDATE token_limits SET tokens = 'x'")
    in_ledger("INSERT INTO claims VALUES ('key', '../ledger.sqlite', 'model', 'test', 0, 'x')")
    assert ask_all(requests, batch=True)[1].state == "waiting"
    server.batches.end()
    assert (ask_all(requests, batch=True)[1].bought, len(server.batches.jobs)) == (2, 1)
