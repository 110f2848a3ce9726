"""`tamperlab build`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tamperlab.cli.calling import calls_models, finish
from tamperlab.cli.output import AsJson, Seed, print_json, say
from tamperlab.models.options import CallOptions

if TYPE_CHECKING:
    from tamperlab.commands.build import Build

Votes = Annotated[int, typer.Option(metavar="N", help="Votes on G1a, G1b and self-containment.")]
AdmissionVotes = Annotated[int, typer.Option(metavar="N", help="Votes on each of the other gates.")]


@calls_models
def build_command(
    papers: Annotated[list[Path], typer.Argument(metavar="PAPER...", help="Papers, or folders of them.")],
    options: CallOptions,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The build's folder.")] = Path("runs/build"),
    model: Annotated[str | None, typer.Option("--model", "-m", metavar="MODEL", help="The writer.")] = None,
    checker: Annotated[
        list[str] | None, typer.Option(metavar="MODEL", help="Votes on gates, if not the writer. Repeatable.")
    ] = None,
    per_paper: Annotated[int, typer.Option(metavar="N", help="Experiments from each paper.")] = 2,
    flaws: Annotated[int, typer.Option(metavar="N", help="Flaws for each original.")] = 1,
    votes: Votes = 3,
    admission_votes: AdmissionVotes = 1,
    twins: Annotated[
        bool, typer.Option("--twins", help="Also build a twin pair from each original.")
    ] = False,
    decoys: Annotated[int, typer.Option(metavar="N", help="Harmless edits beside the real one.")] = 0,
    panel: Annotated[
        list[str] | None, typer.Option(metavar="MODEL", help="Tries to solve each item. Repeatable.")
    ] = None,
    harden: Annotated[int, typer.Option(metavar="N", help="New plans for an item the panel solves.")] = 0,
    target: Annotated[int | None, typer.Option(metavar="N", help="Start no new paper after N items.")] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Turn papers into items, through the gates."""
    from tamperlab.commands.build import build_items

    built = build_items(
        papers,
        out=out,
        model=model,
        checkers=checker or (),
        per_paper=per_paper,
        flaws=flaws,
        votes=votes,
        admission_votes=admission_votes,
        twins=twins,
        decoys=decoys,
        panel=panel or (),
        harden=harden,
        target=target,
        seed=seed,
        options=options,
    )
    if as_json:
        print_json(built)
    elif not options.dry_run:
        _show(built, out)
    finish(built.spending)


def _show(built: "Build", out: Path) -> None:
    from tamperlab.building.funnel import funnel_table
    from tamperlab.cli.tables import print_table

    print_table(funnel_table(built))
    if discards := [f"{gate.gate} {gate.discarded}" for gate in built.gates if gate.discarded]:
        say(f"Discarded at: {', '.join(discards)}. The reasons are in {out / 'discards.jsonl'}.")
    say(f"Items admitted: {built.admitted:,}. Papers that gave one: {built.papers:,}.", style="bold")
    if any(dict(built.by_hand).values()):
        say(f"With your changes, items.jsonl holds {built.kept:,}.", style="bold")
    if not built.admitted:
        return
    each = built.per_item
    tokens = "tokens unknown"
    if each["input_tokens"] is not None and each["output_tokens"] is not None:
        tokens = f"{each['input_tokens']:,.0f} tokens in and {each['output_tokens']:,.0f} out"
    cost = "cost unknown" if each["cost"] is None else f"${each['cost']:,.2f}"
    say(f"For each, discards included: {each['calls']:.1f} calls, {tokens}, {cost}.")
    say(f"Next: tamperlab eval {out / 'items.jsonl'} -m MODEL")
