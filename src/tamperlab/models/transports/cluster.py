"""`--scheduler`: calls made on the workers of a Dask cluster, with the workers' own credentials.

Each call is a Dask task. Dask runs a lost task again by itself, outside the client's limits and budget, so a
task calls the model only on its first run. Later runs report the loss, which the client counts and retries.
"""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any
from uuid import uuid4

from tamperlab.errors import InputError, TamperlabError
from tamperlab.models.request import Reply, Request, Usage
from tamperlab.models.transports.base import Failure, ModelSpec, Transport
from tamperlab.models.transports.registry import open_transport

Compute = Callable[..., Awaitable[Any]]

SECONDS_TO_CONNECT = 10
SECONDS_FOR_A_WORKER = 600


def _dask() -> Any:
    try:
        import distributed
    except ImportError:
        raise InputError('--scheduler needs the extra `dask`: pip install ".[dask]" in the clone.') from None
    return distributed


def connect(address: str) -> Any:
    """A Dask client, once the cluster has a worker."""
    try:
        client = _dask().Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler {address}: no Dask scheduler answers ({error}).") from None
    try:
        # Waiting on a task is what makes an adaptive cluster start its first worker.
        client.submit(int, pure=False).result(timeout=SECONDS_FOR_A_WORKER)
    except TimeoutError:
        client.close()
        raise TamperlabError(f"No worker joined {address} in {SECONDS_FOR_A_WORKER} s.") from None
    return client


@contextmanager
def computing(address: str | None) -> Iterator[Compute]:
    """Runs work that costs no money, and that Dask may therefore repeat: on the cluster, or else here."""
    run: Compute = asyncio.get_running_loop().run_in_executor
    if address is None:
        # One thread, since the PDF library is not safe in several.
        with ThreadPoolExecutor(1) as thread:
            yield partial(run, thread)
    else:
        with connect(address) as client:
            yield partial(run, client.get_executor(pure=False), _alone)


class ClusterTransport(Transport):
    def __init__(self, spec: ModelSpec, address: str) -> None:
        super().__init__(spec)
        self._here = open_transport(spec)
        self._address = address
        self._id = uuid4().hex
        self.free, self.bounded = self._here.free, self._here.bounded
        # A provider's limit is the same for a cluster; each worker adds room for a local model.
        self.concurrency = self._here.concurrency * (len(self._client.nthreads()) if self.free else 1)

    def check(self) -> None:
        self._everywhere("check")

    def weights(self) -> str:
        return self._weights

    def prepare(self, request: Request) -> Request:
        return self._here.prepare(request)

    async def send(self, request: Request) -> Reply:
        call = partial(_call, self._id, uuid4().hex, self.spec, self._weights, request)
        try:
            outcome = await asyncio.get_running_loop().run_in_executor(
                self._client.get_executor(pure=False), call
            )
        except (_dask().KilledWorker, OSError):
            outcome = _lost()
        if isinstance(outcome, Reply):
            return outcome
        raise outcome

    async def close(self) -> None:
        try:
            self._client.set_metadata([self._id], None)
            self._client.run(_close, self._id, on_error="ignore")
        finally:
            self._client.close()

    @cached_property
    def _client(self) -> Any:
        return connect(self._address)

    @cached_property
    def _weights(self) -> str:
        found = set(self._everywhere("weights"))
        if len(found) != 1:
            raise InputError(f"The workers do not all have the same {self.spec.model}: {sorted(found)}.")
        return str(found.pop())

    def _everywhere(self, method: str) -> list[Any]:
        answers = self._client.run(_inquire, self._id, self.spec, method)
        for worker, answer in answers.items():
            if isinstance(answer, TamperlabError):
                self._client.close()
                raise type(answer)(f"On the worker at {worker}: {answer}")
        return list(answers.values())


# What follows runs on the workers. Our own errors are returned, so that they stand apart from a lost worker.

_COMPUTING = threading.Lock()
_OPEN: dict[str, Transport] = {}
_WEIGHTS: dict[str, asyncio.Future[str]] = {}


def _alone(work: Callable[..., Any], *arguments: Any) -> Any:
    """A worker may have several threads, and the PDF library is not safe in them."""
    with _COMPUTING:
        return work(*arguments)


def _transport(run: str, spec: ModelSpec) -> Transport:
    if run not in _OPEN:
        _OPEN[run] = open_transport(spec)
    return _OPEN[run]


def _own_weights(run: str, spec: ModelSpec) -> asyncio.Future[str]:
    if run not in _WEIGHTS:
        _WEIGHTS[run] = asyncio.ensure_future(asyncio.to_thread(_transport(run, spec).weights))
    return _WEIGHTS[run]


async def _inquire(run: str, spec: ModelSpec, method: str) -> object:
    try:
        if method == "weights":
            return await _own_weights(run, spec)
        await asyncio.to_thread(_transport(run, spec).check)
    except TamperlabError as error:
        return error
    return None


def _lost() -> Failure:
    return Failure("passing", "the worker that made the call was lost", usage=Usage())


def _call(run: str, ticket: str, spec: ModelSpec, weights: str, request: Request) -> Reply | Exception:
    worker, client = _dask().get_worker(), _dask().get_client()
    if client.get_metadata([run, ticket], default=False):
        return _lost()
    client.set_metadata([run, ticket], True)
    if spec.row:
        # Waiting for a provider takes none of the worker's threads; running a checkpoint does.
        _dask().secede()
    return asyncio.run_coroutine_threadsafe(
        _send(run, spec, weights, request), worker.loop.asyncio_loop
    ).result()


async def _send(run: str, spec: ModelSpec, weights: str, request: Request) -> Reply | Exception:
    try:
        # A worker that joined late has not been asked yet.
        if await _own_weights(run, spec) != weights:
            return Failure("model", "a worker has other weights than the run began with")
        return await _transport(run, spec).send(request)
    except InputError as error:
        return Failure("model", f"on a worker: {error}")
    except (Failure, TamperlabError) as error:
        return error


async def _close(run: str) -> None:
    _WEIGHTS.pop(run, None)
    if transport := _OPEN.pop(run, None):
        await transport.close()
