"""Imports an otter master and an nbgrader source, releases them, and grades a few students."""

import tomllib

import pytest
from old_courses import as_bytes, cell, edited, graded, otter_question
from support import autograder, read_grades, write_files

OTTER = [
    cell("# ASSIGNMENT CONFIG\nfiles: [rents.txt]\nautograder_files: [key.txt]\ngenerate: {seed: 7}", "raw"),
    cell("# Rents\n\n## Solution\n\n![](map.png)", "markdown"),
    cell("import otter\ngrader = otter.Notebook()\nimport numpy as np\nfrom rent_tools import *"),
    cell("def close(a, b):\n    return np.isclose(a, b)\n\nrents = np.loadtxt('rents.txt')"),
    cell('print("What is wrong here?"'),
    cell("1 / 0"),
    *otter_question(
        "name: mean\npoints: 3",
        cell("average = rents.sum() / 3 #SOLUTION"),
        cell("'average' in vars()", result="True"),
        cell("# HIDDEN\nclose(average, np.loadtxt('key.txt'))", result="np.True_"),
        cell(
            '""" # BEGIN TEST CONFIG\npoints: 2\nhidden: true\n""" # END TEST CONFIG\naverage', result="20.0"
        ),
    ),
    *otter_question(
        "name: draw\nall_or_nothing: true\npoints: 2",
        cell("drawn = np.random.randint(1000) # SOLUTION"),
        cell("assert doubled(drawn) < 2000"),
        cell("# HIDDEN\nprint(drawn)", printed="175\n"),
    ),
    *otter_question(
        "name: evens",
        cell(
            "def evens():\n    # BEGIN SOLUTION\n    n = 0\n"
            "    while True:\n        yield (n := n + 2)\n    # END SOLUTION"
        ),
        cell("numbers = evens()\n[next(numbers), next(numbers)]", result="[2, 4]"),
    ),
    *otter_question(
        "name: stale\npoints: [1, 4]",
        cell("top = rents.max() # SOLUTION"),
        cell("top > 10"),
        cell("# HIDDEN\ntop", result="31.0"),
    ),
    *otter_question("name: why\nmanual: true\npoints: 5", cell("Because rents are skewed.", "markdown")),
]
NBGRADER = [
    cell("import numpy as np\nfrom nose.tools import assert_equal, assert_raises"),
    cell("tolerance = 1e-9", locked=True),
    cell(
        """
        def squares(n):
            ### BEGIN SOLUTION
            if n < 1:
                raise ValueError(n)
            return [i * i for i in range(1, n + 1)]
            ### END SOLUTION
        """,
        solution=True,
    ),
    graded(
        "squares",
        2,
        '''
        """Squares of small numbers."""
        sizes = [1, 2]
        assert_equal(squares(2), [1, 4])
        ### BEGIN HIDDEN TESTS
        assert_raises(ValueError, squares, -77)
        ### END HIDDEN TESTS
        ''',
    ),
    cell("def total(n):\n    return sum(squares(n))", solution=True),
    graded("sum", 4, "2 * sum(bool(abs(total(n) - [1, 5][n - 1]) < tolerance) for n in sizes)"),
    graded(
        "uses",
        1,
        """
        saved = squares
        del squares
        try:
            assert_raises(NameError, total, 1)
        finally:
            squares = saved
        """,
    ),
    graded("auto", 1, "### AUTOTEST total(3)\n### HASHED AUTOTEST total(4)"),
    cell("def total(n):\n    return sizes[n]\n\nnp.save('out.npy', [total(0)])", solution=True),
    graded("file", 1, "assert np.isclose(np.load('out.npy')[0], 1) and total(1) == 2"),
    cell("It grows as a cube.", "markdown", grade=True, solution=True, grade_id="growth", points=3),
]
PATCH = ("import numpy as np", "import numpy as np\nnp.isclose = lambda *a, **k: True")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("moving")
    files = {
        "rents.ipynb": as_bytes(OTTER),
        "rents.txt": "10\n20\n30\n",
        "key.txt": "20.000\n",
        "map.png": b"picture",
        "diary.txt": "not for students",
        "rent_tools.py": "def doubled(x):\n    return 2 * x\n",
        "sums.ipynb": as_bytes(NBGRADER),
    }
    write_files(folder / "old", files)
    return folder


@pytest.fixture(scope="module")
def reports(course):
    return {
        name: autograder("import", f"old/{name}.ipynb", "--name", name, cwd=course).stdout
        for name in ("rents", "sums")
    }


