"""`--batch`: collect what has ended, wait for what has not, and submit the rest."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from filelock import AsyncFileLock

from tamperlab.models.batch_records import BatchRecords, Entry, OpenBatch
from tamperlab.models.caller import Caller, Shared
from tamperlab.models.limits import Lane
from tamperlab.models.prices import BATCH_SHARE
from tamperlab.models.request import Cause, Pending, Reply, Request, TooLong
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
SETTLING = 10.0
"""Seconds that a provider gets to list a batch whose submission was cut short."""


class BatchCaller(Caller):
    """Also used without `--batch` while batches are open, so that their requests are not bought live."""

    def __init__(self, transport: Transport, lanes: list[Lane], shared: Shared) -> None:
        super().__init__(transport, lanes, shared)
        self._submitting = shared.options.batch
        self._hosted = HostedTransport(self.spec)
        self._records = BatchRecords(self.ledger.db, self.spec.model, self.weights)
        self._turn = AsyncFileLock(self.ledger.locks / f"batch-{digest(self.spec.model)[:16]}")
        self._bodies = Spool()
        self._groups: defaultdict[str, dict[str, Entry]] = defaultdict(dict)
        self._refused: dict[str, tuple[Cause, str]] = {}

    @cached_property
    def _api(self) -> "BatchApi":
        from tamperlab.models.transports.batch_api import BatchApi

        return BatchApi(self._hosted.sdk)

    def cost(self, inputs: int, outputs: int) -> float | None:
        cost = super().cost(inputs, outputs)
        return cost and cost * (BATCH_SHARE if self._submitting else 1)

    def awaits(self, key: str) -> bool:
        return self._records.holds(key)

    async def collect(self) -> None:
        async with self._turn:
            for batch in self._records.open():
                entries = self._records.entries(batch.id)
                try:
                    results = await self._results(batch, entries)
                except Failure as failure:
                    results = self._after(failure, batch, entries)
                if results is None:
                    self.budget.committed += sum(entry.reserved for entry in entries.values())
                else:
                    self._take(results, entries)
                    self._records.close(batch.id)

    def _after(
        self, failure: Failure, batch: OpenBatch, entries: dict[str, Entry]
    ) -> "list[BatchResult] | None":
        problem = f"batch {batch.handle or 'being submitted'}: {failure}"
        # A batch that another account's key cannot see is not gone, so only age writes one off.
        if failure.scope == "call" or (failure.scope == "model" and time.time() - batch.created > KEPT_FOR):
            self._note(problem)
            return []
        if failure.scope == "model":
            cure = "Use the API key that submitted it; docs/ledger.md says how to give a batch up"
            self._refused.update(dict.fromkeys(entries, ("stopped", f"{problem}. {cure}")))
        self._note(problem)
        return None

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

    def _take(self, results: "list[BatchResult]", entries: dict[str, Entry]) -> None:
        unanswered = {key for key in entries if not self.ledger.has(key)}
        for result in results:
            if (key := result.custom_id) not in unanswered:
                continue
            try:
                self.keep(key, entries[key].purpose, self._api.read(result, entries[key].effort))
                self.collected.add(key)
            except TooLong as error:
                self._records.mark_too_long(key, str(error))
            except Failure as failure:
                if failure.scope not in ("call", "model"):
                    continue
                self._refused[key] = ("failed" if failure.scope == "call" else "stopped", failure.detail)
            unanswered.remove(key)
        if unanswered:
            self._note(f"{len(unanswered):,} batched requests expired or failed, and are asked for again")

    async def obtain(self, key: str, request: Request) -> Reply:
        if key in self._refused:
            raise Pending(*self._refused[key])
        if not self.awaits(key):
            if not self._submitting:
                return await super().obtain(key, request)
            await self._enqueue(key, request)
        raise Pending("waiting", "waiting for a batch")

    async def _enqueue(self, key: str, request: Request) -> None:
        if detail := self._records.too_long(key):
            raise TooLong(detail)
        try:
            encoded, effort = await self._api.encode(key, request)
        except Failure as failure:
            raise Pending("failed", failure.detail) from None
        if not self.budget.fits(amount := self.most(request)):
            raise self.over_budget(amount)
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
            except Failure as failure:
                self._note(f"submitting {left:,} requests failed: {failure}")
                pending = Counter(self.spending.pending)
                pending["waiting"] -= left
                pending["failed"] += left
                self.spending.pending = dict(+pending)
        if batches := self._records.open():
            handles = ", ".join(batch.handle or "one unconfirmed" for batch in batches[:3])
            more = f" and {len(batches) - 3} more" if len(batches) > 3 else ""
            self._note(f"batches pending: {handles}{more}. Run the command again later to collect them")

    def _portions(self, entries: dict[str, Entry]) -> Iterator[list[tuple[str, str]]]:
        portion: list[tuple[str, str]] = []
        size = 0
        for key in entries:
            # Another process may have asked for it meanwhile.
            if self.awaits(key) or self.ledger.has(key):
                continue
            body = self._bodies[key]
            if portion and (len(portion) == MOST_REQUESTS or size + len(body) > MOST_BYTES):
                yield portion
                portion, size = [], 0
            portion.append((key, body.decode()))
            size += len(body)
        if portion:
            yield portion

    async def _submit(self, requests: list[tuple[str, str]], group: str, entries: dict[str, Entry]) -> None:
        batch = self._records.intend({key: entries[key] for key, _ in requests})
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
