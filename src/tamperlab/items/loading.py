"""Loading and checking a set of items."""

import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from pydantic import ValidationError

from tamperlab.errors import InputError
from tamperlab.items.categories import CATEGORIES
from tamperlab.items.columns import KNOWN_COLUMNS, checked_mapping, label_key, match_columns, side_names
from tamperlab.items.gated import with_edits_marked
from tamperlab.items.in_memory import ItemSource, is_named, rows_of, source_name
from tamperlab.items.item import Item
from tamperlab.items.sources import item_files
from tamperlab.stored import cause_of
from tamperlab.tables import Row, column_key, read_rows

MAX_TEXT_BYTES = 1_000_000
DEMO_SIZE = 12

_TEXTS = ("context", "original", "tampered")
_CATEGORY_SPELLING = {column_key(category): category for category in CATEGORIES}

log = logging.getLogger(__name__)


class ItemSet(NamedTuple):
    items: list[Item]
    columns: dict[str, str]
    """The column that each field was read from."""
    warnings: list[str]


def load_items(source: ItemSource, mapping: Mapping[str, str] | None = None) -> list[Item]:
    """The items of a file, a folder, `hf://…`, `starter` or a list. `mapping` gives a field's column."""
    loaded = load_set(source, mapping)
    for warning in loaded.warnings:
        log.warning(warning)
    return with_edits_marked(loaded.items, source)


def load_set(source: ItemSource, mapping: Mapping[str, str] | None = None) -> ItemSet:
    """The items as the file has them, even where one was edited and still claims to be gated."""
    mapping = checked_mapping(mapping)
    items: list[Item] = []
    places: dict[str, str] = {}
    all_columns: dict[str, str] = {}
    unclustered = []
    for path, rows in _tables(source, [*KNOWN_COLUMNS, *mapping.values()]):
        if not rows:
            continue
        columns = match_columns(dict.fromkeys(chain(*(row.values for row in rows))), mapping, path)
        all_columns |= columns
        for where, fields in _fields(rows, columns, path):
            item = _item(fields, where)
            if item.id in places:
                raise InputError(
                    f"{where}: the id {item.id!r} is already used ({places[item.id]}). "
                    + ("Give each item its own." if "id" in fields else "The two rows have the same texts.")
                )
            places[item.id] = where
            items.append(item)
            if not item.paper_id:
                unclustered.append(item)
    if not items:
        raise InputError(f"{source_name(source)} holds no items.")
    _cluster(items, places)
    faults = {
        "no paper_id, so each counts as its own paper and intervals may be too narrow": unclustered,
        "equal proposals": [i for i in items if i.original.strip() == i.tampered.strip()],
        "an empty text": [i for i in items if not all(getattr(i, text).strip() for text in _TEXTS)],
        "a twin_of that is not in the set": [i for i in items if i.twin_of and i.twin_of not in places],
    }
    warnings = [_warning(found, fault) for fault, found in faults.items() if found]
    if (label := all_columns.get("label")) in ("label", "answer") and "label" not in mapping:
        warnings.append(
            f"The column {label} is taken to name the original, the sounder proposal. If it names the flawed "
            f"one, convert the set with `tamperlab items --map tampered_label={label} --out FILE`."
        )
    return ItemSet(items, all_columns, warnings)


def demo_items() -> list[Item]:
    """A fixed dozen of the starter set, without twins: the shortest, since a CPU has to read them."""
    ordinary = [item for item in load_items("starter") if item.twin_of is None]
    return sorted(ordinary, key=lambda item: len(item.original))[:DEMO_SIZE]


def item_record(item: Item) -> dict[str, Any]:
    """An item as it is stored: optional fields that are not set are left out."""
    return {k: v for k, v in item.model_dump().items() if v is not None or k not in Item.model_fields}


def _tables(source: ItemSource, columns: Sequence[str]) -> Iterator[tuple[str, list[Row]]]:
    if is_named(source):
        yield from ((str(path), read_rows(path, columns)) for path in item_files(source))
    else:
        yield source_name(source), rows_of(source)


