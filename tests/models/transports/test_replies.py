"""What is kept of an answer, and what is counted when nothing is."""

import asyncio
import itertools
import json
import socket
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tamperlab.models.request import Message, TooLong, Usage
from tamperlab.models.transports import connection
from tamperlab.models.transports.base import Failure, ModelSpec
from tamperlab.models.transports.registry import open_transport
from tamperlab.models.transports.replies import read_reply
from tamperlab.models.transports.streams import Stream
from tests.support import protocols
from tests.support.asking import question
from tests.support.server import MODELS, Answer, Drip, Raw, error

PROTOCOLS = {
    "chat": "openai-chat",
    "responses": "openai-responses",
    "anthropic": "anthropic",
    "google": "google",
}
CHAT, DEEPSEEK = MODELS["chat"], "deepseek:deepseek-v4-pro"
every_protocol = pytest.mark.parametrize("protocol", MODELS)


@pytest.fixture
def attempt(serve):
    """One attempt's reply or exception, and the calls."""

    def attempt(model, answer, timeout=None, **settings):
        server = serve(answer if callable(answer) else lambda call: answer)
        spec = ModelSpec(model=model, provider=model.partition(":")[0], base_url=server.url, timeout=timeout)
        transport = open_transport(spec)

        async def send():
            try:
                return await transport.send(transport.prepare(replace(question(model), **settings)))
            except (Failure, TooLong) as outcome:
                return outcome
            finally:
                await transport.close()

        return asyncio.run(send()), server.calls

    return attempt


@pytest.mark.parametrize("limit", [100, 32_000], ids=["whole", "streamed"])
@pytest.mark.parametrize(
    ("model", "ending", "status"),
    [
        *[(DEEPSEEK, ending, "complete") for ending in ("eos", "end_turn", "STOP", "eos_token", "", None)],
        *[(MODELS["google"], ending, "complete") for ending in ("OTHER", "FINISH_REASON_UNSPECIFIED")],
        *[(MODELS["anthropic"], ending, "complete") for ending in ("a_new_reason", None)],
        ("mistral:m", "model_length", "truncated"),
        ("zai:glm-5.3", "model_context_window_exceeded", "truncated"),
        (MODELS["google"], "RECITATION", "declined"),
    ],
)
def test_a_reply_with_text_is_kept_whatever_its_finish_reason(model, ending, status, limit, attempt):
    reply, _ = attempt(model, Answer("ANSWER: A", ending), max_tokens=limit)
    assert (reply.status, reply.text, reply.usage.output_tokens) == (status, "ANSWER: A", 10)


@pytest.mark.parametrize(
    ("model", "answer"),
    [
        (CHAT, Answer("ANSWER: A", "error")),
        (CHAT, Answer("", "tool_calls")),
        (DEEPSEEK, Answer("ANSWER: A", "insufficient_system_resource")),
        (MODELS["google"], Answer("", "OTHER", reasoning="hmm")),
        (MODELS["anthropic"], Answer("A", "pause_turn")),
        (MODELS["responses"], Raw(protocols.responses(Answer("A"), "m") | {"status": "failed"})),
        (CHAT, Raw(protocols.chat(Answer(), "m") | {"choices": 7})),
        (CHAT, Raw(protocols.chat(Answer(), "m") | {"error": {"message": "Broke."}}, 500)),
    ],
)
def test_a_failed_attempt_carries_its_priced_usage(model, answer, attempt):
    failure, _ = attempt(model, answer)
    assert (failure.scope, failure.usage.input_tokens, failure.usage.output_tokens) == ("passing", 100, 10)
    assert failure.usage.cost > 0


@pytest.mark.parametrize(
    ("answer", "usage"),
    [
        (Drip(['{"choices": [{"mess'], content_type="application/json", broken=True), Usage()),
        (Raw("<html>504 Gateway Time-out</html>", 504), Usage()),
        (Raw({"error": {"message": "Upstream broke."}}), Usage()),
        (Raw("<html>Sign in</html>"), None),
        *[(error(status, "No."), None) for status in (400, 401, 429, 500, 503)],
    ],
)
def test_usage_is_unknown_where_a_bill_may_come_and_absent_where_none_can(answer, usage, attempt):
    assert attempt(CHAT, answer)[0].usage == usage


@every_protocol
@pytest.mark.parametrize("kind", ["application/json", "text/event-stream"])
def test_the_timeout_covers_a_server_that_drips_newlines(protocol, kind, attempt):
    failure, _ = attempt(MODELS[protocol], Drip(itertools.repeat("\n"), 0.01, kind), timeout=0.1)
    assert (failure.detail, failure.usage) == ("no reply within 0.1 s", Usage())


@every_protocol
@pytest.mark.parametrize("ending", ["stop", "length", "refusal"])
def test_a_long_call_streams_and_gives_the_same_reply(protocol, ending, attempt):
    answer = Answer("α ≤ 😀\u2028\nANSWER: B", ending, reasoning="let me see")
    (short, (first,)), (long, (second,)) = (
        attempt(MODELS[protocol], answer, max_tokens=limit) for limit in (16_000, 32_000)
    )
    assert (first.streamed, second.streamed, long) == (False, True, short)


