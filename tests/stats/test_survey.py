import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from tamperlab.stats import survey
from tamperlab.stats.survey import Stratum, stratified_share


def stratum(size, valid, sampled):
    return Stratum(size, [1.0] * valid + [0.0] * (sampled - valid))


@pytest.mark.parametrize(
    ("column", "mean", "error"),
    [("sch_wide", 0.827948011415823, 0.0243447801130748), ("api00", 662.287363159321, 9.40894080278458)],
)
def test_mean_and_standard_error_match_r(shared_data, column, mean, error):
    rows = list(csv.DictReader((shared_data / "stats/apistrat.csv").read_text(encoding="utf-8").splitlines()))
    strata = [
        Stratum(size, [float(row[column]) for row in rows if row["stype"] == name])
        for name, size in {"E": 4421, "H": 755, "M": 1018}.items()
    ]
    units = survey._units(strata)
    found = survey._total(strata) / survey._total(units)
    assert (found, survey._ratio_variance(strata, units, found) ** 0.5) == pytest.approx(
        (mean, error), rel=1e-6
    )


def coverage(design):
    generator = np.random.default_rng(0)
    truth = sum(valid for _, valid, _ in design) / sum(size for size, _, _ in design)
    estimates = [
        stratified_share(
            [stratum(size, generator.hypergeometric(valid, size - valid, n), n) for size, valid, n in design]
        )
        for _ in range(2000)
    ]
    return np.mean([estimate.low <= truth <= estimate.high for estimate in estimates])


def test_a_sample_of_210_covers_the_truth_95_times_in_100():
    assert coverage([(1000, 930, 58), (560, 448, 98), (298, 185, 54)]) == pytest.approx(0.95, abs=0.015)


def test_a_heavy_stratum_that_often_looks_all_valid_does_not_spoil_coverage():
    assert coverage([(1400, 1330, 20), (450, 270, 188), (8, 4, 2)]) >= 0.95


@pytest.mark.parametrize("valid", [0, 17, 20])
def test_one_stratum_of_a_huge_set_gives_about_the_exact_binomial_interval(valid):
    estimate, exact = stratified_share([stratum(10**9, valid, 20)]), binomtest(valid, 20).proportion_ci()
    assert (estimate.low, estimate.high) == pytest.approx(exact, abs=0.01)


def test_one_item_cannot_vouch_for_a_large_stratum():
    assert stratified_share([stratum(900, 1, 1), stratum(100, 40, 50)]).low < 0.5


def test_an_unsampled_stratum_may_hold_anything():
    estimate = stratified_share([stratum(60, 30, 60), Stratum(40, [])])
    assert (estimate.value, estimate.low, estimate.high) == pytest.approx((0.5, 0.3, 0.7))


@given(
    st.lists(
        st.tuples(st.integers(1, 5000), st.lists(st.sampled_from([0, 1 / 3, 0.5, 1]), min_size=1)), min_size=1
    )
)
def test_short_of_a_census_the_interval_has_width_and_holds_the_value(drawn):
    estimate = stratified_share([Stratum(unseen + len(values), values) for unseen, values in drawn])
    assert 0 <= estimate.low <= estimate.value <= estimate.high <= 1
    assert estimate.low < estimate.high


def test_a_miss_in_a_light_stratum_does_not_raise_the_lower_bound():
    perfect, lower = (stratified_share([stratum(1000, 10, 10), stratum(60, n, 30)]) for n in (30, 29))
    assert perfect.low >= lower.low
