"""Posting one call, to any provider, within one limit on its time.

The SDKs' own clients take three times the CPU, time only each read, and hide the usage of a failed reply.
"""

import json
import math
import socket
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from tamperlab.models.request import Usage
from tamperlab.models.transports.base import Failure
from tamperlab.models.transports.providers import Protocol
from tamperlab.models.transports.streams import Stream

CONNECT_TIMEOUT = 15.0
IDLE_SECONDS = 60
_NOT_SENT = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError)


class Answer(NamedTuple):
    status: int
    body: Any
    """Parsed if it is JSON, and otherwise text."""
    retry_after: float | None = None


class Connection:
    def __init__(self, url: str, protocol: Protocol, timeout: float) -> None:
        self._url, self._protocol, self._timeout = url, protocol, timeout
        parts, proxies = urlsplit(url), getproxies()
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, socket_factory=_kept_alive, ssl=_trust(parts.scheme)),
            timeout=aiohttp.ClientTimeout(total=timeout, sock_connect=CONNECT_TIMEOUT),
            # `trust_env` would look the proxy up again, in a thread, for every call.
            proxy=None if proxy_bypass(parts.netloc) else proxies.get(parts.scheme, proxies.get("all")),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    async def post(self, address: str, body: dict[str, Any], headers: Mapping[str, str]) -> Answer:
        """A streamed answer comes back whole. A `Failure` after the call was sent may be billed."""
        stream, status = Stream(self._protocol), 200
        try:
            async with self._session.post(address, json=body, headers=headers, allow_redirects=False) as got:
                status = got.status
                if status != 200 or got.content_type != "text/event-stream":
                    content: Any = await got.text("utf-8", "replace")
                    with suppress(ValueError, RecursionError):
                        content = json.loads(content)
                    return Answer(status, content, _pause(got.headers))
                async for chunk in got.content.iter_any():
                    stream.feed(chunk)
                stream.feed(b"\n\n")
            cause = "the stream stopped before the reply's end"
        except _NOT_SENT as error:
            reason = error.message if isinstance(error, aiohttp.ClientHttpProxyError) else error
            raise Failure("unreachable", f"cannot reach {self._url}: {reason}") from None
        except TimeoutError:
            cause = f"no reply within {self._timeout:g} s"
        except (aiohttp.ClientError, ValueError) as error:
            cause = f"the connection to {self._url} broke: {type(error).__name__}"
        if stream.ended:
            return Answer(200, stream.body)
        raise Failure("passing", cause, usage=Usage() if status == 200 else None)

    async def close(self) -> None:
        await self._session.close()


def _trust(scheme: str) -> Any:
    """The certificates that the SDKs trust, so that a call works wherever a batch does."""
    if scheme != "https":
        return True
    import httpx2

    return httpx2.create_ssl_context()


def _kept_alive(address: aiohttp.AddrInfoType) -> socket.socket:
    """A NAT forgets a connection that is silent while the model thinks, and the reply never arrives."""
    line = socket.socket(*address[:3])
    line.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    # macOS calls the first TCP_KEEPALIVE.
    for name in ("TCP_KEEPIDLE", "TCP_KEEPALIVE", "TCP_KEEPINTVL"):
        with suppress(AttributeError, OSError):
            line.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), IDLE_SECONDS)
    return line


def _pause(headers: Mapping[str, str]) -> float | None:
    """Retry-After is a number of seconds or a date. OpenAI and Azure may give milliseconds."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if value := headers.get(name):
            with suppress(ValueError):
                return max(number * unit, 0) if math.isfinite(number := float(value)) else None
            with suppress(ValueError):
                return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    return None
