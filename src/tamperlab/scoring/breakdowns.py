"""Accuracy within groups of items: by flaw category, venue or year."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import numpy as np

from tamperlab.items.item import Item
from tamperlab.items.provenance import provenance_of
from tamperlab.scoring.outcomes import Outcomes
from tamperlab.stats.intervals import Clustered, Counted, shares

Facet = Literal["category", "venue", "year"]
UNSTATED = "not stated"


class Scope:
    """The items that a study covers. Its samples all list the same papers, so one bootstrap serves them."""

    def __init__(self, items: Iterable[Item], seed: int = 0) -> None:
        self.items = {item.id: item for item in items}
        self.seed = seed
        papers = sorted({item.paper_id for item in self.items.values()})
        self._papers = {paper: number for number, paper in enumerate(papers)}

    def sample(self, observed: Iterable[tuple[str, float]]) -> Clustered:
        """Group values, each given with its item's id, by paper. Items outside the scope are left out."""
        totals, sizes = [0.0] * len(self._papers), [0.0] * len(self._papers)
        for item_id, value in observed:
            if item := self.items.get(item_id):
                totals[self._papers[item.paper_id]] += value
                sizes[self._papers[item.paper_id]] += 1
        return Clustered(np.array(totals), np.array(sizes))

    def shares(self, rows: Sequence[Mapping[str, Clustered]]) -> list[dict[str, Counted]]:
        """Each row's named samples as shares with intervals. An empty sample is left out."""
        estimates = iter(shares([sample for row in rows for sample in row.values()], seed=self.seed))
        return [
            {
                name: Counted(estimate, int(sample.sizes.sum()))
                for name, sample in row.items()
                if (estimate := next(estimates))
            }
            for row in rows
        ]


def group_of(item: Item, facet: Facet) -> str:
    """Venue and year come from the provenance of a built item, or from the columns of an imported one."""
    value = getattr(item, facet, None) or getattr(provenance_of(item), facet, None)
    return " ".join(str(value or "").split()).removesuffix(".0") or UNSTATED


def groups(scope: Scope, facet: Facet) -> dict[str, list[str]]:
    """Item ids by group: years in order, other groups largest first. Letter case splits no group."""
    spellings: dict[str, str] = {}
    members: dict[str, list[str]] = {}
    for item in scope.items.values():
        name = group_of(item, facet)
        members.setdefault(spellings.setdefault(name.casefold().replace("_", " "), name), []).append(item.id)
    order = sorted(members, key=lambda g: (g == UNSTATED, 0 if facet == "year" else -len(members[g]), g))
    return {name: members[name] for name in order}


def breakdown(
    rows: Sequence[Outcomes], scope: Scope, members: Mapping[str, Sequence[str]]
) -> list[dict[str, Counted]]:
    """For each row, its protocol's headline accuracy in each group."""
    return scope.shares(
        [
            {
                name: scope.sample((item_id, right[item_id]) for item_id in ids if item_id in right)
                for name, ids in members.items()
            }
            for right in map(Outcomes.accuracy, rows)
        ]
    )
