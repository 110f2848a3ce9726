"""`gates`: how well a checker tells sound candidates from broken ones."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from tamperlab.building.measuring import CaseResult, Split, share_right, studies, try_case
from tamperlab.commands.build import checked_recipe
from tamperlab.errors import InputError
from tamperlab.models.client import Client
from tamperlab.models.fanout import fan_out
from tamperlab.models.options import CallOptions
from tamperlab.models.pilot import pilot
from tamperlab.models.request import Pending
from tamperlab.models.spending import Spending
from tamperlab.models.workflow import run_workflow
from tamperlab.stats.intervals import Estimate


class GateMeasurement(BaseModel):
    """The two shares are None until every case is in."""

    split: Split
    broken_rejected: Estimate | None
    sound_admitted: Estimate | None
    cases: list[CaseResult]
    spending: Spending


def measure_gates(
    checkers: Sequence[str],
    *,
    split: Split = "test",
    votes: int = 3,
    admission_votes: int = 1,
    seed: int = 0,
    out: str | Path = "runs/gates",
    options: CallOptions | None = None,
) -> GateMeasurement:
    """Put one half of the bundled cases through the gates. `out` is where `files:` requests go."""
    options = options or CallOptions()
    if not checkers:
        raise InputError("Name the checker to measure with -m PROVIDER:NAME.")
    everything = studies(split)
    if not everything:
        raise InputError(f"--split must be tune or test, not {split}.")
    recipe = checked_recipe(
        writer=checkers[0], checkers=checkers, votes=votes, admission_votes=admission_votes, seed=seed
    )
    chosen = pilot(everything, options.limit, seed, lambda study: study.id)

    async def workflow(client: Client) -> list[CaseResult | Pending]:
        cases = [(study, case) for study in chosen for case in study.cases]
        return await fan_out(cases, lambda pair: try_case(client, recipe, *pair))

    outcomes, spending = run_workflow(workflow, models=recipe.models, options=options, folder=Path(out))
    results = [outcome for outcome in outcomes if not isinstance(outcome, Pending)]
    scored = results if len(results) == len(outcomes) else []
    return GateMeasurement(
        split=split,
        broken_rejected=share_right([result for result in scored if result.kind != "sound"]),
        sound_admitted=share_right([result for result in scored if result.kind == "sound"]),
        cases=results,
        spending=spending.project(len(chosen), len(everything)),
    )
