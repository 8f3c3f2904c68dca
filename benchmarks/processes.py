"""Runs a command, and measures its time and the peak memory of it and its workers together."""

import contextlib
import json
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass

import psutil

from common import EVAPP

_SAMPLE_SECONDS = 0.05


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: int
    output: bytes

    @property
    def lines(self):
        return [json.loads(line) for line in self.output.splitlines()]

    def then(self, other):
        megabytes = max(self.megabytes, other.megabytes)
        return Run(self.seconds + other.seconds, megabytes, other.output)


def measure(*command, stdin=subprocess.DEVNULL):
    peak, finished = [0], threading.Event()

    def watch(process):
        while not finished.wait(_SAMPLE_SECONDS):
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak.append(sum(member.memory_info().rss for member in family))

    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        arguments = list(map(str, command))
        process = psutil.Popen(arguments, stdin=stdin, stdout=output, stderr=subprocess.PIPE)
        threading.Thread(target=watch, args=(process,)).start()
        _, errors = process.communicate()
        seconds = time.perf_counter() - start
        finished.set()
        if process.returncode:
            sys.exit(f"{arguments} failed: {errors.decode()[-500:]}")
        output.seek(0)
        return Run(seconds, max(peak) // 10**6, output.read())


def evapp(db, *words, **how):
    return measure(*EVAPP, "--db", db, *words, **how)


def fastest(times, run):
    return min((run() for _ in range(times)), key=lambda done: done.seconds)
