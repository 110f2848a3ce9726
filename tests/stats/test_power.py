import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tamperlab.stats.power import Design, observed_design, papers_needed, smallest_difference
from tests.support.paired_judges import changes, simulated_power


@pytest.mark.parametrize(
    ("difference", "design"),
    [(0.05, Design()), (0.1, Design(0.25, 0.3, 4, 4)), (0.2, Design(0.25, 0, 1, 1)), (0.5, Design(0.6))],
)
def test_the_papers_asked_for_show_the_difference_four_times_in_five(difference, design):
    assert simulated_power(difference, papers_needed(difference, design), design, 800) == pytest.approx(
        0.8, abs=0.05
    )


@pytest.mark.parametrize("papers", [12, 40, 300])
def test_a_set_shows_its_smallest_difference_four_times_in_five(papers):
    difference = smallest_difference(papers, Design())
    assert simulated_power(difference, papers, Design(), 800) == pytest.approx(0.8, abs=0.05)


@given(st.floats(0.01, 1), st.floats(0, 1), st.floats(0, 1), st.integers(1, 6))
def test_the_two_directions_agree(difference, disagreement, correlation, each):
    design = Design(disagreement, correlation, each, each)
    assert smallest_difference(papers_needed(difference, design), design) <= difference + 0.01


def test_a_large_pilot_recovers_the_design():
    design = Design(0.3, 0.4, 3, 3)
    assert observed_design(*changes(np.random.default_rng(0), 0.05, 5000, design)) == pytest.approx(
        design, abs=0.03
    )


def test_one_paper_can_show_nothing():
    assert smallest_difference(1, Design()) is None
