"""Items that a program hands over. They become rows, and are then checked as a file's are."""

import json
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeGuard, cast

from pydantic_core import to_jsonable_python

from tamperlab.errors import InputError
from tamperlab.items.item import Item
from tamperlab.tables import Row

ItemSource = str | Path | Sequence[Item | Mapping[str, Any]]
"""The name of a set, or its items."""

_CURE = 'Give a path, or a list of Items or dicts, such as frame.to_dict("records").'


def is_named(source: object) -> TypeGuard[str | Path]:
    return isinstance(source, str | PathLike)


def source_name(source: object) -> str:
    return str(source) if is_named(source) else "the list of items"


def several_sources(given: Any) -> list[ItemSource]:
    """A list of items is one set. A list of names, or of lists, is several."""
    if is_named(given) or not isinstance(given, Iterable) or isinstance(given, Item | Mapping):
        return [cast("ItemSource", given)]
    parts = list(given)
    return [parts] if any(isinstance(part, Item | Mapping) for part in parts) else parts


def rows_of(items: object) -> list[Row]:
    """Copies, so that nothing done later changes the caller's own."""
    if (
        not isinstance(items, Iterable)
        or isinstance(items, Item | Mapping | bytes)
        or hasattr(items, "columns")
    ):
        raise InputError(f"The items are of type {type(items).__name__}. {_CURE}")
    rows = []
    for number, given in enumerate(items):
        where = f"items[{number}]"
        if not isinstance(given, Item | Mapping):
            raise InputError(f"{where} is of type {type(given).__name__}. {_CURE}")
        try:
            text = json.dumps(dict(given), default=_plain)
        except (TypeError, ValueError, RecursionError) as error:
            raise InputError(f"{where} holds a value that cannot be stored as JSON: {error}") from None
        # pandas has NaN for an empty cell.
        values = json.loads(text, parse_constant=lambda _: None)
        for side in ("original", "tampered"):
            if values.get(side, "") is None:
                raise InputError(f"{where}: `{side}` is missing. Give its text, or leave the item out.")
        rows.append(Row(number, values, where))
    return rows


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else to_jsonable_python(value)
