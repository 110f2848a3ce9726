"""The ledger's record of batches: the intent before submitting, and the provider's handle after."""

import sqlite3
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple


class Entry(NamedTuple):
    purpose: str
    effort: str | None
    reserved: float


class OpenBatch(NamedTuple):
    id: str
    created: float
    handle: str | None
    """None if the process died, or the connection broke, while submitting."""


class BatchRecords:
    def __init__(self, db: sqlite3.Connection, model: str, weights: str) -> None:
        self._db = db
        self._source = (model, weights)

    def open(self) -> list[OpenBatch]:
        rows = self._db.execute(
            "SELECT id, created, handle FROM batches WHERE model = ? AND weights = ? "
            "AND EXISTS (SELECT 1 FROM batched WHERE batch = id) ORDER BY created",
            self._source,
        )
        return [OpenBatch(*row) for row in rows]

    def entries(self, batch: str) -> dict[str, Entry]:
        rows = self._db.execute(
            "SELECT key, purpose, effort, reserved FROM batched WHERE batch = ?", (batch,)
        )
        return {key: Entry(*rest) for key, *rest in rows}

    def holds(self, key: str) -> bool:
        return self._db.execute("SELECT 1 FROM batched WHERE key = ?", (key,)).fetchone() is not None

    def handles(self) -> set[str]:
        """Of every batch, open or collected."""
        return {handle for (handle,) in self._db.execute("SELECT handle FROM batches")}

    def intend(self, entries: Mapping[str, Entry]) -> str:
        batch = uuid.uuid4().hex
        with self._durably():
            self._db.execute(
                "INSERT INTO batches VALUES (?, ?, ?, ?, NULL)", (batch, *self._source, time.time())
            )
            rows = ((key, batch, *entry) for key, entry in entries.items())
            self._db.executemany("INSERT INTO batched VALUES (?, ?, ?, ?, ?)", rows)
        return batch

    def submitted(self, batch: str, handle: str) -> None:
        with self._durably():
            self._db.execute("UPDATE batches SET handle = ? WHERE id = ?", (handle, batch))

    def close(self, batch: str) -> None:
        self._db.execute("DELETE FROM batched WHERE batch = ?", (batch,))

    def mark_too_long(self, key: str, detail: str) -> None:
        """Otherwise every wave would submit the request again, and wait for it."""
        self._db.execute("INSERT OR REPLACE INTO too_long VALUES (?, ?)", (key, detail))

    def too_long(self, key: str) -> str | None:
        row = self._db.execute("SELECT detail FROM too_long WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    @contextmanager
    def _durably(self) -> Iterator[None]:
        """A transaction that outlives a power cut too: forgetting a batch costs all of it."""
        self._db.execute("PRAGMA synchronous = FULL")
        try:
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                yield
        finally:
            self._db.execute("PRAGMA synchronous = NORMAL")
