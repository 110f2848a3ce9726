"""From a fact set to a context and an original proposal, fixed before any flaw is thought of."""

from pydantic import BaseModel

from tamperlab.building.checks import SourcePaper
from tamperlab.building.facts import FactSet
from tamperlab.building.gates import PROPOSAL
from tamperlab.building.journal import Workshop
from tamperlab.building.repair import gated, objections
from tamperlab.building.voting import GateResult
from tamperlab.items.edits import EditError, apply_edits
from tamperlab.items.item import Edit


class Replacement(
    BaseModel, title="Replacement", json_schema_extra={"description": "Replace the one occurrence of `find`."}
):
    find: str
    replace: str


def as_edits(replacements: list[Replacement]) -> list[Edit]:
    return [Edit(find=one.find, replace=one.replace) for one in replacements]


class Proposal(BaseModel, title="Proposal"):
    context: str
    proposal: str


class Revised(Proposal):
    misplaced: list[str] = []


class Revision(BaseModel, title="Revision"):
    context_edits: list[Replacement]
    proposal_edits: list[Replacement]


async def write_proposal(facts: FactSet, source: SourcePaper, shop: Workshop, unit: str) -> Proposal:
    """The writer is not shown the paper or its quotes, so it has no sentences to copy."""
    listing = facts.listing()
    with shop.step("proposal", unit) as (crew, step):

        async def repair(draft: Revised, failures: list[GateResult]) -> Revised:
            revision = await crew.write(
                "proposal_repair", Revision, facts=listing, draft=draft, objections=objections(failures)
            )
            return _revised(draft, revision)

        written = await crew.write("proposal", Proposal, facts=listing)
        return await gated(
            Revised(context=written.context, proposal=written.proposal),
            crew,
            step,
            check=lambda draft: _problems(draft, source),
            gates=PROPOSAL.gates,
            material=lambda draft: {
                "paper": source.paper.text,
                "facts": listing,
                "context": draft.context,
                "original": draft.proposal,
            },
            repair=repair,
        )


def _problems(draft: Revised, source: SourcePaper) -> list[str]:
    parts = {"context": draft.context, "proposal": draft.proposal}
    return draft.misplaced + [
        f"In the {name}: {problem}"
        for name, text in parts.items()
        for problem in (source.traces(text) if text.strip() else ["It is empty."])
    ]


def _revised(draft: Revised, revision: Revision) -> Revised:
    try:
        return Revised(
            context=apply_edits(draft.context, as_edits(revision.context_edits)),
            proposal=apply_edits(draft.proposal, as_edits(revision.proposal_edits)),
        )
    except EditError as error:
        problem = f"None of these edits was made, because {error}. Send them again: {revision.model_dump()}"
        return Revised(context=draft.context, proposal=draft.proposal, misplaced=[problem])
