from collections.abc import Iterator
from itertools import groupby

from evapp.api import InputFile, Problem, Row


class Subtitles:
    """SubRip: blocks of a number, two times and some lines of text."""

    def read(self, file: InputFile) -> Iterator[Row | Problem]:
        numbered = enumerate(map(str.strip, file.lines()), 1)
        for filled, block in groupby(numbered, lambda pair: bool(pair[1])):
            numbers, lines = zip(*block, strict=True)
            if len(lines) > 2 and "-->" in lines[1]:
                yield numbers[0], {"text": " ".join(lines[2:]), "start": lines[1].split()[0]}
            elif filled:
                yield Problem("It isn't a subtitle.", line=numbers[0])
