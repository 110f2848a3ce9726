"""`tamperlab filter`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tamperlab.cli.calling import Models, calls_models, finish
from tamperlab.cli.items import Items
from tamperlab.cli.output import AsJson, Seed, print_json, say
from tamperlab.models.options import CallOptions

if TYPE_CHECKING:
    from tamperlab.commands.filter import FilterResult


@calls_models
def filter_command(
    items: Items,
    models: Models = None,
    out: Annotated[
        Path,
        typer.Option(
            metavar="FILE", help="Where the marked items go. It may be the input, if that is JSON Lines."
        ),
    ] = Path("filtered.jsonl"),
    rule: Annotated[
        str,
        typer.Option(help="How many of the panel must solve an easy item: all, any, majority or a number."),
    ] = "all",
    seed: Seed = 0,
    as_json: AsJson = False,
    *,
    options: CallOptions,
) -> None:
    """Mark the items that a panel of models solves in both orders."""
    from tamperlab.commands.filter import filter_items

    result = filter_items(items, models=models or (), out=out, rule=rule, seed=seed, options=options)
    if as_json:
        print_json(result)
    elif result.easy or result.hard:
        _print_result(result)
    finish(result.spending)


def _print_result(result: "FilterResult") -> None:
    from tamperlab.cli.tables import print_rows

    unjudged = f"   Not judged: {result.unjudged:,}" if result.unjudged else ""
    say(f"Items: {result.items:,}   Easy: {result.easy:,}   Hard: {result.hard:,}{unjudged}", style="bold")
    say(f"Easy means solved in both orders by {result.needed} of {len(result.panel)}.")
    judged = result.easy + result.hard
    print_rows(
        "The panel", [{"Judge": row.judge, "Solved": f"{row.solved:,} of {judged:,}"} for row in result.panel]
    )
    say("Hard does not mean valid: a wrong label fools a panel too.", style="dim")
    if result.out:
        say(f"Wrote every item to {result.out}")
