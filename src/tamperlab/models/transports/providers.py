"""The hosted providers. Kept apart from their SDKs, which take seconds to import."""

from typing import Literal, NamedTuple

Protocol = Literal["openai-chat", "openai-responses", "anthropic", "google"]


class Provider(NamedTuple):
    url: str
    """Part of the ledger's key: changing it makes users buy their replies again."""
    key_variables: tuple[str, ...]
    price_list: str | None
    """The provider's id in genai-prices."""
    model_class: str | None = None
    """pydantic-ai's class for it. With none, it is a plain OpenAI-compatible server."""
    url_variable: str | None = None
    batches: bool = False


_OPENAI = ("https://api.openai.com/v1", ("OPENAI_API_KEY",), "openai")
_RESPONSES = Provider(*_OPENAI, "openai:OpenAIResponsesModel", "OPENAI_BASE_URL", batches=True)

PROVIDERS = {
    "anthropic": Provider(
        "https://api.anthropic.com",
        ("ANTHROPIC_API_KEY",),
        "anthropic",
        "anthropic:AnthropicModel",
        "ANTHROPIC_BASE_URL",
        batches=True,
    ),
    "openai": _RESPONSES,
    "openai-responses": _RESPONSES,
    "openai-chat": Provider(*_OPENAI, url_variable="OPENAI_BASE_URL"),
    "google": Provider(
        "https://generativelanguage.googleapis.com",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        "google",
        "google:GoogleModel",
        "GOOGLE_GEMINI_BASE_URL",
        batches=True,
    ),
    "openrouter": Provider(
        "https://openrouter.ai/api/v1", ("OPENROUTER_API_KEY",), "openrouter", "openrouter:OpenRouterModel"
    ),
    "deepseek": Provider(
        "https://api.deepseek.com", ("DEEPSEEK_API_KEY",), "deepseek", "openai:OpenAIChatModel"
    ),
    "moonshotai": Provider(
        "https://api.moonshot.ai/v1",
        ("MOONSHOTAI_API_KEY", "MOONSHOT_API_KEY"),
        "moonshotai",
        "openai:OpenAIChatModel",
    ),
    "zai": Provider("https://api.z.ai/api/paas/v4", ("ZAI_API_KEY",), "zai", "zai:ZaiModel"),
    "xai": Provider("https://api.x.ai/v1", ("XAI_API_KEY",), "x-ai"),
    "alibaba": Provider(
        "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
        ("ALIBABA_API_KEY", "DASHSCOPE_API_KEY"),
        None,
    ),
    "minimax": Provider("https://api.minimax.io/v1", ("MINIMAX_API_KEY",), "minimax"),
}
