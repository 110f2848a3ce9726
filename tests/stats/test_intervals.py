import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from tamperlab.stats.intervals import by_paper, korn_graybill, resampled_means, share, shares
from tamperlab.stats.paired import differences, pair_up


def clustered_outcomes(generator, papers, accuracy):
    """One to four items a paper, whose outcomes have a correlation of one third."""
    clusters = np.repeat(np.arange(papers), generator.integers(1, 5, papers))
    ease = generator.beta(2 * accuracy, 2 * (1 - accuracy), papers)
    return generator.random(len(clusters)) < ease[clusters], clusters


def coverage(estimates, truth):
    return np.mean([estimate.low <= truth <= estimate.high for estimate in estimates])


@pytest.mark.parametrize("accuracy", [0.45, 0.78, 0.95])
@pytest.mark.parametrize("papers", [10, 30, 1000])
def test_intervals_cover_clustered_outcomes(papers, accuracy):
    generator = np.random.default_rng(papers)
    samples = [by_paper(*clustered_outcomes(generator, papers, accuracy)) for _ in range(1500)]
    covered = coverage(shares(samples, resamples=1000), accuracy)
    assert 0.93 <= covered <= (0.97 if papers == 1000 else 1)


@pytest.mark.parametrize("papers", [10, 30, 300])
def test_paired_intervals_cover_a_known_difference(papers):
    generator = np.random.default_rng(papers)
    pairs = []
    for _ in range(1000):
        better, clusters = clustered_outcomes(generator, papers, 0.75)
        changed = (generator.random(papers) < 0.4)[clusters]
        worse = np.where(changed, generator.random(len(better)) < 0.5, better)
        pairs.append(pair_up(better, worse, clusters))
    assert coverage(differences(pairs, resamples=1000), 0.4 * (0.75 - 0.5)) >= 0.93


def test_a_paper_drawn_twice_counts_twice():
    ((_, means),) = resampled_means({0: by_paper([1, 0, 0], ["p1", "p2", "p3"])}, 0, 500)
    assert set(np.round(means * 3, 9)) == {0, 1, 2, 3}


def test_copies_of_an_item_within_its_paper_add_no_precision():
    values, papers = np.arange(200) % 4 > 0, np.arange(200)
    assert share(np.repeat(values, 5), np.repeat(papers, 5)) == share(values, papers)


def test_korn_graybill_on_a_true_count_is_clopper_pearson():
    estimate, exact = korn_graybill(7 / 20, 20), binomtest(7, 20).proportion_ci()
    assert (estimate.low, estimate.high) == pytest.approx(tuple(exact))


@pytest.mark.parametrize("papers", [1, 6, 500])
def test_every_item_right_is_not_certainty(papers):
    estimate = share([1] * papers * 2, list(range(papers)) * 2)
    assert (estimate.low, estimate.high) == pytest.approx((0.025 ** (1 / papers), 1))
    assert estimate.method == "Korn-Graybill"


def test_one_paper_says_almost_nothing():
    estimate = share([1, 0] * 50, ["p"] * 100)
    assert estimate.high - estimate.low > 0.95


def test_judges_that_never_disagree_still_have_an_uncertain_difference():
    (gap,) = differences([pair_up([1, 0] * 50, [1, 0] * 50, range(100))])
    assert (gap.low, gap.value, gap.high) == pytest.approx((0.025**0.01 - 1, 0, 1 - 0.025**0.01))


def test_an_interval_depends_on_the_seed_and_on_no_other_sample():
    generator = np.random.default_rng(0)
    one, other = (by_paper(*clustered_outcomes(generator, 80, 0.6)) for _ in range(2))
    assert shares([one])[0] == shares([other, one])[1] != shares([one], seed=1)[0]


@given(st.lists(st.tuples(st.sampled_from([0, 0.5, 1]), st.booleans(), st.integers(0, 70)), min_size=1))
def test_every_interval_has_width_and_holds_its_value(rows):
    first, second, papers = zip(*rows, strict=True)
    estimate, (gap,) = share(first, papers), differences([pair_up(first, second, papers)])
    assert 0 <= estimate.low <= estimate.value <= estimate.high <= 1
    assert -1 <= gap.low <= gap.value <= gap.high <= 1
    assert estimate.low < estimate.high
    assert gap.low < gap.high


@given(st.lists(st.integers(1, 30), min_size=1, max_size=70), st.integers(1, 12), st.sampled_from([0, 0.9]))
def test_a_perfect_score_has_the_highest_lower_bound_and_zero_the_lowest_upper(sizes, spoilt, worth):
    papers = np.repeat(np.arange(len(sizes)), sizes)
    perfect, lower = np.ones(len(papers)), np.ones(len(papers))
    lower[np.unique(papers, return_index=True)[1][:spoilt]] = worth
    best, good, bad, worst = shares([by_paper(v, papers) for v in (perfect, lower, 1 - lower, 0 * perfect)])
    assert best.low >= good.low
    assert worst.high <= bad.high
