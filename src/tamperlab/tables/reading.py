"""Reading text, and rows from JSON Lines, JSON, CSV, TSV, xlsx and Parquet."""

import json
import logging
import re
import warnings
import zipfile
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from tamperlab.errors import InputError
from tamperlab.tables.delimited import delimited_rows
from tamperlab.tables.rows import HEADER_SEARCH, Row, column_key, find_header, named_rows

READABLE = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".txt", ".xlsx", ".parquet")
MAX_FILE_BYTES = 2_000_000_000
MAX_WORKBOOK_BYTES = 500_000_000

_NEXT_VALUE = re.compile(r"[^\s,\ufeff\x1a]")

log = logging.getLogger(__name__)


def read_text(path: str | Path) -> str:
    """The text of a UTF-8, UTF-16 or Windows-1252 file, with Unix line ends."""
    data = _readable(path).read_bytes()
    if (text := decode(data, path)) is None:
        cause = " It holds NUL characters." * (b"\0" in data)
        raise InputError(f"{path}: this is not text in an encoding that we read.{cause} Save it as UTF-8.")
    return text


def decode(data: bytes, name: str | Path | None = None) -> str | None:
    """What `read_text` gives for a file of these bytes, or None if they are not text.

    With the file's `name`, an encoding other than UTF-8 or UTF-16 draws a warning.
    """
    # A sample of one byte switches off guessing by style, so the first encoding that is valid wins.
    text = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        preemptive_behaviour=False,
        enable_fallback=False,
    ).best()
    if text is None or "\0" in str(text):
        return None
    if name and text.encoding not in ("ascii", "utf_8", "utf_16"):
        used = "Windows-1252 (cp1252)" if text.encoding == "cp1252" else "UTF-32"
        log.warning("%s is not UTF-8, and was read as %s. If that is wrong, save it as UTF-8.", name, used)
    return _unix(str(text))


def read_rows(path: str | Path, columns: Collection[str] = ()) -> list[Row]:
    """A file's rows, without the empty ones. A blank cell is None; every other CSV cell is a string.

    `columns` are the names that the caller knows. They find the header, separator and sheet, and a name
    that differs from one of them only in case, spacing or punctuation is given in that spelling.
    """
    path = _readable(path)
    match path.suffix.lower():
        case ".jsonl" | ".ndjson" | ".json":
            rows = list(_json_rows(path, columns))
        case ".csv" | ".tsv" | ".txt":
            rows = delimited_rows(_unfenced(path), path, columns)
        case ".xlsx":
            rows = _workbook_rows(path, columns)
        case ".parquet":
            rows = _parquet_rows(path)
        case _:
            raise InputError(f"{path}: not a format that we read. Save it as one of {', '.join(READABLE)}.")
    spelling = {column_key(name): name for name in columns}
    return [_respelt(row, spelling) for row in rows] if columns else rows


def _readable(source: str | Path) -> Path:
    path = Path(source).expanduser()
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    if not path.exists():
        raise InputError(f"{path}: no such file.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES // 10**9} GB for one file. Split it.")
    return path


def _unfenced(path: Path) -> str:
    """A table copied from a chat may stand in a Markdown code block. Line numbers stay as they are."""
    text = read_text(path)
    if text.startswith("```") and text.rstrip().endswith("\n```"):
        return text[text.index("\n") : text.rindex("```")]
    return text


