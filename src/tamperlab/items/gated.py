"""Whether an item is still the one that passed the gates."""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from pydantic import BaseModel, ValidationError

from tamperlab.items.bundled import FOLDER, bundled_names
from tamperlab.items.edits import share_changed
from tamperlab.items.in_memory import ItemSource, is_named
from tamperlab.items.item import Item
from tamperlab.items.provenance import provenance_of
from tamperlab.items.sources import item_files
from tamperlab.items.summary import edits_hold
from tamperlab.seeding import digest
from tamperlab.tables import read_text

log = logging.getLogger(__name__)

GATED = "model-written, model-labelled, gated"
EDITED = "model-written, then edited and not checked again"

_CLAIM = re.compile(r"(?<!not )\bgated\b")


class _Journal(BaseModel):
    items: list[Item]


def seal(item: Item) -> str:
    """Covers what the gates saw. Spacing is left out, since a table may change it."""
    texts = (item.context, item.original, item.tampered, item.flaw, item.category)
    return digest(*((text or "").split() for text in texts))[:16]


def is_edited(item: Item) -> bool:
    return bool(provenance_of(item).edited)


def as_edited(item: Item) -> Item:
    """The gates' and the panel's verdicts go, since they were about other texts."""
    stale = ("gates", "solved_by", "fooled", "share_changed")
    provenance = {name: value for name, value in (item.provenance or {}).items() if name not in stale}
    if _claims_gates(item):
        provenance["origin"] = EDITED
    return item.model_copy(update={"provenance": provenance | {"edited": True}})


def with_edits_marked(items: Sequence[Item], source: ItemSource, *, warn: bool = True) -> list[Item]:
    """The items of `source`, of which none that is known to have changed still claims to be gated."""
    known: dict[str, set[str]] = defaultdict(set)
    claiming = list(filter(_claims_gates, items))
    if not all(provenance_of(item).seal for item in claiming):
        for built in _built_items(source):
            known[_making(built)].add(seal(built))
    changed = {item.id for item in claiming if _changed(item, known)}
    if warn:
        warn_of_edits(changed)
    return [as_edited(item) if item.id in changed else item for item in items]


def warn_of_edits(ids: Iterable[str]) -> None:
    if changed := sorted(ids):
        log.warning("Edited after the gates, and so no longer marked as gated: %s.", some_ids(changed))


def some_ids(ids: Iterable[str]) -> str:
    listed = list(ids)
    return ", ".join(listed[:5]) + (f" and {len(listed) - 5:,} more" if len(listed) > 5 else "")


def _claims_gates(item: Item) -> bool:
    return bool(_CLAIM.search(provenance_of(item).origin or ""))


def _changed(item: Item, known: dict[str, set[str]]) -> bool:
    made = provenance_of(item)
    if made.seal:
        return made.seal != seal(item)
    if seals := known.get(_making(item)):
        return seal(item) not in seals
    # With no record to compare it with, only a change to the proposals shows.
    share = made.share_changed
    moved = share is not None and abs(share - share_changed(item.original, item.tampered)) > 1e-4
    return moved or bool(item.edits and not edits_hold(item))


def _making(item: Item) -> str:
    """Tells builds apart, which ids do not: two builds of one paper give the same ids."""
    made = provenance_of(item)
    return digest(made.title, made.usage, made.models)


def _built_items(source: ItemSource) -> Iterator[Item]:
    """Items as they left the gates: those of the bundled sets, and of a build's journals beside the set."""
    for name in bundled_names():
        lines = read_text(FOLDER / name / "items.jsonl").split("\n")
        yield from (Item.model_validate_json(line) for line in lines if line.strip())
    if not is_named(source) or str(source).startswith("hf://"):
        return
    for file in item_files(source)[0].parent.glob("journals/*.json"):
        try:
            yield from _Journal.model_validate(json.loads(read_text(file))).items
        except (ValidationError, ValueError):
            log.warning("%s is damaged, so edits to its items may go unnoticed.", file)
