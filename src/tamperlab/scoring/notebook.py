"""A leaderboard as a notebook or the Python prompt shows it: one short table."""

from html import escape

from tamperlab.scoring.results import Leaderboard
from tamperlab.scoring.standings import name_of
from tamperlab.views.formats import markdown
from tamperlab.views.tables import Cell, Table, cell_text, figure, table

MOST_ROWS = 25


def as_text(board: Leaderboard, remark: str) -> str:
    shown = _table(board, remark)
    return markdown(shown) if shown else remark or "There are no judgments yet."


def as_html(board: Leaderboard, remark: str) -> str:
    if not (shown := _table(board, remark)):
        return f"<p>{escape(as_text(board, remark))}</p>"
    head = "".join(f"<th>{escape(heading)}</th>" for heading in shown.columns)
    rows = ("".join(f"<td>{escape(cell_text(cell))}</td>" for cell in row) for row in shown.rows)
    return f"<table><tr>{head}</tr><tr>{'</tr><tr>'.join(rows)}</tr></table><p>{escape(shown.note)}</p>"


def _table(board: Leaderboard, remark: str) -> Table | None:
    against = {one.name: one for one in board.against}
    cells: list[dict[str, Cell]] = [
        {
            "Judge": name_of(row),
            "Accuracy": figure(row.headline),
            "Items": row.items,
            "Cost": figure(row.cost, "dollars"),
        }
        | (
            {"Change, points": figure(one.difference, "points"), "Check": "dropped" if one.dropped else None}
            if (one := against.get(row.name))
            else {}
        )
        for row in board.judges[:MOST_ROWS]
    ]
    more = len(board.judges) - len(cells)
    notes = [remark, "Intervals are 95%.", f"`judges` has {more:,} more rows." if more else ""]
    return table("leaderboard", "Leaderboard", cells, " ".join(filter(None, notes)))
