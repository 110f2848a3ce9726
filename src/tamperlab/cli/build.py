"""`tamperlab build`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tamperlab.cli.calling import calls_models, finish
from tamperlab.cli.output import AsJson, Seed, print_json, say
from tamperlab.models.options import CallOptions

if TYPE_CHECKING:
    from tamperlab.commands.build import Build

Votes = Annotated[
    int,
    typer.Option(
        metavar="N", help="Votes (an odd number) at the gates that check the facts and the original proposal."
    ),
]
AdmissionVotes = Annotated[
    int, typer.Option(metavar="N", help="Votes (an odd number) at each gate that checks the planted flaw.")
]


@calls_models
def build_command(
    papers: Annotated[list[Path], typer.Argument(metavar="PAPER...", help="Papers, or folders of them.")],
    options: CallOptions,
    out: Annotated[
        Path,
        typer.Option(
            metavar="DIR", help="The folder for the items. Name it again to resume or to add papers."
        ),
    ] = Path("runs/build"),
    model: Annotated[
        str | None,
        typer.Option(
            "--model", "-m", metavar="MODEL", help="The model that reads the papers and writes the items."
        ),
    ] = None,
    checker: Annotated[
        list[str] | None,
        typer.Option(
            metavar="MODEL", help="A model that checks the drafts, in place of the writer. Repeatable."
        ),
    ] = None,
    per_paper: Annotated[
        int, typer.Option(metavar="N", help="How many experiments to take from each paper.")
    ] = 2,
    flaws: Annotated[
        int, typer.Option(metavar="N", help="How many flaws to plant in each experiment, one to an item.")
    ] = 1,
    votes: Votes = 3,
    admission_votes: AdmissionVotes = 1,
    twins: Annotated[
        bool,
        typer.Option(
            "--twins",
            help="For each experiment, also build two items with the same proposals, whose contexts "
            "give opposite answers. With --flaws 0, build only these.",
        ),
    ] = False,
    decoys: Annotated[
        int, typer.Option(metavar="N", help="Add N harmless edits to each item, beside the flaw.")
    ] = 0,
    panel: Annotated[
        list[str] | None,
        typer.Option(
            metavar="MODEL", help="A model that tries each item, to record how hard it is. Repeatable."
        ),
    ] = None,
    harden: Annotated[
        int, typer.Option(metavar="N", help="Where the --panel solves an item, try up to N other flaws.")
    ] = 0,
    target: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="Start no new paper once there are N items. Those that you removed do not count.",
        ),
    ] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Turn papers into pairs of a sound and a flawed proposal, and check each pair."""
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
    from tamperlab.views.gate_names import gate_title

    print_table(funnel_table(built))
    discards = [gate for gate in built.gates if gate.discarded]
    for gate in discards:
        undecided = f" ({gate.undecided:,} only because no majority answered)" if gate.undecided else ""
        say(f"Discarded at {gate_title(gate.gate)}: {gate.discarded:,}{undecided}.")
    if discards:
        say(f"The reasons are in {out / 'discards.jsonl'}.")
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
