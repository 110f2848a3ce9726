"""What `review`, `compare` and `rank` share: their options, and their results on a terminal."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NoReturn

import typer

from tamperlab.cli.calling import finish, show_spending
from tamperlab.cli.output import console, plain, print_json

if TYPE_CHECKING:
    from rich.console import RenderableType

    from tamperlab.models.spending import Spending
    from tamperlab.review.formats import Result
    from tamperlab.review.outline import Block


Context = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="What the experiment is for, and its claim. Repeatable."),
]
Out = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also write the result as .md, .html or .json.")
]
Requests = Annotated[Path, typer.Option(metavar="DIR", help="Where a files: model's requests wait.")]
Printed = Annotated[
    Literal["terminal", "markdown", "html", "json"], typer.Option("--format", help="What to print.")
]
REQUESTS = Path("tamperlab-requests")

_TONES = {"": "bold", "blocking": "bold red", "major": "bold yellow", "minor": "bold"}


def show(result: "Result", printed: str) -> None:
    from tamperlab.review.formats import to_html, to_markdown
    from tamperlab.review.outline import outline

    if printed == "json":
        print_json(result)
    elif printed != "terminal":
        document = to_html(result) if printed == "html" else to_markdown(result)
        # A redirected stream may have the locale's encoding, and these files are UTF-8.
        sys.stdout.buffer.write(plain(document).encode())
    elif result.spending.state != "dry_run":
        print_blocks(outline(result))


def print_blocks(blocks: Iterable["Block"]) -> None:
    from tamperlab.cli.tables import print_table
    from tamperlab.views.tables import Table

    terminal = console()
    for number, block in enumerate(blocks):
        if block.kind == "table":
            print_table(Table("", "", block.rows[0], block.rows[1:]))
            continue
        if number and block.kind in ("title", "heading", "closing"):
            terminal.print()
        terminal.print(_drawn(block), width=min(terminal.width, 100))


def _drawn(block: "Block") -> "RenderableType":
    from rich.text import Text

    text, label = plain(block.text), f"{block.label}: " if block.label else ""
    styles = {
        "title": "bold",
        "heading": "bold",
        "verdict": _TONES[block.tone],
        "note": "dim",
        "closing": "dim",
    }
    if block.kind == "code":
        return Text("\n".join(f"| {line}" for line in text.split("\n")))
    if block.kind == "quote":
        return Text(f"> {text}", style="italic")
    return Text.assemble((label, _TONES[block.tone]), (text, styles.get(block.kind, "")))


def conclude(spending: "Spending", *, answered: bool, crossed: bool = False) -> NoReturn:
    """Exit with 3 if a threshold was crossed. A model that declined leaves the job undone, so that is 1."""
    if crossed or (not answered and spending.state == "done"):
        show_spending(spending)
        raise typer.Exit(3 if crossed else 1)
    finish(spending)
