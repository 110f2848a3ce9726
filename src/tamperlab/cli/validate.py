"""`tamperlab validate sample|serve|sheets|estimate`."""

import shlex
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tamperlab.cli.output import AsJson, Seed, console, plain, print_json, reporting_errors, say

if TYPE_CHECKING:
    from tamperlab.commands.validate_estimate import Validity
    from tamperlab.commands.validate_sample import DrawnSample
    from tamperlab.commands.validate_serve import Served
    from tamperlab.stats.intervals import Estimate
    from tamperlab.views.tables import Cell

Folder = Annotated[Path, typer.Argument(help="A folder that `validate sample` wrote.")]
Population = Annotated[str | None, typer.Option(help="What to call the set that the estimate describes.")]

_VALID_NOTES = 5


def sample(
    items: Annotated[str, typer.Argument(help="A set of items, bundled or your own, or a run folder.")],
    out: Annotated[Path, typer.Option(help="A new folder for the sample and its labels.")],
    run: Annotated[
        list[Path] | None,
        typer.Option(help="A run folder. Items that its judges missed are drawn more often. Repeatable."),
    ] = None,
    judge: Annotated[
        list[str] | None,
        typer.Option(help="A judge whose misses count. Repeatable. Default: the best three without a hint."),
    ] = None,
    size: Annotated[int, typer.Option(help="How many items to draw.")] = 210,
    boost: Annotated[
        float, typer.Option(help="How many times as likely a missed item is to be drawn.")
    ] = 3.0,
    validator: Annotated[
        list[str] | None, typer.Option(help="A person's name. Repeatable. Default: two people.")
    ] = None,
    model_validator: Annotated[
        list[str] | None,
        typer.Option(help="A name for a model that labels the whole sample through the sheets. Repeatable."),
    ] = None,
    overlap: Annotated[float, typer.Option(help="The share of the sample that two people check.")] = 0.2,
    population: Population = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Draw a stratified sample and share it among validators."""
    with reporting_errors():
        from tamperlab.commands.validate_sample import sample_for_validation

        result = sample_for_validation(
            items,
            out=out,
            runs=run or (),
            judges=judge or (),
            size=size,
            boost=boost,
            validators=validator or (),
            model_validators=model_validator or (),
            overlap=overlap,
            population=population,
            seed=seed,
        )
        (print_json if as_json else _print_sample)(result)


def serve(
    folder: Folder,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Other machines would reach it unencrypted.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(help="The port to listen on; 0 for any free one.")] = 8765,
    as_json: AsJson = False,
) -> None:
    """Serve the review page, with a secret link for each validator."""

    def announce(served: "Served") -> None:
        (print_json if as_json else _print_links)(served)
        sys.stdout.flush()

    with reporting_errors():
        from tamperlab.commands.validate_serve import serve_validation

        result = serve_validation(folder, host=host, port=port, ready=announce)
        say(f"Stopped with {result.labels} of {result.assigned} labels in.", stderr=True)


def sheets(
    folder: Folder,
    filled: Annotated[list[Path] | None, typer.Argument(help="Filled sheets, as xlsx or CSV.")] = None,
    replace: Annotated[
        bool,
        typer.Option(
            "--replace", help="Where a sheet's verdict differs from the stored one, take the sheet's."
        ),
    ] = False,
    replace_case: Annotated[
        list[str] | None,
        typer.Option(help="Take the sheet's verdict for this code in its `case` column. Repeatable."),
    ] = None,
    keep: Annotated[
        bool, typer.Option("--keep", help="Keep stored labels that differ, and read the other rows.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Read filled spreadsheets, and write the ones that are due next."""
    with reporting_errors():
        from tamperlab.commands.validate_sheets import exchange_sheets

        result = exchange_sheets(
            folder, filled or (), replace=replace, replace_cases=replace_case or (), keep=keep
        )
        if as_json:
            print_json(result)
            return
        say(f"New picks: {result.picks}. New labels: {result.labels}.")
        for done, conflicts in (("Replaced", result.replaced), ("Kept", result.kept)):
            for conflict in conflicts:
                say(f"{done} the stored verdict. {conflict.in_words()}", style="yellow")
        say("Send each of these to its validator:" if result.written else "No new sheet is due.")
        for path in result.written:
            _unbroken(f"  {path}")


def estimate(
    labels: Annotated[
        Path, typer.Argument(help="A sample folder, or a table with item_id, stratum and label.")
    ],
    strata: Annotated[
        Path | None,
        typer.Option(
            help="For a table of labels: a table with stratum and size, its count in the whole set."
        ),
    ] = None,
    population: Population = None,
    source: Annotated[
        Literal["person", "model"] | None,
        typer.Option(help="Whose labels to use. Default: people's, if any."),
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option(help="Also write every label to this new file, as a table that this command reads."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Estimate the valid share, agreement and blind accuracy."""
    with reporting_errors():
        from tamperlab.commands.validate_estimate import estimate_validity

        result = estimate_validity(
            labels,
            strata=strata,
            population=population,
            source=source,
            export=export,
        )
        (print_json if as_json else _print_validity)(result)


def _print_sample(result: "DrawnSample") -> None:
    sampled, size = sum(s.sampled for s in result.strata), sum(s.size for s in result.strata)
    say(f"Drew {sampled:,} of the {size:,} items of {result.population}.", style="bold")
    if result.judges:
        say(f"Strata follow the misses of {', '.join(result.judges)}.")
    _table("Strata", ["Stratum", "Items", "Sampled"], [(s.stratum, s.size, s.sampled) for s in result.strata])
    _table("Validators", ["Validator", "Items"], result.validators.items())
    say(f"Checked by two people: {result.overlap}.")
    if sampled == size:
        say("That is the whole set, so the estimate will have no sampling error.")
    else:
        value, low, high = result.expected.value, result.expected.low, result.expected.high
        width = f"{100 * (high - low):.0f} points wide"
        say(f"If {value:.0%} are valid, expect an interval of {low:.0%} to {high:.0%} ({width}).")
    _unbroken(f"\nNext: tamperlab validate serve {shlex.quote(str(result.folder))}")
    say(f"Or send each validator their file from {result.folder / 'sheets'}.")
    say("Keep the rest of the folder to yourself: it holds the answers.")


def _print_links(served: "Served") -> None:
    say("Send each validator their own link, and nobody else's:\n")
    width = max(map(len, served.links))
    for name, link in served.links.items():
        _unbroken(f"  {name:{width}}  {link}")
    say(f"\n{served.labels} of {served.assigned} labels are in. Ctrl+C stops; labels and links are kept.")


def _print_validity(result: "Validity") -> None:
    givers = {"person": " by people", "model": " by a model", "unstated": ""}[result.source]
    say(f"Valid: {_share(result.valid)} of {result.population} ({result.size:,} items)", style="bold")
    say(
        "Each group of items is weighted by its size."
        + ("" if result.valid.method == "census" else " The interval is 95%.")
    )
    tally = ", ".join(f"{count} {name}" for name, count in result.labels.items())
    say(f"Labels{givers}, on {result.labelled} items: {tally}.")
    if result.labels["unsure"]:
        say(f"With unsure counted as valid: {_share(result.valid_or_unsure)}.")
    _table(
        "Strata",
        ["Stratum", "Items", "Labelled", "Valid"],
        [
            (s.stratum, s.size, s.labelled, "-" if s.valid is None else f"{s.valid:.1%}")
            for s in result.strata
        ],
    )
    _table(
        "Validators",
        ["Validator", "Valid", "Invalid", "Unsure", "Blind picks", "Right"],
        [
            (v.validator, *v.labels.values(), v.blind_picks, _share(v.blind_accuracy, 0))
            for v in result.validators
        ],
    )
    _table(
        "Reasons",
        ["Category", "Reason", "Labels"],
        [
            (category.replace("_", " "), *count)
            for category, counts in result.reasons.items()
            for count in counts.items()
        ],
    )
    if result.noted:
        say("Validators' notes", style="bold")
        on_valid = [label for label in result.noted if label.label == "valid"]
        for label in [label for label in result.noted if label.label != "valid"] + on_valid[:_VALID_NOTES]:
            about = ", ".join(filter(None, (label.validator, label.label, label.reason)))
            say(f"  {label.item_id} ({about}): {' '.join(str(label.note).split())}")
        if len(on_valid) > _VALID_NOTES:
            say(f"  --json has {len(on_valid) - _VALID_NOTES:,} more notes on valid items.")
        say()
    if found := result.agreement:
        alpha = "undefined, as all these labels are alike" if found.alpha is None else f"{found.alpha:.2f}"
        say(f"Agreement: {found.observed:.0%} on {found.items} shared items; Krippendorff's alpha {alpha}.")
    else:
        say("No item has two labels, so agreement is unknown.")
    say(result.rule)
    for note in result.notes:
        say(note, style="yellow")


def _share(share: "Estimate | None", digits: int = 1) -> str:
    if share is None:
        return "-"
    interval = "" if share.method == "census" else f" ({share.low:.{digits}%} to {share.high:.{digits}%})"
    return f"{share.value:.{digits}%}{interval}"


def _table(title: str, headings: Sequence[str], rows: Iterable[Sequence["Cell"]]) -> None:
    from tamperlab.cli.tables import print_rows

    print_rows(title, [dict(zip(headings, row, strict=True)) for row in rows])


def _unbroken(text: str) -> None:
    """A link, path or command, which must survive being copied."""
    console().print(plain(text), soft_wrap=True)


group = typer.Typer(
    help="Have people check a sample, and estimate how much of a set is valid.", no_args_is_help=True
)
for _command in (sample, serve, sheets, estimate):
    group.command()(_command)
