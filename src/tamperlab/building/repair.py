"""The rule of every stage: code checks, then paid gates; one repair for each; a second failure discards."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from pydantic import BaseModel

from tamperlab.building.admission import run_gates
from tamperlab.building.crew import Crew
from tamperlab.building.journal import UNDECIDED, Discarded, Step, Try
from tamperlab.building.voting import Gate, GateResult, Material

Draft = TypeVar("Draft", bound=BaseModel)

CODE_CHECKS = "code checks"


async def gated(
    draft: Draft,
    crew: Crew,
    step: Step,
    *,
    check: Callable[[Draft], list[str]],
    gates: Sequence[Gate],
    material: Callable[[Draft], Material],
    repair: Callable[[Draft, list[GateResult]], Awaitable[Draft]],
) -> Draft:
    """The draft that passed everything. A repaired draft faces every check and gate again."""
    repaired: set[str] = set()
    while True:
        attempt = Try(draft=draft.model_dump(mode="json"))
        step.tries.append(attempt)
        problems = check(draft)
        attempt.gates = [
            GateResult(gate=CODE_CHECKS, outcome="failed" if problems else "passed", reasons=problems)
        ]
        if not problems:
            attempt.gates += await run_gates(gates, material(draft), crew)
        failures = [result for result in attempt.gates if result.outcome != "passed"]
        if not failures:
            return draft
        for failure in failures:
            if failure.outcome == "undecided" or failure.gate in repaired:
                raise discard(failure)
        repaired |= {failure.gate for failure in failures}
        draft = await repair(draft, failures)


def discard(failure: GateResult) -> Discarded:
    prefix = UNDECIDED if failure.outcome == "undecided" else ""
    return Discarded(failure.gate, prefix + " | ".join(failure.reasons))


def objections(failures: Sequence[GateResult]) -> str:
    return "\n".join(f"- {reason}" for failure in failures for reason in failure.reasons)
