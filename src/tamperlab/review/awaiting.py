"""Async forms of the commands. The work runs in a thread, and cancelling the caller stops its calls."""

import asyncio
import functools
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar, copy_context
from typing import Any, ParamSpec, TypeVar

from tamperlab.models.client import Client

P = ParamSpec("P")
T = TypeVar("T")

_cancelled: ContextVar[Future[None] | None] = ContextVar("cancelled", default=None)


def async_form(command: Callable[P, T]) -> Callable[P, Coroutine[Any, Any, T]]:
    """The command's workflow must be `cancellable`."""

    @functools.wraps(command)
    async def run(*arguments: P.args, **named: P.kwargs) -> T:
        cancelled: Future[None] = Future()
        context = copy_context()
        context.run(_cancelled.set, cancelled)
        try:
            return await asyncio.to_thread(context.run, functools.partial(command, *arguments, **named))
        except asyncio.CancelledError:
            cancelled.set_result(None)
            raise

    run.__name__ = run.__qualname__ = f"{command.__name__}_async"
    return run


def cancellable(workflow: Callable[[Client], Awaitable[T]]) -> Callable[[Client], Awaitable[T]]:
    async def run(client: Client) -> T:
        if (cancelled := _cancelled.get()) and (task := asyncio.current_task()):
            if cancelled.done():
                raise asyncio.CancelledError
            cancelled.add_done_callback(lambda _: _cancel(task))
        return await workflow(client)

    return run


def _cancel(task: asyncio.Task[Any]) -> None:
    # The loop is closed if the work has just ended.
    with suppress(RuntimeError):
        task.get_loop().call_soon_threadsafe(task.cancel)
