"""One slip costs one question: later answers that use a wrong one are judged with a right one."""

import re
from functools import reduce

import pytest
from support import notebook, write_files
from tiny_course import failures, grade_all, scores, write_course

from autograder.results import Kind, for_student, to_json

CONFIG = 'title = "Errors"\n[limits]\ncall_seconds = 0.5\n'

READ = "def read(path):\n    return open(path).read()\n"
MSE = "def mse(xs):\n    return sum(x * x for x in xs) / len(xs)\n"
RMSE = "def rmse(xs):\n    return mse(xs) ** 0.5\n"
WORST = "def worst(lists):\n    return max(rmse(xs) for xs in lists)\n"
VALUES = "scale = rmse([123457, 123457])\ndoubled = 2 * scale\nchoice = 'B'\n"
RIGHT = READ + MSE + RMSE + WORST + VALUES
FULL = {"read": 1, "mse": 2, "rmse": 3, "worst": 1, "scale": 1, "doubled": 2, "choice": 1}

PUBLIC = """
from autograder import assert_same, question

@question("read")
def test_read(student):
    assert student.read("data/one.txt") == "1"

@question("mse")
def test_mse(student):
    assert_same(student.mse([2, 2]), 4.0)

@question("rmse")
def test_rmse(student):
    assert_same(student.rmse([3, 3]), 3.0)

@question("rmse")
def test_rmse_leaves_its_argument(student):
    student.rmse([2, 1])

@question("worst")
def test_worst(student):
    assert_same(student.worst([[1, 1], [3, 3]]), student.rmse([3, 3]))
    assert_same(student.worst([[5, 5]]), 5.0)

@question("doubled")
def test_doubled(student):
    assert student.doubled > 200_000
"""

HIDDEN = """
from autograder import assert_same, question

@question("mse")
def test_mse(student):
    assert_same(student.mse([1, 7]), 25.0)

@question("rmse")
def test_rmse(student):
    assert_same(student.rmse([1, 7]), 5.0)

@question("scale")
def test_scale(student, reference):
    assert_same(student.scale, reference.scale)

@question("doubled")
def test_doubled(student, reference):
    assert_same(student.doubled, reference.doubled)

@question("choice")
def test_choice(student):
    assert student.choice == "B"
"""

HALF_MSE = MSE.replace("/ len(xs)", "/ len(xs) / 2")
MISTAKES = {
    "halved": f'"""Halved"""\n{HALF_MSE}',
    "no_root": '"""No root"""\ndef rmse(xs):\n    return sum(x * x for x in xs) / len(xs)\n',
    "halved_inside": '"""Halved"""\ndef rmse(xs): return (sum(x * x for x in xs) / len(xs) / 2) ** 0.5\n',
}


def changed(*pairs):
    source = RIGHT
    for old, new in pairs:
        assert old in source
        source = source.replace(old, new)
    return source


