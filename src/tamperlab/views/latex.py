"""Tables as LaTeX for pdflatex. The type never shrinks: cells wrap, and a large table comes in parts."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

from tamperlab.views.formats import one_line
from tamperlab.views.tables import Cell, Number, Table, cell_text

# In points. Most machine learning venues have a text block of 5.5 by 9 inches.
_WIDTH, _HEIGHT = 396, 500
_LINE, _GAP = 9.5, 6
_TEXT_WIDTHS = (120, 100, 80)
"""A column of text narrows from the first of these only if that saves a part."""

_SIGNS = {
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
    "—": "---",
    "“": "``",
    "”": "''",
    "\u2018": "`",
    "\u2019": "'",
}
_MATHS = {"·": "cdot", "×": "times", "±": "pm", "≤": "leq", "≥": "geq", "≈": "approx", "→": "to", "…": "dots"}
_LETTERS = {"ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "\u0131": "i"}
_MARKS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_ACCENTS = dict(zip(_MARKS, "`'^~=u.\"rHvc", strict=True))
_GREEK = frozenset("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ")
_PIECE = re.compile(r"[^/:_-]{1,12}[/:_-]?|.")


def latex_text(text: str) -> str:
    """ASCII that needs no package. A character that LaTeX's own fonts lack is given by its code point."""
    return "".join(map(_character, unicodedata.normalize("NFC", one_line(text))))


def latex_paragraph(text: str) -> str:
    """Long names may break, so that no line runs into the margin."""
    words = (r"\allowbreak{}".join(map(latex_text, _pieces(word, _TEXT_WIDTHS[0]))) for word in text.split())
    return f"\\begin{{sloppypar}}\n{' '.join(words)}\n\\end{{sloppypar}}\n"


def _character(character: str) -> str:
    if character in _SIGNS or character.isascii():
        return _SIGNS.get(character, character)
    if character in _MATHS:
        return f"$\\{_MATHS[character]}$"
    if character in _LETTERS:
        return f"{{\\{_LETTERS[character]}}}"
    parts = unicodedata.normalize("NFKD", character)
    base, marks = parts[0], parts[1:]
    if base in _GREEK and not marks:
        name = unicodedata.name(base).split()[-1].replace("LAMDA", "LAMBDA")
        return f"$\\{name.lower() if base.islower() else name.title()}$"
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"


def latex(table: Table) -> str:
    """Floats that need the booktabs package. Each repeats the headings and the rows' names."""
    floats: list[str] = []
    for widths in min((list(_panels(table, text)) for text in _TEXT_WIDTHS), key=len):
        for rows in _pages(table, widths):
            floats.append(_float(table, widths, rows, continued=bool(floats)))
    needs = r"% Needs \usepackage{booktabs}. In a paper of two columns, change table to table*."
    return "\n".join([needs, *floats]) + "\n"


@lru_cache(maxsize=4096)
def _width(text: str) -> float:
    """A little more than it takes in Computer Modern or Times at 8 pt."""
    return sum(map(_character_width, one_line(text)))


@lru_cache(maxsize=1024)
def _character_width(character: str) -> float:
    if character in " .,:-()[]ijl":
        return 3
    if "U+" in _character(character):
        return 38
    return 8.8 if character in "MW…—" else 4.6 if re.fullmatch(r"[a-ln-vx-z\d]", character) else 7.1


def _words(cell: Cell) -> list[str]:
    """What must stay on one line. That includes an interval."""
    text = one_line(cell_text(cell))
    return re.split(r" (?=[\[(])", text) if isinstance(cell, Number) else text.split()


def _panels(table: Table, text_width: float) -> Iterator[dict[int, float]]:
    """Groups of columns that fit side by side, with their widths."""
    columns = list(zip(table.columns, *table.rows, strict=True))
    whole = [max(_width(cell_text(cell)) for cell in cells) for cells in columns]
    least = [
        min(_TEXT_WIDTHS[0], max(_width(word) for cell in cells for word in ["", *_words(cell)]))
        if table.is_numeric(index)
        else min(text_width, whole[index])
        for index, cells in enumerate(columns)
    ]
    groups = [[0]]
    for index in range(1, len(columns)):
        if sum(least[other] + _GAP for other in groups[-1]) + least[index] > _WIDTH:
            groups.append([0])
        groups[-1].append(index)
    for group in groups:
        widths = {index: least[index] for index in group}
        for index in sorted(group, key=table.is_numeric):
            spare = _WIDTH - sum(widths.values()) - _GAP * (len(group) - 1)
            # Figures are all on one line or all stacked, so that the columns look alike.
            if not table.is_numeric(index) or sum(whole[i] - widths[i] for i in group) <= spare:
                widths[index] = min(whole[index], widths[index] + spare)
        yield widths


def _pages(table: Table, widths: dict[int, float]) -> list[Sequence[Sequence[Cell]]]:
    pages: list[list[Sequence[Cell]]] = [[]]
    used = 0.0
    for row in table.rows:
        height = 2 + _LINE * max(_lines(row[index], width) for index, width in widths.items())
        if pages[-1] and used + height > _HEIGHT:
            pages.append([])
            used = 0
        pages[-1].append(row)
        used += height
    return list(pages)


def _pieces(word: str, width: float) -> list[str]:
    """A word that is wider than its column may break, by choice after a sign."""
    if _width(word) <= width:
        return [word]
    pieces = _PIECE.findall(word)
    return [part for piece in pieces for part in ([piece] if _width(piece) <= width else piece)]


def _lines(cell: Cell, width: float) -> int:
    lines, used = 1, 0.0
    for word in _words(cell):
        for piece in map(_width, _pieces(word, width)):
            lines, used = (lines + 1, piece) if used and used + piece > width else (lines, used + piece)
        used += 3
    return lines


def _cell(cell: Cell, width: float) -> str:
    if _width(cell_text(cell)) <= width:
        return latex_text(cell_text(cell))
    if isinstance(cell, Number):
        return " ".join(latex_text(word).replace(" ", "~") for word in _words(cell))
    return " ".join(r"\allowbreak{}".join(map(latex_text, _pieces(word, width))) for word in _words(cell))


def _float(table: Table, widths: dict[int, float], rows: Sequence[Sequence[Cell]], *, continued: bool) -> str:
    def line(cells: Sequence[Cell]) -> str:
        return " & ".join(
            rf"\ragged{'left' if table.is_numeric(index) else 'right'} {_cell(cells[index], width)}"
            for index, width in widths.items()
        )

    columns = f"@{{\\hspace{{{_GAP}pt}}}}".join(f"p{{{math.floor(10 * w) / 10}pt}}" for w in widths.values())
    caption = f"{table.caption}, continued." if continued else f"{table.caption}. {table.note}"
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{latex_text(caption)}}}",
        *([] if continued else [rf"\label{{tab:{table.name}}}"]),
        rf"\smallskip\fontsize{{8}}{{{_LINE}}}\selectfont",
        rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}",
        r"\toprule",
        line(table.columns) + r" \tabularnewline",
        r"\midrule",
        "\n\\addlinespace[2pt]\n".join(line(row) + r" \tabularnewline" for row in rows),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines)
