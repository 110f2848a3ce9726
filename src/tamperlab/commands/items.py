"""Check, summarise, merge, thin and convert sets of items."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import Field

from tamperlab.errors import InputError
from tamperlab.items.curation import Merged, Moved, merge_sets, orphaned_twins, warn_of_unmirrored_twins
from tamperlab.items.gated import is_edited, some_ids, warn_of_edits, with_edits_marked
from tamperlab.items.in_memory import ItemSource, several_sources, source_name
from tamperlab.items.loading import load_set
from tamperlab.items.saving import holds, write_items
from tamperlab.items.sources import About, about_set
from tamperlab.items.summary import Summary, summarise

log = logging.getLogger(__name__)


class ItemsResult(Summary):
    columns: dict[str, str]
    """The column that each field was read from."""
    about: About | None
    """The version and credits of a bundled set."""
    out: Path | None
    duplicates: list[Moved]
    renamed: list[Moved]
    renamed_papers: list[Moved] = Field(default_factory=list)
    """Papers that shared an id with a paper of another title."""
    dropped: dict[str, str]
    """Each dropped item's id, and why it went."""
    edited: list[str]
    """Items that were changed after they passed the gates."""


def check_items(
    items: ItemSource | Sequence[ItemSource],
    *,
    out: str | Path | None = None,
    mapping: Mapping[str, str] | None = None,
    show: str | None = None,
    force: bool = False,
    drop: str | Sequence[str] = (),
    drop_invalid: str | Path | None = None,
    export_as: str | None = None,
) -> ItemsResult:
    """Load a set or merge several, summarise the result, and write it to `out` in the format of its name.

    `mapping` gives a field's column, and `show` the id of the example. `drop` takes ids, and `drop_invalid`
    a `validate sample` folder or a table of labels. A file that holds anything but these items is replaced
    only with `force`. `export_as` writes training data instead: `prompts` or `preferences`.
    """
    sources = several_sources(items)
    if not sources:
        raise InputError("No items were named.")
    sets, columns = [], dict[str, str]()
    for source in sources:
        loaded = load_set(source, mapping)
        for warning in loaded.warnings:
            log.warning(warning if len(sources) == 1 else f"{source_name(source)}: {warning}")
        columns |= loaded.columns
        sets.append((source_name(source), with_edits_marked(loaded.items, source, warn=False)))
    merged = merge_sets(sets)
    dropped = dict.fromkeys(_named(merged, [drop] if isinstance(drop, str) else drop), "named")
    if drop_invalid is not None:
        from tamperlab.validation.rejected import labelled_invalid

        dropped = labelled_invalid(merged, drop_invalid) | dropped
    dropped |= dict.fromkeys(orphaned_twins(merged.items, dropped), "its sibling was dropped")
    kept = [item for item in merged.items if item.id not in dropped]
    if not kept:
        raise InputError("Every item would be dropped, so there is no set to write.")
    edited = [item.id for item in kept if is_edited(item)]
    warn_of_edits(edited)
    warn_of_unmirrored_twins(kept)
    shown = next((item for item in kept if show in (None, item.id)), None)
    if shown is None:
        named = " + ".join(map(source_name, sources))
        raise InputError(f"{named} has no item {show!r}. Its first id is {kept[0].id!r}.")
    out = None if out is None else Path(out).expanduser()
    if export_as is not None:
        from tamperlab.judging.training import export

        export(kept, export_as, out, force=force)
    elif out is not None:
        if force or not out.exists():
            write_items(out, kept)
        elif not holds(out, kept):
            raise InputError(f"{out} exists and holds something else. Choose another name, or add --force.")
    return ItemsResult(
        **dict(summarise(kept, shown)),
        columns=columns,
        about=about_set(sources[0]) if len(sources) == 1 else None,
        out=out,
        duplicates=merged.duplicates,
        renamed=merged.renamed,
        renamed_papers=merged.renamed_papers,
        dropped=dropped,
        edited=edited,
    )


def _named(merged: Merged, names: Sequence[str]) -> list[str]:
    """A name is an id, that of a duplicate which was left out, or several such with commas between."""
    ids = {moved.id: moved.now for moved in merged.duplicates} | {item.id: item.id for item in merged.items}
    wanted = [part.strip() for name in names for part in ([name] if name in ids else name.split(","))]
    if unknown := [name for name in wanted if name and name not in ids]:
        raise InputError(f"--drop: no item has the id {some_ids(map(repr, unknown))}. Nothing was written.")
    return [ids[name] for name in wanted if name]
