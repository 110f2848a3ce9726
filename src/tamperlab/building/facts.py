"""From a paper to its experiments, and from an experiment to its fact set."""

from typing import Literal

from pydantic import BaseModel

from tamperlab.building.checks import SourcePaper, repeated
from tamperlab.building.gates import FACTS
from tamperlab.building.journal import Discarded, Try, Workshop
from tamperlab.building.repair import gated, objections
from tamperlab.building.voting import GateResult

# Below this the writer would have to invent design choices to fill a proposal.
FEWEST_STATED = 10


class Experiment(BaseModel, title="Experiment"):
    name: str
    where: str
    claim: str


class Experiments(BaseModel, title="Experiments"):
    experiments: list[Experiment]
    why_no_more: str


class Fact(BaseModel, title="Fact"):
    id: str
    state: Literal["stated", "unspecified", "conflicting"]
    statement: str
    quote: str


class FactSet(BaseModel, title="FactSet"):
    background: str
    claim: str
    facts: list[Fact]
    other_experiments: list[str]

    @property
    def stated(self) -> list[Fact]:
        return [fact for fact in self.facts if fact.state == "stated"]

    def listing(self, *, quotes: bool = False) -> str:
        lines = [
            f"{fact.id} [{fact.state}] {fact.statement}"
            + (f"\n    quote: {fact.quote}" if quotes and fact.quote else "")
            for fact in self.facts
        ]
        return "\n".join([f"Background: {self.background}", f"Claim: {self.claim}", *lines])


class FactRepair(BaseModel, title="Corrections"):
    background: str | None
    claim: str | None
    put: list[Fact]
    remove: list[str]


async def choose_experiments(source: SourcePaper, shop: Workshop) -> list[Experiment]:
    with shop.step("choose", source.paper.id) as (crew, step):
        most = shop.recipe.per_paper
        chosen = await crew.write("choose", Experiments, paper=source.paper.text, most=most)
        step.tries.append(Try(draft=chosen.model_dump()))
        if not chosen.experiments:
            raise Discarded("no experiment", chosen.why_no_more)
        return chosen.experiments[:most]


async def extract_facts(experiment: Experiment, source: SourcePaper, shop: Workshop, unit: str) -> FactSet:
    paper = source.paper.text
    with shop.step("facts", unit) as (crew, step):

        async def repair(draft: FactSet, failures: list[GateResult]) -> FactSet:
            corrections = await crew.write(
                "facts_repair",
                FactRepair,
                paper=paper,
                facts=draft.listing(quotes=True),
                objections=objections(failures),
            )
            return _corrected(draft, corrections)

        return await gated(
            await crew.write("facts", FactSet, paper=paper, experiment=experiment),
            crew,
            step,
            check=lambda draft: _problems(draft, source),
            gates=FACTS.gates,
            material=lambda draft: {"paper": paper, "facts": draft.listing(quotes=True)},
            repair=repair,
        )


def _problems(draft: FactSet, source: SourcePaper) -> list[str]:
    if len(draft.stated) < FEWEST_STATED:
        raise Discarded("thin", f"{len(draft.stated)} stated facts; a proposal needs {FEWEST_STATED}")
    return [f"The id {name} is used twice." for name in repeated([fact.id for fact in draft.facts])] + [
        f"The quote of {fact.id} is not in the paper word for word: {fact.quote!r}."
        for fact in draft.stated
        if not source.quotable.find(fact.quote)
    ]


def _corrected(draft: FactSet, corrections: FactRepair) -> FactSet:
    facts = {fact.id: fact for fact in draft.facts if fact.id not in corrections.remove}
    return FactSet(
        background=corrections.background or draft.background,
        claim=corrections.claim or draft.claim,
        facts=list((facts | {fact.id: fact for fact in corrections.put}).values()),
        other_experiments=draft.other_experiments,
    )
