"""Looks words up by their spelling, for queries."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import orjson

from evapp.store.database import Database, as_json

_LAST_CHARACTER = "\U0010ffff"


def starting_with(db: Database, corpus: int, prefix: str, unaccented: str) -> list[int]:
    """The terms of the words that begin so. Stems have no accents, and may be the shorter."""
    sql = """SELECT DISTINCT term FROM words WHERE corpus = ?1 AND stem BETWEEN ?2 AND ?2 || ?3
             AND (word BETWEEN ?4 AND ?4 || ?3 OR stem BETWEEN ?5 AND ?5 || ?3)"""
    return db.column(sql, corpus, unaccented[:1], _LAST_CHARACTER, prefix, unaccented)


def forms(db: Database, corpus: int, stems: Sequence[str]) -> dict[str, list[str]]:
    """The words that the corpus has for each stem."""
    sql = """SELECT stem, word FROM json_each(?) wanted
             CROSS JOIN words ON corpus = ? AND stem = wanted.value"""
    found = defaultdict(list)
    for stem, word in db.rows(sql, as_json(stems), corpus):
        found[stem].append(word)
    return found


def listing(
    db: Database, corpus: int, first: str, last: str = _LAST_CHARACTER
) -> tuple[str, list[int]]:
    """The words whose stems lie in a range, one a line, and their terms."""
    sql = """SELECT coalesce(group_concat(word, char(10)), ''), json_group_array(term)
             FROM words WHERE corpus = ? AND stem BETWEEN ? AND ?"""
    lines, terms = db.rows(sql, corpus, first, last)[0]
    return lines, orjson.loads(terms)
