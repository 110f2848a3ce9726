"""How many units entered and left each stage and gate, and what the admitted items cost."""

from collections import Counter
from collections.abc import Sequence
from typing import get_args

from pydantic import BaseModel

from tamperlab.building.corrections import Corrections
from tamperlab.building.journal import UNDECIDED, Journal, Stage, Step
from tamperlab.items.provenance import provenance_of
from tamperlab.models.meter import Used
from tamperlab.views.tables import Dots, Table, figure, table, written
from tamperlab.views.words import capitalised, counted


class StageCount(BaseModel):
    stage: str
    entered: int
    passed: int
    repaired: int
    """Of those passed, how many needed a repair."""
    solved: int
    """By the panel. Such an item is kept, and marked."""
    no_verdict: int = 0
    """From the panel. Such an item is kept too."""
    discarded: int
    waiting: int
    usage: Used


class GateCount(BaseModel):
    gate: str
    tries: int
    failed: int
    discarded: int
    undecided: int = 0
    """Of those discarded, how many for want of a majority."""


class Funnel(BaseModel):
    format: int = 1
    admitted: int
    papers: int
    """Those that gave an item."""
    stages: list[StageCount]
    gates: list[GateCount]
    categories: dict[str, int]
    variants: dict[str, int]
    lengths: dict[str, int]
    usage: Used
    per_item: dict[str, float | None]
    """All that was used, discards included, over the items admitted."""
    by_hand: Corrections = Corrections()
    """What the user changed in `items.jsonl`. The counts above are of what the gates did."""
    kept: int | None = None
    """The items that `items.jsonl` holds."""


def count_funnel(journals: Sequence[Journal]) -> Funnel:
    steps = [step for journal in journals for step in journal.steps]
    items = [item for journal in journals for item in journal.items]
    usage = Used.total(step.usage for step in steps)
    by_stage = {stage: [step for step in steps if step.stage == stage] for stage in get_args(Stage)}
    growth = [len(item.tampered.split()) - len(item.original.split()) for item in items if not item.twin_of]
    return Funnel(
        admitted=len(items),
        papers=len({item.paper_id for item in items}),
        stages=[_stage(stage, entered) for stage, entered in by_stage.items() if entered],
        gates=_gates([step for entered in by_stage.values() for step in entered]),
        categories=dict(Counter(item.category or "" for item in items).most_common()),
        variants=dict(Counter(provenance_of(item).variant or "" for item in items).most_common()),
        lengths=dict(Counter("longer" if g > 0 else "shorter" if g < 0 else "same" for g in growth)),
        usage=usage,
        per_item={name: None if used is None or not items else used / len(items) for name, used in usage},
    )


def _stage(stage: str, steps: Sequence[Step]) -> StageCount:
    outcomes = Counter(step.outcome for step in steps)
    return StageCount(
        stage=stage,
        entered=len(steps),
        passed=outcomes["passed"],
        repaired=sum(step.outcome == "passed" and len(step.tries) > 1 for step in steps),
        solved=outcomes["solved"],
        no_verdict=outcomes["no_verdict"],
        discarded=outcomes["discarded"],
        waiting=outcomes["waiting"],
        usage=Used.total(step.usage for step in steps),
    )


def _gates(steps: Sequence[Step]) -> list[GateCount]:
    results = [result for step in steps for tried in step.tries for result in tried.gates]
    tries = Counter(result.gate for result in results)
    failed = Counter(result.gate for result in results if result.outcome != "passed")
    discarded = Counter(step.gate for step in steps if step.gate)
    undecided = Counter(step.gate for step in steps if (step.reason or "").startswith(UNDECIDED))
    return [
        GateCount(
            gate=gate,
            tries=tries[gate],
            failed=failed[gate],
            discarded=discarded[gate],
            undecided=undecided[gate],
        )
        for gate in dict.fromkeys([*tries, *discarded])
    ]


def silences(journals: Sequence[Journal]) -> list[str]:
    """A sentence on each checker or panel member that declined, or whose answers could not be read."""
    tries = [tried for journal in journals for step in journal.steps for tried in step.tries]
    votes = (vote for tried in tries for result in tried.gates for vote in result.votes)
    checkers = Counter(vote.checker for vote in votes if vote.outcome == "undecided")
    panel = Counter(model for tried in tries for model in tried.draft.get("no_verdict", ()))
    return [
        f"{model} declined or gave no usable answer {where} {counted(count, noun)}."
        for counts, where, noun in (
            (checkers, "as a checker, in", "vote"),
            (panel, "on the panel, for", "item"),
        )
        for model, count in sorted(counts.items())
    ]


def funnel_table(funnel: Funnel) -> Table | None:
    usage = funnel.usage
    amounts = {"Calls": usage.calls, "Input tokens": usage.input_tokens, "Output tokens": usage.output_tokens}
    spent = [f"{name}: {'unknown' if n is None else f'{n:,}'}." for name, n in amounts.items()]
    spent.append(f"Cost: {'unknown' if usage.cost is None else written(usage.cost, 'dollars')}.")
    return table(
        "funnel",
        "The build's funnel",
        [
            {
                "Stage": capitalised(stage.stage.replace("_", " ")),
                "Pass rate": figure(stage.passed / decided if decided > 0 else None),
                "Entered": stage.entered,
                "Passed": stage.passed,
                "Repaired": stage.repaired,
                "Solved by the panel": stage.solved or None,
                "No verdict": stage.no_verdict or None,
                "Discarded": stage.discarded,
                "Waiting": stage.waiting or None,
                "Calls": stage.usage.calls,
            }
            for stage in funnel.stages
            for decided in [stage.entered - stage.waiting - stage.no_verdict]
        ],
        " ".join(
            [
                "The pass rate leaves out what is still waiting. Repaired candidates are among those passed.",
                *spent,
            ]
        ),
        Dots(["Pass rate"]),
    )
