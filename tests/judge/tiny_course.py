"""A three-question assignment, and a way to grade many submissions to it in one go."""

from textwrap import dedent

from support import write_files

from autograder.course import load_assignment
from autograder.judge.grader import AssignmentGrader
from autograder.sandbox.process import Confinement, Mode
from autograder.workers.grader import Job

CONFIG = """
title = "Tiny"
[packages]
allowed = ["numpy"]
forbidden = ["scipy", "sklearn", "not_installed"]
[limits]
call_seconds = 0.5
load_seconds = 0.5
wall_seconds = 1
output_mb = 1
"""

TOTAL = "def total(xs):\n    return sum(xs)\n"
MEAN = "def mean(xs):\n    if not len(xs):\n        raise ValueError('empty')\n    return sum(xs) / len(xs)\n"
SPREAD = "def spread(xs):\n    return max(xs) - min(xs)\n"
RIGHT = TOTAL + MEAN + SPREAD
FULL = {"total": 2, "mean": 3, "spread": 2}

PUBLIC = '''
import pytest
from hypothesis import strategies as st
from autograder import assert_same, question

numbers = st.lists(st.integers(-99, 99), min_size=1, max_size=8)

@question("total")
def test_total(student):
    """Adds three numbers."""
    assert_same(student.total([3, 1, 2]), 6)

@question("mean")
def test_mean(student):
    """Averages three numbers."""
    assert_same(student.mean([3, 1, 8]), 4.0)

@question("mean")
def test_mean_of_nothing(student):
    with pytest.raises(ValueError):
        student.mean([])

@question("spread")
def test_spread(student):
    assert_same(student.spread([3, 1, 8]), 7)
'''

HIDDEN = '''
from hypothesis import example, given, settings
from test_public import numbers
from autograder import assert_same, question

@question("total")
@settings(max_examples=20)
@given(numbers)
@example([4242, 1717])
def test_total(student, xs):
    """Adds any numbers.

    Mind the negative ones.
    """
    assert_same(student.total(xs), sum(xs))

@question("mean")
@settings(max_examples=20)
@given(numbers)
def test_mean(student, reference, xs):
    assert_same(student.mean(xs), reference.mean(xs))

@question("spread")
@settings(max_examples=20)
@given(numbers)
def test_spread(student, xs):
    assert_same(student.spread(xs), max(xs) - min(xs))
'''


def write_course(folder, *, config=CONFIG, solution=RIGHT, public=PUBLIC, hidden=HIDDEN, mistakes=None):
    files = {
        "assignments/tiny/assignment.toml": config,
        "assignments/tiny/data/one.txt": "1",
        "assignments/tiny/test_public.py": public,
        "assignments/tiny/test_hidden.py": hidden,
        "reference/tiny/solution.py": solution,
    }
    files |= {f"reference/tiny/mistakes/{name}.py": text for name, text in (mistakes or {}).items()}
    return write_files(folder, files) / "assignments/tiny"


def as_work(submission):
    """A script's text, a notebook's bytes, or a dict of files."""
    if not isinstance(submission, dict):
        submission = {"hw.ipynb" if isinstance(submission, bytes) else "hw.py": submission}
    return Job({name: dedent(v).encode() if isinstance(v, str) else v for name, v in submission.items()})


def grade_all(assignment, submissions, *, mode=Mode.CONFINED, jobs=1, **options):
    with AssignmentGrader(load_assignment(assignment), Confinement(mode), jobs, **options) as grader:
        return dict(grader.grade((name, as_work(one)) for name, one in submissions.items()))


def scores(result):
    return {question.id: question.earned for question in result.questions}


def failures(result, question):
    verdicts = next(one.verdicts for one in result.questions if one.id == question)
    return [verdict.failure for verdict in verdicts if verdict.failure]
