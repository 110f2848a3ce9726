"""What an item says of its own making, as a typed record. `Item.provenance` holds it as a plain dict."""

from typing import Any

from pydantic import (
    BaseModel,
    ConfigDict,
    StrictBool,
    StrictFloat,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
)

from tamperlab.items.item import Item


class _Lenient(BaseModel):
    """Other people's sets use these names as they like, so a value of another type reads as None."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    @field_validator("*", mode="wrap")
    @classmethod
    def _or_none(cls, value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        try:
            return validate(value)
        except ValidationError:
            return None


class FilterMark(_Lenient):
    panel: list[str] | None = None
    rule: str | None = None
    solved_by: list[str] | None = None
    easy: StrictBool | None = None


class Provenance(_Lenient):
    origin: str | None = None
    seal: str | None = None
    """A hash of the texts that passed the gates."""
    title: str | None = None
    authors: list[str] | None = None
    venue: str | None = None
    year: int | str | None = None
    licence: str | None = None
    arxiv_id: str | None = None
    models: dict[str, Any] | None = None
    share_changed: StrictFloat | None = None
    gates: list[Any] | None = None
    usage: dict[str, Any] | None = None
    variant: str | None = None
    decoys: int | None = None
    panel: list[str] | None = None
    solved_by: list[str] | None = None
    fooled: list[str] | None = None
    papers_design: bool | None = None
    """False for a twin, whose original is the design that the paper did not run."""
    edited: StrictBool | None = None
    filter: FilterMark | None = None


def provenance_of(item: Item) -> Provenance:
    return Provenance.model_validate(item.provenance or {})


def with_provenance(item: Item, added: Provenance) -> Item:
    """A copy with the fields that were set on `added`. All others stay as they are, known or not."""
    return item.model_copy(
        update={"provenance": (item.provenance or {}) | added.model_dump(exclude_unset=True)}
    )


def is_easy(item: Item) -> bool:
    mark = provenance_of(item).filter
    return bool(mark and mark.easy)


def panel_of(item: Item) -> set[str]:
    """The models that the item was selected or rewritten against."""
    made = provenance_of(item)
    return {*(made.panel or ()), *((made.filter and made.filter.panel) or ())}
