"""Tables as spreadsheet rows, Markdown and LaTeX. Names from models and items stay text in each."""

import re
import unicodedata

from tamperlab.views.tables import Name, Number, Table, cell_text

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$!]")
_LATEX = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # After a row's closing \\, a bare [ or * would be read as its argument.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "−": "$-$",
        "–": "--",
        "·": r"$\cdot$",
        "×": r"$\times$",
    }
)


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
        rows.append(row)
    used = {heading for row in rows for heading in row}
    suffixes = ("", " low", " high", " n")
    headings = [column + suffix for column in table.columns for suffix in suffixes] + ["Flags"]
    return [{heading: row.get(heading) for heading in headings if heading in used} for row in rows]


def markdown_text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text))


def latex_text(text: str) -> str:
    return one_line(text).translate(_LATEX)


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
    return f"**{markdown_text(table.title)}**\n\n{body}\n\n{markdown_text(table.note)}".rstrip() + "\n"


def latex(table: Table) -> str:
    """A float that needs the booktabs and adjustbox packages."""
    alignment = "".join("r" if table.is_numeric(index) else "l" for index in range(len(table.columns)))
    head, *body = (
        " & ".join(latex_text(cell_text(cell)) for cell in row) + r" \\"
        for row in (table.columns, *table.rows)
    )
    caption = latex_text(f"{table.title}. {table.note}")
    lines = [
        r"% Needs \usepackage{booktabs,adjustbox}",
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{caption}}}",
        rf"\label{{tab:{table.name}}}",
        r"\begin{adjustbox}{max width=\linewidth}",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        head,
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{adjustbox}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
