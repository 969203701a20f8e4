"""Runs one file of tests under plain pytest and under grading, so that the two can be compared."""

import re
import subprocess
import sys

from support import write_files

from autograder.course import load_assignment
from autograder.judge.grader import AssignmentGrader
from autograder.sandbox.process import Confinement, Mode
from autograder.workers.grader import Job


def write_assignment(folder, solution, tests, config=""):
    name = "solution.ipynb" if isinstance(solution, bytes) else "solution.py"
    files = {
        "assignments/hw/assignment.toml": f'title = "Homework"\n{config}',
        "assignments/hw/test_public.py": tests,
        f"reference/hw/{name}": solution,
    }
    return write_files(folder, files) / "assignments/hw"


def names_in(tests):
    return re.findall(r"^def (test_\w+)", tests, re.MULTILINE)


def pass_plain_pytest(assignment):
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-pno:cacheprovider", str(assignment)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, cwd=assignment.parent)
    assert done.returncode == 0, done.stdout


def results_of(assignment, submissions):
    jobs = [
        (name, Job({"hw.ipynb": code} if isinstance(code, bytes) else {"hw.py": code.encode()}))
        for name, code in submissions.items()
    ]
    with AssignmentGrader(load_assignment(assignment), Confinement(Mode.CONFINED), 1) as grader:
        return dict(grader.grade(jobs))


def grade(assignment, submissions):
    """For each submission, the failure of each test by the test's name. None is a pass."""
    results = results_of(assignment, submissions)
    assert all(result.questions for result in results.values()), results
    return {
        name: {v.test.id.rpartition("::")[2]: v.failure for q in result.questions for v in q.verdicts}
        for name, result in results.items()
    }
