"""Taking papers a cohort at a time, so that a spent budget leaves whole items and not half-built ones."""

import math
from collections.abc import Awaitable, Callable, Collection, Sequence
from typing import TypeVar

from tamperlab.building.crew import Recipe
from tamperlab.building.journal import Journal
from tamperlab.models.fanout import fan_out
from tamperlab.models.request import Pending

P = TypeVar("P")

PAPERS_AT_ONCE = 32
COHORT_UNDER_BUDGET = 4


def count_kept(journals: Sequence[Journal], removed: Collection[str]) -> int:
    return sum(item.id not in removed for journal in journals for item in journal.items)


async def build_in_cohorts(
    papers: Sequence[P],
    build: Callable[[P], Awaitable[Journal]],
    recipe: Recipe,
    *,
    target: int | None,
    largest: int | None,
    removed: Collection[str] = (),
) -> list[Journal]:
    """A cohort is the fewest papers that could reach the target. It is finished before the next starts."""
    journals: list[Journal] = []
    while len(journals) < len(papers):
        size = largest or len(papers)
        if target is not None:
            size = min(size, math.ceil((target - count_kept(journals, removed)) / recipe.most_items))
        if size <= 0:
            break
        results = await fan_out(papers[len(journals) :][:size], build, width=PAPERS_AT_ONCE)
        cohort = [journal for journal in results if not isinstance(journal, Pending)]
        journals += cohort
        if any(journal.waiting_for - {"failed"} for journal in cohort):
            break
    return journals
