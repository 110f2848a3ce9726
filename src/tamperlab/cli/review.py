"""`tamperlab review`."""

import sys
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand

from tamperlab.cli.calling import Models, calls_models
from tamperlab.cli.designs import REQUESTS, Context, Out, Requests, conclude, print_blocks, show
from tamperlab.cli.output import AsJson, Seed, plain
from tamperlab.models.options import CallOptions


class ReviewCommand(TyperCommand):
    """Every path after `--with` is material, as when a shell has expanded `--with src/*.py`.

    That holds unless it would leave no design.
    """

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelt, taking = [], False
        for before, word in pairwise(["", *args]):
            taking = not word.startswith("-") and (taking or before.partition("=")[0] == "--with")
            spelt += ["--with", word] if taking and before != "--with" else [word]
        has_design = self.make_parser(ctx).parse_args(list(spelt))[0].get("designs")
        return super().parse_args(ctx, spelt if has_design else args)


@calls_models
def review_command(
    designs: Annotated[
        list[Path],
        typer.Argument(metavar="DESIGN...", help="A plan, paper, notebook or folder; - for stdin."),
    ],
    options: CallOptions,
    models: Models = None,
    material: Annotated[
        list[Path] | None,
        typer.Option(
            "--with", metavar="PATH", help="Code or configs that go with the plan: files or folders."
        ),
    ] = None,
    context: Context = None,
    claim: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Review against this claim alone.")
    ] = None,
    diff: Annotated[
        str | None,
        typer.Option(metavar="REF", help="Review what has changed since this git branch or commit."),
    ] = None,
    main: Annotated[
        str | None, typer.Option(metavar="FILE", help="The paper's main file in a folder.")
    ] = None,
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
    from tamperlab.review.outline import manifest

    result = review_designs(
        designs,
        models=models or [],
        context=context,
        material=material or [],
        main=main,
        claim=claim,
        diff=diff,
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
    elif options.dry_run and printed == "terminal" and not as_json:
        print_blocks(manifest(result))
    else:
        show(result, "json" if as_json else printed)
    outcome = result.outcome(fail_on)
    conclude(result.spending, answered=outcome == "passed", crossed=outcome == "failed")