HALVED = (MSE, HALF_MSE)
BLANK = (MSE, "def mse(xs):\n    raise NotImplementedError\n")
SUBMISSIONS = {
    "right": RIGHT,
    "halved": changed(HALVED),
    "in a notebook": notebook("%time x = 1", READ, HALF_MSE, RMSE, WORST, VALUES),
    "in a module": {
        "hw.py": "from errors import mse, rmse\n" + READ + WORST + VALUES,
        "errors.py": HALF_MSE + RMSE,
    },
    "blank": changed(BLANK),
    "missing": changed((MSE, "")),
    "hangs": changed((MSE, "def mse(xs):\n    while len(xs) and xs[0] < 99: pass\n")),
    "through a table": changed(HALVED, (RMSE, "TABLE = [mse]\ndef rmse(xs): return TABLE[0](xs) ** 0.5\n")),
    "two slips": changed(HALVED, (RMSE, "def rmse(xs): return mse(xs)\n")),
    "only a local name": changed(HALVED, (RMSE, "def rmse(xs):\n    mse = 4\n    return mse + len(xs)\n")),
    "only a nested function": changed(
        HALVED,
        (RMSE, "def rmse(xs):\n    def mse(ys): return 4\n    return mse(xs) + sum(mse for mse in xs)\n"),
    ),
    "circle": changed((MSE, "def mse(xs): return rmse(xs) ** 2\n")),
    "calls a later one": changed(
        (MSE, "def mse(xs): return rmse(xs) ** 2\n"), (RMSE, "def rmse(xs): pass\n")
    ),
    "only calls": changed(BLANK, (RMSE, "def rmse(xs):\n    mse(xs)\n")),
    "added parameters": changed(
        (MSE, HALF_MSE.replace("(xs):", "(values, power=2, verbose=True):\n    xs = values")),
        (
            RMSE,
            "def rmse(xs):\n    return min(mse(xs, 2, False), mse(values=xs, power=2, verbose=0)) ** 0.5\n",
        ),
    ),
    "a parameter that matters": changed(
        (MSE, HALF_MSE.replace("(xs):", "(xs, power=2):")),
        (RMSE, RMSE.replace("mse(xs) **", "mse(xs, 3) **")),
    ),
    "shared helper": changed(
        (
            MSE,
            "def squares(xs): return [x * x / 2 for x in xs]\n"
            "def mse(xs): return sum(squares(xs)) / len(xs)\n",
        ),
        (RMSE, "def rmse(xs): return (sum(squares(xs)) / len(xs)) ** 0.5\n"),
    ),
    "wrong value": changed(("scale = rmse([123457, 123457])", "scale = 5")),
    "copies the value": changed(
        ("scale = rmse([123457, 123457])", "scale = 5"),
        ("doubled = 2 * scale", "print(scale)\ndoubled = 1.9 * scale"),
    ),
    "raises the value": changed(
        ("scale = rmse([123457, 123457])", "scale = 5"),
        ("doubled = 2 * scale", "doubled = 300_000 if scale > 5 else 0\nraise ValueError(scale)"),
    ),
    "two guesses": changed(
        BLANK, ("choice = 'B'", "choice = 'A'\ntry: choice = 'B' if mse([1]) else 'A'\nexcept: pass")
    ),
    "reads the course": changed(
        (READ, "def read(path): raise OSError\n"),
        (WORST, "def worst(lists):\n    read('{hidden}')\n    return max(rmse(xs) for xs in lists)\n"),
    ),
    "reads the data": changed(
        (READ, "def read(path): raise OSError\n"),
        (WORST, "def worst(lists):\n    return max(rmse(xs) for xs in lists) * int(read('data/one.txt'))\n"),
    ),
}


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    return write_course(
        folder, config=CONFIG, solution=RIGHT, public=PUBLIC, hidden=HIDDEN, mistakes=MISTAKES
    )


@pytest.fixture(scope="module")
def results(assignment):
    nosy = SUBMISSIONS["reads the course"].replace("{hidden}", str(assignment / "test_hidden.py"))
    return grade_all(assignment, SUBMISSIONS | {"reads the course": nosy})


def asserting(checks):
    """A test file with one assertion for each question."""
    return "import numpy as np\nfrom autograder import question\n" + "".join(
        f"@question({name!r})\ndef test_{name}(student):\n    assert {check}\n"
        for name, check in checks.items()
    )


def stood_in(result):
    return {question.id: question.stood_in for question in result.questions if question.stood_in}


def mistakes(result):
    return {one.id: [mistake.id for mistake in one.mistakes] for one in result.questions if one.mistakes}


def test_right_work_needs_no_stand_in(results):
    assert (scores(results["right"]), stood_in(results["right"]), results["right"].flags) == (FULL, {}, ())


@pytest.mark.parametrize(
    "name",
    [
        "halved",
        "in a notebook",
        "in a module",
        "blank",
        "missing",
        "hangs",
        "through a table",
        "added parameters",
    ],
)
def test_one_slip_costs_one_question(results, name):
    assert scores(results[name]) == FULL | {"mse": 0}
    assert stood_in(results[name]) == dict.fromkeys(["rmse", "worst", "scale", "doubled"], ("mse",))


