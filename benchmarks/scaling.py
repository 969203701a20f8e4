"""Checks that ten times the students take at most about ten times as long, in under 1 GB.

    python benchmarks/scaling.py [SMALL LARGE]

It runs the real command on a Canvas zip of notebooks, no two alike, each with 100 kB of saved output. The
assignment is tiny, so that the cost of reading, storing and reporting is not hidden behind that of the tests.
"""

import compileall
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil

import autograder

MOST_MEGABYTES = 1000
MOST_EXCESS = 1.2  # over linear growth

COURSE = {
    "assignments/mean/assignment.toml": 'title = "The mean"\n',
    "assignments/mean/test_public.py": '''
from autograder import assert_same, question

@question("mean")
def test_pair(student):
    """The mean of two numbers."""
    assert_same(student.mean([1, 4]), 2.5)
''',
    "assignments/mean/test_hidden.py": '''
from autograder import assert_same, question

@question("mean")
def test_many(student):
    """The mean of many numbers."""
    assert_same(student.mean([1, 2, 9]), 4.0)
''',
    "reference/mean/solution.py": "def mean(xs):\n    return sum(xs) / len(xs)\n",
}
ANSWERS = ["sum(xs) / len(xs)", "sum(xs) / len(xs)", "sum(xs) / 2", "sum(xs) // len(xs)", "xs[len(xs)]"]


def write_download(path: Path, students: int) -> None:
    chance = random.Random(0)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number in range(1, students + 1):
            notes = "".join(f"# {chance.randbytes(20).hex()}\n" for _ in range(50))
            output = {"output_type": "stream", "name": "stdout", "text": chance.randbytes(50_000).hex()}
            source = f"{notes}def mean(xs):\n    return {chance.choice(ANSWERS)}\n"
            cell = {"cell_type": "code", "metadata": {}, "execution_count": 1, "outputs": [output]}
            notebook = {
                "nbformat": 4,
                "nbformat_minor": 2,
                "metadata": {},
                "cells": [cell | {"source": source}],
            }
            archive.writestr(f"student_{number}_{900_000 + number}_mean.ipynb", json.dumps(notebook))


def measure(*arguments: object) -> tuple[float, float, float]:
    """Seconds on the clock, CPU seconds of all processes, and the peak of their memory together in MB."""
    before, start, peak = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic(), 0
    command = psutil.Popen(
        [sys.executable, "-m", "autograder", *map(str, arguments)], stdout=subprocess.DEVNULL
    )
    while command.poll() is None:
        used = 0
        with suppress(psutil.Error):
            for process in [command, *command.children(recursive=True)]:
                with suppress(psutil.Error):
                    used += process.memory_full_info().pss  # which counts a page shared by forks once
        peak = max(peak, used)
        time.sleep(0.1)
    if command.returncode:
        sys.exit("The command failed.")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return time.monotonic() - start, cpu, peak / 1e6


def main(small: int = 300, large: int = 3000) -> None:
    compileall.compile_dir(Path(autograder.__file__).parent, quiet=1)
    cpu, memory = {}, 0.0
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, text in COURSE.items():
            (folder / "course" / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / "course" / name).write_text(text)
        print("students  run    clock s   CPU s  memory MB  report MB")
        for students in (small, large):
            download, out = folder / f"{students}.zip", folder / f"out-{students}"
            write_download(download, students)
            for run in ("first", "again"):
                clock, seconds, peak = measure(
                    "grade", folder / "course/assignments/mean", download, "--out", out
                )
                cpu[run, students], memory = seconds, max(memory, peak)
                report = (out / "report.html").stat().st_size / 1e6
                print(
                    f"{students:8}  {run}  {clock:7.1f}  {seconds:6.1f}  {peak:9.0f}  {report:9.1f}",
                    flush=True,
                )
    growth = max(cpu[run, large] / cpu[run, small] for run in ("first", "again"))
    print(f"{large / small:g} times the students took {growth:.1f} times the CPU time.")
    if growth > MOST_EXCESS * large / small or memory > MOST_MEGABYTES:
        sys.exit("That is more time or memory than is promised.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
