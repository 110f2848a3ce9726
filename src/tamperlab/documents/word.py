"""A Word file as its reader sees it, with tracked changes accepted.

python-docx opens the package and mammoth knows the symbol fonts. Neither's own text will do: both drop
equations and the numbers of list items, and keep hidden text.
"""

import io
import zlib
from collections.abc import Iterator
from itertools import groupby
from typing import Any
from zipfile import BadZipFile, ZipFile

import docx
from docx.oxml import parse_xml
from mammoth.docx.dingbats import dingbats

from tamperlab.documents.document import Document, in_parts, script
from tamperlab.documents.equations import equation
from tamperlab.documents.word_styles import OFF, Styles, W, inherited, is_shown, value
from tamperlab.errors import InputError

MAX_UNPACKED_BYTES = 500_000_000
MAX_XML_BYTES = 50_000_000
_MAX_COLUMNS = 63
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "sdtPr"}
_UNREAD = {"OLEObject": "an embedded object", "altChunk": "an embedded file", "chart": "a chart"}
_MARKS = {"superscript": "^", "subscript": "_"}
_SCRIPT_HALF_POINTS = 4
_SCRIPT_LENGTH = 8
_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, SyntaxError, AttributeError, RuntimeError)


def read_word(data: bytes) -> Document:
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            sizes = {member.filename: member.file_size for member in archive.infolist()}
        xml = sum(size for name, size in sizes.items() if name.endswith(".xml"))
        if sum(sizes.values()) > MAX_UNPACKED_BYTES or xml > MAX_XML_BYTES:
            raise InputError("unpacked, it is over the limit of 500 MB, or 50 MB without pictures. Split it.")
        reader = _Reader(docx.Document(io.BytesIO(data)))
        return in_parts("paragraph", reader.paragraphs(), list(reader.gaps))
    except _DAMAGE:
        raise InputError(
            "this is not a docx file that we can open. Save it again as docx, without a password."
        ) from None


def _kind(node: Any) -> str:
    return str(node.tag.rpartition("}")[2])


def _children(node: Any) -> list[Any]:
    children = [child for child in node.iterchildren("{*}*") if _kind(child) not in _UNSEEN]
    if _kind(node) == "sdt" and value(node, "sdtPr/showingPlcHdr") not in OFF:
        return []
    # Word saves a text box twice, once for older programs.
    return children[:1] if _kind(node) == "AlternateContent" else children


def _shifted(chain: list[Any]) -> str:
    """The mark of a short run that was raised or lowered by hand."""
    position = inherited(chain[:2], "rPr/position") or ""
    shift = int(position) if position.removeprefix("-").isdecimal() else 0
    if abs(shift) < _SCRIPT_HALF_POINTS or len("".join(chain[0].itertext(W + "t"))) > _SCRIPT_LENGTH:
        return ""
    return "^" if shift > 0 else "_"


def _within(node: Any, kind: str) -> Iterator[Any]:
    """Rows or cells, also those that are wrapped in a content control."""
    for child in node.iterchildren("{*}*"):
        if _kind(child) == kind:
            yield child
        elif _kind(child) not in _UNSEEN:
            yield from _within(child, kind)


