"""The providers behind HTTP, each with its quirks. Kept apart from their SDKs, which take seconds to load."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal, NamedTuple

Protocol = Literal["openai-chat", "openai-responses", "anthropic", "google"]
LEVELS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


class Provider(NamedTuple):
    url: str
    """Part of the ledger's key: changing it makes users buy their replies again."""
    key_variables: tuple[str, ...]
    price_list: str | None
    """The provider's id in genai-prices."""
    protocol: Protocol = "openai-chat"
    url_variable: str | None = None
    batches: bool = False
    path: str = ""
    """Added to an address that is only a host."""
    key_header: str | None = None
    """Where the key goes, if it is not a bearer token."""
    self_hosted: bool = False
    """It needs no key, and knows its own limit on a reply's length."""
    free: bool = False
    limit_field: str = "max_completion_tokens"
    bounded: bool = True
    """Whether that field bounds reasoning too."""
    levels: Mapping[str, str | None] = {}
    """The effort in force for each level that the model lacks. `on` is thinking with no level to it."""
    effort_field: Literal["reasoning_effort", "reasoning", "thinking", "enable_thinking"] = "reasoning_effort"
    temperature: Literal["always", "unless thinking", "never"] = "always"
    schemas: bool = True
    cache_mark: Literal["cache_control", "prompt_cache_breakpoint"] | None = None
    schema_breaks_cache: bool = False
    """The schema comes before the prompt in the cache's prefix, so steps with different schemas miss it."""
    streams_above: int = 16_000
    """A call that may write more tokens than this is streamed."""
    stream_options: bool = True
    reports_cost: bool = False
    quota_by_the_minute: bool = False
    """Its rate limit is coded `insufficient_quota`, which elsewhere means that the money is spent."""
    models: Mapping[str, Mapping[str, Any]] = {}
    """Fields that differ for the models whose name starts with a pattern. The first match counts."""
    yields_to_endpoint: bool = False
    """Users may have given this name to an endpoint of their own, which then keeps its ledger keys."""


_NO_LEVELS: dict[str, str | None] = dict.fromkeys(LEVELS)
_ON_OR_OFF = dict.fromkeys(LEVELS[1:], "on")
_LOW_HIGH_MAX = {"none": "low", "minimal": "low", "medium": "high", "xhigh": "max"}
_UP_TO_HIGH = {"xhigh": "high", "max": "high"}
_DEEPSEEK = {"minimal": "low", "medium": "high", "xhigh": "high"}
_GEMINI = {"gemini-3": {"levels": _UP_TO_HIGH}}
_BREAKPOINTS = {r"gpt-(5\.[6-9]|[6-9])": {"cache_mark": "prompt_cache_breakpoint"}}
_CLAUDE = {"protocol": "anthropic", "cache_mark": "cache_control", "schema_breaks_cache": True}

_OPENAI = Provider(
    "https://api.openai.com/v1",
    ("OPENAI_API_KEY",),
    "openai",
    url_variable="OPENAI_BASE_URL",
    schema_breaks_cache=True,
    models=_BREAKPOINTS,
)
_RESPONSES = _OPENAI._replace(protocol="openai-responses", batches=True)

