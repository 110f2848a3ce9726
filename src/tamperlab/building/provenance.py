"""What an item says of its own making. It holds verdicts and counts, never a checker's words or a quote."""

from collections.abc import Collection
from typing import Any

from tamperlab.building.journal import Step, Workshop
from tamperlab.items.edits import share_changed
from tamperlab.items.gated import GATED, seal
from tamperlab.items.item import Item
from tamperlab.items.provenance import Provenance, with_provenance
from tamperlab.models.meter import Used
from tamperlab.papers.paper import Paper


def stamped(item: Item, paper: Paper, shop: Workshop, lineage: Collection[str], notes: Provenance) -> Item:
    """`lineage` names the units that the item came through, from its experiment on."""
    recipe = shop.recipe
    steps = [step for step in shop.journal.steps if step.unit in lineage and step.outcome == "passed"]
    gates = [gate for step in steps for gate in _gates(step)]
    voters = {checker for gate in gates for checker in gate.get("checkers", ())}
    made = Provenance(
        origin=GATED,
        seal=seal(item),
        **paper.model_dump(include={"title", "authors", "venue", "year", "licence", "arxiv_id"}),
        models={"writer": recipe.writer, "checkers": [name for name in recipe.checkers if name in voters]},
        share_changed=round(share_changed(item.original, item.tampered), 4),
        gates=gates,
        usage=Used.total(used for step in steps for used in step.replies.values()).model_dump(),
    )
    return with_provenance(with_provenance(item, made), notes)


def _gates(step: Step) -> list[dict[str, Any]]:
    repaired = {result.gate for tried in step.tries for result in tried.gates if result.outcome == "failed"}
    gates = []
    for result in step.tries[-1].gates:
        gate = {"stage": step.stage, "gate": result.gate, "repaired": result.gate in repaired}
        if result.votes:
            gate["votes"] = [vote.outcome for vote in result.votes]
            gate["checkers"] = [vote.checker for vote in result.votes]
        if unaided := [vote.solved_unaided for vote in result.votes if vote.solved_unaided is not None]:
            gate["solved_unaided"] = unaided
        gates.append(gate)
    return gates
