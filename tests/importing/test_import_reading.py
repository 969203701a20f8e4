"""The parts of an import that run no code: points, marks, names and refusals."""

import pytest
from old_courses import as_bytes, cell, graded, otter_question
from otter.test_files.abstract_test import TestCase as Case
from otter.test_files.abstract_test import TestFile as OtterFile

from autograder.course.blanks import STARTER
from autograder.errors import InputError
from autograder.importing.conversion import convert
from autograder.importing.expectations import NeedsPerson, expect_saved
from autograder.importing.history import steps_of_cell
from autograder.importing.marks import as_part, respell_marks
from autograder.importing.original import CheckingCode, MasterCell, Original
from autograder.importing.otter_master import read_otter
from autograder.importing.run import import_notebook
from autograder.importing.support_files import SupportFiles
from autograder.submission.notebook import read_notebook


def read(cells, tmp_path):
    return read_otter(tmp_path / "master.ipynb", read_notebook("master", as_bytes(cells)).cells)


@pytest.mark.parametrize("total", [None, 0, 3, [1, 0, 2.5]])
@pytest.mark.parametrize(
    "own", [[None, None, None], [0, None, None], [0, 0, 0], [2, None, None], [1, 0.5, 1]]
)
def test_points_are_shared_as_otter_shares_them(tmp_path, total, own):
    header = '""" # BEGIN TEST CONFIG\npoints: {}\n""" # END TEST CONFIG\nx'
    tests = [cell("x" if each is None else header.format(each)) for each in own]
    cells = otter_question(f"name: q\npoints: {'null' if total is None else total}", cell("x = 1"), *tests)
    try:
        cases = OtterFile.resolve_test_file_points(total, [Case("", "", False, p, None, None) for p in own])
    except ValueError:
        with pytest.raises(InputError, match="more points"):
            read(cells, tmp_path)
    else:
        [question] = read(cells, tmp_path).questions
        assert [float(test.points) for test in question.tests] == pytest.approx([c.points for c in cases])


def test_the_format_before_otter_4_is_read(tmp_path):
    cells = [
        cell("Add.\n<!--\nBEGIN QUESTION\nname: q1\npoints:\n  each: 2\n-->", "markdown"),
        cell("x = 2 # SOLUTION"),
        cell("## Test ##\nx > 0"),
        cell("# HIDDEN TEST\nx == 2"),
        cell("Why?\n```\nBEGIN QUESTION\nname: q2\nmanual: true\npoints: 3\n```", "markdown"),
        cell("**SOLUTION**: Because.", "markdown"),
    ]
    original = read(cells, tmp_path)
    first, second = original.questions
    assert [(test.points, test.hidden) for test in first.tests] == [(2, False), (2, True)]
    assert second.manual_points == 3
    assert [(each.source[:4], each.is_answer) for each in original.cells] == [
        ("Add.", False),
        ("x = ", True),
        ("Why?", False),
        ("**SO", True),
    ]


@pytest.mark.parametrize(
    ("tool", "source", "kept"),
    [
        ("otter", "x = secret #SOLUTION: by hand", "x = ..."),
        ("otter", "x = secret  # SOLUTON", "x = ..."),
        ("otter", "# Solution\nx = secret  # SOLUTION", "# Answer\nx = ..."),
        ("otter", "# begin solution\nx = secret\n# end solution", "Your code here"),
        ("otter", "# BEGIN IGNORE\nsecret\n# END IGNORE\ny = 1", "y = 1"),
        ("nbgrader", "### BEGIN SOLUTION\n### END SOLUTION\nsecret\n### END SOLUTION\ny = 1", "y = 1"),
        ("nbgrader", "x = secret", "Your code here"),
        ("nbgrader", "x = secret ### BEGIN SOLUTION\ny = secret ### END SOLUTION", "Your code here"),
        ("nbgrader", "###BEGIN SOLUTION\nfor x in secret:\n###END SOLUTION\n    print(x)", "    print(x)"),
    ],
)
def test_no_spelling_of_a_mark_lets_a_solution_through(tmp_path, tool, source, kept):
    master = MasterCell(1, "code", source, is_answer=True)
    respell_marks(tmp_path, Original(tool, [master]))
    starter = STARTER.remove_solutions(as_part(master), ())
    assert kept in starter
    assert "secret" not in starter


