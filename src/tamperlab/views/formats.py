"""Tables as spreadsheet rows and Markdown. Names from models and items stay text in each."""

import re
import unicodedata

from tamperlab.views.tables import MODEL_LABELLED, Name, Number, Table, cell_text

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$!]")


def one_line(text: str) -> str:
    """Without line breaks or control characters, which end a row or cannot be drawn."""
    return "".join(c for c in " ".join(text.split()) if not unicodedata.category(c).startswith("C"))


def spreadsheet_rows(table: Table) -> list[dict[str, object]]:
    """Unrounded numbers, shares from 0 to 1, with intervals, counts and flags in columns of their own."""
    rows: list[dict[str, object]] = []
    for cells in table.rows:
        row: dict[str, object] = {}
        for column, cell in zip(table.columns, cells, strict=True):
            if isinstance(cell, Number):
                parts = {"": cell.value, " low": cell.low, " high": cell.high, " n": cell.of}
                row |= {column + suffix: part for suffix, part in parts.items() if part is not None}
            elif isinstance(cell, Name):
                row |= {column: cell.text, "Flags": ", ".join(cell.flags)}
            else:
                row[column] = cell
        if table.model_labelled:
            row["Flags"] = ", ".join(map(str, filter(None, (row.get("Flags"), MODEL_LABELLED))))
        rows.append(row)
    used = {heading for row in rows for heading in row}
    suffixes = ("", " low", " high", " n")
    headings = [column + suffix for column in table.columns for suffix in suffixes] + ["Flags"]
    return [{heading: row.get(heading) for heading in headings if heading in used} for row in rows]


def markdown_text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text))


def markdown(table: Table) -> str:
    lines = [
        [markdown_text(column) for column in table.columns],
        ["---:" if table.is_numeric(index) else "---" for index in range(len(table.columns))],
        *(
            [cell_text(cell) if isinstance(cell, Number) else markdown_text(cell_text(cell)) for cell in row]
            for row in table.rows
        ),
    ]
    body = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return f"**{markdown_text(table.caption)}**\n\n{body}\n\n{markdown_text(table.note)}".rstrip() + "\n"
