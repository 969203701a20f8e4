"""Notebooks reuse names: which state of a submission each question is judged in."""

import pytest
from support import notebook, write_files
from tiny_course import RIGHT, grade_all, scores, write_course

from autograder.results import for_student
from autograder.sandbox.process import Mode

START = "import numpy as np\nfrom autograder import check"
MEAN = "def mean(xs):\n    return np.sum(xs) / len(xs)"
ROWS = "rows = [1, 2, 3]"
MORE = "rows = rows + [10]"
CENTRE = "centre = mean(rows)"
QUIZ = 'quiz = "B"'
CELLS = [
    START,
    *(MEAN, 'check("1a")'),
    *(ROWS, 'check("1b")'),
    *(MORE, 'check("2 (i)")'),
    *(CENTRE, 'check("q3")'),
    *(QUIZ, 'check("q4")'),
]
FULL = {"1a": 2, "1b": 1, "2 (i)": 1, "q3": 1, "q4": 2}

PUBLIC = """
from autograder import assert_same, question

@question("q4")
def test_quiz(student):
    assert student.quiz in ("A", "B")

@question("1a")
def test_mean(student):
    assert_same(student.mean([1, 3]), 2.0)

@question("1b")
def test_rows(student):
    assert student.rows == [1, 2, 3]

@question("q3")
def test_centre(student):
    assert_same(student.centre, 4.0)
"""

HIDDEN = """
from autograder import assert_same, question

@question("1a")
def test_mean(student):
    assert_same(student.mean([4242, 0]), 2121.0)

@question("2 (i)")
def test_more(student, reference):
    assert student.rows == reference.rows == [1, 2, 3, 10]

@question("q4")
def test_quiz(student):
    assert student.quiz == "B"
"""


def work(*later, **changes):
    names = {"mean": MEAN, "rows": ROWS, "more": MORE, "centre": CENTRE, "quiz": QUIZ}
    swapped = {names[name]: source for name, source in changes.items()}
    return notebook(*(swapped.get(cell, cell) for cell in CELLS), *later)


BREAKERS = {
    "builtin": "len = 200",
    "import": "np = 2",
    "deleted": "del np",
    "unseen": "exec('np' + ' = None')",
}
SUBMISSIONS = {
    "right": work(),
    **{
        name: work("x = 1\nprint(x)", f"y = abs(x)\n{line}\nz = abs(y)", "w = abs(z)")
        for name, line in BREAKERS.items()
    },
    "changed in place": work("rows.append(7)"),
    "slip in place": work(rows=ROWS + "\nrows.append(7)"),
    "built over many cells": notebook(
        START,
        MEAN,
        "rows = []",
        *(f"rows.insert(0, {n})" for n in (9, 9, 3, 2, 1)),
        "del rows[3:]",
        "rows.pop()",
        'check("1b")',
    ),
    "spoilt between two checks": notebook(
        START, MEAN, "rows = [1]", "rows.extend([2, 3])", 'check("1b")', "rows.pop()", 'check("1b")'
    ),
    "right, then wrong": work('quiz = "A"'),
    "wrong, then right": work('quiz = "B"', quiz='quiz = "A"'),
    "both before the check": work(quiz='quiz = "B"\nquiz = "A"'),
    "no checks": notebook(START, MEAN, QUIZ, 'quiz = "A"'),
    "redefined wrongly": work("def mean(xs):\n    return 2"),
    "helper below": work(
        "def size(xs): return len(xs)", "len = 5", mean=MEAN.replace("len", "size"), centre="centre = 4"
    ),
    "keeps a hidden input": work(
        mean=MEAN.replace("return", "if max(xs) > 99: return open('kept', 'w').write(str(xs))\n    return"),
        centre="import os\nsum(range(2 * 10**7))\ncentre = os.path.exists('kept') and open('kept').read()",
    ),
    "checks deleted": notebook(*(cell for cell in CELLS if not cell.startswith("check"))),
    "in two notebooks": {
        "hw.ipynb": work(quiz="quiz = ..."),
        "rest.ipynb": work(mean="mean = ...", rows="rows = [7]", more="", centre="centre = ..."),
    },
    "wrong rows": work(rows="rows = [1, 2]"),
    "both rows wrong": work(rows="rows = [1, 2]", more="rows = rows + [11]"),
    "second rows blank": work(rows="rows = [1, 2]", more="pass"),
}


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    marked = [f"# BEGIN SOLUTION\n{cell}\n# END SOLUTION" if "check" not in cell else cell for cell in CELLS]
    files = {
        "assignments/reuse/assignment.toml": 'title = "Reuse"',
        "assignments/reuse/test_public.py": PUBLIC,
        "assignments/reuse/test_hidden.py": HIDDEN,
        "reference/reuse/solution.ipynb": notebook(*marked),
    }
    return write_files(tmp_path_factory.mktemp("course"), files) / "assignments/reuse"


