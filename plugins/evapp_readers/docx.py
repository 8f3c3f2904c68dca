"""Word documents."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.ns import qn

from evapp.api import Content, InputFile
from evapp.api.files import parsing

_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"


class Docx:
    def read(self, file: InputFile) -> Iterator[Content]:
        with parsing():
            document = docx.Document(file.binary())
            about = document.core_properties
            title, author = about.title, about.author
        for copy in list(document.element.iter(_FALLBACK)):  # Older programs' copy of a text box.
            copy.getparent().remove(copy)
        # `document.paragraphs` would miss tables, text boxes, form controls and tracked insertions.
        text = "\n".join(filter(None, map(_text, document.element.iter(qn("w:p")))))
        yield Content(text, title.strip(), {"author": author} if author else {})


def _text(paragraph: Any) -> str:
    runs = paragraph.iter(qn("w:r"))
    return "".join(run.text for run in runs if next(run.iterancestors(qn("w:p"))) is paragraph)
