"""The text of a PDF."""

from tamperlab.errors import InputError

# PDFium marks a hyphen that breaks a word over two lines with U+FFFE or U+0002.
_SPELLINGS = {
    **dict.fromkeys((*range(9), *range(11, 32), 65534), ""),
    **str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}),
}


def is_pdf(data: bytes) -> bool:
    return data[:1024].lstrip(b"\xef\xbb\xbf \r\n").startswith(b"%PDF-")


def read_pages(data: bytes) -> list[str]:
    return read_pdf(data)[0]


def read_pdf(data: bytes) -> tuple[list[str], dict[str, str]]:
    """Each page's text, and the document's properties such as `Title` and `Author`."""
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
    return [page.translate(_SPELLINGS).strip() for page in pages], properties
