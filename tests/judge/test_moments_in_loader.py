"""What the loader reports of moments, and how it stops at one, stands answers in, and finds modules."""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from autograder.runner.forbidden import Guard
from autograder.runner.loader import Loader
from autograder.runner.sources import Sources
from autograder.wire.loading import Found, Load, StandIn

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="each load takes a fork")


def in_this_process(load, expression, stop_at, folder):
    os.chdir(folder)
    sent, offered, sources = [], [], Sources(Path.cwd())

    def at_moment(key):
        offered.append(key)
        return key == stop_at

    namespace = Loader(load, sources, Guard(sources), sent.append, at_moment).run()
    value = eval(expression, {"student": namespace})
    return SimpleNamespace(finished=sent[-1], offered=offered, value=value)


def run(load, expression="None", stop_at=None):
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("fork")) as pool:
        return pool.submit(in_this_process, load, expression, stop_at, folder).result(60)


def cells(*sources, questions, variables=(), files=None, **fields):
    files = {name: text.encode() for name, text in (files or {}).items()}
    numbered = list(enumerate(["def check(*questions): pass", *sources]))
    return Load(files, "hw.ipynb", numbered, questions, variables, (), **fields)


def double(x):
    return 2 * x


def test_a_variable_can_be_had_as_it_stood_at_its_check():
    load = cells(
        "x = [1]",
        "check('q1')",
        "x.append(2)",
        "x = 3",
        questions=("q1",),
        variables=("x",),
        names={"q1": ("x",)},
    )
    whole = run(load, "student['x']")
    history = whole.finished.histories["q1"]
    assert (whole.value, history.checked.place.cell) == (3, 2)
    assert [(one.name, one.place.cell) for one in history.rebound] == [("x", 3), ("x", 4)]
    assert whole.offered == [history.checked.key]
    assert run(replace(load, until=history.checked.key), "student['x']").value == [1]
    assert run(load, "student['x']", stop_at=history.checked.key).value == [1]


def test_a_check_above_its_answer_is_no_moment():
    load = cells("x = ...", "check('x')", "x = 3", questions=("x",), variables=("x",))
    assert run(load).finished.histories["x"].checked is None


@pytest.mark.parametrize("line", ["len = 200", "del math", "math.fsum = max", "def size(xs): return 0"])
def test_a_later_line_that_disturbs_an_answer_is_named(line):
    answer = "import math\ndef mean(xs): return math.fsum(xs) / size(xs)"
    load = cells(answer, "print(1)", "def size(xs): return len(xs)", "y = 1", line, questions=("mean",))
    whole = run(load)
    [culprit] = whole.finished.histories["mean"].disturbed
    assert culprit.place.source == line and culprit.before.key in whole.offered
    assert run(load, "student['mean']([1, 3])", stop_at=culprit.before.key).value == 2


def test_definitions_alone_need_no_fork():
    loaded = run(
        cells("def f(): return 1", "import math\ndef g(): return f()", "check('g')", questions=("f", "g"))
    )
    assert loaded.offered == [] and len(loaded.finished.steps) == 5


def test_later_code_uses_a_function_that_stands_in():
    load = cells(
        "from tools import *",
        "y = twice(2)\ndef twice(x): return 0\nz = twice(3)",
        questions=("twice",),
        files={"tools.py": "def twice(x): return 1\ndef four(x): return twice(twice(x))"},
        stand_ins={"twice": StandIn(double, "twice")},
    )
    assert run(load, "student['y'], student['z'], student['four'](1)").value == (4, 6, 4)


def test_a_value_stands_in_until_its_check():
    load = cells(
        "xs = [9]\nxs.append(1 / 0)\nxs.append(8)",
        "check('q1')",
        "xs = xs + [2]",
        questions=("q1", "q2"),
        variables=("xs",),
        names={"q1": ("xs",), "q2": ("xs",)},
        stand_ins={"xs": StandIn([1], "q1")},
    )
    assert run(load, "student['xs']").value == [1, 2]


LAYERS = "def affine(x): return x + 1\n"
NET = "from layers import affine\ndef deep(x): return affine(affine(x))\n"
DOTTED = ("layers.affine", "nn.net.deep")


@pytest.mark.parametrize(
    "files",
    [
        {"layers.py": LAYERS, "nn/__init__.py": "", "nn/net.py": NET},
        {"code/layers (1).py": LAYERS, "net.py": NET},
        {
            "layers.py": LAYERS + "print 'done'\naffine = affine(1)\n",
            "nn/net.py": NET.replace("from", "#") + LAYERS,
        },
    ],
)
def test_answers_in_modules_that_the_notebook_never_imports(files):
    loaded = run(
        cells("1", questions=DOTTED, files=files), "student['layers.affine'](1), student['nn.net.deep'](1)"
    )
    assert loaded.value == (2, 3)
    assert {answer.found for answer in loaded.finished.answers.values()} == {Found.FUNCTION}


def test_a_stand_in_reaches_the_modules_that_import_it():
    files, stand_ins = {"layers.py": LAYERS, "nn/net.py": NET}, {"layers.affine": StandIn(double, DOTTED[0])}
    assert (
        run(cells("1", questions=DOTTED, files=files, stand_ins=stand_ins), "student['nn.net.deep'](3)").value
        == 12
    )


def test_a_module_can_be_stopped_before_the_line_that_breaks_it():
    load = cells("import a", questions=("a.size",), files={"a.py": "def size(xs): return len(xs)\nlen = 200"})
    moment = run(load).finished.histories["a.size"].defined
    assert run(replace(load, until=moment.key), "student['a.size']([1])").value == 1
