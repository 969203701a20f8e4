"""Partial credit, fixtures that outlive a test, and a grade that owes nothing to classmates."""

import random
import subprocess
import sys
from fractions import Fraction

import pytest
from msgspec.structs import replace
from support import notebook, write_files
from tiny_course import as_work, failures, grade_all, scores, write_course

from autograder.course import load_assignment
from autograder.errors import AssignmentError
from autograder.judge.grader import AssignmentGrader
from autograder.results import Kind, Status, for_student
from autograder.sandbox.process import Confinement

CONFIG = 'title = "State"\n[limits]\ncall_seconds = 0.3\n'

SOLUTION = """
import random
from tools import twice

DRAWS = random.Random(1)

def score(n): return 1.0 + n
class Model:
    fits = 0
    def fit(self):
        Model.fits += 1
        self.count = Model.fits
        return self
    def predict(self, x): return twice(x)
def spin(): return 1
def rebuilt(model): return model.predict(1)
def push(xs): xs.append(len(xs))
def evens(n): return list(range(0, n, 2))
def draw(): return DRAWS.random()
"""

PUBLIC = """
import pytest
from autograder import partial_credit, question
from tools import twice

@question("score", points=4)
@pytest.mark.parametrize("n", [2, 0, 1])
def test_score(student, n):
    result = student.score(n)
    partial_credit(result, f"You scored {result}.")
    assert result != 0.125

@pytest.fixture(scope="session")
def model(student):
    yield student.Model().fit()
    student.spin()

@pytest.fixture(scope="module")
def prediction(model):
    return model.predict(4)

@question("Model")
@pytest.mark.parametrize("x", [1, 2])
def test_predict(model, x):
    assert (model.predict(x), model.count) == (twice(x), 1)

@question("Model")
def test_prediction(prediction):
    assert prediction == 8

@question("Model")
def test_prediction_again(prediction):
    assert prediction > 0

@pytest.fixture
def spun():
    return []

@pytest.fixture
def spins_at_the_end(student):
    yield
    student.spin()

@question("spin")
def test_spin(student, spun, spins_at_the_end):
    spun.append(1)
    assert [student.spin()] == spun

@question("rebuilt")
def test_rebuilt(student, model):
    assert student.rebuilt(model) == 2

SHARED = [0]
SEEN = {}

@question("push", may_change_arguments=True)
@pytest.mark.parametrize("xs", [[], [0]])
@pytest.mark.parametrize("again", [1, 2])
def test_parameter(student, xs, again):
    student.push(xs)
    assert xs in ([0], [0, 1])

@question("push", may_change_arguments=True)
def test_global(student):
    student.push(SHARED)
    assert SHARED == [0, 1]

@question("evens")
def test_last(student):
    for last in SEEN.setdefault("evens", student.evens(5)):
        pass
    assert last == 4
"""

HIDDEN = """
from autograder import partial_credit, question

@question("score", points=2)
def test_score(student):
    partial_credit(student.score(0), "The secret is 4242.")

@question("draw")
def test_draw(student, reference):
    draws = [reference.draw() for _ in range(3)]
    assert draws[0] < 0.2, "the generator is as it was when the reference had loaded"
    assert student.draw() > 0
"""

FULL = {"score": 6, "Model": 3, "spin": 1, "rebuilt": 1, "push": 2, "evens": 1, "draw": 1}
CHANGES = {
    "right": "",
    "half": "def score(n): return 0.5 + n / 8",
    "nearly": "def score(n): return 1 - 1e-12 + n",
    "nan": "def score(n): return float('nan') if n == 0 else 1.0",
    "negative": "def score(n): return n - 3.0",
    "then fails": "def score(n): return 0.125 if n == 1 else 0.5",
    "constant": "def score(n): return 0.5",
    "text": "def score(n): return '1'",
    "hangs": "def spin():\n    while True: pass",
    "fixture hangs": "class Model:\n    def fit(self):\n        while True: pass",
    "fixture raises": "class Model:\n    def fit(self): return 1 / 0",
    "vandal": "def push(xs): xs += [7, 7]",
    "empty": "def evens(n): return []",
    "failed line": "def evens(n): return [1]\nopen('C:/mine.csv')",
    "harmless line": "open('C:/mine.csv')",
}
SUBMISSIONS = {name: SOLUTION + change for name, change in CHANGES.items()} | {
    "edited tools": {"hw.py": SOLUTION, "tools.py": "def twice(x): return 0"},
    "other versions": {
        "hw.py": SOLUTION + CHANGES["empty"],
        "autograder-versions.json": '{"numpy": "1.2.0"}',
    },
    "harmless versions": {"hw.py": SOLUTION, "autograder-versions.json": '{"numpy": "1.2.0"}'},
}


