"""Times the terminal UI as a person meets it: from a key to the bytes that answer it.

    python benchmarks/ui.py CORPORA [--documents 200000]

It runs `evapp` on a pseudo-terminal of 140 by 40, so it needs Linux or macOS.
"""

import argparse
import fcntl
import os
import pty
import re
import select
import statistics
import struct
import subprocess
import tempfile
import termios
import time
from contextlib import suppress
from pathlib import Path

from common import EVAPP, Passages, print_markdown, write
from evapp.tui.hit_sources import word_in_hand
from processes import evapp as command

F2, F3, CLEAR_BOX, QUIT = "\x1bOQ", "\x1bOR", "\x15", "\x11"
ESCAPE_CODE = re.compile(rb"\x1b\[[0-9;?<>=$ ]*[a-zA-Z]")
DOCUMENT_HEADING = r"╭─ (d\d+) ─"
SECONDS_BETWEEN_KEYS = 0.15


class Terminal:
    def __init__(self, project):
        self.descriptor, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 40, 140, 0, 0))
        size = {"TERM": "xterm-256color", "COLUMNS": "140", "LINES": "40"}
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            [*EVAPP, "--db", project],
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            env=os.environ | size,
        )
        os.close(theirs)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(OSError):  # reading fails once the program has gone
            os.write(self.descriptor, QUIT.encode())
            while os.read(self.descriptor, 1 << 16):
                pass
        os.close(self.descriptor)
        self.process.wait()

    def wait_for(self, pattern):
        output = b""
        while not (
            found := re.search(pattern, ESCAPE_CODE.sub(b"", output).decode(errors="ignore"))
        ):
            if not select.select([self.descriptor], [], [], 120)[0]:
                raise TimeoutError(f"The screen never showed {pattern}")
            output += os.read(self.descriptor, 1 << 16)
        return found

    def press(self, key, pattern):
        """The milliseconds until the screen shows a pattern, and its match."""
        start = time.perf_counter()
        os.write(self.descriptor, key.encode())
        found = self.wait_for(pattern)
        return 1000 * (time.perf_counter() - start), found

    def rest(self, seconds):
        end = time.perf_counter() + seconds
        while select.select([self.descriptor], [], [], max(end - time.perf_counter(), 0))[0]:
            os.read(self.descriptor, 1 << 16)


def first_screen(project, documents):
    with Terminal(project) as terminal:
        terminal.wait_for(rf"default +{documents:,}")
        return 1000 * (time.perf_counter() - terminal.started)


def searching(terminal, queries):
    terminal.press(F2, "All documents")
    terminal.rest(3)
    for query in queries:
        for end, key in enumerate(query, 1):
            # The list's heading is the query that it answers.
            heading = query[:end].strip() + "*" * bool(word_in_hand(query[:end]))
            yield terminal.press(key, f"╭─ {re.escape(heading)} ")[0]
            terminal.rest(SECONDS_BETWEEN_KEYS)
        terminal.press(CLEAR_BOX, "All documents")


def labelling(terminal, count):
    """Each key's milliseconds, and whether the screen said that the model was retraining."""
    _, shown = terminal.press(F3, DOCUMENT_HEADING)
    for number in range(count):
        terminal.rest(2 * SECONDS_BETWEEN_KEYS)
        another = DOCUMENT_HEADING.replace("(d", f"(?!{shown[1]} )(d")
        milliseconds, shown = terminal.press(str(1 + number % 9), another)
        yield milliseconds, "learning…" in shown.string


def row(name, target, times):
    worst_usual = statistics.quantiles(times, n=20, method="inclusive")[-1]
    return [name, len(times), round(statistics.median(times)), round(worst_usual), target]


def measure(project, documents, queries, labels):
    starts = [first_screen(project, documents) for _ in range(5)]
    with Terminal(project) as terminal:
        terminal.wait_for(rf"default +{documents:,}")
        searches = list(searching(terminal, queries))
        keys = list(labelling(terminal, labels))
    print_markdown(
        ["ms", "times", "median", "95th percentile", "target"],
        [
            row("first screen", 1000, starts),
            row("keystroke to results", 100, searches),
            row("label key to next document", 50, [time for time, _ in keys]),
            row("of those, while retraining", 50, [time for time, learning in keys if learning]),
        ],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora")
    parser.add_argument("--documents", type=int, default=200_000)
    parser.add_argument("--labels", type=int, default=100, help="how many label keys to press")
    given = parser.parse_args()
    passages = Passages(given.corpora)
    queries = [" ".join(query["text"].split()[:3]) for query in passages.queries(6)]
    with tempfile.TemporaryDirectory() as folder:
        records = passages.documents(given.documents, labelled=given.documents // 20)
        project = Path(folder, "ui.db")
        command(project, "add", write(Path(folder, "passages.jsonl"), records))
        measure(project, given.documents, queries, given.labels)


if __name__ == "__main__":
    main()
