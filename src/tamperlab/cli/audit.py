"""`tamperlab audit`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tamperlab.cli.calling import Models, calls_models, finish
from tamperlab.cli.items import Items
from tamperlab.cli.output import AsJson, Seed, print_json, say
from tamperlab.models.options import CallOptions

if TYPE_CHECKING:
    from tamperlab.audit.results import AuditResult
_LISTED = 5


@calls_models
def audit_command(
    items: Items,
    models: Models = None,
    gates: Annotated[
        bool,
        typer.Option(
            help="With -m, also check that each pair is two different experiments, with a visible "
            "flaw and no giveaway."
        ),
    ] = True,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where a files: model's requests go.")] = Path(
        "audit"
    ),
    seed: Seed = 0,
    as_json: AsJson = False,
    *,
    options: CallOptions,
) -> None:
    """Test a set for surface cues and duplicates; with -m, gate it too."""
    from tamperlab.commands.audit import audit_items

    result = audit_items(items, models=models or (), gates=gates, out=out, seed=seed, options=options)
    if as_json:
        print_json(result)
    else:
        _print_cues(result)
        _print_duplicates(result)
        _print_judges(result)
        _print_gates(result)
    finish(result.spending)


def _print_cues(result: "AuditResult") -> None:
    from tamperlab.audit.results import cues_table
    from tamperlab.cli.tables import print_table

    twins = f"   Twins left out: {result.twins_left_out:,}" if result.twins_left_out else ""
    say(f"Items: {result.items:,}   Papers: {result.papers:,}{twins}", style="bold")
    print_table(cues_table(result))
    if result.cues_found:
        say(f"Cues found: {', '.join(result.cues_found)}", style="bold red")
    elif result.enough_papers:
        say("No cue found. The intervals show how strong one could still be.", style="bold")
    else:
        say("Too few papers: a cue in every item could go unflagged. Read the intervals.", style="yellow")
    if "bag_of_words" in result.cues_found:
        for side, words in result.telling_words.items():
            if words:
                say(f"Words that mark the {side} proposal: {' '.join(words)}")


def _print_duplicates(result: "AuditResult") -> None:
    pairs = result.near_duplicates
    say(f"Near-duplicate pairs: {len(pairs):,}" + ("; --json lists all" if len(pairs) > _LISTED else ""))
    for pair in pairs[:_LISTED]:
        papers = "" if pair.same_paper else ", from different papers"
        say(f"  {pair.first} and {pair.second} ({pair.similarity:.0%} alike{papers})")


def _print_judges(result: "AuditResult") -> None:
    from tamperlab.cli.tables import print_rows
    from tamperlab.views.tables import figure

    print_rows(
        "From the changed sentences alone",
        [
            {
                "Judge": row.judge,
                "Both orders": figure(row.both_orders),
                "Solved": row.solved,
                "Items": row.items,
                "No pick": sum(
                    n for status, n in row.statuses.items() if status not in ("answered", "error")
                ),
            }
            for row in result.changed_sentences
            if row.items
        ],
    )


def _print_gates(result: "AuditResult") -> None:
    from tamperlab.audit.results import gates_table
    from tamperlab.cli.tables import print_table
    from tamperlab.views.gate_names import gate_title

    if not any(row.passed or row.objections for row in result.gates):
        return
    print_table(gates_table(result))
    for row in result.gates:
        if failed := [objection.item_id for objection in row.objections if objection.outcome == "failed"]:
            more = ", …" * (len(failed) > _LISTED)
            say(f"Failed {gate_title(row.gate)}: {', '.join(failed[:_LISTED])}{more}")
    if any(row.objections for row in result.gates):
        say("--json gives the reasons for each item that did not pass.", style="dim")
