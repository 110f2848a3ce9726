"""Strengths from paired comparisons, with their uncertainty."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

# A weak normal prior on the log-odds scale keeps an unbeaten entrant finite, and an unmet one wide.
PRIOR_SD = 2.0
_DRAWS = 2000
_Z95 = 1.959964


class Contest(NamedTuple):
    """`share` is how much of one win went to `first`: 1, 0, or 0.5 for a draw."""

    first: int
    second: int
    share: float


class Strength(NamedTuple):
    """Log-odds of beating an average entrant, and the ranks that it could hold; both ranges at 95%."""

    value: float
    low: float
    high: float
    best_rank: int
    worst_rank: int


def fit_strengths(entrants: int, outcomes: Sequence[Contest], *, seed: int = 0) -> list[Strength]:
    """The Bradley-Terry posterior mode, with intervals from the Laplace approximation around it."""
    first, second = (np.array([outcome[side] for outcome in outcomes], dtype=int) for side in (0, 1))
    shares = np.array([outcome.share for outcome in outcomes])
    mode = np.zeros(entrants)
    for _ in range(100):
        chance = expit(mode[first] - mode[second])
        gradient = -mode / PRIOR_SD**2
        np.add.at(gradient, first, shares - chance)
        np.add.at(gradient, second, chance - shares)
        precision = np.eye(entrants) / PRIOR_SD**2
        for rows, columns, sign in (
            (first, first, 1),
            (second, second, 1),
            (first, second, -1),
            (second, first, -1),
        ):
            np.add.at(precision, (rows, columns), sign * chance * (1 - chance))
        move = np.linalg.solve(precision, gradient)
        longest = np.abs(move).max()
        mode += move / max(1.0, longest)
        if longest < 1e-10:
            break
    covariance = np.linalg.inv(precision)
    # Only differences are identified, so the variance of the common level is taken out.
    margins = _Z95 * np.sqrt(np.maximum(np.diag(covariance) - PRIOR_SD**2 / entrants, 0))
    draws = np.random.default_rng(abs(seed)).multivariate_normal(mode, covariance, _DRAWS, method="cholesky")
    ranks = (-draws).argsort(axis=1).argsort(axis=1) + 1
    best, worst = np.quantile(ranks, [0.025, 0.975], axis=0, method="nearest")
    return [
        Strength(float(value), float(value - margin), float(value + margin), int(top), int(bottom))
        for value, margin, top, bottom in zip(mode, margins, best, worst, strict=True)
    ]
