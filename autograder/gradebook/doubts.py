"""What staff must be told of a grade: flags, which leave the total standing, and doubts, which do not. Pure.

`autograder decide settle` knows each by its text.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from autograder.gradebook.attempts import Calendar, Timeline
from autograder.gradebook.choosing import CountedAttempt
from autograder.gradebook.people import Person
from autograder.gradebook.records import TOTAL, Grade, Run, instant
from autograder.gradebook.summaries import Summary
from autograder.gradebook.terms import OwnTerms
from autograder.results import Status

_SETTLE = "`autograder decide settle`"
_SET_TIME = "`autograder decide time` sets the time."
_FRESH = "Grade a fresh download with a fresh worksheet"


def doubts_of_work(
    grade: Grade, choice: CountedAttempt, summary: Summary, run: Run, calendar: Calendar
) -> Iterator[str]:
    version, standing = choice.attempts[choice.counted], choice.standings[choice.counted]
    attempt, policy = version.attempt, calendar.policy
    yield from choice.doubts
    if summary.status is Status.UNREADABLE:
        yield f"Unreadable: {summary.reason} Grade a correction, or accept the total with {_SETTLE}."
    elif summary.failed:
        yield from (
            f"{flag} Grade a correction, or accept the total with {_SETTLE}." for flag in attempt.flags
        )
    if summary.answers_nothing and any(other.points for other in grade.attempts):
        yield (
            "The attempt that counts answers no question, and another does. If it came in another "
            f"assignment's download, use `autograder decide withdraw`. {_SETTLE} accepts the total."
        )
    if attempt.draft:
        yield f"This is a draft that was never submitted. {_SETTLE} accepts it."
    if attempt.outdated and not attempt.submitted:
        yield f"The worksheet shows a change after the zip was made. {_FRESH}, or {_SET_TIME}"
    if not policy.penalises:
        return
    if standing.days_late is None and standing.doubt:
        yield f"{standing.doubt} {_SET_TIME}"
    elif version.date_contested:
        yield f"The worksheet's date came with other files before. {_FRESH}, or {_SET_TIME}"
    elif run.dated and not (attempt.submitted or attempt.outdated):
        yield f"The attempt that counts has no date, unlike the others, so nothing was deducted. {_SET_TIME}"
    elif (
        attempt.submitted
        and grade.due
        and not version.zone_known
        and _zone_matters(attempt.submitted, grade.due)
    ):
        yield "The penalty depends on the worksheet's time zone. `autograder decide zone` names it."


def _zone_matters(submitted: datetime, due: datetime) -> bool:
    return instant(submitted) > instant(due - timedelta(days=1))


def flags_of_work(grade: Grade, choice: CountedAttempt, summary: Summary) -> Iterator[str]:
    counted = grade.attempts[grade.counted]
    attempt = counted.upload
    yield from choice.flags
    yield from (flag for flag in summary.flags if flag != summary.reason)
    if not attempt.submitted and not grade.doubts and any(other.upload.submitted for other in grade.attempts):
        yield "The attempt that counts has no date. It is taken for the last, as it was graded last."
    if not summary.failed:
        yield from attempt.flags
    elif attempt.unread_work and not attempt.flags:
        yield f"Files that were set aside may have cost points: {', '.join(attempt.unread_work[:5])}."
    if not any(doubt.startswith(choice.standings[grade.counted].doubt) for doubt in grade.doubts):
        yield choice.standings[grade.counted].doubt
    if counted.points == 0 and not summary.answers_nothing and any(other.points for other in grade.attempts):
        yield "The attempt that counts earned nothing, and another one earned points."
    yield from (f"An attempt was {other.refused}." for other in grade.attempts if other.refused)


def doubts_of_worksheets(team: Sequence[Person], line: Timeline, calendar: Calendar) -> Iterator[str]:
    """Signs of work that no download holds."""
    rows = [row for person in team for row in person.rows]
    changes = [
        (calendar.instant(calendar.place(row.modified, row.clock)[0]), row.state)
        for row in rows
        if row.modified
    ]
    if not line.versions:
        states = [state for _, state in sorted(changes)] or [row.state for row in rows]
        if states and states[-1] == "reopened":
            yield "Their attempt was reopened, so Moodle's download leaves out what they handed in before."
        elif states and states[-1] in ("submitted", "draft"):
            yield f"The worksheet says that they have work in Moodle, but no download holds it. {_FRESH}."
    elif last := line.versions[-1].attempt.submitted:
        handed_in = max(calendar.instant(time) for time in [last, line.versions[-1].overruled] if time)
        if any(time > handed_in and state in ("submitted", "draft") for time, state in changes):
            yield f"A worksheet shows a change after these files were handed in. {_FRESH}, or {_SETTLE}."


def doubts_of_terms(terms: OwnTerms, last_download: datetime) -> Iterator[str]:
    if terms.granted_until and not terms.excused and instant(terms.granted_until) > instant(last_download):
        yield (
            f"Their extension runs until {terms.granted_until:%Y-%m-%d %H:%M}, after the last download. "
            f"Grade a download made after that, or {_SETTLE}."
        )


def doubts_of_marks(grade: Grade) -> Iterator[str]:
    if stale := [mark.question or "the total" for mark in grade.marks if mark.stale]:
        yield (
            f"The mark for {', '.join(dict.fromkeys(stale))} is stale: the work or the tests have changed "
            f"since it was given. Mark it again, or keep it with {_SETTLE}."
        )


def flags_of_marks(grade: Grade, run: Run) -> Iterator[str]:
    given = [
        (mark.question, mark.points) for mark in grade.marks if mark.points is not None and not mark.stale
    ]
    if lower := [question for question, points in given if points < grade.tested.get(question, 0)]:
        yield f"The tests give more than the mark set by hand for {', '.join(lower)}."
    if any(question == TOTAL and points > run.possible for question, points in given):
        yield "The total set by hand is more than the points possible."
