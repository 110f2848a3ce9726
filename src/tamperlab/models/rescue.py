"""Replies that arrive when the ledger cannot be written: saved where there is room, for the next command."""

import json
import os
import sqlite3
import tempfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import IO

from tamperlab.models.ledger import Ledger, Order, encoded
from tamperlab.models.request import Reply
from tamperlab.seeding import digest

SPARE_BYTES = 4_000_000
"""Held on the ledger's disk while calls are made, and given up when it fills."""


class Rescue:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._prefix = f"tamperlab-reply-{digest(str(ledger.path.resolve()))[:16]}-"
        self._spare: IO[bytes] | None = None
        self.saved: list[Path] = []
        self.unsaved: list[tuple[Order, Reply]] = []

    @cached_property
    def _places(self) -> list[Path]:
        with suppress(OSError):
            return [self._ledger.folder, Path(tempfile.gettempdir())]
        return [self._ledger.folder]

    def hold_room(self) -> None:
        if self._spare is None:
            with suppress(OSError):
                self._spare = tempfile.TemporaryFile(dir=self._ledger.folder, buffering=0)  # noqa: SIM115
                self._spare.write(os.urandom(SPARE_BYTES // 20) * 20)

    def save(self, order: Order, reply: Reply) -> None:
        self.close()
        for place in self._places:
            with suppress(OSError):
                self.saved.append(self._write(place, json.dumps([order, encoded(reply)])))
                return
        self.unsaved.append((order, reply))

    def _write(self, place: Path, record: str) -> Path:
        handle, name = tempfile.mkstemp(".part", self._prefix, place)
        draft = Path(name)
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(record.encode())
            return draft.replace(draft.with_suffix(".json"))
        finally:
            draft.unlink(missing_ok=True)

    def try_again(self) -> None:
        waiting, self.unsaved = self.unsaved, []
        for order, reply in waiting:
            try:
                self._ledger.put(order, reply)
            except sqlite3.Error:
                self.save(order, reply)

    def take_in(self) -> None:
        """Move into the ledger what earlier commands saved."""
        for path in [path for place in self._places for path in place.glob(f"{self._prefix}*.json")]:
            try:
                # Anyone can write to the temporary folder.
                if hasattr(os, "getuid") and path.lstat().st_uid != os.getuid():
                    continue
                fields, text = json.loads(path.read_bytes())
                order, reply = Order(*fields), Reply.model_validate_json(text)
            except (OSError, ValueError, TypeError):
                continue
            with self._ledger.writing():
                self._ledger.db.execute("DELETE FROM claims WHERE key = ?", (order.key,))
                if self._ledger.get(order.key) != reply:
                    self._ledger.put(order, reply)
            path.unlink(missing_ok=True)

    def discard_scraps(self) -> None:
        """Remove what `take_in` leaves: files that were cut short or cannot be read."""
        self.take_in()
        for path in [path for place in self._places for path in place.glob(f"{self._prefix}*")]:
            with suppress(PermissionError):
                path.unlink(missing_ok=True)

    def outcome(self) -> str:
        """What became of the replies that the ledger did not take."""
        places = " and ".join(sorted({str(path.parent) for path in self.saved}))
        saved = f" Replies saved in {places} for the next run: {len(self.saved):,}." if places else ""
        lost = f" Replies that could be saved nowhere: {len(self.unsaved):,}." if self.unsaved else ""
        return saved + lost

    def close(self) -> None:
        if self._spare:
            self._spare.close()
