import asyncio
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tamperlab.errors import InputError, TamperlabError
from tamperlab.models import caller, limits
from tamperlab.models.fanout import all_of
from tamperlab.models.ledger import home
from tamperlab.models.options import CallOptions
from tamperlab.models.request import Reply, TooLong
from tamperlab.models.transports.base import Failure
from tamperlab.models.workflow import run_workflow
from tests.support.asking import ask_all, ask_one, question
from tests.support.scripted import scripted


@pytest.fixture
def counting():
    """A model that numbers its replies, and the requests that reached it."""
    seen = []

    async def script(request):
        seen.append(request)
        number = len(seen)
        await asyncio.sleep(0)
        return f"reply {number}"

    with scripted(script) as model:
        yield model, seen


def configure(text):
    Path("tamperlab.toml").write_text(text, encoding="utf-8")


def test_a_finished_run_makes_no_call(counting):
    model, seen = counting
    requests = [question(model, text) for text in "abc"]
    first, second = ask_all(requests), ask_all(requests)
    assert first[0] == second[0]
    assert (len(seen), first[1].bought, second[1].bought, second[1].from_ledger) == (3, 3, 0, 3)


def test_low_then_high_effort_is_two_calls(counting):
    model, seen = counting
    for effort in ("low", "high", "LOW"):
        ask_one(question(model), effort=effort)
    assert [request.effort for request in seen] == ["low", "high"]


def test_three_votes_on_one_prompt_are_three_replies(counting):
    replies, _ = ask_all([question(counting[0], sample=vote) for vote in range(3)])
    assert len({reply.text for reply in replies}) == 3


def test_identical_requests_in_flight_are_asked_once(counting):
    replies, spending = ask_all([question(counting[0])] * 5)
    assert ([reply.text for reply in replies], spending.bought) == (["reply 1"] * 5, 1)


def test_only_the_failed_item_is_called_again():
    seen = []

    def script(request):
        seen.append(request.label)
        if request.label == "2" and seen.count("2") == 1:
            raise Failure("call", "bad luck")
        return "fine"

    with scripted(script) as model:
        requests = [question(model, text, label=text) for text in "123"]
        assert ask_all(requests, concurrency=1)[1].state == "incomplete"
        assert ask_all(requests)[1].state == "done"
    assert (sorted(seen[:3]), seen[3:]) == (["1", "2", "3"], ["2"])


def test_a_provider_that_keeps_failing_is_given_up_on(monkeypatch):
    monkeypatch.setattr(caller, "FAILURES_IN_A_ROW", 3)

    def script(request):
        raise Failure("passing", "overloaded")

    with scripted(script) as model:
        _, spending = ask_all([question(model, str(n)) for n in range(100)], concurrency=1)
    assert spending.pending == {"failed": 2, "stopped": 98}


def test_odd_characters_are_stored_and_read_back():
    with scripted(lambda request: Reply(status="complete", text="α ≤ 0.05\u2028\0 \ud83d")) as model:
        request = question(model, "\udcff")
        assert ask_one(request).text == ask_one(request).text == "α ≤ 0.05\u2028\0 ?"


def test_the_order_in_which_replies_arrive_changes_no_request_and_no_result(tmp_path, monkeypatch):
    def run(seed):
        monkeypatch.setenv("TAMPERLAB_HOME", str(tmp_path / str(seed)))
        delays, seen = random.Random(seed), []

        async def script(request):
            await asyncio.sleep(delays.random() / 100)
            seen.append(request.key(""))
            return f"{request.messages[0].text}!"

        async def workflow(client):
            async def two_steps(number):
                first = await client.ask(question(model, str(number)))
                return (await client.ask(question(model, first.text))).text

            return await all_of(range(20), two_steps)

        with scripted(script) as model:
            return run_workflow(workflow, models=[model], options=CallOptions(), folder=tmp_path)[0], seen

    (result, seen), (other_result, other_seen) = run(1), run(2)
    assert result == other_result == [f"{number}!!" for number in range(20)]
    assert seen != other_seen
    assert sorted(seen) == sorted(other_seen)


@pytest.mark.parametrize(
    ("config", "flag", "peak"),
    [
        ("", None, 16),
        ("", 3, 3),
        ("concurrency = 2", None, 2),
        ("concurrency = 30", None, 30),
        ("concurrency = 2", 5, 5),
    ],
)
def test_calls_in_flight_stay_within_the_limit(config, flag, peak):
    flying, counts = set(), []

    async def script(request):
        flying.add(request.messages)
        counts.append(len(flying))
        await asyncio.sleep(0.02)
        flying.remove(request.messages)
        return "fine"

    with scripted(script) as model:
        configure(f'[models."{model}"]\n{config}')
        ask_all([question(model, str(n)) for n in range(40)], concurrency=flag)
    assert max(counts) == peak


def test_requests_a_minute_are_spaced_evenly(monkeypatch):
    now, starts = [0.0], []

    async def sleep(seconds):
        now[0] += seconds

    monkeypatch.setattr(limits, "monotonic", lambda: now[0])
    monkeypatch.setattr(limits, "sleep", sleep)
    with scripted(lambda request: starts.append(now[0]) or "fine") as model:
        configure(f'[models."{model}"]\nrequests_per_minute = 30')
        ask_all([question(model, text) for text in "abc"])
    assert starts == [0, 2, 4]


def test_a_text_over_the_configured_context_is_reported_with_both_sizes(counting):
    model, seen = counting
    configure(f'[models."{model}"]\ncontext_tokens = 100')
    outcome = ask_one(question(model, "word" * 1000))
    assert isinstance(outcome, TooLong)
    assert ("1,004" in str(outcome), "takes 100" in str(outcome), seen) == (True, True, [])


def test_a_model_that_the_user_did_not_name_is_never_called(counting):
    model, seen = counting
    with pytest.raises(InputError, match="not named"):
        run_workflow(
            lambda client: client.ask(question(model)), models=[], options=CallOptions(), folder=Path()
        )
    assert seen == []


def test_it_works_where_an_event_loop_is_already_running(counting):
    async def notebook_cell():
        return ask_one(question(counting[0]))

    assert asyncio.run(notebook_cell()).text == "reply 1"


def test_a_newer_ledger_is_refused_by_name(counting):
    with closing(sqlite3.connect(home() / "ledger.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match=r"ledger\.sqlite has format version 99"):
        ask_one(question(counting[0]))


def test_a_damaged_ledger_is_reported_and_left_alone(counting):
    (home() / "ledger.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(TamperlabError, match="TAMPERLAB_HOME"):
        ask_one(question(counting[0]))
    assert ((home() / "ledger.sqlite").read_bytes(), counting[1]) == (b"not a database" * 100, [])
