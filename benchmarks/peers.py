"""Runs the other graders, each in an environment of its own, on the first few students of the class."""

import json
import sqlite3
import sys
from collections.abc import Iterable
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import nbformat
from measure import Cost, run
from workload import (
    Answers,
    hand_in,
    nbgrader_master,
    otter_master,
    plain_handout,
    prairielearn_tests,
    write_notebook,
)

Scores = dict[str, dict[str, float]]  # by student and question

NBGRADER = "nbgrader==0.9.6"
OTTER = f"otter-grader=={version('otter-grader')}"
PRAIRIELEARN = "pytest-prairielearn-grader[notebook]==0.3.1"
# It imports these without requiring them, as its own image has them.
_ALSO_NEEDED = {PRAIRIELEARN: ["pandas", "networkx", "plot-serializer"]}

_OTTER_API = """
import json, os, sys, time
from pathlib import Path
from otter.api import grade_submission

archive, *paths = sys.argv[1:]
grade_submission(paths[0], archive, quiet=True)
began, cpu_before = time.perf_counter(), sum(os.times()[:4])
results = {Path(path).parent.name: grade_submission(path, archive, quiet=True) for path in paths}
times = time.perf_counter() - began, sum(os.times()[:4]) - cpu_before
scores = {name: {q: one.get_score(q) for q in one.test_files} for name, one in results.items()}
Path("api.json").write_text(json.dumps([times, scores]))
"""
_NBGRADER_SCORES = """
    SELECT submitted_assignment.student_id, base_cell.name, grade.auto_score FROM grade
    JOIN base_cell ON base_cell.id = grade.cell_id
    JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
    JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
"""


class Timing(NamedTuple):
    each: Cost  # the times are for one submission
    scores: Scores


def shared_out(cost: Cost, submissions: int) -> Cost:
    return Cost(cost.seconds / submissions, cost.cpu_seconds / submissions, cost.peak_bytes)


def make_environment(folder: Path, requirement: str) -> Path:
    """Returns its `bin`. It has our Python and our NumPy, and pip compiles what it installs."""
    wanted = [requirement, *_ALSO_NEEDED.get(requirement, ["ipykernel"]), f"numpy=={version('numpy')}"]
    stamp, text = folder / "installed.txt", "\n".join([sys.version, *wanted])
    if not stamp.is_file() or stamp.read_text() != text:
        folder.mkdir(parents=True, exist_ok=True)
        run([sys.executable, "-m", "venv", "--clear", folder], folder.parent)
        run([folder / "bin/python", "-m", "pip", "install", "--compile", *wanted], folder)
        stamp.write_text(text)
    return folder / "bin"


def assign_with_otter(folder: Path, students: dict[str, Answers]) -> Path:
    """Makes the zip, which it returns, and the class's notebooks in `folder/class`."""
    write_notebook(otter_master(), folder / "hw.ipynb")
    run([sys.executable, "-m", "otter", "assign", "hw.ipynb", "dist", "--no-run-tests", "--no-pdfs"], folder)
    handout = nbformat.read(folder / "dist/student/hw.ipynb", 4)
    for student, answers in students.items():
        hand_in(handout, answers, folder / "class" / student / "hw.ipynb")
    return next(folder.glob("dist/autograder/*.zip"))


def time_otter_run(programs: Path, folder: Path, archive: Path, sample: list[str]) -> Timing:
    costs, scores = [], {}
    for student in [sample[0], *sample]:  # the first run only fills the caches
        command = [programs / "otter", "run", "--autograder", archive, f"class/{student}/hw.ipynb"]
        costs.append(run(command, folder, cores=1, watch=True))
        tests = json.loads((folder / "results.json").read_text())["tests"]
        scores[student] = {test["name"]: test["score"] for test in tests if "score" in test}
    return Timing(_mean(costs[1:]), scores)


def time_prairielearn(
    programs: Path, folder: Path, students: dict[str, Answers], sample: list[str]
) -> Timing:
    """One pytest run for each student, as PrairieLearn makes it, less the start of its container."""
    costs, scores = [], {}
    for student in [sample[0], *sample]:  # the first run only fills the caches
        hand_in(plain_handout(), students[student], folder / "test_student/hw.ipynb")
        (folder / "test_student.py").write_text(prairielearn_tests())
        command = [programs / "python", "-m", "pytest", "-q", "--rootdir", folder, "test_student.py"]
        costs.append(run(command, folder, cores=1, watch=True, good_exits=(0, 1)))
        tests = json.loads((folder / "autograder_results.json").read_text())["tests"]
        scores[student] = _by_question((test["name"], test["points"]) for test in tests)
    return Timing(_mean(costs[1:]), scores)


def _mean(costs: list[Cost]) -> Cost:
    seconds, cpu_seconds, peaks = zip(*costs, strict=True)
    return shared_out(Cost(sum(seconds), sum(cpu_seconds), max(peaks)), len(costs))


def _by_question(checks: Iterable[tuple[str, float]]) -> dict[str, float]:
    """A check's name is its question's, a dash and a number."""
    scores: dict[str, float] = {}
    for name, points in checks:
        question = name.partition("-")[0]
        scores[question] = scores.get(question, 0) + points
    return scores


def time_otter_api(programs: Path, folder: Path, archive: Path, sample: list[str]) -> Timing:
    """Warm: the import and a first notebook are not counted."""
    paths = [f"class/{student}/hw.ipynb" for student in sample]
    cost = run([programs / "python", "-c", _OTTER_API, archive, *paths], folder, cores=1, watch=True)
    (seconds, cpu_seconds), scores = json.loads((folder / "api.json").read_text())
    return Timing(shared_out(Cost(seconds, cpu_seconds, cost.peak_bytes), len(sample)), scores)


def time_nbgrader(programs: Path, folder: Path, students: dict[str, Answers], sample: list[str]) -> Timing:
    """In one batch. Its start-up, found from a batch of one, is shared over the whole class, like ours."""
    write_notebook(nbgrader_master(), folder / "source/hw/hw.ipynb")
    run([programs / "nbgrader", "generate_assignment", "hw"], folder)
    handout = nbformat.read(folder / "release/hw/hw.ipynb", 4)
    for student in sample:
        hand_in(handout, students[student], folder / "submitted" / student / "hw/hw.ipynb")
    command = [programs / "nbgrader", "autograde", "hw", "--force"]
    run([*command, "--student", sample[0]], folder)  # only fills the caches
    one = run([*command, "--student", sample[0]], folder, cores=1)
    batch = run(command, folder, cores=1, watch=True)

    with closing(sqlite3.connect(folder / "gradebook.db")) as gradebook:
        rows = gradebook.execute(_NBGRADER_SCORES).fetchall()
    scores = {student: _by_question(row[1:] for row in rows if row[0] == student) for student in sample}
    stretch = (len(students) - 1) / (len(sample) - 1)
    times = (first + (whole - first) * stretch for first, whole in zip(one[:2], batch[:2], strict=True))
    return Timing(shared_out(Cost(*times, batch.peak_bytes), len(students)), scores)
