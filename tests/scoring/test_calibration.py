import random

import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

from tamperlab.scoring.breakdowns import Scope
from tamperlab.scoring.calibration import calibration
from tamperlab.scoring.outcomes import collect
from tests.support.simulated_runs import item, pair


def calibrated(*answers):
    judgments = [
        j for n, (picks, sure) in enumerate(answers) for j in pair(str(n), "j", picks, confidence=sure)
    ]
    return calibration(collect(judgments), Scope(item(str(n)) for n in range(len(answers))))[0]


def test_each_measure_matches_the_value_worked_out_on_paper():
    # Right at 90, 90, 90 and 60; wrong at 90 and 60. A decline and a pick with no confidence are left out.
    found = calibrated(("AB", (90, 90)), ("AA", (90, 90)), ("AA", (60, 60)), ("-B", (70, None)))
    assert (found.accuracy.estimate.value, found.accuracy.of) == (pytest.approx(4 / 6), 6)
    assert found.confidence == pytest.approx(0.8)
    assert found.overconfidence.value == pytest.approx(0.8 - 4 / 6)
    assert found.expected_error == pytest.approx(4 / 6 * 0.15 + 2 / 6 * 0.1)
    assert found.brier == pytest.approx((3 * 0.01 + 0.81 + 0.16 + 0.36) / 6)
    assert found.auroc == pytest.approx((3 * 1.5 + 0.5) / 8)
    assert {name: (share.value, n) for name, (share, n) in found.bins.items()} == {
        "60 to 69": (0.5, 2),
        "90 to 100": (0.75, 4),
    }


def test_errors_in_opposite_directions_do_not_cancel():
    found = calibrated(("AB", (50, 50)), ("AA", (100, 100)))
    assert found.overconfidence.value == pytest.approx(0)
    assert found.expected_error == pytest.approx(0.5)


def test_a_judge_ten_points_too_sure_is_found_out_and_agrees_with_scikit_learn():
    generator = random.Random(0)
    stated = [generator.randint(50, 100) for _ in range(3000)]
    right = [generator.random() < sure / 100 - 0.1 for sure in stated]
    found = calibrated(
        *(("BA"[right[n]] + "AB"[right[n + 1]], (stated[n], stated[n + 1])) for n in range(0, 3000, 2))
    )
    assert 0.05 < found.overconfidence.low < 0.1 < found.overconfidence.high < 0.15
    assert found.brier == pytest.approx(brier_score_loss(right, [sure / 100 for sure in stated]))
    assert found.auroc == pytest.approx(roc_auc_score(right, stated))


def test_a_few_right_picks_do_not_prove_a_judge_underconfident():
    found = calibrated(("AB", (80, 81)), ("AB", (80, 79)), ("AB", (82, 80)))
    assert found.auroc is None
    assert found.overconfidence.low < 0 < found.overconfidence.high


def test_a_judge_that_states_no_confidence_has_no_calibration():
    assert calibrated(("AB", (None, None))) is None


def test_a_stored_confidence_that_is_a_share_counts_as_a_percentage():
    assert calibrated(("AB", (0.9, 1))) == calibrated(("AB", (90, 100)))
