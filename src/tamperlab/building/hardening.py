"""Trying an item on a panel, and gating a survivor once more."""

from dataclasses import dataclass, replace
from typing import get_args

from tamperlab.building.admission import material_of, run_gates
from tamperlab.building.checks import SourcePaper
from tamperlab.building.gates import ADMISSION_GATES
from tamperlab.building.journal import Discarded, Try, Workshop
from tamperlab.building.repair import discard
from tamperlab.items.item import Item
from tamperlab.models.fanout import all_of
from tamperlab.models.reasoning import without_thinking
from tamperlab.models.request import TooLong
from tamperlab.protocols.pairwise import pairwise_request
from tamperlab.protocols.records import Order
from tamperlab.protocols.verdicts import read_pick


@dataclass(frozen=True)
class PanelResult:
    """A member that gave no verdict has neither solved the item nor been fooled by it."""

    solved_by: list[str]
    fooled: list[str]
    reasons: list[str]


async def ask_panel(item: Item, shop: Workshop) -> PanelResult:
    """Raises `Discarded` if no member solved the item and none was fooled."""
    panel = shop.recipe.panel
    seats: list[tuple[str, Order]] = [(model, order) for model in panel for order in get_args(Order)]
    with shop.step("panel", item.id) as (crew, step):

        async def judge(seat: tuple[str, Order]) -> tuple[bool | None, str]:
            model, order = seat
            request = replace(pairwise_request(item, order, model), purpose="build:panel")
            try:
                read = read_pick(await crew.client.ask(request))
            except TooLong:
                return None, "too_long"
            if read["status"] != "answered":
                return None, read["status"]
            right = "first" if order == "original_first" else "second"
            return read["choice"] == right, without_thinking(read["response"])

        said = dict(zip(seats, await all_of(seats, judge), strict=True))
        right = {model: {said[model, order][0] for order in get_args(Order)} for model in panel}
        solved_by = [model for model in panel if right[model] == {True}]
        fooled = [model for model in panel if False in right[model]]
        step.tries.append(Try(draft={"solved_by": solved_by, "fooled": fooled}))
        if not solved_by and not fooled:
            causes = {f"{model}: {text}" for (model, _), (hit, text) in said.items() if hit is None}
            raise Discarded("reply", f"no verdict from the panel ({'; '.join(sorted(causes))})")
        if not fooled:
            step.outcome = "solved"
    return PanelResult(solved_by, fooled, [said[model, "original_first"][1] for model in solved_by])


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
