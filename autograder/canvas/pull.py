"""Brings Canvas's roster, groups, due dates and attempts into the ledger."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from autograder.canvas.address import read_address, read_token, remember_address
from autograder.canvas.client import Canvas, connect
from autograder.canvas.groups import with_shared_work_only
from autograder.canvas.memory import remember_pull
from autograder.canvas.records import Attachment, CanvasUser, Group, Submission
from autograder.course.policy import Policy
from autograder.files import write_whole
from autograder.gradebook import decisions
from autograder.gradebook.facts import LMS, Terms
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.receiving import receive
from autograder.gradebook.records import ROSTER
from autograder.gradebook.store import open_store
from autograder.intake import Delivery, FoundStudent, Student
from autograder.intake.files import File
from autograder.intake.keys import with_safe_keys
from autograder.intake.lms import canvas as canvas_files
from autograder.intake.lms.deliveries import assemble
from autograder.intake.unpacking import MOST_ARCHIVE_BYTES
from autograder.limits import MEGABYTE
from autograder.reports.spreadsheet import csv_bytes, inert_cell
from autograder.reports.wording import count

_CACHE = ".canvas"  # each file is fetched once, however often the class is pulled
_ID_HEADINGS = ("ID", "SIS User ID", "SIS Login ID", "Email")


def pull(out: Path, url: str, policy: Policy, author: str) -> tuple[str, bool]:
    """Returns a line to show, and whether there is work to grade."""
    token = read_token()
    out.mkdir(parents=True, exist_ok=True)
    with open_store(out, create=True) as store:
        address = read_address(store, url)
        with connect(address, token) as canvas:
            assignment = canvas.assignment()
            users, groups = canvas.students(), canvas.groups(assignment.group_category_id)
            # A student to whom the assignment is not given has no submission.
            submissions = {
                k: v for k, v in sorted(canvas.submissions("submission_history").items()) if k in users
            }
            found = with_shared_work_only(
                [
                    _found(canvas, users[id], groups.get(id), submission, out / _CACHE)
                    for id, submission in submissions.items()
                ]
            )
        remember_address(store, address)
        if not (attempts := sum(len(each.deliveries) for each in found)):
            return f"Nobody has handed in {assignment.name} yet.", False
        ledger = Ledger(store)
        if policy.groups and assignment.group_category_id is None:
            found = _with_known_groups(found, ledger)
        download = assemble(canvas_files.LMS, with_safe_keys(found))
        receive(ledger, download, canvas_files.LMS, author, is_scheduled=True)
        write_whole(out / ROSTER, _roster([users[id] for id in submissions], found))
        keys = {person.student.account: key for key, person in ledger.people.by_key.items()}
        terms = {keys[account(id)]: _terms(submission, policy) for id, submission in submissions.items()}
        decisions.set_terms(ledger, LMS, terms, author)
        remember_pull(store, submissions)
    return f"{assignment.name}: {count(len(found), 'student')}, {count(attempts, 'attempt')}.", True


def account(user: int) -> str:
    return f"{canvas_files.LMS}:{user}"


def _with_known_groups(students: Sequence[FoundStudent], ledger: Ledger) -> list[FoundStudent]:
    """For groups that staff's own roster gave, and that Canvas knows nothing of."""
    known = {person.student.account: person.student.group for person in ledger.people.by_key.values()}
    return [
        replace(each, student=structs.replace(each.student, group=known.get(each.student.account, "")))
        for each in students
    ]


def _roster(users: Sequence[CanvasUser], students: Sequence[FoundStudent]) -> bytes:
    """Laid out as Canvas's gradebook, so that a zip or a correction graded later meets the same class."""
    rows = [["Student", *_ID_HEADINGS, "Section", "Group"]]
    for user, found in zip(users, students, strict=True):
        cells = [user.sortable_name or user.name, *_ids(user), "", found.student.group]
        rows.append(list(map(inert_cell, cells)))
    return csv_bytes(rows)


def _ids(user: CanvasUser) -> list[str]:
    return [str(user.id), user.sis_user_id or "", user.login_id or "", user.email or ""]


def _found(
    canvas: Canvas, user: CanvasUser, group: Group | None, submission: Submission, cache: Path
) -> FoundStudent:
    ids = tuple((heading, value) for heading, value in zip(_ID_HEADINGS, _ids(user), strict=True) if value)
    student = Student(
        canvas_files.key(user.sortable_name or user.name, str(user.id)),
        user.name,
        tuple(dict.fromkeys(value for _, value in ids)),
        group.name if group else "",
        account(user.id),
        roster_ids=ids,
    )
    versions = {
        one.submitted_at: one for one in [*submission.submission_history, submission] if one.submitted_at
    }
    deliveries = tuple(
        Delivery(
            [_file(canvas, attachment, cache) for attachment in version.attachments],
            f"Canvas, {when:%Y-%m-%d %H:%M:%S}, file {serial}",
            when,
            serial=serial,
        )
        for when, version in versions.items()
        if (serial := max((attachment.id for attachment in version.attachments), default=0))
    )
    doubts = []
    if submission.submitted_at and not submission.attachments:
        doubts.append("Their last submission in Canvas is a text or a link, and not a file.")
    if any(not attachment.url for attachment in submission.attachments):
        doubts.append("A file of their last submission is locked in Canvas, and could not be fetched.")
    return FoundStudent(student, deliveries, doubts=tuple(doubts), group_work=group is not None)


def _file(canvas: Canvas, attachment: Attachment, cache: Path) -> File:
    name = attachment.display_name.replace("/", "_").replace("\\", "_").lstrip(".") or str(attachment.id)
    path = cache / str(attachment.id)
    if (attachment.size or 0) > MOST_ARCHIVE_BYTES:
        return File(name, refusal=f"larger than {MOST_ARCHIVE_BYTES // MEGABYTE} MB")
    if not path.is_file():
        if not attachment.url:
            return File(name, refusal="locked in Canvas")
        canvas.download(attachment, path)
    return File(name, path.stat().st_size, path.read_bytes)


def _terms(submission: Submission, policy: Policy) -> Terms:
    attempts = (
        policy.attempts + submission.extra_attempts if policy.attempts and submission.extra_attempts else None
    )
    return Terms(submission.cached_due_date, attempts=attempts, excused=bool(submission.excused))
