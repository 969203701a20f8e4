"""Finds a student's saved work: the file with the answers, and the files that it uses."""

import os
import re
from collections.abc import Iterator
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from autograder.course import Assignment
from autograder.course.assignment import PUBLIC_TESTS
from autograder.course.released import hidden_points, release_of
from autograder.errors import InputError, Unreadable
from autograder.submission.choice import read_code
from autograder.submission.code import code_text
from autograder.submission.imports import possibly_imported

_CODE = (".py", ".ipynb")


class SavedWork(NamedTuple):
    path: Path
    saved: datetime
    files: dict[str, bytes]  # by path from its folder
    doubt: str = ""  # why another file may be the one that is meant


def code_files(assignment: Assignment) -> list[Path]:
    paths = assignment.folder.iterdir()
    return [path for path in paths if path.suffix.lower() in _CODE and path.name[0] != "." and path.is_file()]


def find_work(assignment: Assignment, path: Path | None) -> SavedWork:
    """The named file, or else the one that grading would choose from the folder."""
    try:
        if path:
            return _read_work(assignment, path)
        files = {each.name: each.read_bytes() for each in code_files(assignment)}
        # An edited starter is the student's work even when it answers nothing, as with a misspelt name.
        starters = release_of(assignment).starters
        untouched = {name for name in files if sha256(files[name]).hexdigest() == starters.get(name)}
        if any(files.get(name, b"").strip() for name in starters.keys() - untouched):
            files = {name: content for name, content in files.items() if name not in untouched}
        code = read_code(files, None, assignment.name, list(hidden_points(assignment)))
        doubt = " ".join(code.flags).replace(" was graded", " was chosen")
        return _read_work(assignment, assignment.folder / code.entry)._replace(doubt=doubt)
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None
    except Unreadable as error:
        raise InputError(str(error)) from None


def _read_work(assignment: Assignment, path: Path) -> SavedWork:
    """Old drafts stay behind, so that grading cannot take one of them for the answer."""
    if path.suffix.lower() not in _CODE:
        raise InputError(f"{path} is not a .py or .ipynb file.")
    provided = set(release_of(assignment).data)
    saved = datetime.fromtimestamp(path.stat().st_mtime)
    files = {path.name: path.read_bytes()}
    nearby = [name for name in _nearby(path.parent) if name not in provided and not _is_ours(name)]
    unread = [path.name]
    while unread:
        code = code_text(unread[-1], files[unread.pop()])
        imported = possibly_imported(code)
        for name in nearby:
            if name not in files and _is_used(name, code, imported):
                files[name] = (path.parent / name).read_bytes()
                unread += [name] if name.endswith(_CODE) else []
    return SavedWork(path, saved, files)


def _is_ours(name: str) -> bool:
    return name in (PUBLIC_TESTS, "conftest.py", "assignment.toml") or name.endswith((".whl", ".zip"))


def _nearby(folder: Path) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        inside = Path(parent).relative_to(folder)
        # The file may lie in a home folder, which takes minutes to list in full.
        folders[:] = sorted(
            name
            for name in folders
            if len(inside.parts) < 3 and name[0] != "." and not _is_environment(Path(parent, name))
        )
        yield from ((inside / name).as_posix() for name in sorted(names) if name[0] != ".")


def _is_environment(folder: Path) -> bool:
    return any(os.access(folder / mark, os.F_OK) for mark in ("pyvenv.cfg", "conda-meta"))


def _is_used(name: str, code: str, imported: set[str]) -> bool:
    """Judged by the text, as a file with a syntax error must be packed too."""
    if name.endswith(_CODE):
        # A notebook counts only as `%run` names it, or `import NAME` would bring along NAME.ipynb.
        if name.endswith(".ipynb"):
            return bool(re.search(rf"%run\b.*{re.escape(name)}", code))
        parts = Path(name).with_suffix("").parts
        # The second way is a module in a folder that the code adds to `sys.path`.
        return parts[0] in imported or (len(parts) > 1 and parts[-1] in imported and _quotes(code, parts[-2]))
    return _quotes(code, name.rpartition("/")[2])


def _quotes(code: str, name: str) -> bool:
    return name in code and bool(re.search(rf"""["'/\\]{re.escape(name)}/?["']""", code))
