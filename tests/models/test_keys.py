"""A change that fails a golden test here makes every user buy their replies again."""

from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tamperlab.models.options import CallOptions
from tamperlab.models.request import Message, Request
from tamperlab.models.transports.providers import PROVIDERS
from tamperlab.models.workflow import run_workflow
from tamperlab.seeding import digest
from tests.support.asking import question

REQUEST = Request(
    "a:b",
    (Message("system", "α ≤ 0.05"), Message("user", "Which?")),
    "judge",
    sample=1,
    effort="high",
    temperature=1,
    max_tokens=50,
    schema={"type": "object", "required": []},
    choices=("A", "B"),
)


def keys_through_the_client(requests, **options):
    async def workflow(client):
        return [client.prepare(request).key(client.weights(request.model)) for request in requests]

    models = [request.model for request in requests]
    return run_workflow(workflow, models=models, options=CallOptions(dry_run=True, **options), folder=Path())[
        0
    ]


def test_the_key_of_a_request_is_pinned():
    assert REQUEST.key("w") == "47d448d08bf70d53bd2643a05dfc531a3f8700d270beed6e767604e44d1cd6ba"


def test_the_keys_of_each_transports_defaults_are_pinned():
    assert keys_through_the_client([question("files:x")]) == [
        "5f4e3d4f1d615695ef1150fdc6398df8cbb6124784e4bd043753532c6bc24d37"
    ]
    names = "anthropic openai openai-responses openai-chat google openrouter "
    names += "deepseek moonshotai zai xai alibaba minimax"
    assert set(names.split()) == {name for name, row in PROVIDERS.items() if not row.yields_to_endpoint}
    requests = [question(f"{name}:m", effort=effort) for name in names.split() for effort in (None, "high")]
    assert (
        digest(keys_through_the_client(requests))
        == "8b40992ef610a969462abb6265c3fb04c25d8ac874cbf533872d2809e66d89fd"
    )
    own = keys_through_the_client([question("openai-chat:m")], base_url="http://localhost:8000/v1")
    assert own == ["ab2f74a2e7b6456ba392d2e3436addc5145e39de4efb267c1ba0ab6c2febc7d8"]


@pytest.mark.parametrize(
    "change",
    [
        {"model": "a:c"},
        {"messages": REQUEST.messages[:1]},
        {"purpose": "filter"},
        {"sample": 2},
        {"effort": "low"},
        {"temperature": 0},
        {"max_tokens": 51},
        {"schema": None},
        {"choices": None},
    ],
)
def test_whatever_can_change_a_reply_changes_the_key(change):
    assert replace(REQUEST, **change).key("w") != REQUEST.key("w") != REQUEST.key("other weights")


@given(st.text(), st.booleans())
def test_labels_cache_marks_and_spellings_of_a_number_leave_the_key_alone(label, cache):
    messages = tuple(replace(message, cache=cache) for message in REQUEST.messages)
    assert replace(REQUEST, label=label, messages=messages, temperature=1.0).key("w") == REQUEST.key("w")


def test_the_address_names_the_weights_unless_a_revision_does():
    def key(url, **options):
        return keys_through_the_client([question("openai-chat:m")], base_url=url, **options)

    assert key("http://localhost:1/v1") == key("http://LocalHost:1/v1/") != key("http://localhost:2/v1")
    assert key("http://localhost:1", revision="a") == key("http://localhost:2", revision="a")
    assert key("http://localhost:1", revision="a") != key("http://localhost:1", revision="b")


def test_a_batched_request_has_the_key_of_a_live_one():
    requests = [question("anthropic:m")]
    assert keys_through_the_client(requests, batch=True) == keys_through_the_client(requests)
