"""`--batch`: collect what has ended, wait for what has not, and submit the rest."""

import asyncio
import math
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from filelock import AsyncFileLock

from tamperlab.models.batch_queue import BatchQueue
from tamperlab.models.batch_records import BatchRecords, Entry, OpenBatch
from tamperlab.models.caller import Caller, Shared
from tamperlab.models.ledger import Order
from tamperlab.models.limits import Lane
from tamperlab.models.prices import BATCH_SHARE
from tamperlab.models.request import Cause, Pending, Reply, Request, TooLong, Usage
from tamperlab.models.spool import Spool
from tamperlab.models.transports.base import Failure, Transport
from tamperlab.models.transports.hosted import HostedTransport
from tamperlab.seeding import digest

if TYPE_CHECKING:
    from pydantic_ai.models.batch import BatchResult

    from tamperlab.models.transports.batch_api import BatchApi

# Under every provider's limits, and small enough to hold in memory.
MOST_REQUESTS = 10_000
MOST_BYTES = 25_000_000

KEPT_FOR = 45 * 24 * 3600
"""Seconds after which no provider still holds a batch's results."""
OVERDUE = 3 * 24 * 3600
"""Seconds after which every provider has ended a batch, so one that cannot be read is not worth a wait."""
MOST_SUBMISSIONS = 3
SETTLING = 10.0
"""Seconds that a provider gets to list a batch whose submission was cut short."""


