"""The section on checkpoints of one model, in the order of training."""

from collections.abc import Sequence

from tamperlab.protocols.records import PLAIN, Condition
from tamperlab.report.findings import Findings, file_names
from tamperlab.report.marks import is_graded, labelled
from tamperlab.scoring.results import Leaderboard, Row
from tamperlab.scoring.series import checkpoint_series
from tamperlab.scoring.standings import name_of
from tamperlab.views.tables import Cell, Number, Section, Table, Trend, figure, section, table


def checkpoints_section(findings: Findings) -> Section | None:
    by_condition: dict[Condition, dict[str, Row]] = {}
    for row in findings.models(findings.board.judges):
        by_condition.setdefault(row.condition, {})[row.judge] = row
    found = [
        [rows[judge] for judge in series]
        for rows in by_condition.values()
        for series in checkpoint_series(rows, findings.ran_at)
    ]
    names = file_names("checkpoints", [rows[0].name for rows in found]) if found[1:] else ["checkpoints"]
    return section(
        "checkpoints",
        "Checkpoints",
        "Judges that are versions of one model, earliest first.",
        *(_series(name, rows, findings.board) for name, rows in zip(names, found, strict=False)),
    )


def _series(name: str, rows: Sequence[Row], board: Leaderboard) -> Table | None:
    cells: list[dict[str, Cell]] = [
        {
            "Judge": name_of(row, in_group=True),
            "Accuracy": figure(row.headline),
            "Change, points": _change(board, before, row) if before else None,
            "Items": row.items,
        }
        for before, row in zip([None, *rows], rows, strict=False)
    ]
    first, last = rows[0], rows[-1]
    asked = "" if first.condition == PLAIN else f" [{first.condition.label}]"
    note = "A change is from the checkpoint before, paired on the items that both are ranked on."
    made = table(name, f"Accuracy from {first.judge} to {last.judge}{asked}", cells, note, Trend("Accuracy"))
    return labelled(made, is_graded(first))


def _change(board: Leaderboard, before: Row, after: Row) -> Number | None:
    for gap in board.differences:
        lead = gap.difference
        if (gap.first, gap.second) == (after.name, before.name):
            return figure(lead, "points")
        if (gap.first, gap.second) == (before.name, after.name):
            return Number(-lead.value, "points", -lead.high, -lead.low)
    return None
