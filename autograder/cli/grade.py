"""`autograder grade`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.errors import InputError
from autograder.text import printable

if TYPE_CHECKING:
    from autograder.grading.run import Progress, RunSummary


def grade(
    assignment: Annotated[Path, typer.Argument(help="A folder such as assignments/NAME, or an otter zip.")],
    out: Annotated[Path, typer.Option(help="The folder for grades.csv, report.html and feedback pages.")],
    submissions: Annotated[
        Path | None,
        typer.Argument(help="A folder, an LMS zip or one file. Leave it out to regrade what --out holds."),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Grade this many at once. By default, one a core.")
    ] = None,
    reveal: Annotated[
        bool, typer.Option("--reveal", help="Show students the inputs of hidden tests.")
    ] = False,
    roster: Annotated[
        Path | None, typer.Option(help="A class list or LMS gradebook export. Later runs remember it.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Count only this download, and none graded into --out before.")
    ] = False,
    no_sandbox: Annotated[
        bool,
        typer.Option("--no-sandbox", help="Run student code with all your rights. Only if you trust it."),
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Grade on this private Dask cluster.")
    ] = None,
) -> None:
    """Grade a class. Run it again at any time: only what changed is graded."""
    from autograder.grading.gradable import open_gradable
    from autograder.grading.run import grade_class

    if submissions is None and (roster or replace):
        raise InputError("--roster and --replace need SUBMISSIONS too.")
    private = tuple(path.resolve() for path in (submissions, out, roster) if path)
    if out.resolve().is_relative_to(assignment.resolve()):
        raise InputError("Choose an --out outside the assignment's folder, which is released to students.")
    gradable = open_gradable(assignment, private, jobs, scheduler, sandboxed=not no_sandbox)
    with _progress_bar() as progress:
        outcome = grade_class(
            gradable, submissions, out, roster=roster, whole_class=replace, reveal=reveal, progress=progress
        )
    _conclude(outcome, out)


@contextmanager
def _progress_bar() -> Iterator["Progress"]:
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich import progress
    from rich.console import Console

    columns = "{task.description}", progress.BarColumn(), progress.MofNCompleteColumn()
    with progress.Progress(
        *columns,
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=5,
    ) as bar:
        task = bar.add_task("Preparing the tests", total=None)
        yield lambda done, total: bar.update(task, description="Grading", completed=done, total=total)


def _conclude(outcome: "RunSummary", out: Path) -> None:
    from autograder.reports.folder import FEEDBACK, GRADES, REPORT
    from autograder.reports.scores import attention_lines, move_lines, score_lines
    from autograder.reports.wording import count
    from autograder.results import Status

    book = outcome.book
    lines = [*score_lines(book), *move_lines(outcome.moved), *attention_lines(outcome.overview.attention), ""]
    notices = [*outcome.overview.suspect_tests(book.run.questions), *book.run.notices]
    lines += [f"Note: {notice}" for notice in notices]
    if book.run.set_aside:
        lines.append(f"Note: {count(len(book.run.set_aside), 'file')} set aside. The report says why.")
    if outcome.edited_grades:
        lines.append(f"Note: the edited {GRADES} is now {outcome.edited_grades}. Put marks in marks.csv.")
    lines += [
        f"Graded {count(outcome.graded, 'new or changed submission')}.",
        f"  Grades    {out / GRADES}",
        f"  Report    {out / REPORT}",
        f"  Feedback  {out / FEEDBACK}",
    ]
    encoding = sys.stdout.encoding
    print(printable("\n".join(lines)).encode(encoding, "backslashreplace").decode(encoding))
    if faults := sum(grade.status is Status.FAULT and grade.total is None for grade in book.grades):
        print(f"error: a grader fault left {count(faults, 'student')} without a grade.", file=sys.stderr)
        raise typer.Exit(1)
