"""Buying replies from one model now: within its limits and the budget, with bounded retries."""

import asyncio
import logging
import random
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path

from tamperlab.models.ledger import Ledger
from tamperlab.models.limits import Budget, Lane, take_turn
from tamperlab.models.options import CallOptions
from tamperlab.models.prices import likely_tokens, price
from tamperlab.models.request import Pending, Reply, Request
from tamperlab.models.spending import Spending
from tamperlab.models.transports.base import Failure, Transport

log = logging.getLogger(__name__)

ATTEMPTS = 5
ATTEMPTS_WHEN_BUSY = 8
"""Enough for the waits to outlast a limit that is counted by the minute."""
FIRST_WAIT = 0.5
LONGEST_PAUSE = 3600
FAILURES_IN_A_ROW = 50
UNBOUNDED_OUTPUT = 16_000
"""Stands in for `max_tokens` in a reservation where the server chooses it."""


@dataclass(frozen=True)
class Shared:
    """What the models of one command have in common."""

    ledger: Ledger
    budget: Budget
    spending: Spending
    options: CallOptions
    folder: Path


class Caller:
    """The base for the ways to wait, too: they replace `obtain`, and use `collect` and `dispatch`."""

    def __init__(self, transport: Transport, lanes: list[Lane], shared: Shared) -> None:
        self.transport = transport
        self.spec = transport.spec
        self.lanes = lanes
        """The model's own, if it has one, then its provider's."""
        self.ledger = shared.ledger
        self.budget = shared.budget
        self.spending = shared.spending
        self.weights = transport.weights()
        self.collected: set[str] = set()
        """Keys that `collect` paid for, and that the workflow has yet to ask for."""
        self._stopped: str | None = None
        self._failures = 0

    async def collect(self) -> None:
        """Before the workflow: take in what was asked for earlier."""

    async def dispatch(self) -> None:
        """After the workflow: hand over what now waits."""

    async def close(self) -> None:
        await self.transport.close()

    def awaits(self, key: str) -> bool:
        """Whether the reply is already paid for, and on its way."""
        return False

    def arrived(self, key: str, request: Request) -> Reply | None:
        """A reply that is to be had for nothing, though the ledger lacks it."""
        return None

    def cost(self, inputs: int, outputs: int) -> float | None:
        return 0.0 if self.transport.free else price(self.spec, inputs, outputs)

    def most(self, request: Request) -> float:
        """Twice the likely input allows for dense text and for the premium on writing a cache."""
        return self.cost(2 * likely_tokens(request), request.max_tokens or UNBOUNDED_OUTPUT) or 0.0

    def over_budget(self, amount: float) -> Pending:
        return Pending(
            "budget",
            f"--max-cost {self.budget.cap:g} leaves no room for another call, which could cost up to "
            f"${amount:.4f} at its --max-tokens",
        )

    async def obtain(self, key: str, request: Request) -> Reply:
        async with AsyncExitStack() as held:
            for lane in self.lanes:
                await held.enter_async_context(lane.slots)
            self._go_on()
            while not self.ledger.claim(key):
                await asyncio.sleep(0.2)
            held.callback(self.ledger.release, key)
            # Another process may have bought it while this call waited.
            if reply := self.ledger.get(key):
                self.spending.from_ledger += 1
                return reply
            amount = 0.0 if self.budget.cap is None else self.most(request)
            if not await self.budget.reserve(amount):
                raise self.over_budget(amount)
            held.callback(self.budget.release, amount)
            reply = self.keep(key, request.purpose, await self._send(request))
            if reply.usage.cost is None:
                self.budget.committed += amount
            return reply

    def keep(self, key: str, purpose: str, reply: Reply) -> Reply:
        usage = reply.usage
        if usage.cost is None and usage.input_tokens is not None and usage.output_tokens is not None:
            cost = self.cost(usage.input_tokens, usage.output_tokens)
            reply = reply.model_copy(update={"usage": usage.model_copy(update={"cost": cost})})
        stored = self.ledger.put(key, self.spec.model, purpose, reply)
        self.spending.pay(reply.usage)
        return stored

    def _go_on(self) -> None:
        if self._stopped:
            raise Pending("stopped", self._stopped)

    async def _send(self, request: Request) -> Reply:
        attempt = 0
        while True:
            attempt += 1
            self._go_on()
            await take_turn(self.lanes)
            self._go_on()
            try:
                reply = await self.transport.send(request)
            except Failure as failure:
                await asyncio.sleep(self._wait_after(failure, attempt))
            else:
                self._failures = 0
                return reply

    def _wait_after(self, failure: Failure, attempt: int) -> float:
        """Seconds until the next attempt. Raises `Pending` if there is to be none."""
        pause = failure.retry_after or 0.0
        if failure.scope == "call":
            raise Pending("failed", failure.detail)
        if failure.scope == "model":
            raise self._stop(failure.detail)
        if pause > LONGEST_PAUSE:
            raise self._stop(f"the provider asks for a pause of {pause:.0f} s ({failure.detail})")
        if pause:
            if pause >= 1 and self.lanes[-1].delay() < pause / 2:
                log.warning("%s asks us to wait %.0f s; other providers go on.", self.spec.prefix, pause)
            self.lanes[-1].pause(pause)
        if attempt >= (ATTEMPTS_WHEN_BUSY if failure.scope == "busy" else ATTEMPTS):
            self._failures += 1
            if failure.scope == "unreachable" or self._failures >= FAILURES_IN_A_ROW:
                raise self._stop(failure.detail)
            raise Pending("failed", f"{failure.detail} (tried {attempt} times)")
        return 0.0 if pause else FIRST_WAIT * 2.0 ** (attempt - 1) * random.uniform(1, 1.5)

    def _stop(self, cause: str) -> Pending:
        if not self._stopped:
            self._stopped = cause
            log.warning("%s stopped: %s", self.spec.model, cause)
        return Pending("stopped", self._stopped)
