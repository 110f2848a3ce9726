"""What the difficulty filter and hardening wrote on items, as judging reads it."""

from collections.abc import Sequence
from typing import Any

from tamperlab.errors import InputError
from tamperlab.items.item import Item


def panel_of(item: Item) -> set[str]:
    """The models that the item was selected or rewritten against."""
    panels = (_filter(item).get("panel"), (item.provenance or {}).get("panel"))
    return {str(model) for panel in panels if isinstance(panel, list) for model in panel}


def easy_ids(items: Sequence[Item]) -> set[str]:
    if not any(map(_filter, items)):
        raise InputError(
            "--skip-easy needs items that `tamperlab filter` has marked, and these are unmarked."
        )
    easy = {item.id for item in items if _filter(item).get("easy") is True}
    if all(item.id in easy for item in items):
        raise InputError("Every item is marked easy, so --skip-easy leaves none.")
    return easy


def without_easy(items: Sequence[Item]) -> list[Item]:
    """An easy item stays where its twin is not easy, since twin accuracy needs both."""
    easy = easy_ids(items)
    kept_pairs = {
        item_id
        for item in items
        if item.twin_of and not {item.id, item.twin_of} <= easy
        for item_id in (item.id, item.twin_of)
    }
    return [item for item in items if item.id not in easy or item.id in kept_pairs]


def _filter(item: Item) -> dict[str, Any]:
    marks = (item.provenance or {}).get("filter")
    return marks if isinstance(marks, dict) else {}
