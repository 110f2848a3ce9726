"""Judgments: one for each item, judge, condition, repeat and presentation."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from tamperlab.models.request import Usage

Order = Literal["original_first", "tampered_first"]
Side = Literal["original", "tampered"]
Choice = Literal["first", "second", "tie"]
Hint = Literal["none", "flawed", "category"]
Status = Literal["answered", "declined", "truncated", "unreadable", "too_long", "error"]

ORDERS: tuple[Order, Order] = ("original_first", "tampered_first")
SIDES: tuple[Side, Side] = ("original", "tampered")
HINTS: tuple[Hint, ...] = ("none", "flawed", "category")


class Condition(NamedTuple):
    """How a judge was asked. The defaults are the plain condition."""

    protocol: str = "pairwise"
    hint: Hint = "none"
    effort: str | None = None
    subset: str | None = None

    @property
    def label(self) -> str:
        parts = [
            self.protocol != "pairwise" and self.protocol,
            self.hint != "none" and f"hint {self.hint}",
            self.effort and f"effort {self.effort}",
            self.subset and f"{self.subset} subset",
        ]
        return ", ".join(part for part in parts if part) or "plain"


PLAIN = Condition()


class Slot(NamedTuple):
    """The place that exactly one judgment fills."""

    judge: str
    condition: Condition
    item_id: str
    repeat: int
    presentation: str


class Judgment(BaseModel):
    """What every protocol records. `error` is our failure, not the judge's, and is asked again."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True, allow_inf_nan=False)

    shown_as: ClassVar[str]
    """The field that names the presentation."""
    presentations: ClassVar[tuple[str, str]]
    verdict_in: ClassVar[str]
    """The field that is null unless the judge answered."""

    item_id: str = Field(min_length=1)
    judge: str = Field(min_length=1)
    protocol: str
    hint: Hint = "none"
    effort: str | None = None
    subset: str | None = None
    repeat: int = Field(0, ge=0)
    status: Status = "answered"
    detail: str | None = None
    response: str | None = None
    reasoning: str | None = None
    usage: Usage | None = None
    served_by: str | None = None
    host: str | None = None
    """Whose machines answered, where a router chose among several."""
    prompt_cut: str | None = None
    """Set where the server read only part of a prompt. The row is flagged, and `eval` asks again."""
    capped: bool | None = None
    """Truncated under `--max-cost` with no limit set, so perhaps by the cap's own. `eval` asks again."""
    effort_in_force: str | None = None
    """What the reply reported, where an effort was asked for or reported; `default` if it named none."""

    @model_validator(mode="after")
    def _only_an_answer_has_a_verdict(self) -> Self:
        if self.status != "answered":
            setattr(self, self.verdict_in, None)
        elif getattr(self, self.verdict_in) is None:
            self.status = "unreadable"
        return self

    @property
    def condition(self) -> Condition:
        return Condition(self.protocol, self.hint, self.effort, self.subset)

    @property
    def presentation(self) -> str:
        return str(getattr(self, self.shown_as))

    @property
    def slot(self) -> Slot:
        return Slot(self.judge, self.condition, self.item_id, self.repeat, self.presentation)


class PairJudgment(Judgment):
    """Both designs were shown, and one was to be picked."""

    shown_as = "order"
    presentations = ORDERS
    verdict_in = "choice"

    protocol: str = "pairwise"
    order: Order
    choice: Choice | None = None
    confidence: float | None = Field(None, ge=0, le=100)

    @property
    def right(self) -> bool:
        return self.choice == ("first" if self.order == "original_first" else "second")


class PointJudgment(Judgment):
    """One design was rated alone."""

    shown_as = "side"
    presentations = SIDES
    verdict_in = "score"

    protocol: str = "pointwise"
    side: Side
    score: float | None = Field(None, ge=0, le=100)


class Located(BaseModel):
    """A review part-way through. The fields mean what they do in `LocateJudgment`."""

    model_config = ConfigDict(extra="allow")

    blocked: bool
    flaw_rank: int | None = Field(None, ge=1)
    findings: int | None = Field(None, ge=0)
    usage: Usage | None = None


class LocateJudgment(Judgment):
    """One design was reviewed alone."""

    shown_as = "side"
    presentations = SIDES
    verdict_in = "blocked"

    protocol: str = "locate"
    side: Side
    blocked: bool | None = None
    flaw_rank: int | None = Field(None, ge=1)
    """Where the planted flaw stands among the findings, from 1. None if it is not among them."""
    findings: int | None = Field(None, ge=0)
    grader: str | None = None
    before_challenge: Located | None = None
    """What the same calls had found before the challenge step, under the same grade."""


KINDS: dict[str, type[Judgment]] = {
    "pairwise": PairJudgment,
    "changes": PairJudgment,
    "contrast": PairJudgment,
    "pointwise": PointJudgment,
    "locate": LocateJudgment,
    "locate-challenge": LocateJudgment,
    "locate-plain": LocateJudgment,
}


def parse_judgment(record: Mapping[str, Any]) -> Judgment:
    """A stored record as its protocol's kind. Raises `ValueError`."""
    protocol = record.get("protocol", "pairwise")
    if not isinstance(protocol, str) or protocol not in KINDS:
        raise ValueError(f"the protocol {protocol!r} is none of {', '.join(KINDS)}")
    return KINDS[protocol].model_validate(record)
