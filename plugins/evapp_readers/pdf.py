"""The text layer of PDFs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from itertools import accumulate

import pypdfium2

from evapp.api import Content, EvappError, InputFile
from evapp.api.files import parsing


class Pdf:
    def read(self, file: InputFile) -> Iterator[Content]:
        with closing(_open(file)) as document:
            pages = [_text(document, number) for number in range(len(document))]
            with parsing():
                about = document.get_metadata_dict()
        if not any(map(str.strip, pages)):
            raise EvappError("It has no text, so it may be a scan. Run it through OCR first.")
        starts = accumulate(map(len, pages[:-1]), initial=0)
        fields = {"author": about["Author"]} if about.get("Author") else {}
        yield Content("".join(pages), about.get("Title", "").strip(), fields, tuple(starts))


@parsing()
def _open(file: InputFile) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(file.binary())
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise EvappError("It needs a password. Save a copy without one.") from error
        raise


def _text(document: pypdfium2.PdfDocument, number: int) -> str:
    with parsing(), closing(document[number]) as page:
        text = page.get_textpage().get_text_range()
    # PDFium marks the hyphen of a word that is broken across two lines with U+FFFE.
    return text.replace("\r\n", "\n").replace("\ufffe", "") + "\n\n"
