"""Telling a folder of papers from one paper's folder."""

import os
from collections.abc import Iterable
from pathlib import Path, PurePath

from tamperlab.errors import InputError
from tamperlab.papers.latex.main_file import TEX_SUFFIXES, included_names
from tamperlab.papers.metadata import ARXIV_ID
from tamperlab.papers.sources import MAX_FILE_BYTES, is_clutter, source_text

PROSE_SUFFIXES = (".md", ".markdown")
_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz")
_NOT_PAPERS = {"readme", "license", "licence", "changelog", "contributing"}
_FIGURE_FOLDERS = ("fig", "im", "plot", "graphic", "asset", "pic")


def find_papers(paths: Iterable[str | Path]) -> list[Path]:
    """The papers that some paths stand for, each once. A folder of papers gives them in name order."""
    found: dict[Path, Path] = {}
    for path in (Path(path).expanduser() for path in paths):
        if not path.exists():
            cure = (
                "Download it with `tamperlab fetch` first."
                if ARXIV_ID.search(str(path))
                else "Check the path."
            )
            raise InputError(f"{path}: no such file or folder. {cure}")
        papers = _papers_in(path) if path.is_dir() else [path]
        if not papers:
            raise InputError(f"{path}: no LaTeX, PDF, Markdown or archive in this folder. Check the path.")
        for paper in papers:
            found.setdefault(paper.resolve(), paper)
    return list(found.values())


def is_document(path: PurePath) -> bool:
    return path.suffix.lower() in (".pdf", *PROSE_SUFFIXES) and path.stem.lower() not in _NOT_PAPERS


def _papers_in(folder: Path) -> list[Path]:
    entries = sorted(entry for entry in folder.iterdir() if not is_clutter(entry.name))
    if any(entry.name == "paper.json" or entry.suffix.lower() in TEX_SUFFIXES for entry in entries):
        return [folder]
    papers = []
    for entry in entries:
        if entry.is_dir():
            latex = [
                path for path in entry.rglob("*") if path.suffix.lower() in TEX_SUFFIXES and path.is_file()
            ]
            if any(_reaches_sibling(path, entry) for path in latex):
                return [folder]
            if latex or (entry / "paper.json").is_file():
                papers.append(entry)
            elif not entry.is_symlink() and not entry.name.lower().startswith(_FIGURE_FOLDERS):
                papers += _papers_in(entry)
        elif is_document(entry) or entry.suffix.lower() in _ARCHIVE_SUFFIXES or _is_eprint(entry):
            papers.append(entry)
    return papers


def _is_eprint(path: Path) -> bool:
    return ARXIV_ID.fullmatch(path.name.partition("v")[0]) is not None


def _reaches_sibling(latex: Path, child: Path) -> bool:
    """Whether a file includes one from a folder beside `child`, which makes them parts of one paper."""
    if latex.is_symlink() or latex.stat().st_size > MAX_FILE_BYTES:
        return False
    child = Path(os.path.normpath(child.absolute()))
    for name in included_names(source_text(latex.read_bytes())):
        for base in (latex.absolute().parent, child.parent):
            target = Path(os.path.normpath(base / name))
            beside = target.is_relative_to(child.parent) and not target.is_relative_to(child)
            if beside and (os.path.isfile(target) or os.path.isfile(f"{target}.tex")):  # noqa: PTH113
                return True
    return False
