"""Designs from Markdown, text, LaTeX, PDF, docx, notebooks and standard input."""

import sys
from collections.abc import Sequence
from pathlib import Path

from tamperlab.documents.document import Document
from tamperlab.documents.reading import (
    CONVERTED_SUFFIXES,
    MAX_DOCUMENT_BYTES,
    MAX_PLAIN_BYTES,
    convert,
    plain,
)
from tamperlab.documents.screening import screened, secret_reason
from tamperlab.errors import InputError
from tamperlab.items.loading import MAX_TEXT_BYTES
from tamperlab.papers.reading import latex_with_sources
from tamperlab.review.designs import Design
from tamperlab.tables import read_text

STDIN = "-"
_PROSE = (".md", ".markdown", ".txt")
_UNREAD = (".doc", ".odt", ".rtf", ".pages", ".pptx", ".xlsx")


def read_designs(
    sources: Sequence[str | Path], context: str | Path | None
) -> tuple[list[Design], Design | None]:
    if [str(source) for source in (*sources, context)].count(STDIN) > 1:
        raise InputError("Standard input (-) can be read only once. Put the other text in a file.")
    return [read_design(source) for source in sources], None if context is None else read_design(context)


def distinct(sources: str | Path | Sequence[str | Path]) -> list[str | Path]:
    """Each file once, however it is spelt."""
    files: dict[Path, str | Path] = {}
    for source in [sources] if isinstance(sources, str | Path) else sources:
        files.setdefault(Path(source).expanduser().resolve(), source)
    return list(files.values())


def read_design(source: str | Path) -> Design:
    design = _from_stdin() if str(source) == STDIN else _from_file(Path(source).expanduser())
    if not any(map(str.isalnum, design.text)):
        raise InputError(f"{design.file} holds no text. If it is a scan, run OCR on it first.")
    _check_size(design.file, len(design.text.encode()))
    return design


def _check_size(name: str, size: int, limit: int = MAX_TEXT_BYTES) -> None:
    if size > limit:
        raise InputError(f"{name} is over the limit of {limit // 10**6} MB. Give one experiment at a time.")


def _from_stdin() -> Design:
    data = sys.stdin.buffer.read(MAX_PLAIN_BYTES + 1)
    _check_size("Standard input", len(data), MAX_PLAIN_BYTES)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("Standard input must be UTF-8 text. Give anything else by its file name.") from None
    return as_design("stdin", plain(text.replace("\r\n", "\n").replace("\r", "\n")))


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
        document = plain(read_text(path))
        if suffix not in _PROSE:
            _check_size(str(path), len(document.text.encode()))
            document = screened(path.name, document.text.encode())
        return as_design(path.as_posix(), document)
    _check_size(str(path), path.stat().st_size, MAX_DOCUMENT_BYTES)
    try:
        if suffix == ".tex":
            return _from_latex(path)
        read = screened if suffix == ".ipynb" else convert
        return as_design(path.as_posix(), read(path.name, path.read_bytes()))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def as_design(file: str, document: Document) -> Design:
    return Design(file, document.text, document.unit, document.starts, gaps=document.gaps)


def _from_latex(path: Path) -> Design:
    """Includes are followed and comments dropped: a line that is commented out is no part of the plan."""
    path = path.resolve() if path.is_symlink() else path
    text, sources, warnings = latex_with_sources(path)
    return Design(path.as_posix(), text, sources=sources, gaps=warnings)
