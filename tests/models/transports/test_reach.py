"""Each provider's address, key and quirks. Every call goes to loopback, with made-up credentials."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from tamperlab.errors import InputError
from tamperlab.models.config import load_config, resolve
from tamperlab.models.options import CallOptions
from tamperlab.models.request import Message
from tamperlab.models.transports.registry import open_transport
from tests.support import protocols
from tests.support.asking import ask_all, ask_one, question
from tests.support.server import MODELS, Answer, Raw

DEEPSEEK = "deepseek:deepseek-v4-pro"
KEY, BEARER = "sk-test-secret", {"authorization": "Bearer sk-test-secret"}
PROJECT = "/v1/projects/lab/locations/global/publishers"


@pytest.fixture(autouse=True)
def no_cloud_account(monkeypatch):
    for name in ("AWS_REGION", "AWS_DEFAULT_REGION", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "OLLAMA_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    for name in ("CLOUD_PROJECT", "CLOUD_LOCATION", "APPLICATION_CREDENTIALS", "VERTEX_BASE_URL"):
        monkeypatch.delenv(f"GOOGLE_{name}", raising=False)
    monkeypatch.delenv("AZURE_OPENAI_ENDPOINT", raising=False)


def configure(text):
    Path("tamperlab.toml").write_text(text, encoding="utf-8")


def transport_of(model, models=(), **options):
    return open_transport(resolve(model, models or [model], CallOptions(**options), load_config()))


@pytest.mark.parametrize(
    ("model", "path", "header"),
    [
        ("azure:gpt-4.1", "/openai/v1/chat/completions", {"api-key": KEY}),
        ("bedrock:openai.gpt-oss-120b-1:0", "/openai/v1/chat/completions", BEARER),
        ("bedrock:us.anthropic.claude-opus-5", "/anthropic/v1/messages", {"x-api-key": KEY}),
        (
            "vertex:gemini-3.1-pro-preview",
            f"{PROJECT}/google/models/gemini-3.1-pro-preview:generateContent",
            {"x-goog-api-key": KEY},
        ),
        ("vertex:claude-opus-5", f"{PROJECT}/anthropic/models/claude-opus-5:rawPredict", {}),
        ("ollama:qwen3:8b", "/v1/chat/completions", {}),
        ("together:meta-llama/Llama-3.3-70B-Instruct-Turbo", "/chat/completions", BEARER),
        ("groq:openai/gpt-oss-120b", "/chat/completions", BEARER),
        ("fireworks:accounts/fireworks/models/gpt-oss-120b", "/chat/completions", BEARER),
        ("mistral:mistral-large-latest", "/chat/completions", BEARER),
    ],
)
def test_each_provider_is_called_at_its_path_with_its_key(model, path, header, ask, monkeypatch):
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "lab")
    reply, (call,) = ask(model, "fine", effort="low")
    assert (reply.text, reply.effort, call.path, call.model) == ("fine", "low", path, model.partition(":")[2])
    assert header.items() <= call.headers.items()
    if model.startswith("ollama"):
        assert reply.usage.cost == 0


@pytest.mark.parametrize(
    ("model", "variables", "address"),
    [
        ("azure:d", {"AZURE_OPENAI_ENDPOINT": "https://lab.example/"}, "https://lab.example/openai/v1"),
        (
            "bedrock:m",
            {"AWS_REGION": "eu-west-1"},
            "https://bedrock-runtime.eu-west-1.amazonaws.com/openai/v1",
        ),
        (
            "vertex:m",
            {"GOOGLE_CLOUD_PROJECT": "lab", "GOOGLE_CLOUD_LOCATION": "us-east5"},
            "https://us-east5-aiplatform.googleapis.com/v1/projects/lab/locations/us-east5",
        ),
        ("ollama:m", {}, "http://localhost:11434/v1"),
    ],
)
def test_a_clouds_address_comes_from_its_usual_variables(model, variables, address, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert transport_of(model).weights() == f"endpoint:{address}"


@pytest.mark.parametrize(
    ("model", "cure"),
    [("azure:d", "AZURE_OPENAI_ENDPOINT"), ("bedrock:m", "AWS_REGION"), ("vertex:m", "GOOGLE_CLOUD_API_KEY")],
)
def test_a_missing_cloud_setting_is_named(model, cure, monkeypatch):
    monkeypatch.delenv("GOOGLE_CLOUD_API_KEY", raising=False)
    with pytest.raises(InputError, match=cure):
        transport_of(model).check()


def test_vertex_signs_in_once_with_the_named_file(serve, monkeypatch):
    renewals = []
    account = SimpleNamespace(
        valid=True, refresh=renewals.append, apply=lambda headers: headers.update(BEARER)
    )
    monkeypatch.setattr("google.auth.default", lambda scopes: (account, None))
    Path("account.json").touch()
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", "account.json")
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "lab")
    server = serve()
    ask_all([question("vertex:claude-opus-5", text, effort="high") for text in "ab"], base_url=server.url)
    assert [call.headers["authorization"] for call in server.calls] == [BEARER["authorization"]] * 2
    assert (len(renewals), "anthropic_version" in server.calls[0].body) == (1, True)


@pytest.mark.parametrize("protocol", ["", 'protocol = "openai-chat"'])
def test_an_endpoint_that_has_a_providers_name_stays_the_users_own(protocol, serve):
    server = serve()
    configure(f'[endpoints.groq]\nbase_url = "{server.url}"\n{protocol}')
    transport = transport_of("groq:m")
    assert (transport.weights(), transport.prepare(question("groq:m")).max_tokens) == (
        f"endpoint:{server.url}",
        None,
    )
    ask_one(question("groq:m"))
    assert "authorization" not in server.calls[0].headers


@pytest.mark.parametrize(
    ("model", "field", "bounded"),
    [
        ("zai:glm-5.3", "max_tokens", True),
        (DEEPSEEK, "max_tokens", True),
        ("ollama:m", "max_tokens", True),
        ("openai-chat:mine", "max_tokens", True),
        ("alibaba:qwen3.7-max", "max_completion_tokens", True),
        ("xai:grok-4.7", "max_completion_tokens", False),
        ("openrouter:x-ai/grok-4.7", "max_tokens", False),
    ],
)
def test_each_provider_gets_the_limit_that_it_honours(model, field, bounded, ask):
    _, (call,) = ask(model, "fine", max_tokens=77)
    assert {name: value for name, value in call.body.items() if name.startswith("max")} == {field: 77}
    assert transport_of(model).bounded is bounded


@pytest.mark.parametrize(
    ("model", "levels", "in_force"),
    [
        (DEEPSEEK, ("medium", "high", "xhigh"), "high"),
        (DEEPSEEK, ("minimal", "low"), "low"),
        ("moonshotai:kimi-k3", ("medium", "high"), "high"),
        ("moonshotai:kimi-k3", ("xhigh", "max"), "max"),
        ("alibaba:qwen3.7-max", ("low", "max"), "on"),
        ("minimax:m", ("none", "high"), None),
        (MODELS["google"], ("high", "max"), "high"),
    ],
)
def test_levels_that_a_model_cannot_tell_apart_are_one_request(model, levels, in_force, ask):
    transport = transport_of(model)
    assert len({transport.in_force(transport.prepare(question(model, effort=it))) for it in levels}) == 1
    assert ask(model, "fine", effort=levels[0])[0].effort == in_force


@pytest.mark.parametrize(
    ("model", "effort", "in_force"),
    [(DEEPSEEK, None, None), (DEEPSEEK, "none", 0.2), ("moonshotai:kimi-k3", "low", None)],
)
def test_a_temperature_that_has_no_effect_is_dropped_with_a_warning(model, effort, in_force, ask, caplog):
    reply, (call,) = ask(model, "fine", effort=effort, temperature=0.2)
    assert reply.temperature == call.body.get("temperature") == in_force
    assert ("ignores --temperature" in caplog.text) == (in_force is None)


def test_openrouters_host_and_bill_are_recorded_and_its_cache_is_marked(serve, caplog):
    def script(call):
        body = protocols.chat(Answer("fine"), call.model)
        return Raw(body | {"provider": call.prompt[-1], "usage": body["usage"] | {"cost": 0.25}})

    server, asked = serve(script), question("openrouter:anthropic/claude-opus-5")
    requests = [replace(asked, messages=(Message("user", "p", True), Message("user", it))) for it in "XY"]
    replies, _ = ask_all(requests, base_url=server.url)
    assert [(reply.host, reply.usage.cost) for reply in replies] == [("X", 0.25), ("Y", 0.25)]
    assert "several hosts" in caplog.text
    assert "cache_control" in server.calls[0].body["messages"][0]["content"][0]


@pytest.mark.parametrize("model", MODELS.values())
def test_extra_body_is_sent_and_enters_the_key(model, serve):
    server = serve()
    for text in ("", "extra_body = {}", *(f"extra_body = {{a = {{seed = {n}}}}}" for n in (1, 2, 1))):
        configure(f'[models."{model}"]\n{text}')
        ask_one(question(model), base_url=server.url)
    assert [call.body.get("a") for call in server.calls] == [None, {"seed": 1}, {"seed": 2}]


def test_extra_body_is_merged_into_our_tables(ask):
    configure(
        "[endpoints.google]\nextra_body.generationConfig = {topK = 1, seed = 1}\n"
        f'[models."{MODELS["google"]}"]\nextra_body.generationConfig.seed = 2'
    )
    sent = ask(MODELS["google"], "fine")[1][0].body["generationConfig"]
    assert {"topK": 1, "seed": 2, "maxOutputTokens": 16_000}.items() <= sent.items()


@pytest.mark.parametrize("field", ["max_tokens", "n", "model", "models", "generationConfig.maxOutputTokens"])
def test_extra_body_cannot_change_the_model_or_lift_the_limit(field):
    configure(f'[models."xai:m"]\nextra_body.{field} = 2')
    with pytest.raises(InputError, match="would change the model"):
        load_config()


@pytest.mark.parametrize(
    ("revision", "tags"),
    [
        ("step=4000", ["step=4000", "step=4000"]),
        ("xai:a=step=1", ["step=1", None]),
        (["ollama:b:8b=two", "all"], ["all", "two"]),
        (["a=one", "b:8b=two"], ["one", "two"]),
        ("a=one", ["one", None]),
    ],
)
def test_a_revision_tags_every_model_or_the_one_that_it_names(revision, tags):
    models = ["xai:a", "ollama:b:8b"]
    assert [transport_of(model, models, revision=revision).spec.revision for model in models] == tags
