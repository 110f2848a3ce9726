"""`tamperlab read`"""

import sys
from typing import Annotated

import typer

from tamperlab.cli.output import AsJson, plain, print_json, reporting_errors, say


def read_command(
    paper: Annotated[
        str,
        typer.Argument(
            metavar="PAPER", help="A LaTeX folder, .tex file, arXiv e-print, zip, PDF or Markdown file."
        ),
    ],
    main: Annotated[
        str | None, typer.Option(metavar="FILE", help="The main file inside a folder or archive.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print a paper's text as the builder sees it."""
    from tamperlab.commands.read import read_paper

    with reporting_errors():
        result = read_paper(paper, main=main)
        if as_json:
            print_json(result)
            return
        # UTF-8 whatever the locale, and unwrapped, so that a redirected copy is the builder's text.
        sys.stdout.buffer.write(f"{plain(result.text)}\n".encode())
        sys.stdout.buffer.flush()
        say(f"{result.id}: {len(result.text):,} characters from {result.main}", style="dim", stderr=True)
