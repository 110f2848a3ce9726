from pathlib import Path

import pytest

from tamperlab.errors import InputError
from tamperlab.models.config import load_config, resolve
from tamperlab.models.options import CallOptions
from tests.support.asking import ask_one, question

TEXT = """
[endpoints.lab]
base_url = "http://localhost:8000/v1/"

[models."lab:judge"]
max_tokens = 100
temperature = 0.5
effort = "High"

[build]
writer = "lab:judge"
checkers = "lab:judge"
"""


def test_flags_override_the_file_which_may_come_from_notepad():
    Path("tamperlab.toml").write_text(TEXT, encoding="utf-8-sig", newline="\r\n")
    config = load_config()
    spec = resolve("lab:judge", [], CallOptions(temperature=0), config)
    assert (spec.provider, spec.base_url) == ("openai-chat", "http://localhost:8000/v1")
    assert (spec.max_tokens, spec.temperature, spec.effort) == (100, 0, "high")
    assert (config.build.writer, config.build.checkers) == ("lab:judge", ["lab:judge"])


def test_base_url_beside_a_generic_model_leaves_other_providers_where_they_are():
    models, options = ["openai-chat:mine", "anthropic:x"], CallOptions(base_url="http://localhost:1")
    urls = [resolve(model, models, options, load_config()).base_url for model in models]
    assert urls == ["http://localhost:1", None]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[models", "not valid TOML"),
        ('[models."a:b"]\nmax_token = 3', "max_token: no such setting"),
        ('[models."a:b"]\nconcurrency = 0', "concurrency: input should be greater than 0"),
        ('[models."a:b"]\ninput_price = 1', "both input_price and output_price"),
        ("[models.b]", "whole name"),
        ("[endpoints.lab]", "needs a base_url"),
        ('[endpoints.lab]\nbase_url = "localhost:8000"', "whole address"),
        ('[endpoints.lab]\nbase_url = "http://me:sk-1@localhost"', "no password"),
        ('[endpoints.openai]\napi_key_env = "sk-1"', "api_key_env"),
    ],
)
def test_a_bad_file_is_named_with_the_cause_and_no_secret(text, message):
    Path("tamperlab.toml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=rf"tamperlab\.toml.*{message}") as caught:
        load_config()
    assert "sk-1" not in str(caught.value)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("gpt-5", {}, "PROVIDER:NAME"),
        ("openai:", {}, "PROVIDER:NAME"),
        ("nobody:x", {}, "anthropic"),
        ("openai-chat:x", {}, "--base-url"),
        ("openai-chat:x", {"batch": True, "base_url": "http://127.0.0.1:1"}, "--batch works with"),
        ("files:x", {"effort": "hard"}, "--effort hard"),
        ("files:x", {"concurrency": 0}, "--concurrency"),
        ("files:x", {"max_cost": float("nan")}, "--max-cost"),
        ("files:x", {"config": "gone.toml"}, "gone.toml"),
    ],
)
def test_a_bad_name_or_flag_is_refused(model, options, message):
    with pytest.raises(InputError, match=message):
        ask_one(question(model), **options)


def test_the_file_in_the_docs_loads():
    page = (Path(__file__).parents[2] / "docs" / "models.md").read_text(encoding="utf-8")
    Path("tamperlab.toml").write_text(page.split("```toml")[1].split("```")[0], encoding="utf-8")
    assert load_config().models["lab:judge"].revision == "step-4000"
