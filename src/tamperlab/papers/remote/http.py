"""Polite requests: paced, retried after a passing failure, and stopped by a refusal."""

import logging
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from importlib.metadata import version
from pathlib import Path
from time import sleep, time
from typing import Any, NamedTuple

import httpx2
from filelock import FileLock

from tamperlab.errors import InputError, TamperlabError
from tamperlab.papers.archives import MAX_UNPACKED_BYTES

WAITS = (5.0, 20.0, 60.0)
LONGEST_WAIT = 600.0
_THROTTLED = (406, 429, 503)


class Refused(TamperlabError):
    """The server does not want our requests, or cannot be reached. Nothing more may be asked of it."""


class Failed(TamperlabError):
    """One request went wrong; others may work."""


class Answer(NamedTuple):
    status: int
    body: bytes


def connect(url: str) -> httpx2.Client:
    try:
        usable = httpx2.URL(url).scheme in ("http", "https") and httpx2.URL(url).host
    except httpx2.InvalidURL:
        usable = False
    if not usable:
        raise InputError(f"{url} is not a server's address. Start it with https://.")
    return httpx2.Client(
        base_url=url,
        headers={"User-Agent": f"tamperlab/{version('tamperlab')}"},
        timeout=60,
        follow_redirects=True,
        limits=httpx2.Limits(max_connections=1),
    )


@contextmanager
def turn(stamp: Path, interval: float) -> Iterator[None]:
    """One request at a time and `interval` seconds apart, among all processes that share `stamp`."""
    stamp.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(stamp.with_suffix(".lock")):
        if stamp.exists():
            sleep(min(interval, max(0.0, stamp.stat().st_mtime + interval - time())))
        try:
            yield
        finally:
            stamp.touch()


def request(
    client: httpx2.Client,
    path: str,
    pace: tuple[Path, float] | None = None,
    *,
    explained: bytes | None = None,
    **options: Any,
) -> Answer:
    """The answer, if its status is below 400 or says that the thing is not there or was badly asked for.

    A 401 or 403 is an answer too if its body matches the pattern `explained`.
    """
    host = client.base_url.host
    for wait in (*WAITS, None):
        waiting: AbstractContextManager[None] = turn(*pace) if pace else nullcontext()
        asked, unwelcome = 0.0, False
        try:
            with waiting, client.stream("POST" if "json" in options else "GET", path, **options) as response:
                status = response.status_code
                if status in (401, 403):
                    return _explained(response, explained, host)
                body = b"" if status in _THROTTLED or status >= 500 else _body(response)
                # arXiv also throttles with a 200 and two words.
                unwelcome = status in _THROTTLED or body.startswith(b"Rate exceeded")
                if not unwelcome and status != 408 and status < 500:
                    return Answer(status, body)
                after = response.headers.get("Retry-After", "")
                cause = f"HTTP {status}" + ", too many requests" * (unwelcome and status != 503)
                asked = float(after) if after.isdecimal() else 0.0
        except httpx2.HTTPError as error:
            cause = str(error) or type(error).__name__
            unwelcome = isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError)
            if unwelcome and wait != WAITS[0]:
                raise Refused(f"{host} cannot be reached ({cause}).") from None
        if asked > LONGEST_WAIT:
            raise Refused(f"{host} asks for a pause of {asked:.0f} s.")
        if wait is not None:
            logging.getLogger(__name__).warning(
                "%s: %s; trying again in %.0f s", host, cause, max(wait, asked)
            )
            sleep(max(wait, asked))
    raise (Refused if unwelcome else Failed)(f"{host} keeps failing ({cause}).")


def _explained(response: httpx2.Response, pattern: bytes | None, host: str) -> Answer:
    with suppress(httpx2.HTTPError, Failed):
        if pattern and re.search(pattern, body := _body(response)):
            return Answer(response.status_code, body)
    raise Refused(f"{host} refused the request (HTTP {response.status_code}).")


def _body(response: httpx2.Response) -> bytes:
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MAX_UNPACKED_BYTES:
            raise Failed("the download is over the limit of 500 MB.")
    return bytes(body)


def is_web_page(body: bytes) -> bool:
    return body[:200].lstrip().lower().startswith((b"<!doctype html", b"<html"))
