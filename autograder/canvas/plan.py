"""Works out what a push would change in Canvas, and what must stay back. Pure."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from hashlib import sha256

from msgspec import Struct
from msgspec.structs import replace

from autograder.canvas.memory import CanvasMemory
from autograder.canvas.pull import account
from autograder.canvas.records import CanvasAssignment, Group, LatePolicy, Submission
from autograder.errors import InputError
from autograder.exports.grades import rounded
from autograder.gradebook.records import Grade, Gradebook
from autograder.reports.wording import count, points

FEEDBACK_PREFIX = "feedback-"


@dataclass(frozen=True)
class CanvasState:
    assignment: CanvasAssignment
    late_policy: LatePolicy
    submissions: Mapping[int, Submission]
    groups: Mapping[int, Group]


class Update(Struct, frozen=True):
    """What one student is to get. With `held`, nothing."""

    key: str
    user: int = 0
    before: float | None = None
    score: float | None = None
    feedback: str = ""  # the name of the page's file, if Canvas lacks that page
    clears_lateness: bool = False
    regrades: bool = False  # the score stays, but Canvas has it for an earlier attempt
    held: str = ""

    @property
    def changes_score(self) -> bool:
        return self.score is not None and not same_score(self.score, self.before)

    @property
    def changes(self) -> bool:
        return not self.held and any([self.changes_score, self.regrades, self.feedback, self.clears_lateness])


def same_score(one: float | None, other: float | None) -> bool:
    return one == other if one is None or other is None else abs(one - other) < 0.005


def feedback_name(page: bytes) -> str:
    """It tells a later push that this very page has arrived."""
    return f"{FEEDBACK_PREFIX}{sha256(page).hexdigest()[:10]}.html"


def has_feedback(submission: Submission, name: str) -> bool:
    files = (file.display_name for comment in submission.submission_comments for file in comment.attachments)
    ours = [file for file in files if file.startswith(FEEDBACK_PREFIX)]
    return bool(ours) and ours[-1].startswith(name.removesuffix(".html"))  # Canvas may add `-1`


def plan_push(
    book: Gradebook,
    pages: Mapping[str, str],
    canvas: CanvasState,
    memory: CanvasMemory,
    *,
    scale: bool | None,
    overwrite: bool,
) -> list[Update]:
    """`pages` are the names of the feedback files by student."""
    factor = _factor(book, canvas.assignment, scale)
    penalises = bool(book.run.policy and book.run.policy.penalises)
    submissions = {account(user): submission for user, submission in canvas.submissions.items()}
    updates = []
    for grade in book.grades:
        key, submission = grade.student.key, submissions.get(grade.student.account)
        if submission is None:
            updates.append(Update(key, held="not in this Canvas assignment"))
            continue
        score = None if grade.total is None else rounded(grade.total * factor)
        update = Update(
            key,
            submission.user_id,
            submission.entered_score,
            score,
            "" if has_feedback(submission, pages[key]) else pages[key],
            score is not None and submission.late and (penalises or _is_spared(grade, canvas.late_policy)),
            score is not None and submission.grade_matches_current_submission is False,
        )
        held = _doubt(grade, submission, memory)
        if not (held or overwrite) and _was_set_by_hand(update, submission, canvas.late_policy, memory):
            held = f"somebody set {update.before:g} in Canvas, and we have {score:g}; --overwrite replaces it"
        if not (held or overwrite) and _disputes_lateness(update, grade, submission, memory):
            held = (
                f"somebody set the late status to {submission.late_policy_status!r} in Canvas. Follow that "
                "with a row in extensions.csv or `decide time`; --overwrite sends our grade as it is"
            )
        updates.append(replace(update, held=held))
    return updates if canvas.assignment.grade_group_students_individually else _by_group(updates, canvas)


def describe(updates: list[Update], book: Gradebook, canvas: CanvasState) -> Iterator[str]:
    changing = [update for update in updates if update.changes]
    yield f"{canvas.assignment.name}: {count(len(changing), 'student')} to update."
    for update in changing:
        before = "no grade" if update.before is None else f"{update.before:g}"
        parts = [f"{before} -> {update.score:g}"] if update.changes_score else []
        parts += [f"{before} for the new attempt too"] * (update.regrades and not update.changes_score)
        parts += ["new feedback"] * bool(update.feedback) + ["no total yet"] * (update.score is None)
        parts += ["no longer marked late, as our grade allows for that"] * update.clears_lateness
        yield f"  {update.key}: {', '.join(parts)}"
    if held := [update for update in updates if update.held]:
        yield "Staying back:"
        yield from (f"  {update.key}: {update.held}" for update in held)
    if not changing:
        return
    if canvas.late_policy.late_submission_deduction_enabled and not (
        book.run.policy and book.run.policy.penalises
    ):
        yield "Our grades have no late penalty. Canvas will deduct its own."
    posted = sum(bool(canvas.submissions[update.user].posted_at) for update in changing)
    if not canvas.assignment.post_manually:
        yield "Students will see these grades and their feedback at once."
    elif posted:
        yield f"{count(posted, 'student')} with posted grades will see this at once; the rest will not."
    else:
        yield "Students will see nothing until you post the grades in Canvas."


def _factor(book: Gradebook, assignment: CanvasAssignment, scale: bool | None) -> Fraction:
    if not assignment.published:
        raise InputError(f"{assignment.name} is not published in Canvas, so it takes no grades.")
    if assignment.grading_type in ("pass_fail", "not_graded", "gpa_scale"):
        raise InputError(f"Canvas shows {assignment.name} as {assignment.grading_type}. Set it to points.")
    if assignment.anonymous_grading or assignment.moderated_grading:
        raise InputError("Grades cannot be pushed to an anonymous or moderated assignment.")
    theirs, ours = Fraction(str(assignment.points_possible or 0)), book.run.possible
    if scale is None and not same_score(float(theirs), float(ours)):
        raise InputError(
            f"{assignment.name} is out of {points(theirs)} in Canvas and {points(ours)} here. "
            "Give --scale to convert, or --no-scale to send the points as they are."
        )
    return theirs / ours if scale and ours else Fraction(1)


def _doubt(grade: Grade, submission: Submission, memory: CanvasMemory) -> str:
    if submission.excused or grade.excused:
        return "excused"
    if not memory.is_current(submission):
        return "Canvas has an attempt or a due date that is not known here: pull again"
    if grade.doubts:
        return " ".join(grade.doubts)
    if grade.total is None and grade.raw is None:
        return grade.why_blank
    return ""


def _is_spared(grade: Grade, policy: LatePolicy) -> bool:
    """Canvas deducts by the last attempt and its own due date, though the attempt that counts was in time."""
    is_known = grade.due and grade.attempt and grade.attempt.submitted
    return policy.late_submission_deduction_enabled and bool(is_known) and grade.days_late == 0


def _disputes_lateness(update: Update, grade: Grade, submission: Submission, memory: CanvasMemory) -> bool:
    """A grader in Canvas has waived a penalty that we deduct, or imposed one that we would clear."""
    status = submission.late_policy_status
    if status == "late":
        return update.clears_lateness and not grade.late_penalty
    is_ours = status == "none" and memory.cleared.get(update.user) == submission.submitted_at
    return status in ("none", "extended") and not is_ours and bool(grade.late_penalty)


def _was_set_by_hand(
    update: Update, submission: Submission, policy: LatePolicy, memory: CanvasMemory
) -> bool:
    if update.before is None or not update.changes_score:
        return False
    if policy.missing_submission_deduction_enabled and submission.grader_id is None:
        return False
    return not any(same_score(update.before, ours) for ours in memory.scores.get(update.user, ()))


def _by_group(updates: list[Update], canvas: CanvasState) -> list[Update]:
    """Canvas gives one member's grade to all, so a group goes together or not at all."""
    by_user = {update.user: update for update in updates}
    members = defaultdict(list)
    for user in canvas.groups.keys() & canvas.submissions.keys():
        members[canvas.groups[user].id].append(user)
    objections = {}
    for id, users in members.items():
        theirs = [by_user.get(user) for user in users if not canvas.submissions[user].excused]
        if len({"held" if update is None or update.held else update.score for update in theirs}) > 1:
            objections[id] = "its members do not all have one settled grade, and Canvas would give one to all"
        elif len(theirs) < len(users) and any(update and update.clears_lateness for update in theirs):
            objections[id] = "clearing its late status would end a member's being excused"
    return [
        replace(update, held=f"{group.name}: {objections[group.id]}. Have Canvas grade them individually")
        if not update.held and (group := canvas.groups.get(update.user)) and group.id in objections
        else update
        for update in updates
    ]
