"""A case whose replies are known to pass skips its body, and nothing but the time taken can tell."""

import pytest
from tiny_course import as_work, grade_all, scores, write_course

from autograder.course import load_assignment
from autograder.judge.grader import AssignmentGrader
from autograder.sandbox.process import Confinement

SOLUTION = """
def half(x):
    if x < 0:
        raise ValueError("negative")
    return x / 2

def first(xs):
    return xs[0]

def greet(name):
    print("Hello", name)
    return len(name)
"""

PUBLIC = """
import contextlib, io, os
import numpy as np
import pytest
from autograder import assert_same, partial_credit, question

def ran(name):
    with open(os.environ["BODIES_RUN"], "a") as log:
        print(name, file=log)

@question("half")
def test_one(student):
    assert_same(student.half(2), 1.0)

@question("half")
def test_chain(student):
    ran("chain")
    x = 64
    for expected in (32, 16, 8, 4):
        x = student.half(x)
        assert x == pytest.approx(expected)
    with pytest.raises(ValueError):
        student.half(-1)

@question("half")
def test_credit(student):
    partial_credit(1 if student.half(10) == 5 else 0.5)

@question("first")
@pytest.mark.parametrize("size", [1, 2, 3])
def test_first(student, size):
    assert_same(student.first(list(range(size, 0, -1))), size)

@question("greet")
@pytest.mark.parametrize("name", ["Ada", "Bo"])
def test_greeting(student, name):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        student.greet(name)
    assert printed.getvalue() == f"Hello {name}\\n"
"""

HIDDEN = """
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from test_public import ran
from autograder import assert_same, question

SEEN = []

@question("half")
@settings(max_examples=10)
@given(st.integers(100, 999))
def test_any(student, reference, x):
    ran("any")
    assert_same(student.half(x), reference.half(x))

@question("half")
@settings(max_examples=5)
@given(st.integers(100, 999))
def test_global_generator(student, x):
    ran("global_generator")
    x += np.random.randint(100)
    assert_same(student.half(x), x / 2)

@pytest.fixture
def counter():
    return iter(range(1000, 2000))

@question("half")
@settings(max_examples=5)
@given(st.integers(100, 999))
def test_fixture(student, counter, x):
    ran("fixture")
    x += next(counter)
    assert_same(student.half(x), x / 2)

@question("first")
def test_unseeded(student):
    x = int(np.random.default_rng().integers(2**62))
    assert_same(student.first([x]), x)

@question("greet")
def test_keeps(student):
    SEEN.append(student.greet("Cy"))

@question("greet")
def test_kept(student):
    assert SEEN == [student.greet("Di")] == [2]
"""


def half_as(body):
    return SOLUTION.replace("    return x / 2", f"    {body}")


SPY = "inputs = []\n" + half_as("inputs.append(x); return 0.0 if x == 32 else x / 2")

FULL = {"half": 6, "first": 2, "greet": 3}
CLASS = {
    "right": SOLUTION,
    "last_bits": half_as("return x / 2 + 1e-13 * (x >= 16)"),
    "partly": half_as("return x / 2 + (x == 10)"),
    "wrong_late": half_as("print('halving', x); return x / 2 + (x == 16)"),
    "stateful": half_as("half.n = getattr(half, 'n', 0) + 1; return x / 2 + (half.n == 9)"),
    "hangs": half_as("while x == 16: pass\n    return x / 2"),
    "crashes": half_as("x == 16 and __import__('os')._exit(1); return x / 2"),
    "changes_argument": SOLUTION.replace("xs[0]", "xs.pop(0) if len(xs) == 3 else xs[0]"),
    "silent": SOLUTION.replace('print("Hello", name)', 'name == "Bo" or print("Hello", name)'),
    "spy": SPY.replace("return xs[0]", "raise RuntimeError(inputs)"),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """Each student's result and the bodies that ran: once with nothing to skip, and then twice."""
    folder = tmp_path_factory.mktemp("skipping")
    log, rounds = folder / "bodies", []
    with_fixture = "\n@pytest.fixture(autouse=True)\ndef nothing():\n    pass\n"
    for name, extra, repeats in ("plain", with_fixture, 1), ("skipping", "", 2):
        course = write_course(folder / name, solution=SOLUTION, public=PUBLIC + extra, hidden=HIDDEN + extra)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("BODIES_RUN", str(log))
            with AssignmentGrader(load_assignment(course), Confinement(), 1) as grader:
                assert grader.questions
                for _ in range(repeats):
                    rounds.append({})
                    for student, code in CLASS.items():
                        log.write_text("")
                        [(_, result)] = grader.grade([(student, as_work(code))])
                        rounds[-1][student] = result, set(log.read_text().split())
    return rounds


def public_part(result):
    """The unseeded test shows other inputs on each run."""
    return [
        verdict for one in result.questions for verdict in one.verdicts if "unseeded" not in verdict.test.id
    ]


@pytest.mark.parametrize("student", CLASS)
def test_results_are_those_of_running_every_body(graded, student):
    plain, *others = (one[student][0] for one in graded)
    for result in others:
        assert public_part(result) == public_part(plain)
        assert (scores(result), result.calls, result.flags) == (scores(plain), plain.calls, plain.flags)


def test_only_the_right_answers_get_full_marks(graded):
    full = [name for name, (result, _) in graded[2].items() if scores(result) == FULL]
    assert full == ["right", "last_bits"]


def test_bodies_with_no_state_are_skipped(graded):
    assert graded[0]["right"][1] == {"chain", "any", "global_generator", "fixture"}
    assert graded[2]["right"][1] == {"global_generator", "fixture"}


def test_replies_are_learnt_from_a_classmate(graded):
    assert {"chain", "any"} <= graded[1]["last_bits"][1]
    assert graded[2]["last_bits"][1] == {"global_generator", "fixture"}


def test_no_input_is_sent_after_a_wrong_reply(graded):
    first = next(one for one in graded[2]["spy"][0].questions if one.id == "first")
    assert first.verdicts[0].failure.message == "RuntimeError: [2, 64, 32.0, 10]"


TIMED = """
from time import perf_counter
from autograder import question

@question("half")
def test_takes_its_time(student):
    began = perf_counter()
    assert student.half(2) == 1
    assert student.half(4) == 2
    assert perf_counter() - began > 2
"""


def test_a_test_that_times_the_student_always_runs(tmp_path):
    """It asks for slowness, which a busy machine cannot take from the reference."""
    slow = "import time\n" + half_as("time.sleep(1.05); return x / 2")
    course = write_course(tmp_path, config="title = 'Timed'", solution=slow, public=TIMED, hidden="")
    assert scores(grade_all(course, {"quick": SOLUTION})["quick"]) == {"half": 0}
