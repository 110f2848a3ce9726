"""Judgments: one for each item, judge, condition, repeat and presentation."""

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


DEFAULT_EFFORT = "default"
"""Stands for no level, where a name is needed."""


class Condition(NamedTuple):
    """How a judge was asked. The defaults are the plain condition."""

    protocol: str = "pairwise"
    hint: Hint = "none"
    effort: str | None = None
    subset: str | None = None

    @property
    def label(self) -> str:
        parts = [
            self.protocol != PLAIN.protocol and self.protocol,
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


class InCondition(BaseModel):
    """The fields of every record that is about one judge in one condition."""

    judge: str = Field(min_length=1)
    protocol: str = PLAIN.protocol
    hint: Hint = "none"
    effort: str | None = None
    subset: str | None = None

    @property
    def condition(self) -> Condition:
        return Condition(self.protocol, self.hint, self.effort, self.subset)


class Judgment(InCondition):
    """What every protocol records. `error` is our failure, not the judge's, and is asked again."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True, allow_inf_nan=False)

    shown_as: ClassVar[str]
    """The field that names the presentation."""
    presentations: ClassVar[tuple[str, str]]
    verdict_in: ClassVar[str]
    """The field that is null unless the judge answered."""

    item_id: str = Field(min_length=1)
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
    def presentation(self) -> str:
        return str(getattr(self, self.shown_as))

    @property
    def slot(self) -> Slot:
        return Slot(self.judge, self.condition, self.item_id, self.repeat, self.presentation)

    @property
    def rests_on_flaw(self) -> bool:
        """Whether a corrected flaw description puts it out of date."""
        return False

    def gist(self) -> Any:
        """As much of the verdict as scoring needs. It is held in memory for every judgment."""
        return getattr(self, self.verdict_in)

    def in_words(self) -> tuple[str, bool | None]:
        """An answered verdict for a reader, and whether it is right, if one presentation can tell."""
        return f"answered {self.gist()}", None


class Answer(NamedTuple):
    """A judgment without its text."""

    status: Status
    verdict: Any = None
    """The judgment's `gist`. None unless the judge answered."""
    confidence: float | None = None
    output_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost: float | None = None
    prompt_cut: bool = False
    only_reasoning: bool = False
    input_tokens: int | None = None


Pair = tuple[Answer, Answer]
"""The original first, then the tampered first; or the original alone, then the tampered alone."""


def declined(pair: Pair) -> int:
    return (pair[0].status == "declined") + (pair[1].status == "declined")