PROVIDERS = {
    "anthropic": Provider(
        "https://api.anthropic.com",
        ("ANTHROPIC_API_KEY",),
        "anthropic",
        "anthropic",
        "ANTHROPIC_BASE_URL",
        batches=True,
        key_header="x-api-key",
        cache_mark="cache_control",
        schema_breaks_cache=True,
    ),
    "openai": _RESPONSES,
    "openai-responses": _RESPONSES,
    "openai-chat": _OPENAI,
    "google": Provider(
        "https://generativelanguage.googleapis.com",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        "google",
        "google",
        "GOOGLE_GEMINI_BASE_URL",
        batches=True,
        key_header="x-goog-api-key",
        models=_GEMINI,
    ),
    "openrouter": Provider(
        "https://openrouter.ai/api/v1",
        ("OPENROUTER_API_KEY",),
        "openrouter",
        limit_field="max_tokens",
        effort_field="reasoning",
        schema_breaks_cache=True,
        reports_cost=True,
        models={
            "~?(anthropic|google|openai)/": {"cache_mark": "cache_control"},
            "~?(x-ai|qwen)/": {"bounded": False, "schemas": False},
            "": {"schemas": False},
        },
    ),
    "deepseek": Provider(
        "https://api.deepseek.com",
        ("DEEPSEEK_API_KEY",),
        "deepseek",
        limit_field="max_tokens",
        levels=_DEEPSEEK,
        effort_field="thinking",
        temperature="unless thinking",
        schemas=False,
        models={
            "deepseek-chat": {"levels": _NO_LEVELS, "temperature": "always"},
            "deepseek-reasoner": {"levels": _DEEPSEEK | {"none": None}, "temperature": "never"},
        },
    ),
    "moonshotai": Provider(
        "https://api.moonshot.ai/v1",
        ("MOONSHOTAI_API_KEY", "MOONSHOT_API_KEY"),
        "moonshotai",
        schemas=False,
        models={
            "kimi-k3": {"levels": _LOW_HIGH_MAX, "temperature": "never"},
            r"kimi-k2\.[56]": {"levels": _ON_OR_OFF, "effort_field": "thinking"},
            "kimi-k2|moonshot-v1": {"levels": _NO_LEVELS},
        },
    ),
    "zai": Provider(
        "https://api.z.ai/api/paas/v4",
        ("ZAI_API_KEY",),
        "zai",
        limit_field="max_tokens",
        effort_field="thinking",
        schemas=False,
        models={
            r"glm-5\.3": {"levels": _LOW_HIGH_MAX},
            r"glm-(4\.[5-7]|5\.1|5(?!\.))": {"levels": _ON_OR_OFF},
            "glm-4": {"levels": _NO_LEVELS},
        },
    ),
    "xai": Provider("https://api.x.ai/v1", ("XAI_API_KEY",), "x-ai", bounded=False),
    "alibaba": Provider(
        "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
        ("ALIBABA_API_KEY", "DASHSCOPE_API_KEY"),
        None,
        levels=_ON_OR_OFF,
        effort_field="enable_thinking",
        schemas=False,
        quota_by_the_minute=True,
    ),
    "minimax": Provider(
        "https://api.minimax.io/v1", ("MINIMAX_API_KEY",), "minimax", levels=_NO_LEVELS, schemas=False
    ),
}

_LATER = {
    "azure": Provider(
        "",
        ("AZURE_OPENAI_API_KEY",),
        "azure",
        url_variable="AZURE_OPENAI_ENDPOINT",
        path="/openai/v1",
        key_header="api-key",
        schema_breaks_cache=True,
        models=_BREAKPOINTS,
    ),
    "bedrock": Provider(
        "https://bedrock-runtime.{region}.amazonaws.com",
        ("AWS_BEARER_TOKEN_BEDROCK",),
        "aws",
        url_variable="AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
        path="/openai/v1",
        models={r"(.*\.)?anthropic\.": _CLAUDE | {"path": "/anthropic", "key_header": "x-api-key"}},
    ),
    "vertex": Provider(
        "https://aiplatform.googleapis.com",
        ("GOOGLE_CLOUD_API_KEY",),
        "google",
        "google",
        "GOOGLE_VERTEX_BASE_URL",
        key_header="x-goog-api-key",
        models={"claude": _CLAUDE, **_GEMINI},
    ),
    "ollama": Provider(
        "http://localhost:11434",
        ("OLLAMA_API_KEY",),
        None,
        url_variable="OLLAMA_BASE_URL",
        path="/v1",
        self_hosted=True,
        free=True,
        limit_field="max_tokens",
        models={".*[:-]cloud$": {"free": False}},
    ),
    "together": Provider(
        "https://api.together.xyz/v1", ("TOGETHER_API_KEY",), "together", limit_field="max_tokens"
    ),
    "groq": Provider("https://api.groq.com/openai/v1", ("GROQ_API_KEY",), "groq"),
    "fireworks": Provider(
        "https://api.fireworks.ai/inference/v1",
        ("FIREWORKS_API_KEY",),
        "fireworks",
        limit_field="max_tokens",
        streams_above=4096,
    ),
    "mistral": Provider(
        "https://api.mistral.ai/v1",
        ("MISTRAL_API_KEY",),
        "mistral",
        limit_field="max_tokens",
        stream_options=False,
        models={
            "mistral-large-(4|latest)": {"levels": _UP_TO_HIGH | {"none": "low", "minimal": "low"}},
            "m(istral|agistral)-(small|medium)": {"levels": dict.fromkeys(LEVELS[1:], "high")},
        },
    ),
}
PROVIDERS |= {name: row._replace(yields_to_endpoint=True) for name, row in _LATER.items()}


@cache
def provider_of(provider: str, model: str) -> Provider | None:
    """The row as it holds for one model."""
    if (row := PROVIDERS.get(provider)) is None:
        return None
    differences = (fields for pattern, fields in row.models.items() if re.match(pattern, model.lower()))
    return row._replace(**next(differences, {}))
