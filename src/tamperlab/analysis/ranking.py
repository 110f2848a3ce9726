"""Ranks that claim no more than paired differences on the same items show."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from tamperlab.analysis.paired import differences_at, pair_up
from tamperlab.analysis.results import Difference, Rank

COVERAGE = 0.9
"""A row with less of the fullest row's items is not ranked, or one pilot would shrink every comparison."""


def rank_rows(
    accuracy: Mapping[str, Mapping[str, float]], papers: Mapping[str, str], *, seed: int, resamples: int
) -> tuple[dict[str, Rank], list[Difference]]:
    """`accuracy` is by row and item. Ranks come best first, and each difference has the better row first."""
    fullest = max(accuracy.values(), key=len).keys()
    names = [name for name, row in accuracy.items() if len(row.keys() & fullest) >= COVERAGE * len(fullest)]
    shared = [item_id for item_id in fullest if all(item_id in accuracy[name] for name in names)]
    if not shared:
        return {}, []
    values = {name: np.array([accuracy[name][item_id] for item_id in shared]) for name in names}
    means = {name: round(float(row.mean()), 12) for name, row in values.items()}
    names.sort(key=lambda name: (-means[name], name))
    clusters = np.unique([papers[item_id] for item_id in shared], return_inverse=True)[1]
    contests = list(combinations(names, 2))
    pairs = [pair_up(values[first], values[second], clusters) for first, second in contests]
    # A rank rests on a comparison with every rival, so the 5% is divided among them.
    gaps = differences_at([0.05, 0.05 / max(1, len(names) - 1)], pairs, seed=seed, resamples=resamples)
    beats = {contest for contest, (_, wide) in zip(contests, gaps, strict=True) if wide.low > 1e-12}
    ranks = {
        name: Rank(
            value=1 + sum(means[other] > means[name] for other in names),
            low=1 + sum((other, name) in beats for other in names),
            high=len(names) - sum((name, other) in beats for other in names),
            items=len(shared),
            accuracy=float(values[name].mean()),
            tied_with=[o for o in names if o != name and not {(name, o), (o, name)} & beats],
        )
        for name in names
    }
    return ranks, [
        Difference(first=first, second=second, items=len(shared), difference=gap)
        for (first, second), (gap, _) in zip(contests, gaps, strict=True)
    ]