def _unix(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _respelt(row: Row, spelling: dict[str, str]) -> Row:
    values = {}
    for name, value in row.values.items():
        known = spelling.get(column_key(name), name)
        if known in values:
            raise InputError(f"{row.where}: two columns both mean {known!r}. Rename or remove one.")
        values[known] = value
    return Row(row.line, values, row.where)


def _json_rows(path: Path, columns: Collection[str]) -> Iterator[Row]:
    """One reader for both formats, since files are often named for the one and written as the other."""
    documents = list(_json_documents(path))
    if len(documents) == 1 and isinstance(only := documents[0][1], dict):
        lists = [v for v in only.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        wanted = set(map(column_key, columns))
        if len(lists) == 1 and _known(lists[0][0], wanted) > _known(only, wanted):
            documents = [(1, lists[0])]
    for line, document in documents:
        if isinstance(document, list):
            found = [Row(n, value, f"{path}, record {n}") for n, value in enumerate(document, 1)]
        else:
            found = [Row(line, document, f"{path}, line {line}")]
        for row in found:
            if not isinstance(row.values, dict):
                raise InputError(f'{row.where}: not a JSON object. Write each record as {{"name": value}}.')
            if row.values:
                yield row


def _known(record: dict[str, Any], wanted: set[str]) -> int:
    return len(wanted & set(map(column_key, record)))


def _json_documents(path: Path) -> Iterator[tuple[int, Any]]:
    text, decoder = _unfenced(path), json.JSONDecoder()
    line, start, end = 1, 0, 0
    while found := _NEXT_VALUE.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            document, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            cause = error.msg.removesuffix(" at").removesuffix(" starting")
            began = f", in the record that starts on line {line}" if error.lineno != line else ""
            raise InputError(
                f"{path}, line {error.lineno}: not valid JSON ({cause} at column {error.colno}{began}). "
                "Mend or remove the record."
            ) from None
        except (RecursionError, ValueError):
            raise InputError(f"{path}, line {line}: JSON nested too deep, or a number too long.") from None
        yield line, document


def _workbook_rows(path: Path, columns: Collection[str]) -> list[Row]:
    try:
        sheets = _sheets(path)
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(
            f"{path}: not a readable workbook ({error}). Save it again as xlsx, without a password."
        ) from None
    headers = {name: find_header(grid[:HEADER_SEARCH], columns) for name, grid in sheets.items()}
    most = max((header.known for header in headers.values()), default=0)
    best = [name for name, header in headers.items() if header.known == most and header.width]
    if most and len(best) > 1:
        raise InputError(f"{path}: the sheets {best} could each be the table. Save each as its own file.")
    if not best:
        return []
    place = f"{path}, sheet {best[0]!r}" if len(sheets) > 1 else str(path)
    grid = sheets[best[0]]
    width = max(map(len, grid))
    return named_rows(
        ((f"{place}, row {n}", cells + [None] * (width - len(cells))) for n, cells in enumerate(grid, 1)),
        headers[best[0]].position,
    )


def _sheets(path: Path) -> dict[str, list[list[Any]]]:
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    def plain(cell: Any) -> Any:
        if isinstance(cell, str):
            return _unix(unescape(cell))
        if isinstance(cell, float) and cell.is_integer():
            return int(cell)
        return cell if cell is None or isinstance(cell, int | float) else str(cell).removesuffix(" 00:00:00")

    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise InputError(f"{path} unpacks to over the limit of 500 MB. Save it as CSV.")
    sheets = {}
    with (
        warnings.catch_warnings(action="ignore"),
        closing(load_workbook(path, read_only=True, data_only=True)) as workbook,
    ):
        for sheet in workbook.worksheets:
            # The size that a sheet declares can be wrong, and would cut rows off silently.
            sheet.reset_dimensions()
            if sheet.sheet_state == "visible":
                sheets[sheet.title] = [list(map(plain, row)) for row in sheet.iter_rows(values_only=True)]
    return sheets


def _parquet_rows(path: Path) -> list[Row]:
    import pyarrow
    import pyarrow.parquet
    from pydantic_core import to_jsonable_python

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            if sum(group.total_byte_size for group in groups) > MAX_FILE_BYTES:
                raise InputError(f"{path} unpacks to over the limit of 2 GB for one file. Split it.")
            records = to_jsonable_python(file.read().to_pylist(), bytes_mode="base64", inf_nan_mode="null")
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{path}: not a readable Parquet file ({error}). Fetch or save it again.") from None
    return [Row(n, values, f"{path}, row {n}") for n, values in enumerate(records, 1)]
