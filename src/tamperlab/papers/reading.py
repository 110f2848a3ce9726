"""From a folder, an archive or a single file to a paper's clean text."""

import os
import re
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from tamperlab.documents.pdf import is_pdf, read_pdf
from tamperlab.documents.reading import CONVERTED_SUFFIXES, MAX_DOCUMENT_BYTES, convert, plain
from tamperlab.documents.screening import screened
from tamperlab.errors import InputError
from tamperlab.papers.archives import unpack
from tamperlab.papers.finding import PROSE_SUFFIXES, find_papers, is_document
from tamperlab.papers.latex.document import read_document
from tamperlab.papers.latex.main_file import TEX_SUFFIXES, choose_main
from tamperlab.papers.latex.repeats import Repeats
from tamperlab.papers.metadata import ARXIV_ID, Metadata, load_metadata, slug, split_names, stem
from tamperlab.papers.paper import Paper
from tamperlab.papers.sources import Source, open_around, open_folder

__all__ = ["find_papers", "latex_with_sources", "load_paper", "paper_id", "paper_with_sources"]

MAX_TEXT_BYTES = 5_000_000
MISSING_FILES_NAMED = 5
_ARXIV_NAME = re.compile(rf"(?i:arxiv[-_])?({ARXIV_ID.pattern})(?:v\d+)?")
_COMMON_NAMES = {"main", "paper", "article", "ms", "source", "manuscript"}


class _Content(NamedTuple):
    main: str
    text: str
    title: str
    authors: list[str]


class Sourced(NamedTuple):
    """A paper less the files that git ignores, with the text of each file that went into it."""

    main: Path
    text: str
    title: str
    sources: dict[Path, str]
    warnings: list[str]


def load_paper(path: str | Path, *, main: str | None = None) -> Paper:
    """Read a folder, an archive, or a single document. Warnings are returned, not logged."""
    location = _existing(path)
    known = load_metadata(location)
    content, source = _read(location, main or known.main, shown=path)
    identity, arxiv_id = _identify(location, known)
    return Paper(
        id=identity,
        text=content.text,
        title=known.title or content.title,
        authors=known.authors or content.authors,
        main=content.main,
        warnings=_abridged(list(source.warnings)),
        venue=known.venue,
        year=known.year,
        licence=known.licence,
        arxiv_id=arxiv_id,
    )


def paper_id(path: str | Path) -> str:
    """The id that `load_paper` gives, without reading the paper. A broken paper has one too."""
    location = _absolute(path)
    try:
        known = load_metadata(location)
    except (InputError, OSError):
        known = Metadata()
    return _identify(location, known)[0]


def latex_with_sources(path: Path) -> Sourced:
    """One `.tex` file, with no supplements."""
    source = open_folder(path.parent)
    source.honour_ignores(path.name)
    document = read_document(source, path.name)
    return _sourced(_Content(path.name, document.text, document.title, []), source, path.parent)


def paper_with_sources(path: Path, main: str | None) -> Sourced:
    location = _existing(path)
    known = load_metadata(location)
    content, source = _read(location, main or known.main, shown=path, ignoring=True)
    paper = _sourced(content, source, path if path.is_dir() else path.parent)
    return paper._replace(main=paper.main if path.is_dir() else path, title=known.title or paper.title)


def _sourced(content: _Content, source: Source, folder: Path) -> Sourced:
    names = [name for name in source.used if not name.lower().endswith(CONVERTED_SUFFIXES)]
    sources = {folder / name: source.text(name) for name in names}
    warnings = _abridged(list(source.warnings))
    return Sourced(folder / content.main, content.text, content.title, sources, warnings)


def _identify(location: Path, known: Metadata) -> tuple[str, str | None]:
    """The paper's id and its arXiv id. All versions of a paper share the first."""
    name = stem(location)
    if location.is_file() and name.lower() in _COMMON_NAMES:
        name = f"{location.parent.name}-{name}"
    named = _ARXIV_NAME.fullmatch(name)
    arxiv_id = known.arxiv_id or (named[1] if named else None)
    return slug(known.id or (re.sub(r"v\d+$", "", arxiv_id) if arxiv_id else name)), arxiv_id


def _absolute(path: str | Path) -> Path:
    return Path(os.path.normpath(Path(path).expanduser().absolute()))


def _existing(path: str | Path) -> Path:
    location = _absolute(path)
    if location.is_file() or location.is_dir():
        return location
    is_remote = ARXIV_ID.search(str(path)) or str(path).startswith(("http:", "https:"))
    cure = "Download it with `tamperlab fetch` first." if is_remote else "Check the path."
    raise InputError(f"{path}: no such file or folder. {cure}")


