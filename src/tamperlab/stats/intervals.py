"""95% intervals that treat papers, not items, as the independent units."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel

Floats = NDArray[np.float64]

RESAMPLES = 10_000
FEW_PAPERS = 50
"""With fewer papers, the bootstrap covers less often than it claims."""
FEW_EVENTS = 10
"""So it does when fewer papers than this hold a right answer, or a wrong one."""

_CELLS = 250_000
_HELD = 2_560_000
"""How many resampled means are in memory at once."""


class Estimate(BaseModel):
    value: float
    low: float
    high: float
    method: str = "bootstrap"


class Clustered(NamedTuple):
    """For each paper, the sum of its values and how many there are."""

    totals: Floats
    sizes: Floats

    @property
    def mean(self) -> float:
        return float(self.totals.sum() / self.sizes.sum())

    @property
    def papers(self) -> int:
        return int(np.count_nonzero(self.sizes))

    @property
    def worst_size(self) -> float:
        """The effective sample size if the items of a paper always agree."""
        return float(self.sizes.sum() ** 2 / np.sum(self.sizes**2))

    @property
    def residuals(self) -> Floats:
        return (self.totals - self.mean * self.sizes) / float(self.sizes.sum())

    @property
    def variance(self) -> float:
        """Of the mean, by linearisation."""
        return float(np.sum(self.residuals**2)) * self.papers / max(1, self.papers - 1)


def by_paper(values: ArrayLike, papers: ArrayLike) -> Clustered:
    """Group one value for each item by its paper. NaN leaves an item out."""
    numbers = np.asarray(values, dtype=float)
    names, index = np.unique(np.asarray(papers), return_inverse=True)
    present = ~np.isnan(numbers)
    totals = np.bincount(index, np.where(present, numbers, 0), len(names))
    return Clustered(totals.astype(float), np.bincount(index, present, len(names)).astype(float))


def share(
    values: ArrayLike, papers: ArrayLike, *, seed: int = 0, resamples: int = RESAMPLES
) -> Estimate | None:
    """The mean of values from 0 to 1, or None if there are none."""
    return shares([by_paper(values, papers)], seed=seed, resamples=resamples)[0]


def shares(
    samples: Sequence[Clustered], *, seed: int = 0, resamples: int = RESAMPLES
) -> list[Estimate | None]:
    """`share` for many samples at once, which draws the papers only once."""
    plenty = {
        number: sample
        for number, sample in enumerate(samples)
        if sample.papers >= FEW_PAPERS
        and min(np.sum(sample.totals > 0), np.sum(sample.totals < sample.sizes)) >= FEW_EVENTS
    }
    found = bootstrap(plenty, seed=seed, resamples=resamples)
    return [
        no_surer_than_perfect(found.get(number) or clustered_korn_graybill(sample), sample.worst_size)
        if sample.papers
        else None
        for number, sample in enumerate(samples)
    ]


def no_surer_than_perfect(estimate: Estimate, size: float) -> Estimate:
    """Widen to the bounds of a perfect score and of zero, which have this effective `size`.

    A paper may be all wrong and not have been drawn. One wrong item does not make that less likely.
    """
    perfect = 0.025 ** (1 / size)
    estimate.low, estimate.high = min(estimate.low, perfect), max(estimate.high, 1 - perfect)
    if estimate.value in (0, 1):
        # The same bound by another formula could differ in its last digit.
        estimate.low, estimate.high = (perfect, 1.0) if estimate.value else (0.0, 1 - perfect)
    return estimate


def korn_graybill(value: float, effective_size: float, alpha: float = 0.05) -> Estimate:
    """The Clopper-Pearson interval at an effective sample size. With a true count, it is the exact one."""
    from scipy.special import betaincinv

    right, wrong = value * effective_size, (1 - value) * effective_size
    low = float(betaincinv(right, wrong + 1, alpha / 2)) if right > 0 else 0.0
    high = float(betaincinv(right + 1, wrong, 1 - alpha / 2)) if wrong > 0 else 1.0
    return Estimate(value=value, low=low, high=high, method="Korn-Graybill")


def effective_size(value: float, variance: float, size: float, freedom: float, alpha: float = 0.05) -> float:
    """How many independent items are as precise, shrunk for the variance's few degrees of freedom."""
    shrink = (_t(size - 1, alpha) / _t(freedom, alpha)) ** 2
    return min(size, value * (1 - value) / variance * shrink)


def clustered_korn_graybill(sample: Clustered, alpha: float = 0.05) -> Estimate:
    size = float(sample.sizes.sum())
    # Where the papers show no spread, each counts as one observation: the worst case.
    effective = sample.worst_size
    if sample.variance > 1e-18:
        effective = effective_size(sample.mean, sample.variance, size, sample.papers - 1, alpha)
    return korn_graybill(sample.mean, effective, alpha)


def bootstrap(samples: dict[int, Clustered], *, seed: int, resamples: int) -> dict[int, Estimate | None]:
    return {n: percentile(samples[n].mean, means) for n, means in resampled_means(samples, seed, resamples)}


def percentile(value: float, means: Floats, alpha: float = 0.05) -> Estimate | None:
    """The percentile interval of resampled means, or None where it collapses."""
    low, high = np.quantile(means, [alpha / 2, 1 - alpha / 2]) if len(means) else (0, 0)
    return Estimate(value=value, low=float(low), high=float(high)) if high - low > 1e-12 else None


def resampled_means(samples: dict[int, Clustered], seed: int, resamples: int) -> Iterator[tuple[int, Floats]]:
    """The draws depend only on the seed and the number of papers, so no sample affects another's."""
    step = max(1, _HELD // resamples)
    for papers in {len(sample.sizes) for sample in samples.values()}:
        alike = [number for number, sample in samples.items() if len(sample.sizes) == papers]
        for start in range(0, len(alike), step):
            block = {number: samples[number] for number in alike[start : start + step]}
            # Samples on the same items have the same sizes, which need summing only once.
            columns = {column.tobytes(): column for sample in block.values() for column in sample}
            matrix = np.array(list(columns.values()))
            drawn = np.hstack([matrix @ counts.T for counts in _draws(papers, seed, resamples)])
            sums = dict(zip(columns, drawn, strict=True))
            for number, sample in block.items():
                totals, sizes = (sums[column.tobytes()] for column in sample)
                yield number, totals[sizes > 0] / sizes[sizes > 0]


def _t(freedom: float, alpha: float) -> float:
    # scipy is slow to import, and large runs never need it.
    from scipy.special import stdtrit

    return float(stdtrit(max(freedom, 1), 1 - alpha / 2))


def _draws(papers: int, seed: int, resamples: int) -> Iterator[Floats]:
    """How often each paper is drawn in each resample, a bounded number of resamples at a time."""
    generator, step = np.random.default_rng(seed % 2**64), max(1, _CELLS // papers)
    for start in range(0, resamples, step):
        rows = min(step, resamples - start)
        drawn = generator.integers(papers, size=(rows, papers)) + papers * np.arange(rows)[:, None]
        yield np.bincount(drawn.ravel(), minlength=rows * papers).reshape(rows, papers).astype(float)


class Counted(NamedTuple):
    estimate: Estimate
    of: int
