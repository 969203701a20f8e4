"""The same scores as `otter run`, on assignments that `otter assign` made."""

import copy
import json
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell
from otter_course import KERNEL, QUESTIONS, doctest_file, make_zip, master, otter
from support import autograder, notebook, read_grades, write_files

DOCTESTS = """
    name: hw
    files: [lib, data]
    generate: {seed: 42, points_possible: 50}
"""
FUNCTIONS = """
    name: hw
    files: [lib, data]
    tests: {ok_format: false, files: true}
    seed: {variable: rng_seed, autograder_value: 42, student_value: 7}
    generate: {score_threshold: 0.6}
"""

# What each student puts in place of the cell that starts with these words. A dict is the cell's metadata.
STUDENTS = {
    "right": {},
    "wrong": {
        "def square": ["def square(x):\n    return x + x"],
        "answer = int": ["answer = 6"],
        "answer = 'ten'": ["answer = 'two'"],
    },
    "broken": {
        "def square": ["def square(x)\n    return x * x"],
        "answer = int": ["1 / 0\nanswer = 7"],
        "answer = 'ten'": ["answer = 'ten'\nimport sys\nsys.exit()\nanswer = ''"],
        "draw =": ["draw = input()"],
    },
    "checks_moved": {
        # The last check counts; a change after it does not; an unchecked question waits for the end.
        "def square": ["square = abs", "grader.check('square')", "square = lambda x: x * x"],
        'grader.check("q2")': [],
        "draw =": ["draw = 0", "grader.check('nothing')"],
        'grader.check("draw")': ["grader.check('draw')", "draw = 102", "grader.check_all()"],
    },
    "untidy": {
        "def square": ["def square(x):\n    print('here')\n    return x * x"],
        "answer = int": [
            "!echo 7 > seven.txt\n%matplotlib inline",
            "%%time\nanswer = int(open('seven.txt').read())",
            ("answer = 0", {"tags": ["otter_ignore"]}),
            ("answer = 2", {"tags": ["skip-execution"]}),
            ("answer = 1", {"otter": {"ignore": True}}),
        ],
        "answer = 'ten'": ["import asyncio\nanswer = await asyncio.sleep(0, 'ten')"],
        'grader.check("q10")': [("pass", {"otter": {"tests": ["q10"]}}), "answer = None"],
    },
    "displays": {
        "def square": [
            "from IPython.display import display\ndef square(x):\n    display(x)\n    return x * x",
        ],
        "answer = int": ["answer = np.int64(7)"],
        "stack =": ["if __name__ == '__main__':\n    stack = [1, 2, 3]"],
    },
}
SCRIPT = """
    import numpy as np
    def square(x): return x * x
    if __name__ == "__main__":
        answer = 7
    draw = int(np.random.randint(1000))
    open("no such file")
    stack = [1, 2, 3]
"""


def edited(handout, edits):
    handout = copy.deepcopy(handout)
    for start, replacements in edits.items():
        [index] = [n for n, cell in enumerate(handout.cells) if cell.source.startswith(start)]
        pairs = [(one, {}) if isinstance(one, str) else one for one in replacements]
        handout.cells[index : index + 1] = [new_code_cell(code, metadata=data) for code, data in pairs]
    return nbformat.writes(handout).encode()


def grade_both_ways(folder, config, students, **options):
    """Otter's results.json and our row, by student."""
    files = {"hw.ipynb": master(config, **options), "lib/helper.py": "ONE = 1", "data/sizes.csv": "1\n2\n3"}
    write_files(folder, files)
    otter(["assign", "hw.ipynb", "dist", "--no-run-tests", "--no-pdfs"], cwd=folder)
    [archive] = folder.glob("dist/autograder/*.zip")
    # No solution is marked as one, so the students' copy is a right answer.
    handout = nbformat.read(folder / "dist/student/hw.ipynb", 4)

    handed_in = folder / "class"
    paths = {}
    for name in students:
        if name == "script":
            paths[name], content = "script.py", SCRIPT
        elif name == "renamed":
            edits = {
                "def square": ["square = abs"],
                "draw =": ["draw = 0"],
                "rest =": ["square = lambda x: x * x"],
            }
            paths[name], content = "renamed.ipynb", edited(handout, edits | {"answer = int": ["answer = 0"]})
        elif name == "exported":
            paths[name], content = "exported.zip", export(folder / "dist/student")
        else:
            paths[name], content = f"{name}/hw.ipynb", edited(handout, STUDENTS[name])
        write_files(handed_in, {paths[name]: content})
        (folder / "theirs" / name).mkdir(parents=True)

    otter(*(["run", "-a", archive, "-o", f"theirs/{n}", handed_in / p] for n, p in paths.items()), cwd=folder)
    autograder("grade", archive, handed_in, "--out", folder / "out")
    rows = read_grades(folder / "out")
    return {n: (json.loads((folder / "theirs" / n / "results.json").read_text()), rows[n]) for n in students}


