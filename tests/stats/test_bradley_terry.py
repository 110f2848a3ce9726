from itertools import combinations

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from tamperlab.stats.bradley_terry import PRIOR_SD, Contest, fit_strengths


def tournament(truth, generator):
    return [
        Contest(i, j, float(generator.random() < expit(truth[i] - truth[j])))
        for i, j in combinations(range(len(truth)), 2)
    ]


def test_strengths_match_a_penalised_logistic_regression():
    outcomes = tournament(np.linspace(-2, 2, 8), np.random.default_rng(0))
    rows = [np.eye(8)[first] - np.eye(8)[second] for first, second, _ in outcomes]
    reference = LogisticRegression(C=PRIOR_SD**2, fit_intercept=False, tol=1e-10)
    reference.fit(rows, [outcome.share for outcome in outcomes])
    assert [strength.value for strength in fit_strengths(8, outcomes)] == pytest.approx(
        reference.coef_[0], abs=1e-4
    )


def test_the_intervals_cover_the_truth():
    generator, strengths, ranks = np.random.default_rng(1), [], []
    for _ in range(100):
        truth = generator.normal(0, 1.5, 8)
        truth -= truth.mean()
        for value, fit in zip(truth, fit_strengths(8, tournament(truth, generator)), strict=True):
            strengths.append(fit.low <= value <= fit.high)
            ranks.append(fit.best_rank <= 1 + sum(truth > value) <= fit.worst_rank)
    assert 0.92 < np.mean(strengths) < 0.99 and np.mean(ranks) > 0.92


def test_one_win_is_finite_and_not_certain():
    winner, loser = fit_strengths(2, [Contest(0, 1, 1)])
    assert winner.low < 0 < winner.value == pytest.approx(-loser.value)
    assert (winner.best_rank, winner.worst_rank) == (1, 2)