@every_protocol
@pytest.mark.parametrize("broken", [False, True])
def test_a_stream_that_stops_early_is_a_failure_that_may_be_billed(protocol, broken, attempt):
    events = protocols.events(protocol, protocols.SPELLINGS[protocol](Answer("ANSWER: A, or B"), "m"))
    cut = Drip(events[: len(events) // 2 + 1], broken=broken)
    failure, _ = attempt(MODELS[protocol], cut, max_tokens=32_000)
    assert (failure.scope, failure.usage) == ("passing", Usage())


def test_an_error_in_a_stream_does_not_leave_its_draft_as_the_reply(attempt):
    events = protocols.events("anthropic", protocols.anthropic(Answer("ANSWER: A, or B"), "m"))[:-2]
    overloaded = f"data: {json.dumps(error(529, 'Busy.', 'overloaded_error').body)}\n\n"
    failure, _ = attempt(MODELS["anthropic"], Drip([*events, overloaded]), effort="high")
    assert (failure.scope, failure.usage.input_tokens, failure.usage.output_tokens) == ("busy", 100, None)


def test_a_server_that_refuses_to_stream_is_asked_plainly(attempt):
    refusal = error(400, "Your organization must be verified to stream this model.")
    reply, calls = attempt(CHAT, lambda call: refusal if call.streamed else "ok", max_tokens=32_000)
    assert (reply.text, len(calls)) == ("ok", 2)


def test_a_silent_connection_is_kept_alive():
    with connection._kept_alive((socket.AF_INET, socket.SOCK_STREAM, 0, "", ())) as line:
        assert line.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)


@given(st.sampled_from(list(PROTOCOLS)), st.text(max_size=30), st.integers(1, 50))
def test_a_stream_reads_the_same_however_it_is_split(protocol, text, size):
    body = protocols.SPELLINGS[protocol](Answer(text, reasoning="hmm"), "m")
    sent, stream = "".join(protocols.events(protocol, body)).encode(), Stream(PROTOCOLS[protocol])
    for at in range(0, len(sent), size):
        stream.feed(sent[at : at + size])
    assert stream.ended
    assert read_reply(PROTOCOLS[protocol], stream.body, None) == read_reply(PROTOCOLS[protocol], body, None)


@given(st.sampled_from(list(PROTOCOLS)), st.data())
def test_a_damaged_body_is_a_reply_or_a_failure_and_never_a_crash(protocol, data):
    body = table = protocols.SPELLINGS[protocol](Answer("ANSWER: A", reasoning="hmm"), "m")
    while True:
        name = data.draw(st.sampled_from(list(table) if isinstance(table, dict) else range(len(table))))
        if not (table[name] and isinstance(table[name], dict | list) and data.draw(st.integers(0, 3))):
            break
        table = table[name]
    table[name] = data.draw(st.sampled_from([None, 7, "x", [], [7], {}, {"text": 7}]))
    try:
        assert read_reply(PROTOCOLS[protocol], body, None).model_dump_json()
    except Failure as failure:
        assert failure.usage is not None


@every_protocol
def test_half_a_surrogate_pair_in_a_reply_or_an_error_can_be_printed(protocol, attempt):
    reply, _ = attempt(MODELS[protocol], Answer("\ud83d ANSWER: A", reasoning="\udc00"))
    failure, _ = attempt(MODELS[protocol], error(400, "Odd \ud83d"))
    assert (reply.text, reply.reasoning) == ("\ufffd ANSWER: A", "\ufffd")
    assert failure.detail == "HTTP 400: Odd \ufffd"


def routed(raw):
    return Raw({"error": {"message": "Provider returned error", "code": 400, "metadata": {"raw": raw}}}, 400)


def quota(name, delay):
    details = [{"violations": [{"quotaId": name}]}, {"retryDelay": delay}]
    return Raw({"error": {"code": 429, "message": "You exceeded your quota.", "details": details}}, 429)


FAILED_RESPONSE = protocols.responses(Answer(), "m") | {"status": "failed"}
ROOM = "This model's maximum context length is 8192 tokens. You requested 16100 (100 + 16000 to complete)."


@pytest.mark.parametrize(
    ("model", "answer", "meaning"),
    [
        *[
            (model, answer, meaning)
            for model in (CHAT, MODELS["anthropic"])
            for answer, meaning in [
                (Raw("<html><h1>Blocked by content filter</h1></html>", 403), "call"),
                (Raw("<html>Against our usage policy: context length</html>", 400), "call"),
                (Raw("Blocked by content filter", 403), "call"),
                (error(403, "Blocked by the corporate content filter."), "model"),
                (error(403, "Denied.", "network_policy"), "model"),
                (error(400, "Denied.", "network_policy"), "call"),
                (Raw("<html><title>413 Request Entity Too Large</title>nginx</html>", 413), "call"),
                (Raw({"message": "Request size limit exceeded"}, 413), "call"),
                (error(413, "Request exceeds the maximum size.", "request_too_large"), "too_long"),
            ]
        ],
        ("groq:m", error(413, "Request too large on tokens per minute (TPM)", "rate_limit_exceeded"), "call"),
        ("groq:m", error(400, "`max_completion_tokens` must be less than `8192`: context_window"), "call"),
        ("together:m", error(400, ROOM), "call"),
        ("alibaba:q", error(429, "You exceeded your current quota.", "insufficient_quota"), "busy"),
        ("alibaba:q", error(429, "Free allocated quota exceeded.", "insufficient_quota"), "model"),
        (MODELS["responses"], error(429, "Spent.", "project_spend_limit_exceeded"), "model"),
        (MODELS["responses"], error(429, "Spent.", "credit_balance_exhausted"), "model"),
        ("alibaba:q", error(400, "Access denied.", "Arrearage"), "model"),
        (MODELS["google"], quota("GenerateRequestsPerDayPerProject", "7s"), "model"),
        (MODELS["google"], quota("GenerateRequestsPerMinutePerProject", "7s"), "busy"),
        ("zai:glm-5.3", error(400, "Prompt exceeds max length", "1261"), "too_long"),
        ("zai:glm-5.3", error(400, "Prompt 超长", 1261), "too_long"),
        ("zai:glm-5.3", error(400, "Unsafe content.", "1301"), "declined"),
        ("openrouter:m", routed(json.dumps(error(400, "prompt is too long: 9 > 8").body)), "too_long"),
        ("openrouter:m", routed("The maximum context length is 8 tokens"), "too_long"),
        ("openrouter:m", routed("<html>content filter</html>"), "call"),
        ("openrouter:m", error(403, "m requires moderation. Your input was flagged.", 403), "declined"),
        ("minimax:m", error(422, "input new_sensitive (1026)", "unprocessable_entity_error"), "declined"),
        ("minimax:m", Raw({"base_resp": {"status_msg": "output new_sensitive"}}), "declined"),
        (MODELS["responses"], Raw(FAILED_RESPONSE | error(200, "No.", "bio_policy").body), "declined"),
    ],
)
def test_only_the_providers_own_words_count_against_a_judge(model, answer, meaning, attempt):
    outcome, _ = attempt(model, answer)
    assert (getattr(outcome, "scope", None) or getattr(outcome, "status", "too_long")) == meaning


def test_a_pause_is_read_from_geminis_body_and_from_milliseconds(attempt):
    assert attempt(MODELS["google"], quota("PerMinute", "7.5s"))[0].retry_after == 7.5
    assert attempt(CHAT, error(429, "Slow.", retry_after_ms=1500))[0].retry_after == 1.5


def test_a_decline_inside_a_200_is_billed(attempt):
    reply, _ = attempt(MODELS["responses"], Raw(FAILED_RESPONSE | error(200, "No.", "bio_policy").body))
    assert reply.usage.cost > 0


@pytest.mark.parametrize(("protocol", "field"), [("chat", "prompt"), ("responses", "input")])
def test_openai_is_sent_a_prefix_that_can_hit_and_its_cache_writes_are_priced(protocol, field, attempt):
    body = protocols.SPELLINGS[protocol](Answer("{}", input_tokens=100_000, output_tokens=0), "m")
    body["usage"][f"{field}_tokens_details"] = {"cached_tokens": 0, "cache_write_tokens": 100_000}
    messages, schema = (Message("user", "paper", True), Message("user", "q")), {"type": "object"}
    reply, (call,) = attempt(MODELS[protocol], Raw(body), messages=messages, schema=schema)
    parts = (call.body.get("messages") or call.body["input"])[0]["content"]
    assert ["prompt_cache_breakpoint" in part for part in parts] == [True, False]
    assert (call.body["prompt_cache_options"], "schema" in str(call.body)) == ({"mode": "explicit"}, False)
    assert reply.usage.cost == pytest.approx(1.25 * 0.2)


def test_a_batch_marks_the_cache_for_an_hour_and_is_priced_for_it(serve):
    from pydantic_ai.models.batch import BatchResult

    spec = ModelSpec(model=MODELS["anthropic"], provider="anthropic", base_url=serve().url)
    sdk = open_transport(spec).sdk
    request = replace(question(spec.model, max_tokens=9), messages=(Message("user", "paper", True),))
    assert '"ttl":"1h"' in asyncio.run(sdk.encode(request, "k", batch=True)).body
    body = protocols.anthropic(Answer("fine", input_tokens=0, output_tokens=0), "m")
    body["usage"]["cache_creation_input_tokens"] = 100_000
    body["usage"]["cache_creation"] = {"ephemeral_1h_input_tokens": 100_000}
    result = BatchResult(custom_id="k", status="succeeded", body=json.dumps({"message": body}))
    assert sdk.read_result(result, None).usage.cost == pytest.approx(0.5 * 2 * 0.5)
