"""How the student's machine and folder differ from the grader's, where that may change a grade."""

from collections.abc import Iterator
from importlib import metadata

from autograder.course import Assignment
from autograder.course.released import release_of
from autograder.environment import DISTRIBUTION
from autograder.submission.imports import imported_packages
from autograder.submission.versions import distribution_of, installed_versions, version_differences


def describe_differences(assignment: Assignment, code: str) -> list[str]:
    """Warnings for a student whose work holds `code`."""
    return [*_other_checker(assignment), *_other_versions(assignment, code), *_edited_given_files(assignment)]


def _other_checker(assignment: Assignment) -> Iterator[str]:
    installed = metadata.version(DISTRIBUTION)
    wheels = sorted(path.name for path in assignment.folder.glob(f"{DISTRIBUTION.replace('-', '_')}-*.whl"))
    # Without a digest in its version, this is the staff's own installation.
    if wheels and "+" in installed and not any(f"-{installed}-" in name for name in wheels):
        yield f"This assignment came with another checker. In its folder, run: pip install ./{wheels[-1]}"


def _other_versions(assignment: Assignment, code: str) -> Iterator[str]:
    course = release_of(assignment).versions
    # Tests pass arrays even to code that never imports NumPy.
    own = installed_versions(course.keys() & {"numpy", *imported_packages(code)})
    if differences := version_differences(own, course):
        differing = [
            name for name in own if name != "python" and version_differences({name: own[name]}, course)
        ]
        pins = " ".join(f"{distribution_of(name)}=={course[name]}" for name in differing)
        yield (
            f"You have {', '.join(differences)}. What works here may fail in grading."
            + (f" To match, run: pip install {pins}" if pins else "")
        )


def _edited_given_files(assignment: Assignment) -> Iterator[str]:
    for name, original in assignment.given_paths().items():
        own = assignment.folder / name
        if own != original and own.is_file() and own.read_bytes().split() != original.read_bytes().split():
            yield (
                f"You have edited {name}, but grading uses the original of all that it gave. "
                "Put your own code in another file."
            )
