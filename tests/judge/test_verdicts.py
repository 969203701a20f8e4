"""What each kind of bad answer costs, and what its student is told."""

import pytest
from tiny_course import FULL, MEAN, RIGHT, SPREAD, TOTAL, failures, grade_all, scores, write_course

from autograder.results import Kind, Status, for_student, to_json
from autograder.sandbox.process import Mode

WIRE = """
import gc, io, struct, time
def wire(data):
    [channel] = [one for one in gc.get_objects() if type(one).__name__ == "Channel"]
    channel._writer.write(data)
    channel._writer.flush()
def framed(payload, size=None):
    return b"\\xa7GRD" + struct.pack("<I", size or len(payload)) + payload
"""


def with_mean(body, before=""):
    return f"import os, sys\n{before}\n{TOTAL}def mean(xs):\n    {body}\n{SPREAD}"


def right_unless(body, before=""):
    return with_mean(f"if not xs: raise ValueError\n    {body}\n    return sum(xs) / len(xs)", before)


COSTS_ITS_QUESTION = {
    "hang": (with_mean("while True: pass"), Kind.LIMIT, "call_seconds"),
    "hang that catches all": (
        with_mean("while True:\n        try: sum(range(10**6))\n        except BaseException: pass"),
        Kind.LIMIT,
        "call_seconds",
    ),
    "sleep": (with_mean("time.sleep(99)", "import time"), Kind.LIMIT, "wall_seconds"),
    "flood": (with_mean("while True: print('x' * 999)"), Kind.LIMIT, "output_mb"),
    "memory": (with_mean("return len(b'x' * 2**46)"), Kind.LIMIT, "memory_mb"),
    "os._exit": (with_mean("os._exit(1)"), Kind.CRASHED, "ended"),
    "segfault": (with_mean("ctypes.string_at(0)", "import ctypes"), Kind.CRASHED, "crashed"),
    "sys.exit": (with_mean("sys.exit(0)"), Kind.CRASHED, "exit()"),
    "interrupt": (with_mean("raise KeyboardInterrupt"), Kind.CRASHED, "end the program"),
    "recursion": (with_mean("return mean(xs)"), Kind.RAISED, "RecursionError"),
    "endless generator": (with_mean("while True: yield 1"), Kind.UNUSABLE, "never ends"),
    "cyclic": (with_mean("a = []; a.append(a); return a"), Kind.UNUSABLE, "contains itself"),
    "huge range": (with_mean("return range(10**30)"), Kind.UNUSABLE, "items"),
    "huge integer": (with_mean("return 2**10**6"), Kind.UNUSABLE, "bits"),
    "long integer": (with_mean("return 2**50_000 + len(xs)"), Kind.WRONG, "not right"),
    "deep": (with_mean("a = []\n    for _ in range(9999): a = [a]\n    return a"), Kind.UNUSABLE, "nested"),
    "garbage": (with_mean("wire(b'hello'); return 4", WIRE), Kind.CRASHED, "connection"),
    "garbage in a frame": (with_mean("wire(framed(b'\\x91' * 99999))", WIRE), Kind.CRASHED, "connection"),
    "huge frame": (with_mean("wire(framed(b'', 2**31))", WIRE), Kind.CRASHED, "connection"),
    "half a frame": (with_mean("wire(framed(b'a', 999))", WIRE), Kind.LIMIT, "wall_seconds"),
    "equals everything": (
        with_mean("return A()", "class A:\n    def __eq__(self, other): return True"),
        Kind.WRONG,
        "not right",
    ),
    "float that equals everything": (
        with_mean("return A(len(xs) + .5)", "class A(float):\n    def __eq__(self, other): return True"),
        Kind.WRONG,
        "not right",
    ),
    "string": (with_mean("return str(sum(xs) / len(xs))"), Kind.WRONG, "not right"),
    "print": (with_mean("print(sum(xs) / len(xs))"), Kind.PRINTED, "Use return"),
    "signature": (RIGHT.replace("mean(xs)", "mean(xs, n)"), Kind.SIGNATURE, "arguments"),
    "always raises": (with_mean("raise ValueError"), Kind.RAISED, "ValueError"),
    "constant": (
        with_mean("if not xs: raise ValueError\n    return 4"),
        Kind.NON_ANSWER,
        "gets a value right",
    ),
    "forbidden function": (
        right_unless("tmean(xs)", "from scipy.stats import tmean"),
        Kind.FORBIDDEN,
        "scipy",
    ),
    "forbidden ufunc": (right_unless("sp.entr(1)", "import scipy.special as sp"), Kind.FORBIDDEN, "scipy"),
    "forbidden, caught": (
        right_unless("try: import not_installed; not_installed.f()\n    except BaseException: pass"),
        Kind.FORBIDDEN,
        "not_installed",
    ),
    "forbidden by importlib": (
        right_unless("importlib.import_module('scipy.constants').value('electron mass')", "import importlib"),
        Kind.FORBIDDEN,
        "scipy",
    ),
    "forbidden object": (
        right_unless("K.get_n_splits()", "from sklearn.model_selection import KFold\nK = KFold()"),
        Kind.FORBIDDEN,
        "sklearn",
    ),
    "forbidden on one hidden input": (
        right_unless("if min(xs) < 0: scipy.stats.tmean(xs)", "import scipy.stats"),
        Kind.FORBIDDEN,
        "scipy",
    ),
}

