"""The account of one paper's build: each step, how it ended, and what it used."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, get_args

from pydantic import BaseModel, Field

from tamperlab.building.crew import Crew, Recipe
from tamperlab.building.voting import GateResult
from tamperlab.items.item import Item
from tamperlab.models.meter import known_sum
from tamperlab.models.request import Asker, Cause, Pending, Reply, Request
from tamperlab.models.structured import Unusable

Stage = Literal["read", "choose", "facts", "proposal", "flaw", "harden", "decoys", "twin", "panel", "regate"]

DUPLICATE = "duplicate"


class Discarded(Exception):
    def __init__(self, gate: str, reason: str) -> None:
        super().__init__(gate, reason)
        self.gate = gate
        self.reason = reason


class Used(BaseModel):
    """The replies behind a result, whenever they were bought. A total with an unknown part is None."""

    calls: int = 0
    characters_sent: int = 0
    characters_received: int = 0
    input_tokens: int | None = 0
    output_tokens: int | None = 0
    cost: float | None = 0.0

    @classmethod
    def total(cls, parts: Iterable["Used"]) -> "Used":
        listed = list(parts)
        return cls.model_validate(
            {name: known_sum(getattr(part, name) for part in listed) for name in cls.model_fields}
        )


class Try(BaseModel):
    """A draft and what the gates said of it. It may quote the paper, so it never enters an item."""

    draft: dict[str, Any]
    gates: list[GateResult] = []


class Step(BaseModel):
    unit: str
    stage: Stage
    outcome: Literal["passed", "solved", "discarded", "waiting"] = "passed"
    gate: str | None = None
    reason: str | None = None
    cause: Cause | None = None
    tries: list[Try] = []
    usage: Used = Used()
    replies: dict[str, Used] = Field(default={}, exclude=True)


class Journal(BaseModel):
    paper_id: str
    items: list[Item] = []
    steps: list[Step] = []

    @property
    def waiting_for(self) -> set[Cause]:
        return {step.cause for step in self.steps if step.cause}

    def close(self) -> None:
        """Order the steps, and charge a reply that two share to the first, so that timing changes nothing."""
        self.steps.sort(key=lambda step: (step.unit, get_args(Stage).index(step.stage)))
        charged: set[str] = set()
        for step in self.steps:
            step.usage = Used.total(used for key, used in step.replies.items() if key not in charged)
            charged |= step.replies.keys()


class _Meter:
    """By request, since a gate whose material a repair left alone is asked again, but paid for once."""

    def __init__(self, client: Asker, replies: dict[str, Used]) -> None:
        self._client = client
        self._replies = replies

    async def ask(self, request: Request) -> Reply:
        reply = await self._client.ask(request)
        self._replies[request.key("")] = Used(
            calls=1,
            characters_sent=sum(len(message.text) for message in request.messages),
            characters_received=len(reply.text),
            input_tokens=reply.usage.input_tokens,
            output_tokens=reply.usage.output_tokens,
            cost=reply.usage.cost,
        )
        return reply


class Workshop:
    """Hands each step of one paper its crew, and writes the step into the paper's journal."""

    def __init__(self, client: Asker, recipe: Recipe, paper_id: str) -> None:
        self.recipe = recipe
        self.journal = Journal(paper_id=paper_id)
        self._client = client

    @contextmanager
    def step(self, stage: Stage, unit: str) -> Iterator[tuple[Crew, Step]]:
        step = Step(unit=unit, stage=stage)
        self.journal.steps.append(step)
        try:
            try:
                yield Crew(_Meter(self._client, step.replies), self.recipe, unit), step
            except Unusable as unusable:
                raise Discarded("reply", str(unusable)) from None
        except Discarded as discarded:
            step.outcome, step.gate, step.reason = "discarded", discarded.gate, discarded.reason
            raise
        except Pending as pending:
            step.outcome, step.cause, step.reason = "waiting", pending.cause, str(pending)
            raise
