"""Pairs each row of an LMS's gradebook with a student's grade, and finds the rows that must be left out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from autograder.course.policy import Policy
from autograder.errors import InputError
from autograder.gradebook.records import Grade, Gradebook, instant
from autograder.intake import Roster, Student, WorksheetRow
from autograder.intake.lms import canvas, moodle
from autograder.intake.matching import match
from autograder.intake.roster import Enrolment
from autograder.results import Status
from autograder.submission.code import code_stem


@dataclass(frozen=True)
class StudentRow:
    """One student, as a row of the LMS's gradebook, as a grade of ours, or as both."""

    person: Enrolment | None
    grade: Grade | None
    held: str = ""  # why no number may be sent for them, not even a zero

    @property
    def label(self) -> str:
        if self.grade and (self.has_work or not self.person):
            return self.grade.student.key
        assert self.person
        return self.person.name or next((text for _, text in self.person.headed_ids), self.person.account)

    @property
    def has_work(self) -> bool:
        return self.grade is not None and _has_work(self.grade)

    @property
    def is_final(self) -> bool:
        return self.grade is not None and self.grade.total is not None and not self.held

    @property
    def canvas_group(self) -> str:
        """The name that Canvas put on their work in place of their own, as it does a group's."""
        if not self.grade or not self.grade.attempts or not self.grade.student.account.startswith(canvas.LMS):
            return ""
        name, _, user = self.grade.student.key.rpartition("_")
        if not self.person or self.person.account != f"{canvas.LMS}:{user}":
            return ""
        return "" if canvas.is_persons_name(name, self.person.name) else name


def without_sheet(book: Gradebook) -> list[StudentRow]:
    return [StudentRow(None, grade, _doubt(grade)) for grade in book.grades]


def pair(book: Gradebook, sheet: Roster) -> list[StudentRow]:
    """The sheet's people in its order, then those with work or a mark who are matched to none of them."""
    present = [grade for grade in book.grades if _has_work(grade)]
    missing = [grade for grade in book.grades if not _has_work(grade)]
    matches = match([grade.student for grade in present], sheet)
    if present and not matches.sure:
        raise InputError(
            f"None of the students is matched to a row of {sheet.table.path}. Check that it is this class's "
            "(in Moodle, this assignment's), or grade again with it as --roster."
        )
    grades = {at: missing[n] for n, at in match([grade.student for grade in missing], sheet).sure.items()}
    grades |= {at: present[number] for number, at in matches.sure.items()}
    rows = [
        StudentRow(person, grades.get(at), _doubt(grades.get(at))) for at, person in enumerate(sheet.people)
    ]
    for number, grade in enumerate(present):
        if rivals := matches.doubtful.get(number):
            doubt = "fits several rows" if len(rivals) > 1 else "fits the same row as another submission"
            rows.append(StudentRow(None, grade, f"{doubt} of the gradebook"))
        elif number not in matches.sure:
            rows.append(StudentRow(None, grade, "not in the gradebook"))
    return rows


def hold(rows: Iterable[StudentRow], reasons: Iterable[str]) -> list[StudentRow]:
    """Each row with its reason, unless it is held already."""
    return [replace(row, held=row.held or reason) for row, reason in zip(rows, reasons, strict=True)]


def groups_of(rows: Sequence[StudentRow], lms: str) -> list[list[StudentRow]]:
    """For each row, all whom the LMS takes for its group, itself included."""
    groups: dict[object, list[StudentRow]] = defaultdict(list)
    found = []
    for number, row in enumerate(rows):
        name = row.grade.student.group if row.grade else ""
        if lms == moodle.LMS and row.person and row.person.group:
            name = row.person.group
        group = groups[name or row.canvas_group or number]
        group.append(row)
        found.append(group)
    return found


def uneven_canvas_groups(rows: Sequence[StudentRow]) -> list[str]:
    """Canvas gives the last grade that it imports for any member of a group to all of them."""
    reasons = []
    for group in groups_of(rows, canvas.LMS):
        grades = [row.grade for row in group if row.grade and not row.grade.excused]
        totals = {None if grade.doubts else grade.total for grade in grades}
        reasons.append(
            "Members of one group have different totals, and Canvas would give one's to all. Make them "
            "equal, or turn on 'Assign grades to each student individually' there and add --individually."
            if len(totals) > 1
            else ""
        )
    return reasons