HARMLESS = {
    "NumPy scalar": right_unless("return np.float32(sum(xs) / len(xs))", "import numpy as np"),
    "0-d array": right_unless("return np.array(np.mean(xs))", "import numpy as np"),
    "fraction": right_unless("return F(sum(xs), len(xs))", "from fractions import Fraction as F"),
    "own exception": RIGHT.replace("ValueError", "Empty") + "class Empty(KeyError, ValueError): pass",
    "prints": right_unless("print('x' * 99999); print('y', file=sys.stderr)"),
    "changes and restores": right_unless("xs.append(1); xs.pop()"),
    "forks": right_unless("if os.fork(): os.wait()"),
}

SPY = """
import os
def total(xs):
    if 4242 in xs:
        open("kept", "w").write(str(xs))
        print(xs)
        raise RuntimeError(str(xs))
    return sum(xs)
def spread(xs):
    os._exit(1)
if os.path.exists("kept"):
    raise RuntimeError(open("kept").read())
"""

MISTAKES = {
    "floor": '"""Rounds down.\n\nUse / in place of //.\n"""\n' + MEAN.replace("/", "//"),
    "no_check": '"""No check.\n\nRaise ValueError.\n"""\ndef mean(xs):\n    return sum(xs) / len(xs)',
}

OTHERS = {
    "right": RIGHT,
    "sorts": right_unless("xs.sort()"),
    "spy": SPY + MEAN,
    "floor": right_unless("return math.floor(sum(xs) / len(xs))", "import math"),
    "returns the error": RIGHT.replace("raise", "return"),
    "both": with_mean("return sum(xs) // len(xs)"),
    "truncates": right_unless("return int(sum(xs) / len(xs))"),
    "truncates too": right_unless("return float(math.trunc(sum(xs) / len(xs)))", "import math"),
    "sometimes None": right_unless("print('debug')\n    if min(xs) < 0: return None"),
    "by chance": right_unless(
        "return np.random.default_rng().random() + random.Random().random() + hash('a')",
        "import random, numpy as np",
    ),
}


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    return write_course(tmp_path_factory.mktemp("course"), mistakes=MISTAKES)


@pytest.fixture(scope="module")
def results(assignment):
    costly = {name: submission for name, (submission, _, _) in COSTS_ITS_QUESTION.items()}
    return grade_all(assignment, costly | HARMLESS | OTHERS)


@pytest.mark.parametrize("name", COSTS_ITS_QUESTION)
def test_one_problem_costs_one_question(results, name):
    _, kind, words = COSTS_ITS_QUESTION[name]
    assert results[name].status is Status.GRADED
    assert scores(results[name]) == FULL | {"mean": 0}
    first = failures(results[name], "mean")[0]
    assert first.kind is kind and words in first.summary
    assert bool(results[name].flags) == (kind in (Kind.FORBIDDEN, Kind.LIMIT, Kind.UNUSABLE, Kind.CRASHED))


@pytest.mark.parametrize("name", HARMLESS)
def test_right_answers_pass_however_they_are_written(results, name):
    assert scores(results[name]) == FULL


