"""The reviewer as protocols, so that `eval` measures it like any judge."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

from pydantic import BaseModel

from tamperlab.items.edits import changed_sentences
from tamperlab.items.item import Item
from tamperlab.models.meter import Meter
from tamperlab.models.request import Asker, Pending, Usage
from tamperlab.models.structured import Unusable, ask_grader
from tamperlab.protocols.locate_scores import Located, LocateJudgment, locate_scores
from tamperlab.protocols.protocol import Column, Protocol, Trial
from tamperlab.protocols.records import Judgment, Pair
from tamperlab.protocols.reviewer import (
    Remark,
    Severity,
    Suspicion,
    challenge,
    describe,
    hunt,
    review_plainly,
    step,
)
from tamperlab.seeding import digest, shuffled


class Matching(BaseModel, title="Grade"):
    justification: str
    matching: list[int]


class Locate(Protocol):
    """What `review` does."""

    name = "locate"
    description = (
        "the judge reviews each design alone, and is right if it names the planted flaw and blocks "
        "the tampered design but not the original"
    )
    success = "located the flaw"
    record = LocateJudgment
    headline = Column("located", "Located")
    templates: ClassVar[tuple[str, ...]] = ("material", "grade", "hunt", "severities")
    calls = None
    needs_grader = True
    has_details = True

    @property
    def prompt_hash(self) -> str:
        return digest(super().prompt_hash, self.grader)[:16]

    async def ask(self, client: Asker, trial: Trial) -> dict[str, Any]:
        try:
            return await self.review(client, trial, self.grader or "") | {"grader": self.grader}
        except _Ungraded as error:
            cure = "mend that, or name another --grader and --out; the reviews are not bought again"
            return {"status": "error", "detail": f"the grader {self.grader} gave no grade ({error}): {cure}"}

    async def review(self, client: Asker, trial: Trial, grader: str) -> dict[str, Any]:
        meter = Meter(client)
        found = await hunt(meter, trial.request(), trial.item.context, trial.shown[0])
        matching = await _grade(client, trial, grader, [describe(one) for one in found.findings])
        return _graded(found.findings, matching, claim=found.claim) | {"usage": meter.usage()}

    def is_right(self, pair: Pair) -> bool:
        original, tampered = pair[0].verdict, pair[1].verdict
        return bool(original and tampered and not original[0] and all(tampered))

    def details(
        self, judgments: Sequence[Judgment], items: Sequence[Item], seed: int, resamples: int
    ) -> dict[str, Any]:
        return {"locate": locate_scores(judgments, items, seed=seed, resamples=resamples)}


class LocateChallenge(Locate):
    """What `review --challenge` does."""

    name = "locate-challenge"
    description = "the judge reviews each design alone and then challenges its own findings"
    templates = ("material", "grade", "hunt", "challenge", "severities")

    async def review(self, client: Asker, trial: Trial, grader: str) -> dict[str, Any]:
        meter, base, context, design = Meter(client), trial.request(), trial.item.context, trial.shown[0]
        found = await hunt(meter, base, context, design)
        hunt_usage = meter.usage()
        # The challenge rewords nothing, so one grade of the hunt serves both, and the two calls share a wave.
        suspended = None
        try:
            matching = await _grade(client, trial, grader, [describe(one) for one in found.findings])
        except Pending as pending:
            suspended, matching = pending, set()
        before = _located(
            [(n, one.severity) for n, one in enumerate(found.findings, 1)], matching, hunt_usage
        )
        try:
            ruled = await challenge(meter, base, context, design, found.findings)
        except Unusable as error:
            fields: dict[str, Any] = {"status": error.status, "detail": f"{error} (at the challenge step)"}
        else:
            after = _located([(one.number, one.severity) for one in ruled if one.severity], matching, None)
            findings = [
                one.suspicion.model_dump()
                | {"planted": one.number in matching, "challenge": one.ruling and one.ruling.model_dump()}
                for one in ruled
            ]
            fields = _fields(after, {"claim": found.claim, "findings": findings})
        if suspended:
            raise suspended
        return fields | {"before_challenge": before, "usage": meter.usage()}


class LocatePlain(Locate):
    """A yardstick for the other two."""

    name = "locate-plain"
    description = "the judge reviews each design alone from one plain prompt"
    templates = ("material", "grade", "plain")

    async def review(self, client: Asker, trial: Trial, grader: str) -> dict[str, Any]:
        meter = Meter(client)
        remarks = await review_plainly(meter, trial.request(), trial.item.context, trial.shown[0])
        matching = await _grade(client, trial, grader, [remark.problem for remark in remarks])
        return _graded(remarks, matching) | {"usage": meter.usage()}


def _graded(found: Sequence[Suspicion | Remark], matching: set[int], **review: str) -> dict[str, Any]:
    located = _located([(n, one.severity) for n, one in enumerate(found, 1)], matching, None)
    findings = [one.model_dump() | {"planted": n in matching} for n, one in enumerate(found, 1)]
    return _fields(located, {**review, "findings": findings})


def _located(ranked: Sequence[tuple[int, Severity]], matching: set[int], usage: Usage | None) -> Located:
    return Located(
        blocked=any(severity == "blocking" for _, severity in ranked),
        flaw_rank=next((rank for rank, (number, _) in enumerate(ranked, 1) if number in matching), None),
        findings=len(ranked),
        usage=usage,
    )


def _fields(located: Located, review: dict[str, Any]) -> dict[str, Any]:
    return located.model_dump(exclude={"usage"}) | {
        "response": json.dumps(review, indent=1, ensure_ascii=False)
    }


class _Ungraded(Exception):
    """The grader failed, which must not count against the judge."""


async def _grade(client: Asker, trial: Trial, grader: str, findings: Sequence[str]) -> set[int]:
    """The numbers of the findings that name the planted flaw. The grader never learns their order.

    It is asked past the reviewer's meter, so its usage stays out even if it is the same model.
    """
    if trial.presentation != "tampered" or not findings:
        return set()
    order = shuffled(range(len(findings)), "grade", key=findings.__getitem__)
    removed, added = map("\n".join, changed_sentences(trial.item.original, trial.item.tampered))
    request = step(
        replace(trial.request(), model=grader, effort=None, sample=0),
        "grade",
        flaw=trial.item.flaw,
        removed=removed,
        added=added,
        findings=[findings[place] for place in order],
    )

    def check(grade: Matching) -> None:
        if not all(1 <= number <= len(order) for number in grade.matching):
            raise Unusable("unreadable", f"it named findings {grade.matching}, of {len(order)}")

    try:
        grade = await ask_grader(client, request, Matching, check)
    except Unusable as error:
        raise _Ungraded(error) from None
    return {order[number - 1] + 1 for number in grade.matching}
