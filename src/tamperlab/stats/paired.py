"""Differences between two judges, or two conditions, on the same items."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tamperlab.stats.intervals import (
    FEW_EVENTS,
    FEW_PAPERS,
    RESAMPLES,
    Clustered,
    Estimate,
    by_paper,
    clustered_korn_graybill,
    percentile,
    resampled_means,
)


class Paired(NamedTuple):
    """How much the first did better than the second, and how much worse, item by item."""

    gains: Clustered
    losses: Clustered


def pair_up(first: ArrayLike, second: ArrayLike, papers: ArrayLike) -> Paired:
    """Both hold a value from 0 to 1 for each of the same items, of which there is at least one."""
    change = np.asarray(first, dtype=float) - np.asarray(second, dtype=float)
    return Paired(by_paper(np.maximum(change, 0), papers), by_paper(np.maximum(-change, 0), papers))


def differences(pairs: Sequence[Paired], *, seed: int = 0, resamples: int = RESAMPLES) -> list[Estimate]:
    """The first's accuracy less the second's, for each pair."""
    return [gap for (gap,) in differences_at([0.05], pairs, seed=seed, resamples=resamples)]


def differences_at(
    alphas: Sequence[float], pairs: Sequence[Paired], *, seed: int, resamples: int
) -> list[list[Estimate]]:
    """For each pair, an interval at each error rate."""
    plenty = {
        number: Clustered(gains.totals - losses.totals, gains.sizes)
        for number, (gains, losses) in enumerate(pairs)
        if gains.papers >= FEW_PAPERS and np.count_nonzero(gains.totals - losses.totals) >= 2 * FEW_EVENTS
    }
    found = {
        (number, alpha): percentile(plenty[number].mean, means, alpha)
        for number, means in resampled_means(plenty, seed, resamples)
        for alpha in alphas
    }
    return [
        [found.get((number, alpha)) or _from_both_shares(pair, alpha) for alpha in alphas]
        for number, pair in enumerate(pairs)
    ]


def _from_both_shares(pair: Paired, alpha: float) -> Estimate:
    """Combine the intervals of the gains and of the losses (MOVER). It has width even with no discord."""
    gain, loss = (clustered_korn_graybill(part, alpha) for part in pair)
    scale = float(np.linalg.norm(pair.gains.residuals) * np.linalg.norm(pair.losses.residuals))
    correlation = float(pair.gains.residuals @ pair.losses.residuals) / scale if scale > 1e-18 else 0.0
    return gain_less_loss(gain, loss, correlation)


def gain_less_loss(gain: Estimate, loss: Estimate, correlation: float) -> Estimate:
    def margin(one: float, other: float) -> float:
        return float(np.sqrt(max(0.0, one**2 + other**2 - 2 * correlation * one * other)))

    value = gain.value - loss.value
    return Estimate(
        value=value,
        low=max(-1.0, value - margin(gain.value - gain.low, loss.high - loss.value)),
        high=min(1.0, value + margin(gain.high - gain.value, loss.value - loss.low)),
        method="MOVER",
    )
