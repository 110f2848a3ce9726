"""A folder that is given as a design: a paper, or a project whose README states the claim."""

import re
from dataclasses import replace
from pathlib import Path

from tamperlab.documents.project import Project, list_project
from tamperlab.errors import InputError
from tamperlab.papers.finding import papers_in
from tamperlab.papers.reading import paper_with_sources
from tamperlab.review.designs import Design
from tamperlab.review.reading import latex_design, read_design

_README = re.compile(r"(?i)readme(?:\.(?:md|markdown|rst|txt|org|docx|ipynb))?")
_PROGRAM = re.compile(r"(?i).*\.(?:py|ipynb|r|jl|m|sh|lua|c|cc|cpp|cu|rs|go|java|scala|js|ts)")


def read_folder(folder: Path, main: str | None) -> tuple[Design, Project, bool]:
    """The plan, the folder's files, and whether they go with it, which they do not with a paper."""
    project = list_project([folder])
    names = [file.name for file in project.files]
    readme = min(filter(_README.fullmatch, names), key=lambda name: (name[-3:] != ".md", name), default=None)
    programs = list(filter(_PROGRAM.fullmatch, names))
    # In a repository, a lone page of notes or a LaTeX table would pass for the paper.
    is_repository = bool(readme and programs and not main)
    paper, why = None, ""
    if not is_repository or any(name.lower().endswith(".tex") for name in names):
        try:
            paper = _paper(folder, main, titled_latex=is_repository)
        except InputError as error:
            if main:
                raise
            why = f" As a paper: {error}"
    if paper:
        gap = f"it is read as a paper, without code such as {''.join(programs[:1])}; --with sends code too"
        return replace(paper, gaps=[gap, *paper.gaps]) if programs else paper, project, False
    if not readme:
        raise InputError(
            f"{folder} is not one paper, and has no README that states a claim. Name the plan, and give the "
            f"folder with --with.{why}"
        )
    return read_design(folder / readme), project, True


def _paper(folder: Path, main: str | None, *, titled_latex: bool) -> Design | None:
    places = [folder] if main else papers_in(folder)[0]
    if len(places) != 1:
        raise InputError(
            f"it holds {len(places)} documents" + ", and --main chooses one" * bool(places) + "."
        )
    paper = paper_with_sources(places[0], main)
    file = paper.main
    is_latex = file.suffix.lower() in (".tex", ".ltx", ".latex")
    if titled_latex and not (is_latex and paper.title):
        return None
    if not main and (withheld := list_project([file]).skipped) and withheld[0].reason != "binary":
        raise InputError(f"{file} is not sent ({withheld[0].reason}) unless you name it.")
    return latex_design(paper) if is_latex else read_design(file)
