"""What stands behind `Client.ask`: one way to reach one model."""

from dataclasses import dataclass
from typing import Literal

from tamperlab.models.request import Reply, Request, Usage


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

    @property
    def prefix(self) -> str:
        return self.model.partition(":")[0]

    @property
    def name(self) -> str:
        return self.model.partition(":")[2]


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

    def check(self) -> None:
        """Raise `InputError` if no call could work. Runs before any money is spent, but not in a dry run."""

    def weights(self) -> str:
        """Which weights answer. It is part of the ledger's key, and is asked for once in a run."""
        return f"revision:{self.spec.revision}" if self.spec.revision else self.spec.provider

    def prepare(self, request: Request) -> Request:
        """The request with this transport's defaults, before its key is taken. May raise `InputError`."""
        return request

    async def send(self, request: Request) -> Reply:
        """One attempt. Raises `Failure` or `TooLong`; retries, limits and the ledger are the client's."""
        raise NotImplementedError

    async def close(self) -> None:
        pass
