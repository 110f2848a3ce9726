import hashlib
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from tamperlab.seeding import digest, pick, shuffled


def test_the_digest_is_pinned_since_stored_replies_depend_on_it():
    assert digest(1, {"b": None, "a": "α"}) == hashlib.sha256(rb'[1,{"a":"\u03b1","b":null}]').hexdigest()


def test_picks_are_even_over_units():
    counts = Counter(pick("abc", 0, unit) for unit in range(3000))
    assert all(900 < counts[option] < 1100 for option in "abc")


@given(st.lists(st.text(), unique=True, min_size=1), st.integers())
def test_adding_a_unit_leaves_the_others_in_their_order(units, seed):
    assert [unit for unit in shuffled(units, seed) if unit != units[0]] == shuffled(units[:0:-1], seed)


def test_another_seed_gives_another_order():
    assert shuffled(range(20), 0) != shuffled(range(20), 1)
