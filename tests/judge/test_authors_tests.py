"""pytest and Hypothesis as instructors use them, and whose fault it is when a test breaks."""

import re
import subprocess
import sys
from fractions import Fraction

import pytest
from support import ROOT
from tiny_course import RIGHT, failures, grade_all, scores, write_course

from autograder.errors import AssignmentError, HostError
from autograder.results import Kind, Status

IMPORTS = """
import numpy as np
import pytest
from hypothesis import assume, event, example, given, note, settings, strategies as st
from autograder import Spy, assert_same, question
"""

SOLUTION = """
def double(x): return 2 * x
def apply(make, x): return make(x)(x=1)
def choose(models): return max(models, key=lambda model: model.score())
def fill(xs): xs.append(1)
def steps(n):
    if n < 0: raise ValueError
    yield from range(n)
def largest(xs): return max(xs)
class Counter(list):
    def add(self, x):
        self.append(x)
        self.last = x
        return self.last
answer = 0
"""

TESTS = """
@pytest.fixture(scope="module")
def four(student):
    return student.double(2)

@question("double", points=3 / 7)
def test_fixture(four, tmp_path):
    assert four == pytest.approx(4)

@pytest.mark.parametrize("x", [pytest.param(x, marks=question("double", points=3 / 7)) for x in range(1, 5)])
def test_marked_parameters(student, x):
    assert student.double(x) >= x + 1, "Doubling makes it larger."

@question("double", points=3 / 7)
@pytest.mark.parametrize("sign", [1, -1])
@settings(max_examples=15)
@given(x=st.integers(0, 9))
@example(x=777)
def test_hypothesis(student, sign, x):
    assume(x != 3)
    note("a note"), event("an event")
    result = student.double(sign * x)
    assume(result is not None)
    assert result == 2 * sign * x

class TestGrouped:
    @question("double", points=3 / 7)
    @settings(max_examples=10)
    @given(st.data())
    def test_interactive(self, student, data):
        x = data.draw(st.integers(10, 20))
        result = student.double(x)
        assume(result is not None)
        assert_same(result, 2 * x)

    @question("largest", points=0)
    @settings(max_examples=30)
    @given(st.lists(st.floats(1, 1e6), min_size=20, max_size=30))
    def test_long_input(self, student, xs):
        assert_same(student.largest(xs), max(xs))

@question("apply")
def test_callbacks(student):
    def make(a):
        assert a == 5, "Pass x on."
        return lambda x: a + x
    spy = Spy(make)
    assert_same(student.apply(spy, 5), 6)
    assert [call.args for call in spy.calls] == [(5,)]

class Model:
    def __init__(self, secret): self.secret = secret
    def score(self): return self.secret

@question("choose")
def test_objects(student):
    models = [Model(1), Model(3), Model(2)]
    assert student.choose(models) is models[1]

@question("fill", may_change_arguments=True)
def test_in_place(student):
    xs = [0]
    student.fill(xs)
    assert xs == [0, 1]

@question("steps")
def test_generator(student):
    first, second = student.steps(2)
    assert (first, second) == (0, 1)
    with pytest.raises(Exception):
        student.steps(-1)

@question("Counter")
def test_class(student):
    counter = student.Counter()
    counter.add(4)
    assert counter.last == 4

@question("answer")
def test_variable(student):
    if student.answer == 13:
        undefined_name
    if student.answer == 14:
        pytest.skip()
    assert student.answer == 0
"""

