"""Which questions a student asks `check` for."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from autograder.course import Assignment
from autograder.course.released import find_released, hidden_points, release_of
from autograder.errors import InputError


class Selection(NamedTuple):
    tested: tuple[str, ...]
    public: tuple[str, ...]  # those of `tested` that have public tests
    manual: tuple[str, ...]
    is_all: bool


def select_questions(assignment: Assignment, asked: Iterable[object] = ()) -> Selection:
    """The questions with these ids, or answered by these names. With none, all of them."""
    tested, manual = tuple(hidden_points(assignment)), tuple(assignment.config.manual)
    chosen: set[str] = set()
    for word in map(str, asked):
        if not (named := _named(assignment, word)):
            known = ", ".join(tested + manual)
            raise InputError(f"There is no question {word!r}. The questions are: {known}.")
        chosen.update(named)
    if chosen:
        tested, manual = (tuple(name for name in names if name in chosen) for names in (tested, manual))
    public = tuple(name for name in tested if name not in release_of(assignment).hidden_only)
    return Selection(tested, public, manual, is_all=not chosen)


def read_arguments(words: list[str]) -> tuple[Assignment, Path | None, Selection]:
    """Tell the file from the questions, whose ids may look like files: `layers.affine`."""
    paths = [Path(word) for word in words if Path(word).is_file() or word.lower().endswith((".py", ".ipynb"))]
    assignment = find_released(Path.cwd(), *(path.parent for path in paths))
    files = [path for path in paths if not _named(assignment, str(path))]
    if len(files) > 1:
        raise InputError(f"Name one file, not {' and '.join(map(str, files))}.")
    selection = select_questions(assignment, (word for word in words if Path(word) not in files))
    if not (selection.is_all or selection.manual or selection.public):
        raise InputError(f"{selection.tested[0]} has no public tests. It is tested only in grading.")
    return assignment, next(iter(files), None), selection


def _named(assignment: Assignment, word: str) -> list[str]:
    if word in hidden_points(assignment) or word in assignment.config.manual:
        return [word]
    questions = assignment.outline().questions
    return [each.id for each in questions if any(f".{name}".endswith(f".{word}") for name in each.names)]
