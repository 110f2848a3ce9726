"""Every protocol over loopback HTTP."""

import asyncio
import socket
from dataclasses import replace
from pathlib import Path

import pytest

from tamperlab.errors import InputError
from tamperlab.models import limits
from tamperlab.models.caller import ATTEMPTS, ATTEMPTS_WHEN_BUSY
from tamperlab.models.ledger import home
from tamperlab.models.request import Message, Pending, TooLong
from tests.support import protocols
from tests.support.asking import ask_all, ask_one, question
from tests.support.server import MODELS, Answer, Raw, error

DEEPSEEK = "deepseek:deepseek-v4-pro"
CHAT = [MODELS["chat"], DEEPSEEK]
every_protocol = pytest.mark.parametrize("model", [*MODELS.values(), DEEPSEEK])
SCHEMA = {"type": "object", "properties": {"sound": {"type": "boolean"}}, "required": ["sound"]}


@every_protocol
def test_a_reply_is_read_whole_priced_and_bought_once(model, serve):
    server = serve(lambda call: Answer("α ≤ 0.05\u2028ANSWER: B", reasoning="hmm", input_tokens=1000))
    (reply,), spending = ask_all([question(model)], base_url=server.url)
    assert (reply.status, reply.text, reply.reasoning) == ("complete", "α ≤ 0.05\u2028ANSWER: B", "hmm")
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == (1000, 10)
    assert reply.served_by == model.partition(":")[2]
    assert spending.cost == reply.usage.cost > 0
    assert ask_one(question(model), base_url=server.url) == reply
    assert [call.prompt for call in server.calls] == ["Which?"]
    assert not any(b"sk-test" in file.read_bytes() for file in home().glob("ledger*"))


@every_protocol
def test_a_refusal_is_declined_and_not_retried(model, ask):
    reply, calls = ask(model, Answer(ending="refusal"))
    assert (reply.status, len(calls)) == ("declined", 1)
    assert reply.detail in ("cyber", "SAFETY", "I can't help with that.")


def test_an_anthropic_refusal_after_some_text_keeps_its_category(ask):
    reply, _ = ask(MODELS["anthropic"], Answer("ANSWER: A", ending="refusal"))
    assert (reply.status, reply.detail) == ("declined", "cyber")


def test_a_prompt_that_gemini_blocks_is_declined(ask):
    reply, calls = ask(MODELS["google"], Raw({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}))
    assert (reply.status, reply.detail, len(calls)) == ("declined", "PROHIBITED_CONTENT", 1)


@every_protocol
def test_a_400_with_a_content_policy_code_is_declined(model, ask):
    reply, calls = ask(model, error(400, "Flagged.", "content_policy_violation"))
    assert (reply.status, len(calls)) == ("declined", 1)


@every_protocol
def test_any_other_400_fails_that_call_alone(model, serve):
    server = serve(lambda call: error(400, "Odd input.") if call.prompt == "2" else "fine")
    replies, spending = ask_all([question(model, text) for text in "123"], base_url=server.url, concurrency=1)
    assert [replies[0].text, replies[1].cause, replies[2].text] == ["fine", "failed", "fine"]
    assert "Odd input" in spending.notes[0]
    assert len(server.calls) == 3


@every_protocol
def test_reasoning_that_runs_out_is_truncated_with_a_warning(model, ask, caplog):
    reply, _ = ask(model, Answer(ending="length", reasoning="ANSWER: A, or"))
    assert (reply.status, reply.text) == ("truncated", "")
    assert "--max-tokens" in caplog.text


@every_protocol
def test_an_unclosed_think_tag_stays_in_the_text(model, ask):
    assert ask(model, "<think>ANSWER: A")[0].text == "<think>ANSWER: A"


def chat_ending(reason):
    return protocols.chat(Answer("ANSWER: A", ending=reason), "m")


FAILURES = [
    *[(model, Raw({"error": {"message": "Upstream broke."}})) for model in (*MODELS.values(), DEEPSEEK)],
    *[(model, error(500, "Oops.")) for model in (*MODELS.values(), DEEPSEEK)],
    *[(model, Raw("<html>Sign in</html>")) for model in (*MODELS.values(), DEEPSEEK)],
    *[(model, Raw(chat_ending("stop") | {"choices": []})) for model in CHAT],
    *[(model, Raw(chat_ending(reason))) for model in CHAT for reason in ("error", "network_error", "abort")],
    (MODELS["responses"], Raw(protocols.responses(Answer("A"), "m") | {"status": "failed"})),
    (MODELS["anthropic"], Raw(protocols.anthropic(Answer("A"), "m") | {"stop_reason": "server_timeout"})),
    (MODELS["google"], Raw(protocols.google(Answer("A", "MALFORMED_RESPONSE"), "m"))),
    (MODELS["google"], Raw({"candidates": []})),
]


