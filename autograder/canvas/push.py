"""Sends grades and feedback pages to Canvas, once staff have seen what that changes."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

from autograder.canvas.address import read_address, read_token
from autograder.canvas.client import Canvas, CanvasError, connect
from autograder.canvas.memory import CanvasMemory, read_memory, remember_push
from autograder.canvas.plan import (
    CanvasState,
    Update,
    describe,
    feedback_name,
    has_feedback,
    plan_push,
    same_score,
)
from autograder.gradebook.store import Store, one_run, open_store
from autograder.grading.present import present_gradebook
from autograder.reports.folder import FEEDBACK
from autograder.reports.wording import count
from autograder.results import to_json

_COMMENT = "Your feedback is in the attached page."


def push(
    out: Path,
    show: Callable[[str], None],
    agree: Callable[[str], bool],
    *,
    scale: bool | None,
    overwrite: bool,
) -> None:
    """`agree` is given a code that stands for just the changes that were shown."""
    token, book = read_token(), present_gradebook(out)
    pages = {g.student.key: (out / FEEDBACK / f"{g.student.key}.html").read_bytes() for g in book.grades}
    with open_store(out, write=True) as store, connect(read_address(store), token) as canvas:
        assignment = canvas.assignment()
        groups = canvas.groups(assignment.group_category_id)
        state = CanvasState(
            assignment, canvas.late_policy(), canvas.submissions("submission_comments"), groups
        )
        memory = read_memory(store)
        names = {key: feedback_name(page) for key, page in pages.items()}
        updates = plan_push(book, names, state, memory, scale=scale, overwrite=overwrite)
        show("\n".join(describe(updates, book, state)))
        changing = [update for update in updates if update.changes]
        if not changing or not agree(sha256(to_json(changing)).hexdigest()[:12]):
            return
        with one_run(out):  # two pushes at once would each leave a comment
            _record(store, memory, changing, state)
            sent, skipped, refused = [], [], []
            for update in changing:
                try:
                    if _send(canvas, update, pages[update.key], state):
                        sent.append(update)
                    else:
                        skipped.append(update.key)
                except CanvasError as error:
                    if not error.is_refusal:
                        raise
                    canvas.assignment()  # raises if it is the token that is refused, and not this student
                    refused.append(f"  {update.key}: {error.problem}")
            _record(store, memory, sent, state, done=True)
    show(f"Updated {count(len(sent), 'student')}.")
    if skipped:
        show(f"These changed in Canvas meanwhile, and stayed back: {', '.join(skipped)}")
    if refused:
        cause = "as it does in a closed grading period or outside the grader's sections"
        raise CanvasError("\n".join([f"Canvas refused {count(len(refused), 'student')}, {cause}:", *refused]))


def _record(
    store: Store, memory: CanvasMemory, updates: list[Update], canvas: CanvasState, *, done: bool = False
) -> None:
    """Until a push has ended, Canvas may hold the old score or the new, and both are ours."""
    for update in updates:
        if update.score is not None:
            earlier = [] if done else memory.scores.get(update.user, [])
            memory.scores[update.user] = list({*earlier, update.score})
        if update.clears_lateness:
            memory.cleared[update.user] = canvas.submissions[update.user].submitted_at
    remember_push(store, memory)


def _send(canvas: Canvas, update: Update, page: bytes, planned: CanvasState) -> bool:
    """Looks again first, as the question may have waited long for its answer."""
    group = None if planned.assignment.grade_group_students_individually else planned.groups.get(update.user)
    members = [
        user for user, theirs in planned.groups.items() if theirs is group and user in planned.submissions
    ]
    present = {user: canvas.submission(user) for user in members or [update.user]}
    for user, submission in present.items():
        before = planned.submissions[user]
        expected = before.entered_score, update.score
        if (submission.submitted_at, submission.excused) != (before.submitted_at, before.excused):
            return False
        if update.score is not None and not any(same_score(submission.entered_score, s) for s in expected):
            return False
    fields: dict[str, object] = {}
    if update.changes_score or update.regrades:
        # Without the second, a grading scheme whose grades are numbers would take the score for one of them.
        fields |= {"submission[posted_grade]": f"{update.score:.2f}", "prefer_points_over_scheme": "true"}
    if update.clears_lateness:
        fields["submission[late_policy_status]"] = "none"
    if update.feedback and not has_feedback(present[update.user], update.feedback):
        fields["comment[file_ids][]"] = canvas.upload(update.user, update.feedback, page)
        fields |= {"comment[text_comment]": _COMMENT, "comment[group_comment]": "false"}
    if fields:
        canvas.update(update.user, fields)
    return True
