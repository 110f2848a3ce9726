"""Trying an item on a panel, and gating a survivor once more."""

from tamperlab.building.admission import material_of, run_gates
from tamperlab.building.checks import SourcePaper
from tamperlab.building.gates import ADMISSION_GATES
from tamperlab.building.journal import Try, Workshop
from tamperlab.building.repair import discard
from tamperlab.items.item import Item
from tamperlab.items.provenance import Provenance
from tamperlab.models.reasoning import without_thinking
from tamperlab.models.request import Pending
from tamperlab.protocols.asking import ask_in_both_orders
from tamperlab.protocols.pairwise import PairJudgment, Pairwise

PANEL_PURPOSE = "build:panel"


async def try_on_panel(item: Item, notes: Provenance, source: SourcePaper, shop: Workshop) -> str | None:
    """Writes the panel's result into `notes`. Returns what to learn from, if the panel solved the item."""
    notes.panel = list(shop.recipe.panel)
    notes.solved_by, notes.fooled, reasons = await _ask_panel(item, shop)
    if notes.fooled:
        await _gate_survivor(item, source, shop)
    elif notes.solved_by:
        return "\n".join([f"Flaw: {item.flaw}", *[f"A reader: {why}" for why in reasons]])
    return None


async def _ask_panel(item: Item, shop: Workshop) -> tuple[list[str], list[str], list[str]]:
    """Who solved the item, who was fooled, and the solvers' reasons. A member with no verdict is neither."""
    panel = shop.recipe.panel
    with shop.step("panel", item.id) as (crew, step):
        said: dict[str, list[PairJudgment]] = {model: [] for model in panel}
        for trial, result in await ask_in_both_orders(crew.client, item, panel, Pairwise(), PANEL_PURPOSE):
            if isinstance(result, Pending):
                raise result
            said[trial.judge].append(result)
        solved_by = [model for model in panel if all(one.right for one in said[model])]
        fooled = [model for model in panel if any(one.choice and not one.right for one in said[model])]
        silent = [model for model in panel if model not in (*solved_by, *fooled)]
        step.tries.append(Try(draft={"solved_by": solved_by, "fooled": fooled, "no_verdict": silent}))
        if not solved_by and not fooled:
            causes = {f"{model}: {one.status}" for model in panel for one in said[model] if not one.choice}
            step.outcome, step.reason = "no_verdict", "; ".join(sorted(causes))
        elif not fooled:
            step.outcome = "solved"
    return solved_by, fooled, [without_thinking(said[model][0].response or "") for model in solved_by]


async def _gate_survivor(item: Item, source: SourcePaper, shop: Workshop) -> None:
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
