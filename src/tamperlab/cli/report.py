"""`tamperlab report`."""

from pathlib import Path
from typing import Annotated

import typer

from tamperlab.cli.output import AsJson, Seed, print_json, reporting_errors, say
from tamperlab.cli.score import JudgedItems, Labels, SkipEasy, Substitute


def report_command(
    sources: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[RUN]...", help="Run folders, or files of judgments with --items."),
    ] = None,
    out: Annotated[
        Path,
        typer.Option(
            metavar="FILE", help="The page to write. An existing file is replaced only if it is a report."
        ),
    ] = Path("report.html"),
    export: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Also write figures (SVG, PDF, PNG) and tables (CSV, Markdown, LaTeX) to this folder, "
            "which must be new, empty or an earlier export. That export's outdated files are removed.",
        ),
    ] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The page's heading.")] = None,
    note: Annotated[
        str | None, typer.Option(metavar="TEXT", help="A remark for the top of the page.")
    ] = None,
    browser: Annotated[
        bool, typer.Option(help="Include the items and rationales. Leave them out for a held-back set.")
    ] = True,
    build: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="A folder that `build` wrote. Shows how many candidates passed each stage, "
            "and names the items changed by hand. Needs no run.",
        ),
    ] = None,
    discards: Annotated[
        bool | None,
        typer.Option(
            help="Include the candidates that the build threw out. They quote the papers, so do not "
            "publish them; they are never exported. By default they appear only without a run and without "
            "--no-browser."
        ),
    ] = None,
    audit: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A file with the output of `tamperlab audit ITEMS --json`, to show its findings.",
        ),
    ] = None,
    labels: Labels = None,
    items: JudgedItems = None,
    substitute: Substitute = None,
    skip_easy: SkipEasy = False,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Write one offline page with the leaderboard, every study and the items."""
    from tamperlab.commands.report import TITLE, write_report

    with reporting_errors():
        result = write_report(
            sources or (),
            out=out,
            export=export,
            title=title or TITLE,
            note=note,
            items=items,
            build=build,
            discards=discards,
            audit=audit,
            labels=labels,
            substitute=substitute,
            skip_easy=skip_easy,
            browser=browser,
            seed=seed,
        )
        if as_json:
            print_json(result)
            return
        say(f"Wrote {result.page}")
        if result.discards:
            say(f"Discards shown: {result.discards:,}. They quote the papers, so do not publish the page.")
        if result.items_with_rationales < result.items:
            shown = f"{result.items_with_rationales:,} of {result.items:,} items"
            say(f"To stay small it has the rationales of {shown}, the most missed.")
        if result.exported:
            say(f"Wrote {len(result.exported)} files of figures and tables to {export}")
