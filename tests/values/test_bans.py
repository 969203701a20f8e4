"""A forbidden name counts however it is reached, and only if an answer depends on it."""

import pytest
from same_in_both import grade, write_assignment
from support import write_files

from autograder.runner.banned_names import exists

CONFIG = """
[packages]
allowed = ["numpy"]
forbidden = ["sorted", "list.sort", "numpy.polyfit", "numpy.linalg", "numpy.matmul",
             "fractions", "argparse.Namespace", "statistics.NormalDist.cdf", "not_installed"]
"""
TESTS = """
from autograder import assert_same, question

@question("order")
def test_order(student):
    assert_same(student.order([3, 1, 2]), [1, 2, 3])

@question("slope")
def test_slope(student):
    assert_same(student.slope, 2.0)
"""
RIGHT = """
import numpy as np
def order(xs):
    xs = list(xs)
    return [xs.pop(xs.index(min(xs))) for _ in range(len(xs))]
own_order = order
x, y = [0, 1], [1, 3]
slope = (y[1] - y[0]) / (x[1] - x[0])
"""


def using(line, before=""):
    return f"{before}\ndef order(xs):\n    {line}\n    return own_order(xs)"


# The code after RIGHT, and the question and entry that it breaks.
BREAKS = {
    "builtin": ("def order(xs): return sorted(xs)", "order", "sorted"),
    "alias": (using("s(xs)", "s = sorted"), "order", "sorted"),
    "passed on": (using("list(map(sorted, [xs]))"), "order", "sorted"),
    "through builtins": (using("builtins.sorted(xs)", "import builtins"), "order", "sorted"),
    "caught": (using("try: sorted(xs)\n    except BaseException: pass"), "order", "sorted"),
    "method": (using("list(xs).sort()"), "order", "list.sort"),
    "unbound method": (using("list.sort(xs[:])"), "order", "list.sort"),
    "python method": (using("N().cdf(0)", "from statistics import NormalDist as N"), "order", "statistics."),
    "attribute": (using("np.polyfit(x, y, 1)"), "order", "numpy.polyfit"),
    "renamed": (using("f(x, y, 1)", "from numpy import polyfit as f"), "order", "numpy.polyfit"),
    "star": (using("polyfit(x, y, 1)", "from numpy import *"), "order", "numpy.polyfit"),
    "imported late": (using("__import__('numpy').polyfit(x, y, 1)"), "order", "numpy.polyfit"),
    "ufunc": (using("np.matmul(x, y)"), "order", "numpy.matmul"),
    "submodule": (using("la.norm(x)", "import numpy.linalg as la"), "order", "numpy.linalg"),
    "inherited": (using("F(1)", "import fractions\nclass F(fractions.Fraction): pass"), "order", "fractions"),
    "inherited class": (
        using("N()", "import argparse\nclass N(argparse.Namespace): pass"),
        "order",
        "argparse.",
    ),
    "absent": (using("N()", "from not_installed import M\nclass N(M): pass"), "order", "not_installed"),
    "top level": ("slope = np.polyfit(x, y, 1)[0]", "slope", "numpy.polyfit"),
    "by steps": ("a, b = np.polyfit(x, y, 1)\nc = {}\nc['a'] = a\nslope = c['a']", "slope", "numpy.polyfit"),
    "by a helper": ("def fit(): return np.polyfit(x, y, 1)\nslope = fit()[0]", "slope", "numpy.polyfit"),
    "in a loop": (
        "for n in [1]:\n    if n:\n        slope = np.polyfit(x, y, n)[0]",
        "slope",
        "numpy.polyfit",
    ),
    "in place": ("z = [3, 2]\nz.sort()\nslope = z[0]", "slope", "list.sort"),
    "a function's global": (using("table", "table = sorted(x)"), "order", "sorted"),
}
KEEPS = {
    "plain": "",
    "a library's own use": using(
        "statistics.median(xs), np.corrcoef(x, y), np.roots(y)", "import statistics"
    ),
    "another class's method": using("np.array(xs).sort()"),
    "a function of that name": using("sorted(xs)", "def sorted(xs): pass"),
    "imported only": "from numpy import polyfit\nimport fractions, not_installed",
    "checking an answer": "theirs = np.polyfit(x, y, 1)[0]\nprint(order(y) == sorted(y), theirs - slope)",
    "side by side": "for n in [1]:\n    slope, theirs = 2.0, np.polyfit(x, y, n)[0]\n    x.count(theirs)",
    "replaced": "slope = np.polyfit(x, y, 1)[0]\nslope = 2.0",
    "a parameter of that name": "xs = sorted(x)",
    "an answer's name reused": "order = order(sorted(x))",
    "an exception": using("try: 1\n    except np.linalg.LinAlgError: pass"),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    assignment = write_assignment(tmp_path_factory.mktemp("bans"), RIGHT, TESTS, CONFIG)
    endings = KEEPS | {name: code for name, (code, _, _) in BREAKS.items()}
    return grade(assignment, {name: RIGHT + code for name, code in endings.items()})


@pytest.mark.parametrize("case", BREAKS)
def test_a_use_costs_its_question_alone(graded, case):
    _, question, entry = BREAKS[case]
    failures = {name: failure for name, failure in graded[case].items() if failure}
    assert list(failures) == [f"test_{question}"]
    assert f"uses {entry}" in failures[f"test_{question}"].summary


@pytest.mark.parametrize("case", KEEPS)
def test_what_is_no_use_costs_nothing(graded, case):
    assert graded[case] == {"test_order": None, "test_slope": None}


def test_the_place_is_the_forbidden_call(graded):
    assert graded["by steps"]["test_slope"].place.source == "a, b = np.polyfit(x, y, 1)"


def test_a_given_file_counts_as_a_library(tmp_path):
    assignment = write_assignment(tmp_path, RIGHT, TESTS, CONFIG)
    write_files(assignment, {"given/show.py": "def show(xs):\n    list(xs).sort()\n    print(sorted(xs))"})
    graded = grade(assignment, {"uses it": RIGHT + using("show(xs)", "from show import show")})
    assert graded["uses it"] == {"test_order": None, "test_slope": None}


def test_which_names_exist():
    assert all(map(exists, ["sorted", "list.sort", "numpy.polyfit", "numpy.linalg", "scipy.linalg.solve"]))
    assert not any(map(exists, ["sortd", "list.sorted", "numpy.polyfitt", "not_installed.f"]))


SCAFFOLDED = """
ROWS = sorted([3, 1])

def middle(xs):
    return sorted(xs)[len(xs) // 2]

THEIRS = sorted([3, 1, 2])

def gap(xs):
    xs = sorted(xs)
    return middle(xs) - xs[0] + ROWS[0]  # SOLUTION

def order(xs):
    return [min(xs), sum(xs) - min(xs) - max(xs), max(xs)]  # SOLUTION
"""
SCAFFOLDED_TESTS = TESTS.replace("slope", "gap").replace("student.gap, 2.0", "student.gap([9, 2, 5]), 4")


def test_the_starters_own_lines_may_use_what_students_may_not(tmp_path):
    submissions = {
        "reworded": SCAFFOLDED.replace("def middle(xs):", 'def middle(xs):\n    """My note."""'),
        "edited helper": SCAFFOLDED.replace("[len(xs) // 2]", "[1]"),
        "copied line": SCAFFOLDED + "def order(xs):\n    xs = sorted(xs)\n    return xs",
        "shown for comparison": SCAFFOLDED + "def order(xs):\n    return THEIRS",
    }
    results = grade(write_assignment(tmp_path, SCAFFOLDED, SCAFFOLDED_TESTS, CONFIG), submissions)
    assert {name: [test for test in one if one[test]] for name, one in results.items()} == {
        "reworded": [],
        "edited helper": ["test_gap"],
        "copied line": ["test_order"],
        "shown for comparison": ["test_order"],
    }
