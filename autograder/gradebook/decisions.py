"""What staff can record. Each function adds one action, and returns the number that `undo` takes."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from fractions import Fraction
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from autograder.errors import InputError
from autograder.gradebook import facts
from autograder.gradebook.doubts import doubts_of_marks, flags_of_marks
from autograder.gradebook.facts import SHEET, Fact, MarkGiven, Received, Terms
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.questions import QuestionFinder
from autograder.gradebook.records import (
    EVERYONE,
    TOTAL,
    Attempt,
    Basis,
    Grade,
    Rubric,
    RubricEntry,
    Run,
    Scope,
)
from autograder.gradebook.terms import latest_terms

DESK = "desk"  # the origin of every mark that is not from a table


class MarkConflict(InputError):
    """Somebody else marked the answer after it was shown."""


def give_mark(
    ledger: Ledger,
    keys: Sequence[str],
    question: str,
    author: str,
    *,
    points: Fraction | None = None,
    change: Fraction | None = None,
    items: Sequence[str] | None = None,
    comment: str = "",
    scope: Scope = Scope.OWN,
    seen: int | None = None,
    bases: Mapping[str, Basis] = {},
) -> int:
    """Replace the last such mark of each student. With no value and no comment, clear it.

    `seen` is the ledger's position, and `bases` each student's `Grade.basis`, when the answer was shown.
    """
    with _current(ledger):
        _check_question(ledger, question)
        points = None if points is None else QuestionFinder(ledger.run).checked(question, points)
        known = {item.id for item in ledger.run.rubrics.get(question, Rubric()).items}
        if not known.issuperset(items or ()):
            raise InputError("That item is no longer in the rubric.")
        if seen is not None:
            _check_unchanged(ledger, keys, question, author, seen)
        chosen = None if items is None else tuple(items)
        mark = MarkGiven(EVERYONE, question, DESK, scope, points, change, chosen, comment)
        marks = [replace(mark, student=k, basis=bases.get(k) or _basis(ledger, k, question)) for k in keys]
        return ledger.store.add(marks, author)


def add_points(
    ledger: Ledger, keys: Sequence[str], question: str, change: Fraction, comment: str, author: str
) -> int:
    """Add to a question or the total, on top of any mark. `keys` may be `[EVERYONE]`."""
    with _current(ledger):
        _check_question(ledger, question)
        added = [
            facts.PointsAdded(key, question, change, comment, _basis(ledger, key, question)) for key in keys
        ]
        return ledger.store.add(added, author)


def edit_rubric(ledger: Ledger, question: str, author: str, item: RubricEntry) -> int:
    """Add an item, or change the one with its id, for all who have it."""
    with _current(ledger):
        _check_question(ledger, question)
        rubric = ledger.run.rubrics.get(question) or Rubric(deducts=item.points < 0)
        items = {each.id: each for each in rubric.items} | {item.id: item}
        return ledger.store.add(
            [facts.RubricEdit(question, replace(rubric, items=(*items.values(),)))], author
        )


def remove_rubric_item(ledger: Ledger, question: str, author: str, item_id: str) -> int:
    with _current(ledger):
        rubric = ledger.run.rubrics.get(question, Rubric())
        items = tuple(item for item in rubric.items if item.id != item_id)
        edited = replace(rubric, items=items, removed=(*rubric.removed, item_id))
        return ledger.store.add([facts.RubricEdit(question, edited)], author)


def give_work(ledger: Ledger, owner: str, key: str, author: str) -> int:
    """Give the files that are now graded as `owner`'s to the student `key`."""
    with _current(ledger):
        sightings = ledger.people.by_key[owner].sightings
        if not sightings:
            raise InputError(f"{owner} has no files to give.")
        if owner == key:
            raise InputError(f"Those files are {key}'s already.")
        works = tuple(dict.fromkeys((s.attempt.source, s.attempt.digest) for s in sightings))
        return ledger.store.add([facts.WorkGiven(works, key)], author)


def choose_attempt(ledger: Ledger, key: str, attempt: Attempt, author: str) -> int:
    """It counts whatever the policy's limits are, and keeps its late penalty."""
    with _current(ledger):
        return ledger.store.add([facts.AttemptChosen(key, attempt.digest, attempt.source)], author)


def set_time(ledger: Ledger, key: str, attempt: Attempt, time: datetime, author: str) -> int:
    """A time with no zone is in the policy's."""
    with _current(ledger):
        return ledger.store.add([facts.HandedIn(key, attempt.corrects or attempt.digest, time)], author)


def withdraw(ledger: Ledger, action: int, author: str) -> int:
    """Leave out the download that came in with this action, however often it was given."""
    with _current(ledger):
        received = {entry.action: fact for entry, fact in ledger.live(Received)}
        if action not in received:
            raise InputError(f"Number {action} is not a download. `autograder decide log` lists them.")
        works = received[action].works
        same = tuple(number for number, fact in received.items() if fact.works == works)
        return ledger.store.add([facts.Withdrawn(same, received[action].name)], author)


