"""A paper's text as the builder sees it."""

import logging
from pathlib import Path

from tamperlab.errors import InputError
from tamperlab.papers.finding import find_papers
from tamperlab.papers.paper import Paper
from tamperlab.papers.reading import load_paper


def read_paper(paper: str | Path, *, main: str | None = None) -> Paper:
    """Read a folder, an archive, or a LaTeX, PDF or Markdown file. `main` names the main file."""
    path, *others = [Path(paper)] if main else find_papers([paper])
    if others:
        raise InputError(f"{paper} holds {len(others) + 1} papers. Name one, such as {path}, or give --main.")
    result = load_paper(path, main=main)
    for warning in result.warnings:
        logging.getLogger(__name__).warning("%s", warning)
    return result
