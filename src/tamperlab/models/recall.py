"""Finding a reply that ended within a lower token limit, and so answers the request at a higher one too."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from tamperlab.models.ledger import Ledger
from tamperlab.models.request import Reply, Request

SEARCHES = 8
"""Requests of each purpose for which old limits are searched. After them, only the 16th, 32nd and so on."""


class Recall:
    """The limit is hashed into the key, so the ledger lists the limits used with each model (0 for none)."""

    def __init__(self, ledger: Ledger, model: str, weights: str) -> None:
        self._ledger, self._model, self._weights = ledger, model, weights
        rows = ledger.read("SELECT tokens + 0, guessed FROM token_limits WHERE model = ?", model)
        self._limits: set[int] = {tokens for tokens, guessed in rows if not guessed}
        self._has_old_replies = any(guessed for _, guessed in rows)
        self._misses: Counter[str] = Counter()

    def note(self, limit: int | None) -> None:
        if (tokens := limit or 0) not in self._limits:
            with self._ledger.writing():
                row = (self._model, tokens)
                self._ledger.db.execute("INSERT OR IGNORE INTO token_limits VALUES (?, ?, 0)", row)
            self._limits.add(tokens)

    def key(self, request: Request, limit: int | None) -> str:
        return replace(request, max_tokens=limit or None).key(self._weights)

    def lower(self, request: Request) -> Iterator[tuple[int, str]]:
        """Limits and their keys, in an order in which a later purchase cannot displace an earlier one."""
        asked = request.max_tokens or 0
        for limit in sorted(self._limits - {asked}, key=lambda limit: (limit > 0, -limit)):
            if not asked or limit < asked:
                yield limit, self.key(request, limit)

    def find(self, request: Request) -> Reply | None:
        known = False
        for limit, key in self.lower(request):
            if reply := self._ledger.get(key):
                known = True
                # A server that chose its own limit may have allowed more than is now asked for.
                length = reply.usage.output_tokens or len(reply.text) // 4
                if reply.status != "truncated" and (limit or length <= (request.max_tokens or length)):
                    return reply
        return self.find(request) if not known and self._discover(request) else None

    def _discover(self, request: Request) -> bool:
        """Search for a limit that a version 1 ledger used and did not record."""
        if not self._has_old_replies:
            return False
        self._misses[request.purpose] += 1
        if (misses := self._misses[request.purpose]) > SEARCHES and misses & (misses - 1):
            return False
        before = len(self._limits)
        for limit in self._guesses - self._limits:
            if limit < (request.max_tokens or limit + 1) and self._ledger.has(self.key(request, limit)):
                self.note(limit)
        return len(self._limits) > before

    @cached_property
    def _guesses(self) -> set[int]:
        """Round numbers, and those near where any model was cut off: one flag sets the limit for all."""
        cut_at = self._ledger.read(
            "SELECT tokens + 0 FROM token_limits WHERE guessed GROUP BY 1 ORDER BY count(*) DESC LIMIT 50"
        )
        return {
            *range(1, 257),
            *(digits * 10**zeros for digits in range(10, 100) for zeros in range(1, 5)),
            *range(50, 2000, 50),
            *range(250, 20_000, 250),
            *range(64, 4096, 64),
            *range(1024, 132_000, 1024),
            *(2**power - 1 for power in range(9, 18)),
            *(tokens + gap for (tokens,) in cut_at for gap in range(-2, 17) if tokens + gap > 0),
        }
