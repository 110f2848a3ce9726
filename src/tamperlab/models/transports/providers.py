"""The hosted providers. Kept apart from their SDKs, which take seconds to import."""

from typing import Literal, NamedTuple

Protocol = Literal["openai-chat", "openai-responses", "anthropic", "google"]


class Provider(NamedTuple):
    protocol: Protocol
    url: str
    """Part of the ledger's key: changing it makes users buy their replies again."""
    key_variables: tuple[str, ...]
    url_variable: str | None = None
    price_list: str | None = None
    """The provider's id in genai-prices."""
    batches: bool = False


_OPENAI = ("https://api.openai.com/v1", ("OPENAI_API_KEY",), "OPENAI_BASE_URL", "openai", True)

PROVIDERS = {
    "anthropic": Provider(
        "anthropic",
        "https://api.anthropic.com",
        ("ANTHROPIC_API_KEY",),
        "ANTHROPIC_BASE_URL",
        "anthropic",
        True,
    ),
    "openai": Provider("openai-responses", *_OPENAI),
    "openai-responses": Provider("openai-responses", *_OPENAI),
    "openai-chat": Provider("openai-chat", *_OPENAI),
}
