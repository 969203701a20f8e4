"""A later exercise goes on with the name of an answer, with and without the `check` cells that part them."""

import pytest
from support import notebook, write_files
from tiny_course import grade_all, scores

GIVEN = "import numpy as np\nfrom autograder import check\nraw = np.array([1.0, 2.0, 3.0, 6.0, -99.0])"
PUBLIC = """
from autograder import assert_same, question

@question("x")
def test_x(student):
    assert_same(student.x, [2.0, 4.0, 6.0, 12.0])

@question("top")
def test_top(student):
    assert_same(student.top, 6.0)
"""
FIRST = {True: ["x = raw[raw > 0]", "x = 2 * x"], False: ["x = raw[raw > 1]", "x = 2 * x"]}
SECOND = {True: ["x = x - x.mean()", "top = x.max()"], False: ["x = x / 3", "top = (x - x.mean()).max()"]}
X, TOP = 'check("x")', 'check("top")'


def joined(lines):
    return "\n".join(lines)


LAYOUTS = {
    "checks": lambda a, b: [*a, X, *b, TOP],
    "checks inside the cells": lambda a, b: [joined([*a, X]), joined([*b, TOP])],
    "checks again at the end": lambda a, b: [*a, X, *b, TOP, joined([X, TOP])],
    "the first check twice": lambda a, b: [a[0], X, a[1], X, *b, TOP],
    "both done again below": lambda a, b: [*a, X, *b, TOP, *a, X, *b, TOP],
    "no checks": lambda a, b: [joined(a), joined(b)],
    "only the later check": lambda a, b: [joined(a), joined(b), TOP],
}
# Nothing shows where the first answer ends.
UNCLEAR = {
    "a cell each": lambda a, b: notebook(GIVEN, *a, *b),
    "script": lambda a, b: joined([GIVEN, *a, *b]),
}
TRUTHS = [(first, second) for first in (True, False) for second in (True, False)]


def solution(source):
    return f"# BEGIN SOLUTION\n{source}\n# END SOLUTION"


def course(folder, public, *cells):
    files = {
        "assignments/reuse/assignment.toml": 'title = "Reuse"',
        "assignments/reuse/test_public.py": public,
        "reference/reuse/solution.ipynb": notebook(GIVEN, *cells),
    }
    return write_files(folder, files) / "assignments/reuse"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    master = solution(joined(FIRST[True])), X, solution(SECOND[False][1]), TOP
    work = {}
    for first, second in TRUTHS:
        parts = FIRST[first], SECOND[second]
        work |= {(name, first, second): notebook(GIVEN, *lay(*parts)) for name, lay in LAYOUTS.items()}
        work |= {(name, first, second): lay(*parts) for name, lay in UNCLEAR.items()}
    work["main block"] = joined(
        [GIVEN, "if __name__ == '__main__':", *(f"    {line}" for line in FIRST[False] + SECOND[True])]
    )
    work["revised before its check"] = notebook(GIVEN, *FIRST[True], "x = raw", X)
    work["revised last in a script"] = joined([GIVEN, *FIRST[True], "top = 6.0", "x = 100 * x"])
    work["a script done again"] = joined([GIVEN, *FIRST[True], "top = 6.0", *FIRST[False], "top = 6.0"])
    return grade_all(course(tmp_path_factory.mktemp("course"), PUBLIC, *master), work)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("first", "second"), TRUTHS)
def test_each_answer_gets_what_it_deserves(results, layout, first, second):
    assert scores(results[layout, first, second]) == {"x": first, "top": second}


@pytest.mark.parametrize("layout", UNCLEAR)
@pytest.mark.parametrize(("first", "second"), TRUTHS[:3])
def test_right_work_keeps_its_points_where_nothing_parts_the_answers(results, layout, first, second):
    assert scores(results[layout, first, second]) == {"x": first, "top": second}


@pytest.mark.parametrize("layout", UNCLEAR)
def test_two_slips_that_may_be_one_are_flagged(results, layout):
    result = results[layout, False, False]
    assert scores(result)["x"] == 0
    assert any("x had an earlier value" in flag for flag in result.flags)


def test_a_scripts_main_block_is_parted_like_the_rest(results):
    assert scores(results["main block"]) == {"x": 0, "top": 1}


def test_the_student_is_told_which_value_counted(results):
    result = results["no checks", True, True]
    [note] = result.notes
    assert "(`x = 2 * x`), because x is used again at hw.ipynb, cell 3, line 1" in note
    assert result.flags == ()


@pytest.mark.parametrize(
    "name", ["revised before its check", "revised last in a script", "a script done again"]
)
def test_a_revised_answer_counts_as_revised(results, name):
    assert scores(results[name])["x"] == 0


def test_a_helper_of_the_references_yields_to_the_students_later_one(tmp_path):
    public = """
        from autograder import question

        @question("sizes")
        def test_sizes(student):
            assert student.sizes == [10, 20]

        @question("total")
        def test_total(student):
            assert student.total == 3
    """
    sizes, total = map(solution, ["unit = 10\nsizes = [unit, 2 * unit]", "total = sum(sizes) // unit"])
    folder = course(tmp_path, public, sizes, 'check("sizes")', total, 'check("total")')
    work = {
        "right": notebook("sizes = [10, 30]", "unit = 0.1\ntotal = round(sum(sizes) * unit)"),
        "wrong": notebook("sizes = [10, 30]", "unit = 100\ntotal = sum(sizes) // unit"),
    }
    assert [scores(result)["total"] for result in grade_all(folder, work).values()] == [1, 0]
