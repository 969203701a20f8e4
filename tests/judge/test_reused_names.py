"""A later exercise goes on with the name of an answer, with and without the `check` cells that part them."""

import re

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
PROMPT = {"cell_type": "markdown", "source": "Now centre it.", "metadata": {}}


def joined(lines):
    return "\n".join(lines)


LAYOUTS = {
    "checks": lambda a, b: [*a, X, *b, TOP],
    "checks inside the cells": lambda a, b: [joined([*a, X]), joined([*b, TOP])],
    "checks again at the end": lambda a, b: [*a, X, *b, TOP, joined([X, TOP])],
    "the first check twice": lambda a, b: [a[0], X, a[1], X, *b, TOP],
    "both done again below": lambda a, b: [*a, X, *b, TOP, *a, X, *b, TOP],
    "the first pasted again": lambda a, b: [*a, X, joined([*a, *b]), TOP, joined([X, TOP])],
}
# No check shows where the first answer ends.
UNCLEAR = {
    "no checks": lambda a, b: notebook(GIVEN, joined(a), joined(b)),
    "only the later check": lambda a, b: notebook(GIVEN, joined(a), joined(b), TOP),
    "checks moved to the end": lambda a, b: notebook(GIVEN, joined(a), joined(b), X, TOP),
    "a cell each": lambda a, b: notebook(GIVEN, *a, PROMPT, *b),
    "one cell": lambda a, b: notebook(joined([GIVEN, *a, "top = 0", *b])),
    "script": lambda a, b: joined([GIVEN, *a, "top = 0", *b]),
}
REVISED = {
    "before its check": notebook(GIVEN, *FIRST[True], PROMPT, "x = raw", X),
    "in the next cell": notebook(GIVEN, *FIRST[True], "x = 100 * x", "top = 6.0"),
    "in a script": joined([GIVEN, *FIRST[True], "x = 100 * x", "top = 6.0"]),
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
    work["finished late"] = notebook(GIVEN, FIRST[False][0], joined([FIRST[False][1], SECOND[False][1]]))
    work |= REVISED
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
    assert any("not a slip of their own" in flag for flag in result.flags)


def test_a_scripts_main_block_is_parted_like_the_rest(results):
    assert scores(results["main block"]) == {"x": 0, "top": 1}


def test_the_student_is_told_which_value_counted(results):
    result = results["no checks", True, True]
    [note] = result.notes
    assert "(`x = 2 * x`), because x is used again at hw.ipynb, cell 3, line 1" in note
    assert result.flags == (f"{note} Check that this was not meant as the answer.",)


@pytest.mark.parametrize("name", REVISED)
def test_a_revised_answer_counts_as_revised(results, name):
    assert (scores(results[name])["x"], results[name].flags) == (0, ())


def test_the_end_of_one_answer_may_lie_in_the_cell_of_the_next(results):
    assert scores(results["finished late"]) == {"x": 0, "top": 1}


SCALING = """
from autograder import question

@question("split")
def test_split(student):
    assert (student.train, student.test) == ([2, 4], [6])

@question("scaled")
def test_scaled(student):
    assert (student.train, student.test) == ([1, 2], [3])
"""


def test_a_later_question_may_set_the_same_names_again(tmp_path):
    split, scaled = "train, test = [2, 4], [6]", "train = [n // 2 for n in train]\ntest = [test[0] // 2]"
    checks = 'check("split")', 'check("scaled")'
    only_form = re.sub(r"\) == .*", ")[0] is not None", SCALING)
    folder = course(tmp_path, only_form, solution(split), checks[0], solution(scaled), checks[1])
    (folder / "test_hidden.py").write_text(SCALING)
    work = {
        "checked again": notebook(GIVEN, split, checks[0], scaled, checks[1], joined(checks)),
        "no checks": notebook(GIVEN, split, scaled),
        "checks at the end": notebook(GIVEN, split, scaled, *checks),
        "checks between texts": notebook(GIVEN, split, scaled, checks[0], PROMPT, checks[1], "print('done')"),
        "script": joined([split, scaled]),
        "mended below": notebook(
            GIVEN, "train, test = [1], [6]", checks[0], scaled, checks[1], split, checks[0], scaled, checks[1]
        ),
    }
    slip = notebook(GIVEN, f"{split}\ntrain = train[:1]", scaled)
    results = grade_all(folder, work | {"slip": slip})
    assert scores(results.pop("slip")) == {"split": 1, "scaled": 2}
    assert {name: result.earned for name, result in results.items()} == dict.fromkeys(work, 4)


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
