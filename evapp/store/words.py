"""The vocabulary: each word of a corpus, its stem, and that stem's term id."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import orjson

from evapp.store.database import Database, as_json

_LAST_CHARACTER = "\U0010ffff"


def terms_of(db: Database, corpus: int, stems: Sequence[str]) -> dict[str, int]:
    """The term ids of the stems that the corpus has."""
    sql = """SELECT stem, term FROM json_each(?) wanted
             CROSS JOIN words ON corpus = ? AND stem = wanted.value"""
    return dict(db.rows(sql, as_json(stems), corpus))


def every_term(db: Database, corpus: int, size: int) -> dict[str, int]:
    """The first `size` terms by stem. A stem costs a quarter of what `terms_of` takes for it."""
    sql = "SELECT json_group_object(stem, term) FROM words WHERE corpus = ? AND term < ?"
    return orjson.loads(db.value(sql, corpus, size))


def add(
    db: Database, corpus: int, words: Sequence[str], stems: Sequence[str], uses: Sequence[int]
) -> list[int]:
    """Record some words, and return their term ids. `uses` ranks a stem's forms for display."""
    size = db.value("SELECT terms FROM corpora WHERE id = ?", corpus)
    known = terms_of(db, corpus, stems) if size else {}
    # Numbered as they came, the terms of a model that is given away would spell out the texts.
    fresh = sorted(set(stems).difference(known))
    known.update(zip(fresh, range(size, size + len(fresh)), strict=True))
    terms = [known[stem] for stem in stems]
    rows = zip(stems, words, terms, uses, strict=True)
    db.insert_rows("INSERT OR IGNORE INTO words", f"({corpus:d}, ?, ?, ?, ?)", rows)
    db.execute("UPDATE corpora SET terms = ? WHERE id = ?", size + len(fresh), corpus)
    return terms


def every(
    db: Database, corpus: int, size: int
) -> tuple[list[int], list[int], list[str], list[str]]:
    """The term, uses, stem and word of each word of the first `size` terms, as four columns."""
    # Joined by SQLite, because making a Python tuple for each row takes several times longer.
    terms, uses, stems, words = db.rows(
        """SELECT json_group_array(term), json_group_array(uses),
                  json_group_array(stem), json_group_array(word)
           FROM words WHERE corpus = ? AND term < ?""",
        *(corpus, size),
    )[0]
    return orjson.loads(terms), orjson.loads(uses), orjson.loads(stems), orjson.loads(words)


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
