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
FORMAT = 1
_SCHEMA = f"""
CREATE TABLE links (validator TEXT PRIMARY KEY, secret TEXT NOT NULL);
CREATE TABLE reviews (
    sequence INTEGER PRIMARY KEY, validator TEXT NOT NULL, source TEXT NOT NULL, item_id TEXT NOT NULL,
    pick TEXT NOT NULL, picked_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    label TEXT, reason TEXT, note TEXT, labelled_at TEXT,
    UNIQUE (validator, item_id)
);
PRAGMA user_version = {FORMAT};
"""


class Review(NamedTuple):
    pick: Pick
    answer: Assessment | None


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def secrets(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT validator, secret FROM links"))

    def reviews(self, validator: str) -> dict[str, Review]:
        """By item id, in the order of picking."""
        rows = self._db.execute(
            "SELECT item_id, pick, label, reason, note FROM reviews WHERE validator = ? ORDER BY sequence",
            (validator,),
        )
        return {item_id: _review(*rest) for item_id, *rest in rows}

    def review(self, validator: str, item_id: str) -> Review | None:
        row = self._db.execute(
            "SELECT pick, label, reason, note FROM reviews WHERE validator = ? AND item_id = ?",
            (validator, item_id),
        ).fetchone()
        return _review(*row) if row else None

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


def _review(pick: Pick, label: Verdict | None, reason: str | None, note: str) -> Review:
    return Review(pick, Assessment(label=label, reason=reason, note=note) if label else None)


def create_store(folder: Path, validators: Iterable[str]) -> None:
    (folder / FILE).touch(mode=0o600, exist_ok=False)
    with closing(sqlite3.connect(folder / FILE)) as db, db:
        db.executescript(_SCHEMA)
        db.executemany(
            "INSERT INTO links VALUES (?, ?)", [(name, secrets.token_hex(16)) for name in validators]
        )


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    """One transaction: all of its writes are kept, or none."""
    path = folder / FILE
    if not path.is_file():
        raise InputError(f"{path} is missing. It holds the sample's labels; restore it from a copy.")
    try:
        with closing(sqlite3.connect(path, timeout=30)) as db, db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            check_format(version, FORMAT, path)
            yield Store(db)
    except sqlite3.OperationalError as error:
        raise TamperlabError(f"{path} cannot be used: {error}.") from error
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} is damaged ({error}). Restore it from a copy.") from error
