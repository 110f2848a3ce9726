"""The leaderboard, for 80 columns."""

from collections.abc import Collection, Sequence

from tamperlab.cli.output import say
from tamperlab.cli.tables import print_rows, print_table
from tamperlab.protocols.protocol import PROTOCOLS
from tamperlab.scoring.results import Leaderboard, Row
from tamperlab.scoring.standings import (
    VARIED,
    against_table,
    cheapest_note,
    effects_table,
    gaps_table,
    group_table,
    on_valid_table,
    ranked_together,
    reviews_table,
    twins_table,
    unanswered_table,
)
from tamperlab.views.tables import Cell, Number, Table, figure, table

_FEW_OTHERS = 4
"""With no more other rows than this, an `eval` prints everything."""


def print_leaderboard(board: Leaderboard, added: Collection[str] = ()) -> None:
    """Where the `added` judges are a few among many, only they and their nearest rivals are shown."""
    if not board.judges:
        say("There are no judgments yet.")
        return
    own = [row for row in board.judges if row.judge in added]
    brief = bool(own) and len(board.judges) - len(own) > _FEW_OTHERS
    for condition, rows in ranked_together(board).items():
        shown = _around(rows, added) if brief else rows
        if shown and (ranked := group_table(condition, shown, "", name_methods=False)):
            _print_ranking(ranked, shown, brief)
        if shown and (cheapest := cheapest_note(board, rows)):
            say(f"{cheapest}\n")
        if not brief:
            print_table(gaps_table(board, rows))
    for study in (
        (unanswered_table,) if brief else (reviews_table, unanswered_table, twins_table, on_valid_table)
    ):
        print_table(study(own if brief else board.judges))
    effects = [effect for effect in board.effects if not brief or effect.judge in added]
    for varied in VARIED:
        print_table(effects_table(board.model_copy(update={"effects": effects}), varied))
    print_table(against_table(board))
    if brief:
        say(f"The run has {len(board.judges):,} rows. Add --full for all rows and tables.", style="dim")
    if board.unjudged:
        say(f"Items of the set that have no judgment: {board.unjudged:,}.", style="dim")
    if board.easy_left_out:
        say(f"Items marked easy and left out: {board.easy_left_out:,}.", style="dim")


def _around(rows: Sequence[Row], added: Collection[str]) -> list[Row]:
    """The added judges, their neighbours and the best."""
    places = {at + step for at, row in enumerate(rows) if row.judge in added for step in (-at, -1, 0, 1)}
    return [row for at, row in enumerate(rows) if at in places]


def _print_ranking(ranked: Table, rows: Sequence[Row], brief: bool) -> None:
    """Beside the cost, there is no room for the measures that are not accuracies, so they follow apart."""
    protocol = PROTOCOLS[rows[0].protocol]
    apart = [column.heading for column in protocol.columns if not column.chance]
    apart = apart if brief or any(row.cost is not None for row in rows) else []
    cells = [
        {
            heading: _narrowed(heading, cell, protocol.headline.heading)
            for heading, cell in zip(ranked.columns, line, strict=True)
            if heading != "Papers"
        }
        | {"Cost": figure(row.cost, "dollars")}
        for row, line in zip(rows, ranked.rows, strict=True)
    ]
    main = [{heading: cell for heading, cell in line.items() if heading not in apart} for line in cells]
    print_table(table("", ranked.title, main, ranked.note, ranked.chart))
    if not brief:
        print_rows("Other measures", [{h: line.get(h) for h in ("Judge", *apart)} for line in cells])


def _narrowed(heading: str, cell: Cell, headline: str) -> Cell:
    """To leave room for names, only the headline keeps its interval."""
    if not isinstance(cell, Number) or heading == headline:
        return cell
    return (
        cell.interval.replace(" to ", "-") or cell.text
        if heading == "Rank"
        else Number(cell.value, cell.unit)
    )