CHANGES = {
    "right": "",
    "threads": "import concurrent.futures as c\n"
    "def apply(make, x): return c.ThreadPoolExecutor(2).submit(make, x).result()(1)",
    "variable after a function": "def answer(): return 0\nanswer = answer()",
    "example only": "def double(x): return 0 if x == 777 else 2 * x",
    "dodges": "def double(x): return None if x in (0, 10) else 2 * x",
    "too small": "def double(x): return x",
    "catches the spy": "def apply(make, x):\n    try: make(0)\n    except BaseException: pass\n    return 6",
    "reads the spy": "def choose(models): return max(models, key=lambda model: model.secret)",
    "calls back for ever": "def apply(make, x):\n    while True: make(x)",
    "None to unpack": "def steps(n): return print",
    "hangs in place of raising": "def steps(n):\n    while n < 0: pass\n    return range(n)",
    "first": "def largest(xs): return xs[0]",
    "forgets": "class Counter:\n    last = 0\n    def add(self, x): return x",
    "finds a slip": "answer = 13",
    "skips": "answer = 14",
}


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    return write_course(
        tmp_path_factory.mktemp("course"), solution=SOLUTION, public=IMPORTS + TESTS, hidden=""
    )


@pytest.fixture(scope="module")
def results(assignment):
    return grade_all(assignment, {name: SOLUTION + change for name, change in CHANGES.items()})


@pytest.mark.parametrize("name", ["right", "threads", "variable after a function"])
def test_right_answers_pass_with_exact_points(results, name):
    assert [verdict.failure for one in results[name].questions for verdict in one.verdicts] == [None] * 14
    assert scores(results[name])["double"] == 3


def test_plain_pytest_runs_several_assignments_on_their_references(assignment, tmp_path):
    other = ROOT / "assignments" / "error_metrics"
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        "-k",
        "not roc",
        assignment,
        other,
    ]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0 and "warning" not in done.stdout, done.stdout


def test_public_tests_alone_give_the_same_verdicts(assignment, results):
    names = ["right", "example only", "too small", "forgets"]
    live = grade_all(assignment, {name: SOLUTION + CHANGES[name] for name in names}, public_only=True)
    assert {name: scores(live[name]) for name in names} == {name: scores(results[name]) for name in names}


def test_explicit_examples_are_replayed(results):
    [failure] = failures(results["example only"], "double")
    assert (failure.call, failure.expected, failure.actual) == ("double(777)", "1554", "0")
    assert scores(results["example only"])["double"] == Fraction(18, 7)


def test_an_answer_cannot_make_a_test_reject_its_input(results):
    assert len(failures(results["dodges"], "double")) == 2


def test_plain_assertions_show_values_and_the_message_but_no_source(results):
    approx, inequality, *_ = failures(results["too small"], "double")
    assert (approx.expected, approx.message) == ("4", "")
    assert (inequality.call, inequality.expected) == ("double(1)", "at least 2")
    assert inequality.message == "Doubling makes it larger."


def test_spies_cannot_be_caught_read_or_worn_out(results):
    assert failures(results["catches the spy"], "apply")[0].message == "Pass x on."
    assert "AttributeError" in failures(results["reads the spy"], "choose")[0].summary
    assert failures(results["calls back for ever"], "apply")[0].kind is Kind.LIMIT


def test_tripping_over_a_result_is_the_students_failure(results):
    assert results["None to unpack"].status is Status.GRADED
    assert "could not use it" in failures(results["None to unpack"], "steps")[0].summary


def test_a_limit_is_not_an_exception_that_a_test_can_want(results):
    assert failures(results["hangs in place of raising"], "steps")[0].kind is Kind.LIMIT


def test_a_long_counterexample_is_shrunk(results):
    [failure] = failures(results["first"], "largest")
    assert failure.call.count("1.0,") >= 15


def test_calls_on_an_object_can_be_pasted(results):
    call = failures(results["forgets"], "Counter")[0].call
    assert re.fullmatch(r"(counter_\d+) = Counter\(\)\n\1\.add\(4\)\n\1\.last", call)


def test_a_skip_earns_nothing(results):
    assert scores(results["skips"])["answer"] == 0


def test_a_slip_in_a_test_is_never_a_zero(results):
    result = results["finds a slip"]
    assert (result.status, result.questions) == (Status.FAULT, ())
    assert "test_public.py:" in result.reason and "undefined_name" in result.reason