class _Reader:
    def __init__(self, document: Any) -> None:
        links = [link for link in document.part.rels.values() if not link.is_external]
        related = {link.reltype.rpartition("/")[2]: link.target_part for link in links}
        wanted = related.keys() & {"styles", "numbering", "footnotes", "endnotes"}
        self._parts = {name: parse_xml(related[name].blob) for name in wanted}
        self._body = document.element.body
        self._styles = Styles(self._parts.get("styles"), self._parts.get("numbering"))
        self._cited: dict[tuple[str, str], int] = {}
        self.gaps: dict[str, None] = {}

    def paragraphs(self) -> list[str]:
        texts = list(self._blocks(self._body))
        notes = {(_kind(note), note.get(W + "id")): note for part in self._parts.values() for note in part}
        for key, number in list(self._cited.items()):
            if key in notes:
                texts.append(f"[^{number}]: {' '.join(self._blocks(notes[key])).strip()}")
        return texts

    def _blocks(self, node: Any) -> Iterator[str]:
        for child in _children(node):
            if _kind(child) == "p":
                yield from self._paragraph(child)
            elif _kind(child) == "tbl":
                yield from self._rows(child)
            else:
                self._note_unread(child)
                yield from self._blocks(child)

    def _paragraph(self, node: Any) -> Iterator[str]:
        boxes: list[Any] = []
        styles = list(self._styles.lineage(value(node, "pPr/pStyle")))
        runs = groupby((run for run in self._runs(node, styles, boxes) if run[1]), key=lambda run: run[0])
        text = "".join(script(mark, "".join(text for _, text in group)) for mark, group in runs)
        is_gone = (
            value(node, "pPr/rPr/del") or value(node, "pPr/rPr/moveFrom") or value(node, "pPr/rPr/vanish")
        )
        label = "" if is_gone and not text else self._styles.label(node)
        if text.strip():
            yield label + text
        for box in boxes:
            yield from self._blocks(box)

    def _runs(
        self, node: Any, styles: list[Any], boxes: list[Any], mark: str = "", font: str = ""
    ) -> Iterator[tuple[str, str]]:
        """Pieces of text, each with its mark as a superscript or subscript."""
        for child in _children(node):
            kind = _kind(child)
            if kind == "r":
                chain = [child, *self._styles.lineage(value(child, "rPr/rStyle")), *styles]
                if is_shown(chain):
                    raised = _MARKS.get(inherited(chain, "rPr/vertAlign") or "") or _shifted(chain)
                    face = inherited(chain, "rPr/rFonts", "ascii") or ""
                    yield from self._runs(child, styles, boxes, raised, face)
            elif kind == "t":
                text = child.text or ""
                is_plain = text.isascii() and font != "Symbol"
                yield mark, text if is_plain else "".join(self._symbol(font, ord(letter)) for letter in text)
            elif kind == "sym":
                code = int(child.get(W + "char", "0"), 16)
                yield mark, self._symbol(child.get(W + "font", ""), code | 0xF000 if code < 256 else code)
            elif kind in _CHARACTERS:
                yield "", _CHARACTERS[kind]
            elif kind in ("oMath", "oMathPara"):
                yield "", equation(child)
            elif kind in ("footnoteReference", "endnoteReference"):
                key = (kind.removesuffix("Reference"), child.get(W + "id"))
                yield "", f"[^{self._cited.setdefault(key, len(self._cited) + 1)}]"
            elif kind == "txbxContent":
                boxes.append(child)
            else:
                self._note_unread(child)
                yield from self._runs(child, styles, boxes, mark, font)

    def _symbol(self, font: str, code: int) -> str:
        """Symbol fonts keep their signs at the codes of letters, or at those codes plus F000."""
        is_private = 0xF000 <= code <= 0xF0FF
        if (is_private or font == "Symbol") and (known := dingbats.get((font, code - 0xF000 * is_private))):
            return chr(known)
        if not is_private:
            return chr(code)
        self.gaps[f"a sign in the font {font or 'of the text'} is unknown, and is given as \ufffd"] = None
        return "\ufffd"

    def _note_unread(self, node: Any) -> None:
        if thing := _UNREAD.get(_kind(node)):
            self.gaps[f"{thing} is not read"] = None

    def _rows(self, table: Any) -> Iterator[str]:
        """A merged cell is repeated in each row and column that it covers, so that columns stay in line."""
        above: list[str] = []
        for row in _within(table, "tr"):
            if value(row, "trPr/del"):
                continue
            cells = [""] * min(int(value(row, "trPr/gridBefore") or 0), _MAX_COLUMNS)
            for cell in _within(row, "tc"):
                text = " ".join(self._blocks(cell)).replace("\n", " ").replace(" | ", " \\| ")
                if value(cell, "tcPr/vMerge") in ("1", "continue") and len(cells) < len(above):
                    text = above[len(cells)]
                elif value(cell, "tcPr/hMerge") in ("1", "continue") and cells:
                    text = cells[-1]
                cells += [text] * min(int(value(cell, "tcPr/gridSpan") or 1), _MAX_COLUMNS)
            above = cells
            if any(cells):
                yield " | ".join(cells)
