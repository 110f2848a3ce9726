"""`validate sheets`: read filled spreadsheets, and write the ones that are due next."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from tamperlab.validation.sample import load_sample
from tamperlab.validation.sheets import read_sheets, write_sheets


class SheetExchange(BaseModel):
    """`picks` and `labels` count the answers that were new."""

    picks: int
    labels: int
    written: list[Path]


def exchange_sheets(
    folder: str | Path, filled: str | Path | Sequence[str | Path] = (), *, replace: bool = False
) -> SheetExchange:
    """Store the answers in `filled`, then write each validator's next workbook into the sample folder.

    A label that differs from a stored one is refused unless `replace` is set. A pick never changes.
    """
    sample = load_sample(folder)
    picks, labels = read_sheets(
        sample, [filled] if isinstance(filled, str | Path) else filled, replace=replace
    )
    return SheetExchange(picks=picks, labels=labels, written=write_sheets(sample))
