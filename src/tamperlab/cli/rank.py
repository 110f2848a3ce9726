"""`tamperlab rank`."""

from pathlib import Path
from typing import Annotated

import typer

from tamperlab.cli.calling import Models, calls_models
from tamperlab.cli.designs import REQUESTS, Context, Out, Printed, Requests, conclude, show
from tamperlab.cli.output import AsJson, Seed
from tamperlab.models.options import CallOptions


@calls_models
def rank_command(
    designs: Annotated[
        list[Path], typer.Argument(metavar="DESIGN...", help="Two or more designs for the same question.")
    ],
    options: CallOptions,
    models: Models = None,
    context: Context = None,
    printed: Printed = "terminal",
    out: Out = None,
    requests: Requests = REQUESTS,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Order designs by soundness, from comparisons in both orders."""
    from tamperlab.commands.rank import rank_designs

    result = rank_designs(
        designs, models=models or [], context=context, out=out, requests=requests, seed=seed, options=options
    )
    show(result, "json" if as_json else printed)
    conclude(result.spending, answered=result.compared == len(result.comparisons))
