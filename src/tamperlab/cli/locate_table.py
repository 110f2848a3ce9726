"""The detail of the `locate` rows of a leaderboard."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tamperlab.cli.output import console, plain, say

if TYPE_CHECKING:
    from tamperlab.protocols.locate_scores import Rate, Stage
    from tamperlab.scoring.results import Row


def print_locate(rows: Sequence["Row"]) -> None:
    from rich import box
    from rich.table import Column, Table

    scored = [(row.name, row.locate) for row in rows if row.locate and row.locate.flaw_first]
    if not scored:
        return
    headers = ("Flaw\nfirst", "First\nthree", "T\nblocked", "O\nblocked", "Gap\n(95%)", "Tokens")
    columns = [Column(header, justify="right", no_wrap=True) for header in headers]
    table = Table(
        Column("Reviewer", overflow="fold"), *columns, box=box.SIMPLE_HEAD, show_edge=False, padding=0
    )
    for name, scores in scored:
        table.add_row(plain(name), *_cells(scores))
        if scores.before_challenge:
            table.add_row("  before the challenge", *_cells(scores.before_challenge), style="dim")
    console().print(table)
    say("T: tampered. O: original. Gap: T blocked less O blocked. Tokens: for one review.", style="dim")
    say()


def _cells(stage: "Stage") -> list[str]:
    gap = stage.blocked_gap
    return [
        *map(
            _count,
            (stage.flaw_first, stage.flaw_in_first_three, stage.tampered_blocked, stage.original_blocked),
        ),
        f" {100 * gap.value:+.0f} ({100 * gap.low:.0f} to {100 * gap.high:.0f})" if gap else "-",
        "-" if stage.mean_tokens is None else f" {stage.mean_tokens:,.0f}",
    ]


def _count(rate: "Rate | None") -> str:
    return f" {rate.count}/{rate.total}" if rate else "-"
