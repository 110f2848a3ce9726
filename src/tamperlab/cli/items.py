"""`tamperlab items`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tamperlab.cli.output import AsJson, console, plain, print_json, reporting_errors, say
from tamperlab.errors import InputError
from tamperlab.items.bundled import ways_to_name_items

if TYPE_CHECKING:
    from tamperlab.commands.items import ItemsResult
    from tamperlab.items.summary import Example

Items = Annotated[str, typer.Argument(metavar="ITEMS", help=f"The set: {ways_to_name_items()}.")]

_CHANGES_SHOWN = 12


def items_command(
    items: Items,
    more: Annotated[
        list[str] | None, typer.Argument(metavar="[MORE]...", help="Further sets, to merge with the first.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="Write the set as .jsonl, .json, .csv, .tsv, .xlsx or .parquet.")
    ] = None,
    mapping: Annotated[
        list[str] | None,
        typer.Option(
            "--map",
            metavar="FIELD=COLUMN",
            help="The column that holds a field, as in original=good. Repeatable.",
        ),
    ] = None,
    show: Annotated[str | None, typer.Option(metavar="ID", help="The item whose changes are shown.")] = None,
    drop: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID", help="An item to leave out with its twin, by its id after merging. Repeatable."
        ),
    ] = None,
    drop_invalid: Annotated[
        Path | None,
        typer.Option(
            metavar="LABELS",
            help="Leave out the items labelled invalid in a `validate sample` folder, or in a table "
            "with the columns item_id and label.",
        ),
    ] = None,
    export_as: Annotated[
        str | None,
        typer.Option("--as", metavar="FORM", help="Write --out as training data: prompts or preferences."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace the file at --out even if it holds something else.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check, summarise, merge and convert sets of items."""
    from tamperlab.commands.items import check_items

    with reporting_errors():
        result = check_items(
            [items, *(more or [])],
            out=out,
            mapping=_parse_mapping(mapping or []),
            show=show,
            force=force,
            drop=drop or (),
            drop_invalid=drop_invalid,
            export_as=export_as,
        )
        if as_json:
            print_json(result)
        else:
            _print_summary(result, items)


def _parse_mapping(pairs: list[str]) -> dict[str, str]:
    mapping = {}
    for pair in pairs:
        field, _, column = map(str.strip, pair.partition("="))
        if not field or not column or field in mapping:
            raise InputError(f"--map {pair}: write FIELD=COLUMN, once for each field, as in original=good.")
        mapping[field] = column
    return mapping


def _print_summary(result: "ItemsResult", name: str) -> None:
    if result.about:
        say(f"{name.capitalize()} set, version {result.about.version}. {result.about.description}\n")
    counts = {"Items": result.items, "Papers": result.papers, "Twins": result.twins, "Easy": result.easy}
    say("   ".join(f"{name}: {count:,}" for name, count in counts.items() if count), style="bold")
    say(
        f"Median proposal: {result.median_words:,.0f} words. Median change: "
        f"{result.median_share_changed:.1%}; largest: {result.largest_share_changed:.1%}."
    )
    if any(field != column or field == "a" for field, column in result.columns.items()):
        say("Columns: " + ", ".join(f"{field}={column}" for field, column in result.columns.items()))
    for category, count in list(result.categories.items())[:12]:
        say(f"{count:7,}  {_clipped(category, 10)}")
    if result.stale_edits:
        say(
            f"The edits of {len(result.stale_edits)} of the items, such as {result.stale_edits[0]}, do not "
            "turn the original into the tampered proposal. Are the two swapped?",
            style="yellow",
        )
    _print_curation(result)
    _print_example(result.example)
    if result.out:
        say(f"\nWrote {result.out}")


def _print_curation(result: "ItemsResult") -> None:
    from tamperlab.items.gated import some_ids

    changes = {
        "Left out as duplicates": [moved.id for moved in result.duplicates],
        "Renamed, as another item has the id": [f"{moved.id} to {moved.now}" for moved in result.renamed],
        "Papers renamed, as one with another title has the id": [
            f"{moved.id} to {moved.now}" for moved in result.renamed_papers
        ],
    }
    for item_id, why in result.dropped.items():
        changes.setdefault(f"Dropped ({why})", []).append(item_id)
    for change, ids in changes.items():
        if ids:
            say(f"{change}: {len(ids):,} ({some_ids(ids)}).", style="yellow")
    if any(changes.values()) and not result.out:
        say("Nothing was written. Add --out FILE to keep the result.", style="yellow")


def _print_example(example: "Example") -> None:
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    table.add_row("context", Text(_clipped(example.context, 300)))
    sides = {"original": (0, "red", "[-{}-]"), "tampered": (1, "green", "{{+{}+}}")}
    changes = [at for at, span in enumerate(example.diff) if span.changed]
    last = changes[:_CHANGES_SHOWN][-1] if changes else -1
    for name, (side, colour, marks) in sides.items():
        text = Text()
        for at, span in enumerate(example.diff[: last + 2]):
            words = str(span[side]).split()
            if span.changed and words:
                text.append(marks.format(_clipped(" ".join(words), 40)), colour).append(" ")
            elif words:
                head, tail = words[: 6 if at else 0], words[-6:] if at < last else []
                kept = words if len(words) <= len(head) + len(tail) else [*head, "…", *tail]
                text.append(plain(" ".join(kept)) + " ")
        table.add_row(name, text if changes else Text("(the two are equal)"))
    if example.flaw:
        table.add_row("flaw", Text(_clipped(example.flaw, 300)))
    say(f"\nItem {example.id}. Check that the original is the sounder design:")
    console().print(table)


def _clipped(text: str, words: int) -> str:
    whole = " ".join(text.split())
    kept = " ".join(whole.split()[:words])[: words * 12]
    return plain(kept if kept == whole else f"{kept} …")
