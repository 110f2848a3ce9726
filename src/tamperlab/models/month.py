"""The monthly cap. It is kept in the ledger, so it holds for every command and process that shares one."""

from datetime import UTC, datetime

from tamperlab.models.ledger import Ledger
from tamperlab.models.request import Pending
from tamperlab.views.money import dollars


def month_start() -> float:
    return datetime.now(UTC).replace(day=1, hour=0, minute=0, second=0, microsecond=0).timestamp()


class Month:
    """Ask within the transaction that records the call or batch, so that no other process comes between."""

    def __init__(self, ledger: Ledger, cap: float, set_in: str = "tamperlab.toml") -> None:
        self._ledger, self.cap, self._set_in = ledger, cap, set_in
        self._start: float | None = None
        self._offset = 0.0
        self._unplanned: float | None = None

    def room(self) -> float:
        """Dollars left, beside what is spent and what pending batches may cost."""
        total = "(SELECT total(dollars) FROM running_total)"
        if self._start != (start := month_start()):
            # Adding up the month is slow, so it is done once, and the running total tells the rest.
            spent = f"SELECT total(coalesce(cost, ceiling)) - {total} FROM spend WHERE created >= ?"
            self._start, self._offset = start, self._ledger.read(spent, start)[0][0]
        since: float = self._ledger.read(f"SELECT {total} + total(reserved) FROM batched")[0][0]
        return self.cap - self._offset - since

    def in_flight(self) -> float:
        held: float = self._ledger.read("SELECT total(ceiling) FROM claims")[0][0]
        return held

    def admits(self, amount: float | None) -> bool:
        """False if it must wait for calls in flight. Raises `Pending` if their end cannot make room."""
        if not amount:
            return True
        if amount > (room := self.room()):
            raise self.full(amount)
        return amount <= room - self.in_flight()

    def plan(self, amount: float) -> None:
        """Count a request towards this command's batches, which are checked again when they are recorded."""
        if self._unplanned is None:
            self._unplanned = self.room() - self.in_flight()
        if amount > max(self._unplanned, 0):
            raise self.full(amount)
        self._unplanned -= amount

    def shortfall(self, estimate: float) -> list[str]:
        """A note for a dry run that would not fit."""
        if estimate <= (room := max(self.room(), 0)):
            return []
        return [
            f"Only {dollars(room)} is left under monthly_cap in {self._set_in}, so the run would stop short."
        ]

    def full(self, amount: float) -> Pending:
        return Pending(
            "budget",
            f"the monthly cap of ${self.cap:g} leaves no room for another call, which could cost up to "
            f"{dollars(amount)}. Raise monthly_cap in {self._set_in}, or wait for next month",
        )
