"""An author's slips that no grading shows: a test that never runs, a helper that students never get."""

import ast
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder.authoring.release.handout import HANDOUT
from autograder.authoring.solution import Solution, called_name
from autograder.course import Assignment
from autograder.course.assignment import CONFIG, HIDDEN_TESTS, PUBLIC_TESTS
from autograder.course.syntax import parse_source
from autograder.results import Question

_COMPARISONS = {"same", "allclose", "isclose", "array_equal"}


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
    for question in questions:
        if question.id in assignment.config.manual:
            yield f"{assignment.folder / CONFIG}: `{question.id}` has tests, so it cannot be under [manual]."


def starter_gaps(assignment: Assignment, solution: Solution) -> Iterator[str]:
    handout = (assignment.folder / HANDOUT).read_text(encoding="utf-8-sig")
    for question, answer in solution.answers.items():
        if not solution.prompt(question):
            text = "string after it" if solution.is_variable(question) else "docstring"
            yield f"{solution.path}:{answer.lineno}: `{question}` has no {text} to say what is asked."
    for statement in solution.module.body:
        if (
            isinstance(statement, ast.FunctionDef | ast.ClassDef)
            and statement.name not in solution.answers
            and not solution.is_given(statement)
            and re.search(rf"`{statement.name}[`(]", handout)
        ):
            yield (
                f"{solution.path}:{statement.lineno}: the handout names `{statement.name}`, which the "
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
