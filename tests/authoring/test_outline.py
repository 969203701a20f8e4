"""Questions and their names, and the reference as tests and graders see it."""

import ast
import subprocess
import sys

import pandas as pd
import pytest
from masters import cell_sources, course_with, master, released

from autograder.authoring.solution import Solution
from autograder.authoring.verify import wrappers
from autograder.authoring.verify.lint import dependent_tests, nothing_to_fill_in, unknown_bans
from autograder.authoring.verify.mutants import mutants
from autograder.course import load_assignment
from autograder.course.outline import QuestionOutline
from autograder.errors import AssignmentError
from autograder.files import write_tree
from autograder.judge.jobs import reference_job

CHAIN = master(
    "rows = [3, None, 1, 2]",
    "rows = [row for row in rows if row]  # SOLUTION\ncount = len(rows)",
    'check("clean")',
    "# BEGIN SOLUTION\ncut = 2\ntrain, test = rows[:cut], rows[cut:]\n# END SOLUTION",
    'check("split")',
    "def mean(xs):\n    return sum(xs) / len(xs)  # SOLUTION",
    'check("q3")',
    "rows = sorted(rows)  # SOLUTION\ntrain.append(mean(test))",
    'check("sort")',
)
READS = {
    "sort": "student.rows",
    "q3": "student.mean(student.train)",
    "split": "student.train",
    "clean": "student.rows, student.count",
}


def test_a_notebooks_questions_own_what_their_solutions_set(tmp_path):
    assignment = course_with(tmp_path, {"solution.ipynb": CHAIN}, READS)
    assert assignment.outline().questions == (
        QuestionOutline("clean", ("rows", "count"), ("rows", "count")),
        QuestionOutline("split", ("train",), ("train",), also_sets=("test",)),
        QuestionOutline("q3", ("mean",), is_changed_later=True),
        QuestionOutline("sort", ("rows",), ("rows",)),
    )
    write_tree(tmp_path / "out", released(assignment)[1])
    assert load_assignment(tmp_path / "out").outline() == assignment.outline()


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        ("clean/none.py", "rows = [row or 0 for row in rows]", {"rows": [3, 0, 1, 2], "count": 4}),
        ("short.py", "from solution import rows\ntrain = rows[:1]", {"train": [3], "test": [2]}),
        ("reversed.py", "train = train[::-1]", {"train": [1, 3]}),
        ("sort/back.py", "rows = rows[::-1]", {"rows": [2, 1, 3]}),
    ],
)
def test_a_variant_takes_the_solutions_place_in_a_notebook(tmp_path, path, source, expected):
    assignment = course_with(tmp_path, {"solution.ipynb": CHAIN, f"mistakes/{path}": source}, READS)
    [variant] = assignment.mistakes(READS)
    names = {"check": lambda question: None}
    exec("\n".join(cell_sources(reference_job(assignment, variant).files["solution.ipynb"])), names)
    assert {name: names[name] for name in expected} == expected


def test_a_variant_of_a_reused_name_must_say_its_question(tmp_path):
    assignment = course_with(tmp_path, {"solution.ipynb": CHAIN, "mistakes/x.py": "rows = []"}, READS)
    with pytest.raises(AssignmentError, match="could be for clean and sort"):
        assignment.mistakes(READS)


MODULES = {
    "a_optim.py": "from net.layers import affine\ndef step(w):\n    return w - affine(w)",
    "net/__init__.py": "",
    "net/layers.py": "from private import TWO\ndef affine(x):\n    return TWO * x",
    "private.py": "TWO = 42",
}


def test_each_module_gets_a_starter_and_a_private_one_is_kept_back(tmp_path):
    reads = {"step": "student.a_optim.step(1)", "net.layers.affine": "student.net.layers.affine(1)"}
    assignment = course_with(tmp_path, MODULES, reads, **{"given/helper.py": "ONE = 1"})
    assert assignment.outline().names == ("net.layers.affine", "a_optim.step")
    _, files = released(assignment)
    assert {"a_optim.py", "net/__init__.py", "net/layers.py", "helper.py"} <= files.keys()
    assert b"from net.layers import affine" in files["a_optim.py"]
    assert not [name for name, content in files.items() if b"TWO" in content or b"private" in content]


def test_given_files_keep_their_folder_if_the_code_names_it(tmp_path):
    reference = {"solution.py": "from given.helper import ONE\ndef f():\n    return ONE"}
    assignment = course_with(tmp_path, reference, {"f": "student.f()"}, **{"given/helper.py": "ONE = 1"})
    assert list(assignment.given_files()) == ["given/helper.py"]


def test_the_given_functions_are_those_that_tests_reach(tmp_path):
    source = """
        def _step(): return 1  # given
        def slope(): return _step()  # given
        def unused(): return 0  # given
        def f(): return 2
        def train(): return f()  # given
    """
    assignment = course_with(tmp_path, {"solution.py": source}, {"f": "student.slope(), student.train()"})
    found = {each.name: each.uses_answers for each in assignment.outline().given_functions}
    assert found == {"_step": False, "slope": False, "train": True}


def test_a_test_may_use_earlier_answers_only(tmp_path):
    reference = {"solution.py": "def f(): return 1\ndef g(): return 2"}
    assignment = course_with(tmp_path, reference, {"f": "student.g()", "g": "student.f()"})
    [problem] = dependent_tests(Solution(assignment, ["f", "g"]))
    assert "test_public.py:4: a test of `f` uses `student.g`" in problem


