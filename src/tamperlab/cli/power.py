"""`tamperlab power`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tamperlab.cli.output import AsJson, print_json, reporting_errors, say

if TYPE_CHECKING:
    from tamperlab.commands.power import SampleSize


def _assumption(metavar: str, text: str) -> object:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Assumptions, in place of a pilot's")


def power_command(
    pilot: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[RUN]...", help="A small run, from which to measure the assumptions."),
    ] = None,
    difference: Annotated[
        float | None, typer.Option(metavar="POINTS", help="The difference in accuracy to detect, such as 5.")
    ] = None,
    items: Annotated[
        str | None, typer.Option("--items", metavar="ITEMS", help="A set of items: say what it can detect.")
    ] = None,
    judges: Annotated[
        list[str] | None,
        typer.Option(
            "--judge", metavar="JUDGE", help="Measure only this judge of the pilot run. Repeatable."
        ),
    ] = None,
    disagreement: Annotated[
        float | None,
        _assumption("PERCENT", "The percentage of items on which just one judge is right (default 25)."),
    ] = None,
    correlation: Annotated[
        float | None,
        _assumption("R", "How alike the judges' differences are within a paper, from 0 to 1 (default 0.1)."),
    ] = None,
    items_per_paper: Annotated[
        float | None, _assumption("N", "How many items each paper gives (default 2).")
    ] = None,
    cost_per_item: Annotated[
        float | None, _assumption("DOLLARS", "What one judge costs for one item, in both orders.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Say how many items it takes to tell two judges apart, or what a set can detect."""
    from tamperlab.commands.power import sample_size

    with reporting_errors():
        size = sample_size(
            pilot or (),
            difference=difference,
            items=items,
            judges=judges or (),
            disagreement=disagreement,
            correlation=correlation,
            items_per_paper=items_per_paper,
            cost_per_item=cost_per_item,
        )
        (print_json if as_json else _print)(size)


def _print(size: "SampleSize") -> None:
    from tamperlab.views.tables import written
    from tamperlab.views.words import counted

    amount = f"{counted(size.items, 'item')} from {counted(size.papers, 'paper')}"
    if size.difference is None:
        say(f"A set of {amount} is too small to detect any difference.", style="bold")
    else:
        points = f"{100 * size.difference:.3g} points"
        say(
            f"With {amount}, a difference of {points} is detected {size.power:.0%} of the time.", style="bold"
        )
    if size.items_in_set not in (None, size.items):
        short = size.items - (size.items_in_set or 0)
        say(
            f"Your set has {size.items_in_set:,}, which is {f'{short:,} too few' if short > 0 else 'enough'}."
        )
    if size.cost is None:
        say("The cost is not known. Add --cost-per-item, or name a pilot whose judges have prices.")
    else:
        say(f"Two judges would cost about {written(size.cost, 'dollars')} in all.")
    say(
        f"This assumes that just one of the two judges is right on {size.disagreement:.0%} of the items, "
        f"{size.items_per_paper:.3g} items a paper, and a correlation of {size.correlation:.2f} within one."
        + (f" Judges in the pilot: {len(size.pilot_judges)}." if size.pilot_judges else ""),
        style="dim",
    )
