"""What a user did to a build's `items.jsonl`, found by comparing it with the journals."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import BaseModel

from tamperlab.items.curation import unmirrored_twins
from tamperlab.items.gated import as_edited, is_edited, seal, some_ids
from tamperlab.items.item import Item
from tamperlab.items.loading import load_set
from tamperlab.items.provenance import provenance_of
from tamperlab.tables import read_text


class Corrections(BaseModel):
    """Ids, by what the user did."""

    removed: list[str] = []
    edited: list[str] = []
    added: list[str] = []
    broken_twins: list[str] = []
    """Twins whose sibling is gone, or no longer has the same two proposals."""

    def sentences(self) -> list[str]:
        leads = {
            "Removed from items.jsonl by hand, and left out": self.removed,
            "Edited in items.jsonl by hand, and kept but no longer marked as gated": self.edited,
            "Added to items.jsonl by hand, and kept": self.added,
            "Twins that are kept, though their sibling is gone or now has other proposals": self.broken_twins,
        }
        return [f"{lead}: {len(ids):,} ({some_ids(ids)})." for lead, ids in leads.items() if ids]


def read_listed(file: Path) -> dict[str, Item] | None:
    """The items by id, or None if there is no file."""
    if not file.exists():
        return None
    return {item.id: item for item in load_set(file).items} if read_text(file).strip() else {}


def corrected(
    built: Sequence[Item], written: Mapping[str, Item], listed: Mapping[str, Item] | None
) -> tuple[list[Item], Corrections]:
    """The `built` items, with the user's changes between those `written` earlier and those `listed`."""
    if listed is None:
        return list(built), Corrections()
    items, found = [], Corrections()
    gone = written.keys() - listed.keys()
    for item in built:
        row = listed.get(item.id)
        if row is None and (item.id in gone or item.twin_of in gone):
            found.removed.append(item.id)
        elif row is None or row == written.get(item.id):
            items.append(item)
        elif seal(row) not in (seal(item), seal(written.get(item.id, item))):
            found.edited.append(item.id)
            items.append(as_edited(row))
        else:
            items.append(row.model_copy(update={"provenance": item.provenance}) if is_edited(row) else row)
    ids = {item.id for item in built}
    for row in listed.values():
        # An untouched item that is no longer built has turned out a duplicate.
        if row.id not in ids and not (row.id in written and seal(row) == seal(written[row.id])):
            found.added.append(row.id)
            made = provenance_of(row)
            copied = made.gates and made.seal != seal(row)
            items.append(as_edited(row) if copied else row)
    present = {item.id for item in items}
    lone = [item.id for item in items if item.twin_of and item.twin_of not in present]
    found.broken_twins = sorted(lone + unmirrored_twins(items))
    return items, found
