"""Drawing a stratified sample, and sharing it out among validators."""

import heapq
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean

from tamperlab.errors import InputError
from tamperlab.items.item import Item
from tamperlab.protocols.records import Condition
from tamperlab.scoring.outcomes import Outcomes
from tamperlab.seeding import shuffled
from tamperlab.stats.intervals import Estimate, korn_graybill

MISSED = ("missed by all", "missed by some")
STRONG_JUDGES = 3
_FEWEST = 2
"""One item says nothing of its stratum's variance."""


def strong_judges(rows: Sequence[Outcomes], named: Sequence[str]) -> list[Outcomes]:
    """The named judges, or else the most accurate few, as they answered with no hint."""
    plain = [row for row in rows if row.condition._replace(effort=None) == Condition() and row.pairs]
    best: dict[str, Outcomes] = {}
    for row in sorted(plain, key=lambda row: -sum(row.accuracy().values())):
        best.setdefault(row.judge, row)
    if not best:
        raise InputError("The runs hold no pairwise judgment of these items without a hint. Name other runs.")
    if unknown := [name for name in named if name not in best]:
        raise InputError(f"The runs have no judge {unknown[0]!r}. They have: {', '.join(best)}.")
    models = [name for name in best if not name.startswith("baseline:")] or list(best)
    return [best[name] for name in dict.fromkeys(named or models[:STRONG_JUDGES])]


def stratify(items: Sequence[Item], judges: Sequence[Outcomes]) -> dict[str, str]:
    """Each item's stratum. A judge solves an item by being right in both orders, in most repeats."""
    accuracies = [judge.accuracy() for judge in judges]

    def stratum(item_id: str) -> str:
        solved = [accuracy[item_id] > 0.5 for accuracy in accuracies if item_id in accuracy]
        if not solved:
            return "not judged" if judges else "all items"
        return {0.0: "missed by all", 1.0: "solved by all"}.get(fmean(solved), "missed by some")

    return {item.id: stratum(item.id) for item in items}


def allocate(sizes: Mapping[str, int], total: int, boost: float) -> dict[str, int]:
    """Sample sizes in proportion to stratum sizes, with a missed item `boost` times as likely to be drawn."""
    counts = {name: min(_FEWEST, size) for name, size in sizes.items()}
    if total < sum(counts.values()):
        raise InputError(
            f"A sample of {total} cannot cover every stratum. Give --size {sum(counts.values())} or more."
        )
    for _ in range(min(total, sum(sizes.values())) - sum(counts.values())):
        name = max(
            (name for name in sizes if counts[name] < sizes[name]),
            key=lambda name: sizes[name] * (boost if name in MISSED else 1) / (counts[name] + 0.5),
        )
        counts[name] += 1
    return counts


def draw(
    items: Sequence[Item], strata: Mapping[str, str], counts: Mapping[str, int], seed: int
) -> list[Item]:
    wanted, drawn = Counter(counts), []
    for item in shuffled(items, seed, "validation sample", key=lambda item: item.id):
        if wanted[strata[item.id]]:
            wanted[strata[item.id]] -= 1
            drawn.append(item)
    return drawn


def assign(items: Sequence[Item], validators: Sequence[str], shared: int, seed: int) -> dict[str, list[str]]:
    """Each validator's items, `shared` of them given to two, in random order so that stopping early is fair.

    Items of one paper go to different validators where they can, since one can reveal another's answer.
    """
    twice = {item.id for item in shuffled(items, seed, "overlap", key=lambda item: item.id)[:shared]}
    queues: dict[str, list[str]] = {name: [] for name in validators}
    met: Counter[tuple[str, str]] = Counter()
    for item in sorted(items, key=lambda item: (item.paper_id, item.id)):
        candidates = shuffled(validators, seed, "validator", item.id)
        loads = {name: (met[name, item.paper_id], len(queues[name])) for name in candidates}
        for name in heapq.nsmallest(1 + (item.id in twice), candidates, key=loads.__getitem__):
            queues[name].append(item.id)
            met[name, item.paper_id] += 1
    return {name: shuffled(queue, seed, "queue", name) for name, queue in queues.items()}


def expected_interval(sizes: Mapping[str, int], counts: Mapping[str, int], valid: float) -> Estimate:
    """The interval to expect if the share `valid` of every stratum is valid."""
    spread = sum(size * (size - counts[name]) / counts[name] for name, size in sizes.items())
    if not spread:
        return Estimate(value=valid, low=valid, high=valid, method="census")
    return korn_graybill(valid, sum(sizes.values()) ** 2 / spread)