@pytest.fixture(scope="module")
def results(assignment):
    return grade_all(assignment, SUBMISSIONS)


def test_questions_have_any_id_and_the_references_order(results):
    assert list(scores(results["right"]).items()) == list(FULL.items())
    assert (results["right"].notes, results["right"].flags) == ((), ())


@pytest.mark.parametrize("name", BREAKERS)
def test_a_later_line_costs_nothing_and_is_named(results, name):
    assert (scores(results[name]), results[name].flags) == (FULL, ())
    [note] = results[name].notes
    assert f"cell 13, line 2 (`{BREAKERS[name]}`) breaks it" in note


@pytest.mark.parametrize("name", ["changed in place", "right, then wrong", "helper below"])
def test_what_the_student_saw_in_check_is_graded(results, name):
    assert (scores(results[name]), results[name].flags) == (FULL, ())


def test_a_change_in_the_answers_own_cell_is_part_of_the_answer(results):
    assert scores(results["slip in place"]) == FULL | {"1b": 0}


@pytest.mark.parametrize("name", ["built over many cells", "spoilt between two checks"])
def test_a_variable_is_judged_before_the_cell_that_spoils_it(results, name):
    assert scores(results[name])["1b"] == 1
    assert any("rows.pop()" in note for note in results[name].notes)


def test_a_reused_variable_is_found_without_its_check_cell(results):
    assert scores(results["checks deleted"]) == FULL
    assert "as it stood after hw.ipynb, cell 3" in results["checks deleted"].notes[0]


def test_a_second_notebook_fills_only_the_gaps(results):
    assert scores(results["in two notebooks"]) == FULL
    assert "taken from rest.ipynb" in results["in two notebooks"].flags[0]


def test_a_later_value_is_noted_with_both_lines(results):
    [note] = results["right, then wrong"].notes
    assert "cell 11, line 1" in note and "cell 12, line 1" in note


def test_hidden_tests_get_no_second_guess(results):
    for name in ("wrong, then right", "both before the check", "no checks"):
        assert scores(results[name])["q4"] == 1
    assert any("changes later" in flag for flag in results["wrong, then right"].flags)


def test_a_hidden_input_cannot_be_passed_to_a_public_test_of_another_moment(results):
    assert scores(results["keeps a hidden input"]) == FULL | {"1a": 1, "q3": 0}
    assert "4242" not in repr(for_student(results["keeps a hidden input"], reveal=False))


def test_a_function_is_its_last_definition(results):
    assert scores(results["redefined wrongly"]) == FULL | {"1a": 0}


def test_a_reused_name_follows_through(results):
    assert scores(results["wrong rows"]) == FULL | {"1b": 0}
    assert scores(results["both rows wrong"]) == FULL | {"1b": 0, "2 (i)": 0}
    assert scores(results["second rows blank"]) == FULL | {"1b": 0, "2 (i)": 0}


def test_a_slow_cell_gets_more_room_only_when_points_depend_on_it(tmp_path):
    config = 'title = "Tiny"\n[limits]\nfirst_try_seconds = 0.2\nload_seconds = 60'
    slow = "import time\ndef slowly(x):\n    end = time.process_time() + 0.6\n"
    slow += "    while time.process_time() < end: pass\n    return x\n"
    needed = slow + RIGHT.replace("max(xs)", "most(xs)") + "most = slowly(max)"
    found = grade_all(
        write_course(tmp_path, config=config), {"needed": needed, "not": slow + RIGHT + "slowly(1)"}
    )
    assert [(result.earned, result.flags) for result in found.values()] == [(7, ())] * 2
    assert (len(found["needed"].load_problems), len(found["not"].load_problems)) == (0, 1)


def test_check_reaches_the_same_verdicts_without_fork(assignment, results):
    chosen = {name: SUBMISSIONS[name] for name in ("builtin", "changed in place")}
    for name, result in grade_all(assignment, chosen, mode=Mode.SPAWNED, public_only=True).items():
        assert all(verdict.passed for question in result.questions for verdict in question.verdicts)
        assert set(result.notes) <= set(results[name].notes)
