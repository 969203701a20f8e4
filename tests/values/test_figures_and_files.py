"""Tests see a notebook's figures as data and read its files, under plain pytest and under grading alike."""

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from matplotlib.figure import Figure
from same_in_both import grade, names_in, pass_plain_pytest, write_assignment
from support import notebook

from autograder import assert_same, figures_of
from autograder.runner.figures import Figures

CELLS = [
    "import matplotlib.pyplot as plt\nimport pandas as pd\nfrom autograder import check",
    """
    plt.plot([1, 2], [4, 8], "--", label="loss")  # SOLUTION
    plt.plot([1], [5], "ro")
    plt.yscale("log"); plt.xlabel("epoch"); plt.title("Training"); plt.legend()
    """,
    "plt.scatter([1, 2, 3], [3, 2, 1], c=[0, 1, 0])\nplt.colorbar()\nplt.show()\nplt.hist([1, 1, 2], bins=2)",
    'check("curves")',
    """
    ax = pd.Series({"Oslo": 3, "Lima": 5}).plot.barh()  # SOLUTION
    ax.figure.savefig("bars.png")
    plt.close()
    pd.DataFrame({"y": [1, 0]}).to_csv("out.csv", index=False)
    """,
    'check("ax")',
    "def draw(values, ax=None):\n    (ax or plt).plot(values)  # SOLUTION",
    'check("draw")',
]
TESTS = """
import matplotlib.pyplot as plt
import pandas as pd
from autograder import assert_same, figures_of, question, written_file

@question("curves")
def test_a_figure_for_each_cell_and_show(student):
    [curve], [cloud], [histogram] = (figure.axes for figure in figures_of(student, "curves"))
    [line] = curve.lines
    assert_same([line.x, line.y, line.label, line.style], [[1, 2], [4, 8], "loss", "--"])
    assert (curve.title, curve.xlabel, curve.yscale, curve.legend) == ("Training", "epoch", "log", ["loss"])
    assert curve.points[0].colors == ["#ff0000"]
    assert_same(cloud.points[0].y, [3, 2, 1])
    assert cloud.points[0].colors[0] == cloud.points[0].colors[2] != cloud.points[0].colors[1]
    assert_same(histogram.bars[0].heights, [2, 1])

@question("ax")
def test_a_closed_figure_and_its_axes(student):
    for [figure] in (figures_of(student, "ax"), figures_of(student.ax)):
        [bars] = figure.axes[0].bars
        assert_same(figure, figures_of(student.ax)[0])
        assert bars.horizontal and dict(zip(bars.names, bars.heights)) == {"Oslo": 3, "Lima": 5}

@question("ax")
def test_a_file(student):
    assert_same(pd.read_csv(written_file(student, "out.csv"))["y"], [1, 0])

@question("draw")
def test_what_a_call_draws(student):
    for options in ({}, {}, {"ax": plt.subplots()[1]}):
        [figure] = figures_of(student.draw, [3, 1], **options)
        [line] = figure.axes[0].lines
        assert_same(line.y, [3, 1])
"""


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    config = '[packages]\nallowed = ["numpy", "pandas", "matplotlib"]'
    return write_assignment(tmp_path_factory.mktemp("figures"), notebook(*CELLS), TESTS, config)


@pytest.fixture(scope="module")
def graded(assignment):
    idle = notebook(*CELLS[:1], CELLS[3], "ax = 1", CELLS[5], "def draw(values): return 1")
    return grade(assignment, {"right": notebook(*CELLS), "idle": idle})


def test_the_tests_pass_under_plain_pytest(assignment):
    pass_plain_pytest(assignment)


@pytest.mark.parametrize("test", names_in(TESTS))
def test_they_pass_under_grading(graded, test):
    assert graded["right"][test] is None


def test_what_is_absent_is_named(graded):
    assert graded["idle"]["test_a_figure_for_each_cell_and_show"].message == "No figure was drawn."
    assert graded["idle"]["test_a_file"].message == "Your code did not write out.csv."
    assert graded["idle"]["test_a_file"].call == ""
    assert graded["idle"]["test_what_a_call_draws"].call == "draw([3, 1])"


def test_pies_dates_and_images():
    def draw():
        _, (first, second, third) = plt.subplots(1, 3)
        first.pie([1, 3])
        pd.Series([1, 2, 3], days).plot(ax=second)
        third.imshow([[1, 2]])

    days = pd.date_range("2024-01-01", periods=3)
    pie, series, image = figures_of(draw)[0].axes
    assert_same([pie.slices, series.lines[0].x, image.images], [[0.25, 0.75], days, [[[1, 2]]]])


class Drawn(int):
    axes = tuple(Figure().subplots(1, 2))
    stale_callback = None


@pytest.mark.parametrize(
    ("steps", "wanted"),
    [
        ("1 a 2 3 b 4 c", [2, 3]),
        ("1 a 2 b 3 b", [2, 3]),
        ("1 a 2 b 3 c a b c", [2]),
        ("1 a 2 c 3", [2]),
        ("1 a b", []),
    ],
    ids=["plain", "checked twice", "all checked again", "check deleted", "none drawn"],
)
def test_which_figures_belong_to_a_question(steps, wanted):
    figures = Figures("abc")
    for step in steps.split():
        figures.add(Drawn(step)) if step.isdigit() else figures.end_question(step)
    assert figures.of_question("b") == wanted
