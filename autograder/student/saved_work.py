"""Finds a student's saved work: the file with the answers, and the files that go with it."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from autograder.course import Assignment
from autograder.course.assignment import CONFIG, TEST_FILES
from autograder.course.released import release_of
from autograder.errors import InputError, Unreadable
from autograder.results import ManualAnswer
from autograder.student.used_files import used_files
from autograder.submission.additions import added_names
from autograder.submission.choice import Code, read_cells, read_code
from autograder.submission.code import code_text, is_code
from autograder.submission.definitions import definitions
from autograder.submission.imports import module_files
from autograder.submission.manual import find_manual_answers

# What browsers and editors make of a notebook's or a script's name.
_OTHER_ENDINGS = (".json", ".txt", "")


class SavedWork(NamedTuple):
    path: Path
    saved: datetime
    files: dict[str, bytes]  # by path from its folder
    entry: str | None = None  # the file to grade, if the student named it
    doubt: str = ""  # why another file may be the one that is meant

    @property
    def code(self) -> str:
        return "\n".join(code_text(name, data) for name, data in self.files.items() if is_code(name, data))


def code_files(assignment: Assignment) -> list[Path]:
    """The files of the assignment's folder that may hold answers."""
    provided = _provided(assignment)
    paths = [path for path in assignment.folder.iterdir() if path.name[0] != "." and path.is_file()]
    return [
        path
        for path in sorted({*paths, *_modules(assignment, assignment.folder).values()})
        if path.name not in provided
        if is_code(path.name)
        or (path.suffix.lower() in _OTHER_ENDINGS and is_code(path.name, path.read_bytes()))
    ]


def find_work(assignment: Assignment, path: Path | None) -> SavedWork:
    """The named file, or else the one that grading would choose from the folder."""
    try:
        # A module is only one part of the work.
        copies = _copies_of(assignment, path) if path else []
        if path and not copies:
            if not is_code(path.name, path.read_bytes()):
                raise InputError(f"{path} is not a Python script or a notebook.")
            return _read_work(assignment, path.parent, path.name)._replace(entry=path.name)
        files = _without_untouched(assignment)
        for name in copies:
            if path and not path.samefile(assignment.folder / name):
                files.pop(name, None)
        code = _choose(assignment, files)
        others = (
            *code.also_run,
            *_scripts_with_other_answers(assignment, files, code),
            *sorted(code.modules.paths),
        )
        unused = {*copies, *code.set_aside} - code.modules.paths
        doubt = " ".join(flag for flag in code.flags if flag not in code.notes).replace(
            " was graded", " was chosen"
        )
        return _read_work(assignment, assignment.folder, code.entry, others, unused)._replace(doubt=doubt)
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None
    except Unreadable as error:
        raise InputError(str(error)) from None


def manual_answers(assignment: Assignment, work: SavedWork) -> tuple[ManualAnswer, ...]:
    return _manual_answers(assignment, work.files, work.path.name)


def _manual_answers(assignment: Assignment, files: dict[str, bytes], entry: str) -> tuple[ManualAnswer, ...]:
    questions = list(assignment.config.manual)
    return find_manual_answers(questions, assignment.starter_cells(), files, entry) if questions else ()


def _provided(assignment: Assignment) -> set[str]:
    """What grading has by itself."""
    release = release_of(assignment)
    return {CONFIG, *TEST_FILES, *release.data, *release.given}


def _modules(assignment: Assignment, folder: Path) -> dict[str, Path]:
    stems = [module.replace(".", "/") for module in assignment.outline().modules]
    names = [name for stem in stems for name in (f"{stem}.py", f"{stem}/__init__.py")]
    return {name: folder / name for name in names if (folder / name).is_file()}


def _copies_of(assignment: Assignment, path: Path) -> list[str]:
    """If a file holds one of the assignment's modules, all that hold it, as `layers (1).py` may."""
    names = [one.relative_to(assignment.folder).as_posix() for one in code_files(assignment)]
    found = (module_files(names, module) for module in assignment.outline().modules)
    return next((each for each in found if any(path.samefile(assignment.folder / one) for one in each)), [])


def _without_untouched(assignment: Assignment) -> dict[str, bytes]:
    """An edited starter is the student's work even when it answers nothing, as with a misspelt name."""
    folder, modules = assignment.folder, _modules(assignment, assignment.folder)
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in code_files(assignment)}
    starters = release_of(assignment).starters.keys() - modules.keys()
    untouched = {name for name in starters & files.keys() if is_untouched(assignment, name, files[name])}
    if any(files.get(name, b"").strip() for name in starters - untouched):
        return {name: content for name, content in files.items() if name not in untouched}
    return files


def is_untouched(assignment: Assignment, name: str, content: bytes) -> bool:
    return sha256(content).hexdigest() == release_of(assignment).starters.get(name)


def _choose(assignment: Assignment, files: dict[str, bytes]) -> Code:
    return read_code(files, None, assignment.name, assignment.outline().names, release_of(assignment).given)


def _scripts_with_other_answers(assignment: Assignment, files: dict[str, bytes], code: Code) -> Iterator[str]:
    """Grading looks in these for the answers that the chosen file does not even mention."""
    scripts = [name for name in files if name.endswith(".py") and name != code.entry]
    mentioned = set(re.findall(r"\w+", code_text(code.entry, files[code.entry]))) if scripts else set()
    lacking = {name for name in assignment.outline().names if "." not in name} - mentioned
    for name in scripts if lacking else ():
        with suppress(Unreadable):
            if any(definitions(read_cells(name, files[name]), lacking, to_compare=False).values()):
                yield name


def _read_work(
    assignment: Assignment,
    folder: Path,
    entry: str,
    others: Collection[str] = (),
    unused: Collection[str] = (),
) -> SavedWork:
    paths = {name: folder / name for name in (entry, *others)}
    paths |= {name: path for name, path in _modules(assignment, folder).items() if name not in unused}
    files = {name: path.read_bytes() for name, path in paths.items()}
    files |= _starters_with_prose(assignment, folder, files, entry)
    ours = [path.name for pattern in ("*.whl", f"{assignment.name}*.zip") for path in folder.glob(pattern)]
    given = {name: path.read_bytes() for name, path in assignment.given_paths().items() if is_code(name)}
    at_hand = {name: (folder / name).read_bytes() for name in given if (folder / name).is_file()}
    files |= {name: at_hand[name] for name in added_names(given, at_hand | files, files)}
    used = used_files(folder, given | files, {*_provided(assignment), *ours, *unused, "handout.html"})
    files |= {name: content for name, content in used.items() if name not in given}
    saved = datetime.fromtimestamp(max(path.stat().st_mtime for path in paths.values()))
    return SavedWork(folder / entry, saved, files)


def _starters_with_prose(
    assignment: Assignment, folder: Path, files: dict[str, bytes], entry: str
) -> dict[str, bytes]:
    """A student may write code in the script, and prose in the notebook."""
    empty = {answer.question for answer in _manual_answers(assignment, files, entry) if answer.is_blank}
    found: dict[str, bytes] = {}
    for name in release_of(assignment).starters.keys() - files.keys() if empty else ():
        if (folder / name).is_file():
            other = {name: (folder / name).read_bytes()}
            written = {
                each.question for each in _manual_answers(assignment, other, name) if not each.is_blank
            }
            if written & empty and _choose(assignment, files | other).entry == entry:
                found |= other
    return found
