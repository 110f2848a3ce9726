"""How a judge's answers depend on which design it was shown first."""

from collections.abc import Sequence
from typing import NamedTuple

from scipy.special import stdtrit

from tamperlab.protocols.records import Pair
from tamperlab.scoring.breakdowns import Scope
from tamperlab.scoring.outcomes import Outcomes
from tamperlab.stats.intervals import Clustered, Counted, Estimate
from tamperlab.stats.paired import Paired, differences
from tamperlab.views.tables import Number


class OrderEffects(NamedTuple):
    original_first: Counted
    original_second: Counted
    advantage: Estimate
    """Accuracy with the original first, less that with the original second, on the same items."""
    confidence: Number | None
    """This and the next: the original second less the original first, among pairs right in both orders."""
    reasoning_tokens: Number | None


def order_effects(rows: Sequence[Outcomes], scope: Scope) -> list[OrderEffects]:
    """For rows that pick between two designs, each with at least one item in scope."""
    accuracies, paired = [], []
    for row in rows:
        first = row.by_item(lambda pair: pair[0].verdict == "first")
        second = row.by_item(lambda pair: pair[1].verdict == "second")
        accuracies.append({"first": scope.sample(first.items()), "second": scope.sample(second.items())})
        gains = scope.sample((item, max(first[item] - second[item], 0)) for item in first)
        losses = scope.sample((item, max(second[item] - first[item], 0)) for item in first)
        paired.append(Paired(gains, losses))
    return [
        OrderEffects(
            accuracy["first"],
            accuracy["second"],
            advantage,
            _shift(row, scope, "confidence"),
            _shift(row, scope, "reasoning_tokens"),
        )
        for row, accuracy, advantage in zip(
            rows, scope.shares(accuracies), differences(paired, seed=scope.seed), strict=True
        )
    ]


def _mean(sample: Clustered) -> Number | None:
    """The mean, with a 95% t interval over papers. One paper, or no spread, gives no interval."""
    if not sample.papers:
        return None
    low = high = None
    if sample.papers > 1 and sample.variance > 1e-18:
        margin = float(stdtrit(sample.papers - 1, 0.975)) * sample.variance**0.5
        low, high = sample.mean - margin, sample.mean + margin
    return Number(sample.mean, "shift", low, high, int(sample.sizes.sum()))


def _shift(row: Outcomes, scope: Scope, field: str) -> Number | None:
    def change(pair: Pair) -> float | None:
        before, after = (getattr(answer, field) for answer in pair)
        return None if before is None or after is None or not row.is_right(pair) else after - before

    return _mean(scope.sample(row.by_item(change).items()))
