"""Reviews as the user gets them: every quote is the design's own text, at a place that code found."""

from collections.abc import Iterable, Sequence
from typing import Literal

from pydantic import BaseModel, PrivateAttr, SerializeAsAny

from tamperlab.errors import InputError
from tamperlab.models.spending import Spending
from tamperlab.protocols.reviewer import SEVERITIES, Severity, at_least
from tamperlab.review.designs import Design, Passage

Status = Literal[
    "answered", "declined", "truncated", "unreadable", "too_long", "pending", "error", "skipped", "unchanged"
]
UNDECIDED = "the model first chooses from a map of these files"
_NAMED = 12


def some(files: Sequence[str]) -> str:
    more = len(files) - _NAMED
    return ", ".join(files[:_NAMED]) + (f" and {more:,} more, which --json lists" if more > 0 else "")


def by_reason(files: Iterable[tuple[str, str]]) -> dict[str, str]:
    """For each reason, the first few files that have it."""
    groups: dict[str, list[str]] = {}
    for file, reason in files:
        groups.setdefault(reason, []).append(file)
    return {reason: some(names) for reason, names in groups.items()}


class Finding(BaseModel):
    id: str
    title: str
    category: str
    severity: Severity
    passage: Passage | None
    """None where the finding is about something missing, or its quote is not in the design."""
    missing: str | None
    false_result: str
    fix: str
    defence: str | None
    """The authors' best defence, and `ruling`, why the finding survived it. None if it was not challenged."""
    ruling: str | None
    accepted: str | None = None
    """The reason given in the file of accepted findings."""
    file: str | None = None
    """The passage's file or, with no passage, the one that the model named."""
    plan_passage: Passage | None = None
    """What the plan says, where the code departs from it."""
    claim: str | None = None
    """Which claim it bears on, where there are several."""
    origin: Literal["new", "old"] | None = None
    """With `diff`: whether the branch brought the fault in."""

    @property
    def counts(self) -> bool:
        """Whether it can fail a check."""
        return self.accepted is None and self.origin != "old"


class Unread(BaseModel):
    file: str
    reason: str


class Review(BaseModel):
    file: str
    model: str
    status: Status
    verdict: Literal["blocked", "no_blocking_flaw_found", "cannot_assess", "not_reviewed"] = "not_reviewed"
    detail: str | None = None
    claim: str | None = None
    findings: list[Finding] = []
    challenged: bool = False
    dropped: int = 0
    """How many findings did not survive the challenge."""
    warnings: list[str] = []
    further_claims: list[str] = []
    read: list[str] = []
    not_read: list[Unread] = []
    _texts: list[Design] = PrivateAttr(default_factory=list)

    @property
    def texts(self) -> list[Design]:
        """What was read, the plan first. It is no part of the JSON."""
        return self._texts

    def keep(self, texts: Sequence[Design]) -> None:
        self._texts = list(texts)

    @property
    def is_settled(self) -> bool:
        """Whether the design was assessed, or had no change to assess."""
        return self.verdict in ("blocked", "no_blocking_flaw_found") or self.status == "unchanged"


class ReviewSpending(Spending):
    """Every call can come back and still leave a design unassessed."""

    unassessed: int = 0

    @property
    def state(self) -> Literal["done", "dry_run", "waiting", "incomplete"]:
        return "incomplete" if self.unassessed and super().state == "done" else super().state


class Reviews(BaseModel):
    reviews: list[Review]
    spending: SerializeAsAny[Spending]

    def reach(self, threshold: Severity) -> bool:
        """Whether a finding that counts is at least this severe, or an unassessed design could hold one."""
        return self.outcome(threshold) != "passed"

    def outcome(self, fail_on: Severity | None = None) -> Literal["passed", "failed", "unfinished"]:
        """The rule of `review --fail-on`. A design that was not assessed never passes."""
        if fail_on and fail_on not in SEVERITIES:
            raise InputError(f"{fail_on!r} is no severity. Give one of {', '.join(SEVERITIES)}.")
        findings = (finding for review in self.reviews for finding in review.findings)
        if fail_on and any(found.counts and at_least(found.severity, fail_on) for found in findings):
            return "failed"
        # A pilot is a finished job, but it must not pass a gate for the designs that it skipped.
        done = (review.is_settled or (review.status == "skipped" and not fail_on) for review in self.reviews)
        return "passed" if all(done) else "unfinished"
