"""One model's calls, entered in the command's spend, its budget and the ledger alike."""

from collections.abc import Callable

from tamperlab.models.ledger import Ledger, Order
from tamperlab.models.limits import Budget
from tamperlab.models.request import Reply, Usage
from tamperlab.models.spending import Spending


class Account:
    def __init__(
        self, ledger: Ledger, budget: Budget, spending: Spending, cost: Callable[[int, int], float | None]
    ) -> None:
        self._ledger, self._budget, self._spending, self._cost = ledger, budget, spending, cost

    def keep(self, order: Order, reply: Reply) -> Reply:
        """Count and store a reply that can be fetched again if storing it fails."""
        return self._ledger.put(order, self.pay(order, reply))

    def pay(self, order: Order, reply: Reply) -> Reply:
        """Count a reply, and give it back with its cost."""
        usage = self._priced(reply.usage)
        self._spending.pay(usage, order.ceiling)
        self._hold_unknown(order, usage)
        return reply if usage is reply.usage else reply.model_copy(update={"usage": usage})

    def charge(self, order: Order, usage: Usage, receipt: str | None = None) -> None:
        """Count an attempt that gave no reply and may be billed. One `receipt` is counted once."""
        usage, new = self._priced(usage), True
        try:
            new = self._ledger.charge(order, "failed", usage, receipt=receipt)
        finally:
            if new and order.ceiling != 0:
                self._spending.waste(usage, order.ceiling)
                self._hold_unknown(order, usage)

    def _hold_unknown(self, order: Order, usage: Usage) -> None:
        if usage.cost is None:
            self._budget.committed += order.ceiling or 0.0

    def _priced(self, usage: Usage) -> Usage:
        if usage.cost is not None or usage.input_tokens is None or usage.output_tokens is None:
            return usage
        return usage.model_copy(update={"cost": self._cost(usage.input_tokens, usage.output_tokens)})
