"""Tests and references that run away are stopped, and their line is named."""

import subprocess
import sys

import pytest
from support import write_files
from tiny_course import RIGHT, failures, grade_all, scores, write_course

from autograder.errors import AssignmentError
from autograder.results import Kind

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits a process's memory")

TEST = """from autograder import question
@question("total")
def test_total(student):
    assert student.total([1, 2]) == 3
"""
# The tests' own process reads this first, so that these cases need not wait two minutes.
IMPATIENT = """
from autograder.judge import judge, loaded_reference
judge.preparation_seconds = loaded_reference.preparation_seconds = lambda limits: 1
"""

RUNAWAYS = {
    "def total(xs):\n    return bytearray(2**36)": "solution.py:2: .*more than 3072 MB",
    "x = 1\ny = bytearray(2**36)\ndef total(xs): return 3": "solution.py:2: .*more than 3072 MB",
    "def total(xs):\n    while True: xs.reverse()": "solution.py:2: .*more than 1 seconds",
    "import time\ntime.sleep(1e6)\ndef total(xs): return 3": "solution.py:2: .*more than 1 seconds",
    "import itertools\ndef total(xs):\n    return sum(itertools.count())": "solution.py:3: .*time limit",
}


@pytest.mark.parametrize("solution", RUNAWAYS)
def test_a_reference_that_runs_away(tmp_path, solution):
    write_files(tmp_path, {"assignments/tiny/conftest.py": IMPATIENT})
    folder = write_course(tmp_path, config='title = "Tiny"', solution=solution, public=TEST, hidden="")
    with pytest.raises(AssignmentError, match=RUNAWAYS[solution]):
        grade_all(folder, {})


def test_an_endless_generator_under_ulimit(tmp_path):
    solution = "def total(xs):\n    while True:\n        yield bytes(10**7)"
    folder = write_course(tmp_path, config='title = "Tiny"', solution=solution, public=TEST, hidden="")
    command = [
        "sh",
        "-c",
        'ulimit -v 2000000 && exec "$@"',
        "sh",
        sys.executable,
        "-m",
        "autograder",
        "grade",
    ]
    work = write_files(tmp_path / "work", {"ann.py": RIGHT})
    done = subprocess.run([*command, folder, work, "--out", tmp_path / "out"], capture_output=True, text=True)
    said = " ".join(done.stderr.split())
    assert done.returncode == 2 and "solution.py:3" in said.replace(" ", "") and "`ulimit`" in said


def test_a_test_that_waits_for_ever_on_a_wrong_result_is_stopped(tmp_path):
    public = "import time\n" + TEST.replace(
        "    assert", "    while student.total([1]) != 1: time.sleep(1)\n    assert"
    )
    config = 'title = "Tiny"\n[limits]\nquestion_seconds = 1'
    folder = write_course(tmp_path, config=config, public=public, hidden="")
    [result] = grade_all(folder, {"wrong": "def total(xs): return 3"}).values()
    assert failures(result, "total")[0].kind is Kind.LIMIT and result.flags


def test_faults_after_the_verdicts_leave_the_grade(tmp_path):
    public = """
        import os
        from autograder import question

        @question("total")
        def test_total(student):
            result = student.total([1, 2])
            if result == 7:
                a_slip_of_the_authors
            bytearray(result)
            assert result == 3

        @question("spread")
        def test_spread(student):
            result = student.spread([1, 2])
            if result == 7:
                os._exit(1)
            assert result == 1
    """
    mistakes = {"total": "def total(xs): return 7", "spread": "def spread(xs): return 7"}
    folder = write_course(tmp_path, public=public, hidden="", mistakes=mistakes)
    changes = {"raises": "def total(xs): return 4", "dies": "def spread(xs): return 4"}
    changes["huge"] = "def total(xs): return 2**36"
    results = grade_all(folder, {name: RIGHT + change for name, change in changes.items()})
    assert scores(results["raises"]) == scores(results["huge"]) == {"total": 0, "spread": 1}
    assert scores(results["dies"]) == {"total": 1, "spread": 0}
    assert failures(results["huge"], "total")[0].kind is Kind.LIMIT and results["huge"].flags
