"""What a large data set, a hang and a check cell cost, each against the same class without it."""

import json
import resource
import sys
import tempfile
from pathlib import Path

from measure import run

DATA_MB = 100
TRAINING_SECONDS = 3
HANG_SECONDS = 0.3
NAMES = ["a", "b", "c", "d"]
READING = "size = len(open('data/rows.bin', 'rb').read())"
TRAINING = f"import time\nwhile time.process_time() < {TRAINING_SECONDS}: pass"
RIGHT = [f"def {name}(x):\n    return 2 * x" for name in NAMES]
HANGING = [f"def {name}(x):\n    while True: pass" for name in NAMES]
VARIABLES = [f"{name} = 4" for name in NAMES]
CHECKED = [cell for name in NAMES for cell in (f"{name} = 4", f"check('{name}')", f"{name} = 0")]


def write_course(folder, answers, use, data_mb):
    tests = "".join(
        f"@question('{name}')\ndef test_{name}(student):\n    assert student.{name}{use} == 4\n"
        for name in NAMES
    )
    files = {
        "assignments/hw/assignment.toml": f"title = 'T'\n[limits]\ncall_seconds = {HANG_SECONDS}".encode(),
        "assignments/hw/test_public.py": f"from autograder import question\n{tests}".encode(),
        "assignments/hw/data/rows.bin": bytes(data_mb * 2**20),
        "reference/hw/solution.py": "\n".join(answers).encode(),
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def grade(cells, *, students=1, answers=RIGHT, use="(2)", data_mb=0):
    """CPU seconds, and megabytes written to disk."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_course(folder, answers, use, data_mb)
        (folder / "class").mkdir()
        for student in range(students):
            sources = [f"from autograder import check  # {student}", *cells]
            body = [{"cell_type": "code", "metadata": {}, "outputs": [], "source": one} for one in sources]
            text = json.dumps({"nbformat": 4, "nbformat_minor": 2, "metadata": {}, "cells": body})
            (folder / "class" / f"sample{student}.ipynb").write_text(text)
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_oublock
        command = [sys.executable, "-m", "autograder", "grade", "assignments/hw", "class", "--out", "out"]
        cost = run([*command, "--jobs", "1"], folder)
        return cost.cpu_seconds, (resource.getrusage(resource.RUSAGE_CHILDREN).ru_oublock - before) / 2048


def written_for_each_student(data_mb):
    few, many = (grade([READING, *RIGHT], students=count, data_mb=data_mb)[1] for count in (1, 6))
    return (many - few) / 5


def main():
    without, with_data = map(written_for_each_student, (0, DATA_MB))
    print(f"disk writes a student: {with_data:.2f} MB with {DATA_MB} MB of data, {without:.2f} MB with none")
    plain = grade([TRAINING, *RIGHT])[0]
    hung = grade([TRAINING, *HANGING])[0] - len(NAMES) * HANG_SECONDS
    print(
        f"{len(NAMES)} hangs, less their own time: {hung / plain:.2f} times the CPU of none ({plain:.1f} s)"
    )
    at_end, at_checks = (
        grade([TRAINING, *cells], answers=VARIABLES, use="")[0] for cells in (VARIABLES, CHECKED)
    )
    print(f"{len(NAMES)} answers judged at their checks: {at_checks / at_end:.2f} times the CPU at the end")


if __name__ == "__main__":
    main()
