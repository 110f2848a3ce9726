"""How a finished set fares at the gates that need no paper."""

from collections import Counter
from collections.abc import Sequence

from tamperlab.audit.results import GateRow, Objection
from tamperlab.building.gates import PAIR_GATES
from tamperlab.building.voting import GateResult
from tamperlab.items.item import Item
from tamperlab.models.request import Pending
from tamperlab.stats.intervals import share


def gate_rows(
    items: Sequence[Item], results: Sequence[list[GateResult] | Pending], seed: int
) -> list[GateRow]:
    rows = []
    for gate in PAIR_GATES:
        gated = [
            (item, result)
            for item, of_item in zip(items, results, strict=True)
            if not isinstance(of_item, Pending)
            for result in of_item
            if result.gate == gate.name
        ]
        counts = Counter(result.outcome for _, result in gated)
        decided = [(r.outcome == "passed", item.paper_id) for item, r in gated if r.outcome != "undecided"]
        rows.append(
            GateRow(
                gate=gate.name,
                passed=counts["passed"],
                failed=counts["failed"],
                undecided=counts["undecided"],
                pending=len(items) - len(gated),
                pass_rate=share(*zip(*decided, strict=True), seed=seed) if decided else None,
                objections=[
                    Objection(item_id=item.id, outcome=result.outcome, reasons=result.reasons)
                    for item, result in gated
                    if result.outcome != "passed"
                ],
            )
        )
    return rows