def _read(
    path: Path, main: str | None, shown: str | Path, *, ignoring: bool = False
) -> tuple[_Content, Source]:
    try:
        opened = _opened(path)
        if isinstance(opened, Source):
            source, names = opened, _named(opened, main, path) if main else _chosen(opened)
        else:
            name = re.sub(r"\.(?:gz|bz2|xz)$", "", path.name)
            source, names = open_around(path, name, opened), [name]
        if ignoring:
            source.honour_ignores(names[0])
        content = _content(source, names)
        if not isinstance(opened, Source) and any("is outside" in warning for warning in source.warnings):
            source.warn("to follow ../, give the folder above, and name this file with --main")
        if len(content.text.encode(errors="replace")) > MAX_TEXT_BYTES:
            raise InputError(
                "its text is over the limit of 5 MB. Remove the data or listings that it includes."
            )
        if not content.text:
            warnings = list(source.warnings)
            causes = "".join(f" ({warning})" for warning in dict.fromkeys(warnings[:1] + warnings[-1:]))
            raise InputError(
                f"{content.main} has no text{causes}. Give the paper's full source, or a PDF with text."
            )
    except InputError as error:
        raise InputError(f"{shown}: {error}") from None
    return content, source


def _opened(path: Path) -> Source | bytes:
    if path.is_dir():
        return open_folder(path)
    if path.suffix.lower() != ".docx":
        return unpack(path)
    if path.stat().st_size > MAX_DOCUMENT_BYTES:
        raise InputError("it is over the limit of 500 MB. Save it without its pictures.")
    return path.read_bytes()


def _abridged(warnings: list[str]) -> list[str]:
    missing = [warning for warning in warnings if warning.endswith(" is missing")]
    if len(missing) <= MISSING_FILES_NAMED + 1:
        return warnings
    unnamed = set(missing[MISSING_FILES_NAMED:])
    return [*(w for w in warnings if w not in unnamed), f"{len(unnamed)} more included files are missing"]


def _named(source: Source, main: str, path: Path) -> list[str]:
    name = main.replace("\\", "/")
    spellings = [name, f"{name}.tex", name.removeprefix(source.wrapper), os.path.relpath(main, path)]
    if found := source.find(spellings):
        return [found]
    latex = sorted((name for name in source.names if name.lower().endswith(TEX_SUFFIXES)), key=len)
    raise InputError(
        f"it has no file {main}. Give --main a path inside it, such as {', '.join(latex[:3]) or 'paper.pdf'}."
    )


def _chosen(source: Source) -> list[str]:
    if names := choose_main(source):
        return names
    names = [name for name in source.names if is_document(PurePosixPath(name))]
    # Notes and notebooks often lie beside a paper.
    names = [name for name in names if name.lower().endswith((".pdf", *PROSE_SUFFIXES))] or names
    top = [name for name in names if "/" not in name] or names
    if not top:
        raise InputError(
            "it holds no LaTeX, PDF, Word, Markdown or text file, and no notebook. Check the path."
        )
    if len(top) > 1:
        raise InputError(
            f"it holds several documents ({', '.join(top[:5])}). Name one, or choose it with --main."
        )
    return top


def _content(source: Source, names: list[str]) -> _Content:
    main, *supplements = names
    if reason := source.secret(main):
        raise InputError(f"{main} is never sent ({reason}). If it is a paper, give it another name.")
    if is_pdf(source.data(main)):
        return _pdf(source, main)
    if main.lower().endswith((".docx", ".ipynb")):
        converted = (screened if main.lower().endswith(".ipynb") else convert)(main, source.data(main))
        for gap in converted.gaps:
            source.warn(f"{main}: {gap}")
        lines = (line for line in converted.text.split("\n") if line.strip() and not line.startswith("# %%"))
        return _Content(main, converted.text.strip(), next(lines, "")[:200].strip("# "), [])
    text = source.text(main)
    if "\0" in text or re.match(r"(?i)\s*(?:<!doctype html|<html|%!PS|\{\\rtf)", text):
        raise InputError(
            f"{main} is not LaTeX, PDF, Word or Markdown. Save the paper in one of those formats."
        )
    is_latex = main.lower().endswith(TEX_SUFFIXES) or (
        not main.lower().endswith(PROSE_SUFFIXES)
        and re.search(r"\\(?:documentclass|begin|section|input)\b", text)
    )
    if not is_latex:
        heading = re.search(r"(?m)^(?:#|title:) +(.+)", text[:2000])
        return _Content(main, plain(text).text.strip(), heading[1].strip("\"' #") if heading else "", [])
    repeats = Repeats()
    document = read_document(source, main, repeats)
    if document.embedded_pdf and len(document.text) < 1000:
        return _pdf(source, document.embedded_pdf)
    texts = [document.text]
    for name in supplements:
        if name not in document.files and (added := read_document(source, name, repeats).text):
            source.warn(f"{name} is a document of its own, and is added as a supplement")
            texts.append(added)
    return _Content(main, "\n\n".join(filter(None, texts)), document.title, document.authors)


def _pdf(source: Source, name: str) -> _Content:
    document = read_pdf(source.data(name))
    pages = document.parts()
    text = "\n\n".join(filter(None, pages))
    if text and (blank := pages.count("")):
        source.warn(f"{name}: {blank} of {len(pages)} pages have no text; they may be scans")
    for gap in document.gaps[pages.count("") :]:
        source.warn(f"{name}: {gap}")
    title = document.title or text.partition("\n")[0][:200].strip()
    return _Content(name, text, title, split_names(document.author))
