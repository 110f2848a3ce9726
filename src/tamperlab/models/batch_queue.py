"""OpenAI's limit on the tokens that may wait in batches at once, learnt from its refusals."""

import re
import time

from tamperlab.models.ledger import Ledger

KNOWN_FOR = 7 * 24 * 3600
"""Seconds for which the limit is remembered: it grows with the account's tier."""

_FULL = re.compile(r"token_limit_exceeded|enqueued token", re.IGNORECASE)
_SIZE = re.compile(r"Limit: (\d[\d,]*)")


class BatchQueue:
    def __init__(self, ledger: Ledger, model: str, weights: str) -> None:
        self._db = ledger.db
        self._source = (model, weights)

    def size(self) -> int | None:
        row = self._db.execute(
            "SELECT tokens FROM queues WHERE model = ? AND weights = ? AND created > ?",
            (*self._source, time.time() - KNOWN_FOR),
        ).fetchone()
        return row[0] if row else None

    def learn(self, refusal: str, queued: int) -> bool:
        """Submit less at once from now on. True if the `queued` tokens were too many, so that will help."""
        if not _FULL.search(refusal):
            return False
        stated = _SIZE.search(refusal)
        # Our count of tokens is an estimate.
        room = int(int(stated[1].replace(",", "")) * 0.8) if stated else queued // 4
        if queued or stated:
            row = (*self._source, queued // 2 if 0 < queued <= room else room, time.time())
            self._db.execute("INSERT OR REPLACE INTO queues VALUES (?, ?, ?, ?)", row)
        return queued > room

    def forget(self) -> None:
        self._db.execute("DELETE FROM queues WHERE model = ? AND weights = ?", self._source)