def export(folder):
    code = "import otter; otter.Notebook('hw.ipynb').export(export_path='made.zip', pdf=False)"
    subprocess.run([sys.executable, "-c", code], cwd=folder, check=True, capture_output=True)
    return (folder / "made.zip").read_bytes()


WITH_DOCTESTS = [*STUDENTS, "script", "renamed", "exported"]
WITH_FUNCTIONS = ["right", "wrong", "broken", "checks_moved", "untidy", "exported"]


@pytest.fixture(scope="module")
def doctests(tmp_path_factory):
    folder = tmp_path_factory.mktemp("doctests")
    return grade_both_ways(folder, DOCTESTS, WITH_DOCTESTS, doctests=True, seed="np.random")


@pytest.fixture(scope="module")
def functions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("functions")
    seed = "np.random.RandomState(rng_seed)"
    return grade_both_ways(folder, FUNCTIONS, WITH_FUNCTIONS, doctests=False, seed=seed)


def assert_same_scores(theirs, ours):
    scores = {test["name"]: test["score"] for test in theirs["tests"] if "score" in test}
    assert {name: float(ours[name]) for name in QUESTIONS} == pytest.approx(scores, abs=1e-4)
    assert float(ours["total"]) == pytest.approx(theirs["score"], abs=1e-4)


@pytest.mark.parametrize("student", WITH_DOCTESTS)
def test_doctests_kept_in_metadata_with_a_seed_and_a_scaled_total(doctests, student):
    assert_same_scores(*doctests[student])


@pytest.mark.parametrize("student", WITH_FUNCTIONS)
def test_functions_kept_in_files_with_a_seed_variable_and_a_threshold(functions, student):
    assert_same_scores(*functions[student])


def test_the_scores_compared_are_not_all_alike(doctests, functions):
    assert [doctests["right"][1][column] for column in ("status", "total", "possible")] == [
        "graded",
        "50",
        "50",
    ]
    assert [doctests["wrong"][1][question] for question in QUESTIONS] == ["1.3333", "0.5", "0", "1", "1", "1"]
    assert [functions[student][1]["total"] for student in ("right", "wrong", "untidy")] == ["10", "0", "10"]


def test_near_misses_are_flagged(doctests):
    assert "square: a case fails only because the answer also prints" in doctests["untidy"][1]["notes"]
    assert "q2: a case fails only because of how NumPy writes" in doctests["displays"][1]["notes"]
    assert doctests["wrong"][1]["notes"] == ""


