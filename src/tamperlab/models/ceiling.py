"""The most that one call to a model can cost, and the token limit that makes it so."""

import logging
from asyncio import Semaphore
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace
from functools import cached_property, lru_cache

from tamperlab.models.ledger import Ledger
from tamperlab.models.prices import likely_tokens
from tamperlab.models.request import Request, Usage
from tamperlab.models.transports.base import Transport

log = logging.getLogger(__name__)

CAPPED_OUTPUT = 16_000
"""Sent as `max_tokens` under a cap on cost, where the server would choose."""


class Ceiling:
    def __init__(
        self, transport: Transport, ledger: Ledger, cost: Callable[[int, int], float | None], capped: bool
    ) -> None:
        self._transport, self._ledger = transport, ledger
        self._cost = lru_cache(maxsize=4096)(cost)
        self._capped = capped
        self._longest = 0
        self._overran = False
        self._warned = False
        self._ramp = Semaphore(1)

    @property
    def bounded(self) -> bool:
        return self._transport.bounded and not self._overran

    @cached_property
    def _longest_stored(self) -> int:
        return self._ledger.longest_output(self._transport.spec.model)

    def limited(self, request: Request) -> Request:
        """The request as it is sent."""
        if self._capped and not request.max_tokens and not request.choices and self._cost(0, CAPPED_OUTPUT):
            return replace(request, max_tokens=CAPPED_OUTPUT)
        return request

    def most(self, request: Request) -> float | None:
        """Twice the likely input allows for dense text and for the premium on writing a cache."""
        inputs, outputs = 2 * likely_tokens(request), request.max_tokens or CAPPED_OUTPUT
        if not self.bounded:
            outputs = max(outputs, 2 * self._longest, 2 * self._longest_stored)
        if not self._capped:
            # Rounded up, so that few prices are looked up.
            inputs += -inputs % 500
        return self._cost(inputs, outputs)

    def admission(self) -> AbstractAsyncContextManager[None]:
        """Where a limit may not hold, one call goes alone, and each reply makes room for one more."""
        if not self.bounded:
            self._warn()
        row = self._transport.spec.row
        doubtful = not self.bounded or (row and row.self_hosted)
        return self._ramp if self._capped and doubtful and self._cost(0, CAPPED_OUTPUT) else nullcontext()

    def saw(self, sent: Request, usage: Usage) -> None:
        self._longest = max(self._longest, usage.output_tokens or 0)
        self._ramp.release()
        # Some servers count a few closing tokens on top of the limit.
        if (usage.output_tokens or 0) > (sent.max_tokens or CAPPED_OUTPUT) + 16:
            self._overran = True
            self._warn()

    def _warn(self) -> None:
        if self._capped and not self._warned:
            self._warned = True
            log.warning(
                "No token limit bounds what %s bills for a call. The cap reserves for twice the longest "
                "reply seen, so a longer one can pass the cap.",
                self._transport.spec.model,
            )
