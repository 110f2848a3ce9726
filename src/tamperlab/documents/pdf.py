"""The text of a PDF, page by page."""

import ctypes
import math
import re
from dataclasses import replace
from typing import Any

from tamperlab.documents.document import Document, in_parts
from tamperlab.documents.pdf_layout import Glyph, Page, page_texts
from tamperlab.errors import InputError

MAX_PAGES = 2_000
MAX_CHARACTERS = 5_000_000
_LIGATURES = ("ff", "fi", "fl", "ffi", "ffl")
_SPELLINGS = {**dict(zip("ﬀﬁﬂﬃﬄ", _LIGATURES, strict=True)), "\u00ad": "-"}
# A font with no Unicode map gives its own codes. These are those of TeX's text encodings, OT1 and T1.
_TEX_LIGATURES = {chr(first + at): letters for first in (11, 27) for at, letters in enumerate(_LIGATURES)}
_TEX_MARKS = {"\x10": "“", "\x11": "”", "\x15": "–", "\x16": "—"}
_UNMAPPED = re.compile("[\0-\t\v-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd-\uffff]")
_BROKEN = re.compile(r"\b(\w+)-\n(\w+)")
_ENDING = re.compile(
    r"(?:\w{0,3}[ts]ion(?:al)?|\w?ings?|\w{0,2}ments?|\w?[ae]nces?|\w{0,2}it(?:y|ies)|\w{0,2}tives?|\w?tures?"
    r"|ly|ness|ters?|ples?|[ai]?ble|i?cal(?:ly)?|\w{0,2}ized?)s?"
)


def is_pdf(data: bytes) -> bool:
    return data[:1024].lstrip(b"\xef\xbb\xbf \r\n").startswith(b"%PDF-")


def read_pdf(data: bytes) -> Document:
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(data)
        try:
            pages = _pages(document)
            properties = document.get_metadata_dict()
        finally:
            document.close()
    except pypdfium2.PdfiumError as error:
        raise InputError(
            f"the PDF cannot be opened ({error}). Get another copy, without a password."
        ) from None
    texts = page_texts(pages)
    gaps = [f"page {number} has no text" for number, text in enumerate(texts, 1) if not text]
    if unmapped := [str(number) for number, text in enumerate(texts, 1) if _UNMAPPED.search(text)]:
        where = ", ".join(unmapped[:10]) + ", …" * (len(unmapped) > 10)
        gaps.append(
            f"some characters have no Unicode map (page {where}),"
            " so ligatures and dashes are guessed and the rest are given as \ufffd"
        )
    result = in_parts("page", _rejoined([_UNMAPPED.sub(_guess, text) for text in texts]), gaps)
    return replace(result, title=properties.get("Title", "").strip(), author=properties.get("Author", ""))


def _pages(document: Any) -> list[Page]:
    pages, characters = [], 0
    for page in document:
        text = page.get_textpage()
        characters += text.count_chars()
        if len(document) > MAX_PAGES or characters > MAX_CHARACTERS:
            raise InputError(f"the PDF is over the limit of {MAX_PAGES:,} pages or 5 MB of text. Split it.")
        pages.append(Page(page.get_width(), _glyphs(text.raw, text.count_chars())))
        page.close()
    return pages


def _glyphs(text: Any, count: int) -> list[Glyph]:
    from pypdfium2 import raw

    glyphs = []
    x, y, box, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF(), raw.FS_MATRIX()
    spaced = False
    for index in range(count):
        letter = chr(min(raw.FPDFText_GetUnicode(text, index), 0x10FFFF))
        if letter in " \t\xa0" or (letter in "\r\n" and raw.FPDFText_IsGenerated(text, index)):
            spaced = spaced or letter not in "\r\n"
            continue
        if letter in "\x02\ufffe" and raw.FPDFText_IsHyphen(text, index):
            letter = "-"
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        raw.FPDFText_GetLooseCharBox(text, index, box)
        raw.FPDFText_GetMatrix(text, index, matrix)
        size = abs(raw.FPDFText_GetFontSize(text, index)) * math.hypot(matrix.c, matrix.d)
        letter = "\ufffd" if letter == "\n" else _SPELLINGS.get(letter, letter)
        if abs(matrix.b) > abs(matrix.a):
            # Turned text is measured along its own direction.
            way = math.copysign(1, matrix.b)
            left, right = sorted((way * box.bottom, way * box.top))
            glyphs.append(Glyph(letter, left, right, -way * x.value, size, spaced, turned=True))
        else:
            glyphs.append(Glyph(letter, box.left, box.right, y.value, size, spaced))
        spaced = False
    return glyphs


def _guess(found: re.Match[str]) -> str:
    around = found.string[max(found.start() - 1, 0) : found.end() + 1]
    if found[0] in _TEX_LIGATURES and re.search("[A-Za-z]", around):
        return _TEX_LIGATURES[found[0]]
    return _TEX_MARKS.get(found[0], "\ufffd")


def _rejoined(pages: list[str]) -> list[str]:
    """A hyphen at a line's end stays, unless its stem is whole elsewhere or only an ending follows."""
    text = "\n".join(pages).lower()
    stems = {word[:end] for word in set(re.findall(r"\w{1,40}", text)) for end in range(3, len(word) + 1)}
    compounds = set(re.findall(r"\b(?=(\w+-\w+))", text))

    def join(found: re.Match[str]) -> str:
        head, tail = found[1].lower(), found[2].lower()
        is_word = (head + tail).isalpha() and (head + tail[:4] in stems or _ENDING.fullmatch(tail))
        return found[1] + ("" if is_word and f"{head}-{tail}" not in compounds else "-") + found[2]

    return [_BROKEN.sub(join, page) for page in pages]
