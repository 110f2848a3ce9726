"""A folder that is given as a design: a paper, or a project whose README states the claim."""

import re
from dataclasses import replace
from pathlib import Path

from tamperlab.documents.project import Project, list_project
from tamperlab.errors import InputError
from tamperlab.papers.finding import find_papers
from tamperlab.papers.reading import load_paper
from tamperlab.review.designs import Design
from tamperlab.review.reading import latex_design, read_design, shown_path

_README = re.compile(r"(?i)readme(?:\.(?:md|markdown|rst|txt|org|docx|ipynb))?")
_PROGRAM = re.compile(r"(?i).*\.(?:py|ipynb|r|jl|m|sh|lua|c|cc|cpp|cu|rs|go|java|scala|js|ts)")


def read_folder(folder: Path, main: str | None) -> tuple[Design, Project | None]:
    """The plan, and the project if the folder is one."""
    project = list_project([folder])
    names = [file.name for file in project.files]
    readme = min(filter(_README.fullmatch, names), key=lambda name: (name[-3:] != ".md", name), default=None)
    programs = list(filter(_PROGRAM.fullmatch, names))
    # In a repository, a lone page of notes or a LaTeX table would pass for the paper.
    is_repository = bool(readme and programs and not main)
    paper, why = None, ""
    if not is_repository or any(name.lower().endswith(".tex") for name in names):
        try:
            paper = _paper(folder, main, project, titled_latex=is_repository)
        except InputError as error:
            if main:
                raise
            why = f" As a paper: {error}"
    if paper:
        gap = f"it is read as a paper, without code such as {''.join(programs[:1])}; --with sends code too"
        return replace(paper, gaps=[gap, *paper.gaps]) if programs else paper, None
    if not readme:
        raise InputError(
            f"{folder} is not one paper, and has no README that states a claim. Name the plan, and give the "
            f"folder with --with.{why}"
        )
    return read_design(folder / readme), project


def _paper(folder: Path, main: str | None, project: Project, *, titled_latex: bool) -> Design | None:
    place, *others = [folder] if main else find_papers([folder])
    if others:
        raise InputError(f"it holds {len(others) + 1} documents, and --main chooses one.")
    paper = load_paper(place, main=main)
    file = place / paper.main if place.is_dir() else place
    is_latex = file.suffix.lower() in (".tex", ".ltx", ".latex")
    if titled_latex and not (is_latex and paper.title):
        return None
    if not main and (withheld := list_project([file]).skipped) and withheld[0].reason != "binary":
        raise InputError(f"{file} is not sent ({withheld[0].reason}) unless you name it.")
    if not is_latex:
        return read_design(file)
    latex, _ = project.read(one.name for one in project.files if one.name.lower().endswith(".tex"))
    first = sorted(latex, key=lambda name: not (project.root / name).samefile(file))
    sources = {shown_path(project.root / name): latex[name].text for name in first}
    return latex_design(file.as_posix(), paper.text, sources, paper.warnings)
