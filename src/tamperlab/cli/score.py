"""`tamperlab score`."""

from pathlib import Path
from typing import Annotated

import typer

from tamperlab.cli.output import AsJson, Seed, print_json, reporting_errors, say

JudgedItems = Annotated[
    str | None,
    typer.Option(
        "--items",
        metavar="ITEMS",
        help="The items that files of judgments refer to, or a set with newer easy marks.",
    ),
]
Substitute = Annotated[
    str | None, typer.Option(metavar="JUDGE", help="Add rows in which this judge answers declined items.")
]
Labels = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A `validate sample` folder: add the accuracy on valid items."),
]
Resamples = Annotated[
    int, typer.Option(metavar="N", help="How many bootstrap resamples an interval uses (100 to 100,000).")
]
SkipEasy = Annotated[bool, typer.Option("--skip-easy", help="Leave out items that `filter` marked easy.")]


def score_command(
    sources: Annotated[
        list[Path], typer.Argument(metavar="RUN...", help="Run folders, or files of judgments with --items.")
    ],
    items: JudgedItems = None,
    substitute: Substitute = None,
    skip_easy: SkipEasy = False,
    same_items: Annotated[
        bool, typer.Option("--same-items", help="Use only the items that every judge finished.")
    ] = False,
    labels: Labels = None,
    against: Annotated[
        str | None, typer.Option(metavar="JUDGE", help="Compare every other judge with this one.")
    ] = None,
    fail_on_drop: Annotated[
        float | None,
        typer.Option(
            metavar="POINTS",
            help="Exit with 3 if a judge is this far below that of --against, beyond chance.",
        ),
    ] = None,
    table: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Write a row for each item and judge, as .csv, .tsv, .xlsx, .parquet, .json or .jsonl.",
        ),
    ] = None,
    seed: Seed = 0,
    resamples: Resamples = 10_000,
    as_json: AsJson = False,
) -> None:
    """Print the leaderboard of stored judgments, ours or anyone's."""
    from tamperlab.cli.leaderboard import print_leaderboard
    from tamperlab.commands import score as command

    with reporting_errors():
        board = command.score(
            sources,
            items=items,
            substitute=substitute,
            skip_easy=skip_easy,
            same_items=same_items,
            labels=labels,
            against=against,
            fail_on_drop=fail_on_drop,
            table=table,
            seed=seed,
            resamples=resamples,
        )
        (print_json if as_json else print_leaderboard)(board)
    if table:
        say(f"Wrote {table}", style="dim", stderr=True)
    if dropped := [one for one in board.against if one.dropped]:
        for one in dropped:
            points = -100 * one.difference.value
            say(f"{one.name} is {points:.1f} points below {one.reference}.", style="red", stderr=True)
        raise typer.Exit(3)
