"""The one boundary to the models: the ledger first, then whatever it takes to get a reply."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial

from tamperlab.errors import InputError
from tamperlab.models.caller import Caller
from tamperlab.models.config import checked_effort, first_set
from tamperlab.models.cut_prompts import SecondChance, cut_to, marked
from tamperlab.models.ledger import Ledger
from tamperlab.models.options import CallOptions
from tamperlab.models.prices import likely_tokens
from tamperlab.models.request import Cause, Pending, Reply, Request, TooLong, Usage
from tamperlab.models.spending import Spending, Tally

log = logging.getLogger(__name__)

ASSUMED_OUTPUT = 1500
"""Tokens in a reply, for a dry run, until the ledger holds replies of the same kind."""


class Client:
    def __init__(
        self, callers: Mapping[str, Caller], ledger: Ledger, spending: Spending, options: CallOptions
    ) -> None:
        self.spending = spending
        self._callers = callers
        self._ledger = ledger
        self._options = options
        self._in_flight: dict[str, asyncio.Event] = {}
        self._suspended: dict[str, tuple[Cause, str]] = {}
        self._problems: dict[tuple[str, Cause], tuple[int, str]] = {}
        self._causes: defaultdict[str, set[str]] = defaultdict(set)
        self._warned: set[str] = set()
        self._fresh: set[str] = set()
        """Keys whose prompt was cut, and that this command has already asked about."""
        self._second_chances: defaultdict[str, SecondChance] = defaultdict(SecondChance)
        self._usual_output = cache(ledger.usual_output)
        self._assumed = False
        self._next_report = 0.0

    def expect(self, calls: int) -> None:
        """Announce that many more calls, for the progress bar."""
        self.spending.expected = (self.spending.expected or 0) + calls
        self.report()

    def weights(self, model: str) -> str:
        """Which weights answer under this name: a fingerprint, an endpoint or a revision."""
        return self._caller(model).weights

    def prepare(self, request: Request) -> Request:
        """The request as it is keyed and sent, with its open settings filled."""
        caller = self._caller(request.model)
        spec = caller.spec
        filled = replace(
            request,
            effort=checked_effort(request.effort or spec.effort),
            temperature=first_set(request.temperature, spec.temperature),
            max_tokens=first_set(request.max_tokens, spec.max_tokens),
        )
        return caller.transport.prepare(filled)

    async def ask(self, request: Request) -> Reply:
        """The reply, from the ledger or the model. Raises `Pending` or `TooLong`."""
        if time.monotonic() > self._next_report:
            self.report()
            # A run that the ledger answers would otherwise never let the loop see Ctrl-C.
            await asyncio.sleep(0)
        caller = self._caller(request.model)
        asked = self.prepare(request)
        key, request = caller.keyed(asked)
        while twin := self._in_flight.get(key):
            await twin.wait()
        if key in self._suspended and not self._ledger.has(key):
            raise Pending(*self._suspended[key])
        stored = caller.stored(key, request)
        if stored and not self._worth_repeating(caller, key, request, stored):
            reply = stored
            self.spending.from_ledger += key not in caller.collected
            caller.collected.discard(key)
        else:
            reply = await self._obtain(caller, key, request, stored)
        reply = marked(request, reply, caller.live)
        if reply.prompt_cut:
            self._fresh.add(key)
            self._warn(reply.prompt_cut, once_for=f"{request.model} cut")
        self.spending.answered.add(reply.usage)
        if reply.status == "truncated":
            cure = "Its context window is full." if reply.detail else "Raise --max-tokens."
            self._warn(f"{request.model} ran out of tokens before it finished a reply. {cure}".rstrip())
        fixed = asked.effort and caller.spec.fixed_effort
        if (level := caller.transport.effort_in_force(fixed or reply.effort)) != reply.effort:
            reply = reply.model_copy(update={"effort": level})
        if fixed and fixed != asked.effort:
            self._warn(
                f"extra_body sets the effort of {request.model} to {fixed!r}, so --effort is not used."
            )
        elif asked.effort and reply.effort != asked.effort and reply.status != "declined":
            sent = f"it was sent as {reply.effort!r}" if reply.effort else "none was sent"
            self._warn(f"{request.model} does not take --effort {asked.effort}: {sent}.")
        return reply

    def _worth_repeating(self, caller: Caller, key: str, request: Request, stored: Reply) -> bool:
        able = caller.live and not self._options.dry_run and key not in self._fresh
        return able and cut_to(request, stored) is not None

    def _warn(self, text: str, once_for: str = "") -> None:
        if (once_for or text) not in self._warned:
            self._warned.add(once_for or text)
            log.warning("%s", text)

    def report(self) -> None:
        self._next_report = time.monotonic() + 0.1
        if self._options.on_progress:
            self._options.on_progress(self.spending)

    def notes(self) -> list[str]:
        notes = []
        for (model, cause), (count, detail) in sorted(self._problems.items()):
            outcome, cure = _OUTCOMES[cause]
            calls = f"{count:,} call{'s' * (count != 1)}"
            if cause == "failed" and (different := len(self._causes[model])) > 1:
                outcome += f" with {different:,} different messages, such as"
            notes.append(f"{model}: {calls} {outcome}: {detail.rstrip('.')}. {cure}")
        if self._assumed:
            notes.append(
                f"The estimate assumes replies of up to {ASSUMED_OUTPUT:,} tokens; reasoning can take many "
                "times that. A pilot (--limit) measures it."
            )
        return notes + self.spending.caveats()

    def _caller(self, model: str) -> Caller:
        if model not in self._callers:
            raise InputError(f"{model} was not named for this command, so it is not called. Add -m {model}.")
        return self._callers[model]

    async def _obtain(self, caller: Caller, key: str, request: Request, stale: Reply | None) -> Reply:
        if reply := caller.arrived(key, request):
            return reply
        room = caller.spec.context_tokens
        if room and (size := likely_tokens(request)) > room:
            raise TooLong(f"The request is about {size:,} tokens, and {request.model} takes {room:,}.")
        self._in_flight[key] = asyncio.Event()
        try:
            if stale:
                return await self._repeat(caller, key, request, stale)
            if any(caller.awaits(lower) for _, lower in caller.recall.lower(request)):
                raise Pending("waiting", "waiting for a batch")
            if self._options.dry_run and not caller.awaits(key):
                self._estimate(caller, request)
                raise Pending("dry_run")
            caller.recall.note(request.max_tokens)
            return await caller.obtain(key, request)
        except Pending as pending:
            self._suspend(key, request, pending)
            raise
        finally:
            self._in_flight.pop(key).set()
            if time.monotonic() > self._next_report:
                self.report()

    async def _repeat(self, caller: Caller, key: str, request: Request, stale: Reply) -> Reply:
        self._fresh.add(key)
        caller.recall.note(request.max_tokens)
        ask = partial(caller.obtain, key, request, stale)
        reply = await self._second_chances[request.model].offer(request, stale, ask)
        self.spending.from_ledger += reply is stale
        return reply

    def _suspend(self, key: str, request: Request, pending: Pending) -> None:
        cause = pending.cause
        self._suspended[key] = cause, pending.detail
        self.spending.pending[cause] = self.spending.pending.get(cause, 0) + 1
        if cause == "failed":
            self._causes[request.model].add(pending.detail)
        if cause in _OUTCOMES:
            where = f"{request.label}: " if request.label and cause == "failed" else ""
            count, detail = self._problems.get((request.model, cause), (0, f"{where}{pending}"))
            self._problems[request.model, cause] = count + 1, detail

    def _estimate(self, caller: Caller, request: Request) -> None:
        usual = 1 if request.choices else self._usual_output(request.model, request.purpose, request.effort)
        self._assumed |= usual is None and not caller.transport.free
        inputs = likely_tokens(request)
        outputs = round(ASSUMED_OUTPUT if usual is None else usual)
        outputs = min(outputs, request.max_tokens or outputs)
        self.spending.estimate = self.spending.estimate or Tally()
        cost = caller.cost(inputs, outputs)
        self.spending.estimate.add(Usage(input_tokens=inputs, output_tokens=outputs, cost=cost))


_OUTCOMES: dict[Cause, tuple[str, str]] = {
    "failed": ("failed", "Run the command again to ask for what is missing."),
    "stopped": ("not made", "Put that right and run the command again."),
    "budget": ("not made", ""),
}
