"""Checks a notebook as it stands in its kernel, and says where that may differ from grading."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from msgspec.structs import replace
from rich.console import Console

from autograder.course import Assignment
from autograder.course.reference_code import NOTEBOOK
from autograder.course.released import find_released, is_released
from autograder.errors import AutograderError, InputError
from autograder.judge.in_notebook import judge_namespace
from autograder.reports.terminal import print_line
from autograder.results import Result, Status
from autograder.runner import figures
from autograder.runner.live_figures import as_in_grading
from autograder.student.differences import describe_differences
from autograder.student.questions import Selection, select_questions
from autograder.student.saved_work import find_work, is_untouched, manual_answers
from autograder.student.summary import describe_file, print_summary

_warned: set[str] = set()  # each warning is shown once in a kernel


def check_namespace(
    namespace: dict[str, Any], questions: Iterable[object], set_up_in: Path, *, full: bool
) -> None:
    # Notebooks show terminal colours, whereas Rich's own mode for them puts each line in a box.
    console = Console(force_jupyter=False, force_terminal="ipykernel" in sys.modules or None)
    cells = [str(cell) for cell in namespace.get("_ih", ())]  # `In`, by a name that students do not reuse
    try:
        if name := _master_name(Path.cwd()) or _master_name(set_up_in):
            print_line(f"To test this master as it is saved, run: pytest assignments/{name}", "dim", console)
            return
        assignment = find_released(Path.cwd(), set_up_in)
        # `check(rmse)`, without the quotes, means the same.
        selection = select_questions(assignment, (getattr(each, "__name__", each) for each in questions))
        result = _judge(assignment, namespace, cells, selection)
    except AutograderError as error:
        print_line(str(error), "red", console)
        return
    print_summary(assignment, result, selection, console, whole=full)
    for warning in describe_differences(assignment, "\n".join(cells)):
        if warning not in _warned:
            _warned.add(warning)
            print_line(f"Warning: {warning}", "yellow", console)


def _master_name(folder: Path) -> str:
    """The assignment's name, if this is one of its two folders in a course, where its author works."""
    is_in_course = folder.parent.name in ("assignments", "reference") and not is_released(folder)
    master = folder.parent.parent / "reference" / folder.name / NOTEBOOK
    return folder.name if is_in_course and master.is_file() else ""


def _judge(
    assignment: Assignment, namespace: dict[str, Any], cells: list[str], selection: Selection
) -> Result:

    for question in () if selection.is_all else (*selection.tested, *selection.manual):
        figures.current().end_question(question)
    result = Result(Status.GRADED)
    if selection.public:
        questions = None if selection.is_all else selection.public
        with as_in_grading():
            result = judge_namespace(assignment, namespace, questions, cells)
    notes = [*result.notes, *_forbidden_in_cells(assignment, cells, selection), *_stale_modules(assignment)]
    # A kernel never sees Markdown cells. On Colab the file in the folder is the starter, and tells nothing.
    with suppress(InputError):
        work = find_work(assignment, None) if selection.manual else None
        if work and not is_untouched(assignment, work.path.name, work.files[work.path.name]):
            result = replace(result, manual=manual_answers(assignment, work))
            notes.append(
                f"Answers that are marked by hand are from {describe_file(work.path.name, work.saved)}."
            )
    return replace(result, notes=tuple(notes))


def _forbidden_in_cells(assignment: Assignment, cells: list[str], selection: Selection) -> Iterator[str]:
    """The cells that made a variable ran unwatched, so only their text can tell of a forbidden call."""
    variables = [
        name
        for each in assignment.outline().questions
        if each.id in selection.public
        for name in each.variables
    ]
    for variable in variables:
        binds = re.compile(rf"^[^#\n=]*\b{re.escape(variable)}\b[^#\n=]*=(?!=)", re.MULTILINE)
        cell = re.sub(r"#.*", "", next(filter(binds.search, reversed(cells)), ""))
        for name in assignment.config.packages.forbidden:
            if re.search(rf"\b{re.escape(name.rpartition('.')[2])}\s*[(.]", cell):
                yield (
                    f"The cell that sets {variable} seems to use {name}, which is forbidden. That can cost "
                    "the question in grading. To be sure, save and run `autograder check` in a terminal."
                )


def _stale_modules(assignment: Assignment) -> Iterator[str]:
    """A module is imported once, so a kernel does not see what was saved in it since."""
    for module in filter(None, map(sys.modules.get, assignment.outline().modules)):
        values = list(vars(module).values())
        values += [member for kind in values if isinstance(kind, type) for member in vars(kind).values()]
        loaded = {value.__code__ for value in values if isinstance(value, FunctionType)}
        path = Path(module.__file__ or "")
        try:
            saved = set(_code_within(compile(path.read_bytes(), path, "exec", dont_inherit=True)))
        except (OSError, SyntaxError, ValueError):
            saved = set()
        if any(code.co_filename == str(path) and code not in saved for code in loaded):
            yield f"{path.name} has changed since it was imported. Restart the kernel, or use %autoreload."


def _code_within(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _code_within(constant)
