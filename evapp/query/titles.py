"""Tells the forms that databases give to one title from the titles of different works."""

from __future__ import annotations

import re
from collections.abc import Iterator

from evapp.text.folding import fold, strip_accents

_CLOSING_NOTES = re.compile(r"(?<=\S)(?:\s*\[[^][]*\]\.?){1,3}\s*$")  # [Review], [in German]
_BREAK = re.compile(r"[:.?!;()[\]：。？（）【】—–]|\s-+\s")
_MOST_CLAUSES = 8  # in a note or a subtitle


def letters(text: str) -> str:
    return "".join(strip_accents(fold(text)).replace("'", "").split())


def title_forms(title: str) -> Iterator[str]:
    """The title, and then what is left of it without a note or a subtitle at either end."""
    plain = re.sub(r"(?i)\band\b", "", _CLOSING_NOTES.sub("", title))  # which may be written &
    clauses = list(filter(None, map(letters, _BREAK.split(plain))))
    yield "".join(clauses)
    for cut in range(1, min(len(clauses), _MOST_CLAUSES)):
        yield "".join(clauses[:-cut])
        yield "".join(clauses[cut:])