def write(folder, solution=SOLUTION):
    write_files(folder, {"assignments/tiny/given/tools.py": "def twice(x): return 2 * x"})
    return write_course(folder, config=CONFIG, solution=solution, public=PUBLIC, hidden=HIDDEN)


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    return write(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def results(assignment):
    return grade_all(assignment, SUBMISSIONS)


@pytest.mark.parametrize("name", ["right", "nearly", "harmless line", "edited tools", "harmless versions"])
def test_full_marks_are_not_flagged(results, name):
    assert (scores(results[name]), results[name].flags) == (FULL, ())


def test_the_lowest_share_counts(results):
    assert scores(results["half"])["score"] == 3
    public, _ = failures(results["half"], "score")
    assert (public.kind, public.message) == (Kind.PARTIAL, "You scored 0.5.")


@pytest.mark.parametrize("name", ["nan", "negative", "constant", "text"])
def test_what_earns_no_share(results, name):
    assert scores(results[name]) == FULL | {"score": 0}


def test_a_later_failure_loses_the_share(results):
    assert scores(results["then fails"])["score"] == Fraction(1)


def test_a_hidden_tests_message_waits_for_reveal(results):
    assert "4242" not in repr(for_student(results["half"], reveal=False))
    assert "4242" in repr(for_student(results["half"], reveal=True))


def test_the_reference_must_earn_full_credit_under_pytest_too(tmp_path):
    folder = write(tmp_path, SOLUTION.replace("1.0 + n", "0.75"))
    with pytest.raises(
        AssignmentError, match=r"test_public.py:\d+: .* must earn full credit, but it got 0.75"
    ):
        grade_all(folder, {})
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-k", "score", folder]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert "4 failed" in done.stdout and "must earn full credit" in done.stdout


def test_a_fixture_is_built_again_after_its_runner_was_ended(results):
    assert scores(results["hangs"]) == FULL | {"spin": 0}
    assert results["hangs"].flags[0].startswith("spin: Your code ran for more than")


@pytest.mark.parametrize("name", ["fixture hangs", "fixture raises"])
def test_a_fixture_that_fails_on_the_students_code_is_their_failure(results, name):
    assert results[name].status is Status.GRADED
    assert scores(results[name]) | {"rebuilt": 1} == FULL | {"Model": 0}


def test_a_variable_of_the_test_left_unset_is_the_students_failure(results):
    assert (scores(results["empty"]), results["empty"].flags) == (FULL | {"evens": 0}, ())


def test_what_may_have_cost_points_is_flagged_with_its_cause(results):
    [flag] = results["failed line"].flags
    assert "hw.py, line" in flag and "FileNotFoundError" in flag
    [flag] = results["other versions"].flags
    assert "numpy 1.2.0" in flag


def test_a_grade_is_the_same_in_any_company_and_alone(assignment, results):
    names = [name for name in SUBMISSIONS if "hangs" not in name]
    chance = random.Random(11)
    classes = [chance.sample(names, len(names)) for _ in range(3)]
    for orders in (classes, [[chance.choice(names)]], [["right"]]):
        with AssignmentGrader(load_assignment(assignment), Confinement(), 1) as grader:
            for order in orders:
                for name, result in grader.grade((name, as_work(SUBMISSIONS[name])) for name in order):
                    assert replace(result, slowest_call=0) == replace(results[name], slowest_call=0), order


def test_an_assignment_may_be_marked_wholly_by_hand(tmp_path):
    config = 'title = "Essay"\n[manual]\nwhy = {points = 3, prompt = "Why?"}\nplot = 2\n'
    files = {"assignments/essay/assignment.toml": config}
    folder = write_files(tmp_path, files) / "assignments/essay"
    prose = notebook("**Answer (why):** Because it overfits.").replace(b'"code"', b'"markdown"')
    plot = notebook("# Answer (plot):\nimport matplotlib.pyplot as plt\nplt.plot([1, 2])")
    found = grade_all(folder, {"prose": prose, "plot": plot})
    assert [result.status for result in found.values()] == [Status.GRADED] * 2
    assert "overfits" in found["prose"].manual[0].text
    assert found["plot"].manual[1].figures[0].startswith(b"\x89PNG")
    assert found["plot"].flags == ("No answer cell was found for why. Look in the whole submission.",)


def test_one_label_for_every_row_earns_no_share(tmp_path):
    public = """
    import numpy as np
    from autograder import as_array, partial_credit, question

    @question("classify", points=10)
    def test_accuracy(student):
        x = np.arange(20)
        partial_credit(np.mean(as_array(student.classify(x), x.shape) == (x >= 4)))
    """
    answers = {"np.ones(len(x))": 0, "[1] * len(x)": 0, "pd.Series(1, index=x)": 0, "1": 0, "1 * (x >= 2)": 9}
    folder = write_course(
        tmp_path, config=CONFIG, solution="def classify(x): return 1 * (x >= 4)", public=public, hidden=""
    )
    start = "import numpy as np, pandas as pd\ndef classify(x): return "
    results = grade_all(folder, {body: start + body for body in answers})
    assert {body: result.earned for body, result in results.items()} == answers


def test_what_is_constant_in_disguise_earns_no_share_and_honest_answers_keep_theirs(tmp_path):
    public = """
    import numpy as np, pandas as pd
    from autograder import partial_credit, question, written_file

    x = np.arange(20)

    @question("table", points=10)
    def test_table(student):
        partial_credit(np.mean(pd.DataFrame(student.table(x))["label"] == (x >= 4)))

    @question("save", points=10)
    def test_file(student):
        assert student.save(x) is None
        partial_credit(np.mean(pd.read_csv(written_file(student, "out.csv"))["label"] == (x >= 4)))

    @question("labels", points=10)
    def test_labels(student):
        partial_credit(np.mean(student.labels(x) == (x >= 4)))

    @question("estimate", points=10)
    def test_estimate(student):
        partial_credit(student.estimate(x) / 10)

    @question("choose", points=10)
    def test_choice_of_rows(student):
        partial_credit(len(set(student.choose(x)["id"]) & set(x)) / 20)
    """
    code = """
    import numpy as np, pandas as pd
    def table(x): return {0}({{"PassengerId": x + 892, "label": {1} + 0 * x}})
    def save(x): pd.DataFrame({{"id": x, "label": {1}}}).to_csv("out.csv")
    def labels(x): return {1}
    def estimate(x): return {2}
    def choose(x): return pd.DataFrame({{"id": x[:{2} * 2], "score": {3}}})
    """.format
    config = 'title = "Shares"\npackages.allowed = ["numpy", "pandas"]'
    solution = code("pd.DataFrame", "1 * (x >= 4)", 10, "x / 2")
    results = grade_all(
        write_course(tmp_path, config=config, solution=solution, public=public, hidden=""),
        {
            "frame": code("pd.DataFrame", 1, 7, 1),
            "dict": code("dict", 1, 7, 1),
            "honest": code("pd.DataFrame", "1 * (x >= 2)", 7, 1),
        },
    )
    constant = {"table": 0, "save": 0, "labels": 0, "estimate": 7, "choose": 7}
    assert scores(results["frame"]) == scores(results["dict"]) == constant
    assert scores(results["honest"]) == constant | {"table": 9, "save": 9, "labels": 9}
