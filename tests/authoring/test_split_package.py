"""One package, with its given modules in `given/` and its answers in the reference."""

import shutil
import subprocess
import sys

import pytest
from masters import course_with, released
from support import autograder, read_grades, write_files

from autograder.errors import AssignmentError

LAYERS = "from net.checks import tidy\n\ndef relu(x):\n    return tidy(max(x, 0))\n"
MODEL = "from ..stacks import twice\n\ndef predict(x):\n    return twice(x) + 1\n"
TESTS = """
from net.checks import tidy
from autograder import assert_same, question

@question("relu", points={points})
def test_relu(student):
    assert_same(student.net.layers.relu({x}), tidy({x}))

@question("predict", points={points})
def test_predict(student):
    assert_same(student.net.models.small.predict({x}), 2 * tidy({x}) + 1)
"""
GIVEN, REFERENCE = "assignments/a/given/net/__init__.py", "reference/a/net/__init__.py"


def write_course(folder, packages):
    files = {
        "given/net/checks.py": "def tidy(x):\n    return round(x, 1)",
        "given/net/stacks.py": "from .layers import relu\ndef twice(x):\n    return 2 * relu(x)",
        "test_public.py": TESTS.format(points=1, x=1.26),
        "test_hidden.py": TESTS.format(points=4, x=7.77),
    }
    write_files(folder, packages)
    reference = {"net/layers.py": LAYERS, "net/models/__init__.py": "", "net/models/small.py": MODEL}
    return course_with(folder, reference, {}, **files)


@pytest.mark.parametrize("places", [[GIVEN], [REFERENCE], [GIVEN, REFERENCE]])
def test_it_is_one_package_from_pytest_to_grade(tmp_path, places):
    write_course(tmp_path, dict.fromkeys(places, ""))
    subprocess.run([sys.executable, "-m", "pytest", "assignments/a"], cwd=tmp_path, check=True, timeout=200)
    autograder("release", "assignments/a", "--quick", "--jobs", "1", "--out", "out", cwd=tmp_path)
    work = tmp_path / "out/a"
    assert (work / "net/__init__.py").is_file()
    answers = {"net/layers.py": LAYERS, "net/models/small.py": MODEL}
    write_files(work, answers | {"net/checks.py": "raise ValueError('edited')"})
    autograder("check", cwd=work)
    shutil.copytree(work / "net", tmp_path / "class/whole/net")
    write_files(tmp_path / "class/answers", answers)
    write_files(tmp_path / "class/wrong", answers | {"net/models/small.py": MODEL.replace("+", "-")})
    autograder("grade", "assignments/a", "class", "--out", "graded", "--jobs", "1", cwd=tmp_path)
    totals = {name: float(row["total"]) for name, row in read_grades(tmp_path / "graded").items()}
    assert totals == {"whole": 10, "answers": 10, "wrong": 5}


@pytest.mark.parametrize("via", ["net.stacks", "net.units"])
def test_a_package_that_is_handed_in_as_the_only_folder_can_import_itself(tmp_path, via):
    work = {
        "net/units.py": "def relu(x): return max(x, 0)",
        "net/model.py": f"from {via} import relu\ndef predict(x): return relu(x) + 1",
    }
    reads = {
        "relu": "assert student.net.units.relu(2) == 2",
        "predict": "assert student.net.model.predict(2) == 3",
    }
    given = {"given/net/stacks.py": "from .units import relu"} if "stacks" in via else {}
    course_with(tmp_path, work | {"net/__init__.py": ""}, reads, **given)
    write_files(tmp_path / "class/ann", work)
    autograder("grade", "assignments/a", "class", "--out", "graded", "--jobs", "1", cwd=tmp_path)
    assert read_grades(tmp_path / "graded")["ann"]["total"] == "2"


def test_a_helper_is_kept_where_the_package_is_the_only_folder(tmp_path):
    write_course(tmp_path, {GIVEN: ""})
    work = {
        "net/checks.py": "def tidy(x):\n    return round(x, 1)\ndef positive(x):\n    return max(x, 0)",
        "net/layers.py": "from net.checks import *\ndef relu(x):\n    return tidy(positive(x))",
        "net/models/small.py": MODEL,
    }
    write_files(tmp_path / "class/ann", work)
    autograder("grade", "assignments/a", "class", "--out", "graded", "--jobs", "1", cwd=tmp_path)
    assert read_grades(tmp_path / "graded")["ann"]["total"] == "10"


@pytest.mark.parametrize("places", [[GIVEN], [REFERENCE], [GIVEN, REFERENCE]])
def test_of_two_package_files_the_one_with_code_counts(tmp_path, places):
    packages = {GIVEN: '"""A net."""', REFERENCE: ""} | dict.fromkeys(places, "SIZE = 3  # given")
    assignment = write_course(tmp_path, packages | {"assignments/a/conftest.py": "from net import SIZE"})
    assert b"SIZE = 3" in released(assignment)[1]["net/__init__.py"]
    subprocess.run([sys.executable, "-m", "pytest", "assignments/a"], cwd=tmp_path, check=True, timeout=200)


def test_package_files_with_different_code_are_refused(tmp_path):
    with pytest.raises(AssignmentError, match="hold different code"):
        released(write_course(tmp_path, {GIVEN: "SIZE = 3", REFERENCE: "SIZE = 4"}))


def test_a_starter_does_not_import_a_private_module_of_the_package(tmp_path):
    reference = {
        "net/private.py": "TWO = 2",
        "net/layers.py": "from net import checks, private\ndef f(): ...",
    }
    given = {"given/net/__init__.py": "", "given/net/checks.py": ""}
    _, files = released(course_with(tmp_path, reference, {"f": "student.net.layers.f()"}, **given))
    assert files["net/layers.py"].startswith(b"from net import checks\n")
