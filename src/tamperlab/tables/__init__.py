"""Files in and out: rows as people and spreadsheets save them, and writes that are all or nothing."""

from tamperlab.tables.reading import READABLE, decode, read_rows, read_text
from tamperlab.tables.rows import Row, column_key
from tamperlab.tables.writing import (
    WRITABLE,
    replacing,
    write_csv,
    write_json,
    write_jsonl,
    write_rows,
    write_text,
    write_xlsx,
)

__all__ = [
    "READABLE",
    "WRITABLE",
    "Row",
    "column_key",
    "decode",
    "read_rows",
    "read_text",
    "replacing",
    "write_csv",
    "write_json",
    "write_jsonl",
    "write_rows",
    "write_text",
    "write_xlsx",
]
