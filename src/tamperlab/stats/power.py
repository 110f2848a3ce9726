"""How many papers it takes to tell two judges apart on the same items, four times in five."""

from bisect import bisect_left
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from tamperlab.stats.intervals import (
    FEW_EVENTS,
    FEW_PAPERS,
    Estimate,
    by_paper,
    effective_size,
    korn_graybill,
)
from tamperlab.stats.paired import gain_less_loss

POWER = 0.8
MOST_PAPERS = 10_000_000

_UNLUCKY, _SURE = NormalDist().inv_cdf(POWER), NormalDist().inv_cdf(0.975)
_STEPS = 10_000


class Design(NamedTuple):
    """All that the power depends on, beside the difference and the number of papers."""

    disagreement: float = 0.25
    """The share of items on which just one of the two judges is right. No difference can exceed it."""
    correlation: float = 0.1
    """Of the judges' differences on two items of one paper."""
    items_per_paper: float = 2
    crowding: float = 2
    """The size of the average item's paper, which exceeds `items_per_paper` where papers are uneven."""

    def on(self, papers: ArrayLike) -> Self:
        """With the shape of a set, given as each item's paper."""
        sizes = np.unique(np.asarray(papers), return_counts=True)[1]
        return self._replace(items_per_paper=float(sizes.mean()), crowding=float(sizes @ sizes / sizes.sum()))


def observed_design(changes: ArrayLike, papers: ArrayLike) -> Design:
    """From one judge's accuracy less the other's, item by item."""
    change = np.asarray(changes, dtype=float)
    # Judges that happened to agree on a few items will not agree on all.
    disagreement = (float(change @ change) + 0.5) / (len(change) + 1)
    centred = change - change.mean()
    sample, spread = by_paper(centred, papers), float(centred @ centred)
    design = Design(disagreement).on(papers)
    if design.crowding == 1 or sample.papers < 2 or spread < 1e-12:
        return design
    inflation = sample.variance * len(change) * (len(change) - 1) / spread
    return design._replace(correlation=min(1.0, max(0.0, (inflation - 1) / (design.crowding - 1))))


def papers_needed(difference: float, design: Design) -> int | None:
    """None if it would take more than `MOST_PAPERS`."""
    papers = bisect_left(range(MOST_PAPERS + 1), True, 2, key=lambda n: _shows(difference, n, design))
    return papers if papers <= MOST_PAPERS else None


def smallest_difference(papers: int, design: Design) -> float | None:
    """None if so few papers can show no difference at all."""
    step = bisect_left(range(_STEPS + 1), True, 1, key=lambda n: _shows(n / _STEPS, papers, design))
    return step / _STEPS if step <= _STEPS else None


def _shows(difference: float, papers: int, design: Design) -> bool:
    """Whether the interval of `paired.differences` excludes zero in a sample that four in five would beat."""
    items, discord = papers * design.items_per_paper, max(design.disagreement, difference)
    independent = items / (1 + (design.crowding - 1) * design.correlation)
    error = sqrt((discord - difference**2) / independent)
    seen = difference - _UNLUCKY * error
    if seen <= 0 or papers < 2:
        return False
    # A sample with a smaller difference also tends to have less discord.
    if error:
        discord -= _UNLUCKY * difference * (1 - discord) / independent / error
    alike = 1 + (design.items_per_paper - 1) * (1 - design.correlation)
    if papers >= FEW_PAPERS and papers * (1 - (1 - discord) ** alike) >= 2 * FEW_EVENTS:
        return seen > _SURE * sqrt(max(0.0, discord - seen**2) / independent)

    def interval(share: float) -> Estimate:
        if not 1e-12 < share < 1 - 1e-12:
            return korn_graybill(round(share), items / design.crowding)
        variance = share * (1 - share) / independent
        return korn_graybill(share, effective_size(share, variance, items, papers - 1))

    loss = max(0.0, (discord - seen) / 2)
    gain = seen + loss
    correlation = -sqrt(gain * loss / ((1 - gain) * (1 - loss))) if gain < 1 else 0.0
    return gain_less_loss(interval(gain), interval(loss), correlation).low > 0
