"""A module that the notebook imports, and then writes anew, is graded as it was last written."""

import pytest
from support import notebook
from tiny_course import FULL, MEAN, SPREAD, TOTAL, grade_all, scores, write_course

from autograder.submission.choice import read_code

REST = MEAN + SPREAD
STUB = "def total(xs):\n    raise NotImplementedError\n"
WRONG = "def total(xs):\n    return 1 + sum(xs)\n"
WRITE = "%%writefile mine.py\n"
CALLS = "def total(xs):\n    return {}(xs)\n"
ADDER = "class Adder:\n    def add(self, xs):\n        return {}\n"

# The module as it is handed in, and the cells.
RIGHT_WORK = {
    "autoreload": (
        WRONG,
        ["%load_ext autoreload\n%autoreload 2\nimport mine", WRITE + TOTAL, CALLS.format("mine.total")],
    ),
    "aimport": (WRONG, ["%autoreload 1\n%aimport mine, -os", WRITE + TOTAL, CALLS.format("mine.total")]),
    "restarted": (STUB, ["import mine", WRITE + TOTAL, "from mine import total"]),
    "from, over a stub": (STUB, ["from mine import total", WRITE + TOTAL]),
    "from, over an older answer": (WRONG, ["from mine import total", WRITE + TOTAL]),
    "from, of a new name": ("", ["from mine import total", WRITE + TOTAL]),
    "star": ("x = 1", ["from mine import *", WRITE + TOTAL]),
    "constant": ("N = 2", ["from mine import N as n", WRITE + "N = 1", CALLS.format("n * sum")]),
    "name taken over": ("N = 2", ["from mine import N\nN = 1", WRITE + "N = 3", CALLS.format("N * sum")]),
    "held in a list": (
        WRONG,
        ["import mine\nfs = [mine.total]", WRITE + STUB, WRITE + TOTAL, CALLS.format("fs[0]")],
    ),
    "instance": (
        ADDER.format(0),
        ["import mine\na = mine.Adder()", WRITE + ADDER.format("sum(xs)"), CALLS.format("a.add")],
    ),
    "appended": ("x = 1\n", ["import mine", "%%writefile -a mine.py\n" + TOTAL, "from mine import total"]),
    "appended after a setting": (
        "N = 2\n",
        ["import mine\nmine.N = 1", "%%writefile -a mine.py\nM = 5", CALLS.format("mine.N * sum")],
    ),
    "written by code": (WRONG, ["from mine import total", f"open('mine.py', 'w').write({TOTAL!r})"]),
    "old file is broken": ("print 'a'\n1 / 0", ["import mine", WRITE + TOTAL, "from mine import total"]),
    "stub comes last": (TOTAL, ["from mine import total", WRITE + STUB]),
    "unchanged": ("N = 2\n", ["import mine\nmine.N = 1", WRITE + "N = 2\n", CALLS.format("mine.N * sum")]),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    work = RIGHT_WORK | {"made wrong": (TOTAL, ["from mine import total", WRITE + WRONG])}
    submissions = {
        name: {"mine.py": module, "tiny.ipynb": notebook(*cells, REST)}
        for name, (module, cells) in work.items()
    }
    return grade_all(write_course(tmp_path_factory.mktemp("course")), submissions)


@pytest.mark.parametrize("name", RIGHT_WORK)
def test_right_work_gets_full_marks(results, name):
    assert (scores(results[name]), results[name].load_problems) == (FULL, ())


def test_a_cell_that_writes_an_answer_module_is_neither_unrun_nor_the_starter():
    files = {"tiny.ipynb": notebook(WRITE + TOTAL), "mine.py": STUB.encode()}
    code = read_code(files, None, "tiny", ["mine.total"])
    assert (code.notes, code.doubts) == ((), ())


def test_the_older_file_earns_nothing(results):
    assert scores(results["made wrong"]) == FULL | {"total": 0}
