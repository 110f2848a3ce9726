"""Buying replies from one model now: within its limits and the budget, with bounded retries."""

import asyncio
import logging
import random
import re
import sqlite3
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from tamperlab.errors import TamperlabError
from tamperlab.models.account import Account
from tamperlab.models.ceiling import Ceiling
from tamperlab.models.cut_prompts import reads_more
from tamperlab.models.fanout import stop_if_storage_failed
from tamperlab.models.ledger import Ledger, Order
from tamperlab.models.limits import Budget, Lane, take_turn
from tamperlab.models.month import Month
from tamperlab.models.options import CallOptions
from tamperlab.models.prices import price
from tamperlab.models.recall import Recall
from tamperlab.models.request import Pending, Reply, Request, TooLong
from tamperlab.models.rescue import Rescue
from tamperlab.models.spending import Spending
from tamperlab.models.transports.base import Failure, Transport

log = logging.getLogger(__name__)

ATTEMPTS = 5
ATTEMPTS_WHEN_BUSY = 8
"""Enough for the waits to outlast a limit that is counted by the minute."""
FIRST_WAIT = 0.5
LONGEST_PAUSE = 3600
FAILURES_IN_A_ROW = 50

_NAMES_THE_LIMIT = re.compile(r"max\w*[-_ ]tokens", re.IGNORECASE)


@dataclass(frozen=True)
class Shared:
    """What the models of one command have in common."""

    ledger: Ledger
    rescue: Rescue
    budget: Budget
    spending: Spending
    options: CallOptions
    folder: Path
    month: Month | None = None

    @property
    def capped(self) -> bool:
        return self.budget.cap is not None or self.month is not None


