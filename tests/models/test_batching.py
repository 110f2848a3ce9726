from pathlib import Path

import pytest

from tamperlab.models import batching
from tamperlab.models.fanout import fan_out
from tamperlab.models.ledger import home
from tamperlab.models.options import CallOptions
from tamperlab.models.request import TooLong
from tamperlab.models.workflow import run_workflow
from tests.support.asking import ask_all, ask_one, question
from tests.support.server import MODELS, Answer, error

pytestmark = pytest.mark.parametrize("model", [MODELS[name] for name in ("anthropic", "responses", "google")])


def echo(call):
    return f"{call.prompt}\u2028!"


def wave(model, texts="abc", **options):
    return ask_all([question(model, text) for text in texts], **{"batch": True, **options})


def test_a_batch_is_submitted_once_and_collected_at_half_price(model, serve):
    server = serve(echo)
    assert [wave(model, effort="high")[1].state for _ in range(2)] == ["waiting", "waiting"]
    server.batches.end()
    replies, spending = wave(model, effort="high")
    assert [(reply.text, reply.effort) for reply in replies] == [(f"{text}\u2028!", "high") for text in "abc"]
    assert (spending.state, spending.bought, spending.from_ledger) == ("done", 3, 0)
    assert wave(model, effort="high", batch=False)[0] == replies
    assert (len(server.batches.submitted), server.calls) == (3, [])
    assert spending.cost == pytest.approx(3 * ask_one(question(model)).usage.cost / 2)
    assert not any(b"sk-test" in file.read_bytes() for file in home().glob("ledger*"))


def test_dropping_the_flag_does_not_buy_a_pending_batch_again(model, serve):
    server = serve(echo)
    wave(model)
    assert wave(model, "abcd", dry_run=True)[1].estimate.calls == 1
    assert wave(model, "abcd", batch=False)[1].pending == {"waiting": 3}
    assert [call.prompt for call in server.calls] == ["d"]


def test_only_what_expired_is_submitted_again(model, serve):
    server = serve(echo)
    wave(model)
    server.batches.end(expire=1)
    assert wave(model)[1].pending == {"waiting": 1}
    assert set(server.batches.jobs[1].requests) == server.batches.jobs[0].expired


def test_errors_in_a_batch_mean_what_they_mean_live(model, serve):
    answers = {
        "a": Answer(ending="refusal"),
        "b": Answer("ANS", ending="length"),
        "c": error(400, "prompt is too long: 9 tokens > 8 maximum", "invalid_request_error"),
        "d": error(400, "Odd input.", "invalid_request_error"),
        "e": error(500, "Oops.", "api_error"),
    }
    server = serve(lambda call: answers[call.prompt])
    wave(model, answers)
    server.batches.end()
    (a, b, c, d, e), _ = wave(model, answers)
    assert (a.status, b.status, d.cause, e.cause) == ("declined", "truncated", "failed", "waiting")
    assert isinstance(c, TooLong)
    assert isinstance(wave(model, "c")[0][0], TooLong)
    assert len(server.batches.submitted) == 6


@pytest.mark.parametrize(("limit", "value"), [("MOST_REQUESTS", 2), ("MOST_BYTES", 2900)])
def test_a_large_wave_is_split(model, limit, value, serve, monkeypatch):
    monkeypatch.setattr(batching, limit, value)
    server = serve(echo)
    wave(model, [text * 1000 for text in "abcde"])
    assert [len(job.requests) for job in server.batches.jobs] == [2, 2, 1]


def test_pending_batches_count_toward_max_cost(model, serve):
    server = serve(echo)
    text = f'[models."{model}"]\ninput_price = 0\noutput_price = 2000\nmax_tokens = 1000'
    Path("tamperlab.toml").write_text(text, encoding="utf-8")
    for _ in range(2):
        assert wave(model, max_cost=2.5)[1].pending == {"waiting": 2, "budget": 1}
    assert len(server.batches.submitted) == 2


def test_a_workflow_of_two_steps_takes_two_batches(model, serve):
    server = serve(lambda call: f"{call.prompt}!")

    async def workflow(client):
        async def steps(text):
            first = await client.ask(question(model, text))
            return (await client.ask(question(model, first.text))).text

        return await fan_out("abc", steps)

    for _ in range(3):
        result, _ = run_workflow(workflow, models=[model], options=CallOptions(batch=True), folder=Path())
        server.batches.end()
    assert (result, len(server.batches.jobs)) == (["a!!", "b!!", "c!!"], 2)


@pytest.mark.parametrize("status", [400, 500])
def test_a_submission_that_never_landed_is_made_again(model, status, serve):
    server = serve(echo)
    server.batches.before_create = lambda: error(status, "Not now.")
    _, spending = wave(model)
    assert (spending.pending, "Not now" in spending.notes[0]) == ({"failed": 3}, True)
    server.batches.before_create = lambda: None
    assert wave(model)[1].state == "waiting"
    assert len(server.batches.submitted) == 3


def test_someone_elses_batch_is_not_taken_for_an_unconfirmed_one(model, serve, monkeypatch, tmp_path):
    server, ours = serve(echo), home()
    server.batches.before_create = lambda: error(500, "Not now.")
    wave(model)
    server.batches.before_create = lambda: None
    monkeypatch.setenv("TAMPERLAB_HOME", str(tmp_path / "theirs"))
    wave(model, "xyz")
    monkeypatch.setenv("TAMPERLAB_HOME", str(ours))
    server.batches.end()
    assert wave(model)[1].bought == 0
    server.batches.end()
    assert [reply.text[0] for reply in wave(model)[0]] == ["a", "b", "c"]


def test_a_batch_that_cannot_be_found_is_kept_for_the_key_that_can_see_it(model, serve):
    server = serve(echo)
    wave(model)
    jobs, server.batches.jobs = server.batches.jobs, []
    _, spending = wave(model)
    assert (spending.state, server.batches.jobs, "no such batch" in spending.notes[0]) == (
        "incomplete",
        [],
        True,
    )
    server.batches.jobs = jobs
    server.batches.end()
    assert wave(model)[1].state == "done"
