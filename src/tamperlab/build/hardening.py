"""Trying an item on a panel, and gating a survivor once more."""

from dataclasses import dataclass, replace
from typing import get_args

from tamperlab.build.admission import material_of, run_gates
from tamperlab.build.checks import Source
from tamperlab.build.gates import ADMISSION_GATES
from tamperlab.build.journal import Try, Workshop
from tamperlab.build.repair import discard
from tamperlab.items.item import Item
from tamperlab.judging.pairwise import pairwise_request
from tamperlab.judging.records import Order
from tamperlab.judging.verdicts import read_pick, without_thinking
from tamperlab.models.fanout import all_of
from tamperlab.models.request import TooLong


@dataclass(frozen=True)
class PanelResult:
    solved_by: list[str]
    solved: bool
    """By every member, in both orders."""
    reasons: list[str]


async def ask_panel(item: Item, shop: Workshop) -> PanelResult:
    panel = shop.recipe.panel
    seats: list[tuple[str, Order]] = [(model, order) for model in panel for order in get_args(Order)]
    with shop.step("panel", item.id) as (crew, step):

        async def reason_if_right(seat: tuple[str, Order]) -> str | None:
            model, order = seat
            try:
                reply = await crew.client.ask(
                    replace(pairwise_request(item, order, model), purpose="build:panel")
                )
            except TooLong:
                return None
            right = "first" if order == "original_first" else "second"
            return without_thinking(reply.text) if read_pick(reply)["choice"] == right else None

        reasons = dict(zip(seats, await all_of(seats, reason_if_right), strict=True))
        solved_by = [model for model in panel if all(reasons[model, order] for order in get_args(Order))]
        step.tries.append(Try(draft={"solved_by": solved_by}))
        solved = len(solved_by) == len(panel)
        if solved:
            step.outcome = "solved"
    return PanelResult(solved_by, solved, [reasons[model, "original_first"] or "" for model in solved_by])


async def gate_survivor(item: Item, source: Source, shop: Workshop) -> None:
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
