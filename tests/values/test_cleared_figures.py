"""A figure that was saved or shown counts as it was then, though it is cleared afterwards."""

import shutil

import pytest
from jupyter_kernel import running_kernel
from same_in_both import grade, pass_plain_pytest, write_assignment
from support import autograder, notebook

from autograder.runner.figures import Figures
from autograder.runner.outputs import Outputs

START = "import matplotlib.pyplot as plt\nfrom autograder import check"
PLOT = "fig, ax = plt.subplots()\nax.plot([1, 2], label='a')\nax.legend()\nax.set_title('first')\n"
AGAIN = "fig.gca().plot([3, 4])\n"
OTHER = "plt.plot([3, 4])"
DRAW = "def draw():\n    plt.plot([5])  # SOLUTION\n    plt.savefig('a.png'); plt.clf(); return plt.gcf()"
TESTS = """
from autograder import assert_same, figures_of, question

@question("ax")
def test_first(student):
    for source in ([student, "ax"], [student.ax]):
        [plot] = figures_of(*source)[-1].axes
        assert_same([plot.lines[0].y, plot.title, plot.legend], [[1, 2], "first", ["a"]])

@question("second")
def test_second(student):
    [figure] = figures_of(student, "second")
    assert_same([line.y for line in figure.axes[0].lines], [[3, 4]])

@question("draw")
def test_call(student):
    for _ in range(2):
        [figure] = figures_of(student.draw)
        assert_same([line.y for line in figure.axes[0].lines], [[5]])
"""


def work(first, second=OTHER):
    return notebook(START, first, 'check("ax")', second, 'check("second")', DRAW, 'check("draw")')


SAVE = "fig.savefig('a.png')\n"
RIGHT = {
    "saved": work(PLOT + "plt.savefig('a.png')\nplt.clf()"),
    "shown": work(PLOT + "plt.show()\nfig.clf()\nplt.close(fig)"),
    "shown and closed": work(PLOT + "plt.show()\nplt.cla()", OTHER + "\nplt.show()\nplt.cla()"),
    "shown alone": work(PLOT + "fig.show()\nfig.clear()"),
    "displayed": work(PLOT + "display(fig)\nax.cla()"),
    "by number": work(PLOT + SAVE + "plt.figure(fig.number, clear=True)"),
    "lambda": work(PLOT + "ax.xaxis.set_major_formatter(lambda x, _: 'x')\n" + SAVE + "plt.cla()"),
    "in a later cell": work(PLOT, "fig.clf()\n" + AGAIN + "fig"),
    "animation": work(
        "fig, ax = plt.subplots()\nfor n in range(-40, 3):\n    ax.cla()\n    ax.plot([1, n], label='a')\n"
        "    display(fig)\nax.legend()\nax.set_title('first')"
    ),
    **{
        f"live plot {number}": work(
            PLOT,
            "from IPython.display import clear_output\nfig, live = plt.subplots()\nfor n in (1, 2, 4):\n    "
            + steps,
        )
        for number, steps in enumerate(
            [
                "live.clear(); live.plot([3, n]); clear_output(wait=True); display(fig)",
                "clear_output(); live.clear(); live.plot([3, n]); display(fig)",
                "live.clear(); live.plot([3, n]); display(fig); clear_output(True)",
            ]
        )
    },
    "script": f"{START}\n{PLOT}{SAVE}plt.clf()\ncheck('ax')\n{AGAIN}{SAVE}plt.clf()\ncheck('second')\n{DRAW}",
}


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    solution = work(
        PLOT.replace("subplots()", "subplots()  # SOLUTION") + SAVE + "plt.clf()", OTHER + "  # SOLUTION"
    )
    return write_assignment(
        tmp_path_factory.mktemp("cleared"), solution, TESTS, 'packages.allowed = ["matplotlib"]'
    )


@pytest.fixture(scope="module")
def graded(assignment):
    return grade(assignment, RIGHT | {"never seen": work(PLOT + "plt.clf()")})


def test_the_tests_pass_under_plain_pytest(assignment):
    pass_plain_pytest(assignment)


@pytest.mark.parametrize("name", RIGHT)
def test_it_counts(graded, name):
    assert graded[name] == dict.fromkeys(["test_first", "test_second", "test_call"])


def test_one_that_nobody_saw_does_not(graded):
    assert graded["never seen"]["test_first"].message == "No figure was drawn."


def test_a_check_in_a_kernel_agrees(assignment, tmp_path):
    autograder("release", assignment, "--out", tmp_path, "--quick")
    shutil.unpack_archive(tmp_path / "hw.zip", tmp_path / "student")
    with running_kernel(tmp_path / "student/hw") as kernel:
        kernel(START)
        for end in ("plt.show(); plt.clf()", "plt.show(); plt.cla()", "pass"):
            assert "1 of 1 points" in kernel(f"def draw(): plt.plot([5]); {end}\ncheck('draw')"), end
        assert "No figure was drawn" in kernel("def draw(): plt.plot([5]); plt.clf()\ncheck('draw')")
        shown = kernel(
            f"{OTHER}\ndef draw(): plt.plot([5])\ncheck('draw')\nprint(plt.gca().lines[0].get_ydata())"
        )
        assert "1 of 1 points" in shown and "[3 4]" in shown


def test_the_marker_gets_a_picture_of_each_round(tmp_path):
    import matplotlib.pyplot as plt

    (figures := Figures(())).start()
    figure, (left, right) = plt.subplots(1, 2)
    for height in (1, 2, 3):
        left.plot([0, height])
        right.imshow([[0, height, 3]])
        figure.savefig(tmp_path / "round.png")
        left.cla()
        right.cla()
    figures.end_cell(1)
    assert [one.axes[0].lines[0].get_ydata()[1] for one in figures.of_cell(1)] == [1, 2, 3]
    assert len(set(Outputs(figures).pictures(1))) == 3 and not plt.get_fignums()
