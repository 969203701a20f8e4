"""The part of an assignment's folder that students' `check` needs."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from hashlib import sha256

import msgspec
import tomli_w

from autograder.course import Assignment
from autograder.course.assignment import CONFIG, GIVEN_COPIES, PUBLIC_TESTS
from autograder.course.config import Released
from autograder.course.released import FORMAT
from autograder.results import Question
from autograder.submission.versions import installed_versions


def public_files(
    assignment: Assignment,
    questions: Sequence[Question],
    variables: Iterable[str],
    starters: Mapping[str, bytes],
) -> dict[str, bytes]:
    hidden = {
        question.id: str(sum((test.points for test in question.tests if test.hidden), Fraction(0)))
        for question in questions
    }
    hidden_only = tuple(each.id for each in questions if all(test.hidden for test in each.tests))
    config, data = assignment.config, assignment.data_files()
    given = assignment.given_files()
    # Written afresh, as the author's comments and the grading policy are not for students.
    settings = {
        "title": config.title,
        "packages": config.packages,
        "limits": config.limits,
        "manual": config.manual,
        "released": Released(
            FORMAT,
            assignment.name,
            hidden,
            data=tuple(data),
            variables=tuple(variables),
            hidden_only=hidden_only,
            given=tuple(given),
            outline=assignment.outline([question.id for question in questions]),
            cells=assignment.starter_cells(),
            versions=installed_versions(config.packages.allowed),
            starters={name: sha256(content).hexdigest() for name, content in starters.items()},
        ),
    }
    return {
        CONFIG: tomli_w.dumps(msgspec.to_builtins(settings)).encode(),
        **public_tests(assignment),
        **data,
        **given,
        **{f"{GIVEN_COPIES}/{name}": content for name, content in given.items() if name.endswith(".py")},
        **starters,
    }


def public_tests(assignment: Assignment) -> dict[str, bytes]:
    paths = [assignment.folder / name for name in (PUBLIC_TESTS, "conftest.py")]
    return {path.name: path.read_bytes() for path in paths if path.is_file()}
