"""Running units of work side by side, so that one that must wait holds up no sibling."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextvars import ContextVar
from typing import TypeVar

from tamperlab.models.request import Pending

U = TypeVar("U")
R = TypeVar("R")

WIDTH = 512

_errors: ContextVar[tuple[list[Exception], ...]] = ContextVar("errors", default=())
"""Those of each `fan_out` that the current unit runs under."""


def stop_if_storage_failed() -> None:
    """Once a unit could not write its result, its siblings that still wait for their turn send nothing."""
    for errors in _errors.get():
        if errors and isinstance(errors[0], OSError):
            raise errors[0].with_traceback(None)


async def fan_out(
    units: Iterable[U], work: Callable[[U], Awaitable[R]], *, width: int = WIDTH
) -> list[R | Pending]:
    """Each unit's result, or the `Pending` that suspended it, in the units' order.

    Any other error starts no new unit, and is raised once the running ones have ended: cancelling them
    would lose replies that are already paid for.
    """
    queue = enumerate(units)
    results: dict[int, R | Pending] = {}
    errors: list[Exception] = []

    async def worker(number: int, unit: U) -> None:
        _errors.set((*_errors.get(), errors))
        while True:
            try:
                results[number] = await work(unit)
            except Pending as pending:
                # A fresh one, since the traceback would keep every suspended request in memory.
                results[number] = Pending(pending.cause, pending.detail)
            except Exception as error:
                errors.append(error)
            if errors or (following := next(queue, None)) is None:
                return
            number, unit = following

    await asyncio.gather(*[worker(*first) for _, first in zip(range(width), queue, strict=False)])
    if errors:
        raise errors[0]
    return [results[number] for number in range(len(results))]


async def all_of(units: Iterable[U], work: Callable[[U], Awaitable[R]]) -> list[R]:
    """Every unit's result. If one must wait, the rest still run, and then `Pending` is raised."""
    results = []
    for result in await fan_out(units, work):
        if isinstance(result, Pending):
            raise result
        results.append(result)
    return results