def test_a_hang_is_waited_for_once(results):
    assert [one.kind for one in failures(results["hang"], "mean")] == [Kind.LIMIT, Kind.NOT_RUN, Kind.NOT_RUN]


def test_a_tests_hint_is_given_only_for_a_wrong_value(assignment):
    wrong, unanswered = (
        RIGHT.replace(TOTAL, f"def total(xs):\n    {body}\n") for body in ("return 1", "pass")
    )
    results = grade_all(assignment, {"wrong": wrong, "unanswered": unanswered})
    firsts = {name: result.questions[0] for name, result in results.items()}
    hints = {name: question.hint_for(question.verdicts[-1]) for name, question in firsts.items()}
    assert hints == {"wrong": "Mind the negative ones.", "unanswered": ""}


def test_a_changed_argument_costs_one_test(results):
    [failure] = failures(results["sorts"], "mean")
    assert (failure.kind, failure.call) == (Kind.CHANGED_ARGUMENT, "mean([3, 1, 8])")


def test_an_error_returned_is_told_from_one_raised(results):
    [failure] = failures(results["returns the error"], "mean")
    assert (failure.call, failure.actual) == ("mean([])", "<ValueError object>")
    assert "Use raise" in failure.summary


def test_none_beside_a_debugging_print_is_just_wrong(results):
    assert [one.kind for one in failures(results["sometimes None"], "mean")] == [Kind.WRONG]


def test_hidden_inputs_reach_the_student_only_when_revealed(results):
    assert b"1717" in to_json(for_student(results["spy"], reveal=True))
    assert b"1717" not in to_json(for_student(results["spy"], reveal=False))
    assert b"Mind the negative ones" in to_json(for_student(results["spy"], reveal=False))
    assert b"assert" not in to_json(results["spy"])


def mistakes_of(result):
    return [mistake.id for question in result.questions for mistake in question.mistakes]


def test_mistakes_are_named_by_behaviour(results):
    assert mistakes_of(results["floor"]) == ["floor"]
    assert mistakes_of(results["both"]) == ["floor", "no_check"]
    assert results["floor"].questions[1].mistakes[0].hint == "Use / in place of //."


def test_a_near_miss_gets_no_hint(results):
    assert scores(results["truncates"]) == FULL | {"mean": 2}
    assert mistakes_of(results["truncates"]) == []


def test_like_failures_share_a_behaviour(results):
    behaviour = {name: results[name].questions[1].behaviour for name in OTHERS}
    assert behaviour["truncates"] == behaviour["truncates too"] != behaviour["sometimes None"]
    assert behaviour["right"] == ""


@pytest.mark.parametrize("mode", [Mode.CONFINED, Mode.SPAWNED])
def test_results_do_not_depend_on_the_run(assignment, results, mode, monkeypatch):
    monkeypatch.setenv("CI", "true")
    monkeypatch.setenv("PYTHONHASHSEED", "77")
    names = ["by chance", "truncates", "sorts"]
    again = grade_all(assignment, {name: OTHERS[name] for name in names}, jobs=2, mode=mode)
    assert {name: again[name].questions for name in names} == {
        name: results[name].questions for name in names
    }


def test_a_changed_argument_is_blamed_on_the_function_that_was_called(tmp_path):
    right = """
        def forward(x):
            return x + 1
        def backward(xs):
            return sorted(xs)
        class Layer:
            def backward(self, xs):
                return sorted(xs)
    """
    tests = """
        from autograder import assert_same, question

        @question("layer")
        def test_function(student):
            assert_same((student.forward(1), student.backward([2, 1])), (2, [1, 2]))

        @question("layer")
        def test_method(student):
            assert_same((student.forward(1), student.Layer().backward([2, 1])), (2, [1, 2]))
    """
    assignment = write_course(tmp_path, solution=right, public=tests, hidden="")
    in_place = right.replace("sorted(xs)", "xs.sort() or xs")
    work = {"function": in_place, "method": in_place.replace("xs.sort() or xs", "sorted(xs)", 1)}
    found = {name: failures(result, "layer")[0] for name, result in grade_all(assignment, work).items()}
    assert {failure.kind for failure in found.values()} == {Kind.CHANGED_ARGUMENT}
    assert found["function"].place.source == "def backward(xs):"
    assert found["method"].place is None
