"""What a command asked for, what it paid, and what is still outstanding."""

from typing import Literal, Self

from pydantic import BaseModel, Field

from tamperlab.models.request import Cause, Usage


class Tally(BaseModel):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0
    """Dollars, for the calls whose price is known."""
    unpriced: int = 0

    def add(self, usage: Usage) -> None:
        self.calls += 1
        self.input_tokens += usage.input_tokens or 0
        self.output_tokens += usage.output_tokens or 0
        self.cost += usage.cost or 0.0
        self.unpriced += usage.cost is None


class Projection(Tally):
    """The whole job, scaled up from a pilot of `done` units out of `total`."""

    done: int
    total: int


class Spending(BaseModel):
    expected: int | None = None
    """How many calls the workflow will make, where it knows."""
    bought: int = 0
    from_ledger: int = 0
    pending: dict[Cause, int] = {}
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0
    """Dollars paid by this command, for the calls whose price is known."""
    unpriced: int = 0
    notes: list[str] = []
    """What the user should do next: where requests wait, why a model stopped."""
    estimate: Tally | None = None
    """In a dry run, the calls that would be made."""
    projection: Projection | None = None
    answered: Tally = Field(default_factory=Tally, exclude=True)
    """Every reply that the workflow used, whenever it was bought."""
    running: bool = Field(default=False, exclude=True)

    @property
    def state(self) -> Literal["done", "dry_run", "waiting", "incomplete"]:
        if self.pending.keys() - {"waiting", "dry_run"}:
            return "incomplete"
        if "dry_run" in self.pending:
            return "dry_run"
        return "waiting" if self.pending else "done"

    def pay(self, usage: Usage) -> None:
        self.bought += 1
        self.input_tokens += usage.input_tokens or 0
        self.output_tokens += usage.output_tokens or 0
        self.cost += usage.cost or 0.0
        self.unpriced += usage.cost is None

    def project(self, done: int, total: int) -> Self:
        """Set `projection` after a pilot of `done` units. An unfinished pilot would project too little."""
        parts = [self.answered, self.estimate or Tally()]
        if 0 < done < total and self.state in ("done", "dry_run") and any(part.calls for part in parts):
            scaled = {
                name: sum(getattr(part, name) for part in parts) * total / done for name in Tally.model_fields
            }
            counts = {name: round(value) for name, value in scaled.items() if name != "cost"}
            self.projection = Projection(done=done, total=total, cost=scaled["cost"], **counts)
        return self
