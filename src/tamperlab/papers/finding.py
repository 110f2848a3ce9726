"""Telling a folder of papers from one paper's folder."""

import logging
import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path, PurePath

from tamperlab.documents.reading import CONVERTED_SUFFIXES
from tamperlab.errors import InputError
from tamperlab.papers.latex.main_file import TEX_SUFFIXES, included_names
from tamperlab.papers.metadata import ARXIV_ID, metadata_path
from tamperlab.papers.sources import MAX_FILE_BYTES, is_clutter, source_text

PROSE_SUFFIXES = (".md", ".markdown")
_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz")
_DRAFT_SUFFIXES = (".docx", ".ipynb", ".txt")
_OFFICE_SUFFIXES = (".doc", ".odt", ".rtf")
_OFFICE_LOCK = "~$"
_BRACED = re.compile(r"\{([^{}\n]{1,200})\}")
_NOT_PAPERS = {"readme", "license", "licence", "changelog", "contributing"}
_NOT_PROSE = re.compile(
    r"(?i)~\$.*|(?:.*requirements.*|constraints|cmakelists|00readme|.*(?<![a-z])ids)\.txt"
)
_BOOKKEEPING = {"fetch.json", "thumbs.db", "desktop.ini"}
_FIGURE_FOLDER = re.compile(r"(?i)(?:fig(?:ure)?|im(?:age|g)?|plot|graphic|asset|pic(?:ture)?)s?(?![a-z])")
SKIPPED_FILES_NAMED = 20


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
        papers, skipped = papers_in(path) if path.is_dir() else ([path], [])
        if not papers:
            held = f" It holds {_listed(skipped, path)}." if skipped else ""
            raise InputError(
                f"{path}: no LaTeX, PDF, Markdown or archive in this folder.{held} Check the path."
            )
        if papers == [path] and path.is_dir() and (others := _other_documents(path)):
            logging.getLogger(__name__).warning(
                "%s is read as one paper, without %s. If those are papers too, give each LaTeX paper a "
                "folder of its own.",
                path,
                _listed(others, path),
            )
        if skipped:
            logging.getLogger(__name__).warning(
                "%s: not read as papers: %s. A paper is LaTeX, PDF, .docx, Markdown, text, a notebook "
                "or an archive of them.",
                path,
                _listed(skipped, path),
            )
        for paper in papers:
            found.setdefault(paper.resolve(), paper)
    return list(found.values())


def is_document(path: PurePath) -> bool:
    is_read = path.suffix.lower() in (*CONVERTED_SUFFIXES, *PROSE_SUFFIXES, ".txt")
    return is_read and path.stem.lower() not in _NOT_PAPERS and not _NOT_PROSE.fullmatch(path.name)


def _listed(skipped: list[Path], folder: Path) -> str:
    named, rest = skipped[:SKIPPED_FILES_NAMED], skipped[SKIPPED_FILES_NAMED:]
    names = ", ".join(path.relative_to(folder).as_posix() + "/" * path.is_dir() for path in named)
    kinds = Counter(path.suffix.lower() or "without an ending" for path in rest)
    counts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
    return f"{names} and {len(rest):,} more ({counts})" if rest else names


def papers_in(folder: Path) -> tuple[list[Path], list[Path]]:
    """The papers, and what was passed over although someone might have meant it as one."""
    entries = sorted(entry for entry in folder.iterdir() if not is_clutter(entry.name))
    entries = [entry for entry in entries if not entry.name.startswith(_OFFICE_LOCK)]
    if any(entry.name == "paper.json" or entry.suffix.lower() in TEX_SUFFIXES for entry in entries):
        return [folder], []
    papers: list[Path] = []
    skipped: list[Path] = []
    for entry in entries:
        if entry.is_dir():
            latex = [
                path for path in entry.rglob("*") if path.suffix.lower() in TEX_SUFFIXES and path.is_file()
            ]
            if any(_reaches_sibling(path, entry) for path in latex):
                return [folder], []
            if latex or (entry / "paper.json").is_file():
                papers.append(entry)
            elif entry.is_symlink() or _FIGURE_FOLDER.match(entry.name):
                skipped.append(entry)
            else:
                inner, passed_over = papers_in(entry)
                papers += inner
                skipped += passed_over
        elif is_document(entry) or entry.suffix.lower() in _ARCHIVE_SUFFIXES or _is_eprint(entry):
            papers.append(entry)
        elif entry.name.lower() not in _BOOKKEEPING and entry.stem.lower() not in _NOT_PAPERS:
            skipped.append(entry)
    # A Word file, a notebook or a text file beside a paper of the same name is its draft or its export.
    drafts = {path for path in papers if path.suffix.lower() in _DRAFT_SUFFIXES and path.is_file()}
    finals = {metadata_path(path) for path in papers if path not in drafts}
    copies = {path for path in drafts if metadata_path(path) in finals}
    papers, skipped = [path for path in papers if path not in copies], skipped + sorted(copies)
    described = set(map(metadata_path, papers))
    return papers, [path for path in skipped if path not in described]


def _other_documents(folder: Path) -> list[Path]:
    """What looks like a further paper beside LaTeX files, and is neither their output nor named in them."""
    files = sorted(entry for entry in folder.iterdir() if entry.is_file() and not is_clutter(entry.name))
    stems = {path.stem for path in files if path.suffix.lower() in TEX_SUFFIXES}
    endings = (*_ARCHIVE_SUFFIXES, *_OFFICE_SUFFIXES)
    others = [
        path
        for path in files
        if (is_document(path) or path.suffix.lower() in endings)
        and path.stem not in stems
        and not path.name.startswith(_OFFICE_LOCK)
    ]
    if not stems or not others:
        return []
    for path in folder.rglob("*"):
        if path.suffix.lower() in TEX_SUFFIXES and path.is_file() and _is_readable(path):
            named = {PurePath(name).name for name in _BRACED.findall(source_text(path.read_bytes()))}
            others = [other for other in others if named.isdisjoint((other.name, other.stem))]
    return others


def _is_readable(latex: Path) -> bool:
    return not latex.is_symlink() and latex.stat().st_size <= MAX_FILE_BYTES


def _is_eprint(path: Path) -> bool:
    return ARXIV_ID.fullmatch(path.name.partition("v")[0]) is not None


def _reaches_sibling(latex: Path, child: Path) -> bool:
    """Whether a file includes one from a folder beside `child`, which makes them parts of one paper."""
    if not _is_readable(latex):
        return False
    child = Path(os.path.normpath(child.absolute()))
    for name in included_names(source_text(latex.read_bytes())):
        for base in (latex.absolute().parent, child.parent):
            target = Path(os.path.normpath(base / name))
            beside = target.is_relative_to(child.parent) and not target.is_relative_to(child)
            if beside and (os.path.isfile(target) or os.path.isfile(f"{target}.tex")):  # noqa: PTH113
                return True
    return False