def unseen_in_moodle(rows: Sequence[StudentRow], graded_with: Roster | None, policy: Policy) -> list[str]:
    """For each row, what this worksheet says that the roster it was graded with did not."""
    before = {person.account: person.work for person in graded_with.people} if graded_with else {}
    reasons = []
    for row in rows:
        news = ""
        if row.person and row.person.work and row.grade and row.grade.attempts:
            news = _news(before.get(row.person.account), row.person.work, row.grade, policy)
        reasons.append(news and f"{news} in Moodle. Grade a new download, with this worksheet as --roster.")
    return reasons


def doubts_about_zero(rows: Sequence[StudentRow], book: Gradebook, sheet: Roster) -> list[str]:
    """For each row with no work, why it may be wrong to call it missing."""
    unclaimed = next(filter(None, (_unclaimed(row, sheet) for row in rows)), "")
    files = [Student(path, ids=(code_stem(path),)) for path, _ in book.run.set_aside]
    matches = match(files, sheet)
    owners = {at: files[n].key for n, fits in matches.doubtful.items() for at in fits}
    owners |= {at: files[number].key for number, at in matches.sure.items()}
    deadline = book.run.policy.deadline if book.run.policy else None
    reasons = []
    for at, row in enumerate(rows):
        work = row.person.work if row.person else None
        dues = [row.grade.due if row.grade else deadline, work and work.own_due(deadline)]
        if row.has_work:
            reasons.append("")
        elif work and work.state not in ("nothing", ""):
            reasons.append(f"Moodle's worksheet says {work.state}, but no download has held their work")
        elif work and not work.state and work.modified:
            reasons.append("Moodle's worksheet has a date for their work, but no download has held it")
        elif any(due and instant(due) > datetime.now(UTC).timestamp() for due in dues):
            reasons.append("their due date has not passed")
        else:
            reasons.append(f"{owners[at]} was set aside, and may be theirs" if at in owners else unclaimed)
    return reasons


def _has_work(grade: Grade) -> bool:
    """Or a mark, which stands in for it."""
    return grade.status is not Status.MISSING or grade.total is not None or any(m.scope for m in grade.marks)


def _doubt(grade: Grade | None) -> str:
    if grade and grade.excused:
        return "excused"
    return " ".join(grade.doubts) if grade else ""


def _news(old: WorksheetRow | None, new: WorksheetRow, grade: Grade, policy: Policy) -> str:
    deadline = policy.deadline
    if new.state not in ("submitted", "draft"):
        return ""
    if old and _modified(new, deadline) > _modified(old, deadline):
        return "The work has changed"
    if not old and new.state == "draft":
        return "The work is a draft"
    own_due = new.own_due(deadline)
    if grade.late_penalty and own_due and own_due != (old and old.own_due(deadline)):
        return "Their due date has changed"
    due = max(filter(None, (own_due, grade.due)), key=instant, default=None)
    is_undated = not old and grade.attempt is not None and grade.attempt.submitted is None
    is_late = due is not None and _modified(new, deadline) > instant(due)
    return "The work is late" if policy.penalises and is_undated and is_late else ""


def _modified(work: WorksheetRow, deadline: datetime | None) -> float:
    return instant(work.clock.place(work.modified, deadline)[0]) if work.modified else 0


def _unclaimed(row: StudentRow, sheet: Roster) -> str:
    """Why the row's work may be that of somebody who seems to have handed nothing in."""
    if not row.grade or not row.grade.attempts:
        return ""
    student = row.grade.student
    if row.canvas_group and not student.group:
        return (
            f"May be a partner in {student.key}, which is named like a group. Give the roster a Group column."
        )
    # An id that Canvas's own gradebook lacks is the test student's, or that of someone who has left.
    has_left = sheet.lms == canvas.LMS and student.account.startswith(canvas.LMS)
    if row.person or has_left:
        return ""
    return f"May be the one who handed in {student.key}, which is matched to no row."
