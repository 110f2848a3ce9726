"""What calls cost. A price in `tamperlab.toml` comes first, then the list that genai-prices bundles."""

from tamperlab.models.request import Request
from tamperlab.models.transports.base import ModelSpec
from tamperlab.models.transports.providers import PROVIDERS

BATCH_SHARE = 0.5
"""Anthropic, OpenAI and Google all charge half for a batch."""


def price(spec: ModelSpec, inputs: int, outputs: int, cached: int = 0, written: int = 0) -> float | None:
    """Dollars, or None where the price is unknown. `inputs` includes tokens read from or put in a cache."""
    if spec.input_price is not None and spec.output_price is not None:
        return (inputs * spec.input_price + outputs * spec.output_price) / 1e6
    provider = PROVIDERS.get(spec.prefix)
    if provider is None or provider.price_list is None:
        return None
    import genai_prices

    usage = genai_prices.Usage(
        input_tokens=inputs, output_tokens=outputs, cache_read_tokens=cached, cache_write_tokens=written
    )
    try:
        return float(genai_prices.calc_price(usage, spec.name, provider_id=provider.price_list).total_price)
    except (LookupError, ValueError):
        return None


def likely_tokens(request: Request) -> int:
    """No tokenizer is at hand for most providers; English prose runs to about four bytes a token."""
    return sum(len(message.text.encode(errors="replace")) // 4 + 4 for message in request.messages)