def test_a_test_may_read_a_given_variable_that_a_later_question_sets_again(tmp_path):
    cells = (
        "rows = [2, 1]\nn = len(rows)  # SOLUTION",
        'check("n")',
        "rows = rows[:n]  # SOLUTION",
        'check("q2")',
    )
    reads = {"n": "student.n, student.rows", "q2": "student.rows"}
    assignment = course_with(tmp_path, {"solution.ipynb": master(*cells)}, reads)
    assert list(dependent_tests(Solution(assignment, reads))) == []


def test_a_forgotten_mark_is_found_although_the_cell_uses_an_earlier_answer(tmp_path):
    notebook = master("a = 1  # SOLUTION", 'check("q1")', "b = a + 1", 'check("q2")')
    reads = {"q1": "student.a", "q2": "student.b"}
    [problem] = nothing_to_fill_in(
        Solution(course_with(tmp_path, {"solution.ipynb": notebook}, reads), reads)
    )
    assert "cell 4, line 1: no cell of `q2` has a solution mark" in problem


def test_a_forbidden_name_must_exist(tmp_path):
    names = ["sorted", "list.sort", "numpy.polyfit", "tensorflow", "sortd", "numpy.polyfitt"]
    assignment = course_with(tmp_path, {"solution.py": ""}, {}, f"[packages]\nforbidden = {names}")
    assert [problem.split("`")[1] for problem in unknown_bans(assignment)] == ["sortd", "numpy.polyfitt"]


def test_given_code_and_hyperparameters_have_no_mutants(tmp_path):
    source = """
        import numpy as np

        class Learner:
            def _clip(self, x):  # given
                return min(x, 5)

            def fit(self, x, decay=2):
                lr, epochs = 0.1, 200
                rng = np.random.default_rng(0)
                for _ in range(500):
                    print(x + 1)
                return train(x, rng, max_iter=100, degree=3)
    """
    assignment = course_with(tmp_path, {"solution.py": source}, {"Learner": "student.Learner"})
    changed = [each.change.after for each in mutants(Solution(assignment, ["Learner"]))]
    assert changed == [f"return train(x, rng, max_iter=100, degree={degree})" for degree in (4, 2)]


def test_only_marked_lines_of_a_notebook_have_mutants(tmp_path):
    notebook = master("n = 1 + 1\ndef f(x):\n    y = x * n\n    return -y  # SOLUTION", 'check("f")')
    assignment = course_with(tmp_path, {"solution.ipynb": notebook}, {"f": "student.f(1)"})
    [mutant] = mutants(Solution(assignment, ["f"]))
    assert mutant.place.endswith("solution.ipynb, cell 1, line 4")
    assert ast.unparse(ast.parse(mutant.source)).endswith("return y")


@pytest.mark.parametrize("style", wrappers.STYLES[:2])
def test_a_cache_that_is_handed_back_is_the_real_one(style):
    forward = wrappers.rewrapped(lambda x: (x, [x, 2 * x]), style)
    backward = wrappers.rewrapped(lambda cache: cache.pop(), style)
    _, cache = forward(3)
    assert not isinstance(cache, list)
    assert backward(cache) == 6


def test_a_lookup_table_tells_frames_apart():
    seen, unseen = pd.DataFrame({"a": [1, 2]}), pd.DataFrame({"a": [1, 3]})
    table = wrappers.memorised(lambda frame: 7, {wrappers.fingerprint(("<lambda>", (seen,), {}))})
    assert (table(seen), table(unseen)) == (7, 0)


@pytest.mark.parametrize(
    ("later", "at_check"),
    [("def f(): return 2", True), ("scale = 3", True), ("scale.head()", False), ("other = f()", False)],
)
def test_a_function_counts_at_its_check_only_if_the_master_changes_it_later(tmp_path, later, at_check):
    cells = master("scale = 2", "def f():\n    return scale  # SOLUTION", 'check("q")', later)
    [question] = course_with(tmp_path, {"solution.ipynb": cells}, {"q": "student.f()"}).outline().questions
    assert question.is_judged_at_check == at_check


@pytest.mark.parametrize("code", ["np.savetxt('data/big.txt', [1])", "open('data/big.txt', 'w').close()"])
def test_a_reference_that_saves_over_large_data_leaves_the_courses_copy(tmp_path, code):
    reference = {"solution.py": f"import numpy as np\n{code}\nx = 1"}
    course_with(tmp_path, reference, {"x": "student.x"}, **{"data/big.txt": b"0" * 2**25 + b"0"})
    subprocess.run([sys.executable, "-m", "pytest", "assignments/a"], cwd=tmp_path, check=True)
    assert (tmp_path / "assignments/a/data/big.txt").stat().st_size == 2**25 + 1


def test_a_master_may_await(tmp_path):
    cells = master("import asyncio", "x = await asyncio.sleep(0, 7)  # SOLUTION", 'check("x")')
    course_with(tmp_path, {"solution.ipynb": cells}, {"x": "assert student.x == 7"})
    subprocess.run([sys.executable, "-m", "pytest", "assignments/a"], cwd=tmp_path, check=True)


def test_a_rewrapped_answer_raises_its_own_error_for_an_input_that_equals_an_earlier_result():
    def ends(values):
        if values.min() == values.max():
            raise ValueError
        return 0.0, 0.0

    wrapped = wrappers.rewrapped(ends, "tuples")
    wrapped(pd.Series([1.0, 2.0]).to_numpy())
    with pytest.raises(ValueError):
        wrapped(pd.Series([0.0, 0.0]).to_numpy())
