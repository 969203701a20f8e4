"""One run of `autograder grade`: from a download, through the store and a grader, to the output folder."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from autograder.environment import grader_fingerprint
from autograder.errors import AssignmentError, InputError
from autograder.files import cannot_write, write_whole
from autograder.gradebook.reading import adjustments_digest
from autograder.gradebook.records import (
    EXTENSIONS,
    MARKS,
    ROSTER,
    Attempt,
    Grade,
    Gradebook,
    Receipt,
    Run,
    StudentRecord,
)
from autograder.gradebook.store import STORE, Store, open_store
from autograder.grading.gradable import Gradable
from autograder.results import Question
from autograder.workers.grader import Grader, Job

if TYPE_CHECKING:
    from autograder.reports.overview import Overview

Progress = Callable[[int, int], None]  # is told how many submissions are graded, and of how many


@dataclass(frozen=True)
class RunSummary:
    book: Gradebook
    graded: int  # submissions graded in this run; the others' results were in the store
    moved: list[tuple[Grade, Grade]]  # before and after, where points changed
    overview: "Overview"
    edited_grades: Path | None  # where a grades.csv that someone had edited is now


def grade_class(
    gradable: Gradable,
    submissions: Path | None,
    out: Path,
    *,
    roster: Path | None = None,
    whole_class: bool = False,
    reveal: bool = False,
    progress: Progress = lambda done, total: None,
) -> RunSummary:
    """Without `submissions`, regrade what the store holds."""
    _prepare(out, submissions)
    fingerprint = f"{gradable.fingerprint} {grader_fingerprint()} {gradable.sandboxed}"
    with open_store(out, write=True) as store, ExitStack() as stack:
        _claim(store, gradable, out)
        grader = cache(lambda: stack.enter_context(gradable.open_grader()))
        last = store.run
        known = last.questions if last and last.fingerprint == fingerprint else None
        if known is None:
            grader()  # its workers start in the background, so all that is slow comes after, imports too
        from autograder.gradebook.merging import take_in
        from autograder.gradebook.scoring import grade_team, teams
        from autograder.reports.folder import OutputFolder, load_templates, start_marks

        if submissions:
            take_in(store, submissions, out, roster, whole_class=whole_class)
        entries = [entry for entry in store.entries() if not entry.dropped]
        if not entries:
            raise InputError(f"{out} holds no submissions to regrade. Give SUBMISSIONS too.")
        load_templates()
        questions = grader().questions if known is None else known
        run = _describe(
            gradable, fingerprint, questions, entries, store.fact("receipt", Receipt) or Receipt()
        )

        start_marks(out, run, [entry.student.key for entry in entries])
        run = replace(run, reveal=reveal, adjustments=adjustments_digest(out))
        marks, extensions = {}, {}
        if (out / MARKS).exists() or (out / EXTENSIONS).exists():
            from autograder.gradebook.adjustments import read_extensions, read_marks

            students = [entry.student for entry in entries]
            marks, extensions = (
                read_marks(out, students, run),
                read_extensions(out, students, gradable.policy),
            )
        store.begin_run()
        if roster:
            write_whole(out / ROSTER, roster.read_bytes())

        before = {grade.student.key: grade for grade in store.grades()}
        folder, grades = OutputFolder(out, store, run), []
        for key in before.keys() - {entry.student.key for entry in entries}:
            folder.remove(key)
        backlog = _Backlog(store, fingerprint, teams(entries))
        for team in backlog.work_off(grader, progress):
            results = {upload.digest: store.result(fingerprint, upload) for upload in _uploads(team)}
            for grade in grade_team(team, results, run, gradable.policy, marks, extensions):
                result = results[grade.attempt.digest] if grade.attempt else store.result(fingerprint, None)
                folder.add(grade, result)
                grades.append(grade)

        book = Gradebook(run, tuple(sorted(grades, key=lambda grade: grade.student.key)))
        edited = folder.finish(book)
        store.finish_run(run, book.grades)
    pairs = [(before[grade.student.key], grade) for grade in book.grades if grade.student.key in before]
    moved = [(old, new) for old, new in pairs if (old.total, old.points) != (new.total, new.points)]
    return RunSummary(book, len(backlog.uploads), moved, folder.report.overview, edited)


class _Backlog:
    """The uploads that have no result yet, and the teams that wait for each."""

    def __init__(self, store: Store, fingerprint: str, teams: list[list[StudentRecord]]) -> None:
        self._store, self._fingerprint, self._teams = store, fingerprint, teams
        self.uploads: dict[str, Attempt] = {}
        self._waiting: dict[str, set[int]] = defaultdict(set)
        self._needs: list[set[str]] = [set() for _ in teams]
        graded = store.graded(fingerprint)
        for index, team in enumerate(teams):
            for upload in _uploads(team):
                if not upload.unreadable and upload.digest not in graded:
                    self.uploads[upload.digest] = upload
                    self._waiting[upload.digest].add(index)
                    self._needs[index].add(upload.digest)

    def work_off(self, grader: Callable[[], Grader], progress: Progress) -> Iterator[list[StudentRecord]]:
        """Each team once its results are in the store, so that its pages are written as grading goes on."""
        ready = [team for team, needs in zip(self._teams, self._needs, strict=True) if not needs]
        if self.uploads:
            progress(0, len(self.uploads))
            works = ((digest, Job(self._store.files(upload))) for digest, upload in self.uploads.items())
            for done, (digest, result) in enumerate(grader().grade(works), 1):
                self._store.add_result(self._fingerprint, digest, result)
                progress(done, len(self.uploads))
                for index in self._waiting[digest]:
                    self._needs[index].remove(digest)
                    if not self._needs[index]:
                        yield self._teams[index]
        yield from ready


def _uploads(team: Sequence[StudentRecord]) -> list[Attempt]:
    return [upload for entry in team for upload in entry.attempts]


def _prepare(out: Path, submissions: Path | None) -> None:
    if submissions is None and not (out / STORE).is_file():
        raise InputError(f"{out} holds no submissions to regrade. Give SUBMISSIONS too.")
    if submissions and not submissions.exists():
        raise InputError(f"{submissions} does not exist.")
    if submissions and submissions.resolve() == out.resolve():
        raise InputError("The output needs a folder of its own: --out names the submissions themselves.")
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. --out takes a folder.")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_write(out, error.strerror or str(error)) from None


def _claim(store: Store, gradable: Gradable, out: Path) -> None:
    """Keep two assignments out of one folder, while letting either the name or the title change."""
    name, title = store.fact("assignment", tuple[str, str]) or (gradable.name, gradable.title)
    if name != gradable.name and title != gradable.title:
        raise InputError(f"{out} holds the grades of {name} ({title}). Give {gradable.name} its own --out.")
    store.set_fact("assignment", [gradable.name, gradable.title])


def _describe(
    gradable: Gradable,
    fingerprint: str,
    questions: tuple[Question, ...],
    entries: list[StudentRecord],
    receipt: Receipt,
) -> Run:
    for name in gradable.manual:
        if not name.strip() or name in [question.id for question in questions]:
            raise AssignmentError(f"The question {name!r} under [manual] needs a name that no test uses.")
    notices = [*gradable.caveats, *receipt.notices]
    if not gradable.sandboxed:
        notices.append("Graded with --no-sandbox: student code could read the tests and change any file.")
    uploads = _uploads(entries)
    dated = any(upload.submitted for upload in uploads)
    if gradable.policy.penalises and dated and gradable.policy.due is None:
        notices.append("The policy has a late penalty but no `due`, so nobody is late by the day.")
    if gradable.policy.penalises and not dated and not any(upload.marked_late for upload in uploads):
        notices.append("The download gives no dates and marks nobody late, so no penalty was applied.")
    return Run(
        gradable.name,
        gradable.title,
        fingerprint,
        questions,
        manual={name: Fraction(str(points)) for name, points in gradable.manual.items()},
        format=receipt.format,
        sandboxed=gradable.sandboxed,
        notices=tuple(notices),
        set_aside=receipt.set_aside,
        dated=dated,
        scale=gradable.scale,
    )
