"""Whatever a provider may bill is counted, capped and bounded."""

import asyncio
import json
import time
from pathlib import Path

import pytest

from tamperlab.models.request import Reply, Usage
from tamperlab.models.transports.base import Failure, Transport
from tests.support.asking import ask_all, ask_one, in_ledger, question, set_prices
from tests.support.protocols import chat
from tests.support.scripted import ScriptedTransport, scripted
from tests.support.server import Answer, error

OWN = "openai-chat:mine"
DEEPSEEK = "deepseek:deepseek-v4-pro"


def questions(model, count=20):
    return [question(model, str(number)) for number in range(count)]


def failing(usage, seen):
    async def script(request):
        seen.append(request)
        await asyncio.sleep(0)
        raise Failure("passing", "garbled", usage=usage)

    return scripted(script)


def test_failed_attempts_are_reported_and_kept_with_their_model_and_time():
    with failing(Usage(input_tokens=7, output_tokens=10_000), []) as model:
        set_prices(model)
        _, spending = ask_all([question(model)])
    assert (spending.bought, spending.failed_attempts, spending.input_tokens) == (0, 5, 35)
    assert (spending.cost, "$0.50 " in spending.notes[-1]) == (pytest.approx(0.5), True)
    query = "SELECT model, kind, sum(cost), min(created) FROM spend GROUP BY model, kind"
    assert in_ledger(query) == [(model, "failed", pytest.approx(0.5), pytest.approx(time.time(), abs=600))]


@pytest.mark.parametrize("outputs", [10_000, None])
def test_every_retry_must_fit_under_the_cap(outputs):
    seen = []
    with failing(Usage(input_tokens=7, output_tokens=outputs), seen) as model:
        set_prices(model)
        _, spending = ask_all(questions(model), max_cost=0.35, max_tokens=10_000)
    assert (len(seen), spending.pending) == (3, {"budget": 20})
    assert spending.cost + spending.unpriced_at_most == pytest.approx(0.3)
    assert spending.unpriced == (0 if outputs else 3)


def test_an_attempt_that_is_not_billed_is_not_counted():
    with failing(None, []) as model:
        _, spending = ask_all([question(model)])
    assert (spending.failed_attempts, in_ledger("SELECT * FROM spend")) == (0, [])


def test_a_failed_entry_in_a_reply_file_is_counted_once():
    set_prices("files:x")
    ask_one(question("files:x"))
    key = json.loads(Path("out/files/x/requests.jsonl").read_bytes())["custom_id"]
    body = chat(Answer("", "error", output_tokens=10_000), "x")
    record = {"custom_id": key, "response": {"status_code": 200, "body": body}}
    Path("out/files/x/replies.jsonl").write_text(json.dumps(record), encoding="utf-8")
    assert [ask_all([question("files:x")])[1].cost for _ in range(2)] == [pytest.approx(0.1), 0]
    assert in_ledger("SELECT kind, cost FROM spend") == [("failed", pytest.approx(0.1))]


def reasons_for(tokens):
    def script(call):
        wanted = tokens(call.prompt)
        used = min(wanted, call.body.get("max_tokens", wanted))
        return Answer("fine", "stop" if used == wanted else "length", output_tokens=used)

    return script


def test_the_limit_that_is_reserved_is_sent(serve):
    server = serve(reasons_for(lambda prompt: 60_000))
    set_prices(OWN)
    _, spending = ask_all(questions(OWN), max_cost=3)
    assert (len(server.calls), spending.cost) == (18, pytest.approx(2.88))


def test_the_caps_limit_buys_nothing_again_and_does_not_truncate_a_run_without_it(serve):
    server = serve(reasons_for(lambda prompt: 60_000 if prompt in ("0", "3") else 10))
    set_prices(OWN)
    ask_all(questions(OWN, 2))
    for bought in (2, 0):
        replies, spending = ask_all(questions(OWN, 4), max_cost=3)
        assert ([reply.status for reply in replies], spending.bought) == (
            ["complete"] * 3 + ["truncated"],
            bought,
        )
    replies, spending = ask_all(questions(OWN, 4))
    assert (replies[3].status, spending.bought, len(server.calls)) == ("complete", 1, 5)


@pytest.mark.parametrize(
    "refusal", ["The maximum context length is 8192.", "max_tokens must be at most 8192"]
)
def test_a_server_with_a_lower_limit_than_the_caps_still_answers(refusal, serve):
    serve(lambda call: error(400, refusal) if "max_tokens" in call.body else "fine")
    set_prices(OWN)
    assert ask_one(question(OWN), max_cost=3).text == "fine"


@pytest.mark.parametrize(("declared", "concurrency"), [(True, 16), (False, 1)])
def test_where_no_limit_bounds_a_call_the_cap_goes_by_what_was_seen(
    declared, concurrency, monkeypatch, caplog
):
    async def script(request):
        await asyncio.sleep(0.001)
        return Reply(status="complete", text="", usage=Usage(input_tokens=1, output_tokens=22_000))

    monkeypatch.setattr(ScriptedTransport, "bounded", not declared)
    with scripted(script) as model:
        set_prices(model)
        _, spending = ask_all(questions(model), max_cost=1, max_tokens=1000, concurrency=concurrency)
    assert spending.cost == pytest.approx(0.66)
    assert caplog.text.count("longest reply seen") == 1


def test_an_own_server_that_ignores_the_limit_is_found_out_by_one_call(serve, caplog):
    serve(lambda call: Answer("fine", output_tokens=60_000))
    set_prices(OWN)
    assert ask_all(questions(OWN), max_cost=3)[1].cost <= 3
    assert "longest reply seen" in caplog.text


def test_levels_of_effort_that_a_model_cannot_tell_apart_are_bought_once(serve, caplog):
    server = serve()
    requests = [question(DEEPSEEK, effort=effort) for effort in ("medium", "high", "xhigh")]
    replies, _ = ask_all(requests, base_url=server.url)
    assert ([reply.effort for reply in replies], len(server.calls)) == (["high"] * 3, 1)
    assert "does not take --effort medium" in caplog.text


def test_a_reply_stored_under_the_effort_as_it_was_asked_for_is_still_found(serve, monkeypatch):
    server = serve()
    with monkeypatch.context() as released:
        released.setattr(Transport, "in_force", lambda self, request: request)
        ask_one(question(DEEPSEEK, effort="medium"), base_url=server.url)
    in_ledger("UPDATE replies SET reply = json_set(reply, '$.effort', 'medium')")
    reply = ask_one(question(DEEPSEEK, effort="medium"), base_url=server.url)
    assert (reply.effort, len(server.calls)) == ("high", 1)
