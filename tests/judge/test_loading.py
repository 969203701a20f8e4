"""Scripts and notebooks as students really hand them in."""

import json

import pytest
from support import notebook
from tiny_course import FULL, MEAN, RIGHT, SPREAD, TOTAL, failures, grade_all, scores, write_course

from autograder.results import Kind, Status

STUBS = "".join(f'def {name}(xs):\n    """Do it."""\n    raise NotImplementedError\n' for name in FULL)
WRONG_TOTAL = "def total(xs):\n    return 1 + sum(xs)\n"
REST = MEAN + SPREAD


def old_notebook(source):
    cell = {"cell_type": "code", "input": source, "language": "python", "outputs": [], "metadata": {}}
    body = {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": [cell]}]}
    return json.dumps(body).encode()


CLEAN = {
    "script": RIGHT,
    "main guard": RIGHT + "if __name__ == '__main__':\n    total = None\n    1 / 0\n",
    "notebook is main": notebook("if __name__ == '__main__':\n    def total(xs): return sum(xs)", REST),
    "format 3": old_notebook(RIGHT),
    "notebook with a BOM": b"\xef\xbb\xbf" + notebook(RIGHT),
    "BOM and CRLF": {"hw.py": b"\xef\xbb\xbf" + RIGHT.replace("\n", "\r\n").encode()},
    "Cyrillic comment": "# сумма\n" + RIGHT,
    "old code page": {"hw.py": "# café\n".encode("cp1252") + RIGHT.encode()},
    "magics": notebook("!pip install x\n%matplotlib inline\n%load_ext autoreload\nfiles = !ls\n" + RIGHT),
    "bare pip": notebook("pip install numpy==2.0", RIGHT),
    "modulo on its own line": notebook("%cd ..\nx = (5\n% 3)\n" + RIGHT),
    "indented cell": notebook("import math", REST, TOTAL).replace(b'"import', b'"  import'),
    "time and capture": notebook("%%time\n" + TOTAL, "%%capture out\n%%time\n" + MEAN, SPREAD),
    "line time": notebook(RIGHT.replace("sum(xs)\n", "sum(xs) * ONE\n"), "%time ONE = 1"),
    "time in a function": notebook("def total(xs):\n    answer = %time sum(xs)\n    return answer", REST),
    "pylab": notebook("%pylab inline", "def total(xs):\n    return np.sum(array(xs)) * norm([1])", REST),
    "builtins by name": notebook("from numpy import *\nsum = __builtins__.sum", RIGHT),
    "exported by an editor": "from IPython import get_ipython\n"
    f"get_ipython().run_cell_magic('time', '', {TOTAL!r})\n" + REST,
    "other cell magics": notebook("%%bash\nexit 1", "%%timeit\nwhile True: pass", RIGHT),
    "writefile": notebook("%%writefile mine.py\n" + TOTAL, "from mine import total", REST),
    "run": {"tiny.ipynb": notebook("%run mine.py", REST), "mine.py": TOTAL},
    "Colab script": "!pip install numpy\n" + RIGHT,
    "plots": notebook("import matplotlib.pyplot as plt", "plt.plot([1])\nplt.show()\ndisplay(3)", RIGHT),
    "plotting package missing": "import seaborn as sns\n"
    "def total(xs):\n    fig, (a, b) = sns.subplots(1, 2)\n    a.plot(xs)\n    return sum(xs)\n" + REST,
    "import in a later cell": notebook(
        "ONE = np.ones(1)[0]\ndef total(xs: np.ndarray, one=ONE):\n    return np.sum(xs) * one",
        REST,
        "import numpy as np",
    ),
    "annotation never defined": "def total(xs: List[int]):\n    return sum(xs)\n" + REST,
    "future flag": notebook("from __future__ import annotations", "x: Nowhere = 1", RIGHT),
    "last definition": notebook(WRONG_TOTAL, RIGHT),
    "last definition, after a retried one": notebook(
        "def total(xs, one=ONE):\n    return one", RIGHT, "ONE = 1"
    ),
    "result takes the name": RIGHT + "total = total([1, 2])\n",
    "library takes the name": RIGHT + "from statistics import mean\nfrom numpy import ptp as total\n",
    "stub comes last": notebook(RIGHT, STUBS, "def total(xs):\n    pass", "def mean(xs):\n    ..."),
    "deleted": RIGHT + "del total\n",
    "wrapped": "import functools\n" + WRONG_TOTAL + REST + "total = functools.partial(sum, start=0)\n",
    "exit at the end": RIGHT + "import sys\nsys.exit(0)\n",
    "data file": "ONE = int(open('data/one.txt').read())\ndef total(xs):\n    return ONE * sum(xs)\n" + REST,
    "named like a library": {"statistics.py": "import statistics\nstatistics.fmean([1])\n" + RIGHT},
    "odd name": {"hw1 (1).IPYNB": notebook(RIGHT)},
    "helper file": {"tiny.py": "from tools import total\n" + REST, "tools.py": TOTAL},
    "in a folder": {"a/b/hw.py": "from tools import *\nopen('data/one.txt')", "a/b/tools.py": RIGHT},
    "starter yields": {"tiny.py": STUBS, "tiny.ipynb": notebook(RIGHT), "test_public.py": "def total(): 1"},
    "starter notebook yields": {"mine.py": RIGHT, "tiny.ipynb": notebook(STUBS)},
    "forbidden only imported": "import scipy.stats\nfrom not_installed.x import y\nscipy.stats.entropy([1])\n"
    + RIGHT,
    "stdout replaced": "import io, sys\nsys.stdout = io.StringIO()\n" + RIGHT,
    "dataclass": "from dataclasses import dataclass\n@dataclass\nclass A:\n    x: 'int' = 1\n" + RIGHT,
}

PARTLY = {
    "Colab": notebook("from google.colab import drive\ndrive.mount('/content')\n" + RIGHT),
    "laptop path": "rows = open('/Users/me/rows.csv')\n" + RIGHT,
    "input": "name = input('Name? ')\n" + RIGHT,
    "one import of three": "import math, missing, operator\n"
    "def total(xs):\n    return operator.pos(math.fsum(xs))\n" + REST,
    "syntax error in a cell": notebook("x = 1", "\ndef broken(:", RIGHT),
    "endless statement": TOTAL + "while True:\n    pass\n" + REST,
    "many endless statements": TOTAL + "while True: pass\n" * 12 + REST,
    "sleeping statement": "import time\ntime.sleep(60)\n" + RIGHT,
    "flooding statement": "while True: print('x' * 1000)\n" + RIGHT,
    "crashing statement": "import os\nos._exit(1)\n" + RIGHT,
    "exit in the middle": TOTAL + "raise SystemExit(1)\n" + REST,
    "script code in a helper": {
        "tiny.py": "from tools import total\n" + REST,
        "tools.py": "open('C:/me.csv')\nwhile True: pass\n" + TOTAL,
    },
}

UNREADABLE = {
    "empty": ("", "is empty"),
    "cut off": (notebook(RIGHT)[:-40], "cut off"),
    "not a notebook": (RIGHT.encode(), "not a notebook"),
    "JSON of another kind": (b"[1, 2]", "not a notebook"),
    "nested JSON": (b'{"cells":' * 100_000, "damaged"),
    "no code": (notebook(""), "no code"),
    "binary": ({"hw.py": bytes(range(256))}, "not Python source"),
    "no code file": ({"hw.pdf": b"%PDF"}, "hw.pdf"),
    "syntax error": (TOTAL + "def mean(xs)\n    return 1\n", "line 3"),
    "too deep to parse": ("x = " + "-" * 100_000 + "1", "cannot read"),
    "broken beside the starter": ({"tiny.py": STUBS, "tiny.ipynb": notebook(RIGHT)[:-9]}, "cut off"),
}

OTHERS = {
    "misspelt": RIGHT.replace("def total", "def Totl"),
    "a value": "total = 12\n" + REST,
    "stubs": STUBS,
    "two versions": {"tiny.py": RIGHT, "old.py": WRONG_TOTAL + REST},
    "error in a cell": notebook("x = 1", "%%time\n%env A=1\n\ndef total(xs):\n    return xs[99]", REST),
    "package not here": "import torch_like\ndef total(xs):\n    return torch_like.sum(xs)\n" + REST,
    "needs what failed": "ONE = len(open('/Users/me/one').read())\ndef total(xs):\n    return ONE\n" + REST,
    "another assignment": "def other():\n    return 1\n",
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    unreadable = {name: submission for name, (submission, _) in UNREADABLE.items()}
    return grade_all(write_course(tmp_path_factory.mktemp("course")), CLEAN | PARTLY | unreadable | OTHERS)


@pytest.mark.parametrize("name", CLEAN)
def test_loads_cleanly(results, name):
    result = results[name]
    assert (result.status, result.load_problems, result.flags) == (Status.GRADED, (), ())
    assert scores(result) == FULL


@pytest.mark.parametrize("name", PARTLY)
def test_failing_top_level_code_costs_nothing(results, name):
    assert results[name].status is Status.PARTIAL
    assert scores(results[name]) == FULL


@pytest.mark.parametrize("name", UNREADABLE)
def test_unreadable_gets_a_reason_and_a_flag(results, name):
    assert results[name].status is Status.UNREADABLE
    assert UNREADABLE[name][1] in results[name].reason
    assert results[name].flags


def test_problems_have_their_cell_and_line(results):
    [problem] = results["syntax error in a cell"].load_problems
    assert (problem.place.cell, problem.place.source) == (2, "def broken(:")
    [problem] = results["endless statement"].load_problems
    assert (problem.place.line, "load_seconds" in problem.message) == (3, True)
    place = failures(results["error in a cell"], "total")[0].place
    assert (place.file, place.cell, place.line, place.source) == ("hw.ipynb", 2, 5, "return xs[99]")


def test_a_second_definition_is_mentioned(results):
    assert results["last definition"].notes == (
        "total is defined 2 times. The last one, in cell 2, was graded.",
    )


def test_a_misspelt_name_is_recognised(results):
    failure = failures(results["misspelt"], "total")[0]
    assert failure.kind is Kind.MISSING and "Totl" in failure.summary
    assert scores(results["misspelt"]) == FULL | {"total": 0}


def test_a_value_in_place_of_a_function_is_recognised(results):
    failure = failures(results["a value"], "total")[0]
    assert failure.kind is Kind.MISSING and "not a function" in failure.summary
    assert scores(results["a value"]) == FULL | {"total": 0}


def test_staff_are_told_when_an_answer_may_need_what_did_not_load(results):
    [flag] = results["needs what failed"].flags
    assert flag.startswith("total fails on an undefined name")


def test_stubs_are_recognised(results):
    assert {failure.kind for name in FULL for failure in failures(results["stubs"], name)} == {Kind.STUB}
    assert results["stubs"].earned == 0


def test_the_graded_file_is_named(results):
    assert results["starter yields"].file == "tiny.ipynb"
    assert "tiny.ipynb was graded" in results["starter yields"].notes[0]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("two versions", "old.py holds other answers"),
        ("package not here", "neither installed nor handed in"),
        ("another assignment", "none of the answers"),
        ("many endless statements", "only definitions"),
    ],
)
def test_doubt_is_flagged_for_staff(results, name, words):
    assert words in " ".join(results[name].flags)
