"""What stands behind `Client.ask`: one way to reach one model."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from tamperlab.models.request import Reply, Request, Usage
from tamperlab.models.transports.providers import LEVELS, Provider, provider_of
from tamperlab.models.transports.settings import effort_in

log = logging.getLogger(__name__)


def usual_limit(effort: str | None) -> int:
    """The default `max_tokens`. Part of the ledger's key: changing it makes users buy their replies again."""
    return 32_000 if effort in ("high", "xhigh", "max") else 16_000


@dataclass(frozen=True, kw_only=True)
class ModelSpec:
    """A model and its settings. It holds no secret, so a worker can build the transport from a copy."""

    model: str
    provider: str
    """The name's prefix, or the protocol of the endpoint that the prefix names in `tamperlab.toml`."""
    base_url: str | None = None
    api_key_env: str | None = None
    revision: str | None = None
    temperature: float | None = None
    max_tokens: int | None = None
    effort: str | None = None
    timeout: float | None = None
    context_tokens: int | None = None
    input_price: float | None = None
    output_price: float | None = None
    extra_body: Mapping[str, Any] | None = field(default=None, hash=False)

    @property
    def prefix(self) -> str:
        return self.model.partition(":")[0]

    @property
    def name(self) -> str:
        return self.model.partition(":")[2]

    @property
    def own_endpoint(self) -> bool:
        """Whether the prefix names a server in `tamperlab.toml`, and not a provider."""
        return self.prefix != self.provider

    @cached_property
    def fixed_effort(self) -> str | None:
        """The level that `extra_body` sets, whichever is asked for."""
        level = effort_in(dict(self.extra_body or {}))
        return level if level in LEVELS else None

    @cached_property
    def row(self) -> Provider | None:
        """The provider's quirks as they hold for this model and address. None if it is not behind HTTP."""
        row = provider_of(self.provider, self.name)
        elsewhere = row and self.prefix == "openai-chat" and self.base_url not in (None, row.url)
        if row is None or not (self.own_endpoint or elsewhere):
            return row
        if row.protocol != "openai-chat":
            return row._replace(self_hosted=True)
        # Self-hosted servers tend to ignore the limit's newer name, and their caches hold no schema.
        gateway = row.cache_mark is not None
        return row._replace(self_hosted=True, limit_field="max_tokens", schema_breaks_cache=gateway)


class Failure(Exception):
    """A call gave no reply. It is never stored.

    `passing`, `busy` (a rate limit) and `unreachable` (no connection was made) are tried again; `call` fails
    this request alone; `model` stops every call to the model. `retry_after` pauses the whole provider.
    `usage` is set where the attempt may be billed, and its parts are None where the provider did not say.
    """

    def __init__(
        self,
        scope: Literal["passing", "busy", "unreachable", "call", "model"],
        detail: str,
        retry_after: float | None = None,
        usage: Usage | None = None,
    ) -> None:
        super().__init__(scope, detail, retry_after, usage)
        self.scope = scope
        self.detail = detail
        self.retry_after = retry_after
        self.usage = usage

    def __str__(self) -> str:
        return self.detail


class Transport:
    """Building one is cheap and reaches nothing: a run that the ledger answers never calls `send`."""

    concurrency = 16
    """Calls in flight, unless the user sets another number."""
    free = False
    """Whether calls are known to cost nothing."""
    bounded = True
    """Whether `max_tokens` bounds all the output that is billed, reasoning included."""

    def __init__(self, spec: ModelSpec) -> None:
        self.spec = spec
        self._warned: set[str] = set()

    def check(self) -> None:
        """Raise `InputError` if no call could work. Runs before any money is spent, but not in a dry run."""

    def weights(self) -> str:
        """Which weights answer. It is part of the ledger's key, and is asked for once in a run."""
        return f"revision:{self.spec.revision}" if self.spec.revision else self.spec.provider

    def prepare(self, request: Request) -> Request:
        """The request with this transport's defaults, before its key is taken. May raise `InputError`."""
        return request

    def effort_in_force(self, effort: str | None) -> str | None:
        """The level at which the model really works, as far as that is known without a call."""
        return self.spec.row.levels.get(effort, effort) if self.spec.row and effort else effort

    def in_force(self, request: Request) -> Request:
        """One prepared request for all those that the model cannot tell apart, so that it is bought once."""
        if not (self.spec.row and (request.effort or request.temperature is not None)):
            return request
        sent = self.as_sent(request)
        alike = [level for level in (sent.effort, "high") if self.effort_in_force(level) == sent.effort]
        effort = next((level for level in alike if level in LEVELS and request.effort), request.effort)
        if request.effort and (fixed := self.spec.fixed_effort):
            effort = None if fixed == "none" else fixed
        usual = self.spec.max_tokens is None and request.max_tokens == usual_limit(request.effort)
        return replace(sent, effort=effort, max_tokens=usual_limit(effort) if usual else request.max_tokens)

    def as_sent(self, request: Request) -> Request:
        """The request with the effort in force, and without a temperature that would have no effect."""
        effort, temperature = self.effort_in_force(request.effort), request.temperature
        rule = self.spec.row.temperature if self.spec.row else "always"
        if temperature is not None and rule != "always" and (rule == "never" or effort != "none"):
            when = "" if rule == "never" else " while it thinks (--effort none stops that)"
            self.warn_once(f"{self.spec.model} ignores --temperature{when}, so none is sent.")
            temperature = None
        return replace(request, effort=effort, temperature=temperature)

    def warn_once(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            log.warning("%s", text)

    async def send(self, request: Request) -> Reply:
        """One attempt. Raises `Failure` or `TooLong`; retries, limits and the ledger are the client's."""
        raise NotImplementedError

    async def close(self) -> None:
        pass