def test_only_the_question_at_fault_has_its_mistake_named(results):
    assert mistakes(results["halved"]) == {"mse": ["halved"]}
    assert results["halved"].flags == ()


def test_a_callers_own_slip_is_charged_and_named(results):
    assert scores(results["two slips"]) == FULL | {"mse": 0, "rmse": 1}
    assert mistakes(results["two slips"]) == {"mse": ["halved"], "rmse": ["no_root"]}


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a parameter that matters", "line 9 raises an error"), ("shared helper", "own squares")],
)
def test_a_slip_that_cannot_be_followed_is_flagged(results, name, cause):
    assert scores(results[name])["rmse"] <= 1
    [flag] = results[name].flags
    assert cause in flag and "one slip cost both" in flag


def test_two_slips_are_not_flagged(results):
    assert results["two slips"].flags == ()


def test_a_stand_in_takes_and_gives_the_forms_that_the_students_own_did(tmp_path):
    solution = """
import numpy as np, pandas as pd
from sklearn.linear_model import Ridge
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

def totals(rows): return {key: sum(row[key] for row in rows) for key in rows[0]}
def largest(rows): return max(totals(rows).values())
def model(): return make_pipeline(StandardScaler(), Ridge(fit_intercept=False))
def tuned(alpha): return model().set_params(ridge__alpha=alpha)
sizes = np.array([1, 2])
biggest = sizes.max()
def doubled(x): return 2 * x
def trained():
    weights = np.ones(2**17)
    for _ in range(600):
        weights = doubled(weights) / 2
    return float(weights[0])
"""
    checks = {
        "totals": "student.totals([{'a': 1}, {'a': 2}]) == {'a': 3}",
        "largest": "student.largest([{'a': 1, 'b': 0}, {'a': 2, 'b': 5}]) == 5",
        "model": "not student.model()[-1].fit_intercept",
        "tuned": "(student.tuned(3)[-1].alpha, student.tuned(3)[-1].fit_intercept) == (3, False)",
        "sizes": "list(student.sizes) == [1, 2]",
        "biggest": "student.biggest == 2",
        "doubled": "student.doubled(2) == 4",
        "trained": "student.trained() == 1",
    }
    public = asserting(checks)
    own = """
def totals(table): return pd.DataFrame(table).mean()
def largest(rows): return totals(pd.DataFrame(rows)).max()
def model(): return Pipeline([("scale", StandardScaler()), ("fit", Ridge())])
def tuned(alpha): return model().set_params(fit__alpha=alpha)
sizes = pd.Series([1, 3], index=["a", "b"])
biggest = sizes.loc["b"]
def doubled(x): return 1 * x
"""
    folder = write_course(tmp_path, config='title = "Forms"', solution=solution, public=public, hidden="")
    [result] = grade_all(folder, {"own": re.sub(r"(sizes|biggest) = .*", "", solution) + own}).values()
    assert [name for name, points in scores(result).items() if points] == [
        "largest",
        "tuned",
        "biggest",
        "trained",
    ]
    assert result.flags == ()


def test_an_answer_further_down_stands_in_if_the_references_own_uses_it(tmp_path):
    solution = "def net(x): return 2 * drop(x) + 1\ndef drop(x): return x / 2\n"
    public = asserting({"net": "student.net(4) == 5", "drop": "student.drop(4) == 2"})
    folder = write_course(tmp_path, config='title = "Order"', solution=solution, public=public, hidden="")
    work = {
        "one slip": solution.replace("/ 2", "* 2"),
        "circle": solution.replace("x / 2", "(net(x) - 1) / 2"),
    }
    work["the other way round"] = work["circle"].replace("2 * drop(x) + 1", "x")
    found = [list(scores(result).values()) for result in grade_all(folder, work).values()]
    assert found == [[1, 0], [1, 0], [0, 1]]


