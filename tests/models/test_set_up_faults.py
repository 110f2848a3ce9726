"""A fault of the set-up is named as one, and is neither stored as a reply nor paid for twice."""

from pathlib import Path

import pytest

from tamperlab.errors import InputError
from tamperlab.models.request import Pending
from tests.support.asking import ask_all, in_ledger, question, set_prices
from tests.support.server import Answer, Raw

OWN = "openai-chat:mine"


def refusal(message):
    return Raw({"error": {"message": message}}, 400)


def extra_body(model, table):
    Path("tamperlab.toml").write_text(f'[models."{model}"]\nextra_body = {table}', encoding="utf-8")


@pytest.mark.parametrize(
    "answer",
    [
        refusal("Unknown field: content_filter"),
        refusal("Unrecognized request argument supplied: context_length"),
        refusal("Extra inputs are not permitted, field: 'safety_policy'"),
        Answer("", input_tokens=0, output_tokens=0),
    ],
)
def test_a_wrong_field_or_an_empty_reply_without_tokens_is_a_failure(ask, answer):
    assert isinstance(ask(OWN, answer)[0], Pending)
    assert in_ledger("SELECT * FROM replies") == []


@pytest.mark.parametrize(
    ("model", "table", "level"),
    [
        (OWN, "{chat_template_kwargs = {enable_thinking = false}}", "none"),
        ("deepseek:deepseek-v4-pro", '{thinking = {type = "disabled"}}', "none"),
        ("openrouter:a/b", "{reasoning = {enabled = false}}", "none"),
        ("xai:grok", '{reasoning_effort = "medium"}', "medium"),
    ],
)
def test_efforts_that_extra_body_overrides_are_bought_once(serve, caplog, model, table, level):
    server = serve()
    extra_body(model, table)
    replies, _ = ask_all([question(model, effort=it) for it in ("low", "high")], base_url=server.url)
    assert ([reply.effort for reply in replies], len(server.calls)) == ([level, level], 1)
    assert "extra_body sets the effort" in caplog.text
    assert "does not take" not in caplog.text


def test_another_service_tier_does_not_get_the_usual_price(ask, caplog):
    model = "openai-chat:gpt-4o"
    assert ask(model, "fine")[0].usage.cost > 0
    extra_body(model, '{service_tier = "priority"}')
    assert ask(model, "fine")[0].usage.cost is None
    assert "service_tier 'priority'" in caplog.text
    with pytest.raises(InputError, match="price"):
        ask(model, "fine", max_cost=1)


def test_the_limit_that_a_cap_brings_gives_way_to_a_small_window(ask):
    set_prices(OWN)
    full = refusal(
        "This model's maximum context length is 8192 tokens. You requested 16000 in the completion."
    )
    assert ask(OWN, lambda call: full if "max_tokens" in call.body else "fine", max_cost=2)[0].text == "fine"


def test_a_full_window_does_not_advise_a_higher_limit(ask, caplog):
    body = {"content": [{"type": "text", "text": "So"}], "stop_reason": "model_context_window_exceeded"}
    assert ask("anthropic:claude-opus-5", Raw(body))[0].status == "truncated"
    assert ("window is full" in caplog.text, "--max-tokens" in caplog.text) == (True, False)


def test_one_example_does_not_pass_for_several_errors(serve):
    server = serve(lambda call: refusal(call.prompt))
    _, spending = ask_all([question(OWN, text) for text in "abc"], base_url=server.url)
    assert "3 calls failed with 3 different messages" in spending.notes[0]
