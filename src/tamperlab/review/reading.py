"""Designs from Markdown, text, LaTeX, PDF, docx, notebooks and standard input."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tamperlab.documents.credentials import MASK, MASKED, masked
from tamperlab.documents.document import Document
from tamperlab.documents.reading import (
    CONVERTED_SUFFIXES,
    MAX_DOCUMENT_BYTES,
    MAX_PLAIN_BYTES,
    plain,
)
from tamperlab.documents.screening import screened, secret_reason
from tamperlab.errors import InputError
from tamperlab.items.loading import MAX_TEXT_BYTES
from tamperlab.papers.reading import Sourced, latex_with_sources
from tamperlab.review.designs import Design, Text
from tamperlab.tables import read_text

Source = str | Path | Text
Sources = Source | Sequence[Source]

STDIN = "-"
_LONGEST_NAME = 255
_PROSE = ("", ".md", ".markdown", ".txt", ".rst", ".org", ".tex", ".pdf", ".docx")
_UNREAD = (".doc", ".odt", ".rtf", ".pages", ".pptx", ".xlsx")


def listed(sources: Sources | None) -> list[Source]:
    return [sources] if isinstance(sources, Source) else list(sources or ())


def is_no_path(name: str) -> bool:
    is_long = any(len(part.encode(errors="replace")) > _LONGEST_NAME for part in Path(name).parts)
    return ("\n" in name or is_long) and not os.path.lexists(name)


def path_of(source: Source) -> Path | None:
    if isinstance(source, Text) or str(source) == STDIN:
        return None
    if is_no_path(str(source)):
        raise InputError(
            "A string is taken as a path. To give the text itself, wrap it in tamperlab.Text(...)."
        )
    return Path(source).expanduser()


def shown_path(path: Path) -> str:
    """An absolute path, from the working directory if it lies there."""
    return path.as_posix().removeprefix(Path.cwd().as_posix().rstrip("/") + "/")


def distinct(sources: Sources | None) -> list[Source]:
    """Each file once, however it is spelt."""
    found: dict[object, Source] = {}
    for source in listed(sources):
        found.setdefault(path.resolve() if (path := path_of(source)) else source, source)
    return list(found.values())


def named_apart(sources: Sequence[Source]) -> list[Source]:
    """Texts that share a name get a number, since results know a design by its name."""
    names = [source.name for source in sources if isinstance(source, Text)]
    return [
        replace(one, name=f"{n}-{one.name}") if isinstance(one, Text) and names.count(one.name) > 1 else one
        for n, one in enumerate(sources, 1)
    ]


def read_context(context: Sources | None, designs: Sequence[Source]) -> list[Design]:
    sources = named_apart(distinct(context))
    if [str(source) for source in (*designs, *sources)].count(STDIN) > 1:
        raise InputError("Standard input (-) can be read only once. Put the other text in a file.")
    return [read_design(source) for source in sources]


def joined(context: Sequence[Design]) -> str:
    return "\n\n".join(part.text for part in context)


def read_designs(sources: Sequence[Source], context: Sources | None) -> tuple[list[Design], list[Design]]:
    about = read_context(context, sources)
    return [read_design(source) for source in named_apart(sources)], about


def read_design(source: Source) -> Design:
    if path := path_of(source):
        design = _from_file(path)
    else:
        text = source if isinstance(source, Text) else _from_stdin()
        design = replace(_from_text(text.name, text.text), on_disk=False)
    if not any(map(str.isalnum, design.text)):
        raise InputError(f"{design.file} holds no text. If it is a scan, run OCR on it first.")
    _check_size(design.file, len(design.text.encode()))
    return design


def _check_size(name: str, size: int, limit: int = MAX_TEXT_BYTES) -> None:
    if size > limit:
        raise InputError(f"{name} is over the limit of {limit // 10**6} MB. Give one experiment at a time.")


def _from_stdin() -> Text:
    data = sys.stdin.buffer.read(MAX_PLAIN_BYTES + 1)
    _check_size("Standard input", len(data), MAX_PLAIN_BYTES)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("Standard input must be UTF-8 text. Give anything else by its file name.") from None
    return Text(text, "stdin")


def _from_text(name: str, text: str) -> Design:
    data = plain(text.replace("\r\n", "\n").replace("\r", "\n")).text.encode(errors="replace")
    _check_size(name, len(data))
    is_prose = Path(name).suffix.lower() in _PROSE
    return as_design(name, screened("plan.md" if is_prose else name, data) if data.strip() else Document(""))


def _from_file(path: Path) -> Design:
    suffix = path.suffix.lower()
    if suffix in _UNREAD:
        raise InputError(
            f"{path}: {suffix} files are not read. Save it as Markdown, UTF-8 text, PDF or docx."
        )
    if reason := secret_reason(path.name) or secret_reason(path.resolve().name):
        raise InputError(f"{path} is never sent ({reason}). If it is a design, give it another name.")
    if not path.is_file() or suffix not in (*CONVERTED_SUFFIXES, ".tex"):
        if path.is_file():
            _check_size(str(path), path.stat().st_size, MAX_PLAIN_BYTES)
        return _from_text(path.as_posix(), read_text(path))
    _check_size(str(path), path.stat().st_size, MAX_DOCUMENT_BYTES)
    try:
        if suffix == ".tex":
            return _from_latex(path)
        return as_design(path.as_posix(), screened(path.name, path.read_bytes()))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def as_design(file: str, document: Document) -> Design:
    is_code = Path(file).suffix.lower() not in _PROSE
    return Design(file, document.text, document.unit, document.starts, gaps=document.gaps, is_code=is_code)


def _from_latex(path: Path) -> Design:
    """Includes are followed and comments dropped: a line that is commented out is no part of the plan."""
    path = path.resolve() if path.is_symlink() else path
    return latex_design(latex_with_sources(path))


def latex_design(paper: Sourced) -> Design:
    file, text = paper.main.as_posix(), masked(paper.text, "plan.tex")
    _check_size(file, len(text.encode()))
    sources = {path.as_posix(): source for path, source in paper.sources.items()}
    return Design(file, text, sources=sources, gaps=[*paper.warnings, *[MASKED] * (MASK in text)])
