"""A setting that an experiment leaves changed costs a right answer nothing."""

from importlib.util import find_spec

import pytest
from tiny_course import grade_all, scores, write_course

CONFIG = 'title = "Settings"\n'
SOLUTION = """
import numpy as np
from sklearn.preprocessing import StandardScaler

def double(x): return 2 * x
def sigmoid(x): return float(1 / (1 + np.exp(-x)))
def first(rows): return StandardScaler().fit_transform(rows)[:, 0]
"""
PUBLIC = """
from autograder import question

@question("double")
def test_double(student):
    assert student.double(2) == 4
"""
HIDDEN = """
from autograder import assert_same, question

@question("double")
def test_double(student):
    assert student.double(3) == 6

@question("sigmoid")
def test_sigmoid(student):
    assert_same(student.sigmoid(-1000.0), 0.0)

@question("first")
def test_first(student):
    assert_same(student.first([[0.0], [2.0]]), [-1.0, 1.0])
"""
FULL = {"double": 2, "sigmoid": 1, "first": 1}
FRAMES = "import sklearn\nsklearn.set_config(transform_output='pandas')\n"
HARMFUL = {
    "NumPy": SOLUTION + "np.seterr(all='raise')",
    "warnings": SOLUTION + "import warnings\nwarnings.simplefilter('error')",
    "frames": SOLUTION + FRAMES,
}
OTHERS = {
    "relied on": SOLUTION.replace("[:, 0]", ".iloc[:, 0].tolist()") + FRAMES,
    "in a call": SOLUTION.replace("return 2 * x", "np.seterr(all='raise'); return 2 * x"),
    "wrong too": SOLUTION.replace("2 * x", "2 + x").replace("[:, 0]", ".iloc[:, 0].tolist()") + FRAMES,
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = write_course(
        tmp_path_factory.mktemp("course"), config=CONFIG, solution=SOLUTION, public=PUBLIC, hidden=HIDDEN
    )
    return grade_all(folder, HARMFUL | OTHERS)


@pytest.mark.parametrize("name", HARMFUL)
def test_a_setting_that_fails_hidden_tests_is_put_back(results, name):
    assert (scores(results[name]), results[name].flags) == (FULL, ())
    assert any("put back" in note for note in results[name].notes)


@pytest.mark.parametrize("name", ["relied on", "in a call"])
def test_other_changes_cost_nothing(results, name):
    assert (scores(results[name]), results[name].notes) == (FULL, ())


def test_a_wrong_answer_keeps_its_settings_and_is_flagged(results):
    assert scores(results["wrong too"]) == FULL | {"double": 1}
    assert any("transformers return" in flag for flag in results["wrong too"].flags)


@pytest.mark.skipif(not find_spec("torch"), reason="PyTorch is not installed")
def test_pytorchs_settings_are_put_back(tmp_path):
    solution = (
        "import torch\ndef double(x): return 2 * x\n"
        "def slope(x):\n    layer = torch.nn.Linear(1, 1)\n    layer(x).sum().backward()\n"
        "    return layer.weight.grad.item()\n"
    )
    hidden = (
        "import torch\nfrom autograder import question\n@question('slope')\n"
        "def test_slope(student):\n    assert student.slope(torch.ones(3, 1)) == 3\n"
    )
    folder = write_course(tmp_path, config=CONFIG, solution=solution, public=PUBLIC, hidden=hidden)
    lines = "torch.set_default_dtype(torch.float64)", "torch.set_grad_enabled(False)"
    results = grade_all(folder, {line: solution + line for line in lines})
    assert [scores(result) for result in results.values()] == [{"double": 1, "slope": 1}] * 2
