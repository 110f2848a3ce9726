"""`tamperlab eval`."""

from pathlib import Path
from typing import Annotated

import typer

from tamperlab.cli.calling import Models, calls_models, finish
from tamperlab.cli.output import AsJson, Seed, print_json, say
from tamperlab.cli.score import Resamples, SkipEasy
from tamperlab.items.bundled import ways_to_name_items
from tamperlab.models.options import CallOptions

_TOO_SMALL = """
This model has 135 million parameters and is too small to judge experiments:
the run shows only that everything works. Next, try a real judge:

  tamperlab eval starter -m anthropic:MODEL --out runs/first --dry-run

Set ANTHROPIC_API_KEY and drop --dry-run to run it. docs/models.md names the
other providers."""


def _condition(flag: str, metavar: str, text: str) -> object:
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel="Conditions")


@calls_models
def evaluate_command(
    items: Annotated[
        str | None, typer.Argument(metavar="[ITEMS]", help=f"The set: {ways_to_name_items()}.")
    ] = None,
    models: Models = None,
    out: Annotated[
        Path | None, typer.Option(metavar="RUN", help="The run folder to write or add to.")
    ] = None,
    protocols: Annotated[
        list[str] | None,
        _condition(
            "--protocol",
            "NAME",
            "How to ask: pairwise (the default; pick one of two designs), pointwise (rate each alone), "
            "changes (see only what differs), contrast (the prompt of `compare`), or locate, "
            "locate-challenge or locate-plain (review each alone). Repeatable.",
        ),
    ] = None,
    hints: Annotated[
        list[str] | None,
        _condition(
            "--hint",
            "HINT",
            "What the judge is told: none (default), flawed (one design is) or category. Repeatable.",
        ),
    ] = None,
    effort: Annotated[
        list[str] | None,
        _condition("--effort", "LEVEL", "Reasoning effort, such as low or high. Repeatable."),
    ] = None,
    repeats: Annotated[int, _condition("--repeats", "N", "Ask everything this many times.")] = 1,
    hard_from: Annotated[
        list[Path] | None,
        _condition("--hard-from", "RUN", "Judge only items missed in this run. Repeatable."),
    ] = None,
    missed_by: Annotated[
        int, _condition("--missed-by", "K", "With --hard-from, keep the items that K models or more missed.")
    ] = 1,
    prompt: Annotated[
        Path | None,
        _condition(
            "--prompt", "FILE", "Your own pairwise prompt, which holds {{ design_a }} and {{ design_b }}."
        ),
    ] = None,
    forced_choice: Annotated[
        bool, _condition("--forced-choice", "", "Read a local: model's verdict from its token probabilities.")
    ] = False,
    grader: Annotated[
        str | None,
        _condition(
            "--grader",
            "MODEL",
            "With --protocol locate, the model that looks for the planted flaw in each review.",
        ),
    ] = None,
    skip_easy: SkipEasy = False,
    full: Annotated[
        bool, typer.Option("--full", help="Print every judge and table, however many the folder holds.")
    ] = False,
    seed: Seed = 0,
    resamples: Resamples = 10_000,
    as_json: AsJson = False,
    *,
    options: CallOptions,
) -> None:
    """Judge items in both orders and print the leaderboard.

    With no arguments, a tiny local model and the baselines judge a dozen starter items.
    """
    from tamperlab.cli.leaderboard import print_leaderboard
    from tamperlab.commands import evaluate as command

    result = command.evaluate(
        items,
        models=models or (),
        out=out,
        protocols=protocols or (),
        hints=hints or (),
        efforts=effort or (),
        repeats=repeats,
        prompt=prompt,
        forced_choice=forced_choice,
        grader=grader,
        hard_from=hard_from or (),
        missed_by=missed_by,
        skip_easy=skip_easy,
        seed=seed,
        resamples=resamples,
        options=options,
    )
    if as_json:
        print_json(result)
    elif any(row.items or row.twin_pairs for row in result.judges):
        print_leaderboard(result, () if full else models or ())
    if result.already_judged:
        say(f"{result.already_judged:,} judgments were already in {out}.", style="dim", stderr=True)
    if result.spending.state == "done" and not options.dry_run:
        if not models:
            say(_TOO_SMALL, stderr=as_json)
        elif out is None and result.spending.answered.calls:
            say("To keep a run folder, add --out RUN; no reply is bought again.", style="dim", stderr=True)
    finish(result.spending)
