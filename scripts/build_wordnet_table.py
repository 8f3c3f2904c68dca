"""Build the table of related words that the `spn` classifier ships, from WordNet 3.0.

    apt-get install wordnet-base
    python scripts/build_wordnet_table.py /usr/share/wordnet plugins/evapp_spn

Each line of `wordnet.tsv.xz` has a word, then its synonyms, antonyms and relatives (is-a, part-of
and member-of), with tabs between the columns. Senses are merged, and phrases are left out. A pair
stands once, on the line of whichever word sorts first, under its closest relation.
"""

import argparse
import lzma
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path

SYNONYM, ANTONYM, RELATIVE = range(3)
# WordNet records each relation from both ends, so one direction of each is enough.
POINTERS = {"!": ANTONYM, "@": RELATIVE, "@i": RELATIVE, "#p": RELATIVE, "#m": RELATIVE}
FILES = {"n": "data.noun", "v": "data.verb", "a": "data.adj", "r": "data.adv"}

Address = tuple[str, str]


@dataclass(frozen=True)
class Pointer:
    symbol: str
    target: Address
    source_word: int
    """The word's place in its synset, from 1. With 0, the pointer is about the whole synset."""
    target_word: int


@dataclass(frozen=True)
class Synset:
    words: list[str]
    pointers: list[Pointer]

    def pick(self, place: int) -> list[str]:
        return [self.words[place - 1]] if place else self.words


def parse_synset(fields: list[str]) -> Synset:
    """One line of a data file, as the manual page wndb(5WN) describes it."""
    end_of_words = 4 + 2 * int(fields[3], 16)
    words = [re.sub(r"\(\w+\)$", "", word).lower() for word in fields[4:end_of_words:2]]
    pointers = []
    for number in range(int(fields[end_of_words])):
        start = end_of_words + 1 + 4 * number
        symbol, offset, part, places = fields[start : start + 4]
        pointers.append(Pointer(symbol, (part, offset), int(places[:2], 16), int(places[2:], 16)))
    return Synset(words, pointers)


def read_synsets(folder: Path) -> dict[Address, Synset]:
    synsets = {}
    for part, name in FILES.items():
        for line in (folder / name).read_text(encoding="utf-8").splitlines():
            if not line.startswith(" "):
                fields = line.split()
                synsets[part, fields[0]] = parse_synset(fields)
    return synsets


def read_licence(folder: Path) -> str:
    """The notice at the head of each data file, without its line numbers."""
    lines = (folder / FILES["n"]).read_text(encoding="utf-8").splitlines()
    return "".join(line.lstrip(" 0123456789").rstrip() + "\n" for line in lines if line[0] == " ")


def related_pairs(synsets: dict[Address, Synset]) -> Iterator[tuple[tuple[str, str], int]]:
    for synset in synsets.values():
        for pair in combinations(synset.words, 2):
            yield pair, SYNONYM
        for pointer in synset.pointers:
            if pointer.symbol in POINTERS:
                targets = synsets[pointer.target].pick(pointer.target_word)
                for pair in product(synset.pick(pointer.source_word), targets):
                    yield pair, POINTERS[pointer.symbol]


def table(synsets: dict[Address, Synset]) -> str:
    closest: dict[tuple[str, str], int] = {}
    for pair, relation in related_pairs(synsets):
        first, second = sorted(pair)
        if first != second and first.isalpha() and second.isalpha():
            closest[first, second] = min(relation, closest.get((first, second), relation))
    rows: dict[str, list[list[str]]] = defaultdict(lambda: [[], [], []])
    for (first, second), relation in sorted(closest.items()):
        rows[first][relation].append(second)
    return "".join("\t".join([word, *map(" ".join, row)]) + "\n" for word, row in rows.items())


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the spn classifier's WordNet table.")
    parser.add_argument("wordnet", type=Path, help="the folder that holds data.noun")
    parser.add_argument("output", type=Path, help="the folder for the table and its licence")
    folders = parser.parse_args()
    text = table(read_synsets(folders.wordnet))
    (folders.output / "wordnet.tsv.xz").write_bytes(lzma.compress(text.encode()))
    (folders.output / "WORDNET_LICENSE").write_bytes(read_licence(folders.wordnet).encode())


if __name__ == "__main__":
    main()
