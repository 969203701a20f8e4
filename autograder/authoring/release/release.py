"""Writes the students' folder and its zip."""

import shutil
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from autograder.authoring.release.wheel import build_wheel, wheel_name
from autograder.course import Assignment
from autograder.course.released import is_released
from autograder.errors import HostError, InputError
from autograder.files import write_tree, zip_tree

_CACHES = {"__pycache__", ".hypothesis", ".pytest_cache"}


class Release(NamedTuple):
    folder: Path
    archive: Path
    set_aside: Path | None  # an earlier release that somebody had worked in


def require_outside(assignment: Assignment, out: Path) -> None:
    if any(out.resolve().is_relative_to(own) for own in (assignment.folder, assignment.solution.parent)):
        raise InputError(f"{out} lies inside the assignment itself. Choose another --out.")


def require_room(assignment: Assignment, out: Path) -> None:
    require_outside(assignment, out)
    folder = out / assignment.name
    if folder.exists() and not (is_released(folder) or (folder.is_dir() and not any(folder.iterdir()))):
        raise InputError(f"{folder} exists, and is not an earlier release. Choose another --out.")


def write_release(assignment: Assignment, verified: Mapping[str, bytes], out: Path) -> Release:
    require_room(assignment, out)
    name = assignment.name
    folder, archive = out / name, out / f"{name}.zip"
    files = {**verified, wheel_name(): build_wheel()}
    try:
        set_aside = _clear(folder, archive)
        write_tree(folder, files)
        archive.write_bytes(zip_tree({f"{name}/{path}": content for path, content in files.items()}))
    except OSError as error:
        raise HostError(f"Cannot write the release to {out}: {error.strerror}.") from None
    return Release(folder, archive, set_aside)


def _clear(folder: Path, archive: Path) -> Path | None:
    """No file of an earlier release may linger, and nobody's work in it may be lost."""
    if not folder.exists():
        return None
    if _is_untouched(folder, archive):
        shutil.rmtree(folder)
        return None
    names = (folder.with_name(f"{folder.name}.edited-{number}") for number in count(1))
    return folder.rename(next(name for name in names if not name.exists()))


def _is_untouched(folder: Path, archive: Path) -> bool:
    paths = [path.relative_to(folder.parent) for path in folder.rglob("*") if path.is_file()]
    paths = [path for path in paths if not _CACHES.intersection(path.parts)]
    try:
        with ZipFile(archive) as released:
            return all(
                released.read(path.as_posix()) == (folder.parent / path).read_bytes() for path in paths
            )
    except (FileNotFoundError, KeyError, BadZipFile):
        return not paths