# A cell, and a doctest that it passes in a Jupyter kernel.
KERNEL_HABITS = [
    ("import pandas as pd\nwide = pd.DataFrame([[10**6] * 12])", ">>> '...' in repr(wide)\nFalse"),
    (
        "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()\nleft = plt.get_fignums()\nplt.plot([2])",
        ">>> left\n[]",
    ),
    ("later = plt.get_fignums()", ">>> later\n[]"),
    ("41 + 1", ">>> '41 + 1' in In\nTrue"),
    ("shown = _", ">>> shown\n42"),
    ("%%capture said\nprint(3)", ">>> said.stdout\n'3\\n'"),
    ("word = 'b'\nlines = !echo a {word} $word", ">>> lines.s\n'a b b'"),
    ("upper = !echo {word.upper()}", ">>> upper\n['B']"),
    ("handle = display(1, display_id=True)\nhandle.update(2)\nupdated = True", ">>> updated\nTrue"),
    ("%env SIZE=3", ">>> import os\n>>> os.environ['SIZE']\n'3'"),
    ("%mkdir sub\n%cd sub\n!touch made\n%cd ..", ">>> open('sub/made').read()\n''"),
    ("%%bash\necho 5 > five", ">>> int(open('five').read())\n5"),
    ("%%writefile mine.py\nsix = 6", ">>> from mine import six\n>>> six\n6"),
    ("script = 'mine.py'\n%run {script}", ">>> six\n6"),
    (
        "class Own: pass",
        ">>> import pickle\n>>> type(pickle.loads(pickle.dumps(Own())))\n<class '__main__.Own'>",
    ),
    ("def f(): pass", ">>> import inspect\n>>> inspect.getsource(f)\n'def f(): pass\\n'"),
    ("total = __builtins__.sum([1, 2])", ">>> total\n3"),
    (
        "from IPython import get_ipython\nget_ipython().run_line_magic('matplotlib', 'inline')\nseven = 7",
        ">>> seven\n7",
    ),
    (
        "from matplotlib_inline.backend_inline import set_matplotlib_formats\nset_matplotlib_formats('svg')",
        ">>> import sys\n>>> display(1)\n>>> sys.modules['__main__'].Own is Own\nTrue",
    ),
    (
        "fitted = set()\n%timeit -r 2 -q -n3 fitted.add(1)\n%prun -q fitted.add(2)",
        ">>> {1, 2} <= fitted\nTrue",
    ),
    ("%%timeit -n1\nfitted.add(3)\nlocal = 1", ">>> 3 in fitted, 'local' in dir()\n(True, False)"),
    ("timing = %timeit -o -n1 -r1 1 + 1", ">>> timing.average > 0\nTrue"),
    ("def timed(a):\n    b = %time a + 1\n    return b\neight = timed(7)", ">>> eight\n8"),
    ("size = %env SIZE", ">>> size\n'3'"),
    ("cd sub", ">>> here.endswith('/sub')\nTrue"),
    ("here = %pwd\n%cd -", ">>> hasattr(get_ipython().config, 'merge')\nTrue"),
    ("import numpy as np\n%precision 2", ">>> np.array([1 / 3])\narray([0.33])"),
    ("import matplotlib\nmatplotlib.use('Agg')\nplt.xlabel('kept')", ">>> labels[0]\n'kept'"),
    ("labels = [plt.gca().get_xlabel()]\n%matplotlib inline\nplt.plot([1])\nplt.show()", ">>> labels[1]\n''"),
    (
        "labels += [plt.gca().get_xlabel()]\n%config InlineBackend.close_figures = False\nplt.xlabel('too')",
        ">>> labels[2]\n'too'",
    ),
    ("labels += [plt.gca().get_xlabel()]\n%config InlineBackend.close_figures = True", ">>> len(labels)\n3"),
    ("import asyncio\nloop = asyncio.get_running_loop()", ">>> loop.is_closed()\nFalse"),
    ("task = asyncio.ensure_future(asyncio.sleep(0, 3))", ">>> task.result()\n3"),
    ("three = await task", ">>> three\n3"),
    ("%pylab inline --no-import-all", ">>> pylab.__name__\n'matplotlib.pylab'"),
]


def test_what_notebooks_expect_of_a_kernel(tmp_path):
    tests = {f"q{n}": doctest_file(f"q{n}", case) for n, (_, case) in enumerate(KERNEL_HABITS)}
    archive = make_zip(tmp_path / "a.zip", tests)
    content = json.loads(notebook(*(cell for cell, _ in KERNEL_HABITS))) | {
        "metadata": {"kernelspec": KERNEL}
    }
    write_files(tmp_path, {"ann.ipynb": json.dumps(content)})
    otter(["run", "-a", archive, "ann.ipynb"], cwd=tmp_path)
    autograder("grade", archive, tmp_path / "ann.ipynb", "--out", tmp_path / "out", "--jobs", 1)
    theirs = json.loads((tmp_path / "results.json").read_text())["tests"]
    ours = read_grades(tmp_path / "out")["ann"]
    assert {test["name"]: test["score"] for test in theirs if "score" in test} == dict.fromkeys(tests, 1)
    assert {name: ours[name] for name in tests} == dict.fromkeys(tests, "1")
