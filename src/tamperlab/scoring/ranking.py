"""Ranks that claim no more than paired differences on the same items show."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from tamperlab.scoring.results import Difference, Rank
from tamperlab.stats.paired import differences_at, pair_up

COVERAGE = 0.9
"""A row with less of the fullest row's items is not ranked, or one pilot would shrink every comparison."""


def rank_rows(
    accuracy: Mapping[str, Mapping[str, float]], papers: Mapping[str, str], *, seed: int, resamples: int
) -> tuple[dict[str, Rank], list[Difference]]:
    """`accuracy` is by row and item. Ranks come best first, and each difference has the better row first."""
    names = _comparable(accuracy)
    fullest = max((accuracy[name] for name in names), key=len, default={})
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


def _comparable(accuracy: Mapping[str, Mapping[str, float]]) -> list[str]:
    """The rows that judged much the same items. Of several such groups, the one with clearly the most."""
    started = {name: row.keys() for name, row in accuracy.items() if row}
    if len(started) < 2:
        return list(started)

    def covers(name: str, other: str) -> bool:
        return len(started[name] & started[other]) >= COVERAGE * len(started[other])

    leaders: list[str] = []
    for name in sorted(started, key=lambda name: -len(started[name])):
        if not any(covers(leader, name) for leader in leaders):
            leaders.append(name)
    groups = {leader: [name for name in started if covers(name, leader)] for leader in leaders}
    # A row that can be compared with none of its rivals is not first among them.
    contested = [leader for leader in leaders if len(groups[leader]) > 1]
    sizes = [len(started[leader]) for leader in contested]
    return groups[contested[0]] if sizes and max(sizes[1:], default=0) < COVERAGE * sizes[0] else []
