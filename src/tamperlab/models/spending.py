"""What a command asked for, what it paid, and what is still outstanding."""

from typing import Literal

from pydantic import BaseModel

from tamperlab.models.request import Cause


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

    @property
    def state(self) -> Literal["done", "dry_run", "waiting", "incomplete"]:
        if self.pending.keys() - {"waiting", "dry_run"}:
            return "incomplete"
        if "dry_run" in self.pending:
            return "dry_run"
        return "waiting" if self.pending else "done"
