"""Running several gates on one candidate, or on an item from any set."""

from collections.abc import Sequence

from tamperlab.building.crew import Crew, Recipe
from tamperlab.building.gates import PAIR_GATES
from tamperlab.building.voting import Gate, GateResult, Material, run_gate
from tamperlab.items.item import Item
from tamperlab.models.fanout import all_of
from tamperlab.models.request import Asker


async def run_gates(
    gates: Sequence[Gate], material: Material, crew: Crew, *, purpose: str = "gate"
) -> list[GateResult]:
    """All at once, so that one repair can answer every objection."""
    return await all_of(range(len(gates)), lambda turn: run_gate(gates[turn], material, crew, purpose, turn))


def material_of(item: Item) -> dict[str, str]:
    return {
        "context": item.context,
        "original": item.original,
        "tampered": item.tampered,
        "flaw": item.flaw or "",
    }


async def regate(client: Asker, item: Item, checkers: Sequence[str], seed: int) -> list[GateResult]:
    """G3 to G5 with one fresh vote from each checker. Without a flaw description, G4 is undecided."""
    recipe = Recipe(writer=checkers[0], checkers=tuple(checkers), admission_votes=len(checkers), seed=seed)
    gates = [gate for gate in PAIR_GATES if item.flaw or "flaw" not in gate.sees]
    crew = Crew(client, recipe, item.id, stand_ins=False)
    results = await run_gates(gates, material_of(item), crew, purpose="audit")
    skipped = [
        GateResult(gate=gate.name, outcome="undecided", reasons=["the item has no flaw description"])
        for gate in PAIR_GATES
        if gate not in gates
    ]
    return sorted(results + skipped, key=lambda result: result.gate)
