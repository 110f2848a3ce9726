"""The sample as spreadsheets, in two rounds.

A hidden column or sheet is one click from being seen, so the first workbook does not hold the answers at
all. The second, which shows the flaws, is written only for items whose picks are stored.
"""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from pydantic import ValidationError

from tamperlab.errors import InputError
from tamperlab.items.edits import sentence_diff
from tamperlab.seeding import digest
from tamperlab.tables import Row, column_key, read_rows, replacing, write_xlsx
from tamperlab.validation.sample import Case, Sample, Validator
from tamperlab.validation.store import Store, open_store
from tamperlab.validation.verdicts import (
    PICK_QUESTION,
    REASONS,
    VALID_MEANS,
    Assessment,
    Pick,
    cell_text,
    spelt_verdict,
)

_CHOICES = {"pick": ["A", "B", "neither"], "label": ["valid", "invalid", "unsure"], "reason": list(REASONS)}
_WIDTHS = {"case": 17, "pick": 10, "label": 10, "reason": 19, "note": 30, "tampered": 11, "you picked": 11}
_PICKS: dict[str, Pick] = {
    "a": "A",
    "designa": "A",
    "b": "B",
    "designb": "B",
    "neither": "neither",
    "canttell": "neither",
}
_REASONS = {column_key(spelling): name for name, text in REASONS.items() for spelling in (name, text)}
_CELL = 30_000
_PICKING = (
    f"{PICK_QUESTION} In `pick`, put A, B or neither. Your picks are final once you send this file back."
)
_LABELLING = (
    f"In `label`, put valid, invalid or unsure. {VALID_MEANS} Unless it is valid, give a `reason`: "
    + "; ".join(f"{name} ({text[0].lower()}{text[1:]})" for name, text in REASONS.items())
)

log = logging.getLogger(__name__)


def write_sheets(sample: Sample) -> list[Path]:
    """The workbooks that are now due. One that exists may have been filled in, and is left alone."""
    written = []
    for validator in sample.plan.validators:
        with open_store(sample.folder) as store:
            secret, reviews = store.secrets()[validator.name], store.reviews(validator.name)
        picking, labelling = [], []
        for case in sample.cases(validator):
            row: dict[str, Any] = {"case": _code(secret, case)}
            if (review := reviews.get(case.item.id)) is None:
                picking.append(row | {"pick": None} | _texts(case))
            elif review.answer is None:
                shown = {"you picked": review.pick, "tampered": case.tampered, "flaw": case.flaw[:_CELL]}
                labelling.append(row | dict.fromkeys(("label", "reason", "note")) | shown | _texts(case))
        for name, rows, instructions in (
            ("picks", picking, _PICKING),
            (f"verdicts-{len(reviews)}", labelling, _LABELLING),
        ):
            path = sample.folder / "sheets" / f"{validator.name}-{name}.xlsx"
            if rows and not path.exists():
                _write_workbook(path, rows, instructions)
                written.append(path)
    return written


def read_sheets(sample: Sample, paths: Sequence[str | Path], *, replace: bool) -> tuple[int, int]:
    """Store the answers in filled sheets, all of them or none. Returns how many picks and labels were new."""
    rows = [row for path in paths for row in _filled_rows(path)]
    picks = labels = 0
    with open_store(sample.folder) as store:
        secrets = store.secrets()
        cases = {
            _code(secrets[v.name], case): (v, case)
            for v in sample.plan.validators
            for case in sample.cases(v)
        }
        # Labels first: one that arrives together with its pick was given without sight of the flaw.
        for row in sorted(rows, key=lambda row: not cell_text(row, "label")):
            code = cell_text(row, "case")
            if code.casefold() not in cases:
                raise InputError(
                    f"{row.where}: {code[:40]!r} is not a case of {sample.folder}. Check that the sheet "
                    "came from this sample, and that its `case` column is as it was."
                )
            validator, case = cases[code.casefold()]
            if cell_text(row, "pick") and not cell_text(row, "label"):
                picks += _store_pick(store, validator, case, row)
            else:
                labels += _store_answer(store, validator, case, row, replace)
    return picks, labels


def _code(secret: str, case: Case) -> str:
    """Stands for the validator and the item, in a form that Excel takes for no number or date."""
    return f"case-{digest(secret, case.item.id)[:10]}"


