"""Merging sets and dropping items, so that ids stay unique and no twin loses its sibling."""

import logging
import re
from collections.abc import Collection, Sequence
from itertools import count
from typing import NamedTuple

from pydantic import BaseModel

from tamperlab.errors import InputError
from tamperlab.items.gated import some_ids
from tamperlab.items.item import Item
from tamperlab.items.provenance import is_easy, provenance_of

log = logging.getLogger(__name__)


class Moved(BaseModel):
    """An item of `source`, and the id under which the merged set holds its texts."""

    source: str
    id: str
    now: str


class Merged(NamedTuple):
    items: list[Item]
    duplicates: list[Moved]
    renamed: list[Moved]
    renamed_papers: list[Moved]


def merge_sets(sets: Sequence[tuple[str, Sequence[Item]]]) -> Merged:
    """An item with the three texts of one in an earlier set is left out. One with only its id is renamed."""
    merged = Merged([], [], [], [])
    papers: dict[str, dict[str, str]] = {}
    paper_ids = {item.paper_id for _, items in sets for item in items}
    by_id: dict[str, Item] = {}
    taken = {item.id for _, items in sets for item in items}
    for source, items in sets:
        earlier = {item.content_hash: item for item in reversed(merged.items)}
        became: dict[str, Item] = {}
        fresh = []
        moved = _papers_apart([item for item in items if item.content_hash not in earlier], papers, paper_ids)
        merged.renamed_papers.extend(Moved(source=source, id=old, now=new) for old, new in moved.items())
        for item in items:
            if same := earlier.get(item.content_hash):
                became[item.id] = same
                merged.duplicates.append(Moved(source=source, id=item.id, now=same.id))
                if other := [name for name in ("flaw", "category") if _differs(item, same, name)]:
                    log.warning(
                        "%s of %s has another %s than its earlier copy, and the earlier one is kept. "
                        "Name the corrected set first to keep its copy instead.",
                        item.id,
                        source,
                        " and ".join(other),
                    )
                continue
            became[item.id] = copy = item.model_copy(
                update={"paper_id": moved.get(item.paper_id, item.paper_id)}
            )
            if item.id in by_id:
                copy.id = _new_name(item.id, taken)
                merged.renamed.append(Moved(source=source, id=item.id, now=copy.id))
            by_id[copy.id] = copy
            fresh.append(copy)
        for item in fresh:
            if sibling := became.get(item.twin_of or ""):
                # Where the earlier set has the sibling as a twin, this item has to stand alone.
                item.twin_of, item.paper_id = None if sibling.twin_of else sibling.id, sibling.paper_id
        merged.items.extend(fresh)
    return merged


def _differs(item: Item, kept: Item, field: str) -> bool:
    words = (getattr(item, field) or "").split()
    return bool(words) and words != (getattr(kept, field) or "").split()


def _new_name(name: str, taken: set[str]) -> str:
    free = next(free for n in count(2) if (free := f"{name}~{n}") not in taken)
    taken.add(free)
    return free


def _papers_apart(items: Sequence[Item], known: dict[str, dict[str, str]], taken: set[str]) -> dict[str, str]:
    """New ids for papers whose id is in use under another title. `known` holds ids by id and title."""
    titles = {}
    for item in items:
        made = provenance_of(item)
        # An arXiv id names one paper, though its versions may have different titles.
        if made.title and not (made.arxiv_id or "").startswith(item.paper_id):
            titles[item.paper_id] = re.sub(r"\W", "", made.title.casefold())
    for name, title in titles.items():
        ids = known.setdefault(name, {title: name})
        if title not in ids:
            ids[title] = _new_name(name, taken)
    return {name: known[name][title] for name, title in titles.items() if known[name][title] != name}


def unmirrored_twins(items: Sequence[Item]) -> list[str]:
    """Twins that are no longer their sibling's two proposals, swapped."""
    by_id = {item.id: item for item in items}
    return [
        item.id
        for item in items
        if (sibling := by_id.get(item.twin_of or ""))
        and (item.original.split(), item.tampered.split())
        != (sibling.tampered.split(), sibling.original.split())
    ]


def warn_of_unmirrored_twins(items: Sequence[Item]) -> None:
    if ids := unmirrored_twins(items):
        log.warning(
            "Twins whose proposals are not their sibling's, swapped: %s. Correct or drop them.", some_ids(ids)
        )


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
