"""A released master notebook, with a module, a given file, a plot and prose."""

import shutil

import nbformat
import pytest
from support import autograder, write_files

CELLS = [
    ("markdown", "# Lines\n\nFit a line, and draw it."),
    ("code", "import matplotlib.pyplot as plt\nimport numpy as np\n\nimport layers\nfrom points import X, Y"),
    ("code", "from autograder import check"),
    ("markdown", "## The layer\n\nFill in `affine`, which is in layers.py."),
    ("code", 'check("layers.affine")'),
    ("markdown", "## The slope\n\nFind the slope of the line through the points."),
    ("code", "slope = float(X @ Y / (X @ X))  # SOLUTION"),
    ("code", 'check("1a")'),
    ("markdown", "## The plot\n\nDraw the points as one line."),
    ("code", "plt.plot(X, Y)  # SOLUTION"),
    ("code", 'check("1.b")'),
    ("markdown", "## Why\n\nExplain why the line passes through the origin."),
    ("markdown", "**SOLUTION**\n\nThere is no intercept."),
    ("code", 'check("why")'),
]


def master():
    cells = [getattr(nbformat.v4, f"new_{kind}_cell")(source) for kind, source in CELLS]
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells)).encode()


LINES = {
    "assignments/lines/assignment.toml": """
        title = "Lines"

        [packages]
        allowed = ["numpy", "matplotlib"]
        forbidden = ["numpy.polyfit"]

        [manual]
        why = 2

        [waive]
        lookup_table = "There are only public tests."
    """,
    "assignments/lines/given/points.py": """
        import numpy as np

        X = np.array([1.0, 2.0, 3.0])
        Y = np.array([2.5, 5.0, 7.5])
    """,
    "assignments/lines/test_public.py": '''
        from autograder import assert_same, figures_of, question


        @question("layers.affine", points=1)
        def test_affine(student):
            """Multiplies, then adds."""
            assert_same(student.layers.affine(2, 3, 4), 10)
            assert_same(student.layers.affine(5, -1, 2), -3)


        @question("1a", points=1)
        def test_slope(student):
            """The slope fits."""
            assert_same(student.slope * 2, 5)


        @question("1.b", points=1)
        def test_plot(student):
            """One figure with the points as a line."""
            [figure] = figures_of(student, "1.b")
            assert_same(figure.axes[0].lines[0].y, [2.5, 5, 7.5])
    ''',
    "reference/lines/solution.ipynb": master(),
    "reference/lines/layers.py": """
        def affine(x, w, b):
            return x * w + b  # SOLUTION
    """,
}


@pytest.fixture(scope="session")
def lines_course(tmp_path_factory):
    course = write_files(tmp_path_factory.mktemp("lines"), LINES)
    autograder("release", "assignments/lines", "--out", "out", "--quick", cwd=course)
    return course


@pytest.fixture
def lines(lines_course, tmp_path):
    """The student's own copy."""
    shutil.unpack_archive(lines_course / "out/lines.zip", tmp_path)
    return tmp_path / "lines"
