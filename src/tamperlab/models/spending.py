"""What a command asked for, what it paid, and what is still outstanding."""

from typing import Literal, Self

from pydantic import BaseModel, Field

from tamperlab.models.request import Cause, Usage
from tamperlab.views.money import dollars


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
    """Dollars paid by this command, failed attempts included, for the calls whose cost is known."""
    unpriced: int = 0
    unpriced_at_most: float = 0.0
    """The most that the calls with a price but no reported usage can have cost."""
    failed_attempts: int = 0
    """Attempts that gave no reply and may be billed."""
    failed_cost: float = 0.0
    """Their part of `cost`."""
    interrupted: int = 0
    """Calls that an earlier command left in flight. They are no part of this one's `cost` or cap."""
    interrupted_at_most: float = 0.0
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

    def pay(self, usage: Usage, ceiling: float | None = None) -> None:
        self.bought += 1
        self._add(usage, ceiling)

    def waste(self, usage: Usage, ceiling: float | None = None) -> None:
        self.failed_attempts += 1
        self.failed_cost += usage.cost or 0.0
        self._add(usage, ceiling)

    def _add(self, usage: Usage, ceiling: float | None) -> None:
        self.input_tokens += usage.input_tokens or 0
        self.output_tokens += usage.output_tokens or 0
        self.cost += usage.cost or 0.0
        if usage.cost is None:
            self.unpriced += 1
            self.unpriced_at_most += ceiling or 0.0

    def caveats(self) -> list[str]:
        """What was, or may have been, billed beside the replies' known cost."""
        notes = []
        if self.failed_attempts:
            part = f" The spend includes {dollars(self.failed_cost)} for them." if self.failed_cost else ""
            notes.append(f"Attempts that failed and may be billed: {self.failed_attempts:,}.{part}")
        if self.unpriced_at_most:
            notes.append(
                f"Calls that reported no usage may cost up to {dollars(self.unpriced_at_most)} more."
            )
        if self.interrupted:
            most = f", at up to {dollars(self.interrupted_at_most)}" if self.interrupted_at_most else ""
            notes.append(
                f"Calls in flight when an earlier command was interrupted: {self.interrupted:,}. They may "
                f"have been billed{most}."
            )
        return notes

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
