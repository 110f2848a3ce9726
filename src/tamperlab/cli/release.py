"""`tamperlab release`"""

from pathlib import Path
from typing import Annotated

import typer

from tamperlab.cli.items import Items
from tamperlab.cli.output import AsJson, Seed, print_json, reporting_errors, say


def release_command(
    items: Items,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder, for public/ and private/.")],
    public_share: Annotated[
        float, typer.Option(help="The share of the papers that goes public, from 0 to 1.")
    ] = 0.5,
    name: Annotated[str | None, typer.Option(help="The title of the dataset card.")] = None,
    licence: Annotated[
        str | None, typer.Option("--licence", "--license", help="The items' licence, such as cc-by-4.0.")
    ] = None,
    drop_easy: Annotated[
        bool, typer.Option("--drop-easy", help="Leave out the items that `filter` marked easy.")
    ] = False,
    previous: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="An earlier release of this set. Its papers keep their sides, and its name, "
            "licence and canary string stay.",
        ),
    ] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Split a set by paper into a public and a private dataset."""
    from tamperlab.commands.release import release_items

    with reporting_errors():
        result = release_items(
            items,
            out=out,
            public_share=public_share,
            seed=seed,
            name=name,
            licence=licence,
            drop_easy=drop_easy,
            previous=previous,
        )
        if as_json:
            return print_json(result)
        say(f"{'':8}{'items':>7}{'papers':>8}", style="bold")
        for side, part in (("public", result.public), ("private", result.private)):
            say(f"{side:8}{part.items:7,}{part.papers:8,}  {part.folder or ''}")
        if result.dropped_easy:
            say(f"Items left out as easy: {result.dropped_easy:,}")
        if result.withheld_fields:
            say(f"Fields left out: {', '.join(result.withheld_fields)}")
        say(f"Canary GUID: {result.canary.split()[-1]}")
        if result.public.folder:
            say(f"Publish only {result.public.folder}. Keep the rest, and release.json, to yourself.")
        return None
