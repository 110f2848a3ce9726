"""`validate serve`: the review page."""

import asyncio
import ipaddress
import logging
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import uvicorn
from pydantic import BaseModel

from tamperlab.errors import InputError
from tamperlab.validation.labels import stored_labels
from tamperlab.validation.sample import load_sample
from tamperlab.validation.server import review_app
from tamperlab.validation.store import open_store

log = logging.getLogger(__name__)


class Served(BaseModel):
    """Each validator's secret link, and how many of the labels asked for are stored."""

    links: dict[str, str]
    labels: int
    assigned: int


def serve_validation(
    folder: str | Path,
    *,
    host: str = "127.0.0.1",
    port: int = 8765,
    ready: Callable[[Served], object] | None = None,
) -> Served:
    """Serve a sample until interrupted. The links go to `ready`, or else are logged as warnings."""
    sample = load_sample(folder)
    server = uvicorn.Server(
        # An access log would hold the secret links.
        uvicorn.Config(
            review_app(sample), log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=3
        )
    )
    with open_store(sample.folder) as store:
        secrets = store.secrets()
    with _listen(host, port) as listener:
        address = _address(listener, host)
        served = Served(
            links={v.name: f"{address}/v/{secrets[v.name]}/" for v in sample.plan.validators},
            labels=len(stored_labels(sample)),
            assigned=sum(len(validator.items) for validator in sample.plan.validators),
        )
        # A thread of its own, because a notebook's event loop is already running in this one.
        with ThreadPoolExecutor(1) as thread, suppress(KeyboardInterrupt):
            try:
                serving = thread.submit(asyncio.run, server.serve([listener]))
                (ready or _log_links)(served)
                serving.result()
            finally:
                server.should_exit = True
    return served.model_copy(update={"labels": len(stored_labels(sample))})


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Give another --port or --host."
        ) from None


def _address(listener: socket.socket, host: str) -> str:
    bound, port = listener.getsockname()[:2]
    if not ipaddress.ip_address(bound).is_loopback:
        log.warning("Other machines can reach this page, and links and items travel unencrypted.")
    name = socket.gethostname() if ipaddress.ip_address(bound).is_unspecified else host
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


def _log_links(served: Served) -> None:
    for name, link in served.links.items():
        log.warning(f"{name}: {link}")
