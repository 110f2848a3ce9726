"""Rows from CSV and TSV text."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from tamperlab.errors import InputError
from tamperlab.tables.rows import HEADER_SEARCH, Header, Row, find_header, named_rows

_GUARDED_FORMULA = re.compile(r"\A'(?='*\s*[=+\-@])")

_Grid = list[tuple[str, list[str]]]


def delimited_rows(text: str, path: Path, columns: Collection[str]) -> list[Row]:
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    stream = io.StringIO(text)

    def header(separator: str) -> Header:
        stream.seek(0)
        top = list(islice(csv.reader(stream, delimiter=separator, skipinitialspace=True), HEADER_SEARCH))
        # Prose is full of commas, so without known names only the first rows can show the separator.
        found = find_header(top, columns)
        return found if found.known else find_header(top[:3], ())

    headers = {separator: header(separator) for separator in ("\t,;|" if path.suffix == ".tsv" else ",;\t|")}
    separator = max(headers, key=lambda s: (headers[s].known, headers[s].width > 1, -headers[s].position))
    at = headers[separator].position
    grid = _tabbed(stream, at, path) if separator == "\t" else _separated(stream, separator, at, path)
    return named_rows(((where, [_GUARDED_FORMULA.sub("", c) for c in cells]) for where, cells in grid), at)


def _separated(stream: io.StringIO, separator: str, header_at: int, path: Path) -> _Grid:
    """Spaces at the start of a cell are its own, unless they were typed after the separators."""
    stream.seek(0)
    rows = csv.reader(stream, delimiter=separator)
    names = next(islice(rows, header_at, None), [])
    padded = bool(names[1:]) and all(name.startswith(" ") for name in names[1:])
    if not padded and re.search(f'{re.escape(separator)} +"(?!")', stream.getvalue()):
        padded = any(re.match(' +"', cell) for cells in rows for cell in cells)
    return list(_grid(stream, separator, path, padded=padded))


def _tabbed(stream: io.StringIO, header_at: int, path: Path) -> _Grid:
    """A spreadsheet quotes TSV as it does CSV. In plain TSV a line is a row, and a quote is a character."""
    plain = list(_grid(stream, "\t", path, quoted=False))
    rows = [cells for _, cells in plain[header_at:] if any(cells)]
    widths = set(map(len, rows))
    could_be_plain = bool(rows) and not any(name.startswith('"') for name in rows[0])
    try:
        quoted = list(_grid(stream, "\t", path))
    except InputError:
        if could_be_plain and 2 * min(widths) > len(rows[0]):
            return plain
        raise
    # Two stray quotes can pair up, and would swallow the rows between them.
    swallowed = len(widths) == 1 and any("\t" in cell for _, cells in quoted for cell in cells)
    return plain if could_be_plain and swallowed else quoted


def _grid(
    stream: io.StringIO, separator: str, path: Path, *, quoted: bool = True, padded: bool = False
) -> Iterator[tuple[str, list[str]]]:
    stream.seek(0)
    quotes = '"' if quoted else None
    reader = csv.reader(stream, delimiter=separator, quotechar=quotes, skipinitialspace=padded, strict=True)
    row = 0
    with suppress(StopIteration):
        while True:
            row, line = row + 1, reader.line_num + 1
            where = f"{path}, row {row}" + (f" (line {line})" if line != row else "")
            try:
                cells = next(reader)
            except csv.Error:
                raise InputError(
                    f"{where}: a double quote is not closed where its cell ends. "
                    'Close it, and write each quote inside a cell as "".'
                ) from None
            yield where, cells
