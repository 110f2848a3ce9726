"""Storing the answers in filled sheets."""

import logging
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel, ValidationError

from tamperlab.errors import InputError
from tamperlab.tables import Row, column_key, read_rows
from tamperlab.validation.sample import Case, Sample, Validator
from tamperlab.validation.sheets import case_code
from tamperlab.validation.store import Store, open_store
from tamperlab.validation.verdicts import REASONS, Assessment, Pick, cell_text, spelt_verdict

_PICKS: dict[str, Pick] = {
    "a": "A",
    "designa": "A",
    "b": "B",
    "designb": "B",
    "neither": "neither",
    "canttell": "neither",
}
_REASONS = {column_key(spelling): name for name, text in REASONS.items() for spelling in (name, text)}

log = logging.getLogger(__name__)


class Conflict(BaseModel):
    """A row whose verdict differs from the stored one. `number` is the item's on the validator's page."""

    where: str
    case: str
    validator: str
    number: int
    stored: Assessment
    stored_at: str | None
    sheet: Assessment

    def in_words(self) -> str:
        return (
            f"{self.where} ({self.case}, item {self.number} of {self.validator}): the sheet says "
            f"{self.sheet.in_words()}; the verdict of {self.stored_at} UTC says {self.stored.in_words()}."
        )


@dataclass
class Returned:
    picks: int = 0
    labels: int = 0
    replaced: list[Conflict] = field(default_factory=list)
    kept: list[Conflict] = field(default_factory=list)


def read_sheets(
    sample: Sample, paths: Sequence[str | Path], *, replace: bool | Collection[str], keep: bool
) -> Returned:
    """Store all of the answers or none. `replace` is true for every case, or holds the codes of some."""
    rows = [row for path in paths for row in _filled_rows(path)]
    returned = Returned()
    with open_store(sample.folder, writing=bool(rows)) as store:
        secrets = store.secrets()
        cases = {
            case_code(secrets[v.name], case): (v, case)
            for v in sample.plan.validators
            for case in sample.cases(v)
        }
        chosen = set(cases if replace is True else (code.strip().casefold() for code in replace or ()))
        if unknown := chosen - set(cases):
            raise InputError(f"{min(unknown)[:40]!r} is not a case of {sample.folder}. Copy it from `case`.")
        picking = set()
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
                if validator.name not in picking:
                    # The workbook shows all of a validator's items at once.
                    store.show(validator.name, validator.items)
                    picking.add(validator.name)
                returned.picks += _store_pick(store, validator, case, row)
            else:
                _store_answer(store, validator, case, row, chosen, returned)
        if returned.kept and not keep:
            raise InputError(
                "Nothing was stored, because these rows differ from stored verdicts:\n"
                + "".join(f"  {conflict.in_words()}\n" for conflict in returned.kept)
                + "Add --keep to keep the stored verdicts and read the other rows, --replace-case CASE to "
                "take one row from the sheet, or --replace to take them all."
            )
    return returned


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


def _store_answer(
    store: Store, validator: Validator, case: Case, row: Row, replace: Collection[str], returned: Returned
) -> None:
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
    if earlier.answer == answer:
        return
    if earlier.answer:
        code = cell_text(row, "case").casefold()
        (returned.replaced if code in replace else returned.kept).append(
            Conflict(
                where=row.where,
                case=code,
                validator=validator.name,
                number=case.number,
                stored=earlier.answer,
                stored_at=earlier.labelled_at,
                sheet=answer,
            )
        )
        if code not in replace:
            return
    returned.labels += store.answer(validator.name, case.item.id, answer)
