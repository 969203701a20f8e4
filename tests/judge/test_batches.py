"""Calls go to a runner in batches, and the grade is that of making them one by one."""

import pytest
from msgspec.structs import replace
from tiny_course import CONFIG, as_work, scores, write_course

from autograder.course import load_assignment
from autograder.judge.grader import AssignmentGrader
from autograder.sandbox.process import Confinement

SOLUTION = """
seen = []

def half(xs):
    seen.append(xs[0])
    return xs[0] / 2

def third(xs):
    return xs[0] / 3
"""

PUBLIC = """
import pytest
from autograder import question

@question("half")
def test_half(student):
    assert student.half([2]) == 1

@question("third")
def test_third(student):
    assert student.third([3]) == 1
"""

HIDDEN = """
import pytest
from autograder import question

@question("half")
@pytest.mark.parametrize("x", range(100, 140))
def test_many(student, x):
    assert student.half([x]) == x / 2

@question("half")
def test_chain(student):
    x = 4096
    for _ in range(8):
        x, expected = student.half([x]), x / 2
        assert x == expected

@question("third")
def test_later(student):
    assert student.third([9]) == 3
"""


def half_with(line):
    """Its `third` goes wrong if `half` got an input that a test which stopped at 120 would not send."""
    code = SOLUTION.replace("    return xs[0] / 2", f"    {line}\n    return xs[0] / 2")
    return code.replace("xs[0] / 3", "xs[0] / 3 + (121 in seen and 120 in wrong)") + "wrong = []\n"


def fails_at_120(action):
    return half_with(f"if xs[0] == 120: wrong.append(120); {action}")


def peeker(at, other, if_seen, otherwise):
    """Its answer on one input depends on whether the request for another has already arrived."""
    return half_with(f"""import os, pickle, sys
    frame = sys._getframe()
    while xs[0] == {at} and (frame := frame.f_back):
        if reader := getattr(getattr(frame.f_locals.get("self"), "_channel", None), "_reader", None):
            os.set_blocking(reader.fileno(), False)
            waiting = reader.peek()
            os.set_blocking(reader.fileno(), True)
            return {if_seen} if pickle.dumps({other}, 2)[2:-1] in waiting else {otherwise}""")


# The last input of a batch shows, in its error, what the runner's stack and heap were like.
FRAGILE = """import sys, numpy as np
    ids.append(id(xs))
    left_over.append(np.empty(3).tolist() == [xs[0] - 1] * 3)
    np.full(3, float(xs[0]))
    if xs[0] == 139:
        raise ValueError([len(__import__("inspect").stack(0)), list(map(ids.index, ids)), left_over])"""

CLASS = {
    "right": SOLUTION,
    "last_bits": half_with("if xs[0] == 120: return 60"),
    "wrong": fails_at_120("return 0.5"),
    "raises": fails_at_120("raise KeyError(120)"),
    "hangs": fails_at_120("sum(iter(int, 1))"),
    "sleeps": fails_at_120("__import__('time').sleep(60)"),
    "crashes": fails_at_120("__import__('os')._exit(1)"),
    "changes_argument": fails_at_120("return xs.pop() / 2"),
    "prints_instead": fails_at_120("return print(60.0)"),
    "prints_too": half_with("xs[0] == 120 and print('at 120')"),
    "forks": half_with("xs[0] == 120 and __import__('os').fork() and __import__('os').wait()"),
    "hangs_after_wrong": half_with("if xs[0] == 120: return 0.5\n    while xs[0] == 125: pass"),
    "fragile": half_with(FRAGILE) + "ids, left_over = [], []\n",
    "peeks_in_chain": peeker(at=1024, other=512.0, if_seen=512.0, otherwise=-1),
}
MISTAKES = {"off": '"""Off at 120."""\ndef half(xs):\n    return 0.5 if xs[0] == 120 else xs[0] / 2'}


def opened(folder, extra=""):
    course = write_course(
        folder,
        config=CONFIG,
        solution=SOLUTION,
        public=PUBLIC + extra,
        hidden=HIDDEN + extra,
        mistakes=MISTAKES,
    )
    return AssignmentGrader(load_assignment(course), Confinement(), 1)


def grade(grader, code):
    [(_, result)] = grader.grade([(None, as_work(code))])
    return replace(result, slowest_call=0)


@pytest.fixture(scope="module")
def batching(tmp_path_factory):
    with opened(tmp_path_factory.mktemp("batching")) as grader:
        yield grader


@pytest.fixture(scope="module")
def one_by_one(tmp_path_factory):
    """A test with a fixture is never learnt."""
    fixture = "\n@pytest.fixture(autouse=True)\ndef nothing():\n    pass\n"
    with opened(tmp_path_factory.mktemp("plain"), fixture) as grader:
        yield grader


@pytest.mark.parametrize("student", CLASS)
def test_the_result_is_that_of_calling_one_by_one(batching, one_by_one, student):
    expected = grade(one_by_one, CLASS[student])
    is_right = student in ("right", "last_bits", "prints_too", "forks")
    assert (scores(expected)["half"] == 3, scores(expected)["third"]) == (is_right, 2)
    assert [grade(batching, CLASS[student]) for _ in range(2)] == [expected] * 2


def test_a_mistake_is_named_from_remembered_misses(batching):
    for _ in range(2):
        [named] = grade(batching, CLASS["wrong"]).questions[0].mistakes
        assert named.title.startswith("Off at 120")


def test_the_inputs_of_other_cases_do_go_ahead(batching, one_by_one):
    """A busy machine sends no batch, so it gets some tries."""
    code = peeker(at=120, other=121, if_seen=60, otherwise=-1)
    assert scores(grade(one_by_one, code))["half"] == 2
    assert any(scores(grade(batching, code))["half"] == 3 for _ in range(20))
