import numpy as np
import pytest

from tamperlab.scoring.labelled import (
    Label,
    LabelledSample,
    accuracy_bounds,
    accuracy_on_valid,
    agreement,
    valid_share,
)

MEMBERS = {f"m{n}": "missed" for n in range(20)} | {f"s{n}": "solved" for n in range(80)}
RIGHT = {item: stratum == "solved" for item, stratum in MEMBERS.items()}


def sample(verdicts):
    labels = [Label(item_id=item, stratum=MEMBERS[item], label=label) for item, label in verdicts]
    return LabelledSample("set", {"missed": 20, "solved": 80}, labels, "person", MEMBERS)


def first(prefix, valid, invalid):
    return [(f"{prefix}{n}", "valid" if n < valid else "invalid") for n in range(valid + invalid)]


def test_unsure_is_not_valid_and_a_disagreement_is_a_half():
    labelled = sample(
        [("m0", "unsure"), ("m1", "valid"), ("s0", "valid"), ("s0", "invalid"), ("s1", "valid")]
    )
    assert valid_share(labelled).value == pytest.approx(0.2 * 0.5 + 0.8 * 0.75)
    assert valid_share(labelled, ("valid", "unsure")).value == pytest.approx(0.2 + 0.8 * 0.75)


def test_accuracy_weighs_each_label_by_its_stratum_instead_of_dropping_invalid_items():
    found = accuracy_on_valid(sample(first("m", 10, 10) + first("s", 6, 2)), RIGHT)
    # 10 valid misses and 60 valid hits. Dropping the 12 invalid items would give 78 / 88.
    assert found.accuracy.value == pytest.approx(60 / 70)
    assert found.accuracy.low < 60 / 70 < found.accuracy.high
    assert found.valid.value == pytest.approx(0.7)
    assert found.bounds == pytest.approx((0.5 / 0.7, 1))
    assert (found.labelled, found.notes) == (28, [])


def test_the_interval_of_accuracy_on_valid_items_covers_the_truth():
    generator = np.random.default_rng(1)
    members = {str(n): "missed" if n < 400 else "solved" for n in range(1858)}
    valid = generator.random(1858) < np.where(np.arange(1858) < 400, 0.65, 0.92)
    right = generator.random(1858) < np.where(np.arange(1858) < 400, 0.3, 0.85) - 0.2 * ~valid
    labels = [
        Label(item_id=i, stratum=s, label="valid" if valid[int(i)] else "invalid") for i, s in members.items()
    ]
    outcomes, covered = dict(zip(members, right, strict=True)), []
    for _ in range(500):
        drawn = [*generator.choice(400, 95, replace=False), *400 + generator.choice(1458, 115, replace=False)]
        labelled = LabelledSample(
            "set", {"missed": 400, "solved": 1458}, [labels[n] for n in drawn], "person", members
        )
        found = accuracy_on_valid(labelled, outcomes).accuracy
        covered.append(found.low <= right[valid].mean() <= found.high)
    assert 0.93 <= np.mean(covered) <= 0.985


def test_items_that_the_labels_cannot_speak_for_are_named():
    found = accuracy_on_valid(sample(first("m", 10, 10)), RIGHT | {"newcomer": True})
    assert found.accuracy.high == pytest.approx(80 / 90)
    assert [note.split()[0] for note in found.notes] == ["1", "80"]
    assert accuracy_on_valid(sample(first("m", 1, 1)), {"s0": True}) is None


def test_without_a_valid_item_there_is_no_accuracy():
    found = accuracy_on_valid(sample(first("m", 0, 3) + first("s", 0, 3)), RIGHT)
    assert (found.accuracy, found.bounds, found.valid.value) == (None, None, 0)


def test_bounds_are_clipped():
    assert accuracy_bounds(0.779, 0.86) == pytest.approx((0.639 / 0.86, 0.779 / 0.86))
    assert accuracy_bounds(0.1, 0.8) == pytest.approx((0, 0.125))
    assert accuracy_bounds(0.9, 0.8) == pytest.approx((0.875, 1))


def test_agreement_is_krippendorffs_alpha_over_shared_items():
    pairs = zip("0100000010", "1110010000", strict=True)
    verdicts = [(f"m{n}", ["valid", "invalid"][int(vote)]) for n, pair in enumerate(pairs) for vote in pair]
    found = agreement(sample([*verdicts, ("s0", "unsure")]).labels)
    assert (found.items, found.observed, found.alpha) == pytest.approx((10, 0.6, 1 - 19 * 4 / (14 * 6)))
    assert agreement(sample([("m0", "valid")] * 2).labels).alpha is None
    assert agreement(sample([("m0", "valid")]).labels) is None
