"""What calls cost. A price in `tamperlab.toml` comes first, then the list that genai-prices bundles."""

import re
from functools import cache

from tamperlab.models.request import Request, Usage
from tamperlab.models.transports.base import ModelSpec

BATCH_SHARE = 0.5
"""Anthropic, OpenAI and Google all charge half for a batch."""

_SOLD_BY_OPENAI = re.compile(r"gpt-(?!oss)|o\d")


def price(
    spec: ModelSpec, inputs: int, outputs: int, cached: int = 0, written: int = 0, for_an_hour: int = 0
) -> float | None:
    """Dollars, or None where the price is unknown.

    `inputs` includes tokens read from or put in a cache, and `written` those put there `for_an_hour`.
    """
    if spec.input_price is not None and spec.output_price is not None:
        return (inputs * spec.input_price + outputs * spec.output_price) / 1e6
    provider = None if spec.own_endpoint else spec.row
    if provider is None or provider.price_list is None:
        return 0.0 if provider and provider.free and "//ollama.com" not in (spec.base_url or "") else None
    if spec.prefix == "openai-chat" and not _SOLD_BY_OPENAI.match(spec.name):
        return None
    if other_tier(spec) or not _is_listed(spec.name, provider.price_list):
        return None
    import genai_prices

    counts = {
        "cache_read_tokens": cached,
        "cache_write_tokens": written,
        "cache_write_1h_tokens": for_an_hour,
    }
    try:
        usage = genai_prices.Usage(
            input_tokens=inputs, output_tokens=outputs, **{name: it for name, it in counts.items() if it}
        )
        return float(genai_prices.calc_price(usage, spec.name, provider_id=provider.price_list).total_price)
    except (LookupError, ValueError):
        return None


def other_tier(spec: ModelSpec) -> str | None:
    """A `service_tier` that the list's prices do not hold for."""
    tier = str((spec.extra_body or {}).get("service_tier") or "default").lower()
    return None if tier in ("auto", "default", "standard", "standard_only", "on_demand") else tier


@cache
def _is_listed(name: str, provider: str) -> bool:
    """The library remembers the models that it finds, but searches its whole list for each that it lacks."""
    import genai_prices

    try:
        genai_prices.calc_price(
            genai_prices.Usage(input_tokens=1, output_tokens=1), name, provider_id=provider
        )
    except (LookupError, ValueError):
        return False
    return True


def priced(
    spec: ModelSpec, usage: Usage, written: int = 0, share: float = 1.0, for_an_hour: int = 0
) -> Usage:
    if usage.cost is not None or usage.input_tokens is None or usage.output_tokens is None:
        return usage
    cost = price(
        spec, usage.input_tokens, usage.output_tokens, usage.cached_tokens or 0, written, for_an_hour
    )
    return usage if cost is None else usage.model_copy(update={"cost": cost * share})


def likely_tokens(request: Request) -> int:
    """No tokenizer is at hand for most providers; English prose runs to about four bytes a token."""
    return sum(len(message.text.encode(errors="replace")) // 4 + 4 for message in request.messages)
