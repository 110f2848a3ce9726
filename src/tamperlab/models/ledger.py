"""Every reply ever bought, in SQLite, committed as it arrives."""

import json
import os
import sqlite3
import time
import uuid
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_data_path

from tamperlab.errors import InputError
from tamperlab.models.request import Reply

VERSION = 1

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE replies (
    key TEXT PRIMARY KEY, model TEXT NOT NULL, purpose TEXT NOT NULL, created REAL NOT NULL,
    reply TEXT NOT NULL
);
CREATE TABLE claims (key TEXT PRIMARY KEY, owner TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE batches (
    id TEXT PRIMARY KEY, model TEXT NOT NULL, weights TEXT NOT NULL, created REAL NOT NULL, handle TEXT
);
CREATE TABLE batched (
    key TEXT PRIMARY KEY, batch TEXT NOT NULL, purpose TEXT NOT NULL, effort TEXT, reserved REAL NOT NULL
) WITHOUT ROWID;
CREATE TABLE too_long (key TEXT PRIMARY KEY, detail TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX batched_by_batch ON batched (batch);
PRAGMA user_version = {VERSION};
COMMIT;
"""


def home() -> Path:
    return Path(os.environ.get("TAMPERLAB_HOME") or user_data_path("tamperlab", appauthor=False)).expanduser()


class Ledger:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.locks = folder / "locks"
        self.locks.mkdir(parents=True, exist_ok=True)
        self.db = _connect(folder / "ledger.sqlite", self.locks)
        # The system frees this lock however the process ends, which tells others that our claims are void.
        self._owner = uuid.uuid4().hex
        self._alive = FileLock(self.locks / self._owner)
        self._alive.acquire()

    def get(self, key: str) -> Reply | None:
        row = self.db.execute("SELECT reply FROM replies WHERE key = ?", (key,)).fetchone()
        return Reply.model_validate_json(row[0]) if row else None

    def has(self, key: str) -> bool:
        return self.db.execute("SELECT 1 FROM replies WHERE key = ?", (key,)).fetchone() is not None

    def put(self, key: str, model: str, purpose: str, reply: Reply) -> Reply:
        """Store a reply and give back what the ledger holds: the first reply to a key stands."""
        # Half a surrogate pair, which a cut-off reply can end in, has no UTF-8 form.
        text = json.dumps(reply.model_dump(exclude_none=True), ensure_ascii=False).encode(errors="replace")
        row = (key, model, purpose, time.time(), text.decode())
        if self.db.execute("INSERT OR IGNORE INTO replies VALUES (?, ?, ?, ?, ?)", row).rowcount:
            return Reply.model_validate_json(text)
        return self.get(key) or reply

    def claim(self, key: str) -> bool:
        """Take the right to buy a reply, unless a living process has it."""
        while not self.db.execute("INSERT OR IGNORE INTO claims VALUES (?, ?)", (key, self._owner)).rowcount:
            for (owner,) in self.db.execute("SELECT owner FROM claims WHERE key = ?", (key,)).fetchall():
                if owner == self._owner:
                    return True
                try:
                    with FileLock(self.locks / owner, timeout=0):
                        self.db.execute("DELETE FROM claims WHERE owner = ?", (owner,))
                except Timeout:
                    return False
                (self.locks / owner).unlink(missing_ok=True)
        return True

    def release(self, key: str) -> None:
        # After Ctrl-C a cancelled call can outlive the connection; its claim is void by then.
        with suppress(sqlite3.ProgrammingError):
            self.db.execute("DELETE FROM claims WHERE key = ? AND owner = ?", (key, self._owner))

    def usual_output(self, model: str, purpose: str, effort: str | None) -> float | None:
        """The mean output tokens of the latest replies of this kind."""
        mean: float | None = self.db.execute(
            "SELECT avg(json_extract(reply, '$.usage.output_tokens')) FROM (SELECT reply FROM replies "
            "WHERE model = ? AND purpose = ? AND json_extract(reply, '$.effort') IS ? "
            "ORDER BY rowid DESC LIMIT 200)",
            (model, purpose, effort),
        ).fetchone()[0]
        return mean

    def close(self) -> None:
        self.db.close()
        self._alive.release()
        (self.locks / self._owner).unlink(missing_ok=True)


def _connect(path: Path, locks: Path) -> sqlite3.Connection:
    # SQLite does not wait its turn to change the journal mode, so processes that start together take turns.
    with FileLock(locks / "opening"):
        db = sqlite3.connect(path, timeout=120, isolation_level=None)
        try:
            version = db.execute("PRAGMA user_version").fetchone()[0]
            if version > VERSION:
                raise InputError(
                    f"{path} has format version {version}, and this tamperlab reads up to {VERSION}. "
                    "Upgrade tamperlab, or set TAMPERLAB_HOME to another folder."
                )
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")
            if version == 0:
                db.executescript(_SCHEMA)
        except BaseException:
            db.close()
            raise
    return db
