"""An author's slips that no grading shows: a test that never runs, a helper that students never get."""

import ast
import re
import sys
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

from autograder.authoring.release.handout import HANDOUT
from autograder.authoring.solution import Solution
from autograder.course import Assignment
from autograder.course.assignment import CONFIG, HIDDEN_TESTS, PUBLIC_TESTS, TEST_FILES
from autograder.course.reference_code import join_name
from autograder.course.syntax import Definition, called_name, parse_source, read_source
from autograder.course.tested_names import names_read
from autograder.results import Question
from autograder.runner.banned_names import exists

_COMPARISONS = {"same", "allclose", "isclose", "array_equal"}
# These may be forbidden without being installed. Any other unknown name is taken for a slip.
_WELL_KNOWN = {
    *("autograd", "catboost", "cv2", "cvxopt", "cvxpy", "flax", "jax", "keras", "lightgbm", "matplotlib"),
    *("networkx", "nltk", "numba", "pandas", "polars", "scipy", "seaborn", "skimage", "sklearn", "spacy"),
    *("statsmodels", "sympy", "tensorflow", "torch", "torchvision", "transformers", "xgboost"),
}


def miscounted_tests(assignment: Assignment, questions: Sequence[Question]) -> Iterator[str]:
    modules = {path: parse_source(path) for path in sorted(assignment.folder.glob("[!.]*.py"))}
    written = [
        (path, name, test) for path, module in modules.items() for name, test in _marked_tests(module.body)
    ]
    last = {(path.name, name): test for path, name, test in written}
    ids = (test.id.partition("#")[0].partition("::") for each in questions for test in each.tests)
    collected = {(Path(file).name, name) for file, _, name in ids}
    imported = {name for _, name in collected - last.keys()}
    for path, name, test in written:
        where = f"{path}:{test.lineno}: {name}"
        if (later := last[path.name, name]) is not test:
            yield f"{where} never runs, as the test on line {later.lineno} has the same name."
        elif path.name not in (PUBLIC_TESTS, HIDDEN_TESTS):
            if name not in imported:
                yield f"{where} is not graded. Move it to {PUBLIC_TESTS} or {HIDDEN_TESTS}."
        elif (path.name, name) not in collected:
            yield f"{where} never runs. A test's name starts with `test`, and its class's with `Test`."
        elif name in imported:
            yield f"{where} counts twice, as the other test file imports it. Import only what you need."
        for node in ast.walk(test):
            if isinstance(node, ast.Expr) and _compares(node.value):
                yield f"{path}:{node.lineno}: this comparison cannot fail. Put `assert` before it."
    known = {*(question.id for question in questions), *assignment.config.manual}
    for name, checks in assignment.code.checks.items():
        if name not in known:
            yield f"{checks[0].place}: `{name}` has no tests, and is not under [manual]."
    for question in questions:
        if question.id in assignment.config.manual:
            yield f"{assignment.folder / CONFIG}: `{question.id}` has tests, so it cannot be under [manual]."


def dependent_tests(solution: Solution) -> Iterator[str]:
    """Tests that need an answer for which the reference's cannot stand in."""
    assignment = solution.assignment
    for number, question in enumerate(solution.questions):
        earlier = solution.questions[:number] if assignment.config.follow_through else []
        at_hand = {name for each in [question, *earlier] for name in (*each.names, *each.also_sets)}
        read = {
            join_name(*solution.code.split(name)) for name in assignment.tested_names.get(question.id, ())
        }
        for other in solution.questions:
            for name in sorted(read & set(other.names) - at_hand):
                defined = solution.definition(name, question)
                if defined and defined not in solution.answers[other.id]:
                    continue  # at this point of the notebook, the name still holds what was given
                yield (
                    f"{_first_use(assignment, question.id, name)}: a test of `{question.id}` uses "
                    f"`student.{name}`, so a mistake in `{other.id}` would cost both. "
                    "Make the input yourself, or with `reference`."
                )


def _first_use(assignment: Assignment, question: str, name: str) -> str:
    lines = [
        node.lineno
        for node in assignment.test_code[question]
        if isinstance(node, ast.Attribute) and name in names_read([node], "student")
    ]
    for path in filter(Path.is_file, (assignment.folder / each for each in TEST_FILES)):
        source = read_source(path).split("\n")
        if line := next((n for n in lines if f"student.{name}" in "".join(source[n - 1 : n])), None):
            return f"{path}:{line}"
    return str(assignment.folder)


def nothing_to_fill_in(solution: Solution) -> Iterator[str]:
    for question, answers in solution.answers.items():
        if not answers:
            yield f"{solution.code.checks[question][0].place}: no cell of `{question}` has a solution mark."


def unknown_bans(assignment: Assignment) -> Iterator[str]:
    for name in assignment.config.packages.forbidden:
        package = name.partition(".")[0]
        is_installed = package in sys.modules or find_spec(package) is not None
        if name == package and is_installed:  # importing it may take seconds
            continue
        if not exists(name) and not (package in _WELL_KNOWN and not is_installed):
            yield (
                f"{assignment.folder / CONFIG}: there is no `{name}` here, so this ban stops nobody. "
                "Write its full name as it is imported (`numpy.polyfit`), and install its package."
            )


def starter_gaps(solution: Solution) -> Iterator[str]:
    path = solution.assignment.folder / HANDOUT
    handout = path.read_text(encoding="utf-8-sig") if path.is_file() else ""
    for question in solution.questions:
        for name, answer in solution.definitions(question).items():
            if solution.is_secret(answer) and not solution.prompt(answer):
                text = "string after it" if name in question.variables else "docstring"
                yield f"{answer.place}: `{name}` has no {text} to say what is asked."
    for statement in filter(solution.is_secret, solution.code.statements):
        node = statement.node
        is_helper = isinstance(node, Definition) and statement not in solution.all_answers
        if is_helper and re.search(rf"`{min(statement.binds)}[`(]", handout):
            yield (
                f"{statement.place}: the handout names `{min(statement.binds)}`, which the "
                "starter lacks. Give it a test, or end this line with `# given`."
            )


def _marked_tests(body: list[ast.stmt], prefix: str = "") -> Iterator[tuple[str, ast.FunctionDef]]:
    """With their names as pytest writes them."""
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield from _marked_tests(node.body, f"{prefix}{node.name}::")
        elif isinstance(node, ast.FunctionDef) and "question" in map(called_name, node.decorator_list):
            yield prefix + node.name, node


def _compares(value: ast.expr) -> bool:
    return isinstance(value, ast.Compare) or called_name(value) in _COMPARISONS
