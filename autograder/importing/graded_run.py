"""Grades the solution with the converted tests, as a student's submission would be graded."""

import ast
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from autograder.authoring.confinement import confinement_for
from autograder.authoring.release.contents import release_files
from autograder.authoring.solution import Solution
from autograder.authoring.verify.leaks import Repeat, find_leaks, find_repeats
from autograder.authoring.verify.lint import dependent_tests
from autograder.course import Assignment, load_assignment
from autograder.course.assignment import PUBLIC_TESTS
from autograder.course.syntax import line_range, parse_source
from autograder.errors import AssignmentError
from autograder.importing.layout import Imported
from autograder.judge.grader import AssignmentGrader
from autograder.judge.jobs import reference_job
from autograder.results import Failure, Kind, Question, Result
from autograder.sandbox.host import reference_limits

_ACROSS = "It passes beside the solution, but not from another process."


def grade_solution(imported: Imported) -> list[str]:
    """Gives a `failure` to each test that does not pass. Returns what went wrong in loading the solution."""
    while tests := {test.name: test for test in imported.tests if not test.problem}:
        with TemporaryDirectory(prefix="autograder-") as scratch:
            # Hidden tests would stop the grader at the first that fails.
            assignment = load_assignment(imported.write(Path(scratch), all_public=True))
            try:
                result = _grade(assignment)
            except AssignmentError as error:
                name, reason = _test_at_fault(assignment, str(error))
                tests[name].failure = f"{_ACROSS} {reason}"
                continue
        verdicts = [verdict for question in result.questions for verdict in question.verdicts]
        failures = {each.test.id.partition("#")[0].rpartition("::")[2]: each.failure for each in verdicts}
        kinds = {failure.kind for failure in failures.values() if failure}
        for name, failure in failures.items():
            if failure and failure.kind not in (Kind.NON_ANSWER, Kind.NOT_RUN):
                tests[name].failure = f"{_ACROSS} {_describe(failure)}"
        if Kind.NOT_RUN not in kinds or kinds <= {Kind.NON_ANSWER, Kind.NOT_RUN}:
            return [f"In grading, {each.place} fails. {each.message}" for each in result.load_problems]
    return []


def repeated_solutions(folder: Path) -> list[Repeat]:
    """Solution code that the original's own text or public tests showed."""
    try:
        return find_repeats(*_release(folder))
    except AssignmentError:
        return []  # `what_stops_release` says why


def what_stops_release(folder: Path) -> list[str]:
    """The findings of `verify` that cannot be waived, and that take no grading."""
    try:
        solution, files = _release(folder)
        return [*find_leaks(solution, files), *dependent_tests(solution)]
    except AssignmentError as error:
        return [str(error)]


def _release(folder: Path) -> tuple[Solution, dict[str, bytes]]:
    assignment = load_assignment(folder)
    ids = assignment.outline().ids
    solution = Solution(assignment, ids)
    return solution, release_files(solution, [Question(id, ()) for id in ids], assignment.config.limits)


def _grade(assignment: Assignment) -> Result:
    limits = reference_limits(assignment.config.limits)
    job = replace(
        reference_job(assignment), limits=limits, diagnose=False, shrink=False, follow_through=False
    )
    with AssignmentGrader(assignment, confinement_for(assignment), jobs=1, public_only=True) as grader:
        [(_, result)] = grader.grade([(None, job)])
    if not result.questions:
        raise AssignmentError(result.reason)
    return result


def _test_at_fault(assignment: Assignment, message: str) -> tuple[str, str]:
    """The name of the test that an error points at, and the rest of the message."""
    if found := re.search(rf"{PUBLIC_TESTS}:(\d+):? *(.*)", message):
        for node in parse_source(assignment.folder / PUBLIC_TESTS).body:
            is_test = isinstance(node, ast.FunctionDef) and node.name.startswith("test")
            if is_test and int(found[1]) in line_range(node):
                return getattr(node, "name", ""), found[2]
    course = f"{assignment.folder.parent.parent}/"
    raise AssignmentError(message.replace(course, ""))


def _describe(failure: Failure) -> str:
    values = f"Expected {failure.expected[:60]}, got {failure.actual[:60]}." if failure.expected else ""
    return " ".join(f"{failure.summary} {failure.message[:200]} {values}".split())
