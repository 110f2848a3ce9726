"""The sample as spreadsheets, in two rounds.

A hidden column or sheet is one click from being seen, so the first workbook does not hold the answers at
all. The second, which shows the flaws, is written only for items whose picks are stored.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from tamperlab.alignment import align
from tamperlab.items.edits import sentence_diff
from tamperlab.seeding import digest
from tamperlab.tables import replacing, write_xlsx
from tamperlab.validation.sample import Case, Sample
from tamperlab.validation.store import open_store
from tamperlab.validation.verdicts import (
    PICK_QUESTION,
    REASONS,
    VALID_MEANS,
)

_CHOICES = {"pick": ["A", "B", "neither"], "label": ["valid", "invalid", "unsure"], "reason": list(REASONS)}
_WIDTHS = {"case": 17, "pick": 10, "label": 10, "reason": 19, "note": 30, "tampered": 11, "you picked": 11}
_CELL = 30_000
_SPACES = str.maketrans(" \t", "·→")
_PICKING = (
    f"{PICK_QUESTION} In `pick`, put A, B or neither. Your picks are final once you send this file back."
)
_LABELLING = (
    f"In `label`, put valid, invalid or unsure. {VALID_MEANS} Unless it is valid, give a `reason`: "
    + "; ".join(f"{name} ({text[0].lower()}{text[1:]})" for name, text in REASONS.items())
)


def write_sheets(sample: Sample) -> list[Path]:
    """The workbooks that are now due. One that exists may have been filled in, and is left alone."""
    written = []
    for validator in sample.plan.validators:
        with open_store(sample.folder) as store:
            secret, reviews = store.secrets()[validator.name], store.reviews(validator.name)
        picking, labelling = [], []
        for case in sample.cases(validator):
            row: dict[str, Any] = {"case": case_code(secret, case)}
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


def case_code(secret: str, case: Case) -> str:
    """Stands for the validator and the item, in a form that Excel takes for no number or date."""
    return f"case-{digest(secret, case.item.id)[:10]}"


def _differences(a: str, b: str) -> list[tuple[str, str]]:
    """Changed sentences, and then lines with another indentation, or any spacing if nothing else differs."""
    found = [(span.before.strip(), span.after.strip()) for span in sentence_diff(a, b) if span.changed]
    old, new = a.splitlines(), b.splitlines()
    keys = ([line.strip() for line in lines] if found else lines for lines in (old, new))
    steps = list(align(*keys))
    if found:
        alike = (pair for s in steps if not s.changed for pair in zip(old[s.old], new[s.new], strict=True))
        spaced = [(one, other) for one, other in alike if one.rstrip() != other.rstrip()]
    else:
        spaced = [("\n".join(old[s.old]), "\n".join(new[s.new])) for s in steps if s.changed]
    return found + [(one.translate(_SPACES), other.translate(_SPACES)) for one, other in spaced]


def _texts(case: Case) -> dict[str, str]:
    changed = _differences(case.a, case.b)
    texts = {
        "context": case.item.context,
        "only in A": "\n".join(before for before, _ in changed).strip(),
        "only in B": "\n".join(after for _, after in changed).strip(),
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