def test_a_cache_that_stands_in_is_read_by_the_references_functions(tmp_path):
    solution = """
def forward(x, g): return g * x**2, (x, g)
def backward(cache): return 2 * cache[0] * cache[1]
def other(cache): return cache[0] ** 2
def net(x, g):
    out, cache = forward(x, g)
    return out, other(cache)
"""
    checks = {
        "layer": "(student.forward(3, 2)[0], student.backward(student.forward(3, 2)[1])) == (18, 12)",
        "other": "student.other(student.forward(3, 2)[1]) == 9",
        "net": "student.net(3, 2) == (18, 9)",
    }
    folder = write_course(
        tmp_path, config='title = "Caches"', solution=solution, public=asserting(checks), hidden=""
    )
    own = solution.replace("g * x**2, (x, g)", "g * x, (g, x)").replace("cache[0] ** 2", "cache[1] ** 2")
    longer = own.replace("(g, x)", "(g, x, 0)").replace("return cache[1] ** 2", "g, x, _ = cache; return x")
    results = grade_all(folder, {"own": own, "two slips": longer})
    assert scores(results["own"]) == {"layer": 0, "other": 1, "net": 1}
    assert stood_in(results["own"]) == {"net": ("layer",)}
    assert "ValueError" not in repr(for_student(results["two slips"], reveal=False))
    assert any(flag.startswith("other uses layer") for flag in results["two slips"].flags)


def test_a_local_variable_is_not_the_earlier_answer(results):
    assert stood_in(results["only a local name"])["worst"] == ("rmse",)


def test_two_answers_that_only_call_each_other_do_not_both_pass(results):
    assert scores(results["circle"]) == FULL | {"mse": 0}
    assert scores(results["calls a later one"]) == FULL | {"mse": 0, "rmse": 0}


def test_a_later_answer_that_cannot_stand_in_is_flagged(results):
    assert any(
        flag.startswith("mse uses rmse, a later answer") for flag in results["calls a later one"].flags
    )


def test_merely_calling_an_earlier_answer_earns_nothing(results):
    assert scores(results["only calls"])["rmse"] == 0


def test_a_variable_follows_from_an_earlier_one(results):
    assert scores(results["wrong value"]) == FULL | {"scale": 0}
    assert stood_in(results["wrong value"]) == {"doubled": ("scale",)}


@pytest.mark.parametrize("name", ["copies the value", "raises the value"])
def test_no_reference_value_reaches_the_student(results, name):
    assert scores(results[name]) == FULL | {"scale": 0, "doubled": 1}
    shown = to_json(for_student(results[name], reveal=False)).decode()
    assert "123457" not in shown and "234568" not in shown
    [failure] = failures(results[name], "doubled")
    assert failure.kind is Kind.WRONG and failure.actual in ("9.5", "0")


def test_a_quiz_gets_one_guess(results):
    assert scores(results["two guesses"])["choice"] == 0


def test_a_stand_in_reads_the_data_and_nothing_else_of_the_course(results):
    assert scores(results["reads the data"]) == FULL | {"read": 0}
    assert scores(results["reads the course"]) == FULL | {"read": 0, "worst": 0}


def test_a_slow_stand_in_does_not_upset_the_watch_on_its_runner(tmp_path):
    slow = "import time\n" + RIGHT.replace(
        "def mse(xs):\n", "def mse(xs):\n    time.sleep(0.3 * (xs == [3, 3]))\n"
    )
    folder = write_course(tmp_path, config=CONFIG, solution=slow, public=PUBLIC, hidden=HIDDEN)
    [result] = grade_all(folder, {"halved": SUBMISSIONS["halved"]}).values()
    assert scores(result) == FULL | {"mse": 0}


def test_without_a_reference_a_note_points_to_the_earlier_answer(assignment):
    [result] = grade_all(assignment, {"halved": SUBMISSIONS["halved"]}, public_only=True).values()
    assert scores(result)["rmse"] == 1
    assert any(note.startswith("rmse uses your mse, so its failure may") for note in result.notes)
    assert not any(note.startswith("mse") for note in result.notes)


