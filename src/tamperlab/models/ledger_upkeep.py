"""Taking replies out of the ledger, and bringing another ledger's in. Neither loses a cent of the spend."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from tamperlab.errors import InputError, TamperlabError
from tamperlab.models.ledger import Ledger
from tamperlab.models.ledger_format import upgrade
from tamperlab.models.month import month_start

PATIENCE = 10_000
"""Milliseconds that other readers get to let go of the write-ahead log."""

TEXTS = """(
    SELECT 'reply' AS kind, rowid AS place, key, model, created, reply AS text FROM replies UNION ALL
    SELECT kind, rowid, key, model, created, detail FROM charges WHERE detail IS NOT NULL
)"""
"""Every reply's text: those in use, and those that were replaced or bought twice."""


def forget(ledger: Ledger, condition: str, values: Sequence[object]) -> None:
    """Remove the `TEXTS` that meet the condition, with the other replies to the same requests."""
    db = ledger.db
    db.execute("PRAGMA secure_delete = ON")
    with ledger.writing():
        for kind, place, key in ledger.read(
            f"SELECT kind, place, key FROM {TEXTS} WHERE {condition}", *values
        ):
            if kind == "reply":
                ledger.set_aside(key, "forgotten")
            else:
                db.execute("UPDATE charges SET detail = NULL WHERE rowid = ?", (place,))
        db.execute(
            "UPDATE charges SET detail = NULL WHERE detail IS NOT NULL "
            "AND key NOT IN (SELECT key FROM replies)"
        )
        # A provider's error may quote the prompt, and these tables do not say whose it was.
        db.execute("DELETE FROM too_long")
        db.execute("UPDATE setbacks SET detail = 'the reason was forgotten'")
    # Free pages and the log still hold what earlier commands wrote.
    db.execute("VACUUM")
    db.execute(f"PRAGMA busy_timeout = {PATIENCE}")
    if ledger.read("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
        raise TamperlabError(
            f"The replies are forgotten, but their text stays on the disk while another program reads "
            f"{ledger.path}. Close it, and run the same command again."
        )


@contextmanager
def copy_of(path: Path) -> Iterator[sqlite3.Connection]:
    """Another ledger in today's format, in a file that SQLite removes. The original is only read."""
    if not path.is_file():
        raise InputError(f"{path} is not there. Name a ledger.sqlite, or the folder that holds it.")
    # Unless it has a log, SQLite would make one beside it.
    mode = "mode=ro" if Path(f"{path.resolve()}-wal").exists() else "immutable=1"
    with closing(sqlite3.connect("", isolation_level=None)) as copy:
        try:
            with closing(sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True)) as original:
                original.execute("SELECT key, model, purpose, created, reply FROM replies LIMIT 1")
                original.backup(copy)
            upgrade(copy, path)
            if (finding := copy.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(finding)
        except sqlite3.Error as error:
            raise InputError(f"{path} is not a tamperlab ledger that can be read: {error}.") from None
        yield copy


def merge(ledger: Ledger, other: sqlite3.Connection) -> Counter[str]:
    """A purchase is known by its key and its time, so none enters twice, even after it is forgotten."""
    outcomes: Counter[str] = Counter()
    start = month_start()
    db, amounts = ledger.db, "input_tokens, output_tokens, cost + 0, ceiling + 0"
    replies = other.execute(
        f"SELECT key, c.model, c.purpose, c.created, kind, {amounts}, reply "
        "FROM reply_costs c JOIN replies USING (key) ORDER BY c.created"
    )
    charges = other.execute(f"SELECT key, model, purpose, created, kind, {amounts}, receipt FROM charges")
    with ledger.writing():
        known = set(
            ledger.read("SELECT key, created FROM replies UNION ALL SELECT key, created FROM charges")
        )
        for rows in (replies, charges):
            for key, model, purpose, created, kind, inputs, outputs, cost, ceiling, last in rows:
                head, is_reply = (key, model, purpose, created), rows is replies
                if (key, created) in known:
                    outcomes["known"] += is_reply
                    continue
                if is_reply and not ledger.has(key):
                    ledger.set_aside(key)
                    db.execute("INSERT INTO replies VALUES (?, ?, ?, ?, ?)", (*head, last))
                    if ceiling is not None:
                        db.execute("INSERT INTO ceilings VALUES (?, ?)", (key, ceiling))
                    outcomes["added"] += 1
                else:
                    kind, receipt = ("unused", None) if is_reply else (kind, last)
                    row = (*head, kind, inputs, outputs, cost, ceiling, receipt)
                    insert = "INSERT OR IGNORE INTO charges VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?)"
                    if not db.execute(insert, row).rowcount:
                        continue
                    outcomes["duplicates"] += is_reply
                if isinstance(created, float) and created >= start:
                    ledger.count(cost or ceiling)
        limits = other.execute("SELECT model, tokens, guessed FROM token_limits")
        db.executemany("INSERT OR IGNORE INTO token_limits VALUES (?, ?, ?)", limits)
    outcomes["batches_left"] = other.execute("SELECT count(DISTINCT batch) FROM batched").fetchone()[0]
    return outcomes