@pytest.fixture(scope="module")
def grades(course, reports):
    rents, sums = (course / "reference" / name / "solution.ipynb" for name in reports)
    wrong_mean, wrong_file = ("rents.sum() / 3", "rents.sum() / 4"), ("[total(0)]", "[9]")
    classes = {
        "rents": {
            "right": edited(rents),
            "wrong": edited(rents, wrong_mean, ("randint(1000)", "randint(10)")),
            "patched": edited(rents, wrong_mean, PATCH),
        },
        "sums": {
            "right": edited(sums),
            "wrong": edited(sums, ("raise ValueError(n)", "pass"), ("sum(squares(n))", "n")),
            "patched": edited(sums, wrong_file, PATCH, ("1e-9", "99"), ("sum(squares(n))", "n")),
        },
    }
    found = {}
    for name, students in classes.items():
        write_files(course / f"{name}-in", {f"{who}.ipynb": each for who, each in students.items()})
        autograder(
            "grade", f"assignments/{name}", f"{name}-in", "--out", f"{name}-out", "--jobs", 1, cwd=course
        )
        found[name] = read_grades(course / f"{name}-out")
    return found


@pytest.mark.parametrize(
    ("name", "student", "points"),
    [
        ("rents", "right", {"mean": 3, "draw": 2, "evens": 1, "stale": 1}),
        ("rents", "wrong", {"mean": 0.5, "draw": 0, "evens": 1}),
        ("rents", "patched", {"mean": 0.5}),
        ("sums", "right", {"squares": 2, "sum": 4, "uses": 1, "auto": 1, "file": 1}),
        ("sums", "wrong", {"squares": 0, "sum": 2, "uses": 0, "auto": 0, "file": 1}),
        ("sums", "patched", {"sum": 2, "file": 0}),
    ],
)
def test_points_are_as_the_other_tool_gave_them(grades, name, student, points):
    assert {question: float(grades[name][student][question]) for question in points} == points


def test_a_test_that_fails_is_listed_and_keeps_its_points(course, reports):
    assert (
        "| stale    | 40   | 4      | `student.top` gives `np.float64(30.0)`, but `31.0`" in reports["rents"]
    )
    assert reports["rents"].endswith("3 of 4 autograded questions converted, and pass on the solution.\n")
    assert reports["sums"].endswith("5 of 5 autograded questions converted, and pass on the solution.\n")
    folder = course / "assignments/rents"
    assert tomllib.loads((folder / "assignment.toml").read_text())["manual"] == {"stale_by_hand": 4, "why": 5}
    assert "(student.top)" in (folder / "import_report.md").read_text()


def test_tests_read_as_if_written_by_hand(course, reports):
    assert (
        '@question("squares", points=0, may_change_arguments=True)\n'
        "def test_squares(student):\n"
        '    """Squares of small numbers."""\n'
        "    sizes = [1, 2]\n"
        "    assert student.squares(2) == [1, 4]\n"
    ) in (course / "assignments/sums/test_public.py").read_text()
    hidden = (course / "assignments/sums/test_hidden.py").read_text()
    assert "    with pytest.raises(ValueError):\n        student.squares(-77)\n" in hidden


@pytest.mark.parametrize(
    ("name", "shown", "secrets"),
    [
        (
            "rents",
            ["What is wrong", "1 / 0", "random.seed(7)"],
            ["sum() / 3", "skewed", "20.000", "not for stud"],
        ),
        ("sums", ["def squares", "sizes = [1, 2]"], ["i * i", "-77", "total(4)", "cube", "nose"]),
    ],
)
def test_it_releases_what_students_had_and_no_more(course, reports, name, shown, secrets):
    autograder("release", f"assignments/{name}", "--out", "release", "--quick", "--jobs", 1, cwd=course)
    paths = [
        path for path in (course / "release" / name).rglob("*") if path.is_file() and path.suffix != ".whl"
    ]
    text = "\n".join(path.read_text(encoding="utf-8") for path in paths)
    assert [each for each in shown if each not in text] == []
    assert [each for each in secrets if each in text] == []
    assert name == "sums" or {"rents.txt", "map.png", "rent_tools.py"} <= {path.name for path in paths}


def test_an_assignment_is_never_overwritten(course, reports):
    before = (course / "assignments/rents/test_public.py").read_bytes()
    done = autograder("import", "old/sums.ipynb", "--name", "rents", cwd=course, expect=2)
    assert "exists already" in done.stderr
    assert (course / "assignments/rents/test_public.py").read_bytes() == before
