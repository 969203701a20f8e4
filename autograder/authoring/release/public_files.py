"""The part of an assignment's folder that students' `check` needs."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from hashlib import sha256
from typing import Any

import msgspec
import tomli_w
from msgspec.structs import replace

from autograder.authoring.solution import Solution
from autograder.course import Assignment
from autograder.course.assignment import CONFIG, GIVEN_COPIES, PUBLIC_TESTS
from autograder.course.config import Released
from autograder.course.released import FORMAT
from autograder.limits import Limits
from autograder.results import Question
from autograder.submission.versions import installed_versions


def public_files(
    solution: Solution, questions: Sequence[Question], limits: Limits, starters: Mapping[str, bytes]
) -> dict[str, bytes]:
    assignment = solution.assignment
    config, data, given = assignment.config, assignment.data_files(), assignment.given_files()
    released = Released(
        FORMAT,
        assignment.name,
        hidden_points={
            question.id: str(sum((test.points for test in question.tests if test.hidden), Fraction(0)))
            for question in questions
        },
        data=tuple(data),
        hidden_only=tuple(each.id for each in questions if all(test.hidden for test in each.tests)),
        starters={name: sha256(content).hexdigest() for name, content in starters.items()},
        given=tuple(given),
        outline=replace(solution.outline, questions=tuple(solution.questions)),
        cells=assignment.starter_cells(),
        versions=installed_versions(config.packages.allowed),
        variables=solution.outline.variables,
    )
    # Written afresh, as the author's comments, the rubrics and the grading policy are not for students.
    settings = {
        "title": config.title,
        "follow_through": config.follow_through,
        "packages": config.packages,
        "limits": limits,
        "manual": config.manual,
        "released": released,
    }
    return {
        **given,
        **{f"{GIVEN_COPIES}/{name}": content for name, content in given.items() if name.endswith(".py")},
        CONFIG: tomli_w.dumps(_without_none(msgspec.to_builtins(settings))).encode(),
        **public_tests(assignment),
        **data,
        **starters,
    }


def public_tests(assignment: Assignment) -> dict[str, bytes]:
    paths = [assignment.folder / name for name in (PUBLIC_TESTS, "conftest.py")]
    return {path.name: path.read_bytes() for path in paths if path.is_file()}


def _without_none(table: dict[str, Any]) -> dict[str, Any]:
    """TOML has no such value: a missing key stands for it."""
    kept = {key: value for key, value in table.items() if value is not None}
    return {key: _without_none(value) if isinstance(value, dict) else value for key, value in kept.items()}
