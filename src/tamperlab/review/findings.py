"""Reviews as the user gets them: every quote is the design's own text, at a place that code found."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from tamperlab.items.categories import CATEGORIES
from tamperlab.models.request import Asker, Request
from tamperlab.models.spending import Spending
from tamperlab.models.structured import Unusable
from tamperlab.protocols.reviewer import SEVERITIES, Challenged, Severity, at_least, challenge, hunt
from tamperlab.review.designs import Design, Passage, vetted
from tamperlab.seeding import digest

Status = Literal["answered", "declined", "truncated", "unreadable", "too_long", "pending", "error", "skipped"]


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


class Review(BaseModel):
    file: str
    model: str
    status: Status
    verdict: Literal["blocked", "no_blocking_flaw_found", "not_reviewed"] = "not_reviewed"
    detail: str | None = None
    claim: str | None = None
    findings: list[Finding] = []
    challenged: bool = False
    dropped: int = 0
    """How many findings did not survive the challenge."""
    warnings: list[str] = []


class Reviews(BaseModel):
    reviews: list[Review]
    spending: Spending

    def reach(self, threshold: Severity) -> bool:
        """Whether a finding that has not been accepted is at least this severe."""
        findings = (finding for review in self.reviews for finding in review.findings)
        return any(at_least(found.severity, threshold) and found.accepted is None for found in findings)

    def outcome(self, fail_on: Severity | None = None) -> Literal["passed", "failed", "unfinished"]:
        """The rule of `review --fail-on`. A design that was not reviewed never passes."""
        if fail_on and self.reach(fail_on):
            return "failed"
        # A pilot is a finished job, but it must not pass a gate for the designs that it skipped.
        finished = ("answered",) if fail_on else ("answered", "skipped")
        return "passed" if all(review.status in finished for review in self.reviews) else "unfinished"


async def review_design(
    client: Asker, model: str, design: Design, context: Design | None, *, challenged: bool
) -> Review:
    """One model's review of one design. Raises `Pending`."""
    base = Request(model, (), "review", label=design.file)
    material = [design, context] if context else [design]
    about = context.text if context else ""
    review = Review(file=design.file, model=model, status="answered", challenged=challenged)
    try:
        found = await hunt(client, base, about, design.text)
    except Unusable as error:
        return review.model_copy(update={"status": error.status, "detail": str(error)})
    review.claim = vetted(found.claim, material)
    ruled = [Challenged(n, one, one.severity, None) for n, one in enumerate(found.findings, 1)]
    try:
        if challenged:
            ruled = await challenge(client, base, about, design.text, found.findings)
    except Unusable as error:
        review.status, review.detail = error.status, f"{error} (at the challenge step)"
    review.findings = [_finding(one, one.severity, material) for one in ruled if one.severity]
    review.dropped = len(ruled) - len(review.findings)
    if review.status == "answered":
        blocked = any(finding.severity == SEVERITIES[0] for finding in review.findings)
        review.verdict = "blocked" if blocked else "no_blocking_flaw_found"
    return review


def _finding(ruled: Challenged, severity: Severity, material: Sequence[Design]) -> Finding:
    """A finding stays even if its quote is false, since hiding it would pass the design."""
    suspicion, ruling = ruled.suspicion, ruled.ruling
    quotes = [quote for quote in (suspicion.quote, ruling.quote if ruling else "") if quote.strip()]
    located = {quote: next(filter(None, (text.find(quote) for text in material)), None) for quote in quotes}
    passage = next(filter(None, located.values()), None)
    invented = [quote for quote, place in located.items() if not place]

    def checked(prose: str) -> str:
        return vetted(prose, material, invented)

    category = suspicion.category if suspicion.category in CATEGORIES else "other"
    anchor = passage.quote.split() if passage else suspicion.missing or suspicion.title
    return Finding(
        id=digest(material[0].file, category, anchor)[:8],
        title=checked(suspicion.title),
        category=category,
        severity=severity,
        passage=passage,
        missing=checked(suspicion.missing) or None,
        false_result=checked(suspicion.false_result),
        fix=vetted(suspicion.fix, material, invented, proposes=True),
        defence=checked(ruling.defence) if ruling else None,
        ruling=checked(ruling.reason) if ruling else None,
    )
