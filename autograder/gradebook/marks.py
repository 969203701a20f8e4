"""Which marks are in effect for a student, and what they make of the tests' points. Pure."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from autograder.gradebook.facts import Entry, MarkConfirmed, MarkGiven, PointsAdded
from autograder.gradebook.records import TOTAL, ZERO, Basis, Grade, Mark, Rubric, Run, Scope, add_up

_Given = tuple[Entry, MarkGiven]


def latest_marks(about: Iterable[Entry]) -> dict[tuple[str, str, Scope], _Given]:
    """The last mark for each question, origin and scope, unless it is one that clears."""
    latest = {
        (fact.question, fact.origin, fact.scope): (entry, fact)
        for entry in about
        if isinstance(fact := entry.fact, MarkGiven)
    }
    return {slot: given for slot, given in latest.items() if given[1].has_value or given[1].comment}


def marks_in_effect(about: Sequence[Entry], run: Run, grade: Grade | None) -> list[Mark]:
    """Those for the class come first. With no `grade` to compare with, none is stale."""

    def is_stale(entry: Entry, question: str, basis: Basis) -> bool:
        if grade is None or basis.matches(present := grade.basis(question)):
            return False
        return not any(
            fact.question == question and fact.basis.matches(present)
            for later in about
            if later.id > entry.id and isinstance(fact := later.fact, MarkConfirmed)
        )

    candidates = defaultdict(list)
    for entry, given in sorted(latest_marks(about).values(), key=lambda g: (g[1].scope, g[0].id)):
        candidates[given.scope is not Scope.CLASS, given.question].append((entry, given))
    marks = []
    for (is_personal, question), found in candidates.items():
        if question == TOTAL or question in run.worth:
            # Field by field, so that a member's own comment leaves their group's points in place.
            entry, given = next((g for g in reversed(found) if g[1].has_value), found[-1])
            comment = next((g.comment for _, g in reversed(found) if g.comment), "")
            # Points added to a total are not a verdict on any one answer.
            is_tied = is_personal and (question != TOTAL or given.points is not None)
            marks.append(
                _mark(entry, given, comment, run, is_tied and is_stale(entry, question, _basis(given, run)))
            )
    for entry in about:
        if isinstance(added := entry.fact, PointsAdded) and added.question in (TOTAL, *run.worth):
            scope = Scope.OWN if added.student else Scope.CLASS
            stale = bool(added.student and added.question) and is_stale(entry, added.question, added.basis)
            facts = entry.author, entry.time, stale, scope, entry.action
            marks.append(Mark(added.question, None, added.comment, added.change, (), *facts))
    return marks


def _basis(given: MarkGiven, run: Run) -> Basis:
    """No answer matches a mark whose rubric item has vanished, as when its text changed in the assignment."""
    if not given.items:
        return given.basis
    rubric = run.rubrics.get(given.question, Rubric())
    known = {*rubric.removed, *(item.id for item in rubric.items)}
    return given.basis if known.issuperset(given.items) else Basis("another rubric")


def _mark(entry: Entry, given: MarkGiven, comment: str, run: Run, stale: bool) -> Mark:
    rubric, question = run.rubrics.get(given.question, Rubric()), given.question
    items = tuple(item for item in rubric.items if item.id in (given.items or ()))
    points, change = given.points, given.change or ZERO
    if points is None and given.items is not None:
        from_items = add_up(item.points for item in items)
        if question in run.manual:
            points = _within(
                from_items + (run.manual[question] if rubric.deducts else 0), run.manual[question]
            )
        else:
            change += from_items
    return Mark(
        question, points, comment, change, items, entry.author, entry.time, stale, given.scope, entry.action
    )


def with_marks(tested: Mapping[str, Fraction], marks: Sequence[Mark], run: Run) -> dict[str, Fraction | None]:
    """Each question's points. None for one that has neither a result nor a mark."""
    points = {question: tested.get(question) for question in run.worth}
    changes: dict[str, Fraction] = defaultdict(Fraction)
    for mark in marks:
        if mark.question != TOTAL and mark.change:
            changes[mark.question] += mark.change
        if mark.question != TOTAL and mark.points is not None:
            points[mark.question] = min(mark.points, run.worth[mark.question])
    for question, change in changes.items():
        if (before := points[question]) is not None:
            points[question] = _within(before + change, run.worth[question])
    return points


def _within(points: Fraction, most: Fraction) -> Fraction:
    return max(ZERO, min(points, most))
