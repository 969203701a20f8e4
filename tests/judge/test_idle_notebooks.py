"""Where modules hold all the answers, a notebook runs only if the assignment needs it."""

import pytest
from module_course import BLANK_TOTAL, BOTH, WORK, write_module_course
from support import notebook
from tiny_course import TOTAL, grade_all, scores

UNRELATED = {"Flow.ipynb": notebook("import not_installed\n" + "total = 1\n" * 50)}
NEEDED = {
    "writefile": "%%writefile sums.py\n" + TOTAL,
    "open": f"with open('sums.py', 'w') as file:\n    file.write({TOTAL!r})",
    "patches": "import sums\nsums.total = lambda xs: sum(xs)",
    "holds the answer": TOTAL,
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    rest = {"sums.py": BLANK_TOTAL, "stats/centre.py": "def mean(xs):\n    return sum(xs) / len(xs)\n"}
    rest |= {"Flow.ipynb": notebook("import not_installed\n" * 50)}
    submissions = {name: rest | {"mine.ipynb": notebook(cell)} for name, cell in NEEDED.items()}
    submissions |= {"unrelated": WORK | UNRELATED | {"cut.ipynb": '{"cells": ['}}
    return grade_all(write_module_course(tmp_path_factory.mktemp("course")), submissions)


def test_a_notebook_with_no_answer_is_neither_run_nor_named(results):
    result = results["unrelated"]
    assert (scores(result), result.load_problems, result.notes, result.flags) == (BOTH, (), (), ())
    assert result.file in WORK


@pytest.mark.parametrize("name", NEEDED)
def test_a_notebook_that_gives_an_answer_is_run(results, name):
    assert (scores(results[name]), results[name].file) == (BOTH, "mine.ipynb")


def test_a_notebook_is_run_for_questions_that_are_marked_by_hand(tmp_path):
    assignment = write_module_course(tmp_path, "[manual]\nplot = 1\n")
    assert grade_all(assignment, {"ann": WORK | UNRELATED})["ann"].file == "Flow.ipynb"