def _texts(case: Case) -> dict[str, str]:
    changed = [span for span in sentence_diff(case.a, case.b) if span.changed]
    texts = {
        "context": case.item.context,
        "only in A": "\n".join(span.before.strip() for span in changed).strip(),
        "only in B": "\n".join(span.after.strip() for span in changed).strip(),
        "design A": case.a,
        "design B": case.b,
    }
    return {
        name + (f" (part {start // _CELL + 1})" if start else ""): text[start : start + _CELL]
        for name, text in texts.items()
        for start in range(0, max(1, len(text)), _CELL)
    }


def _write_workbook(path: Path, rows: Sequence[dict[str, Any]], instructions: str) -> None:
    with replacing(path) as scratch:
        write_xlsx(scratch, rows)
        with scratch.open("rb") as file:
            workbook = load_workbook(file)
        sheet = workbook.worksheets[0]
        sheet.insert_rows(1)
        for column, (name, *cells) in enumerate(sheet.iter_cols(min_row=2), 1):
            title, letter = str(name.value), get_column_letter(column)
            name.font = Font(bold=True)
            sheet.column_dimensions[letter].width = _WIDTHS.get(
                title, 110 if title.startswith("design") else 60
            )
            for cell in cells:
                cell.alignment = Alignment(wrap_text=True, vertical="top")
                if title in (*_CHOICES, "note"):
                    cell.fill, cell.number_format = PatternFill("solid", fgColor="FFF6D6"), "@"
            if title in _CHOICES:
                menu = DataValidation(
                    type="list", formula1=f'"{",".join(_CHOICES[title])}"', allow_blank=True
                )
                menu.add(f"{letter}3:{letter}{len(rows) + 2}")
                sheet.add_data_validation(menu)
        for number in range(len(rows)):
            sheet.row_dimensions[number + 3].height = 260
        sheet["C1"] = f"{instructions}\nTo read a whole design, select its cell and enlarge the formula bar."
        sheet["C1"].alignment = Alignment(wrap_text=True, vertical="top")
        sheet.merge_cells("C1:D1" if "pick" in rows[0] else "C1:H1")
        sheet.row_dimensions[1].height = 20 + 15 * (len(instructions) // 110 + 1)
        sheet.freeze_panes = "C3"
        workbook.save(scratch)


def _filled_rows(path: str | Path) -> Iterator[Row]:
    answers = ("pick", "label", "reason", "note")
    rows = read_rows(path, ["case", *answers])
    if not rows or "case" not in rows[0].values or not {"pick", "label"} & set(rows[0].values):
        raise InputError(
            f"{path} has no rows under the columns `case` and `pick` or `label`. Name a filled sheet."
        )
    filled = [row for row in rows if any(cell_text(row, name) for name in answers)]
    if len(filled) < len(rows):
        log.warning(f"{path}: {len(rows) - len(filled)} of {len(rows)} rows are not filled in.")
    yield from filled


def _store_pick(store: Store, validator: Validator, case: Case, row: Row) -> bool:
    pick = _PICKS.get(column_key(cell_text(row, "pick")))
    if pick is None:
        raise InputError(f"{row.where}: the pick is {cell_text(row, 'pick')[:40]!r}. Write A, B or neither.")
    earlier = store.review(validator.name, case.item.id)
    if earlier and earlier.pick != pick:
        log.warning(f"{row.where}: the earlier pick, {earlier.pick}, stands, since a later one is not blind.")
    store.pick(validator.name, validator.source, case.item.id, pick)
    return earlier is None


def _store_answer(store: Store, validator: Validator, case: Case, row: Row, replace: bool) -> bool:
    reason = _REASONS.get(column_key(cell_text(row, "reason")))
    try:
        answer = Assessment(label=spelt_verdict(row), reason=reason, note=cell_text(row, "note"))
    except ValidationError as error:
        problem = error.errors()[0]
        cause = problem["msg"].removeprefix("Value error, ")
        raise InputError(f"{row.where}: {': '.join([*map(str, problem['loc']), cause])}.") from None
    earlier = store.review(validator.name, case.item.id)
    if earlier is None:
        raise InputError(
            f"{row.where}: this case has a label but no stored pick. Read the sheet of picks first."
        )
    if earlier.answer not in (None, answer) and not replace:
        raise InputError(
            f"{row.where}: {validator.name} has already given this case another answer. "
            "Add --replace if this sheet is the newer one."
        )
    store.answer(validator.name, case.item.id, answer)
    return earlier.answer != answer
