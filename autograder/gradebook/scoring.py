"""From results to final grades: groups, the policy, and marks set by hand."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from msgspec.structs import replace

from autograder.course.policy import Policy
from autograder.gradebook.lateness import Extension, Scored, apply_policy, deadline_for
from autograder.gradebook.records import (
    TOTAL,
    Attempt,
    Grade,
    Mark,
    Run,
    ScoredAttempt,
    StudentRecord,
    instant,
)
from autograder.results import Result, Status

ZERO = Fraction(0)


def teams(entries: Iterable[StudentRecord]) -> list[list[StudentRecord]]:
    """Those who share a grade: each group, and each other student alone."""
    found = defaultdict(list)
    for entry in entries:
        found[entry.student.group, "" if entry.student.group else entry.student.key].append(entry)
    return list(found.values())


def grade_team(
    team: Sequence[StudentRecord],
    results: Mapping[str, Result],
    run: Run,
    policy: Policy,
    marks: Mapping[str, Sequence[Mark]],
    extensions: Mapping[str, Extension],
) -> list[Grade]:
    """`results` are by digest; `marks` and `extensions` by student."""
    uploads, ordered = _pool(team)
    shared = []
    if not ordered:
        policy = replace(policy, count="best", attempts=None)
        shared.append("Members of this group handed in different work, in an unknown order. The best counts.")
    grades = [
        _grade(entry, uploads, results, run, policy, marks.get(key, ()), extensions.get(key, Extension()))
        for entry in team
        for key in [entry.student.key]
    ]
    if len({grade.total for grade in grades}) > 1:
        shared.append("Members of this group have different totals, from a mark or an extension for one.")
    return [replace(grade, flags=(*grade.flags, *shared)) for grade in grades]


def _pool(team: Sequence[StudentRecord]) -> tuple[list[Attempt], bool]:
    """A team's attempts, oldest first, and whether that order is known."""
    histories = {
        tuple((upload.digest, upload.submitted) for upload in entry.attempts): entry.attempts
        for entry in team
        if entry.attempts
    }
    if len(histories) <= 1:
        return [upload for history in histories.values() for upload in history], True
    distinct = {(each.digest, each.submitted): each for history in histories.values() for each in history}
    uploads = sorted(distinct.values(), key=lambda upload: instant(upload.submitted))
    return uploads, all(upload.submitted for upload in uploads)


def _grade(
    entry: StudentRecord,
    uploads: Sequence[Attempt],
    results: Mapping[str, Result],
    run: Run,
    policy: Policy,
    marks: Sequence[Mark],
    extension: Extension,
) -> Grade:
    by_hand = {mark.question: mark.points for mark in marks if mark.points is not None}
    set_total = by_hand.pop(TOTAL, None)
    grade = Grade(entry.student, Status.MISSING, {}, marks=tuple(marks), due=deadline_for(policy, extension))
    flags = list(entry.flags)
    if uploads:
        found = [results[upload.digest] for upload in uploads]
        earned = [_earned(result, run) for result in found]
        scored = [
            Scored(run.total(points | by_hand), upload.submitted, upload.marked_late)
            for points, upload in zip(earned, uploads, strict=True)
        ]
        counted, standings = apply_policy(policy, scored, run.possible, extension)
        for index, result in enumerate(found):
            # The best attempt is unknown while any that might be it has no grade.
            if result.status is Status.FAULT and policy.count == "best" and not standings[index].refused:
                counted = index
        attempts = tuple(
            ScoredAttempt(upload, run.total(points) if points else None, standing.days_late, standing.refused)
            for upload, points, standing in zip(uploads, earned, standings, strict=True)
        )
        grade = replace(grade, status=found[counted].status, attempts=attempts, counted=counted)
        points, penalty = earned[counted], standings[counted].penalty
        flags += [
            *uploads[counted].flags,
            *found[counted].flags,
            standings[counted].doubt,
            *_doubts(grade, policy, run),
        ]
    else:
        # Marking part of a missing student's work says that the rest was not handed in.
        points, penalty = _earned(Result(Status.MISSING), run) if by_hand else {}, ZERO

    final = {question: by_hand.get(question, points.get(question)) for question in run.worth}
    raw, before_penalty = run.total(points), run.total(final)
    grade = replace(grade, points=final, raw=raw if points else None, by_hand=before_penalty - raw)
    # A mark outlives the test or the file that called for it.
    if lower := [question for question, mark in by_hand.items() if mark < points.get(question, ZERO)]:
        flags.append(f"The tests give more than the mark set by hand for {', '.join(lower)}.")
    unmarked = [question for question, value in final.items() if value is None]
    if set_total is not None:
        grade = replace(grade, by_hand=set_total - raw, total=set_total)
        if set_total > run.possible:
            flags.append("The total set by hand is more than the points possible.")
    elif not unmarked:
        grade = replace(grade, late_penalty=penalty, total=before_penalty - penalty)
    elif grade.status is Status.FAULT:
        grade = replace(grade, why_blank="grader fault")
    elif not points:
        grade = replace(grade, why_blank="nothing handed in")
    else:
        verb = "are" if len(unmarked) > 1 else "is"
        grade = replace(grade, why_blank=f"{', '.join(unmarked)} {verb} not marked yet")
    return replace(grade, flags=tuple(dict.fromkeys(filter(None, flags))))


def _earned(result: Result, run: Run) -> dict[str, Fraction]:
    """Points from the tests, by question. A fault has none."""
    if result.status is Status.FAULT:
        return {}
    return {question.id: ZERO for question in run.questions} | {q.id: q.earned for q in result.questions}


def _doubts(grade: Grade, policy: Policy, run: Run) -> Iterable[str]:
    counted = grade.attempts[grade.counted]
    if counted.points == 0 and any(attempt.points for attempt in grade.attempts):
        yield "The attempt that counts earned nothing, and another one earned points."
    for attempt in grade.attempts:
        if attempt.refused:
            yield f"An attempt was {attempt.refused}."
    if policy.penalises and run.dated and not counted.upload.submitted:
        yield "The attempt that counts has no date, unlike the others, so nothing was deducted by the day."
