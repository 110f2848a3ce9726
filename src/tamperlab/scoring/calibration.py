"""Whether a judge is right as often as it says. The unit is one presentation with a pick and a confidence."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tamperlab.scoring.breakdowns import Scope
from tamperlab.scoring.outcomes import Outcomes
from tamperlab.stats.intervals import Counted, Estimate, Floats

BINS = ("under 60", "60 to 69", "70 to 79", "80 to 89", "90 to 100")
_EDGES = (60, 70, 80, 90)


class Calibration(NamedTuple):
    accuracy: Counted
    confidence: float
    """The mean, from 0 to 1."""
    overconfidence: Estimate
    """With the accuracy's interval: the gaps' own would be too narrow when every pick is right."""
    expected_error: float
    """The gap between confidence and accuracy within each of `BINS`, weighted by the bins' sizes."""
    brier: float
    auroc: float | None
    """The chance that a right pick has more confidence than a wrong one; a tie counts half."""
    bins: dict[str, Counted]


class _Pick(NamedTuple):
    item_id: str
    confidence: float
    right: bool
    bin: int


def calibration(rows: Sequence[Outcomes], scope: Scope) -> list[Calibration | None]:
    """None for a row that states no confidence."""
    picks = [_picks(row, scope) for row in rows]
    samples = [
        {"all": scope.sample((pick.item_id, pick.right) for pick in own)}
        | {
            name: scope.sample((pick.item_id, pick.right) for pick in own if pick.bin == number)
            for number, name in enumerate(BINS)
        }
        for own in picks
    ]
    return [
        _calibration(own, accuracy) if own else None
        for own, accuracy in zip(picks, scope.shares(samples), strict=True)
    ]


def _picks(row: Outcomes, scope: Scope) -> list[_Pick]:
    return [
        _Pick(item_id, stated / 100, answer.verdict == right, bisect_right(_EDGES, stated))
        for item_id, repeats in row.pairs.items()
        if item_id in scope.items
        for pair in repeats.values()
        for answer, right in zip(pair, ("first", "second"), strict=True)
        if (stated := answer.confidence) is not None and answer.verdict in ("first", "second")
    ]


def _calibration(picks: list[_Pick], accuracy: dict[str, Counted]) -> Calibration:
    confidence = np.array([pick.confidence for pick in picks])
    right = np.array([pick.right for pick in picks])
    gaps, stated, actual = confidence - right, float(confidence.mean()), accuracy["all"].estimate
    return Calibration(
        accuracy=accuracy["all"],
        confidence=stated,
        overconfidence=Estimate(
            value=stated - actual.value,
            low=stated - actual.high,
            high=stated - actual.low,
            method=actual.method,
        ),
        expected_error=float(np.abs(np.bincount([pick.bin for pick in picks], gaps)).sum()) / len(picks),
        brier=float(np.mean(gaps**2)),
        auroc=_auroc(confidence[right], np.sort(confidence[~right])),
        bins={name: accuracy[name] for name in BINS if name in accuracy},
    )


def _auroc(right: Floats, sorted_wrong: Floats) -> float | None:
    if not len(right) or not len(sorted_wrong):
        return None
    beaten = np.searchsorted(sorted_wrong, right, "left") + np.searchsorted(sorted_wrong, right, "right")
    return float(beaten.mean()) / 2 / len(sorted_wrong)
