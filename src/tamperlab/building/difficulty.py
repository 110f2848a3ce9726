"""The difficulty filter: marking the items that a panel already gets right in both orders."""

from collections.abc import Mapping, Sequence

from tamperlab.errors import InputError
from tamperlab.items.item import Item
from tamperlab.items.provenance import FilterMark, Provenance, with_provenance
from tamperlab.judging.runner import judge_items
from tamperlab.models.request import Asker
from tamperlab.protocols.pairwise import Pairwise
from tamperlab.scoring.outcomes import Outcomes, collect

PURPOSE = "filter"
"""Not scoring's, or a lucky reply would both remove an item and count in the score."""


def needed_to_solve(rule: str | int, panel: Sequence[str]) -> int:
    """How many of the panel must solve an item for it to be easy."""
    counts = {"all": len(panel), "any": 1, "majority": len(panel) // 2 + 1}
    counts |= {str(count): count for count in range(1, len(panel) + 1)}
    if (needed := counts.get(str(rule).strip().lower())) is None:
        raise InputError(
            f"--rule {rule}: give all, any, majority, or a number from 1 to {len(panel)}, the panel's size."
        )
    return needed


async def ask_panel(client: Asker, items: Sequence[Item], panel: Sequence[str]) -> list[Outcomes]:
    return collect(await judge_items(client, items, panel, Pairwise(), purpose=PURPOSE))


def solvers(rows: Sequence[Outcomes]) -> dict[str, list[str]]:
    """Who solved each item. An item is left out until the whole panel has answered it in both orders."""
    right = {row.judge: row.accuracy() for row in rows}
    return {
        item_id: [judge for judge in right if right[judge][item_id]]
        for item_id in rows[0].pairs
        if all(item_id in row.pairs for row in rows)
    }


def marked(item: Item, solved: Mapping[str, list[str]], panel: Sequence[str], needed: int) -> Item:
    if item.id not in solved:
        return item
    mark = FilterMark(
        panel=list(panel),
        rule="all" if needed == len(panel) else f"{needed} of {len(panel)}",
        solved_by=solved[item.id],
        easy=len(solved[item.id]) >= needed,
    )
    return with_provenance(item, Provenance(filter=mark))


def unmarked(item: Item) -> Item:
    provenance = {key: value for key, value in (item.provenance or {}).items() if key != "filter"}
    return item.model_copy(update={"provenance": provenance or None})
