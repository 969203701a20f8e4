"""Measures what one changed mark costs in a large class: from the command line, and in a running server.

    python benchmarks/rescoring.py [STUDENTS]

The class repeats the known mistakes of `error_metrics`. Each is graded once and its result reused, so that
setting up takes seconds. All that is timed is the real command, beside one that only starts the program.
"""

import dataclasses
import shutil
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from fractions import Fraction
from pathlib import Path

from measure import run

from autograder.gradebook import decisions
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.store import open_store
from autograder.grading.gradable import open_gradable
from autograder.grading.run import grade_class
from autograder.results import Result
from autograder.workers.grader import Grader, Job, Key

ROOT = Path(__file__).parent.parent
ASSIGNMENT = "assignments/error_metrics"
MOST_CPU_SECONDS = 1.0  # with 3,000 students
KINDS = 8


class ReusingGrader:
    """Grades each program once, whatever its last line says."""

    def __init__(self, grader: Grader) -> None:
        self.questions, self._grader = grader.questions, grader
        self._results: dict[bytes, Result] = {}

    def grade(self, jobs: Iterable[tuple[Key, Job]]) -> Iterator[tuple[Key, Result]]:
        for key, job in jobs:
            program = next(iter(job.files.values())).rpartition(b"\n")[0]
            if program not in self._results:
                [(_, self._results[program])] = self._grader.grade([(key, job)])
            yield key, self._results[program]


def make_class(folder: Path, students: int) -> None:
    for part in (ASSIGNMENT, "reference/error_metrics"):
        shutil.copytree(ROOT / part, folder / part)
    reference = folder / "reference/error_metrics"
    mistakes = ["", *(path.read_text() for path in sorted(reference.glob("mistakes/**/*.py"))[::3])][:KINDS]
    solution = (reference / "solution.py").read_text()
    (folder / "class").mkdir()
    for number in range(1, students + 1):
        program = f"{solution}\n{mistakes[number % len(mistakes)]}\n# {number}"
        (folder / "class" / f"student{chr(97 + number % 26)}_{number}_{900_000 + number}_hw.py").write_text(
            program
        )
    gradable = open_gradable(folder / ASSIGNMENT, jobs=1)
    with gradable.open_grader() as grader:
        reusing = dataclasses.replace(gradable, open_grader=lambda: nullcontext(ReusingGrader(grader)))
        grade_class(reusing, folder / "class", folder / "out")


def measure(folder: Path) -> float:
    def cpu(*arguments: str) -> float:
        return run([sys.executable, "-m", "autograder", *arguments], folder).cpu_seconds

    start = min(cpu("--version") for _ in range(2))
    costs = []
    for points in (1, 2, 3):
        (folder / "out/marks.csv").write_text(f"student,question,points\nstudentb_1,rmse,{points}\n")
        costs.append(cpu("grade", ASSIGNMENT, "--out", "out"))
    print(f"starting the program      {start:5.2f} CPU s")
    print(f"grade, one mark changed   {min(costs):5.2f} CPU s, {min(costs) / start:.1f} times as much")
    with open_store(folder / "out", write=True) as store:
        ledger = Ledger(store)
        keys, began = list(ledger.people.by_key)[:100], time.perf_counter()
        for key in keys:
            decisions.give_mark(ledger, [key], "mae", "marker", points=Fraction(1))
            ledger.grade(key)
        print(f"save a mark and rescore   {1000 * (time.perf_counter() - began) / len(keys):5.2f} ms")
    return min(costs)


def main(students: int = 3000) -> None:
    with tempfile.TemporaryDirectory() as name:
        make_class(Path(name), students)
        if measure(Path(name)) > MOST_CPU_SECONDS:
            sys.exit(f"One changed mark should take under {MOST_CPU_SECONDS} CPU seconds.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
