"""A Jupyter notebook's cells, with their outputs in brief."""

import json
import re
from collections.abc import Callable
from typing import Any

from tamperlab.documents.document import Document, in_parts
from tamperlab.documents.markdown import without_embedded_data
from tamperlab.errors import InputError

OUTPUT_LINES = 12
OUTPUT_WIDTH = 160
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def read_notebook(text: str, screen: Callable[[str], str] = str) -> Document:
    """`screen` sees each output whole, before it is shortened."""
    try:
        notebook = json.loads(text)
        sheets = notebook.get("worksheets") or [notebook]
        cells = [cell for sheet in sheets for cell in sheet["cells"]]
        return in_parts("cell", [_cell(number, cell, screen) for number, cell in enumerate(cells, 1)])
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError("this is not a notebook that we can open. Save it again from Jupyter.") from None


def _cell(number: int, cell: dict[str, Any], screen: Callable[[str], str]) -> str:
    source = without_embedded_data(_joined(cell.get("source") or cell.get("input") or "")).rstrip()
    if not source:
        return ""
    shown = _brief(screen("\n".join(_output(output).rstrip() for output in cell.get("outputs") or ())))
    return f"# %% cell {number} [{cell['cell_type']}]\n{source}" + (f"\n# Output:\n{shown}" if shown else "")


def _joined(lines: str | list[str]) -> str:
    return "".join(lines).replace("\r\n", "\n").encode(errors="replace").decode()


def _output(output: dict[str, Any]) -> str:
    if "ename" in output:
        return _joined(f"{output['ename']}: {output.get('evalue', '')}")
    data = output.get("data", {})
    text = output.get("text") or data.get("text/markdown") or data.get("text/plain")
    return _joined(text) if text else f"[{', '.join(data)} omitted]" if data else ""


def _brief(output: str) -> str:
    # A progress bar rewrites its line, and only the last state was ever seen.
    states = (line.rpartition("\r")[2] for line in _COLOUR.sub("", output).split("\n"))
    lines = [without_embedded_data(line) for line in states if line.strip()]
    if len(lines) > OUTPUT_LINES:
        half = OUTPUT_LINES // 2
        lines = [*lines[:half], f"[{len(lines) - OUTPUT_LINES:,} lines omitted]", *lines[-half:]]
    return "\n".join(f"# {line[:OUTPUT_WIDTH]}{'…' * (len(line) > OUTPUT_WIDTH)}" for line in lines)
