"""The leaderboard, for 80 columns."""

from dataclasses import replace

from tamperlab.cli.output import say
from tamperlab.cli.tables import print_table
from tamperlab.protocols.protocol import PROTOCOLS
from tamperlab.scoring.results import Leaderboard
from tamperlab.scoring.standings import (
    VARIED,
    effects_table,
    gaps_table,
    group_table,
    on_valid_table,
    ranked_together,
    reviews_table,
    twins_table,
    unanswered_table,
)
from tamperlab.views.tables import Cell, Number, Table


def print_leaderboard(board: Leaderboard) -> None:
    if not board.judges:
        say("There are no judgments yet.")
        return
    for condition, rows in ranked_together(board).items():
        if ranked := group_table(condition, rows, ""):
            print_table(_narrowed(ranked, PROTOCOLS[condition.protocol].headline.heading))
        print_table(gaps_table(board, rows))
    for study in (reviews_table, unanswered_table, twins_table, on_valid_table):
        print_table(study(board.judges))
    for varied in VARIED:
        print_table(effects_table(board, varied))
    if board.unjudged:
        say(f"Items of the set that have no judgment: {board.unjudged:,}.", style="dim")
    if board.easy_left_out:
        say(f"Items marked easy and left out: {board.easy_left_out:,}.", style="dim")


def _narrowed(ranked: Table, headline: str) -> Table:
    """To leave room for names, only the headline keeps its interval, and the note counts the papers."""

    def narrowed(heading: str, cell: Cell) -> Cell:
        if not isinstance(cell, Number) or heading == headline:
            return cell
        return (
            cell.interval.replace(" to ", "-") or cell.text
            if heading == "Rank"
            else Number(cell.value, cell.unit)
        )

    columns = [heading for heading in ranked.columns if heading != "Papers"]
    return replace(ranked, columns=columns, rows=[list(map(narrowed, columns, row)) for row in ranked.rows])
