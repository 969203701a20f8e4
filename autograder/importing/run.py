"""The steps of an import, from a notebook to an assignment and a report."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.authoring.new import require_free_name
from autograder.course.syntax import Import, line_range
from autograder.errors import AssignmentError, HostError, InputError, Unreadable
from autograder.files import write_tree
from autograder.importing.conversion import convert
from autograder.importing.first_run import FailedStatement, run_once
from autograder.importing.graded_run import grade_solution, repeated_solutions, what_stops_release
from autograder.importing.history import Step, steps_of_cell, steps_of_code
from autograder.importing.layout import Imported
from autograder.importing.marks import as_part, respell_marks, without_running
from autograder.importing.master import (
    keep_what_cells_need,
    remove_other_grader,
    remove_unused_nose,
    respell_numpy_aliases,
    with_seeding,
)
from autograder.importing.nbgrader_source import is_nbgrader, read_nbgrader
from autograder.importing.original import MasterCell, Original, OriginalQuestion
from autograder.importing.otter_master import read_otter
from autograder.importing.pytest_files import ConvertedTest
from autograder.importing.report import REPORT, full_report, summary
from autograder.importing.support_files import SupportFiles
from autograder.submission.notebook import field, read_notebook


def import_notebook(path: Path, name: str, course: Path) -> str:
    """Writes `assignments/NAME` and `reference/NAME`, and gives the report. It runs the notebook's code."""
    require_free_name(course, name)
    original = _read(path)
    respell_marks(path, original)
    remove_other_grader(original)
    respell_numpy_aliases(original)
    files = SupportFiles(path, original)
    imported = Imported(name, original, files, list(_converted_tests(original, files)))
    if original.tool == "nbgrader":
        staying = {text for test in imported.tests for code in test.code for text in code.staying}
        keep_what_cells_need(original, staying, files.modules)
    remove_unused_nose(original)
    blockers = _run_solution(imported)
    with TemporaryDirectory(prefix="autograder-") as scratch:
        draft = Path(scratch).resolve()
        folder = imported.write(draft)
        if repeats := repeated_solutions(folder):
            imported.accepted_repeats = [each.key for each in repeats]
            imported.write(draft)
        for text in (each.text.replace(f"{draft}/", "") for each in repeats):
            original.note(0, f"{text}. The original did too, so it is under [accepted_repeats].")
        blockers += [each.replace(f"{draft}/", "") for each in what_stops_release(folder)]
        write_tree(folder, {REPORT: full_report(imported, blockers, path.name).encode()})
        _move_in(draft, course, name)
    return summary(imported, blockers)