@pytest.mark.parametrize(("model", "failure"), FAILURES)
def test_a_failure_is_retried_within_a_bound_and_never_stored(model, failure, serve):
    server = serve(lambda call: failure if len(server.calls) <= ATTEMPTS + 1 else "fine")
    assert ask_one(question(model), base_url=server.url).cause == "failed"
    assert len(server.calls) == ATTEMPTS
    assert ask_one(question(model), base_url=server.url).text == "fine"


@every_protocol
@pytest.mark.parametrize(
    "refusal",
    [
        error(429, "You exceeded your current quota.", "insufficient_quota"),
        error(401, "Wrong key: sk-test-secret."),
        error(404, "No model of that name."),
    ],
    ids=["quota", "key", "model"],
)
def test_a_spent_quota_a_bad_key_or_an_unknown_model_stops_at_once(model, refusal, serve):
    server = serve(lambda call: refusal)
    replies, spending = ask_all([question(model, text) for text in "123"], base_url=server.url, concurrency=1)
    assert [reply.cause for reply in replies] == ["stopped"] * 3
    assert len(server.calls) == 1
    assert refusal.body["error"]["message"][:9] in spending.notes[0]
    assert "sk-test" not in spending.notes[0]


@every_protocol
def test_retry_after_pauses_that_provider_while_others_go_on(model, serve, monkeypatch, caplog):
    now, pauses, sleep = [0.0], [], asyncio.sleep
    server = serve(
        lambda call: error(429, "Slow.", Retry_After=300) if call.prompt == "1" and not now[0] else "ok"
    )
    Path("tamperlab.toml").write_text(f'[endpoints.lab]\nbase_url = "{server.url}"', encoding="utf-8")

    async def until_the_other_is_done(seconds):
        pauses.append(seconds)
        while sum(call.model == "other" for call in server.calls) < 3:
            await sleep(0.01)
        now[0] += seconds

    monkeypatch.setattr(limits, "monotonic", lambda: now[0])
    monkeypatch.setattr(limits, "sleep", until_the_other_is_done)
    requests = [question(model, "1"), question(model, "2"), *(question("lab:other", text) for text in "abc")]
    replies, _ = ask_all(requests, base_url=server.url, concurrency=1)
    assert [reply.text for reply in replies] == ["ok"] * 5
    assert pauses == [300]
    assert "wait 300 s" in caplog.text


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (MODELS["chat"], "This model's maximum context length is 8192 tokens. You requested 9000 tokens."),
        (MODELS["responses"], "Your input exceeds the context window of this model: 9000 > 8192."),
        (MODELS["anthropic"], "prompt is too long: 9000 tokens > 8192 maximum"),
        (
            MODELS["google"],
            "The input token count (9000) exceeds the maximum number of tokens allowed (8192).",
        ),
    ],
)
def test_a_prompt_too_long_is_reported_with_both_sizes(model, message, ask):
    outcome, calls = ask(model, error(400, message))
    assert isinstance(outcome, TooLong)
    assert ("9000" in str(outcome), "8192" in str(outcome), len(calls)) == (True, True, 1)


@every_protocol
def test_a_server_that_is_down_stops_the_model(model, serve):
    serve()
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        outcome = ask_one(question(model), base_url=f"http://127.0.0.1:{unlistening.getsockname()[1]}")
    assert isinstance(outcome, Pending)
    assert (outcome.cause, "cannot reach http://127.0.0.1" in outcome.detail) == ("stopped", True)


@pytest.mark.parametrize(
    ("model", "asked", "sent", "on_the_wire"),
    [
        ("anthropic:claude-opus-5", "max", "max", "'effort': 'max'"),
        ("anthropic:claude-opus-5", "none", "none", "'type': 'disabled'"),
        ("anthropic:claude-haiku-4-5", "high", "16384 tokens", "'budget_tokens': 16384"),
        ("openai:gpt-6.1-sol", "high", "high", "'effort': 'high'"),
        ("openai:a-future-model", "xhigh", "xhigh", "'effort': 'xhigh'"),
        ("openai-chat:mine", "low", "low", "'reasoning_effort': 'low'"),
        ("google:gemini-3.1-pro-preview", "high", "high", "'HIGH'"),
        ("google:gemini-3.1-pro-preview", "max", "high", "'HIGH'"),
        ("xai:grok-4.7", "high", "high", "'reasoning_effort': 'high'"),
        ("deepseek:deepseek-v4-pro", "high", "high", "'reasoning_effort': 'high'"),
        ("moonshotai:kimi-k3", "high", "high", "'reasoning_effort': 'high'"),
        ("zai:glm-5.3", "high", "high", "'reasoning_effort': 'high'"),
        ("alibaba:qwen3.7-max", "high", "on", "'enable_thinking': True"),
        ("minimax:MiniMax-M2.7", "high", None, "'model': 'MiniMax-M2.7'"),
        ("openrouter:qwen/qwen3.8-27b", "high", "high", "'effort': 'high'"),
    ],
)
def test_effort_is_sent_as_asked_or_the_user_is_told(model, asked, sent, on_the_wire, ask, caplog):
    reply, calls = ask(model, "fine", effort=asked)
    assert (reply.text, reply.effort) == ("fine", sent)
    assert on_the_wire in str(calls[0].body)
    assert (f"does not take --effort {asked}" in caplog.text) == (sent != asked)


