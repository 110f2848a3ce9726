"""What all models behind HTTP share: an address, a key, a limit on the reply's length, and one way to ask."""

import json
import os
import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from tamperlab.errors import InputError
from tamperlab.models.prices import other_tier
from tamperlab.models.request import Reply, Request, Usage
from tamperlab.models.transports.base import Failure, ModelSpec, Transport, usual_limit
from tamperlab.models.transports.failures import read_error, rejects_schema
from tamperlab.models.transports.providers import PROVIDERS
from tamperlab.models.transports.replies import read_reply, usage_of
from tamperlab.models.transports.settings import effort_in, temperature_in
from tamperlab.seeding import digest

if TYPE_CHECKING:
    from tamperlab.models.transports.connection import Connection

TIMEOUT = 1800.0
_STREAMING = re.compile(r"\bstream(ing|_options)?\b", re.IGNORECASE)


class Call(NamedTuple):
    address: str
    body: dict[str, Any]
    headers: dict[str, str]


class RemoteTransport(Transport):
    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        self.provider = spec.row or PROVIDERS[spec.provider]
        self.url = spec.base_url or self.provider.url
        if not urlsplit(self.url).path:
            self.url += self.provider.path
        self.timeout = spec.timeout or TIMEOUT
        self.bounded = self.provider.bounded
        self._connection: Connection | None = None
        self._hosts: set[str] = set()

    def api_key(self) -> str | None:
        """Read where the call is made, so it never crosses a cluster. Endpoints get no provider's key."""
        names = () if self.spec.own_endpoint else self.provider.key_variables
        names = (self.spec.api_key_env,) if self.spec.api_key_env else names
        for name in names:
            if key := os.environ.get(name, "").strip():
                if not (key.isascii() and key.isprintable()):
                    raise InputError(f"{name} holds characters that no API key has. Set it again.")
                return key
        if self.spec.api_key_env:
            raise InputError(f"{self.spec.model} needs an API key. Set the variable that api_key_env names.")
        if not self.provider.self_hosted:
            other = ", or name your own server with --base-url" if self.spec.prefix == "openai-chat" else ""
            raise InputError(f"{self.spec.model} needs an API key. Set {names[0]}{other}.")
        return None

    def check(self) -> None:
        self.api_key()
        if (tier := other_tier(self.spec)) and self.spec.input_price is None:
            self.warn_once(
                f"The price of {self.spec.model} with service_tier {tier!r} is not known. Set input_price "
                "and output_price for it in tamperlab.toml."
            )

    def weights(self) -> str:
        weights = super().weights() if self.spec.revision else f"endpoint:{self.url}"
        return f"{weights} extra_body:{digest(self.spec.extra_body)}" if self.spec.extra_body else weights

    def prepare(self, request: Request) -> Request:
        if request.choices:
            raise InputError(f"--forced-choice needs a local: model, and {request.model} is not one.")
        # A self-hosted server knows its own limit, and refuses every call that asks for more.
        if request.max_tokens or (self.provider.self_hosted and self.provider.protocol == "openai-chat"):
            return request
        return replace(request, max_tokens=usual_limit(request.effort))

    async def call_for(self, request: Request, stream: bool) -> Call:
        raise NotImplementedError

    async def credentials(self) -> dict[str, str]:
        key, header = self.api_key(), self.provider.key_header
        return {header or "Authorization": key if header else f"Bearer {key}"} if key else {}

    async def send(self, request: Request) -> Reply:
        if self._connection is None:
            from tamperlab.models.transports.connection import Connection

            self._connection = Connection(self.url, self.provider.protocol, self.timeout)
        request = self.as_sent(request)
        while True:
            row = self.provider
            cached = any(message.cache for message in request.messages)
            # The prompt holds the schema anyway.
            native = bool(request.schema) and row.schemas and not (cached and row.schema_breaks_cache)
            stream = (request.max_tokens or 0) > row.streams_above
            call = await self.call_for(request if native else replace(request, schema=None), stream)
            answer = await self._connection.post(
                call.address, call.body, call.headers | await self.credentials()
            )
            if answer.status == 200:
                return self._read(answer.body, request, call.body)
            body = json.loads(self.without_key(json.dumps(answer.body)))
            # Each of these changes is made once, so the loop ends.
            complaint = str(body) if answer.status in (400, 422) else ""
            if native and rejects_schema(answer.status, body):
                self.provider = self.provider._replace(schemas=False)
            elif stream and _STREAMING.search(complaint):
                self.provider = self.provider._replace(streams_above=2**63)
            elif row.cache_mark and "prompt_cache_" in complaint:
                self.provider = self.provider._replace(cache_mark=None)
            elif row.limit_field == "max_tokens" and "use 'max_completion_tokens'" in complaint.lower():
                self.provider = self.provider._replace(limit_field="max_completion_tokens")
            else:
                usage = self._usage_in(body)
                return read_error(
                    answer.status, body, request, answer.retry_after, usage, row.quota_by_the_minute
                )

    def _read(self, body: Any, request: Request, sent: dict[str, Any]) -> Reply:
        try:
            reply = read_reply(self.provider.protocol, body, request, self.spec)
        except Failure as failure:
            detail = self.without_key(failure.detail)
            raise Failure(failure.scope, detail, failure.retry_after, failure.usage) from None
        if reply.host:
            self._hosts.add(reply.host)
            if len(self._hosts) > 1:
                self.warn_once(
                    f"{self.spec.model} is answered by several hosts, whose replies can differ. To keep to "
                    'one, set extra_body = {provider = {only = ["HOST"]}} for it in tamperlab.toml.'
                )
        reply.effort = effort_in(sent) if request.effort else None
        reply.temperature = temperature_in(sent)
        return reply

    def _usage_in(self, error: Any) -> Usage | None:
        """An error is billed for the tokens that it reports."""
        if not (isinstance(error, dict) and (error.get("usage") or error.get("usageMetadata"))):
            return None
        return usage_of(self.provider.protocol, error, self.spec)

    def without_key(self, text: str) -> str:
        """Servers quote a rejected key in their errors, which are printed and stored with a run."""
        key = self.api_key()
        return text.replace(key, "[API key]") if key and len(key) > 7 else text

    async def close(self) -> None:
        if self._connection:
            await self._connection.close()
            self._connection = None