class Caller:
    """The base for the ways to wait, too: they replace `obtain`, and use `collect` and `dispatch`."""

    live = True
    """Whether `obtain` gives a reply within this command."""

    def __init__(self, transport: Transport, lanes: list[Lane], shared: Shared) -> None:
        self.transport = transport
        self.spec = transport.spec
        self.lanes = lanes
        """The model's own, if it has one, then its provider's."""
        self.ledger = shared.ledger
        self.budget = shared.budget
        self.month = shared.month
        self.spending = shared.spending
        self.weights = transport.weights()
        self.account = Account(self.ledger, self.budget, self.spending, self.cost)
        self.recall = Recall(self.ledger, self.spec.model, self.weights)
        self.ceiling = Ceiling(transport, self.ledger, self.cost, shared.capped)
        self.collected: set[str] = set()
        """Keys that `collect` paid for, and that the workflow has yet to ask for."""
        self._rescue = shared.rescue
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
        return self.ledger.batched(key)

    def arrived(self, key: str, request: Request) -> Reply | None:
        """A reply that is to be had for nothing, though the ledger lacks it."""
        return None

    def cost(self, inputs: int, outputs: int) -> float | None:
        return 0.0 if self.transport.free else price(self.spec, inputs, outputs)

    def keyed(self, asked: Request) -> tuple[str, Request]:
        """The one request for all that the model cannot tell apart, unless this one was bought as it is."""
        key, request = asked.key(self.weights), self.transport.in_force(asked)
        if request == asked or self.awaits(key) or self.stored(key, asked):
            return key, asked
        return request.key(self.weights), request

    def stored(self, key: str, request: Request) -> Reply | None:
        """The ledger's reply to the request, to the request as the cap limits it, or within a lower limit."""
        if reply := self.ledger.get(key) or self.recall.find(request):
            return reply
        sent = self.ceiling.limited(request)
        return None if sent is request else self.ledger.get(sent.key(self.weights))

    def over_budget(self, amount: float) -> Pending:
        basis = "at its --max-tokens" if self.ceiling.bounded else "to judge by the longest reply seen"
        return Pending(
            "budget",
            f"--max-cost {self.budget.cap:g} leaves no room for another call, which could cost up to "
            f"${amount:.4f} {basis}. Run the command again with a higher --max-cost",
        )

    async def obtain(self, key: str, request: Request, stale: Reply | None = None) -> Reply:
        """Buy the reply. `stale` is a stored one to a prompt that was cut, which a better one replaces."""
        async with AsyncExitStack() as held:
            await held.enter_async_context(self.ceiling.admission())
            for lane in self.lanes:
                await held.enter_async_context(lane.slots)
            sent, attempt = self.ceiling.limited(request), 0
            while True:
                try:
                    if reply := await self._attempt(key, request, sent, stale):
                        return reply
                except (Failure, TooLong) as problem:
                    if sent is not request and _refuses_the_limit(problem):
                        # The server's own limit is lower, so the reservation covers whatever it chooses.
                        sent = request
                    elif isinstance(problem, TooLong):
                        raise
                    else:
                        attempt += 1
                        await asyncio.sleep(self._wait_after(problem, attempt))

    async def _attempt(self, key: str, request: Request, sent: Request, stale: Reply | None) -> Reply | None:
        """One call, under a reservation of its own. None if it must start over, as others got there first."""
        self._go_on()
        keys = [key] if sent is request else [key, sent.key(self.weights)]
        while self.ledger.claimed(key):
            await asyncio.sleep(0.2)
        if reply := self._bought_elsewhere(keys, stale):
            return reply
        amount = await self.budget.reserve(lambda: self.ceiling.most(sent) or 0.0)
        if amount is None:
            raise self.over_budget(self.ceiling.most(sent) or 0.0)
        try:
            await take_turn(self.lanes)
            self._go_on()
            order = Order(key, self.spec.model, request.purpose, self.ceiling.most(sent))
            self._rescue.hold_room()
            with self.ledger.writing():
                if reply := self._bought_elsewhere(keys, stale):
                    return reply
                if self.ledger.claimed(key):
                    return None
                if admitted := not self.month or self.month.admits(order.ceiling):
                    self.ledger.claim(order)
            if not admitted:
                self.ledger.sweep()
                await asyncio.sleep(0.2)
                return None
            reply = await self._send(order, sent)
            return self._settle(order, request, sent, reply, stale)
        finally:
            self.budget.release(amount)

    def _bought_elsewhere(self, keys: list[str], stale: Reply | None) -> Reply | None:
        for key in keys:
            if (reply := self.ledger.get(key)) and reply != stale:
                self.spending.from_ledger += 1
                return reply
        if self.awaits(keys[0]):
            raise Pending("waiting", "waiting for a batch")
        return None

    async def _send(self, order: Order, sent: Request) -> Reply:
        try:
            reply = await self.transport.send(sent)
        except (Failure, Pending, TamperlabError) as problem:
            if isinstance(problem, Failure) and problem.usage is not None:
                if problem.usage.output_tokens:
                    self.ceiling.saw(sent, problem.usage)
                self.account.charge(order, problem.usage)
            else:
                self.ledger.release(order.key)
            raise
        except BaseException:
            # The claim stays, so the next command finds the call and charges it as interrupted.
            self.budget.committed += order.ceiling or 0.0
            raise
        self._failures = 0
        self.ceiling.saw(sent, reply.usage)
        return reply

    def _settle(
        self, order: Order, request: Request, sent: Request, reply: Reply, stale: Reply | None
    ) -> Reply:
        reply, claim = self.account.pay(order, reply), order.key
        if sent is not request and reply.status == "truncated":
            # Without the cap's limit it might have finished, so it is no reply to the unlimited request.
            order = order._replace(key=sent.key(self.weights))
        with suppress(sqlite3.Error), self.ledger.writing():
            if order.key != claim:
                self.ledger.release(claim)
            return self.ledger.put(order, reply, stale if stale and reads_more(sent, reply, stale) else None)
        self._rescue.save(order, reply)
        return reply

    def _go_on(self) -> None:
        if self.ledger.error:
            raise self.ledger.error.with_traceback(None)
        stop_if_storage_failed()
        if self._stopped:
            raise Pending("stopped", self._stopped)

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


def _refuses_the_limit(problem: Failure | TooLong) -> bool:
    if isinstance(problem, TooLong):
        return True
    return problem.scope == "call" and bool(_NAMES_THE_LIMIT.search(problem.detail))
