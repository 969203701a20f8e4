"""The folder that a student was given."""

import tomllib
from fractions import Fraction
from pathlib import Path

from autograder.course import Assignment, load_assignment
from autograder.course.assignment import CONFIG
from autograder.course.config import Released
from autograder.errors import InputError

FORMAT = 2


def is_released(folder: Path) -> bool:
    return _format(folder) is not None


def find_released(*starts: Path) -> Assignment:
    """The nearest released folder at or above one of `starts`."""
    for start in starts:
        for folder in (start.resolve(), *start.resolve().parents):
            if is_released(folder):
                return load_released(folder)
            if (folder / CONFIG).is_file():
                load_assignment(folder)  # says so, if the file is damaged
                raise InputError(f"{folder} is the staff's copy. Work in what `autograder release` makes.")
    raise InputError(
        f"There is no {CONFIG} in {starts[0].resolve()}. Go to the assignment's unzipped folder."
    )


def load_released(folder: Path) -> Assignment:
    if _format(folder) not in range(1, FORMAT + 1):
        raise InputError(
            "This assignment needs a newer checker. Install the .whl file in its folder with pip."
        )
    return load_assignment(folder)


def release_of(assignment: Assignment) -> Released:
    assert assignment.config.released
    return assignment.config.released


def hidden_points(assignment: Assignment) -> dict[str, Fraction]:
    """By question, in order. Questions without a public test are here too."""
    return {question: Fraction(points) for question, points in release_of(assignment).hidden_points.items()}


def _format(folder: Path) -> object:
    """Read apart from the schema, which a later format may not fit."""
    try:
        return tomllib.loads((folder / CONFIG).read_text(encoding="utf-8-sig"))["released"]["format"]
    except (OSError, ValueError, KeyError, TypeError):
        return None
