"""The ledger's tables, and the steps that bring an older file up to date."""

import sqlite3
from pathlib import Path

from filelock import FileLock

from tamperlab.errors import InputError

_VERSION_1 = """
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
"""

# `replies` keeps its columns, so that an older tamperlab that is running can store what it has in flight.
_VERSION_2 = """
ALTER TABLE claims ADD model TEXT;
ALTER TABLE claims ADD purpose TEXT;
ALTER TABLE claims ADD created REAL;
ALTER TABLE claims ADD ceiling REAL;
ALTER TABLE batches ADD tokens INTEGER;
CREATE TABLE charges (
    key TEXT NOT NULL, model TEXT NOT NULL, purpose TEXT NOT NULL, created REAL NOT NULL, kind TEXT NOT NULL,
    input_tokens INTEGER, output_tokens INTEGER, cost REAL, ceiling REAL, detail TEXT, receipt TEXT UNIQUE
);
CREATE TABLE ceilings (key TEXT PRIMARY KEY, ceiling REAL NOT NULL) WITHOUT ROWID;
CREATE TABLE setbacks (key TEXT PRIMARY KEY, count INTEGER NOT NULL, detail TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE queues (
    model TEXT, weights TEXT, tokens INTEGER NOT NULL, created REAL NOT NULL, PRIMARY KEY (model, weights)
) WITHOUT ROWID;
CREATE TABLE token_limits (
    model TEXT, tokens INTEGER, guessed INTEGER, PRIMARY KEY (model, tokens, guessed)
) WITHOUT ROWID;
CREATE VIEW readable AS
    SELECT rowid AS place, key, model, purpose, created,
        CASE WHEN json_valid(reply) THEN reply ELSE '{}' END AS reply
    FROM replies;
CREATE VIEW reply_costs AS
    SELECT key, model, purpose, created, 'reply' AS kind,
        json_extract(reply, '$.usage.input_tokens') AS input_tokens,
        json_extract(reply, '$.usage.output_tokens') AS output_tokens,
        json_extract(reply, '$.usage.cost') AS cost, ceiling
    FROM readable LEFT JOIN ceilings USING (key);
CREATE VIEW spend AS
    SELECT * FROM reply_costs UNION ALL
    SELECT key, model, purpose, created, kind, input_tokens, output_tokens, cost, ceiling FROM charges;

-- Version 1 did not record token limits. These are its defaults (0 stands for none) and the lengths at which
-- it had replies cut off. A guessed row marks a model whose older replies may lie under yet other limits.
INSERT INTO token_limits
    SELECT model, column1, column2 FROM (SELECT DISTINCT model FROM replies UNION SELECT model FROM batches),
        (VALUES (0, 0), (16000, 0), (32000, 0), (0, 1));
INSERT OR IGNORE INTO token_limits
    SELECT model, json_extract(reply, '$.usage.output_tokens'), 1 FROM readable
    WHERE json_extract(reply, '$.status') = 'truncated'
        AND json_type(reply, '$.usage.output_tokens') = 'integer';
"""

# The difference of two readings is what all processes added to the month's spend between them.
_VERSION_3 = """
CREATE TABLE running_total (dollars REAL NOT NULL);
INSERT INTO running_total VALUES (0);
"""

_STEPS = (_VERSION_1, _VERSION_2, _VERSION_3)
VERSION = len(_STEPS)


def connect(path: Path, locks: Path) -> sqlite3.Connection:
    # SQLite does not wait its turn to change the journal mode, so processes that start together take turns.
    with FileLock(locks / "opening"):
        db = sqlite3.connect(path, timeout=120, isolation_level=None)
        try:
            upgrade(db, path)
        except BaseException:
            db.close()
            raise
    return db


def upgrade(db: sqlite3.Connection, path: Path) -> None:
    db.text_factory = lambda stored: stored.decode(errors="replace")
    version = db.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        raise InputError(
            f"{path} has format version {version}, and this tamperlab reads up to {VERSION}. "
            "Upgrade tamperlab, or set TAMPERLAB_HOME to another folder."
        )
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = NORMAL")
    if steps := "".join(_STEPS[version:]):
        db.executescript(f"BEGIN IMMEDIATE; {steps} PRAGMA user_version = {VERSION}; COMMIT;")
