"""Writing files whole or not at all. Text never becomes a spreadsheet formula."""

import csv
import json
import re
import secrets
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from tamperlab.errors import InputError

WRITABLE = (".jsonl", ".json", ".csv", ".tsv", ".xlsx", ".parquet")
MAX_CELL_CHARACTERS = 32_767

Record = Mapping[str, Any] | BaseModel

_FORMULA = re.compile(r"\A(?='*\s*[=+\-@])")
_LINE_BREAK = re.compile("[\x85\u2028\u2029]")
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """A scratch path to write to, which takes the place of `path` only if the block succeeds."""
    target = Path(path).expanduser().resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is a folder or a device. Name a file.")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise InputError(f"{path}: a file stands where this path needs a folder.") from None
    scratch = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: str | Path, text: str) -> None:
    _write_pieces(path, [text])


def write_json(path: str | Path, document: Any) -> None:
    _write_pieces(path, [_json(document, indent=1), "\n"])


def write_jsonl(path: str | Path, records: Iterable[Any]) -> None:
    """One record to a line. A record is a pydantic model or anything that JSON can hold."""
    _write_pieces(path, (_json(record) + "\n" for record in records))


def write_csv(path: str | Path, rows: Iterable[Record], columns: Sequence[str] | None = None) -> None:
    """CSV, or TSV by the name, that Excel opens. `read_rows` removes the apostrophe that guards a formula."""
    grid = _grid(rows, columns)
    with (
        replacing(path) as scratch,
        scratch.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file,
    ):
        separator = "\t" if Path(path).suffix.lower() == ".tsv" else ","
        csv.writer(file, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC).writerows(
            [_FORMULA.sub("'", cell) if isinstance(cell, str) else cell for cell in cells] for cells in grid
        )


def write_xlsx(path: str | Path, rows: Iterable[Record], columns: Sequence[str] | None = None) -> None:
    from openpyxl import Workbook

    grid = _grid(rows, columns)
    workbook = Workbook()
    sheet = workbook.worksheets[0]
    sheet.freeze_panes = "A2"
    for row, cells in enumerate(grid, 1):
        for column, value in enumerate(cells, 1):
            if not isinstance(value, str):
                sheet.cell(row, column, value)
                continue
            text = _NOT_XML.sub(lambda found: f"_x{ord(found.group()):04X}_", value)
            if len(text) > MAX_CELL_CHARACTERS:
                raise InputError(
                    f"{path}, row {row}: {grid[0][column - 1]} has {len(text):,} characters, and an Excel "
                    f"cell holds {MAX_CELL_CHARACTERS:,}. Write another format."
                )
            sheet.cell(row, column, text).data_type = "s"
    with replacing(path) as scratch:
        workbook.save(scratch)


def write_rows(path: str | Path, rows: Iterable[Record], columns: Sequence[str] | None = None) -> None:
    """Write in the format that the name asks for. In a table, a nested value becomes JSON text."""
    match Path(path).suffix.lower():
        case ".jsonl":
            write_jsonl(path, rows)
        case ".json":
            write_json(path, list(rows))
        case ".csv" | ".tsv":
            write_csv(path, rows, columns)
        case ".xlsx":
            write_xlsx(path, rows, columns)
        case ".parquet":
            _write_parquet(path, rows, columns)
        case _:
            raise InputError(f"{path}: not a format that we write. End it in one of {', '.join(WRITABLE)}.")


def _write_parquet(path: str | Path, rows: Iterable[Record], columns: Sequence[str] | None) -> None:
    import pyarrow
    import pyarrow.parquet

    def typed(cells: Collection[Any]) -> Any:
        try:
            return pyarrow.array(cells)
        except (pyarrow.ArrowException, OverflowError):
            return pyarrow.array([None if cell is None else str(cell) for cell in cells])

    table = {name: typed(cells) for name, *cells in zip(*_grid(rows, columns), strict=True)}
    with replacing(path) as scratch:
        pyarrow.parquet.write_table(pyarrow.table(table), scratch)


def _write_pieces(path: str | Path, pieces: Iterable[str]) -> None:
    # Half a surrogate pair, which a cut-off reply can end in, becomes the escape that JSON reads back.
    with (
        replacing(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file,
    ):
        file.writelines(pieces)


def _json(value: Any, indent: int | None = None) -> str:
    text = json.dumps(value, ensure_ascii=False, indent=indent, default=_jsonable)
    # Other tools split lines on these.
    return text if text.isascii() else _LINE_BREAK.sub(lambda found: f"\\u{ord(found.group()):04x}", text)


def _jsonable(value: Any) -> Any:
    return value.model_dump(by_alias=True) if isinstance(value, BaseModel) else to_jsonable_python(value)


def _grid(rows: Iterable[Record], columns: Sequence[str] | None) -> list[list[Any]]:
    records = [_jsonable(row) if isinstance(row, BaseModel) else row for row in rows]
    names = list(columns or dict.fromkeys(name for record in records for name in record))
    return [names, *([_cell(record.get(name)) for name in names] for record in records)]


def _cell(value: Any) -> Any:
    return value if value is None or isinstance(value, str | int | float) else _json(value)