@every_protocol
def test_a_conversation_keeps_its_text_and_order(model, ask):
    turns = [("system", "s"), ("user", "paper", True), ("user", "q"), ("assistant", "a"), ("user", "again")]
    request = replace(question(model), messages=tuple(Message(*turn) for turn in turns))
    assert ask(model, "fine", request)[1][0].prompt.split() == ["s", "paper", "q", "a", "again"]


def test_a_shared_prefix_is_cached_and_priced_as_cached(ask):
    request = replace(
        question(MODELS["anthropic"]), messages=(Message("user", "paper", True), Message("user", "q"))
    )
    body = protocols.anthropic(Answer("fine"), "claude-opus-5")
    body["usage"] = {"input_tokens": 0, "cache_read_input_tokens": 100_000, "output_tokens": 0}
    reply, calls = ask(request.model, Raw(body), request)
    assert ["cache_control" in block for block in calls[0].body["messages"][0]["content"]] == [True, False]
    assert (reply.usage.cached_tokens, reply.usage.cost) == (100_000, pytest.approx(0.05))


@every_protocol
def test_a_schema_is_sent_where_it_is_taken_and_left_out_where_it_is_refused(model, ask):
    def script(call):
        return error(400, "This schema is not supported.") if "sound" in str(call.body) else '{"sound": true}'

    reply, calls = ask(model, script, question(model, schema=SCHEMA))
    assert (reply.text, len(calls)) == ('{"sound": true}', 1 if model == DEEPSEEK else 2)


@pytest.mark.parametrize("model", [*CHAT, MODELS["responses"], MODELS["google"]])
def test_missing_usage_is_unknown_not_free(model, ask):
    def script(call):
        body = protocols.SPELLINGS[call.protocol](Answer("fine"), call.model)
        return Raw({name: value for name, value in body.items() if not name.startswith("usage")})

    reply, _ = ask(model, script)
    assert (reply.text, reply.usage.input_tokens, reply.usage.cost) == ("fine", None, None)


def test_the_length_limit_goes_under_the_name_that_the_server_takes(ask):
    refusal = error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    reply, calls = ask(
        "openai-chat:m", lambda call: refusal if "max_tokens" in call.body else "ok", max_tokens=9
    )
    assert (reply.text, calls[0].body["max_tokens"], calls[1].body["max_completion_tokens"]) == ("ok", 9, 9)


def test_a_missing_key_is_found_before_any_model_is_called(serve, monkeypatch):
    server = serve()
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with pytest.raises(InputError, match="Set ANTHROPIC_API_KEY"):
        ask_all([question(MODELS["chat"]), question(MODELS["anthropic"])])
    assert server.calls == []


@pytest.mark.parametrize("protocol", ["openai-chat", "openai-responses", "anthropic", "google"])
def test_an_endpoint_gets_no_key_but_its_own(protocol, serve, monkeypatch):
    server = serve()
    monkeypatch.setenv("LAB_KEY", "lab-secret")
    table = f'base_url = "{server.url}"\nprotocol = "{protocol}"\n'
    text = f'[endpoints.open]\n{table}[endpoints.lab]\n{table}api_key_env = "LAB_KEY"'
    Path("tamperlab.toml").write_text(text, encoding="utf-8")
    assert [ask_one(question(model)).text for model in ("open:m", "lab:m")] == ["ANSWER: A"] * 2
    assert ["secret" in str(call.headers) for call in server.calls] == [False, True]
    assert "sk-test" not in str(server.calls[1].headers)


@pytest.mark.parametrize("model", CHAT)
def test_words_quoted_from_the_prompt_do_not_decide_what_an_error_means(model, ask):
    body = {"error": {"message": "Bad field.", "input": "We vary the context length and the content filter."}}
    assert ask(model, Raw(body, 400))[0].cause == "failed"


@every_protocol
def test_a_rate_limit_is_waited_out_for_longer_but_not_for_ever(model, ask):
    outcome, calls = ask(model, error(429, "Too many requests."))
    assert (outcome.cause, len(calls)) == ("failed", ATTEMPTS_WHEN_BUSY)


@every_protocol
def test_a_server_that_never_answers_is_timed_out(model, ask):
    Path("tamperlab.toml").write_text(
        f"[endpoints.{model.partition(':')[0]}]\ntimeout = 0.05", encoding="utf-8"
    )
    assert ask(model, lambda call: asyncio.sleep(600))[0].cause == "failed"
