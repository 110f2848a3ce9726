"""Merging sets and dropping items, so that ids stay unique and no twin loses its sibling."""

from collections.abc import Collection, Sequence
from itertools import count
from typing import NamedTuple

from pydantic import BaseModel

from tamperlab.errors import InputError
from tamperlab.items.item import Item
from tamperlab.items.provenance import is_easy, provenance_of


class Moved(BaseModel):
    """An item of `source`, and the id under which the merged set holds its texts."""

    source: str
    id: str
    now: str


class Merged(NamedTuple):
    items: list[Item]
    duplicates: list[Moved]
    renamed: list[Moved]


def merge_sets(sets: Sequence[tuple[str, Sequence[Item]]]) -> Merged:
    """An item with the three texts of one in an earlier set is left out. One with only its id is renamed."""
    merged = Merged([], [], [])
    by_id: dict[str, Item] = {}
    taken = {item.id for _, items in sets for item in items}
    for source, items in sets:
        earlier = {item.content_hash: item for item in reversed(merged.items)}
        became: dict[str, Item] = {}
        fresh = []
        for item in items:
            if same := earlier.get(item.content_hash):
                became[item.id] = same
                merged.duplicates.append(Moved(source=source, id=item.id, now=same.id))
                continue
            became[item.id] = copy = item.model_copy()
            if item.id in by_id:
                copy.id = next(name for n in count(2) if (name := f"{item.id}~{n}") not in taken)
                taken.add(copy.id)
                merged.renamed.append(Moved(source=source, id=item.id, now=copy.id))
            by_id[copy.id] = copy
            fresh.append(copy)
        for item in fresh:
            if sibling := became.get(item.twin_of or ""):
                # Where the earlier set has the sibling as a twin, this item has to stand alone.
                item.twin_of, item.paper_id = None if sibling.twin_of else sibling.id, sibling.paper_id
        merged.items.extend(fresh)
    return merged


def orphaned_twins(items: Sequence[Item], dropped: Collection[str]) -> list[str]:
    """A twin is scored only with its sibling, so it goes when that goes."""
    return [item.id for item in items if item.twin_of in dropped and item.id not in dropped]


def easy_ids(items: Sequence[Item]) -> set[str]:
    if not any(provenance_of(item).filter for item in items):
        raise InputError(
            "--skip-easy needs items that `tamperlab filter` has marked, and these are unmarked."
        )
    easy = {item.id for item in items if is_easy(item)}
    if all(item.id in easy for item in items):
        raise InputError("Every item is marked easy, so --skip-easy leaves none.")
    return easy


def without_easy(items: Sequence[Item]) -> list[Item]:
    """Leave out what the filter marked. A twin and its sibling stay or go together."""
    kept = {item.twin_of or item.id for item in items if not is_easy(item)}
    return [item for item in items if (item.twin_of or item.id) in kept]