def _read(path: Path) -> Original:
    try:
        notebook = read_notebook(str(path), path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except Unreadable as error:
        raise InputError(str(error)) from None
    language = field(notebook.metadata, str, "kernelspec", "language") or "python"
    if not language.lower().startswith("python"):
        raise InputError(f"{path} is a notebook in {language}. Only Python can be imported.")
    cells = [cell._replace(source=re.sub("\r\n?", "\n", cell.source)) for cell in notebook.cells]
    original = read_otter(path, cells)
    if not original.questions and is_nbgrader(cells):
        original = read_nbgrader(path, cells)
        answers = [cell.source for cell in original.cells if cell.is_answer and cell.kind == "code"]
        if answers and all(
            re.search(r"YOUR CODE HERE\s+raise NotImplementedError", each) for each in answers
        ):
            raise InputError(f"{path} is the students' copy, without solutions. Import the one in source/.")
    if not any(question.tests or question.manual_points is not None for question in original.questions):
        raise InputError(
            f"{path} has no graded question. Import the notebook that you give to `otter assign`, with its "
            "`# BEGIN QUESTION` cells, or the one in nbgrader's source/ folder."
        )
    return original


def _converted_tests(original: Original, files: SupportFiles) -> Iterator[ConvertedTest]:
    # By whether the test is hidden: what had run before it. A public test must not rest on hidden lines.
    steps: dict[bool, list[Step]] = {False: [], True: []}
    names: set[str] = set()
    for item in original.items:
        if isinstance(item, MasterCell):
            own = list(steps_of_cell(item))
            steps = {hidden: [*each, *own] for hidden, each in steps.items()}
            continue
        for test in item.tests:
            code = [convert(each, item.id, steps[test.hidden], files) for each in test.code]
            if not test.is_preview or any(each.uses_student or each.problem for each in code):
                yield ConvertedTest(
                    item, test, code, *_name_and_title(item, test.hidden, names, code[0].title)
                )
            ran = [step for each in test.code for step in steps_of_code(each.source)]
            for step in ran if original.tool == "nbgrader" else ():
                step.can_stay = any(step.text in t.code[0].source for t in item.tests if not t.hidden)
            if test.hidden:  # an import gives nothing away
                steps[False] = [*(step for step in ran if isinstance(step.node, Import)), *steps[False]]
            for hidden in [False] if test.is_preview else {True, test.hidden}:
                # In otter, an earlier case's name counts only if the notebook has no such name.
                steps[hidden] = [*ran, *steps[hidden]] if original.tool == "otter" else [*steps[hidden], *ran]


def _name_and_title(question: OriginalQuestion, hidden: bool, taken: set[str], title: str) -> tuple[str, str]:
    stem = (
        "_".join(["test", *re.findall("[a-z0-9]+", question.id.lower().removeprefix("test"))])
        + "_hidden" * hidden
    )
    count = next(n for n in range(1, len(taken) + 2) if f"{stem}_{n}" not in taken)
    taken.add(f"{stem}_{count}")
    is_alone = sum(test.hidden == hidden for test in question.tests) == 1
    name = stem if is_alone and count == 1 and stem not in taken else f"{stem}_{count}"
    taken.add(name)
    plain = f"{'Hidden' if hidden else 'Public'} test{'' if is_alone else f' {count}'} of {question.id}."
    # Students read a hidden test's title, so it must be one that they had.
    is_seen = not hidden or any(
        title[:20] in code.source for t in question.tests if not t.hidden for code in t.code
    )
    return name, title if title and is_seen else plain


def _run_solution(imported: Imported) -> list[str]:
    """Finishes the tests, and finds those that need a person. Gives the solution's own failures."""
    for test in imported.tests:
        if not test.problem and not any(code.uses_student for code in test.code):
            _tie_to_answer(test, imported)
    cells, tests = imported.cells(), [test for test in imported.tests if not test.problem]
    with TemporaryDirectory(prefix="autograder-") as scratch:
        folder = imported.write(Path(scratch))
        run = run_once(folder, [code for test in tests for code in test.code], imported.original.seed)
    finished = iter(run.code)
    for test in tests:
        test.code = [next(finished) for _ in test.code]
    blockers: list[str] = []
    runnable: dict[MasterCell, str] = {}
    for number, cell in enumerate(cells, 1):
        if failed := [each for each in run.failed if each.cell == number]:
            blockers += _leave_out(cell, failed, imported.original, runnable)
        if seeding := run.draws.get(number):
            cell.source = with_seeding(cell, seeding, cells[: number - 1])
            imported.original.note(
                cell.number, "It draws random numbers, so it now sets the seed of grading."
            )
    with_failures = {cell: cell.source for cell in runnable}
    for cell, source in runnable.items():
        cell.source = source
    try:
        blockers += grade_solution(imported)
    except AssignmentError as error:
        blockers.append(f"The solution could not be graded: {error}")
    for cell, source in with_failures.items():
        cell.source = source
    return blockers


def _tie_to_answer(test: ConvertedTest, imported: Imported) -> None:
    """A test of constants alone was points for everybody. It becomes points for any answer."""
    bodies = "\n".join(code.body for other in imported.tests_of(test.question) for code in other.code)
    answer = re.search(r"\bstudent\.\w+", bodies)
    if answer and not any(code.shared for code in test.code):
        code = test.code[0]
        code.body = f"assert {answer[0]} is not ...\n{code.body}"
        code.notes.append("It uses nothing of the student's, so any answer passes it.")
    else:
        test.failure = "It uses nothing of the student's, so it cannot tell answers apart."


def _leave_out(
    cell: MasterCell, failed: list[FailedStatement], original: Original, runnable: dict[MasterCell, str]
) -> list[str]:
    """Given code that fails is released, and not run. A solution that fails is the author's to mend."""
    part, lines = as_part(cell), {each.line for each in failed}
    nodes = [node for node in part.tree.body if node.lineno in lines] or part.tree.body
    if not any(part.is_marked(line_range(node)) for node in nodes):
        cell.source = without_running(cell.source, nodes)
        original.note(
            cell.number, f"This fails, so students get it and the solution skips it. {failed[0].error}"
        )
        return []
    numbers = {number for node in nodes for number in line_range(node)}
    kept = [
        line
        for n, line in enumerate(part.lines, 1)
        if n not in numbers or re.match(r"\s*# (BEGIN|END) ", line)
    ]
    runnable[cell] = "\n".join(kept)
    return [f"Cell {cell.number}: the solution fails. {failed[0].error}"]


def _move_in(draft: Path, course: Path, name: str) -> None:
    """Both folders, or neither."""
    require_free_name(course, name)
    made: list[Path] = []
    try:
        for side in ("reference", "assignments"):
            (course / side / name).mkdir(parents=True)
            made.append(course / side / name)
            shutil.copytree(draft / side / name, made[-1], dirs_exist_ok=True)
    except OSError as error:
        for folder in made:
            shutil.rmtree(folder, ignore_errors=True)
        raise HostError(f"Cannot write the assignment: {error}") from None
