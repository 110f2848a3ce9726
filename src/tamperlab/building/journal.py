"""The account of one paper's build: each step, how it ended, and what it used."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, get_args

from pydantic import BaseModel, Field, model_validator

from tamperlab.building.crew import Crew, Recipe
from tamperlab.building.voting import GateResult
from tamperlab.items.item import Item
from tamperlab.models.meter import Meter, Used
from tamperlab.models.request import Asker, Cause, Pending
from tamperlab.models.structured import Unusable

Stage = Literal["read", "choose", "facts", "proposal", "flaw", "harden", "decoys", "twin", "panel", "regate"]

DUPLICATE = "duplicate"
UNDECIDED = "undecided: "
"""Starts the reason of a discard at a gate that found no majority."""


class Discarded(Exception):
    def __init__(self, gate: str, reason: str) -> None:
        super().__init__(gate, reason)
        self.gate = gate
        self.reason = reason


class Try(BaseModel):
    """A draft and what the gates said of it. It may quote the paper, so it never enters an item."""

    draft: dict[str, Any]
    gates: list[GateResult] = []


class Step(BaseModel):
    unit: str
    stage: Stage
    outcome: Literal["passed", "solved", "no_verdict", "discarded", "waiting"] = "passed"
    gate: str | None = None
    reason: str | None = None
    cause: Cause | None = None
    tries: list[Try] = []
    usage: Used = Used()
    replies: dict[str, Used] = Field(default={}, exclude=True)

    @model_validator(mode="after")
    def _panel_discards_nothing(self) -> "Step":
        """Older journals call it a discard when the panel gives no verdict, though the item was kept."""
        if (self.stage, self.outcome) == ("panel", "discarded"):
            self.outcome, self.gate = "no_verdict", None
        return self


class Journal(BaseModel):
    paper_id: str
    text_hash: str | None = None
    """Of the paper as it was read. Older journals have none."""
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


class Workshop:
    """Hands each step of one paper its crew, and writes the step into the paper's journal."""

    def __init__(self, client: Asker, recipe: Recipe, paper_id: str) -> None:
        self.recipe = recipe
        self.journal = Journal(paper_id=paper_id)
        self._client = client

    @contextmanager
    def step(self, stage: Stage, unit: str) -> Iterator[tuple[Crew, Step]]:
        step, meter = Step(unit=unit, stage=stage), Meter(self._client)
        self.journal.steps.append(step)
        try:
            try:
                yield Crew(meter, self.recipe, unit), step
            except Unusable as unusable:
                raise Discarded("reply", str(unusable)) from None
        except Discarded as discarded:
            step.outcome, step.gate, step.reason = "discarded", discarded.gate, discarded.reason
            raise
        except Pending as pending:
            step.outcome, step.cause, step.reason = "waiting", pending.cause, str(pending)
            raise
        finally:
            step.replies = meter.by_request()
