"""A release must hold what its own files import."""

import pytest
from masters import course_with, master, released
from support import autograder

from autograder.authoring.verify.missing_code import missing_code

ANSWER = "\ndef f(x):\n    y = x + 1  # SOLUTION\n    return {}(y)"
REFERENCE = {
    "utils.py": "def tidy(x):\n    return abs(x)",
    "net/__init__.py": "",
    "net/private.py": "def tidy(x):\n    return abs(x)",
    "net/layers.py": "def tidy(x):\n    return abs(x)\ndef g(x):\n    return tidy(x)",
}
READS = {"f": "assert student.net.top.f(1) == 2", "g": "assert student.net.layers.g(-3) == 3"}


def problems(folder, reference, reads=READS, **files):
    found = missing_code(*released(course_with(folder, REFERENCE | reference, reads, **files)))
    return [problem.partition("reference/a/")[2].partition(" is not")[0] for problem in found]


@pytest.mark.parametrize(
    ("line", "called", "missing"),
    [
        ("from utils import tidy", "tidy", ["utils.py"]),
        ("import utils as u", "u.tidy", ["utils.py"]),
        ("from .private import *", "tidy", ["net/private.py"]),
        ("from . import private", "private.tidy", ["net/private.py"]),
        ("from .layers import tidy", "tidy", ["net/layers.py:1: `net.layers.tidy`"]),
        ("from net.layers import *", "tidy", ["net/layers.py:1: `net.layers.tidy`"]),
        ("import net.layers", "net.layers.tidy", ["net/layers.py:1: `net.layers.tidy`"]),
        ("from net import layers as ls", "ls.tidy", ["net/layers.py:1: `net.layers.tidy`"]),
        ("from net.layers import *", "g", []),
        ("from net.layers import *\ntidy = abs", "tidy", []),
        ("from utils import tidy  # SOLUTION NO PROMPT", "abs", []),
    ],
)
def test_what_a_starter_imports_is_looked_for(tmp_path, line, called, missing):
    assert problems(tmp_path, {"net/top.py": line + ANSWER.format(called)}) == missing


@pytest.mark.parametrize("line", ["import utils", "%run utils.py"])
def test_what_a_notebook_imports_is_looked_for(tmp_path, line):
    reference = {"solution.ipynb": master(line, "x = 1  # SOLUTION", "check('x')")}
    assert problems(tmp_path, reference, {"x": "student.x"}) == ["utils.py"]


def test_what_a_given_file_imports_is_looked_for(tmp_path):
    reference = {"net/top.py": ANSWER.format("abs")}
    assert problems(tmp_path, reference, **{"given/plots.py": "import utils"}) == ["utils.py"]


def test_nothing_is_released_until_the_module_is_given(tmp_path):
    reference = {"solution.py": "from utils import tidy" + ANSWER.format("tidy"), "utils.py": "tidy = abs"}
    waiver = '[waive]\nlookup_table = "One test."'
    assignment = course_with(tmp_path, reference, {"f": "assert student.f(-3) == 2"}, waiver)
    release = "release", assignment.folder, "--quick", "--jobs", "1", "--out", tmp_path / "out"
    assert "FAIL  The release holds all that it imports" in autograder(*release, expect=1).stdout
    assert not (tmp_path / "out/a").exists()
    (assignment.folder / "given").mkdir()
    (tmp_path / "reference/a/utils.py").rename(assignment.folder / "given/utils.py")
    autograder(*release)
    assert (tmp_path / "out/a/utils.py").is_file()
