"""Check, summarise and convert a set of items."""

import logging
from collections.abc import Mapping
from pathlib import Path

from tamperlab.errors import InputError
from tamperlab.items.loading import load_set
from tamperlab.items.saving import holds, write_items
from tamperlab.items.sources import About, about_starter
from tamperlab.items.summary import Summary, summarise


class ItemsResult(Summary):
    columns: dict[str, str]
    """The column that each field was read from."""
    about: About | None
    """The version and credits of the starter set."""
    out: Path | None


def check_items(
    items: str | Path,
    *,
    out: str | Path | None = None,
    mapping: Mapping[str, str] | None = None,
    show: str | None = None,
    force: bool = False,
) -> ItemsResult:
    """Load a set, summarise it, and write it to `out` in the format that the name asks for.

    `mapping` gives a field's column, and `show` the id of the example. A file that holds anything but these
    items is replaced only with `force`.
    """
    loaded, columns, warnings = load_set(items, mapping)
    for warning in warnings:
        logging.getLogger(__name__).warning(warning)
    shown = next((item for item in loaded if show in (None, item.id)), None)
    if shown is None:
        raise InputError(f"{items} has no item {show!r}. Its first id is {loaded[0].id!r}.")
    if out is not None:
        out = Path(out).expanduser()
        if force or not out.exists():
            write_items(out, loaded)
        elif not holds(out, loaded):
            raise InputError(f"{out} exists and holds something else. Choose another name, or add --force.")
    about = about_starter() if items == "starter" else None
    return ItemsResult(**dict(summarise(loaded, shown)), columns=columns, about=about, out=out)
