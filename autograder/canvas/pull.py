"""Brings Canvas's roster, groups, due dates and attempts into the ledger."""

from pathlib import Path

from autograder.canvas.address import read_address, read_token, remember_address
from autograder.canvas.client import Canvas, connect
from autograder.canvas.records import Attachment, Group, Submission, CanvasUser
from autograder.course.policy import Policy
from autograder.gradebook import decisions
from autograder.gradebook.facts import LMS, Terms
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.receiving import receive
from autograder.gradebook.store import open_store
from autograder.intake import Delivery, Download, FoundStudent, Student
from autograder.intake.files import File
from autograder.intake.keys import with_safe_keys
from autograder.intake.lms import canvas as canvas_files
from autograder.intake.lms.deliveries import assemble
from autograder.intake.unpacking import MOST_ARCHIVE_BYTES
from autograder.limits import MEGABYTE
from autograder.reports.wording import count

_CACHE = ".canvas"  # each file is fetched once, however often the class is pulled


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
            found = [
                _found(canvas, users[id], groups.get(id), submission, out / _CACHE)
                for id, submission in submissions.items()
            ]
        remember_address(store, address)
        if not (attempts := sum(len(each.deliveries) for each in found)):
            return f"Nobody has handed in {assignment.name} yet.", False
        ledger = Ledger(store)
        download = assemble(canvas_files.LMS, with_safe_keys(found))
        receive(ledger, Download(download.format, download.students, download.set_aside), "Canvas", author)
        keys = {person.student.account: key for key, person in ledger.people.by_key.items()}
        terms = {keys[account(id)]: _terms(submission, policy) for id, submission in submissions.items()}
        decisions.set_terms(ledger, LMS, terms, author)
    return f"{assignment.name}: {count(len(found), 'student')}, {count(attempts, 'attempt')}.", True


def account(user: int) -> str:
    return f"{canvas_files.LMS}:{user}"


def _found(
    canvas: Canvas, user: CanvasUser, group: Group | None, submission: Submission, cache: Path
) -> FoundStudent:
    headed = {
        "ID": user.id,
        "SIS User ID": user.sis_user_id,
        "SIS Login ID": user.login_id,
        "Email": user.email,
    }
    ids = tuple((heading, str(value)) for heading, value in headed.items() if value)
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