def _fields(
    rows: Sequence[Row], columns: Mapping[str, str], file: str
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row under the item's own field names, with A and B put in their places."""
    labelled = [field for field in ("label", "tampered_label") if field in columns]
    labels = [row.values.get(columns[field]) for row in rows for field in labelled]
    sides = side_names(labels, columns, file) if labelled else {}
    for row in rows:
        for field in (*_TEXTS, "a", "b"):
            if field in columns and columns[field] not in row.values:
                raise InputError(f"{row.where}: {columns[field]} is missing. Add it, or remove the row.")
        fields = {field: row.values.get(column) for field, column in columns.items()}
        for name, value in row.values.items():
            if name not in columns.values():
                # A column that --map has displaced is kept, under a name that is not a field's.
                fields[f"unmapped_{name}" if name in fields or name in _TEXTS else name] = value
        if labelled:
            originals = set()
            for field in labelled:
                label = fields.pop(field)
                if label_key(label) not in sides:
                    shown = "empty" if label is None else repr(label)[:60]
                    raise InputError(f"{row.where}: {columns[field]} is {shown}. Write A or B.")
                originals.add("a" if (sides[label_key(label)] == "a") == (field == "label") else "b")
            if len(originals) > 1:
                raise InputError(f"{row.where}: the labels call one proposal both original and tampered.")
            first, second = fields.pop("a"), fields.pop("b")
            fields["original"], fields["tampered"] = (first, second) if "a" in originals else (second, first)
        yield row.where, fields


def _item(fields: dict[str, Any], where: str) -> Item:
    values = dict(fields)
    for name in _TEXTS:
        values[name] = _text(values[name], name, where)
    for name in ("id", "paper_id", "twin_of", "category", "flaw"):
        values[name] = _text(values.get(name), name, where).strip() or None
    if values["category"]:
        values["category"] = _CATEGORY_SPELLING.get(column_key(values["category"]), values["category"])
    for name in ("edits", "provenance"):
        if isinstance(text := values.get(name), str):
            try:
                values[name] = json.loads(text) if text.strip() else None
            except (ValueError, RecursionError):
                if name == "edits" or text.lstrip().startswith("{"):
                    raise InputError(f"{where}: {name} is not valid JSON. Mend or empty it.") from None
                values[name] = {"origin": text}
    if "id" in fields and not values["id"]:
        raise InputError(f"{where}: the id is empty. Give each item its own, or remove the row.")
    try:
        item = Item.model_validate(values | {name: values[name] or "" for name in ("id", "paper_id")})
    except ValidationError as error:
        raise InputError(f"{where}: {cause_of(error)}.") from None
    item.id = item.id or f"item-{item.content_hash[:12]}"
    return item


def _text(value: Any, name: str, where: str) -> str:
    if isinstance(value, dict | list):
        raise InputError(f"{where}: {name} is a nested value. It must be text.")
    if value is None or value != value:  # pandas writes an empty cell as NaN
        return ""
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise InputError(f"{where}: {name} holds half of a surrogate pair. Remove that character.") from None
    if size > MAX_TEXT_BYTES:
        raise InputError(f"{where}: {name} has {size:,} bytes, over the limit of 1 MB for one text.")
    return text


def _cluster(items: Sequence[Item], places: Mapping[str, str]) -> None:
    """Give every item a paper. A twin shares its sibling's, or the two would count as independent."""
    by_id = {item.id: item for item in items}
    for item in sorted(items, key=lambda item: item.twin_of is not None):
        sibling = by_id.get(item.twin_of or "")
        item.paper_id = item.paper_id or (sibling.paper_id if sibling else item.id)
        if sibling and sibling.twin_of:
            raise InputError(
                f"{places[item.id]}: twin_of names {sibling.id!r}, which is a twin itself. "
                "Set twin_of only on the item with the second context."
            )
        if sibling and sibling.paper_id != item.paper_id:
            raise InputError(
                f"{places[item.id]}: a twin needs its sibling's paper_id, {sibling.paper_id!r}, "
                f"and has {item.paper_id!r}."
            )


def _warning(items: Sequence[Item], fault: str) -> str:
    named = ", ".join(item.id for item in items[:3]) + (", …" if len(items) > 3 else "")
    return f"{len(items)} {'item has' if len(items) == 1 else 'items have'} {fault} ({named})."
