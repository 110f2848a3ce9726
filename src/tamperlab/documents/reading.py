"""One way in for every kind of document but LaTeX, which `papers` reads."""

from collections.abc import Callable
from pathlib import PurePath

from tamperlab.documents.document import Document
from tamperlab.documents.markdown import without_embedded_data
from tamperlab.documents.notebook import read_notebook
from tamperlab.documents.pdf import read_pdf
from tamperlab.tables import decode

CONVERTED_SUFFIXES = (".pdf", ".docx", ".ipynb")
MAX_DOCUMENT_BYTES = 500_000_000
MAX_PLAIN_BYTES = 25_000_000
"""A text file, with the pictures that are embedded in it."""


def convert(name: str, data: bytes, screen: Callable[[str], str] = str) -> Document:
    """A PDF, Word file or notebook, by the ending of its name. An error leaves the naming to the caller."""
    suffix = PurePath(name).suffix.lower()
    if suffix == ".pdf":
        return read_pdf(data)
    if suffix == ".docx":
        from tamperlab.documents.word import read_word

        return read_word(data)
    return read_notebook(decode(data, name) or "", screen)


def plain(text: str) -> Document:
    return Document(without_embedded_data(text))
