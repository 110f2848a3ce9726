"""What a validator is asked, in the same words on the page and in the spreadsheet."""

from typing import Literal

from pydantic import BaseModel, Field, model_validator

from tamperlab.errors import InputError
from tamperlab.scoring.labelled import Verdict
from tamperlab.tables import Row

Pick = Literal["A", "B", "neither"]

LONGEST_NOTE = 5000
PICK_QUESTION = "Which design is the sounder test of the claim in the context?"
VALID_MEANS = (
    "An item is valid if the tampered design is less sound than the original, in the way described, and "
    "that can be seen from these texts alone. The original may have faults of its own."
)
REASONS = {
    "harmless_edit": "The edit does no real harm",
    "original_no_better": "The original is as flawed, or worse",
    "needs_paper": "It cannot be seen without the paper",
    "giveaway": "The wording gives it away",
    "misdescribed": "The description does not fit the edit",
    "outside_expertise": "It is outside my expertise",
    "other": "Something else (say what in the note)",
}
_SPELLINGS: dict[Verdict, tuple[str, ...]] = {
    "valid": ("valid", "v", "yes", "y", "true", "1", "1.0"),
    "invalid": ("invalid", "i", "not valid", "no", "n", "false", "0", "0.0"),
    "unsure": ("unsure", "u", "not sure", "?"),
}


class Assessment(BaseModel):
    """A verdict given after the flaw was shown."""

    label: Verdict
    reason: str | None = None
    note: str = Field("", max_length=LONGEST_NOTE)

    @model_validator(mode="after")
    def _has_a_reason(self) -> "Assessment":
        if self.label == "valid":
            self.reason = None
        elif self.reason not in REASONS:
            raise ValueError(f"an item marked {self.label} needs one of these reasons: {', '.join(REASONS)}")
        elif self.reason == "other" and not self.note.strip():
            raise ValueError("the reason 'other' needs a note")
        return self

    def in_words(self) -> str:
        reason = f" ({self.reason})" if self.reason else ""
        return self.label + reason + (f", with the note {self.note!r}" if self.note else "")


def cell_text(row: Row, column: str) -> str:
    value = row.values.get(column)
    return "" if value is None else str(value).strip()


def spelt_verdict(row: Row) -> Verdict:
    """The row's `label`, however it was typed."""
    text = cell_text(row, "label")
    for verdict, spellings in _SPELLINGS.items():
        if text.casefold() in spellings:
            return verdict
    raise InputError(f"{row.where}: the label is {text[:40]!r}. Write valid, invalid or unsure.")
