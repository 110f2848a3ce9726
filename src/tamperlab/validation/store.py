"""Secret links, picks and verdicts, in SQLite. Each write is on disk before it is acknowledged."""

import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from tamperlab.errors import InputError, TamperlabError
from tamperlab.scoring.labelled import Verdict
from tamperlab.stored import check_format
from tamperlab.validation.verdicts import Assessment, Pick

FILE = "labels.sqlite"
FORMAT = 2
# Version 2 adds this table. `last_pick` is the newest review's sequence when the item was first shown.
_OPENINGS = """
CREATE TABLE IF NOT EXISTS openings (
    validator TEXT NOT NULL, item_id TEXT NOT NULL, last_pick INTEGER NOT NULL, UNIQUE (validator, item_id)
)"""
_SCHEMA = f"""
CREATE TABLE links (validator TEXT PRIMARY KEY, secret TEXT NOT NULL);
CREATE TABLE reviews (
    sequence INTEGER PRIMARY KEY, validator TEXT NOT NULL, source TEXT NOT NULL, item_id TEXT NOT NULL,
    pick TEXT NOT NULL, picked_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    label TEXT, reason TEXT, note TEXT, labelled_at TEXT,
    UNIQUE (validator, item_id)
);
{_OPENINGS};
PRAGMA user_version = {FORMAT};
"""


_REVIEW = "pick, label, reason, note, sequence, labelled_at"


class Review(NamedTuple):
    pick: Pick
    answer: Assessment | None
    sequence: int
    labelled_at: str | None


class Store:
    def __init__(self, connection: sqlite3.Connection, version: int) -> None:
        self._db, self._version = connection, version

    def secrets(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT validator, secret FROM links"))

    def reviews(self, validator: str) -> dict[str, Review]:
        """By item id, in the order of picking."""
        rows = self._db.execute(
            f"SELECT item_id, {_REVIEW} FROM reviews WHERE validator = ? ORDER BY sequence",
            (validator,),
        )
        return {item_id: _review(*rest) for item_id, *rest in rows}

    def review(self, validator: str, item_id: str) -> Review | None:
        row = self._db.execute(
            f"SELECT {_REVIEW} FROM reviews WHERE validator = ? AND item_id = ?",
            (validator, item_id),
        ).fetchone()
        return _review(*row) if row else None

    def openings(self, validator: str) -> dict[str, int]:
        """By item id, the sequence of the last pick before it was shown. Version 1 did not record these."""
        query = "SELECT item_id, last_pick FROM openings WHERE validator = ?"
        return dict(self._db.execute(query, (validator,))) if self._version > 1 else {}

    def show(self, validator: str, item_ids: Iterable[str]) -> None:
        """Record that items were seen. A store of version 1 is upgraded here, so reading never writes."""
        if self._version < FORMAT:
            self._db.execute(_OPENINGS)
            self._db.execute(f"PRAGMA user_version = {FORMAT}")
            self._version = FORMAT
        self._db.executemany(
            "INSERT OR IGNORE INTO openings SELECT ?, ?, coalesce(max(sequence), 0) FROM reviews",
            [(validator, item_id) for item_id in item_ids],
        )

    def pick(self, validator: str, source: str, item_id: str, pick: Pick) -> None:
        """The first pick stands: a later one would not be blind."""
        self._db.execute(
            "INSERT OR IGNORE INTO reviews (validator, source, item_id, pick) VALUES (?, ?, ?, ?)",
            (validator, source, item_id, pick),
        )

    def answer(self, validator: str, item_id: str, answer: Assessment) -> bool:
        """False, with nothing stored, if the item has no pick yet."""
        changed = self._db.execute(
            "UPDATE reviews SET label = ?, reason = ?, note = ?, labelled_at = CURRENT_TIMESTAMP "
            "WHERE validator = ? AND item_id = ?",
            (answer.label, answer.reason, answer.note, validator, item_id),
        )
        return changed.rowcount == 1


def _review(
    pick: Pick, label: Verdict | None, reason: str | None, note: str, sequence: int, at: str | None
) -> Review:
    return Review(pick, Assessment(label=label, reason=reason, note=note) if label else None, sequence, at)


def create_store(folder: Path, validators: Iterable[str]) -> None:
    (folder / FILE).touch(mode=0o600, exist_ok=False)
    with closing(sqlite3.connect(folder / FILE)) as db, db:
        db.executescript(_SCHEMA)
        db.executemany(
            "INSERT INTO links VALUES (?, ?)", [(name, secrets.token_hex(16)) for name in validators]
        )


@contextmanager
def open_store(folder: Path, *, writing: bool = False, patience: float = 30) -> Iterator[Store]:
    """One transaction: all of its writes are kept, or none.

    With `writing`, nobody else can write between its reads and its writes. `patience` is in seconds.
    """
    path = folder / FILE
    if not path.is_file():
        raise InputError(f"{path} is missing. It holds the sample's labels; restore it from a copy.")
    try:
        with closing(sqlite3.connect(path, timeout=patience)) as db, db:
            if writing:
                db.execute("BEGIN IMMEDIATE")
            (version,) = db.execute("PRAGMA user_version").fetchone()
            check_format(version, FORMAT, path)
            yield Store(db, version)
    except sqlite3.OperationalError as error:
        raise TamperlabError(f"{path} cannot be used: {error}.") from error
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} is damaged ({error}). Restore it from a copy.") from error
