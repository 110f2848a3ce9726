"""`tamperlab compare`."""

from pathlib import Path
from typing import Annotated

import typer

from tamperlab.cli.calling import Models, calls_models
from tamperlab.cli.designs import REQUESTS, Context, Out, Printed, Requests, conclude, show
from tamperlab.cli.output import AsJson
from tamperlab.models.options import CallOptions


@calls_models
def compare_command(
    first: Annotated[Path, typer.Argument(help="A plan, paper, program, config or notebook; - for stdin.")],
    second: Annotated[Path, typer.Argument(help="The other design.")],
    options: CallOptions,
    models: Models = None,
    context: Context = None,
    printed: Printed = "terminal",
    out: Out = None,
    requests: Requests = REQUESTS,
    as_json: AsJson = False,
) -> None:
    """Ask which of two designs is sounder, in both orders."""
    from tamperlab.commands.compare import compare_designs

    result = compare_designs(
        first, second, models=models or [], context=context, out=out, requests=requests, options=options
    )
    show(result, "json" if as_json else printed)
    conclude(result.spending, answered=result.answered or result.verdict != "undecided")
