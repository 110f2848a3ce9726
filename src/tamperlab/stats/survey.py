"""Estimates for a population from a stratified sample drawn without replacement."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from tamperlab.stats.intervals import Estimate, korn_graybill, no_surer_than_perfect


class Stratum(NamedTuple):
    """`size` units in the population, and a value for each one that was sampled."""

    size: int
    values: Sequence[float]

    @property
    def variance_factor(self) -> float:
        """What turns the variance of one value into that of the stratum's estimated total."""
        return self.size * (self.size - len(self.values)) / len(self.values)


def stratified_share(strata: Sequence[Stratum]) -> Estimate:
    """The mean of values from 0 to 1, with a Korn-Graybill interval.

    The value describes the sampled strata. The interval also covers the others, whatever they hold.
    """
    sampled = [stratum for stratum in strata if stratum.values]
    share = stratified_ratio(sampled, _units(sampled))
    if share is None:
        raise ValueError("no stratum has a sample")
    return allow_for_unsampled(share, sum(s.size for s in sampled) / sum(s.size for s in strata))


def stratified_ratio(parts: Sequence[Stratum], wholes: Sequence[Stratum]) -> Estimate | None:
    """The total of `parts` over that of `wholes`, which are the same units; None if the latter is zero."""
    total = _total(wholes)
    if not total:
        return None
    ratio = min(1.0, _total(parts) / total)
    variance = _ratio_variance(parts, wholes, ratio)
    kish = sum(whole.variance_factor * fmean(whole.values) / total**2 for whole in wholes)
    if not variance:
        return Estimate(value=ratio, low=ratio, high=ratio, method="census")
    # At 0 or 1 the usual effective size is 0/0, and Kish's size, from the weights alone, takes its place.
    effective = ratio * (1 - ratio) / variance if 0 < ratio < 1 else 1 / (kish or variance)
    sampled = sum(len(stratum.values) for stratum in wholes)
    # Fewer degrees of freedom than a simple sample has. The size has no cap at the sample's, as it has for
    # clusters, because sampling much of a stratum does add precision.
    shrink = stdtrit(max(1, sampled - 1), 0.975) / stdtrit(max(1, sampled - len(wholes)), 0.975)
    estimate = korn_graybill(ratio, effective * float(shrink) ** 2)
    return no_surer_than_perfect(estimate, float(shrink) ** 2 / kish) if kish else estimate


def allow_for_unsampled(share: Estimate, covered: float) -> Estimate:
    """Widen an interval to a population of which only the share `covered` could be seen."""
    return share.model_copy(update={"low": share.low * covered, "high": share.high * covered + (1 - covered)})


def _ratio_variance(parts: Sequence[Stratum], wholes: Sequence[Stratum], ratio: float) -> float:
    total, variance = _total(wholes), 0.0
    for part, whole in zip(parts, wholes, strict=True):
        residuals = [y - ratio * x for y, x in zip(part.values, whole.values, strict=True)]
        variance += part.variance_factor * max(_variance(residuals), _unseen_variance(part, whole)) / total**2
    return variance


def _units(strata: Sequence[Stratum]) -> list[Stratum]:
    return [Stratum(size, [1.0] * len(values)) for size, values in strata]


def _total(strata: Sequence[Stratum]) -> float:
    return sum(stratum.size * fmean(stratum.values) for stratum in strata)


def _variance(values: Sequence[float]) -> float:
    return float(np.var(values, ddof=1)) if len(values) > 1 else 0.0


def _unseen_variance(part: Stratum, whole: Stratum) -> float:
    """A sample in which all agree does not show that the stratum does: add half a unit of each kind."""
    if len({y / x for y, x in zip(part.values, whole.values, strict=True) if x}) > 1:
        return 0.0
    dissent = 0.5 / (sum(whole.values) + 1)
    return dissent * (1 - dissent) * max(fmean(whole.values), 0.5 / (len(whole.values) + 1))
