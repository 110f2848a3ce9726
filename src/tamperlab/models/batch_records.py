"""The ledger's record of batches: the intent before submitting, and the provider's handle after."""

import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from tamperlab.models.ledger import Ledger, storable
from tamperlab.models.month import Month
from tamperlab.models.transports.base import Failure


class Entry(NamedTuple):
    purpose: str
    effort: str | None
    reserved: float


class OpenBatch(NamedTuple):
    id: str
    created: float
    handle: str | None
    """None if the process died, or the connection broke, while submitting."""
    tokens: int
    """An estimate of its input, or 0 if none was recorded."""


class BatchRecords:
    def __init__(self, ledger: Ledger, model: str, weights: str) -> None:
        self._ledger, self._db = ledger, ledger.db
        self._source = (model, weights)

    def open(self) -> list[OpenBatch]:
        # Here and below, adding 0 makes a number of whatever a damaged row holds.
        rows = self._db.execute(
            "SELECT id, created + 0, handle, coalesce(tokens + 0, 0) FROM batches "
            "WHERE model = ? AND weights = ? "
            "AND EXISTS (SELECT 1 FROM batched WHERE batch = id) ORDER BY created",
            self._source,
        )
        return [OpenBatch(*row) for row in rows]

    def entries(self, batch: str) -> dict[str, Entry]:
        rows = self._db.execute(
            "SELECT key, purpose, effort, reserved + 0 FROM batched WHERE batch = ?", (batch,)
        )
        return {key: Entry(*rest) for key, *rest in rows}

    def handles(self) -> set[str]:
        """Of every batch, open or collected."""
        return {handle for (handle,) in self._db.execute("SELECT handle FROM batches")}

    def wanted(self, key: str) -> bool:
        """Whether no process has the reply, is buying it live, or has it in a batch."""
        return not (self._ledger.has(key) or self._ledger.batched(key) or self._ledger.claimed(key))

    def intend(self, entries: Mapping[str, Entry], tokens: int, month: Month | None = None) -> str:
        """Record a batch of those entries that are still wanted. From now on no live call buys them."""
        batch = uuid.uuid4().hex
        with self._durably():
            row = (batch, *self._source, time.time(), tokens)
            self._db.execute("INSERT INTO batches VALUES (?, ?, ?, ?, NULL, ?)", row)
            rows = [(key, batch, *entry) for key, entry in entries.items() if self.wanted(key)]
            amount = sum(entries[key].reserved for key, *_ in rows)
            if month and amount > max(month.room() - month.in_flight(), 0) + 1e-9:
                raise Failure(
                    "call", f"other calls have used the room under the monthly cap of ${month.cap:g}"
                )
            self._db.executemany("INSERT INTO batched VALUES (?, ?, ?, ?, ?)", rows)
        return batch

    def submitted(self, batch: str, handle: str) -> None:
        with self._durably():
            self._db.execute("UPDATE batches SET handle = ? WHERE id = ?", (handle, batch))

    def close(self, batch: str) -> None:
        self._db.execute("DELETE FROM batched WHERE batch = ?", (batch,))

    def mark_too_long(self, key: str, detail: str) -> None:
        """Otherwise every wave would submit the request again, and wait for it."""
        self._db.execute("INSERT OR REPLACE INTO too_long VALUES (?, ?)", (key, storable(detail)))

    def too_long(self, key: str) -> str | None:
        row = self._db.execute("SELECT detail FROM too_long WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def set_back(self, key: str, detail: str) -> None:
        self._db.execute(
            "INSERT INTO setbacks VALUES (?, 1, ?) "
            "ON CONFLICT (key) DO UPDATE SET count = count + 1, detail = excluded.detail",
            (key, storable(detail)),
        )

    def setbacks(self, key: str) -> tuple[int, str]:
        """How many batches ended without this reply, and the provider's latest reason."""
        row = self._db.execute("SELECT count + 0, detail FROM setbacks WHERE key = ?", (key,)).fetchone()
        return (row[0], row[1]) if row else (0, "")

    def forgive(self, key: str) -> None:
        self._db.execute("DELETE FROM setbacks WHERE key = ?", (key,))

    @contextmanager
    def _durably(self) -> Iterator[None]:
        """A transaction that outlives a power cut too: forgetting a batch costs all of it."""
        self._db.execute("PRAGMA synchronous = FULL")
        try:
            with self._ledger.writing():
                yield
        finally:
            self._db.execute("PRAGMA synchronous = NORMAL")
