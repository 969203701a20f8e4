"""Turns a store of format 1, which kept only each student's present state, into facts."""

import re
import sqlite3

from msgspec import Raw, Struct
from msgspec.structs import replace

from autograder.gradebook.facts import AssignmentGraded, Fact, Listed, Received, Reveal
from autograder.gradebook.records import ZERO, Attempt, Grade, Run
from autograder.gradebook.summaries import Summary, summarise
from autograder.intake import Student
from autograder.results import Result, Status, from_json, to_json

OLD_TABLES = ("facts", "entries", "grades")


class _OldEntry(Struct):
    student: Student
    attempts: tuple[Attempt, ...] = ()
    replaced: tuple[Attempt, ...] = ()
    flags: tuple[str, ...] = ()
    dropped: bool = False


class _OldReceipt(Struct):
    format: str = "folder"
    notices: tuple[str, ...] = ()
    set_aside: tuple[tuple[str, str], ...] = ()


class _OldRun(Struct):
    adjustments: str = ""


class Migrated(Struct):
    """What goes into the new tables. Marks and extensions were only ever in their CSV files."""

    actions: list[list[Fact]] = []
    summaries: dict[tuple[str, str], Summary] = {}  # by fingerprint and digest
    state: dict[str, object] = {}
    published: dict[str, bytes] = {}


def read_format_1(db: sqlite3.Connection) -> Migrated:
    new, old = Migrated(), dict(db.execute("SELECT name, json FROM facts"))
    receipt = from_json(old.get("receipt", b"{}"), _OldReceipt)
    entries = [from_json(data, _OldEntry) for (data,) in db.execute("SELECT json FROM entries")]
    if replaced := tuple(Listed(entry.student, entry.replaced) for entry in entries if entry.replaced):
        new.actions.append([Received("replaced files", receipt.format, replaced, retired=True)])
    if listed := tuple(_listed(entry) for entry in entries if not entry.dropped):
        notices = tuple(notice for notice in receipt.notices if not notice.startswith("Kept from"))
        new.actions.append(
            [Received("earlier downloads", receipt.format, listed, notices, receipt.set_aside)]
        )
    for fingerprint, digest, data in db.execute("SELECT fingerprint, digest, json FROM results"):
        new.summaries[fingerprint, digest] = summarise(from_json(data, Result))
    new.state = {name: Raw(old[name]) for name in ("assignment", "running", "spreadsheets") if name in old}
    if "run" in old:
        run = from_json(old["run"], Run)
        new.actions.append([AssignmentGraded(run), Reveal(run.reveal)])
        new.state["sheets"] = from_json(old["run"], _OldRun).adjustments
        for key, data in db.execute("SELECT student, json FROM grades"):
            grade = from_json(data, Grade)
            # With the tests' points, so that the marks in marks.csv can be tied to what they were given to.
            summary = new.summaries.get((run.fingerprint, grade.attempt.digest if grade.attempt else ""))
            tested = summary.earned if summary else {}
            if grade.status is Status.UNREADABLE:
                tested = {question.id: ZERO for question in run.questions}
            new.published[key] = to_json(replace(grade, student=_safe(grade.student), tested=tested))
    return new


def _listed(entry: _OldEntry) -> Listed:
    """Format 1 shared a grade in every group, and did not order a group's work by Canvas's ids."""
    student = _safe(entry.student)
    attempts = entry.attempts if student.group else tuple(_with_serial(a, student) for a in entry.attempts)
    return Listed(student, attempts, entry.flags, group_work=bool(student.group))


def _safe(student: Student) -> Student:
    """Format 1 addressed a Moodle team's feedback by its members' numbers, which reaches other teams."""
    return (
        replace(student, return_path="")
        if student.group and student.account.startswith("Moodle")
        else student
    )


def _with_serial(attempt: Attempt, student: Student) -> Attempt:
    """Canvas's file id is still in the name, and keeps an older download from displacing this one."""
    lms, _, user = student.account.partition(":")
    found = re.search(rf"_{re.escape(user)}_(\d{{1,18}})_", attempt.source) if lms == "Canvas" else None
    return replace(attempt, serial=int(found[1])) if found else attempt
