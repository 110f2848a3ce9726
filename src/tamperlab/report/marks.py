"""Marks that must travel with an exhibit, since it is printed and exported without the rest of the page."""

from dataclasses import replace

from tamperlab.protocols.protocol import PROTOCOLS
from tamperlab.scoring.results import Leaderboard, Row
from tamperlab.scoring.standings import name_of
from tamperlab.views.tables import MODEL_LABELLED, Cell, Name, Section, Table


def is_graded(row: Row) -> bool:
    """Whether a model decided which of the row's answers are right."""
    return PROTOCOLS[row.protocol].needs_grader


def labelled(table: Table | None, by_a_model: bool) -> Table | None:
    return replace(table, model_labelled=True) if table and by_a_model else table


def flagged(cell: Cell, *flags: str) -> Name:
    name = cell if isinstance(cell, Name) else Name(str(cell))
    return Name(name.text, tuple(dict.fromkeys((*name.flags, *flags))))


def with_marks(section: Section, board: Leaderboard) -> Section:
    """Every table bears its section's mark, and every mention of a leaderboard's row bears that row's."""
    rows = {row.name: row for row in board.judges}

    def marked(table: Table) -> Table:
        by_a_model = table.model_labelled or section.model_labelled
        # A change is as unfinished as either of the rows that it compares.
        against = {e.name: rows[e.against] for e in board.effects if table.name == f"{e.varied}-effects"}

        def head(cell: Cell) -> Cell:
            name = flagged(cell).text
            if name not in rows:
                return cell
            own, other = rows[name], against.get(name, rows[name])
            return flagged(
                cell,
                *name_of(own).flags,
                *(["incomplete"] if "incomplete" in other.flags else []),
                *([MODEL_LABELLED] if is_graded(own) and not by_a_model else []),
            )

        # A ranking names its rows without their condition, and has their flags already.
        if table.name.startswith(("leaderboard", "checkpoints")):
            return table
        return replace(
            table, rows=[[head(row[0]), *row[1:]] for row in table.rows], model_labelled=by_a_model
        )

    return replace(section, tables=list(map(marked, section.tables)))
