"""What another machine needs in order to grade as this one does: an assignment's files, and its packages."""

import os
from collections.abc import Collection
from pathlib import Path

from autograder.course import Assignment, load_assignment
from autograder.environment import providers, versions
from autograder.submission.imports import imported_packages
from autograder.text import source_text


def course_files(assignment: Assignment, ignore: Collection[Path] = ()) -> dict[str, bytes]:
    """A course with just this assignment in it, by relative POSIX path."""
    files = {}
    for part, root in (("assignments", assignment.folder), ("reference", assignment.solution.parent)):
        for folder, subfolders, names in os.walk(root, followlinks=True):
            subfolders[:] = sorted(name for name in subfolders if _belongs(Path(folder, name), ignore))
            for path in (Path(folder, name) for name in sorted(names)):
                if _belongs(path, ignore) and path.is_file():
                    files[f"{part}/{assignment.name}/{path.relative_to(root).as_posix()}"] = path.read_bytes()
    data = {f"assignments/{assignment.name}/{name}": body for name, body in assignment.data_files().items()}
    return files | data


def load_shipped(course: Path) -> Assignment:
    """The assignment in a folder that `course_files` were written to."""
    [folder] = (course / "assignments").iterdir()
    return load_assignment(folder)


def course_packages(assignment: Assignment) -> dict[str, str]:
    """The versions of what students may use, and of what the tests and the reference import."""
    modules = set(assignment.config.packages.allowed)
    given = (path for path in assignment.given_paths().values() if path.suffix == ".py")
    for path in [*assignment.folder.glob("*.py"), *given]:
        modules |= imported_packages(source_text(path.read_bytes()))
    for part in assignment.code.parts:
        modules |= imported_packages(part.graded_source if part.is_code else "")
    return versions(providers()[module][0] for module in modules - {"autograder"} if module in providers())


def _belongs(path: Path, ignore: Collection[Path]) -> bool:
    return not path.name.startswith(".") and path.name != "__pycache__" and path.resolve() not in ignore
