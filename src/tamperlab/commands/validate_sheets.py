"""`validate sheets`: read filled spreadsheets, and write the ones that are due next."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from tamperlab.errors import InputError
from tamperlab.validation.returns import Conflict, read_sheets
from tamperlab.validation.sample import load_sample
from tamperlab.validation.sheets import write_sheets


class SheetExchange(BaseModel):
    """`picks` and `labels` count the answers that were new. `replaced` and `kept` name stored verdicts."""

    picks: int
    labels: int
    written: list[Path]
    replaced: list[Conflict] = []
    kept: list[Conflict] = []


def exchange_sheets(
    folder: str | Path,
    filled: str | Path | Sequence[str | Path] = (),
    *,
    replace: bool = False,
    replace_cases: str | Sequence[str] = (),
    keep: bool = False,
) -> SheetExchange:
    """Store the answers in `filled`, then write each validator's next workbook into the sample folder.

    A label that differs from a stored one is taken if `replace` is set or its case is in `replace_cases`.
    Any other is passed over if `keep` is set, and refused if not. A pick never changes.
    """
    if replace and (keep or replace_cases):
        raise InputError("--replace takes every row. Leave it out to use --keep or --replace-case.")
    sample = load_sample(folder)
    returned = read_sheets(
        sample,
        [filled] if isinstance(filled, str | Path) else filled,
        replace=bool(replace) or ([replace_cases] if isinstance(replace_cases, str) else replace_cases),
        keep=keep,
    )
    return SheetExchange(**vars(returned), written=write_sheets(sample))
