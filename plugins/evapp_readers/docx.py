"""Word documents."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.ns import qn

from evapp.api import Content, InputFile

_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"


class Docx:
    def read(self, file: InputFile) -> Iterator[Content]:
        document = docx.Document(file.binary())
        body = document.element.body
        for copy in list(body.iter(_FALLBACK)):  # A text box is saved twice, for older programs.
            copy.getparent().remove(copy)
        # `document.paragraphs` would miss tables, text boxes, form controls and tracked insertions.
        text = "\n".join(filter(None, map(_text, body.iter(qn("w:p")))))
        about = document.core_properties
        yield Content(text, about.title.strip(), {"author": about.author} if about.author else {})


def _text(paragraph: Any) -> str:
    runs = paragraph.iter(qn("w:r"))
    return "".join(run.text for run in runs if next(run.iterancestors(qn("w:p"))) is paragraph)
