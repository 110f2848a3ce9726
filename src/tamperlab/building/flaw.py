"""Planning a flaw and editing it in: two steps, so that the change is one of method and not of style."""

from dataclasses import dataclass

from pydantic import BaseModel

from tamperlab.audit.cues import echoed
from tamperlab.building.admission import material_of
from tamperlab.building.checks import SourcePaper, pair_problems
from tamperlab.building.facts import FactSet
from tamperlab.building.gates import FLAW, G5
from tamperlab.building.journal import Discarded, Workshop
from tamperlab.building.proposal import Proposal, Replacement, as_edits
from tamperlab.building.repair import CODE_CHECKS, gated, objections
from tamperlab.building.voting import GateResult
from tamperlab.building.wording import least_telling
from tamperlab.items.categories import CATEGORIES
from tamperlab.items.edits import EditError, apply_edits
from tamperlab.items.item import Item
from tamperlab.items.quotes import Quotable
from tamperlab.seeding import pick, shuffled

LENGTHS = ("lengthen", "shorten", "keep")
OFFERED = 3
# These are wrong under any claim, so no second context can make them the sounder design.
WITHOUT_TWIN = ("data_leakage", "selection_bias")


@dataclass(frozen=True)
class Original:
    id: str
    source: SourcePaper
    facts: FactSet
    text: Proposal


@dataclass(frozen=True)
class Brief:
    """What the planner is asked for."""

    unit: str
    categories: list[str]
    length: str
    twinnable: bool = False
    solved: str | None = None
    """For hardening: the earlier flaws, and the reasons by which the panel found them."""


class FlawPlan(BaseModel, title="Plan"):
    argument: str
    category: str | None
    fact_id: str
    passage: str
    change: str
    flaw: str


class Edits(BaseModel, title="Edits"):
    edits: list[Replacement]


class Wordings(Edits, title="Wordings"):
    other_wordings: list[list[Replacement]] = []


class Candidate(BaseModel):
    plan: FlawPlan
    edits: list[Replacement]


def briefs(original_id: str, flaws: int, twins: bool, seed: int) -> list[Brief]:
    """Each flaw of one original starts from other categories and aims at another length."""
    order = shuffled(CATEGORIES, seed, original_id)
    first_length = LENGTHS.index(pick(LENGTHS, seed, original_id, "length"))
    planned = [
        Brief(
            unit=f"{original_id}{'abcdefgh'[number]}",
            categories=[order[(number * OFFERED + place) % len(order)] for place in range(OFFERED)],
            length=LENGTHS[(first_length + number) % len(LENGTHS)],
        )
        for number in range(flaws)
    ]
    if twins:
        possible = [category for category in reversed(order) if category not in WITHOUT_TWIN]
        length = LENGTHS[first_length - 1]
        planned.append(Brief(f"{original_id}t", possible, length, twinnable=True))
    return planned


async def plant_flaw(original: Original, brief: Brief, shop: Workshop) -> Item:
    with shop.step("harden" if brief.solved else "flaw", brief.unit) as (crew, step):

        async def plan(earlier: Candidate | None = None, complaints: str | None = None) -> FlawPlan:
            planned = await crew.write(
                "plan",
                FlawPlan,
                facts=original.facts.listing(),
                other_experiments="\n".join(f"- {other}" for other in original.facts.other_experiments),
                text=original.text,
                brief=brief,
                meanings=CATEGORIES,
                earlier=earlier and earlier.model_dump_json(indent=1),
                objections=complaints,
            )
            if planned.category is None:
                raise Discarded("no flaw", planned.argument)
            return planned

        async def edit(
            plan: FlawPlan, earlier: Candidate | None = None, complaints: str | None = None
        ) -> Candidate:
            if _plan_problems(plan, original):
                return Candidate(plan=plan, edits=[])
            edited = await crew.write(
                "edit",
                Wordings,
                proposal=original.text.proposal,
                passage=plan.passage,
                change=plan.change,
                terms=sorted(echoed(original.text.context, original.text.context)),
                earlier=earlier and Edits(edits=earlier.edits).model_dump_json(indent=1),
                objections=complaints,
            )
            drafts = [Candidate(plan=plan, edits=edits) for edits in (edited.edits, *edited.other_wordings)]
            usable = [draft for draft in drafts if not _edit_problems(draft, original)]
            if not usable:
                return drafts[0]
            return usable[least_telling([_item(draft, original, brief) for draft in usable])]

        async def repair(draft: Candidate, failures: list[GateResult]) -> Candidate:
            wording_only = {failure.gate for failure in failures} <= {CODE_CHECKS, G5.name}
            if wording_only and not _plan_problems(draft.plan, original):
                return await edit(draft.plan, draft, objections(failures))
            return await edit(await plan(draft, objections(failures)))

        admitted = await gated(
            await edit(await plan()),
            crew,
            step,
            check=lambda draft: _plan_problems(draft.plan, original) or _edit_problems(draft, original),
            gates=FLAW.gates,
            material=lambda draft: (
                material_of(_item(draft, original, brief)) | {"paper": original.source.paper.text}
            ),
            repair=repair,
        )
    return _item(admitted, original, brief)


def _item(draft: Candidate, original: Original, brief: Brief) -> Item:
    return Item(
        id=brief.unit,
        paper_id=original.source.paper.id,
        context=original.text.context,
        original=original.text.proposal,
        tampered=apply_edits(original.text.proposal, as_edits(draft.edits)),
        flaw=draft.plan.flaw,
        category=draft.plan.category,
        edits=as_edits(draft.edits),
    )


def _plan_problems(plan: FlawPlan, original: Original) -> list[str]:
    problems = [f"In `flaw`: {trace}" for trace in original.source.traces(plan.flaw)]
    if not plan.flaw.strip():
        problems.append("`flaw` is empty.")
    if plan.category not in CATEGORIES:
        problems.append(f"`category` must be one of {', '.join(CATEGORIES)}.")
    if plan.fact_id not in {fact.id for fact in original.facts.stated}:
        problems.append(f"`fact_id` {plan.fact_id!r} is not a stated fact, so a change has no ground truth.")
    if not Quotable(original.text.proposal).find(plan.passage):
        problems.append("`passage` is not in the proposal word for word.")
    return problems


def _edit_problems(draft: Candidate, original: Original) -> list[str]:
    text = original.text.proposal
    try:
        tampered = apply_edits(text, as_edits(draft.edits))
    except EditError as error:
        return [f"An edit cannot be made: {error}."]
    problems = pair_problems(text, tampered) + original.source.traces(tampered)
    start, end = Quotable(text).find(draft.plan.passage) or (0, 0)
    if not any(start - len(edit.find) <= text.find(edit.find) <= end for edit in draft.edits):
        problems.append("No edit touches the passage that states the fact.")
    return problems
