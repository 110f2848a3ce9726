"""The text of a PDF."""

import re

from tamperlab.errors import InputError


def is_pdf(data: bytes) -> bool:
    return data[:1024].lstrip(b"\xef\xbb\xbf \r\n").startswith(b"%PDF-")


def read_pdf(data: bytes) -> tuple[str, dict[str, str]]:
    """The text, and the document's properties such as `Title` and `Author`."""
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(data)
        try:
            pages = [page.get_textpage().get_text_range() for page in document]
            properties = document.get_metadata_dict()
        finally:
            document.close()
    except pypdfium2.PdfiumError as error:
        raise InputError(
            f"the PDF cannot be opened ({error}). Get another copy, without a password."
        ) from None
    # PDFium marks a hyphen that breaks a word over two lines with U+FFFE or U+0002.
    text = re.sub(r"[\x00-\x08\x0b-\x1f\ufffe]", "", "\n\n".join(pages))
    return text.translate(_LIGATURES).strip(), properties


_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
