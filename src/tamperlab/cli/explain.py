"""`tamperlab explain`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tamperlab.cli.calling import calls_models, finish
from tamperlab.cli.output import AsJson, Seed, print_json, say
from tamperlab.models.options import CallOptions

if TYPE_CHECKING:
    from tamperlab.explain.rationales import Explained
    from tamperlab.stats.intervals import Estimate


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
    from tamperlab.commands.explain import explain_run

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
    elif result.judges:
        for row in result.judges:
            say(row.name, style="bold")
            say("\n".join(_lines(row)) + "\n")
        say(f"Model-labelled by {model[0]}, with 95% intervals clustered by paper.", style="dim")
        if result.file:
            say(f"The grades are in {result.file}, and `report` shows them.", style="dim")
    finish(result.spending)


def _lines(row: "Explained") -> Iterator[str]:
    from tamperlab.explain.rationales import MODES, NAMED

    def line(label: str, share: "Estimate", of: int) -> str:
        return f"    {label:<29}{share.value:>7.1%}  {f'({share.low:.0%} to {share.high:.0%})':<14} of {of:,}"

    yield f"  Pairs graded: {row.graded:,}" + (
        f"; the grader failed on {row.ungraded:,}" * bool(row.ungraded)
    )
    if row.counts:
        yield "  Named the planted flaw"
    yield from (
        line(label, getattr(row, name), row.counts[name])
        for name, label in NAMED.items()
        if name in row.counts
    )
    if row.modes:
        yield "  Failure modes, among items not right in both orders"
    yield from (line(MODES[mode][0], share, row.missed) for mode, share in row.modes.items())
    if row.citations:
        yield "  Citations: " + ", ".join(
            f"{n:,} {check.replace('_', ' ')}" for check, n in row.citations.items()
        )
    if row.discarded:
        yield f"  Findings discarded, their quote not being in the rationale: {row.discarded:,}"
