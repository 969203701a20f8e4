"""From facts and results to final grades. Pure: no files and no clock."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction

from msgspec.structs import replace

from autograder.gradebook import doubts
from autograder.gradebook.attempts import Calendar, Timeline, timeline
from autograder.gradebook.choosing import Chooser, CountedAttempt
from autograder.gradebook.facts import AttemptChosen, Entry, HandedIn, RegradeRequested, Settled
from autograder.gradebook.lateness import Extension, deadline_for
from autograder.gradebook.marks import marks_in_effect, with_marks
from autograder.gradebook.people import Person
from autograder.gradebook.records import TOTAL, ZERO, Attempt, Grade, Mark, Run, Scope, ScoredAttempt, add_up
from autograder.gradebook.store import NOT_GRADED
from autograder.gradebook.summaries import Summary
from autograder.gradebook.teams import Team
from autograder.gradebook.terms import own_terms
from autograder.results import NO_ANSWER_CELL, Status


@dataclass(frozen=True)
class Scorer:
    run: Run
    calendar: Calendar
    last_download: datetime
    summary: Callable[[Attempt], Summary]
    extra_days: float = 0

    def grade_team(self, whole: Team, about: Mapping[Person, Sequence[Entry]]) -> list[Grade]:
        """`about` holds the facts about each member."""
        team = whole.members
        decided = sorted((entry for person in team for entry in about[person]), key=lambda entry: entry.id)
        times = {fact.digest: fact.time for entry in decided if isinstance(fact := entry.fact, HandedIn)}
        choices = [(entry.id, entry.fact) for entry in decided if isinstance(entry.fact, AttemptChosen)]
        line = timeline(team, self.calendar, times, choices[-1][1].digest if choices else "")
        shared = [*whole.doubts, *doubts.doubts_of_worksheets(team, line, self.calendar)]
        grades = [self._grade(p, about[p], line, choices[-1] if choices else None, shared) for p in team]
        if not whole.is_group and grades[0].student.group:
            grades = [replace(grades[0], student=replace(grades[0].student, group=""))]
        if len(grades) > 1 and len({grade.total for grade in grades}) > 1:
            flag = "Members of this group have different totals, from a mark or an extension for one."
            grades = [replace(grade, flags=(*grade.flags, flag)) for grade in grades]
        return [_unsettled(grade, about[person]) for grade, person in zip(grades, team, strict=True)]

    def _grade(
        self,
        person: Person,
        about: Sequence[Entry],
        line: Timeline,
        chosen: tuple[int, AttemptChosen] | None,
        shared_doubts: Sequence[str],
    ) -> Grade:
        run, policy = self.run, self.calendar.policy
        terms = own_terms(person, about, self.calendar, self.extra_days)
        # With one version and no penalty there is nothing to choose, which is all that these are needed for.
        is_simple = len(line.versions) == 1 and not policy.penalises
        marks = marks_in_effect(about, run, None) if about and not is_simple else []
        grade = Grade(
            person.student,
            Status.MISSING,
            {},
            due=deadline_for(policy, terms.extension),
            flags=person.flags,
            doubts=(*person.doubts, *shared_doubts, *doubts.doubts_of_terms(terms, self.last_download)),
            replaced=tuple(line.retired),
            excused=terms.excused,
            notes=terms.notes,
        )
        penalty, why_blank = ZERO, "excused" if terms.excused else "nothing handed in"
        if line.versions:
            choice = self._chooser(terms.extension, marks, chosen).choose(line)
            summary = self.summary(choice.attempts[choice.counted].attempt)
            grade = self._with_work(grade, person, line, choice, summary)
            penalty = choice.standings[choice.counted].penalty
            why_blank = "not graded yet" if summary.reason == NOT_GRADED else "grader fault"
        elif any(m.points is not None and m.question != TOTAL and m.scope is not Scope.CLASS for m in marks):
            # Marking part of a missing student's work says that the rest was not handed in.
            grade = replace(grade, tested=self._tested(Summary(Status.MISSING)), raw=ZERO)
        if about:
            marks = marks_in_effect(about, run, grade)
            if not line.versions:  # what is given to the class is for those who handed something in
                marks = [mark for mark in marks if mark.scope is not Scope.CLASS]
        return self._with_total(replace(grade, marks=tuple(marks)), penalty, why_blank)

    def _chooser(
        self, extension: Extension, marks: Sequence[Mark], chosen: tuple[int, AttemptChosen] | None
    ) -> Chooser:
        def points(summary: Summary) -> Fraction:
            return self.run.total(with_marks(summary.earned, marks, self.run) if marks else summary.earned)

        return Chooser(self.calendar.policy, extension, self.run.possible, self.summary, points, chosen)

    def _with_work(
        self, grade: Grade, person: Person, line: Timeline, choice: CountedAttempt, summary: Summary
    ) -> Grade:
        attempts = []
        for version, standing in zip(choice.attempts, choice.standings, strict=True):
            found = self.summary(version.attempt)
            raw = None if found.status is Status.FAULT else self.run.total(found.earned)
            attempts.append(ScoredAttempt(version.attempt, raw, standing.days_late, standing.refused))
        if aside := [(version.attempt.source, "an upload with no code") for version in choice.without_code]:
            counted = attempts[choice.counted]
            upload = replace(counted.upload, set_aside=(*counted.upload.set_aside, *aside))
            attempts[choice.counted] = replace(counted, upload=upload)
        current = {version.attempt.digest for version in choice.attempts}
        others = [*line.retired, *(version.attempt for version in line.versions + line.corrections)]
        # An LMS attaches feedback to the last files that the student handed in.
        paths = [v.return_path for v in line.versions if v.owner is person and v.return_path]
        if paths and paths[-1] != grade.student.return_path:
            grade = replace(grade, student=replace(grade.student, return_path=paths[-1]))
        grade = replace(
            grade,
            status=summary.status,
            raw=attempts[choice.counted].points,
            attempts=tuple(attempts),
            counted=choice.counted,
            tested=self._tested(summary),
            answers=summary.answers,
            replaced=tuple({a.digest: a for a in others if a.digest not in current}.values()),
        )
        new_doubts = doubts.doubts_of_work(grade, choice, summary, self.run, self.calendar)
        grade = replace(grade, doubts=(*grade.doubts, *new_doubts))
        return replace(grade, flags=(*grade.flags, *doubts.flags_of_work(grade, choice, summary)))

    def _tested(self, summary: Summary) -> dict[str, Fraction]:
        """Points from the tests, by question. A fault has none."""
        if summary.status is Status.FAULT:
            return {}
        return {question.id: summary.earned.get(question.id, ZERO) for question in self.run.questions}

    def _with_total(self, grade: Grade, penalty: Fraction, why_no_result: str) -> Grade:
        run, raw = self.run, grade.raw or ZERO
        points = with_marks(grade.tested, grade.marks, run)
        unmarked = [question for question, value in points.items() if value is None]
        if not grade.marks and not unmarked:  # as for most of a class, so it is worth being quick
            return replace(
                grade, points=points, late_penalty=penalty, total=raw - penalty if penalty else raw
            )
        marked = run.total(points)
        is_sought = any(question not in grade.answers for question in unmarked)
        flags = [flag for flag in grade.flags if is_sought or not flag.startswith(NO_ANSWER_CELL)]
        grade = replace(
            grade,
            points=points,
            by_hand=marked - raw,
            doubts=(*grade.doubts, *doubts.doubts_of_marks(grade)),
            flags=(*flags, *doubts.flags_of_marks(grade, run)),
        )
        on_total = [mark for mark in grade.marks if mark.question == TOTAL]
        if set_totals := [mark.points for mark in on_total if mark.points is not None]:
            total, penalty = set_totals[-1], ZERO
        elif not unmarked:
            total = marked - penalty if penalty else marked
        elif grade.raw is None:
            return replace(grade, why_blank=why_no_result)
        else:
            verb = "are" if len(unmarked) > 1 else "is"
            return replace(grade, why_blank=f"{', '.join(unmarked)} {verb} not marked yet")
        if not on_total and total.numerator >= 0:
            return replace(grade, late_penalty=penalty, total=total)
        total = max(ZERO, total + add_up(mark.change for mark in on_total))
        return replace(grade, by_hand=total + penalty - raw, late_penalty=penalty, total=total)


def _unsettled(grade: Grade, about: Sequence[Entry]) -> Grade:
    """Add open regrade requests, and leave out the flags and doubts that staff have settled."""
    if not (about or grade.flags or grade.doubts):
        return grade
    work = grade.attempt.digest if grade.attempt else ""
    settled: set[str] = {""}
    requests: list[str] = []
    for entry in about:
        match entry.fact:
            case Settled(work=settled_work, texts=texts):
                requests = []
                settled.update(texts if settled_work == work else ())
            case RegradeRequested(question=question, text=text):
                requests.append(f"Regrade request for {question or 'the total'}: {text}")
    return replace(
        grade,
        flags=(*(flag for flag in dict.fromkeys(grade.flags) if flag not in settled), *requests),
        doubts=tuple(doubt for doubt in dict.fromkeys(grade.doubts) if doubt not in settled),
    )