class BatchCaller(Caller):
    """Also used without `--batch` while batches are open, so that their requests are not bought live."""

    def __init__(self, transport: Transport, lanes: list[Lane], shared: Shared) -> None:
        super().__init__(transport, lanes, shared)
        self.live = not shared.options.batch
        self._hosted = HostedTransport(self.spec)
        self._records = BatchRecords(self.ledger, self.spec.model, self.weights)
        self._queue = BatchQueue(self.ledger, self.spec.model, self.weights)
        self._turn = AsyncFileLock(self.ledger.locks / f"batch-{digest(self.spec.model)[:16]}")
        self._bodies = Spool()
        self._groups: defaultdict[str, dict[str, Entry]] = defaultdict(dict)
        self._refused: dict[str, tuple[Cause, str]] = {}
        self._gave_up = False

    @cached_property
    def _api(self) -> "BatchApi":
        from tamperlab.models.transports.batch_api import BatchApi

        return BatchApi(self._hosted.sdk)

    def cost(self, inputs: int, outputs: int) -> float | None:
        cost = super().cost(inputs, outputs)
        return cost and cost * (1 if self.live else BATCH_SHARE)

    async def collect(self) -> None:
        async with self._turn:
            batches = self._records.open()
            for batch in batches:
                entries = self._records.entries(batch.id)
                try:
                    if (results := await self._results(batch, entries)) is not None:
                        self._take(batch, results, entries)
                        continue
                except Failure as failure:
                    self._note(f"batch {batch.handle or 'being submitted'}: {failure}")
                    if self._write_off(failure, batch, entries, sum(one.tokens for one in batches)):
                        continue
                self.budget.committed += sum(entry.reserved for entry in entries.values())

    def _write_off(self, failure: Failure, batch: OpenBatch, entries: dict[str, Entry], queued: int) -> bool:
        """Close a batch that ran nothing or is gone. False if its replies may yet be had."""
        age, problem = time.time() - batch.created, f"batch {batch.handle or 'being submitted'}: {failure}"
        # A batch that another account's key cannot see is not gone, so only age writes one off.
        gone = failure.scope == "model" and age > KEPT_FOR
        if failure.scope != "call" and not gone:
            if failure.scope == "model" or age > OVERDUE:
                name = batch.handle or batch.id
                cure = f"Use the API key that submitted it, or run `tamperlab ledger give-up {name}`"
                self._refused.update(dict.fromkeys(entries, ("stopped", f"{problem}. {cure}")))
            return False
        with self.ledger.writing():
            split = self._queue.learn(failure.detail, queued)
            for key, entry in entries.items():
                if gone:
                    self.ledger.charge(self._order(key, entry), "interrupted", Usage())
                elif not split or len(entries) == 1:
                    self._records.set_back(key, failure.detail)
            self._records.close(batch.id)
        return True

    async def _results(self, batch: OpenBatch, entries: dict[str, Entry]) -> "list[BatchResult] | None":
        if batch.handle:
            return await self._api.results(batch.handle)
        # It may or may not have reached the provider. Only the keys in a batch's results prove it ours.
        for pause in (0, SETTLING):
            await asyncio.sleep(pause)
            near = await self._api.created_near(batch.created, len(entries))
            if candidates := sorted(set(near) - self._records.handles()):
                break
        undecided = False
        for handle in candidates:
            try:
                results = await self._api.results(handle)
            except Failure as failure:
                if failure.scope != "call":
                    raise
                continue
            if results and results[0].custom_id in entries:
                self._records.submitted(batch.id, handle)
                return results
            undecided |= results is None
        return None if undecided else []

    def _take(self, batch: OpenBatch, results: "list[BatchResult]", entries: dict[str, Entry]) -> None:
        missing = Failure("passing", "the batch ended without a result for the request")
        landed = batch.handle or results
        outcomes: dict[str, Reply | Failure | TooLong] = dict.fromkeys(entries if landed else (), missing)
        for result in results:
            if entry := entries.get(result.custom_id):
                try:
                    outcomes[result.custom_id] = self._api.read(result, entry.effort)
                except (Failure, TooLong) as problem:
                    outcomes[result.custom_id] = problem.with_traceback(None)
        # All or nothing, so that a kill here counts nothing twice.
        with self.ledger.writing():
            for key, outcome in outcomes.items():
                self._record(self._order(key, entries[key]), outcome)
            self._records.close(batch.id)
        failures = [
            it for key, it in outcomes.items() if isinstance(it, Failure) and key not in self._refused
        ]
        if failures:
            self._note(f"{len(failures):,} batched requests expired or failed: {failures[0]}")

    def _record(self, order: Order, outcome: Reply | Failure | TooLong) -> None:
        if isinstance(outcome, Reply):
            self.account.keep(order, outcome)
            self.collected.add(order.key)
            self._records.forgive(order.key)
        elif isinstance(outcome, TooLong):
            self._records.mark_too_long(order.key, str(outcome))
        else:
            if outcome.usage is not None:
                self.account.charge(order, outcome.usage)
            if outcome.scope in ("call", "model"):
                self._refused[order.key] = (
                    "failed" if outcome.scope == "call" else "stopped",
                    outcome.detail,
                )
            else:
                self._records.set_back(order.key, outcome.detail)

    def _order(self, key: str, entry: Entry) -> Order:
        return Order(key, self.spec.model, entry.purpose, entry.reserved or None)

    async def obtain(self, key: str, request: Request, stale: Reply | None = None) -> Reply:
        if key in self._refused:
            raise Pending(*self._refused[key])
        if self.live:
            return await super().obtain(key, request, stale)
        if not self.awaits(key):
            await self._enqueue(key, request)
        raise Pending("waiting", "waiting for a batch")

    async def _enqueue(self, key: str, request: Request) -> None:
        count, reason = self._records.setbacks(key)
        if count >= MOST_SUBMISSIONS:
            # This ends a loop that waits on exit status 75. Whoever then runs the command starts afresh.
            self._records.forgive(key)
            self._gave_up = True
            raise Pending("failed", f"{reason} (submitted in {count} batches)")
        if detail := self._records.too_long(key):
            raise TooLong(detail)
        try:
            encoded, effort = await self._api.encode(key, request)
        except Failure as failure:
            raise Pending("failed", failure.detail) from None
        if not self.budget.fits(amount := self.ceiling.most(request) or 0.0):
            raise self.over_budget(amount)
        if self.month:
            self.month.plan(amount)
        self.budget.committed += amount
        self._bodies[key] = encoded.body.encode()
        self._groups[encoded.group][key] = Entry(request.purpose, effort, amount)

    async def dispatch(self) -> None:
        left = len(self._bodies)
        async with self._turn:
            try:
                for group, entries in self._groups.items():
                    for requests in self._portions(entries):
                        await self._submit(requests, group, entries)
                        left -= len(requests)
                if left and (queue := self._queue.size()) is not None:
                    self._note(f"{left:,} requests wait for room in a queue of about {queue:,} tokens")
            except Failure as failure:
                self._note(f"submitting {left:,} requests failed: {failure}")
                pending = Counter(self.spending.pending)
                pending["waiting"] -= left
                pending["failed"] += left
                self.spending.pending = dict(+pending)
            if self._gave_up:
                self._queue.forget()
        if batches := self._records.open():
            handles = ", ".join(batch.handle or "one unconfirmed" for batch in batches[:3])
            more = f" and {len(batches) - 3} more" if len(batches) > 3 else ""
            self._note(f"batches pending: {handles}{more}. Run the command again later to collect them")

    def _portions(self, entries: dict[str, Entry]) -> Iterator[dict[str, str]]:
        """As many bodies as the provider's queue has room for. An empty queue always takes one."""
        queue, pending = self._queue.size(), self._records.open()
        room = math.inf if queue is None else 4 * (queue - sum(batch.tokens for batch in pending))
        portion: dict[str, str] = {}
        size = 0
        # Another process may have asked for some meanwhile.
        for key in filter(self._records.wanted, sorted(entries)):
            body = self._bodies[key]
            room -= len(body)
            if room < 0 and (portion or pending):
                break
            if portion and (len(portion) == MOST_REQUESTS or size + len(body) > MOST_BYTES):
                yield portion
                portion, size = {}, 0
            portion[key] = body.decode()
            size += len(body)
        if portion:
            yield portion

    async def _submit(self, bodies: dict[str, str], group: str, entries: dict[str, Entry]) -> None:
        tokens = sum(len(body.encode()) for body in bodies.values()) // 4
        batch = self._records.intend({key: entries[key] for key in bodies}, tokens, self.month)
        if not (requests := [(key, bodies[key]) for key in self._records.entries(batch)]):
            return
        try:
            self._records.submitted(batch, await self._api.create(requests, group))
        except Failure as failure:
            # Only a refusal proves that no batch was made.
            if failure.scope != "passing":
                self._records.close(batch)
            raise

    def _note(self, text: str) -> None:
        self.spending.notes.append(f"{self.spec.model}: {text.rstrip('.')}.")

    async def close(self) -> None:
        self._bodies.close()
        await self._hosted.close()
        await super().close()
