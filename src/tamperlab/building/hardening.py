"""Trying an item on a panel, and gating a survivor once more."""

from dataclasses import dataclass

from tamperlab.building.admission import material_of, run_gates
from tamperlab.building.checks import SourcePaper
from tamperlab.building.gates import ADMISSION_GATES
from tamperlab.building.journal import Discarded, Try, Workshop
from tamperlab.building.repair import discard
from tamperlab.items.item import Item
from tamperlab.models.reasoning import without_thinking
from tamperlab.models.request import Pending
from tamperlab.protocols.asking import ask_in_both_orders
from tamperlab.protocols.pairwise import PairJudgment, Pairwise

PANEL_PURPOSE = "build:panel"


@dataclass(frozen=True)
class PanelResult:
    """A member that gave no verdict has neither solved the item nor been fooled by it."""

    solved_by: list[str]
    fooled: list[str]
    reasons: list[str]


async def ask_panel(item: Item, shop: Workshop) -> PanelResult:
    """Raises `Discarded` if no member solved the item and none was fooled."""
    panel = shop.recipe.panel
    with shop.step("panel", item.id) as (crew, step):
        said: dict[str, list[PairJudgment]] = {model: [] for model in panel}
        for trial, result in await ask_in_both_orders(crew.client, item, panel, Pairwise(), PANEL_PURPOSE):
            if isinstance(result, Pending):
                raise result
            said[trial.judge].append(result)
        solved_by = [model for model in panel if all(one.right for one in said[model])]
        fooled = [model for model in panel if any(one.choice and not one.right for one in said[model])]
        step.tries.append(Try(draft={"solved_by": solved_by, "fooled": fooled}))
        if not solved_by and not fooled:
            causes = {f"{model}: {one.status}" for model in panel for one in said[model] if not one.choice}
            raise Discarded("reply", f"no verdict from the panel ({'; '.join(sorted(causes))})")
        if not fooled:
            step.outcome = "solved"
    return PanelResult(solved_by, fooled, [without_thinking(said[m][0].response or "") for m in solved_by])


async def gate_survivor(item: Item, source: SourcePaper, shop: Workshop) -> None:
    """An invalid item is the cheapest way to fool a panel, and retrying selects for the gates' mistakes.

    So the votes are fresh, the checkers are told nothing of the panel, and there is no repair.
    """
    with shop.step("regate", item.id) as (crew, step):
        material = material_of(item) | {"paper": source.paper.text}
        results = await run_gates(ADMISSION_GATES, material, crew, purpose="regate")
        step.tries.append(Try(draft={"flaw": item.flaw}, gates=results))
        for result in results:
            if result.outcome != "passed":
                raise discard(result)