def test_what_a_test_does_with_a_result_is_neither_its_own_fault_nor_the_students_code(tmp_path):
    solution = (
        "import pandas as pd\nflats = pd.DataFrame({'rent': [9]})\nsum_ = '1 + 2'\nclass Box: size = 1\n"
    )
    checks = {
        "flats": "len(student.flats.query('rent > 5')) == 1",
        "sum_": "eval(student.sum_) == 3",
        "Box": "student.Box().size == 1",
    }
    public = IMPORTS + "".join(
        f"@question({name!r})\ndef test_{name}(student):\n    assert {check}\n"
        for name, check in checks.items()
    )
    folder = write_course(tmp_path, config="title = 'Tiny'", solution=solution, public=public, hidden="")
    wrong = solution.replace("rent", "Rent").replace("1 + 2", "one + two").replace("size", "volume")
    [result] = grade_all(folder, {"wrong": wrong}).values()
    assert (result.status, scores(result)) == (Status.GRADED, dict.fromkeys(checks, 0))
    assert failures(result, "Box")[0].summary == "Using your answer raised AttributeError."


def test_a_name_whose_line_failed_is_not_called_misspelt(tmp_path):
    public = IMPORTS + "@question('best_depth')\ndef test_depth(student):\n    assert student.best_depth == 1"
    folder = write_course(
        tmp_path, config="title = 'Tiny'", solution="best_depth = 1", public=public, hidden=""
    )
    work = {"failed": "best_depths = [1]\nbest_depth = best_depths[1]", "misspelt": "best_depths = 1"}
    said = [repr(result) for result in grade_all(folder, work).values()]
    assert [("must be spelt" in one, "misnamed" in one) for one in said] == [(False, False), (True, True)]


BROKEN = {
    "def test_a(student): pass": "test_public.py:5: test_a needs one @question",
    "def broken(:": "test_public.py:5: SyntaxError",
    "import nowhere": "test_public.py:5: ModuleNotFoundError",
    "@question('total', points=-1)\ndef test_a(student): pass": "test_public.py:5: ValueError: points",
    "@question('total')\ndef test_a(student):\n    assert student.total([]) == 1": "py:7: test_a does not",
    "@question('total')\n@pytest.mark.skip\ndef test_a(student): pass": "Skipped",
    "@question('total')\n@pytest.mark.xfail\ndef test_a(student): pass": "xfail",
    "@question('total')\ndef test_a(student): pass": "never uses `student`",
    "@question('total')\ndef test_a(student, reference): pass": "students do not have the reference",
    "@question('totl')\ndef test_a(student): student.totl()": "does not define totl",
    "@question('total')\ndef test_a(student): student.total(range(10**8))": (
        "py:6: test_public.py::test_a: Your code ran for"
    ),
}


@pytest.mark.parametrize("source", BROKEN)
def test_broken_tests_stop_the_run_before_any_grade(tmp_path, source):
    config = "title = 'Tiny'\n[limits]\ncall_seconds = 0.05"
    assignment = write_course(tmp_path, config=config, public=IMPORTS + source, hidden="")
    with pytest.raises(AssignmentError) as caught:
        grade_all(assignment, {"right": RIGHT})
    assert BROKEN[source] in str(caught.value)


def test_a_missing_allowed_package_stops_the_run(tmp_path):
    assignment = write_course(tmp_path, config="title = 'Tiny'\n[packages]\nallowed = ['not_installed']")
    with pytest.raises(HostError, match="not_installed"):
        grade_all(assignment, {"right": RIGHT})


def test_a_dead_judge_is_a_fault_and_the_batch_goes_on(tmp_path):
    test = "import os\n@question('total')\ndef test_a(student):\n    if student.total([1]) == 9: os._exit(1)"
    assignment = write_course(tmp_path, public=IMPORTS + test, hidden="")
    results = grade_all(assignment, {"first": "def total(xs): return 9", "second": RIGHT})
    assert (results["first"].status, results["second"].earned) == (Status.FAULT, 1)
