"""Helpers that a student adds to a given module are kept, as the student's own code."""

import shutil

import pytest
from module_course import BOTH, TOOLS, WORK, write_module_course
from support import autograder, write_files
from tiny_course import grade_all, scores

CALLS = "from tools import *\ndef total(xs):\n    return {}(xs)\n"
HELPER = "def mine(xs):\n    return add(xs)\n"
SPOILT = TOOLS.replace("0", "1")

# The student's tools.py, the function that their answer calls, and whether that earns the points.
CASES = {
    "added": (TOOLS + HELPER, "mine", True),
    "with an import": (TOOLS + "import math\ndef mine(xs):\n    return math.floor(sum(xs))\n", "mine", True),
    "wrong": (TOOLS + HELPER.replace("add(xs)", "add(xs) + 1"), "mine", False),
    "the staff's function wins": (SPOILT + HELPER, "mine", True),
    "the staff's constant wins": (SPOILT + "def mine(xs):\n    return sum(xs) + ZERO\n", "mine", True),
    "a built-in stays": (TOOLS + HELPER + "def sum(xs):\n    return 0\n", "mine and sum and add", True),
    "forbidden": (TOOLS + "import math\ndef mine(xs):\n    return math.fsum(xs)\n", "mine", False),
    "only an import": (TOOLS + "import not_installed as total\n", "add", True),
    "unused": (TOOLS + HELPER + "import not_installed\n", "add", True),
}


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    return write_module_course(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def results(assignment):
    work = {
        name: WORK | {"tools.py": tools, "sums.py": CALLS.format(function)}
        for name, (tools, function, _) in CASES.items()
    }
    return grade_all(assignment, work)


@pytest.mark.parametrize("name", CASES)
def test_an_added_helper_counts_as_any_other(results, name):
    assert (scores(results[name]), results[name].load_problems) == (dict.fromkeys(BOTH, CASES[name][2]), ())


def test_the_student_is_told_what_was_kept_and_staff_what_was_forbidden(results):
    assert "What you added to tools.py was kept: mine." in results["added"].notes
    assert any("fsum" in flag for flag in results["forbidden"].flags)


def test_submit_packs_a_given_file_that_was_added_to(assignment, tmp_path):
    autograder("release", assignment, "--out", tmp_path / "out", "--quick")
    shutil.unpack_archive(tmp_path / "out/tiny.zip", tmp_path)
    work = WORK | {"tools.py": TOOLS + HELPER, "sums.py": CALLS.format("mine")}
    out = autograder("submit", cwd=write_files(tmp_path / "tiny", work)).stdout
    assert "Not all tests pass" not in out and "tools.py" in out.partition("With it:")[2]
