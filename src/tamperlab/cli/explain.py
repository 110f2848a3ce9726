"""`tamperlab explain`."""

from pathlib import Path
from typing import Annotated

import typer

from tamperlab.cli.calling import calls_models, finish
from tamperlab.cli.output import AsJson, Seed, print_json, say
from tamperlab.models.options import CallOptions


@calls_models
def explain_command(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")],
    model: Annotated[list[str], typer.Option("--model", "-m", metavar="MODEL", help="The grader.")],
    options: CallOptions,
    judge: Annotated[
        list[str] | None, typer.Option("--judge", metavar="JUDGE", help="Grade only this judge. Repeatable.")
    ] = None,
    papers: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="A source paper or a folder of them, to check quotes. Repeatable."),
    ] = None,
    all_items: Annotated[bool, typer.Option("--all", help="Also grade items right in both orders.")] = False,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Have a model say whether rationales name the flaw, and how they fail."""
    from tamperlab.cli.tables import print_table
    from tamperlab.commands.explain import explain_run
    from tamperlab.explain.tables import rationales_section

    if len(model) > 1:
        raise typer.BadParameter("Name one grader; run again for another.", param_hint="--model")
    result = explain_run(
        run,
        model=model[0],
        judges=judge or (),
        papers=papers or (),
        all_items=all_items,
        seed=seed,
        options=options,
    )
    if as_json:
        print_json(result)
    elif not result.pairs:
        say("Every item with rationales was right in both orders. Add --all to grade those.")
    elif section := rationales_section(result.judges):
        for table in section.tables:
            print_table(table)
        say(f"Model-labelled by {model[0]}, with 95% intervals clustered by paper.", style="dim")
        if result.file:
            say(f"The grades are in {result.file}, and `report` shows them.", style="dim")
    finish(result.spending)
