"""Any OpenAI-compatible server, over plain HTTP.

pydantic-ai knows nothing about such a server's models, and costs ten times the CPU of the call itself.
"""

import json
import math
import time
from contextlib import suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from tamperlab.models.prices import priced
from tamperlab.models.request import Reply, Request
from tamperlab.models.transports.base import Failure, ModelSpec
from tamperlab.models.transports.chat_format import chat_body, read_completion
from tamperlab.models.transports.failures import read_error, rejects_schema
from tamperlab.models.transports.remote import CONNECT_TIMEOUT, RemoteTransport

if TYPE_CHECKING:
    import aiohttp


class CompatibleTransport(RemoteTransport):
    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        self._session: aiohttp.ClientSession | None = None
        self._takes_schema = spec.provider not in ("alibaba", "minimax")
        # Self-hosted servers tend to ignore the newer name, and OpenAI's reasoning models refuse the older.
        self._old_limit_name = self.own_server or spec.provider == "alibaba"

    async def send(self, request: Request) -> Reply:
        while True:
            body, effort = self._body(request)
            status, answer, pause = await self._post(body)
            if status == 200:
                reply = read_completion(answer, request)
                return reply.model_copy(update={"effort": effort, "usage": priced(self.spec, reply.usage)})
            if "response_format" in body and rejects_schema(status, answer):
                self._takes_schema = False
            elif (
                "max_tokens" in body
                and status == 400
                and "use 'max_completion_tokens'" in str(answer).lower()
            ):
                self._old_limit_name = False
            else:
                return read_error(status, answer, request, pause)

    def _body(self, request: Request) -> tuple[dict[str, Any], str | None]:
        """The body, and the effort that it carries."""
        body = chat_body(request if self._takes_schema else replace(request, schema=None), self.spec.name)
        if self._old_limit_name and request.max_tokens:
            body["max_tokens"] = body.pop("max_completion_tokens")
        if request.effort is None or self.spec.provider not in ("alibaba", "minimax"):
            return body, request.effort
        del body["reasoning_effort"]
        if self.spec.provider == "minimax":
            return body, None
        body["enable_thinking"] = request.effort != "none"
        return body, "on" if body["enable_thinking"] else "none"

    async def _post(self, body: dict[str, Any]) -> tuple[int, Any, float | None]:
        import aiohttp

        session = self._session or self._open()
        address = f"{self.url.removesuffix('/chat/completions')}/chat/completions"
        try:
            async with session.post(address, json=body, allow_redirects=False) as response:
                text = await response.text("utf-8", "replace")
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise Failure("unreachable", f"cannot reach {self.url}: {error}") from None
        except TimeoutError:
            raise Failure("passing", f"no reply within {self.timeout:g} s") from None
        except aiohttp.ClientError as error:
            raise Failure("passing", f"the connection to {self.url} broke: {type(error).__name__}") from None
        answer: Any = text if response.status == 200 else self.without_key(text)
        with suppress(ValueError, RecursionError):
            answer = json.loads(answer)
        return response.status, answer, _seconds(response.headers.get("Retry-After"))

    def _open(self) -> "aiohttp.ClientSession":
        import aiohttp

        key, parts = self.api_key(), urlsplit(self.url)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            headers={"Authorization": f"Bearer {key}"} if key else None,
            timeout=aiohttp.ClientTimeout(total=self.timeout, sock_connect=CONNECT_TIMEOUT),
            # `trust_env` would look the proxy up again, in a thread, for every call.
            proxy=None if proxy_bypass(parts.netloc) else getproxies().get(parts.scheme),
        )
        return self._session

    async def close(self) -> None:
        if self._session:
            await self._session.close()
            self._session = None


def _seconds(retry_after: str | None) -> float | None:
    """The header is a number of seconds or a date."""
    if retry_after:
        with suppress(ValueError):
            return max(seconds, 0) if math.isfinite(seconds := float(retry_after)) else None
        with suppress(ValueError):
            return max(parsedate_to_datetime(retry_after).timestamp() - time.time(), 0)
    return None
