"""`tamperlab audit`"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tamperlab.cli.calling import Models, calls_models, finish
from tamperlab.cli.items import Items
from tamperlab.cli.output import AsJson, Seed, console, plain, print_json, say
from tamperlab.models.options import CallOptions

if TYPE_CHECKING:
    from tamperlab.commands.audit import AuditResult
    from tamperlab.stats.intervals import Estimate

_LISTED = 5


def register(app: typer.Typer) -> None:
    app.command("audit")(audit_command)


@calls_models
def audit_command(
    items: Items,
    models: Models = None,
    gates: Annotated[bool, typer.Option(help="With -m, also run the gates G3 to G5.")] = True,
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


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Names on the left, figures on the right."""
    from rich.table import Table

    table = Table(box=None, pad_edge=False)
    table.add_column(header[0], overflow="fold")
    for name in header[1:]:
        table.add_column(name, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*(plain(str(cell)) for cell in row))
    say()
    console().print(table)


def with_interval(estimate: "Estimate | None") -> str:
    if estimate is None:
        return "-"
    return f"{estimate.value:.0%} ({estimate.low * 100:.0f} to {estimate.high * 100:.0f})"


def _print_cues(result: "AuditResult") -> None:
    twins = f"   Twins left out: {result.twins_left_out:,}" if result.twins_left_out else ""
    say(f"Items: {result.items:,}   Papers: {result.papers:,}{twins}", style="bold")
    print_table(
        ("cue", "differs in", "points to tampered", "p, corrected", ""),
        (
            (
                cue.name,
                f"{cue.items:,}",
                with_interval(cue.points_to_tampered),
                "<0.001" if cue.adjusted_p_value < 0.001 else f"{cue.adjusted_p_value:.3f}",
                "CUE" if cue.found else "",
            )
            for cue in result.cues
        ),
    )
    methods = sorted({cue.points_to_tampered.method for cue in result.cues if cue.points_to_tampered})
    say(f"Chance is 50%. 95% intervals by paper ({', '.join(methods) or 'none'}).\n", style="dim")
    if result.cues_found:
        say(f"Cues found: {', '.join(result.cues_found)}", style="bold red")
    elif result.enough_papers:
        say("No cue found. The intervals show how strong one could still be.", style="bold")
    if not result.enough_papers:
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
    if rows := [row for row in result.changed_sentences if row.items]:
        print_table(
            ("changed sentences alone", "solved", "both orders", "no pick"),
            (
                (
                    row.judge,
                    f"{row.solved:,} of {row.items:,}",
                    with_interval(row.both_orders),
                    sum(n for status, n in row.statuses.items() if status not in ("answered", "error")),
                )
                for row in rows
            ),
        )


def _print_gates(result: "AuditResult") -> None:
    if not any(row.passed or row.objections for row in result.gates):
        return
    print_table(
        ("gate", "passed", "failed", "undecided", "pending", "pass rate"),
        (
            (row.gate, row.passed, row.failed, row.undecided, row.pending, with_interval(row.pass_rate))
            for row in result.gates
        ),
    )
    for row in result.gates:
        if failed := [objection.item_id for objection in row.objections if objection.outcome == "failed"]:
            say(f"Failed {row.gate}: {', '.join(failed[:_LISTED])}{', …' * (len(failed) > _LISTED)}")
    if any(row.objections for row in result.gates):
        say("--json gives the reasons for each item that did not pass.", style="dim")
