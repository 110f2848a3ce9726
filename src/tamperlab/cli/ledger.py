"""`tamperlab ledger`, and `ledger forget|give-up|merge`."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tamperlab.cli.calling import Models
from tamperlab.cli.output import AsJson, owed, print_json, reporting_errors, say
from tamperlab.errors import TamperlabError

if TYPE_CHECKING:
    from tamperlab.commands.ledger import LedgerSummary, Spent
    from tamperlab.views.tables import Cell

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask for confirmation.")]

group = typer.Typer()


@group.callback(invoke_without_command=True)
def show(
    context: typer.Context,
    config: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The settings file with the monthly cap (default ./tamperlab.toml)."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show what was spent, by model and month. Forget replies, give up a batch, or merge a ledger."""
    if context.invoked_subcommand is None:
        from tamperlab.commands.ledger import summarize_ledger

        with reporting_errors():
            (print_json if as_json else _print_summary)(summarize_ledger(config=config))


@group.command()
def forget(
    models: Models = None,
    before: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="Only replies bought before this day (YYYY-MM-DD, UTC)."),
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="Only replies bought on this day or later (YYYY-MM-DD, UTC)."),
    ] = None,
    status: Annotated[
        list[str] | None,
        typer.Option(help="Only replies that are complete, declined or truncated. Repeatable."),
    ] = None,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Erase the replies that meet every condition given. What they cost stays counted."""
    from tamperlab.commands.ledger import forget_replies

    erase = partial(forget_replies, models=models or (), before=before, since=since, statuses=status or ())
    with reporting_errors():
        plan = erase(dry_run=True)
        for model, count in plan.by_model.items():
            say(f"Replies of {model} to forget: {count:,}")
        if plan.replies and not yes:
            _confirm("Forget them? Asking for them again will cost money.")
        result = erase()
    say(f"Replies forgotten: {result.replies:,}. Run folders and other outputs keep their own copies.")
    if owed.json:
        print_json(result)


@group.command("give-up")
def give_up(
    batch: Annotated[str, typer.Argument(help="Its id, as `tamperlab ledger` shows it.")],
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Stop waiting for a batch, so that the next run asks for its requests again."""
    from tamperlab.commands.ledger import give_up_batch

    with reporting_errors():
        plan = give_up_batch(batch, dry_run=True)
        say(f"Requests to {plan.model} in this batch: {plan.requests:,}. The provider may still bill them.")
        if not yes:
            _confirm("Give it up?")
        result = give_up_batch(batch)
    say("The batch is given up. If it is still running, cancel it at the provider.")
    if owed.json:
        print_json(result)


@group.command()
def merge(
    other: Annotated[Path, typer.Argument(help="Another machine's ledger.sqlite, or its folder.")],
    as_json: AsJson = False,
) -> None:
    """Add another ledger's replies and spend to this one."""
    from tamperlab.commands.ledger import merge_ledger

    with reporting_errors():
        result = merge_ledger(other)
    say(
        f"Replies added: {result.added:,}. Bought on both machines: {result.duplicates:,}. "
        f"Merged before: {result.known:,}."
    )
    if result.batches_left:
        say(f"Pending batches: {result.batches_left:,}. Collect them on the other machine, and merge again.")
    if owed.json:
        print_json(result)


def _confirm(question: str) -> None:
    say(f"{question} [y/N]", stderr=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise TamperlabError("Nothing was changed. Answer y, or give --yes.")


def _print_summary(summary: "LedgerSummary") -> None:
    from tamperlab.cli.tables import print_rows
    from tamperlab.views.money import dollars
    from tamperlab.views.tables import Number

    def figures(row: "Spent") -> "dict[str, Cell]":
        return {
            "Model": row.model,
            "Replies": row.replies,
            "Tokens in": row.input_tokens,
            "Tokens out": row.output_tokens,
            "Cost": "unknown" if row.cost is None else Number(row.cost, "dollars"),
            "Calls of unknown cost": row.unpriced or None,
            "These at most": Number(row.unpriced_at_most, "dollars") if row.unpriced_at_most else None,
        }

    print_rows("By month", [{"Month": row.month, **figures(row)} for row in summary.months])
    if len(summary.months) > len(summary.models):
        print_rows("All months", list(map(figures, summary.models)))
    print_rows(
        "Pending batches",
        [
            {"Batch": it.id, "Model": it.model, "Submitted": it.submitted, "Requests": it.requests}
            for it in summary.batches
        ],
    )
    if not (summary.months or summary.batches):
        say("The ledger holds no replies yet.")
    if summary.months or summary.batches or summary.monthly_cap is not None:
        cap = "" if summary.monthly_cap is None else f" of the cap of {dollars(summary.monthly_cap)}"
        unknown = any(row.unpriced and not row.unpriced_at_most for row in summary.months)
        rest = " Calls with no price are not counted." if unknown else ""
        say(f"Spent or set aside this month: {dollars(summary.this_month)}{cap}.{rest}")
    say(f"Ledger: {summary.path}", style="dim", stderr=True)
