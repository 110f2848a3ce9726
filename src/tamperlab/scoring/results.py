"""The leaderboard as `eval` and `score` return it. Shares run from 0 to 1; None means not measured."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from tamperlab.protocols.locate_scores import LocateScores
from tamperlab.protocols.protocol import PROTOCOLS
from tamperlab.protocols.records import InCondition, Status
from tamperlab.scoring.labelled import ValidAccuracy
from tamperlab.stats.intervals import Estimate

Flag = Literal["incomplete", "mixed", "panel", "forced_choice", "own_prompt", "other_items", "prompt_cut"]


class Rank(BaseModel):
    """A place among the rows of one protocol, hint and subset, on the items that they all judged."""

    value: int
    low: int
    high: int
    items: int
    accuracy: float
    tied_with: list[str]
    """The names of the rows that this one cannot be told apart from."""


class Row(InCondition):
    """One judge in one condition. Twins count only in `twins`, `statuses` and the usage."""

    # A protocol names its own measures. Those declared below are in every row.
    model_config = ConfigDict(extra="allow")

    name: str
    """The judge, followed by the condition unless that is plain. No two rows share it."""
    items: int
    papers: int
    repeats: int = 1
    unfinished: int = 0
    """Items with an `error` or a missing presentation."""
    both_orders: Estimate | None = None
    both_orders_answered: Estimate | None = None
    per_order: Estimate | None = None
    pointwise: Estimate | None = None
    located: Estimate | None = None
    """`locate`: the review names the planted flaw and blocks the tampered design, but not the original."""
    locate: LocateScores | None = None
    twins: Estimate | None = None
    twin_pairs: int = 0
    on_valid: ValidAccuracy | None = None
    """With validation labels: the design-weighted accuracy on the items found valid."""
    first_pick_rate: float | None = None
    flip_rate: float | None = None
    ties: int = 0
    declined_both: int = 0
    declined_one: int = 0
    statuses: dict[Status, int] = Field(default_factory=dict)
    cost: float | None = None
    """US dollars for all of the row's judgments, where every price is known."""
    mean_output_tokens: float | None = None
    rank: Rank | None = None
    flags: list[Flag] = Field(default_factory=list)

    @property
    def headline(self) -> Estimate | None:
        return getattr(self, PROTOCOLS[self.protocol].headline.field, None)


class Difference(BaseModel):
    """The headline of the row named `first`, less that of `second`, on the items that they are ranked on."""

    first: str
    second: str
    items: int
    difference: Estimate


class Effect(BaseModel):
    """What a condition changed for one judge, against its plain condition on the same items."""

    judge: str
    name: str
    against: str
    varied: Literal["protocol", "hint", "effort", "repeat"]
    items: int
    errors: float
    """Items that `against` got wrong. With repeats, this and the next two are expected counts."""
    recovered: float
    introduced: float
    difference: Estimate


class Against(BaseModel):
    """The row named `name` less the row named `reference`, on the items that both finished."""

    judge: str
    name: str
    reference: str
    items: int
    difference: Estimate
    newly_missed: list[str]
    newly_solved: list[str]
    detectable: float | None
    """The smallest difference that these items show four times in five. None if they can show none."""
    dropped: bool
    """With `fail_on_drop`: it is lower by at least that much, and the interval excludes zero."""


class Leaderboard(BaseModel):
    judges: list[Row]
    differences: list[Difference] = []
    effects: list[Effect] = []
    against: list[Against] = []
    easy_left_out: int = 0
    unjudged: int = 0
    """Items of the set, twins aside, that no judge has a judgment of."""
    seed: int = 0
    resamples: int

    def __repr__(self) -> str:
        from tamperlab.scoring.notebook import as_text

        return as_text(self, self._remark())

    __str__ = __repr__

    def _repr_html_(self) -> str:
        from tamperlab.scoring.notebook import as_html

        return as_html(self, self._remark())

    def _remark(self) -> str:
        return ""
