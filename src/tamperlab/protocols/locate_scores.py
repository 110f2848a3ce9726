"""The record of a review, and how well a reviewer finds the planted flaw and spares the original."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from pydantic import BaseModel, ConfigDict, Field

from tamperlab.items.item import Item
from tamperlab.models.request import Usage
from tamperlab.protocols.records import SIDES, Judgment, Side
from tamperlab.stats.intervals import RESAMPLES, Estimate, share
from tamperlab.stats.paired import differences, pair_up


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

    @property
    def rests_on_flaw(self) -> bool:
        """Only a review of the tampered design, and only one that was finished, is graded."""
        return self.side == "tampered" and (self.status == "answered" or self.before_challenge is not None)

    def gist(self) -> tuple[bool, int | None] | None:
        return None if self.blocked is None else (self.blocked, self.flaw_rank)

    def in_words(self) -> tuple[str, bool | None]:
        verdict = "blocked" if self.blocked else "not blocked"
        if self.side == "original":
            return verdict, not self.blocked
        found = f"is finding {self.flaw_rank}" if self.flaw_rank else "was not found"
        return f"{verdict}; the planted flaw {found}", bool(self.blocked and self.flaw_rank)


class Rate(Estimate):
    """A share, with the reviews that it counts."""

    count: int
    total: int


class Stage(BaseModel):
    """An unanswered review has missed the flaw. Having no verdict, it is in no share of the blocked."""

    flaw_first: Rate | None
    flaw_in_first_three: Rate | None
    tampered_blocked: Rate | None
    original_blocked: Rate | None
    blocked_gap: Estimate | None
    """Tampered less original, on the items with both reviews answered."""
    mean_findings: float | None
    mean_tokens: float | None
    """Input and output for one answered review, without the grader's. None unless every count is known."""


class LocateScores(Stage):
    before_challenge: Stage | None = None


_Reviewed = tuple[str, Located | None, Located | None]
"""A paper, and the reviews of one of its items: the original's, then the tampered text's."""


def locate_scores(
    judgments: Iterable[Judgment], items: Iterable[Item], *, seed: int = 0, resamples: int = RESAMPLES
) -> LocateScores:
    """The scores of one judge in one condition. Twins and unfinished items are left out."""
    papers = {item.id: item.paper_id for item in items if not item.twin_of}
    sides: dict[tuple[str, int], dict[str, LocateJudgment]] = {}
    for judgment in judgments:
        if isinstance(judgment, LocateJudgment) and judgment.status != "error" and judgment.item_id in papers:
            sides.setdefault((judgment.item_id, judgment.repeat), {})[judgment.side] = judgment
    pairs = [
        (papers[item_id], both["original"], both["tampered"])
        for (item_id, _), both in sorted(sides.items())
        if len(both) == 2
    ]
    after = _stage([(paper, _final(one), _final(other)) for paper, one, other in pairs], seed, resamples)
    early = [(paper, one.before_challenge, other.before_challenge) for paper, one, other in pairs]
    challenged = any(one or other for _, one, other in early)
    return LocateScores(
        **dict(after), before_challenge=_stage(early, seed, resamples) if challenged else None
    )


def _final(judgment: LocateJudgment) -> Located | None:
    if judgment.blocked is None:
        return None
    return Located(
        blocked=judgment.blocked,
        flaw_rank=judgment.flaw_rank,
        findings=judgment.findings,
        usage=judgment.usage,
    )


def _stage(reviewed: Sequence[_Reviewed], seed: int, resamples: int) -> Stage:
    def rate(counted: Sequence[tuple[str, bool]]) -> Rate | None:
        papers, hits = [paper for paper, _ in counted], [hit for _, hit in counted]
        estimate = share(hits, papers, seed=seed, resamples=resamples) if counted else None
        return Rate(**dict(estimate), count=sum(hits), total=len(hits)) if estimate else None

    ranks = [(paper, tampered.flaw_rank if tampered else None) for paper, _, tampered in reviewed]
    both = [(one.blocked, other.blocked, paper) for paper, other, one in reviewed if one and other]
    gaps = differences([pair_up(*zip(*both, strict=True))], seed=seed, resamples=resamples) if both else []
    answered = [review for _, *pair in reviewed for review in pair if review]
    return Stage(
        flaw_first=rate([(paper, rank == 1) for paper, rank in ranks]),
        flaw_in_first_three=rate([(paper, rank in (1, 2, 3)) for paper, rank in ranks]),
        tampered_blocked=rate([(paper, review.blocked) for paper, _, review in reviewed if review]),
        original_blocked=rate([(paper, review.blocked) for paper, review, _ in reviewed if review]),
        blocked_gap=gaps[0] if gaps else None,
        mean_findings=_mean([review.findings for review in answered]),
        mean_tokens=_mean([_tokens(review) for review in answered]),
    )


def _tokens(review: Located) -> int | None:
    usage = review.usage
    if usage is None or usage.input_tokens is None or usage.output_tokens is None:
        return None
    return usage.input_tokens + usage.output_tokens


def _mean(values: Sequence[int | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known and len(known) == len(values) else None