def settle(ledger: Ledger, keys: Sequence[str], author: str) -> int:
    """Close these students' present flags, doubts and regrade requests. Their stale marks hold again."""
    with _current(ledger):
        settled = [fact for key in keys for fact in _settling(ledger.grade(key), ledger.run)]
        if not settled:
            raise InputError("There is no flag or doubt to settle.")
        return ledger.store.add(settled, author)


def set_zone(ledger: Ledger, name: str, author: str) -> int:
    """Name the time zone of the Moodle worksheets."""
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InputError(f"A time zone is a name such as Europe/London, not {name!r}.") from None
    with _current(ledger):
        return ledger.store.add([facts.WorksheetZone(name)], author)


def request_regrade(ledger: Ledger, key: str, question: str, text: str, author: str) -> int:
    """The request is a flag until the student is settled."""
    with _current(ledger):
        _check_question(ledger, question)
        return ledger.store.add([facts.RegradeRequested(key, question, text)], author)


def set_terms(ledger: Ledger, origin: str, terms: Mapping[str, Terms], author: str) -> None:
    """Make these, by student, all the terms from this origin, such as `facts.LMS` or `facts.TERM`."""
    replace_terms(ledger, origin, {(key, Scope.OWN): each for key, each in terms.items()}, author)


def replace_terms(ledger: Ledger, origin: str, terms: Mapping[tuple[str, Scope], Terms], author: str) -> None:
    """Adds a fact only for what has changed. Canvas's terms may come before the first run."""
    with _current(ledger, needs_run=False):
        known = {
            (key, scope): each
            for key in ledger.subjects()
            for (source, scope), each in latest_terms(ledger.about(key)).items()
            if source == origin
        }
        wanted = dict.fromkeys(known, Terms()) | dict(terms)
        changed = [
            facts.TermsGiven(key, origin, scope, each)
            for (key, scope), each in wanted.items()
            if known.get((key, scope), Terms()) != each
        ]
        if changed:
            ledger.store.add(changed, author)


def undo(ledger: Ledger, action: int, author: str) -> int:
    with _current(ledger):
        fact = next((entry.fact for entry in ledger.entries if entry.action == action), None)
        if fact is None:
            raise InputError(f"There is no decision {action}. `autograder decide log` lists them.")
        if action in ledger.undone:
            raise InputError(f"Decision {action} is undone already.")
        if not is_decision(fact):
            raise InputError(
                f"Number {action} is no decision. Withdraw a download; change a table's row in the table."
            )
        return ledger.store.add([facts.Undo(action)], author)


def is_decision(fact: Fact) -> bool:
    """False for what a run would only record again if it were undone."""
    if isinstance(fact, Received):
        return fact.is_decision
    by_a_run = facts.AssignmentGraded | facts.Reveal | facts.ReceivedAgain | facts.TermsGiven
    return not isinstance(fact, by_a_run) and getattr(fact, "origin", "") != SHEET


def require_policy(ledger: Ledger) -> None:
    """Format 1 did not keep the policy, without which no grade can be computed again."""
    if ledger.run.policy is None:
        raise InputError(
            f"{ledger.store.path.parent} was graded by an older version. Run `autograder grade` on it first."
        )


@contextmanager
def _current(ledger: Ledger, *, needs_run: bool = True) -> Iterator[None]:
    """No other process adds a fact between what is checked here and what is recorded."""
    with ledger.store.transaction():
        ledger.refresh()
        if needs_run:
            require_policy(ledger)
        yield
    ledger.refresh()


def _basis(ledger: Ledger, key: str, question: str) -> Basis:
    return Basis() if key == EVERYONE else ledger.grade(key).basis(question)


def _check_question(ledger: Ledger, question: str) -> None:
    if question != TOTAL and question not in ledger.run.worth:
        raise InputError(f"There is no question {question!r}.")


def _check_unchanged(ledger: Ledger, keys: Sequence[str], question: str, author: str, seen: int) -> None:
    for entry in (entry for key in keys for entry in ledger.about(key)):
        is_rival = isinstance(entry.fact, MarkGiven) and entry.fact.question == question
        if is_rival and entry.id > seen and entry.author != author:
            raise MarkConflict(f"{entry.author} has marked this answer meanwhile.")


def _settling(grade: Grade, run: Run) -> Iterator[Fact]:
    key = grade.student.key
    for question in dict.fromkeys(mark.question for mark in grade.marks if mark.stale):
        yield facts.MarkConfirmed(key, question, grade.basis(question))
    # A stale mark is settled by confirming it, so that it goes stale again at the next change.
    texts = {*grade.flags, *grade.doubts} - set(doubts_of_marks(grade))
    if grade.flags or grade.doubts:
        confirmed = replace(grade, marks=tuple(replace(mark, stale=False) for mark in grade.marks))
        texts.update(flags_of_marks(confirmed, run))
        yield facts.Settled(key, grade.attempt.digest if grade.attempt else "", tuple(sorted(texts)))
