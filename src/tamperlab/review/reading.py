"""Designs from Markdown, text, LaTeX, PDF, docx and standard input."""

import sys
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, Literal
from zipfile import BadZipFile, ZipFile

from tamperlab.errors import InputError
from tamperlab.items.loading import MAX_TEXT_BYTES
from tamperlab.papers.pdf import read_pages
from tamperlab.papers.reading import latex_with_sources
from tamperlab.review.designs import Design
from tamperlab.tables import read_text

STDIN = "-"
MAX_DOCUMENT_BYTES = 500_000_000
_UNREAD = (".doc", ".odt", ".rtf", ".pages", ".ipynb", ".pptx", ".xlsx")
_CURE = "Save it as Markdown, UTF-8 text, PDF or docx."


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
    data = sys.stdin.buffer.read(MAX_TEXT_BYTES + 1)
    _check_size("Standard input", len(data))
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("Standard input must be UTF-8 text. Give anything else by its file name.") from None
    return Design("stdin", text.replace("\r\n", "\n").replace("\r", "\n"))


def _from_file(path: Path) -> Design:
    suffix = path.suffix.lower()
    if suffix in _UNREAD:
        raise InputError(f"{path}: {suffix} files are not read. {_CURE}")
    if not path.is_file() or suffix not in (".pdf", ".docx", ".tex"):
        if path.is_file():
            # UTF-16 takes two bytes where UTF-8 takes one.
            _check_size(str(path), path.stat().st_size // 2)
        return Design(path.as_posix(), read_text(path))
    _check_size(str(path), path.stat().st_size, MAX_DOCUMENT_BYTES)
    try:
        if suffix == ".pdf":
            return _in_parts(path, "page", read_pages(path.read_bytes()))
        return _from_latex(path) if suffix == ".tex" else _in_parts(path, "paragraph", _paragraphs(path))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _in_parts(path: Path, unit: Literal["page", "paragraph"], parts: Sequence[str]) -> Design:
    starts = [0, *accumulate(len(part) + 2 for part in parts)]
    gaps = [f"{unit} {number} has no text" for number, part in enumerate(parts, 1) if not part.strip()]
    return Design(path.as_posix(), "\n\n".join(parts), unit, starts, gaps=gaps)


def _from_latex(path: Path) -> Design:
    """Includes are followed and comments dropped: a line that is commented out is no part of the plan."""
    path = path.resolve() if path.is_symlink() else path
    text, sources, warnings = latex_with_sources(path)
    return Design(path.as_posix(), text, sources=sources, gaps=warnings)


def _paragraphs(path: Path) -> list[str]:
    import docx

    try:
        with ZipFile(path) as archive:
            _check_size(
                "unpacked, it", sum(member.file_size for member in archive.infolist()), MAX_DOCUMENT_BYTES
            )
        body = docx.Document(str(path)).element.body
    except (BadZipFile, KeyError, ValueError, SyntaxError):
        raise InputError(f"this is not a docx file that we can open. {_CURE}") from None
    return [text for block in body for text in _block_text(block) if text.strip()]


def _block_text(block: Any) -> Iterator[str]:
    """Paragraphs and table rows, with tracked changes accepted; python-docx's `.text` skips insertions."""
    if block.tag.endswith("}tr"):
        yield " | ".join(" ".join(_block_text(cell)) for cell in block.iterchildren("{*}tc"))
    elif block.tag.endswith("}p"):
        pieces = block.xpath(
            "(.//w:t | .//m:t | .//w:r/w:tab | .//w:br | .//w:noBreakHyphen)[not(ancestor::w:moveFrom)]"
        )
        yield "".join("-" if piece.tag.endswith("Hyphen") else piece.text or " " for piece in pieces)
    else:
        for child in block.iterchildren("{*}*"):
            yield from _block_text(child)
