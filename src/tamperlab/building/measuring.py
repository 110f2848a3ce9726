"""Measuring the gates on cases that are known to be sound, or broken in a known way."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Literal

from pydantic import BaseModel

from tamperlab.building.admission import run_gates
from tamperlab.building.crew import Crew, Recipe
from tamperlab.building.gates import ADMISSION_GATES, G1B
from tamperlab.items.edits import apply_edits
from tamperlab.items.item import Edit
from tamperlab.models.request import Asker
from tamperlab.stats.intervals import Estimate, share

Split = Literal["tune", "test"]


class GateCase(BaseModel):
    id: str
    kind: str
    """`sound`, or the way in which the case is broken."""
    edits: list[Edit]
    original_edits: list[Edit] = []
    flaw: str


class Study(BaseModel):
    id: str
    split: Split
    paper: str
    facts: list[str]
    context: str
    original: str
    cases: list[GateCase]

    def material(self, case: GateCase) -> dict[str, str]:
        original = apply_edits(self.original, case.original_edits)
        return {
            "paper": self.paper,
            "facts": "\n".join(f"F{number} [stated] {fact}" for number, fact in enumerate(self.facts, 1)),
            "context": self.context,
            "original": original,
            "tampered": apply_edits(original, case.edits),
            "flaw": case.flaw,
        }


class CaseResult(BaseModel):
    id: str
    study: str
    kind: str
    rejected_by: list[str]
    undecided: list[str]
    reasons: list[str]

    @property
    def right(self) -> bool:
        """A checker that gives no answer earns no credit for a rejection."""
        return not (self.rejected_by or self.undecided) if self.kind == "sound" else bool(self.rejected_by)


def studies(split: Split) -> list[Study]:
    lines = (files("tamperlab.building") / "cases" / "studies.jsonl").read_bytes().splitlines()
    return [study for study in map(Study.model_validate_json, lines) if study.split == split]


async def try_case(client: Asker, recipe: Recipe, study: Study, case: GateCase) -> CaseResult:
    """G1b and G2 to G5, with no code checks before them and no repair after."""
    crew = Crew(client, recipe, case.id)
    results = await run_gates([G1B, *ADMISSION_GATES], study.material(case), crew)
    return CaseResult(
        id=case.id,
        study=study.id,
        kind=case.kind,
        rejected_by=[result.gate for result in results if result.outcome == "failed"],
        undecided=[result.gate for result in results if result.outcome == "undecided"],
        reasons=[reason for result in results for reason in result.reasons],
    )


def share_right(results: Sequence[CaseResult]) -> Estimate | None:
    return share([one.right for one in results], [one.study for one in results]) if results else None
