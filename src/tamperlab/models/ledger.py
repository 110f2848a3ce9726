"""Every reply ever bought, and whatever else may have been billed, in SQLite, committed as it happens."""

import json
import logging
import os
import sqlite3
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple

from filelock import FileLock, Timeout
from platformdirs import user_data_path
from pydantic import ValidationError

from tamperlab.models.ledger_format import connect
from tamperlab.models.request import Reply, Usage

log = logging.getLogger(__name__)

Kind = Literal["failed", "interrupted", "unused"]


def home() -> Path:
    return Path(os.environ.get("TAMPERLAB_HOME") or user_data_path("tamperlab", appauthor=False)).expanduser()


class Order(NamedTuple):
    """One attempt to buy a reply."""

    key: str
    model: str
    purpose: str
    ceiling: float | None = None
    """The most that it can cost in dollars, which stands in where the provider reports no usage."""


class Ledger:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.locks = folder / "locks"
        self.locks.mkdir(parents=True, exist_ok=True)
        self.path = folder / "ledger.sqlite"
        self.db = connect(self.path, self.locks)
        self.error: sqlite3.Error | OSError | None = None
        """The first storage error. Nothing may be sent once it is set."""
        self.interrupted: list[Order] = []
        """Calls that were in flight when their command died, as far as this one was the first to see them."""
        self._damaged: set[str] = set()
        # The system frees this lock however the process ends, which tells others that our claims are void.
        self._owner = uuid.uuid4().hex
        self._alive = FileLock(self.locks / self._owner)
        self._alive.acquire()

    def read(self, query: str, *values: object) -> list[Any]:
        try:
            return self.db.execute(query, values).fetchall()
        except sqlite3.Error as error:
            self.error = self.error or error
            raise

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction, or a part of the one that is open. Nothing may be awaited inside it."""
        if self.db.in_transaction:
            yield
            return
        try:
            with self.db:
                self.db.execute("BEGIN IMMEDIATE")
                yield
        except (sqlite3.Error, OSError) as error:
            self.error = self.error or error
            raise

    def get(self, key: str) -> Reply | None:
        for (text,) in self.read("SELECT reply FROM replies WHERE key = ?", key):
            try:
                return Reply.model_validate_json(text)
            except ValidationError:
                if not self._damaged:
                    log.warning(
                        "%s holds a damaged reply (key %s). Each such reply is asked for again; the others "
                        "are kept. Check the disk.",
                        *(self.path, key[:12]),
                    )
                self._damaged.add(key)
        return None

    def has(self, key: str) -> bool:
        return self.get(key) is not None

    def put(self, order: Order, reply: Reply, over: Reply | None = None) -> Reply:
        """Store a reply and give back what the ledger holds: the first stands, unless that one is `over`."""
        key, text = order.key, encoded(reply)
        row = (key, order.model, order.purpose, time.time(), text)
        with self.writing():
            self.release(key)
            if not self.db.execute("INSERT OR IGNORE INTO replies VALUES (?, ?, ?, ?, ?)", row).rowcount:
                if (first := self.get(key)) and first != over:
                    self.charge(order, "unused", reply.usage, text)
                    return first
                self.set_aside(key)
                self.db.execute("INSERT INTO replies VALUES (?, ?, ?, ?, ?)", row)
            if reply.usage.cost is None and order.ceiling is not None:
                self.db.execute("INSERT OR REPLACE INTO ceilings VALUES (?, ?)", (key, order.ceiling))
            self.count(order.ceiling if reply.usage.cost is None else reply.usage.cost)
        return Reply.model_validate_json(text)

    def count(self, dollars: float | None) -> None:
        """Whatever adds to the month's `spend` adds to the running total, in the same transaction."""
        if dollars:
            self.db.execute("UPDATE running_total SET dollars = dollars + ?", (dollars,))

    def set_aside(self, key: str, kind: Literal["unused", "forgotten"] = "unused") -> None:
        """Turn a reply into a charge, so that it stays counted."""
        self.db.execute(
            "INSERT INTO charges SELECT key, model, purpose, created, :kind, input_tokens, output_tokens, "
            "cost, ceiling, (SELECT reply FROM replies WHERE key = :key AND :kind = 'unused'), NULL "
            "FROM reply_costs WHERE key = :key",
            {"key": key, "kind": kind},
        )
        self.db.execute("DELETE FROM replies WHERE key = ?", (key,))
        self.db.execute("DELETE FROM ceilings WHERE key = ?", (key,))

    def charge(
        self, order: Order, kind: Kind, usage: Usage, detail: str | None = None, receipt: str | None = None
    ) -> bool:
        """Record an attempt that may be billed and left no reply. False if `receipt` is already recorded."""
        amounts = (usage.input_tokens, usage.output_tokens, usage.cost)
        ceiling = order.ceiling if usage.cost is None else None
        row = (order.key, order.model, order.purpose, time.time(), kind, *amounts, ceiling, detail, receipt)
        with self.writing():
            self.release(order.key)
            marks = ", ".join("?" * len(row))
            if new := self.db.execute(f"INSERT OR IGNORE INTO charges VALUES ({marks})", row).rowcount:
                self.count(usage.cost or ceiling)
        return bool(new)

    def claimed(self, key: str) -> bool:
        """Whether another living process is buying the reply."""
        owners = self.read("SELECT owner FROM claims WHERE key = ?", key)
        return any(owner != self._owner and self._lives(owner) for (owner,) in owners)

    def batched(self, key: str) -> bool:
        return bool(self.read("SELECT 1 FROM batched WHERE key = ?", key))

    def claim(self, order: Order) -> None:
        """Record that a call is about to be sent. If the process dies, the claim becomes a charge."""
        row = (order.key, self._owner, order.model, order.purpose, time.time(), order.ceiling)
        with self.writing():
            self.db.execute("INSERT OR REPLACE INTO claims VALUES (?, ?, ?, ?, ?, ?)", row)

    def release(self, key: str) -> None:
        with self.writing():
            self.db.execute("DELETE FROM claims WHERE key = ? AND owner = ?", (key, self._owner))

    def sweep(self) -> None:
        """Charge the calls that dead processes left in flight."""
        for (owner,) in self.read("SELECT DISTINCT owner FROM claims WHERE owner != ?", self._owner):
            self._lives(owner)

    def _lives(self, owner: str) -> bool:
        lock = self.locks / (owner if str(owner).isalnum() else "damaged")
        # In a transaction, so that two processes do not take each other's look at the lock for life.
        with self.writing():
            try:
                with FileLock(lock, timeout=0):
                    pass
            except Timeout:
                return True
            sent = "FROM claims WHERE owner = ? AND model IS NOT NULL"
            rows = self.read(f"SELECT key, model, purpose, ceiling + 0 {sent}", owner)
            self.interrupted += map(Order._make, rows)
            self.count(sum(ceiling or 0 for *_, ceiling in rows))
            self.db.execute(
                "INSERT INTO charges (key, model, purpose, created, kind, ceiling) "
                f"SELECT key, model, purpose, created, 'interrupted', ceiling {sent}",
                (owner,),
            )
            self.db.execute("DELETE FROM claims WHERE owner = ?", (owner,))
            lock.unlink(missing_ok=True)
        return False

    def usual_output(self, model: str, purpose: str, effort: str | None) -> float | None:
        """The mean output tokens of the latest replies of this kind."""
        kind = "model = ? AND purpose = ? AND json_extract(reply, '$.effort') IS ?"
        return self._outputs("avg", kind, model, purpose, effort)

    def longest_output(self, model: str) -> int:
        return int(self._outputs("max", "model = ?", model) or 0)

    def _outputs(self, summary: str, kind: str, *values: object) -> float | None:
        tokens: float | None = self.read(
            f"SELECT {summary}(json_extract(reply, '$.usage.output_tokens') + 0) "
            f"FROM (SELECT reply FROM readable WHERE {kind} ORDER BY place DESC LIMIT 200)",
            *values,
        )[0][0]
        return tokens

    def close(self) -> None:
        self.db.close()
        self._alive.release()
        (self.locks / self._owner).unlink(missing_ok=True)


def encoded(reply: Reply) -> str:
    # Half a surrogate pair, which a cut-off reply can end in, has no UTF-8 form.
    return storable(json.dumps(reply.model_dump(exclude_none=True), ensure_ascii=False))


def storable(text: str) -> str:
    return text.encode(errors="replace").decode()
