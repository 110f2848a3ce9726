"""A row that knows where it came from, and the step from a grid of cells to named rows."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from tamperlab.errors import InputError

HEADER_SEARCH = 50
"""How many rows of titles and notes may stand above a header."""


class Row(NamedTuple):
    line: int
    """The line of a JSON file, or the row as a spreadsheet numbers it."""
    values: dict[str, Any]
    where: str
    """File and row, ready for the start of a message."""


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    """The same for `Paper ID`, `paper-id`, `paperId` and `paper_id`."""
    return re.sub(r"[\W_]+", "", name).casefold()


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


class Header(NamedTuple):
    known: int
    """How many of the expected columns it names."""
    width: int
    position: int


def find_header(top: Sequence[Sequence[Any]], columns: Collection[str]) -> Header:
    """The first row that names the most expected columns; with none of them, the first row of full width."""
    wanted = set(map(column_key, columns))
    filled = [[str(cell) for cell in cells if not is_blank(cell)] for cells in top]
    known = [len(wanted & {column_key(cell) for cell in cells if len(cell) < 200}) for cells in filled]
    if any(known):
        at = known.index(max(known))
    else:
        widest = max(map(len, filled), default=0)
        at = next((at for at, cells in enumerate(filled) if len(cells) * 2 > widest), 0)
    return Header(known[at], len(filled[at]), at) if top else Header(0, 0, 0)


def named_rows(grid: Iterable[tuple[str, Sequence[Any]]], header_at: int) -> list[Row]:
    """The rows under the header. A blank cell is None; a cell that a short row lacks is left out."""
    names: list[str] = []
    rows = []
    for at, (where, cells) in enumerate(grid):
        if at < header_at or all(map(is_blank, cells)):
            continue
        spelt = ["" if cell is None else str(cell).strip() for cell in cells]
        if at == header_at:
            names = spelt
            _refuse_repeats(names, where)
        elif spelt != names:
            if any(spelt[len(names) :]):
                raise InputError(
                    f"{where}: {len(cells)} cells under a header of {len(names)}. "
                    "Put double quotes around text that contains the separator."
                )
            values = {
                name or f"column_{number}": None if is_blank(cell) else cell
                for number, (name, cell) in enumerate(zip(names, cells, strict=False), 1)
                if name or not is_blank(cell)
            }
            rows.append(Row(at + 1, values, where))
    return rows


def _refuse_repeats(names: Sequence[str], where: str) -> None:
    seen = set()
    for name in filter(None, names):
        if name in seen:
            raise InputError(f"{where}: two columns are named {name[:60]!r}. Rename or remove one.")
        seen.add(name)
