"""Of several copies of an answer module, the one that lies with the work is graded."""

import shutil
from zipfile import ZipFile

import pytest
from module_course import BLANK_TOTAL, BOTH, USES_TOTAL, WORK, WRONG_TOTAL, inside, write_module_course
from support import autograder, notebook, write_files
from tiny_course import TOTAL, grade_all, scores

from autograder.submission.choice import read_code

NEITHER = dict.fromkeys(BOTH, 0)
WRONG = WORK | {"sums.py": WRONG_TOTAL}
BLANK = {"sums.py": BLANK_TOTAL, "stats/centre.py": "def mean(xs):\n    pass\n"}
NOTEBOOK = {"tiny.ipynb": notebook("import sums")}
EARLIER = {"sums.py": "def add(xs):\n    return sum(xs)\n", "stats/centre.py": "import math"}

# The files, the scores, and whether staff are asked which copy is meant.
CASES = {
    "last week's folder": (inside("a", EARLIER) | inside("b", WORK), BOTH, False),
    "fewer answers": (inside("a", {"sums.py": WRONG_TOTAL}) | inside("b", WORK), BOTH, True),
    "beside the notebook": (inside("a", WRONG) | inside("b", WORK | NOTEBOOK), BOTH, False),
    "wrong beside the notebook": (inside("a", WORK) | inside("b", WRONG | NOTEBOOK), NEITHER, True),
    "a notebook in each": (inside("a", WORK | NOTEBOOK) | inside("b", WRONG | NOTEBOOK), BOTH, True),
    "backup": (inside("backup", WRONG) | inside("work", WORK), BOTH, True),
    "named folder": (inside("a", WRONG) | inside("tiny", WORK), BOTH, True),
    "an abandoned start": (inside("tiny", {"sums.py": WRONG_TOTAL}) | inside("tiny (1)", WORK), BOTH, True),
    "a subfolder has more": ({"sums.py": WRONG_TOTAL} | inside("a", WORK), NEITHER, True),
    "on the path": (
        {"run.py": "import sys\nsys.path.append('src')"} | inside("a", WRONG) | inside("src", WORK),
        BOTH,
        True,
    ),
    "identical": (inside("a", WORK) | inside("b", WORK), BOTH, False),
    "starter on top": (BLANK | NOTEBOOK | inside("mine", WORK), BOTH, False),
    "download over a starter": (WORK | {"sums.py": BLANK_TOTAL, "sums (1).py": TOTAL}, BOTH, False),
    "download in a package": (BLANK | {"sums.py": TOTAL, "stats/centre (1).py": USES_TOTAL}, BOTH, False),
    "two downloads": (WORK | NOTEBOOK | {"sums (1).py": WRONG_TOTAL}, BOTH, True),
    "other work fills no blank": (
        inside("a", WORK | {"more.py": TOTAL}) | inside("b", WORK | NOTEBOOK | {"sums.py": BLANK_TOTAL}),
        NEITHER,
        True,
    ),
    "a module from other work": (
        inside("a", WORK) | inside("b", NOTEBOOK | {"sums.py": "total = lambda xs: sum(xs)"}),
        BOTH,
        True,
    ),
    "imports last week's": (
        inside("a", {"sums.py": TOTAL})
        | inside("b", WORK | {"sums.py": "import a.sums\ndef total(xs):\n    return a.sums.total(xs)\n"}),
        BOTH,
        True,
    ),
    "given file beside the work": (
        inside("a", BLANK)
        | inside("b", WORK | {"sums.py": "import tools\ntotal = lambda xs: tools.add(xs)"}),
        BOTH,
        False,
    ),
}


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    return write_module_course(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def results(assignment):
    return grade_all(assignment, {name: files for name, (files, _, _) in CASES.items()})


@pytest.mark.parametrize("name", CASES)
def test_the_copy_with_the_work_is_graded_and_doubt_is_flagged(results, name):
    _, expected, is_doubted = CASES[name]
    assert scores(results[name]) == expected
    assert any("Check which is meant" in flag for flag in results[name].flags) == is_doubted


def test_submit_packs_the_one_copy_that_is_meant(assignment, tmp_path):
    autograder("release", assignment, "--out", tmp_path / "out", "--quick")
    shutil.unpack_archive(tmp_path / "out/tiny.zip", tmp_path)
    folder = write_files(tmp_path / "tiny", {"sums (1).py": TOTAL, "stats/centre.py": USES_TOTAL})

    def packed(*named):
        assert "Not all tests pass" not in autograder("submit", *named, cwd=folder).stdout
        return [name for name in ZipFile(folder / "tiny-submission.zip").namelist() if "sums" in name]

    assert packed() == ["sums (1).py"]
    write_files(folder, {"sums.py": "def total(xs):\n    return sum(xs) + 0\n"})
    assert "sums (1).py holds other answers" in autograder("check", cwd=folder).stdout
    assert packed("sums.py") == ["sums.py"]
    assert packed("sums (1).py") == ["sums (1).py"]


def test_modules_come_from_the_folder_of_the_notebook_that_is_graded():
    files = inside("a", {"tiny.ipynb": notebook("x = 1"), "sums.py": WRONG_TOTAL.encode()})
    files |= inside("b", {"mine.ipynb": notebook("x = 1\ny = 2"), "sums.py": TOTAL.encode()})
    code = read_code(files, None, "tiny", ["x", "y", "sums.total"])
    assert code.graded_files == {"b/mine.ipynb", "b/sums.py"}


def test_with_no_module_handed_in_the_notebook_that_writes_it_is_run():
    files = {"tiny.py": b"import sums", "mine.ipynb": notebook("%%writefile sums.py\n" + TOTAL)}
    assert read_code(files, None, "tiny", ["sums.total"]).entry == "mine.ipynb"
