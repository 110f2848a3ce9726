"""Batches that fail, and batches beside other runs."""

import asyncio
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier, Event

import pytest

from tamperlab.models.fanout import fan_out
from tamperlab.models.options import CallOptions
from tamperlab.models.transports.base import Failure
from tamperlab.models.workflow import run_workflow
from tests.support.asking import ask_all, in_ledger, question, set_prices
from tests.support.protocols import responses
from tests.support.server import MODELS, Answer, Raw, error

OPENAI = MODELS["responses"]
ALL = pytest.mark.parametrize("model", [MODELS[name] for name in ("anthropic", "responses", "google")])
TEXTS = [letter * 400 for letter in "abcdefghijkl"]
REQUESTS = [question(OPENAI, text) for text in TEXTS]


def until_not_waiting(server, requests):
    for _ in range(12):
        _, spending = ask_all(requests, batch=True)
        if spending.state != "waiting":
            return spending
        server.batches.end()
    pytest.fail("the loop does not end")


@ALL
def test_a_request_that_keeps_failing_ends_the_loop_with_the_reason(model, serve):
    server = serve(lambda call: error(500, "Out of chips.", "api_error") if call.prompt == "b" else "fine")
    requests = [question(model, text) for text in "ab"]
    spending = until_not_waiting(server, requests)
    assert (spending.pending, len(server.batches.submitted)) == ({"failed": 1}, 4)
    assert "Out of chips" in spending.notes[-1]
    server.script = lambda call: "fine"
    assert until_not_waiting(server, requests).state == "done"


def test_a_wave_over_the_enqueued_token_limit_goes_in_parts(serve):
    server = serve()
    server.batches.queue = 700
    assert until_not_waiting(server, REQUESTS).state == "done"
    refused, *parts = server.batches.jobs
    assert sorted(key for job in parts for key in job.requests) == sorted(refused.requests)


def test_nothing_more_is_submitted_while_the_queue_is_full(serve):
    server = serve()
    server.batches.queue = 700
    assert [ask_all(REQUESTS, batch=True)[1].state for _ in range(4)] == ["waiting"] * 4
    assert len(server.batches.jobs) == 2


@pytest.mark.parametrize("reason", [None, "Limit: 90,000,000 enqueued tokens.", "Too many enqueued tokens."])
def test_a_queue_that_takes_nothing_ends_the_loop_with_the_reason(reason, serve):
    server = serve()
    server.batches.queue = 5
    if reason:
        server.batches.after_create = lambda: server.batches.jobs[-1].refusal.update(message=reason)
    spending = until_not_waiting(server, REQUESTS)
    assert (spending.state, "enqueued tokens" in spending.notes[-1]) == ("incomplete", True)
    assert len(server.batches.jobs) <= 6


def test_a_batch_that_stays_unreadable_ends_the_loop(serve, monkeypatch):
    async def results(self, handle):
        raise Failure("passing", "Gateway down.")

    serve()
    ask_all(REQUESTS, batch=True)
    monkeypatch.setattr("tamperlab.models.transports.batch_api.BatchApi.results", results)
    assert ask_all(REQUESTS, batch=True)[1].state == "waiting"
    in_ledger("UPDATE batches SET created = created - 4 * 86400")
    assert ask_all(REQUESTS, batch=True)[1].state == "incomplete"


def test_a_billed_entry_that_gives_no_reply_counts_at_half_price(serve):
    failed = responses(Answer(output_tokens=10_000), "x") | {"status": "failed", "output": []}
    server = serve(lambda call: Raw(failed | {"error": {"code": "server_error", "message": "Oops."}}))
    set_prices(OPENAI)
    assert until_not_waiting(server, REQUESTS[:1]).cost == pytest.approx(0.05)
    assert in_ledger("SELECT kind, cost FROM spend") == [("failed", pytest.approx(0.05))] * 3


def test_a_batch_started_during_a_live_run_buys_nothing_twice(serve):
    in_flight, submitted, billed = Event(), Event(), Counter()

    async def script(call):
        billed[call.prompt] += 1
        if len(server.calls) == 2:
            in_flight.set()
        await asyncio.to_thread(submitted.wait, 60)
        return "fine"

    server = serve(script)
    with ThreadPoolExecutor(1) as pool:
        live = pool.submit(ask_all, REQUESTS, concurrency=2)
        assert in_flight.wait(60)
        ask_all(REQUESTS, batch=True)
        submitted.set()
        assert live.result()[1].pending == {"waiting": 10}
    server.batches.end()
    assert (ask_all(REQUESTS)[1].state, billed) == ("done", Counter(TEXTS))


@pytest.mark.parametrize("batch", [False, True])
def test_a_batch_leaves_out_what_another_run_took_while_it_was_being_prepared(batch, serve):
    server, both = serve(), Barrier(2, timeout=60)

    async def workflow(client):
        await fan_out(REQUESTS, client.ask)
        both.wait()
        both.wait()

    with ThreadPoolExecutor(1) as pool:
        options = CallOptions(batch=True)
        first = pool.submit(run_workflow, workflow, models=[OPENAI], options=options, folder=Path())
        both.wait()
        ask_all(REQUESTS[:5], batch=batch)
        both.wait()
        first.result()
    assert len(server.calls) + len(server.batches.submitted) == len(REQUESTS)


def test_raising_the_limit_does_not_buy_a_pending_batch_again(serve):
    server = serve()
    for limit in (100, 200):
        assert ask_all(REQUESTS, batch=True, max_tokens=limit)[1].state == "waiting"
    server.batches.end()
    assert (ask_all(REQUESTS, batch=True, max_tokens=200)[1].state, len(server.batches.jobs)) == ("done", 1)