@pytest.mark.parametrize(
    ("source", "body"),
    [
        (
            "assert [f(x) for x in (1, 2)] == ['é', y]",
            "assert [student.f(x) for x in (1, 2)] == ['é', student.y]",
        ),
        ("y = y + 1\nassert y", "y = student.y\ny = y + 1\nassert y"),
        ("y.sort()\nassert y == [1]", "y = student.y\ny.sort()\nassert y == [1]"),
        ("f(y)\nassert y == []", "y = student.y\nstudent.f(y)\nassert y == []"),
        ("assert max(y) == len(y)  # why", "assert student.max(student.y) == len(student.y)  # why"),
        ("for student in y:\n    assert student", "y = student.y\nfor a_student in y:\n    assert a_student"),
        ("assert isinstance(y, np.float64)", "assert isinstance(student.y, (np.float64, float))"),
        ("y = 2\nassert g()", 'y = 2\nwith replaced(student, "y", y):\n    assert student.g()'),
        ("assert np.pi", "assert student.np.pi"),
        ("%matplotlib inline\ny == 1", "assert student.y == 1"),
    ],
)
def test_the_students_names_go_through_student(tmp_path, source, body):
    steps = list(
        steps_of_cell(
            MasterCell(
                1, "code", "import numpy as np\nx = y = max = f = 1\ndef g(): return y", is_answer=True
            )
        )
    )
    files = SupportFiles(tmp_path / "master.ipynb", Original("otter"))
    assert convert(CheckingCode(2, source), "q", steps, files).body == body


@pytest.mark.parametrize(
    ("code", "value", "saved", "assertion"),
    [
        ("student.x > 1", False, "np.False_", "assert not (student.x > 1)"),
        ("student.x", True, "True", "assert_same(student.x, True)"),
        ("student.x", 1e-12, "np.float64(1e-12)", "assert_same(student.x, 1e-12, rel=1e-9, abs=0)"),
        ("student.x", [1 / 3], "array([0.33333333])", "assert_same(student.x, [0.33333333])"),
        ("type(student.x)", int, "int", "assert type(student.x) == int"),
        ("student.x", range(2), "range(0, 2)", 'assert repr(student.x) == "range(0, 2)"'),
    ],
)
def test_a_saved_output_becomes_an_assertion(code, value, saved, assertion):
    assert expect_saved(code, value, saved) == assertion


@pytest.mark.parametrize(("value", "saved"), [(False, None), (False, "True"), (2, "3"), (object(), None)])
def test_an_output_that_the_solution_does_not_give_needs_a_person(value, saved):
    with pytest.raises(NeedsPerson):
        expect_saved("student.x", value, saved)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"cells": [', "damaged or cut off"),
        (as_bytes([cell("x = 1")]), "no graded question"),
        (as_bytes([graded("a", 1, "x")], kernelspec={"language": "R"}), "Only Python"),
        (as_bytes([graded("a", "many", "x")]), "cell 1: .*many"),
        (as_bytes([graded("a", 1, "### BEGIN HIDDEN TESTS\nx")]), "cell 1: BEGIN HIDDEN TESTS has no END"),
        (as_bytes([cell("### BEGIN SOLUTION\nx = 1", solution=True), graded("a", 1, "x")]), "cell 1, line 1"),
        (as_bytes([cell("# YOUR CODE HERE\nraise NotImplementedError()", solution=True)]), "students' copy"),
        (as_bytes(otter_question("name: q", cell("x = 1"))[:-1]), "cell 1: .* is never ended"),
        (as_bytes(otter_question("name: [q", cell("x = 1"))), "cell 1: while parsing"),
    ],
)
def test_a_bad_notebook_is_refused_and_nothing_is_written(tmp_path, content, message):
    (tmp_path / "old.ipynb").write_bytes(content)
    with pytest.raises(InputError, match=message):
        import_notebook(tmp_path / "old.ipynb", "homework", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["old.ipynb"]