def test_a_local_function_or_a_loops_variable_points_to_no_earlier_answer(assignment):
    [result] = grade_all(
        assignment, {"own": SUBMISSIONS["only a nested function"]}, public_only=True
    ).values()
    assert scores(result)["rmse"] == 1
    assert not any(note.startswith("rmse uses") for note in result.notes)


def test_it_can_be_turned_off(tmp_path):
    config = "follow_through = false\n" + CONFIG
    folder = write_course(
        tmp_path, config=config, solution=RIGHT, public=PUBLIC, hidden=HIDDEN, mistakes=MISTAKES
    )
    [result] = grade_all(folder, {"halved": SUBMISSIONS["halved"]}).values()
    assert (scores(result)["rmse"], stood_in(result), mistakes(result)) == (1, {}, {"mse": ["halved"]})


FRAMES = (
    "import numpy as np, pandas as pd\nfrom autograder import check",
    "table = pd.DataFrame({'x': ['1', '2']})\ntable['x'] = table['x'].str.strip().astype(int)",
    "check('table')",
    "rows = table['x'].to_numpy()",
    "def square(xs): return (xs**2).sum()",
    "def plus(xs): return square(np.array(xs)) + 1",
    "top = rows.max()",
    "check('top')",
    "mean = rows.mean()",
    "check('mean')",
)


@pytest.fixture(scope="module")
def with_frames(tmp_path_factory):
    checks = {
        "table": "list(student.table.x) == [1, 2]",
        "square": "student.square(np.array([1, 2])) == 5",
        "plus": "student.plus([1, 2]) == 6",
        "top": "student.top == 2",
        "mean": "student.mean == 1.5",
    }
    public = asserting(checks)
    answers = (1, 4, 5, 6, 8)
    master = [f"# BEGIN SOLUTION\n{c}\n# END SOLUTION" if n in answers else c for n, c in enumerate(FRAMES)]
    files = {
        "assignments/frames/assignment.toml": 'title = "Frames"',
        "assignments/frames/test_public.py": public,
        "reference/frames/solution.ipynb": notebook(*master),
    }
    edits = {
        "two slips": {"'2']": "'3']", "rows.max()": "rows.min()"},
        "spoilt later": {"rows = table": "table['x'] *= 2\nrows = table"},
        "through their own": {
            "table = pd": "df = pd",
            "\ntable['x'] = table": "\ndf['x'] = 2 * df",
            "astype(int)": "astype(int)\ntable = df.copy()",
            "rows = table": "rows = df",
        },
        "lists work": {"(xs**2).sum()": "sum(xs)", "np.array(xs)": "xs"},
        "lists never work": {"(xs**2).sum()": "(xs**3).sum()", "np.array(xs)": "xs"},
    }
    work = {
        name: notebook(
            *(reduce(lambda text, pair: text.replace(*pair), pairs.items(), cell) for cell in FRAMES)
        )
        for name, pairs in edits.items()
    }
    return grade_all(write_files(tmp_path_factory.mktemp("course"), files) / "assignments/frames", work)


def failed(result):
    return [name for name, points in scores(result).items() if not points]


def test_cleaning_a_value_that_stands_in_again_is_no_error(with_frames):
    assert (failed(with_frames["two slips"]), with_frames["two slips"].flags) == (["table", "top"], ())


@pytest.mark.parametrize(
    ("name", "cause"), [("spoilt later", "table['x'] *= 2"), ("through their own", "own df")]
)
def test_a_slip_that_reaches_two_questions_by_another_way_is_flagged(with_frames, name, cause):
    assert failed(with_frames[name])[-2:] == ["top", "mean"]
    assert cause in with_frames[name].flags[0]


def test_a_stand_in_takes_a_list_only_if_the_students_own_did(with_frames):
    assert failed(with_frames["lists work"]) == ["square"]
    assert failed(with_frames["lists never work"]) == ["square", "plus"]
