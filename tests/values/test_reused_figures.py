"""One figure can answer two questions: each has it as that question left it."""

import pytest
from same_in_both import grade, pass_plain_pytest, results_of, write_assignment
from support import notebook

START = "import matplotlib.pyplot as plt\nfrom autograder import check"
LINE = "fig, ax = plt.subplots()\nax.set_title('first')\n[drawn] = ax.plot([1, 2])"
POINTS = LINE.replace("[drawn] = ax.plot(", "drawn = ax.scatter([0, 1], ")
RETITLE = "ax.set_title('second')\n"
REUSE = RETITLE + "drawn.set_ydata([3, 4])\nfig"
OWN = "plt.plot([3, 4])\nplt.title('second')"
TESTS = """
from autograder import assert_same, figures_of, question

def shown(student, name):
    [figure] = figures_of(student, name)
    [plot] = figure.axes
    return plot.title, (plot.lines + plot.points)[-1].y

@question("first")
def test_first(student):
    assert_same(shown(student, "first"), ("first", [1, 2]))

@question("second")
def test_second(student):
    assert_same(shown(student, "second"), ("second", [3, 4]))
"""
FIRST, SECOND = 'check("first")', 'check("second")'
BOTH = f"{FIRST}\n{SECOND}"


def work(first, second, *later):
    return notebook(START, first, FIRST, second, SECOND, *later)


RIGHT = {
    "set_ydata": work(LINE, REUSE),
    "checked again": work(LINE, REUSE, BOTH),
    "set_offsets": work(POINTS, RETITLE + "drawn.set_offsets([[0, 3], [1, 4]])\ndisplay(fig)", BOTH),
    "then cleared": work(LINE, REUSE + ".savefig('a.png')\nfig.clf()", BOTH),
    "drawn over": work(LINE, RETITLE + "ax.plot([3, 4])\nfig"),
    "last check deleted": notebook(START, LINE, FIRST, REUSE),
    "script": "\n".join([START, LINE, FIRST, REUSE, SECOND, BOTH]),
    "mended": notebook(
        START, LINE.replace("2]", "0]"), "drawn.set_ydata([1, 2])", FIRST, REUSE, SECOND, BOTH
    ),
    "mended late": work(LINE.replace("2]", "0]"), "drawn.set_ydata([1, 2])\n" + OWN, BOTH),
    "touched after its check": work(LINE, "other = plt.figure()\n" + OWN, "other.tight_layout()", BOTH),
}
WRONG = {
    "only saved again": work(LINE, "fig.savefig('a.png')"),
    "only tidied": work(LINE, "ax.set_xlabel('x')\nfig.tight_layout()"),
}


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    solution = work(LINE + "  # SOLUTION", REUSE + "  # SOLUTION")
    config = 'packages.allowed = ["matplotlib"]\n[manual]\nbefore = 1\nafter = 1'
    return write_assignment(tmp_path_factory.mktemp("reused"), solution, TESTS, config)


@pytest.fixture(scope="module")
def graded(assignment):
    return grade(assignment, RIGHT | WRONG)


def test_the_reference_may_do_it_too(assignment):
    pass_plain_pytest(assignment)


@pytest.mark.parametrize("name", RIGHT)
def test_both_count(graded, name):
    assert graded[name] == {"test_first": None, "test_second": None}


def test_the_later_question_needs_its_own_change(graded):
    for name in ("only saved again", "only tidied"):
        assert graded[name]["test_second"].message == "No figure was drawn."


def test_checks_that_are_moved_to_the_end_cost_no_figure(tmp_path):
    tests = TESTS.replace(
        "[figure] = figures_of(student, name)",
        "[figure] = [one for one in figures_of(student, name) if one.axes[0].title == name]",
    )
    solution = work(LINE + "  # SOLUTION", OWN + "  # SOLUTION")
    folder = write_assignment(tmp_path, solution, tests, 'packages.allowed = ["matplotlib"]')
    assert grade(folder, {"moved": notebook(START, LINE, OWN, FIRST, SECOND)})["moved"] == {
        "test_first": None,
        "test_second": None,
    }


def test_a_plot_that_loses_points_with_no_check_is_flagged(assignment):
    [result] = results_of(assignment, {"no checks": notebook(START, LINE, OWN)}).values()
    assert any('No check("first") shows' in flag for flag in result.flags)


def test_the_marker_sees_what_each_cell_showed(assignment):
    before, after = "# Answer (before):\n", "# Answer (after):\n"
    results = results_of(
        assignment, {"alone": work(before + LINE, ""), "reused": work(before + LINE, after + REUSE)}
    )
    [alone], [first], [second] = (
        one.figures for one in (results["alone"].manual[0], *results["reused"].manual)
    )
    assert alone == first != second
