"""`tamperlab review`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from tamperlab.cli.calling import Models, calls_models
from tamperlab.cli.designs import REQUESTS, Context, Out, Requests, conclude, show
from tamperlab.cli.output import AsJson, Seed, plain
from tamperlab.models.options import CallOptions


@calls_models
def review_command(
    designs: Annotated[
        list[Path],
        typer.Argument(metavar="DESIGN...", help="Markdown, text, LaTeX, PDF or docx; - for stdin."),
    ],
    options: CallOptions,
    models: Models = None,
    context: Context = None,
    challenge: Annotated[
        bool,
        typer.Option("--challenge", help="Test each finding against its best defence, in a second call."),
    ] = False,
    fail_on: Annotated[
        Literal["blocking", "major", "minor"] | None,
        typer.Option(case_sensitive=False, help="Exit with 3 on a finding this severe or worse."),
    ] = None,
    accepted: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Findings that --fail-on lets pass.")
    ] = None,
    accept: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Add this finding to --accepted. Repeatable.")
    ] = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why the finding is accepted.")] = "",
    printed: Annotated[
        Literal["terminal", "markdown", "html", "json", "github"],
        typer.Option("--format", help="What to print."),
    ] = "terminal",
    out: Out = None,
    requests: Requests = REQUESTS,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Look for flaws in your own experiment designs, each on its own."""
    from tamperlab.commands.review import review_designs
    from tamperlab.review.formats import to_annotations

    result = review_designs(
        designs,
        models=models or [],
        context=context,
        challenge=challenge,
        accepted=accepted,
        accept=accept or [],
        reason=reason,
        out=out,
        requests=requests,
        seed=seed,
        options=options,
    )
    if printed == "github" and not as_json:
        sys.stdout.buffer.write(plain(to_annotations(result)).encode())
    else:
        show(result, "json" if as_json else printed)
    outcome = result.outcome(fail_on)
    conclude(result.spending, answered=outcome == "passed", crossed=outcome == "failed")
