"""`tamperlab fetch`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tamperlab.cli.output import AsJson, Seed, print_json, reporting_errors, say

if TYPE_CHECKING:
    from tamperlab.commands.fetch import FetchResult
    from tamperlab.papers.remote.collection import Outcome

_HEADINGS = {
    "fetched": "Fetched with source",
    "pdf_only": "PDF only, no usable source",
    "no_source": "No source and no PDF",
    "not_found": "No such id on arXiv",
    "unmatched": "Not found on arXiv",
    "doubtful": "Doubtful, not fetched (fetch the right id to take one)",
    "failed": "Failed (the next run tries again)",
    "waiting": "Still to fetch",
}
_SHOWN = 10


def fetch_command(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SOURCE]...",
            help="arXiv ids or URLs, a list in a file, or an OpenReview venue (ICML.cc/2025/Conference).",
        ),
    ] = None,
    category: Annotated[
        list[str] | None, typer.Option(help="New papers of an arXiv category, such as cs.LG. Repeatable.")
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(
            metavar="DATE",
            help="With --category: the first day, such as 2026-03-01.",
            show_default="the month's first",
        ),
    ] = None,
    until: Annotated[
        str | None,
        typer.Option(
            metavar="DATE", help="With --category: the last day, which is included.", show_default="today"
        ),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the papers.")] = Path("papers"),
    tier: Annotated[
        list[str] | None,
        typer.Option(
            help="Which accepted papers of a list or venue to take: oral, spotlight, poster or all. "
            "Repeatable.",
            show_default="oral and spotlight",
        ),
    ] = None,
    venue: Annotated[
        str | None, typer.Option(help="The venue to record in place of the list's, such as 'ICML 2024'.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", help="Take a seeded sample of N papers. A larger N extends it.")
    ] = None,
    seed: Seed = 0,
    retry: Annotated[
        bool, typer.Option("--retry", help="Look again for papers that were not found.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the papers; download nothing.")] = False,
    arxiv_url: Annotated[str | None, typer.Option(metavar="URL", help="A mirror of arXiv.")] = None,
    openreview_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The address of another server with OpenReview's API.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Download papers' sources from arXiv."""
    from tamperlab.commands.fetch import fetch_papers
    from tamperlab.papers.remote.arxiv import ARXIV_URL
    from tamperlab.papers.remote.openreview import OPENREVIEW_URL

    with reporting_errors():
        result = fetch_papers(
            sources or None,
            category=category or (),
            since=since,
            until=until,
            out=out,
            tiers=tier or ("oral", "spotlight"),
            venue=venue,
            limit=limit,
            seed=seed,
            retry=retry,
            dry_run=dry_run,
            arxiv_url=arxiv_url or ARXIV_URL,
            openreview_url=openreview_url or OPENREVIEW_URL,
            on_paper=_print_progress,
        )
        (print_json if as_json else _print_summary)(result)
        if dry_run and not as_json:
            say("This was a dry run, so nothing was downloaded. Any paper shown as fetched was there before.")
        if result.stopped:
            say(f"Stopped: {result.stopped} Run the same command later to go on.", style="red", stderr=True)
    nothing = not any(paper.file for paper in result.papers)
    if not dry_run and (nothing or result.counts.keys() & {"failed", "waiting", "not_found"}):
        raise typer.Exit(1)


def _name(paper: "Outcome") -> str:
    return "  ".join(filter(None, (paper.arxiv_id, paper.title)))


def _print_progress(done: int, total: int, paper: "Outcome") -> None:
    say(f"[{done}/{total}] {paper.status:9} {_name(paper)}"[:79], style="dim", stderr=True)


def _print_summary(result: "FetchResult") -> None:
    for status, heading in _HEADINGS.items():
        papers = [paper for paper in result.papers if paper.status == status]
        if papers:
            say(f"{heading}: {len(papers):,}", style="bold")
        if status == "fetched":
            continue
        for paper in papers[:_SHOWN]:
            say(f"  {_name(paper)}" + (f" ({paper.detail.rstrip('.')})" if paper.detail else ""))
            for arxiv_id, title in paper.candidates.items():
                say(f"    perhaps {arxiv_id}  {title}")
        if len(papers) > _SHOWN:
            say(f"  and {len(papers) - _SHOWN:,} more; --json lists them all")
    if any(paper.file for paper in result.papers):
        say(f"Next: tamperlab build {result.out} -m MODEL --out DIR")
