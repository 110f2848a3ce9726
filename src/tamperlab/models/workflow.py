"""Running a workflow: open the models and the ledger, collect what waited, run, and hand over what waits."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeVar

from tamperlab.errors import InputError
from tamperlab.models.batch_records import BatchRecords
from tamperlab.models.batching import BatchCaller
from tamperlab.models.books import open_books
from tamperlab.models.caller import Caller, Shared
from tamperlab.models.client import Client
from tamperlab.models.config import Config, Limits, check_options, check_revisions, load_config, resolve
from tamperlab.models.limits import Budget, Lane
from tamperlab.models.month import Month
from tamperlab.models.options import CallOptions
from tamperlab.models.spending import Spending
from tamperlab.models.transports.base import Transport
from tamperlab.models.transports.files import FilesCaller, FilesTransport
from tamperlab.models.transports.providers import PROVIDERS
from tamperlab.models.transports.registry import open_transport

log = logging.getLogger(__name__)

T = TypeVar("T")


def run_workflow(
    workflow: Callable[[Client], Awaitable[T]], *, models: Sequence[str], options: CallOptions, folder: Path
) -> tuple[T, Spending]:
    """Run one wave of a workflow, which may call `models` only. `files:` requests go under `folder`."""
    check_options(options)
    config = load_config(options.config)
    names = [model for model in dict.fromkeys(models) if not model.startswith("baseline:")]
    check_revisions(list(dict.fromkeys(models)), options)
    transports = [_open(model, names, options, config) for model in names]
    return run_coroutine(_run(workflow, transports, options, config, Path(folder).expanduser()))


def run_coroutine(coroutine: Coroutine[Any, Any, T]) -> T:
    """Like `asyncio.run`, but also where a loop is already running, as in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _run_in_thread(coroutine)
    return asyncio.run(coroutine)


def _run_in_thread(coroutine: Coroutine[Any, Any, T]) -> T:
    started: Future[asyncio.Task[T]] = Future()

    async def main() -> T:
        task = asyncio.create_task(coroutine)
        started.set_result(task)
        return await task

    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(asyncio.run, main())
        try:
            return outcome.result()
        except KeyboardInterrupt:
            # The interrupt reaches only this thread; the other would go on spending.
            with suppress(RuntimeError):
                started.result().get_loop().call_soon_threadsafe(started.result().cancel)
            raise


def _open(model: str, models: Sequence[str], options: CallOptions, config: Config) -> Transport:
    spec = resolve(model, models, options, config)
    transport = open_transport(spec)
    if options.scheduler and not isinstance(transport, FilesTransport):
        transport = resolve_name("tamperlab.models.transports.cluster:ClusterTransport")(
            spec, options.scheduler
        )
    if not options.dry_run:
        transport.check()
    return transport


async def _run(
    workflow: Callable[[Client], Awaitable[T]],
    transports: list[Transport],
    options: CallOptions,
    config: Config,
    folder: Path,
) -> tuple[T, Spending]:
    spending = Spending(running=True)
    async with AsyncExitStack() as cleanup:
        ledger, rescue = cleanup.enter_context(open_books(spending))
        cap = config.ledger.monthly_cap
        month = None if cap is None else Month(ledger, cap, str(options.config or "tamperlab.toml"))
        shared = Shared(ledger, rescue, Budget(options.max_cost, spending), spending, options, folder, month)
        if not options.dry_run:
            ledger.sweep()
        lanes: dict[str, Lane] = {}
        callers: dict[str, Caller] = {}
        for transport in transports:
            caller = _caller(transport, _lanes(transport, lanes, options, config), shared)
            cleanup.push_async_callback(caller.close)
            _check_price(caller, shared)
            callers[transport.spec.model] = caller
        client = Client(callers, ledger, spending, options)
        try:
            for caller in callers.values():
                if not (options.dry_run and isinstance(caller, BatchCaller)):
                    await caller.collect()
            client.report()
            result = await workflow(client)
            if not options.dry_run and not ledger.error:
                for caller in callers.values():
                    await caller.dispatch()
        finally:
            spending.running = False
            client.report()
        billable = [order.ceiling for order in ledger.interrupted if order.ceiling != 0]
        spending.interrupted, spending.interrupted_at_most = len(billable), sum(filter(None, billable))
        spending.notes += client.notes()
        if month and spending.estimate:
            spending.notes += month.shortfall(spending.estimate.cost)
    return result, spending


def _caller(transport: Transport, lanes: list[Lane], shared: Shared) -> Caller:
    spec, batch = transport.spec, shared.options.batch
    if isinstance(transport, FilesTransport):
        return FilesCaller(transport, lanes, shared)
    provider = PROVIDERS.get(spec.provider)
    if provider and provider.batches:
        if batch or BatchRecords(shared.ledger, spec.model, transport.weights()).open():
            return BatchCaller(transport, lanes, shared)
    elif provider and batch:
        raise InputError(
            f"--batch works with anthropic:, openai: and google: models, not with {spec.model}. Run that one "
            "without --batch, into the same folder."
        )
    return Caller(transport, lanes, shared)


def _lanes(transport: Transport, shared: dict[str, Lane], options: CallOptions, config: Config) -> list[Lane]:
    spec = transport.spec
    limits, own = config.endpoints.get(spec.prefix, Limits()), config.models.get(spec.model, Limits())
    widest = max(
        (it.concurrency or 0 for name, it in config.models.items() if name.startswith(f"{spec.prefix}:")),
        default=0,
    )
    width = options.concurrency or limits.concurrency or max(transport.concurrency, widest)
    lane = shared.setdefault(spec.prefix, Lane(width, limits.requests_per_minute))
    if own.concurrency or own.requests_per_minute:
        return [Lane(options.concurrency or own.concurrency or width, own.requests_per_minute), lane]
    return [lane]


def _check_price(caller: Caller, shared: Shared) -> None:
    model, cap = caller.spec.model, "The monthly cap" if shared.options.max_cost is None else "--max-cost"
    if not shared.capped or shared.options.dry_run:
        return
    if isinstance(caller, FilesCaller):
        log.warning("%s does not hold back %s: its requests are answered elsewhere.", cap, model)
    elif caller.cost(1, 1) is None:
        raise InputError(
            f"{cap} cannot be kept, since the price of {model} is unknown. In tamperlab.toml, under "
            f'[models."{model}"], set input_price and output_price (dollars for a million tokens).'
        )
