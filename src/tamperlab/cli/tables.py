"""Tables on a terminal."""

from collections.abc import Mapping, Sequence

from rich import box
from rich.cells import cell_len
from rich.table import Column
from rich.table import Table as Grid

from tamperlab.cli.output import console, plain, say
from tamperlab.views.tables import Cell, Dots, Number, Table, cell_text, chance_note, table

_NARROWEST_TEXT = 18
_ASCII = str.maketrans("−–", "--")


def print_table(table: Table | None) -> None:
    """Figures are never cut or folded. Where they cannot stand side by side, they stand one below another."""
    if table is None:
        return
    terminal = console()
    rows = [[plain(_text(cell)) for cell in row] for row in table.rows]
    widths = [
        max(map(cell_len, [*heading.split(), *(row[at] for row in rows)]))
        for at, heading in enumerate(table.columns)
    ]
    needed = [
        width if table.is_numeric(at) else min(width, _NARROWEST_TEXT) for at, width in enumerate(widths)
    ]
    say(table.title, style="bold")
    if sum(needed) + 2 * (len(needed) - 1) <= terminal.width:
        columns = [
            Column(heading, justify="right", width=widths[at])
            if table.is_numeric(at)
            else Column(heading, overflow="fold")
            for at, heading in enumerate(table.columns)
        ]
        grid = Grid(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for row in rows:
            grid.add_row(*row)
        terminal.print(grid)
    else:
        for name, *cells in rows:
            say(name)
            say(
                "\n".join(
                    f"  {heading}: {cell}" for heading, cell in zip(table.columns[1:], cells, strict=True)
                )
            )
    chance = (
        chance_note([line for line in table.chart.lines if line[0]]) if isinstance(table.chart, Dots) else ""
    )
    if note := f"{chance} {table.note}".strip():
        say(note, style="dim")
    say()


def print_rows(title: str, rows: Sequence[Mapping[str, Cell]]) -> None:
    print_table(table("", title, rows))


def _text(cell: Cell) -> str:
    if cell is not None and not isinstance(cell, Number):
        return cell_text(cell)
    signed = cell is not None and cell.unit in ("points", "shift")
    return cell_text(cell).replace(" to ", " to " if signed else "-").translate(_ASCII)
